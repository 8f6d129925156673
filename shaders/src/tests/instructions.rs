//! Every instruction, on awkward and random operands, to the last bit of f64, on the driver as it
//! is and on loose ones.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;
use std::sync::OnceLock;

use pcg_kernels::hash::combine;
use pcg_kernels::math::REDUCTION_LIMIT;
use pcg_kernels::noise::{Noise, WorleyOutput};
use pcg_kernels::rotation::LocalAxis;
use pcg_kernels::tape::{Arithmetic, Comparison, F32, F64, Trace, Transcendental, U32};

use super::{assert_same, gpu};
use crate::Gpu;
use crate::self_test::{AWKWARD, column, digits, random};
use crate::testing::{Looseness, loose_gpu};

const LEN: usize = 1 << 16;

/// Where some function changes its method.
const THRESHOLDS: [f64; 16] = [
    2.0,
    -0.5,
    0.4375,
    0.975,
    1.0000001,
    709.9,
    -744.0,
    -1074.5,
    1e-9,
    3e9,
    2147483647.5,
    -2147483648.5,
    2251799813685249.0,
    -3e15,
    9007199254740992.0,
    -1e19,
];

/// An operand for each element: special values against each other, then random ones of many sizes.
fn operands(place: u32) -> Vec<f64> {
    let special = [&AWKWARD[..], &THRESHOLDS].concat();
    let operand = |index: u32| {
        let draw = |salt| combine(&[place, index, salt]);
        let pick = |choice: u32| special[choice as usize % special.len()];
        let count = special.len() as u32;
        match index % 16 {
            _ if index < count * count => {
                pick(if place.is_multiple_of(2) { index } else { index / count })
            }
            0 if draw(0) % 2 == 0 => pick(draw(1)),
            1 => f64::from_bits(u64::from(draw(0)) << 32 | u64::from(draw(1))),
            2 => f64::from(draw(0) % 9) * 0.5 - 2.0,
            3 => f64::from(draw(0) % (4 << (index / 16 % 16))) * FRAC_PI_2,
            kind => {
                let sizes = [1.0, 1.0, 3.0, 40.0, 3.0, 40.0, 800.0, 1e6, 1e17, 1e-5, 1e-38, 1e-43];
                random(&[place, index], sizes[kind as usize % sizes.len()])
            }
        }
    };
    (0..LEN as u32).map(operand).collect()
}

/// A trace whose stored values have names.
pub struct Checks<'t> {
    trace: &'t Trace,
    pub names: Vec<String>,
}

impl<'t> Checks<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        Self { trace, names: Vec::new() }
    }

    pub fn random_word(&self, salt: u32) -> U32<'t> {
        U32::hash([self.trace.index(), self.trace.literal_word(salt)])
    }

    fn word(&mut self, name: impl std::fmt::Debug, word: U32) {
        if self.trace.store(word) == self.names.len() {
            self.names.push(format!("{name:?}"));
        }
    }

    pub fn single(&mut self, name: impl std::fmt::Debug, value: F32) {
        self.word(name, value.bits());
    }

    /// Brings a number of any size within f32's range, and stores all its digits.
    pub fn wide(&mut self, name: impl std::fmt::Debug, value: F64<'t>) {
        let power = |exponent: i32| f64::from_bits(((1023 + exponent) as u64) << 52);
        let steps = (-1000..1000).step_by(100);
        let bounds: Vec<_> = steps.clone().map(power).collect();
        let scales: Vec<_> =
            steps.chain([1000]).map(|exponent| power((110 - exponent).min(1023))).collect();
        let band = value.unary(Arithmetic::Abs).rank(self.trace.table(&bounds));
        let scaled = value * band.entry(self.trace.table(&scales));
        let [high, middle, low] = digits(scaled).map(F32::bits);
        self.word(name, U32::hash([high, middle, low, band.wrap()]));
    }
}

fn check<const N: usize>(
    prepare: impl Fn(f64) -> f64,
    record: impl for<'t> Fn(&mut Checks<'t>, [F64<'t>; N]),
) {
    static LOOSE: OnceLock<[Gpu; 2]> = OnceLock::new();
    let Some(gpu) = gpu() else { return };
    let [first, second] = LOOSE.get_or_init(|| {
        [Looseness::Reciprocal, Looseness::Single].map(|it| loose_gpu(it).unwrap())
    });
    let columns: [Vec<f64>; N] =
        from_fn(|place| operands(place as u32).into_iter().map(&prepare).collect());
    for (gpu, len) in [(&gpu, LEN), (first, LEN / 8), (second, LEN / 8)] {
        let trace = Trace::new();
        let mut checks = Checks::new(&trace);
        record(&mut checks, columns.each_ref().map(|values| column(&trace, values)));
        assert_same(gpu, &trace, len, |plane, index| {
            let operands = columns.each_ref().map(|values| values[index]);
            format!("{} of {operands:?}, with {:?}", checks.names[plane], gpu.mended())
        });
    }
}

fn same(x: f64) -> f64 {
    x
}

#[test]
fn arithmetic_is_exact_in_both_widths() {
    use Arithmetic::*;
    check(same, |checks, [a, b]| {
        for op in [Add, Sub, Mul, Div, Min, Max] {
            checks.wide(op, a.binary(op, b));
            checks.single((op, "f32"), a.narrow().binary(op, b.narrow()));
        }
        for op in [Abs, Floor, Trunc, Sqrt] {
            checks.wide(op, a.unary(op));
            checks.single((op, "f32"), a.narrow().unary(op));
        }
    });
}

#[test]
fn chains_are_neither_fused_nor_reordered() {
    check(same, |checks, [a, b, c]| {
        checks.wide("multiply and add", a * b + c);
        checks.wide("common factor", a * b + a * c);
        checks.wide("cancelling", (a + b) - a);
        checks.wide("equal terms", a * b - b * a);
        checks.wide("equal factors", (a * b) / (b * a));
        checks.wide("shared divisor", a / c + b / c);
        checks.wide("literal divisor", a / 3.0 + b / 3.0);
        checks.wide("inverse root", checks.trace.literal(1.0) / a.sqrt());
        checks.wide("through f32", (a * b).narrow().widen() + c);
        checks.single("f32", a.narrow() * b.narrow() + c.narrow());
    });
}

#[test]
fn comparisons_conversions_and_hashes_match() {
    use Comparison::*;
    check(same, |checks, [a, b]| {
        let (x, y) = (a.narrow(), b.narrow());
        for test in [Eq, Ne, Lt, Le] {
            checks.wide(test, a.when(!a.compare(test, b), b));
            checks.single((test, "f32"), x.when(x.compare(test, y), y));
        }
        checks.word("masks", (x.is_finite() & y.is_finite() | x.bits().eq(y.bits())).gives(1));
        checks.wide("widen", (x + y).widen());
        let word = checks.random_word(1).as_f32();
        checks.wide("widen any bits", word.widen());
        // Half of these are ties, for subnormals too.
        checks.single("narrow a tie", (word.widen() * 0.75).narrow());
        checks.word("wrap", a.wrap());
        checks.wide("unsigned", a.wrap().unsigned());
        checks.wide("signed", a.wrap().signed());
        checks.single("hash 1", U32::hash([x.bits()]).unit());
        checks.word("hash 2", U32::hash([x.bits(), y.bits()]));
        checks.word("hash 3", U32::hash([x.bits(), y.bits(), b.wrap()]));
    });
}

#[test]
fn tables_match() {
    check(same, |checks, [a]| {
        let long: Vec<_> = (0..80).map(|k| random(&[k], 0.3) + f64::from(k / 2) - 20.0).collect();
        let short = [-1.0, 5.0, 0.5, -0.0, 0.5, 2.0, 3.0, 7.0];
        for stops in [&long[..], &short, &short[..4], &short[..2]] {
            checks.wide(("ramp", stops.len()), a.ramp(checks.trace.table(stops)));
        }
        checks.wide("entry", a.floor().entry(checks.trace.table(&long)));
        checks.wide("rank", a.rank(checks.trace.table(&[-1.0, 0.0, 0.5, 0.5, 40.0])));
    });
}

fn reducible(angle: f64) -> f64 {
    if angle.is_finite() { angle % REDUCTION_LIMIT } else { angle }
}

#[test]
fn trigonometry_matches() {
    use Transcendental::*;
    check(reducible, |checks, [a, b, c]| {
        for function in [Sin, Cos, Tan] {
            checks.wide(function, F64::transcendental(function, &[a]));
        }
        F64::euler([a, b, c]).into_iter().for_each(|part| checks.wide("euler", part));
    });
}

#[test]
fn inverse_trigonometry_logarithms_and_powers_match() {
    use Transcendental::*;
    check(same, |checks, [a, b]| {
        for function in [Asin, Acos, Atan, Exp, Exp2, Log, Log2] {
            checks.wide(function, F64::transcendental(function, &[a]));
        }
        for function in [Atan2, FieldPow] {
            checks.wide(function, F64::transcendental(function, &[a, b]));
        }
    });
}

#[test]
fn lattice_noises_match() {
    check(same, |checks, position| {
        let seed = checks.trace.uniform_word(7);
        for noise in [Noise::Value, Noise::Perlin, Noise::Simplex] {
            checks.single(noise, seed.noise(noise, position, 1.0, [-0.0; 3]));
            checks.single((noise, "moved"), seed.noise(noise, position, -0.31, [0.1, -2.0, 30.7]));
        }
    });
}

/// Ordinary points are the ones that are estimated, and few of them are near enough a tie to tell.
#[test]
fn estimated_noises_match_on_many_points() {
    let Some(gpu) = gpu() else { return };
    let trace = Trace::new();
    let mut checks = Checks::new(&trace);
    let position = [1, 2, 3].map(|salt| checks.random_word(salt).signed());
    let worley = Noise::Worley { output: WorleyOutput::Gap, exact: true };
    for noise in [Noise::Value, Noise::Perlin, Noise::Simplex, worley] {
        checks.single(noise, trace.uniform_word(7).noise(noise, position, 1.3e-7, [0.1; 3]));
    }
    assert_same(&gpu, &trace, 1 << 18, |plane, at| format!("{} at {at}", checks.names[plane]));
}

#[test]
fn worley_noises_match() {
    use WorleyOutput::*;
    check(same, |checks, position| {
        let seed = checks.trace.uniform_word(7);
        for exact in [false, true] {
            for output in [F1, F2, Gap, Cell] {
                let noise = Noise::Worley { output, exact };
                checks.single(noise, seed.noise(noise, position, 1.0, [-0.0; 3]));
            }
            for axis in seed.worley_feature(exact, position, 0.3, [0.1, -2.0, 30.7]) {
                checks.single(("feature", exact), axis);
            }
        }
    });
}

#[test]
fn quaternion_steps_and_matrices_match() {
    check(same, |checks, [a, b, c, d, e, f, g, h]| {
        let (first, second) = ([a, b, c, d], [e, f, g, h]);
        F64::product(first, second).into_iter().for_each(|part| checks.wide("product", part));
        F64::rotate(first, [e, f, g]).into_iter().for_each(|part| checks.wide("rotate", part));
        let [position, scale] = [[h, g, f], [e, f, g]].map(|vector| vector.map(F64::narrow));
        checks.trace.store_transform(position, first.map(F64::narrow), scale);
    });
}

#[test]
fn matrices_without_a_rotation_match() {
    check(same, |checks, [a, b, c]| {
        let scale = [a, b, c].map(F64::narrow);
        let identity = [0.0, 0.0, 0.0, 1.0].map(|part| checks.trace.literal_f32(part));
        checks.trace.store_transform(scale, identity, scale);
    });
}

#[test]
fn orienting_matches_for_every_axis() {
    use LocalAxis::*;
    check(same, |checks, [a, b, c, d, e, f]| {
        for axis in [PosX, NegX, PosY, NegY, PosZ, NegZ] {
            let quaternion = F64::orient([a, b, c], [d, e, f], axis);
            quaternion.into_iter().for_each(|part| checks.wide(axis, part));
        }
    });
}
