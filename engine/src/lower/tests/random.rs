//! Seeded random expressions, and a cloud of awkward values to evaluate them on.

use glam::Vec3;
use pcg_kernels::hash::{combine, unit};

use crate::{Domain, Geometry};

#[rustfmt::skip]
const AWKWARD: [f32; 20] = [
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, -2.5, 1e-45, -1e-40, f32::MIN_POSITIVE, -1e-9, 16777216.0,
    -3e9, 1e20, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN,
];

#[rustfmt::skip]
const ELEMENTWISE: [(&str, usize); 38] = [
    ("add", 2), ("sub", 2), ("mul", 2), ("div", 2), ("min", 2), ("max", 2), ("abs", 1), ("floor", 1),
    ("trunc", 1), ("fract", 1), ("sign", 1), ("mod", 2), ("rem", 2), ("sqrt", 1), ("pow", 2),
    ("exp", 1), ("exp2", 1), ("log", 1), ("log2", 1), ("sin", 1), ("cos", 1), ("tan", 1), ("asin", 1),
    ("acos", 1), ("atan", 1), ("atan2", 2), ("clamp", 3), ("lerp", 3), ("remap", 5), ("smoothstep", 3),
    ("step", 2), ("select", 3), ("lt", 2), ("le", 2), ("gt", 2), ("ge", 2), ("eq", 2), ("ne", 2),
];

struct Random(u32);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 += 1;
        combine(&[self.0])
    }

    fn below(&mut self, sides: usize) -> usize {
        self.word() as usize % sides
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn float(&mut self) -> f32 {
        let ordinary = (unit(self.word()) - 0.5) * self.pick(&[2.0, 20.0, 2000.0]);
        if self.below(5) == 0 { self.pick(&AWKWARD) } else { ordinary as f32 }
    }

    fn literal(&mut self) -> &'static str {
        self.pick(&["0", "-0", "1", "-1", "2", "0.1", "-7.3", "0.5", "1e-42", "16777217", "1e39"])
    }

    fn expression(&mut self, width: usize, depth: usize) -> String {
        match (depth, self.below(5)) {
            (0, _) => self.leaf(width),
            (_, 0..3) => {
                let (name, arity) = self.pick(&ELEMENTWISE);
                let full = self.below(arity);
                let operands = (0..arity).map(|place| {
                    let width = if place == full { width } else { self.pick(&[1, width]) };
                    let depth = self.below(depth);
                    self.expression(width, depth)
                });
                format!("{name}({})", operands.collect::<Vec<_>>().join(", "))
            }
            _ => self.special(width, depth - 1),
        }
    }

    fn leaf(&mut self, width: usize) -> String {
        let template = match width {
            1 => self.pick(&[
                "attribute('a')",
                "attribute('a')",
                "attribute('b', 1)",
                "attribute('b')",
                "attribute('i')",
                "attribute('seed')",
                "attribute('flag')",
                "attribute('density')",
                "box('y1')",
                "box('sx')",
                "box('cz')",
                "index()",
                "fraction()",
                "nodeSeed()",
                "randomField('k')",
                "attributeIs('kind', 'oak')",
                "constant(#)",
                "#",
                "param('knob', { value: # })",
            ]),
            _ => self.pick(&[
                "position()",
                "attribute('v')",
                "attribute('v', 3)",
                "[#, 3, -0]",
                "box('center')",
            ]),
        };
        template.replace('#', self.literal())
    }

    /// In a template, `@` stands for a scalar and `%` for a vector, and `$` for a new name.
    fn special(&mut self, width: usize, depth: usize) -> String {
        let template = match width {
            1 => self.pick(&[
                "dot(%, %)", "length(%)", "distance(%, @)", "component(%, 2)", "randomFrom(@, 3)",
                "ramp(@, [[-2.5, 1], [0.1, -3], [0.5, 1e9], [40, 0.1]])", "ramp(@, [[1, 2]])", "ramp(@, LONG)",
                "choose(@, @, 7, @, -0)", "let({ $: @, $2: $ + @ }, lerp($, $2, @))",
                "lookup(@, [0.1, 2, -3, 4])", "valueNoise({ NOISE })", "perlinNoise({ NOISE, normalized: true })",
                "simplexNoise({ NOISE })", "worleyNoise({ NOISE, output: 'f2-f1', normalized: true })",
                "fbm(perlinNoise, { NOISE, octaves: 3, gain: -0.7, lacunarity: 1.9, normalized: true })",
            ]),
            _ => self.pick(&[
                "vec(@, @, @)", "normalize(%)", "cross(%, %)", "worleyFeature({ NOISE })",
                "byAttribute('kind', { oak: %, '': @, elm: 1 }, @)",
                "choose(@, @, %, %)", "let({ $: % }, $ * perlinNoise({ position: $ }))",
            ]),
        };
        let seed = self.pick(&["-3", "{ from: 'node', variant: 2 }"]);
        let noise = format!("seed: {seed}, frequency: 0.37, offset: [0.1, -4, 0], position: %");
        let long: Vec<_> = (0..40).map(|stop| [stop - 20, stop * stop % 7]).collect();
        let template = template.replace("NOISE", &noise).replace("LONG", &format!("{long:?}"));
        let name = format!("v{}_", self.0);
        let fill = |letter| match letter {
            '$' => name.clone(),
            '@' => self.expression(1, depth),
            '%' => self.expression(3, depth),
            other => other.to_string(),
        };
        template.chars().map(fill).collect()
    }
}

/// The text of expressions over [`awkward_cloud`]'s attributes.
pub(crate) fn expressions(count: usize) -> impl Iterator<Item = String> {
    let mut random = Random(0);
    (0..count).map(move |case| random.expression([1, 1, 3][case % 3], 1 + case % 4))
}

/// Points with attributes of every type, in which zeros of both signs, subnormals, huge values,
/// infinities and NaNs are common.
pub(crate) fn awkward_cloud(len: usize) -> Geometry {
    let mut random = Random(1 << 20);
    let mut floats = |width: usize| (0..len * width).map(|_| random.float()).collect::<Vec<_>>();
    let (positions, a, b, v) = (floats(3), floats(1), floats(1), floats(3));
    let (lo, hi) = (floats(3), floats(3));
    let word = |point: usize| combine(&[point as u32]) >> (point % 32);
    Geometry::builder(positions.chunks(3).map(Vec3::from_slice))
        .attribute(Domain::Point, "a", a)
        .attribute(Domain::Point, "b", b)
        .attribute(Domain::Point, "v", v.chunks(3).map(Vec3::from_slice))
        .attribute(
            Domain::Point,
            "i",
            (0..len).map(|point| word(point).wrapping_neg().cast_signed()),
        )
        .attribute(Domain::Point, "seed", (0..len).map(word))
        .attribute(Domain::Point, "flag", (0..len).map(|point| point % 3 == 0))
        .text_attribute(Domain::Point, "kind", (0..len).map(|point| ["oak", "", "ash"][point % 3]))
        .attribute(Domain::Point, "boundsMin", lo.chunks(3).map(Vec3::from_slice))
        .attribute(Domain::Point, "boundsMax", hi.chunks(3).map(Vec3::from_slice))
        .standard_attributes()
        .build()
        .unwrap()
}
