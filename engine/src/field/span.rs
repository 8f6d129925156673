//! What a field can give anywhere in the world, worked out from its expression alone.

use super::{Binding, Field, Function, NoiseKind, NoiseSeed, Term};
use crate::ceilings::deeper;

/// The values that one component can take. It may be wider than the truth, and ignores rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    low: f64,
    high: f64,
    /// The ends are offsets from the element's own position on this axis.
    from_axis: Option<usize>,
}

impl Span {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, from_axis: None };
    const UNIT: Self = Self { low: 0.0, high: 1.0, from_axis: None };

    pub fn exactly(value: f64) -> Self {
        Self::around([value])
    }

    fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            if value.is_nan() {
                return Self::ANY;
            }
            (low, high) = (low.min(value), high.max(value));
        }
        Self { low, high, from_axis: None }
    }

    /// One component of a tuple's spans.
    pub fn component(spans: &[Self], index: usize) -> Self {
        if let [only] = spans { *only } else { spans.get(index).copied().unwrap_or(Self::ANY) }
    }

    /// The least and greatest value.
    pub fn ends(self) -> [f64; 2] {
        let Self { low, high, .. } = if self.from_axis.is_some() { Self::ANY } else { self };
        [low, high]
    }

    /// Whether it is one and the same value everywhere.
    pub fn is_exact(self) -> bool {
        self.from_axis.is_none() && self.low == self.high
    }

    /// Whether it is the element's own position on an axis, plus the same offset everywhere.
    pub fn is_shift(self, axis: usize) -> bool {
        self.from_axis == Some(axis) && self.low == self.high
    }

    /// The greatest distance from zero.
    pub fn magnitude(self) -> f64 {
        let [low, high] = self.ends();
        high.max(-low)
    }

    /// The greatest distance from the element's own position on an axis.
    pub fn distance_from(self, axis: usize) -> f64 {
        if self.from_axis == Some(axis) { self.high.max(-self.low) } else { f64::INFINITY }
    }

    /// Halfway between its ends, which may be offsets from a position.
    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    fn or(self, other: Self) -> Self {
        match self.from_axis == other.from_axis {
            true => Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self },
            false => Self::ANY,
        }
    }

    /// For a function whose extremes lie at the corners of its operands' spans.
    fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        Self::around([function(a, c), function(a, d), function(b, c), function(b, d)])
    }

    fn add(self, other: Self) -> Self {
        let sum = Self::around([self.low + other.low, self.high + other.high]);
        match (self.from_axis, other.from_axis) {
            (Some(_), Some(_)) => Self::ANY,
            (own, others) => Self { from_axis: own.or(others), ..sum },
        }
    }

    fn sub(self, other: Self) -> Self {
        self.add(Self::around(other.ends().map(|end| -end)))
    }

    fn mul(self, other: Self) -> Self {
        match (self.ends(), other.ends()) {
            (_, [1.0, 1.0]) => self,
            ([1.0, 1.0], _) => other,
            // An open end stands for finite values, so zero times it is zero.
            _ => self.corners(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        }
    }

    fn div(self, other: Self) -> Self {
        let [low, high] = other.ends();
        if low <= 0.0 && 0.0 <= high { Self::ANY } else { self.corners(other, |a, b| a / b) }
    }

    fn lerp(self, to: Self, weight: Self) -> Self {
        match weight.ends() {
            [low, high] if 0.0 <= low && high <= 1.0 => self.or(to),
            _ => self.add(to.sub(self).mul(weight)),
        }
    }
}

type Ranges<'a> = &'a dyn Fn(&str) -> Option<[f64; 2]>;

impl Field {
    /// The span of each component. One span stands for any width.
    pub(crate) fn spans(&self) -> Vec<Span> {
        self.spans_given(&|_| None)
    }

    /// The same, where the least and the greatest value of some attributes are `known`.
    pub(crate) fn spans_given(&self, known: Ranges) -> Vec<Span> {
        let mut spans: Vec<Vec<Span>> = Vec::new();
        for term in &self.expr().terms {
            spans.push(self.term_spans(term, &spans, known));
        }
        spans.pop().unwrap_or_else(|| vec![Span::ANY])
    }

    /// Whether its values change with the seed of the node that evaluates it.
    pub(crate) fn is_seeded(&self) -> bool {
        let seeded = |term: &Term| match term {
            Term::NodeSeed | Term::RandomField { .. } | Term::RandomFrom { .. } => true,
            Term::Noise(noise) => !matches!(noise.seed, NoiseSeed::Fixed(_)),
            Term::Named(slot) => {
                matches!(&self.references()[*slot].1, Binding::Field(it) if deeper(|| it.is_seeded()))
            }
            _ => false,
        };
        self.expr().terms.iter().any(seeded)
    }

    fn term_spans(&self, term: &Term, earlier: &[Vec<Span>], known: Ranges) -> Vec<Span> {
        let exactly = |values: &[f64]| values.iter().copied().map(Span::exactly).collect();
        let position = || (0..3).map(|axis| Span { from_axis: Some(axis), ..Span::exactly(0.0) });
        match term {
            Term::Constant(values) => exactly(values),
            Term::Named(slot) => match &self.references()[*slot].1 {
                Binding::Literal(values) => exactly(values),
                Binding::Field(field) => deeper(|| field.spans_given(known)),
                Binding::Unbound => vec![Span::ANY],
            },
            Term::Position => position().collect(),
            Term::Attribute { name, .. } if name == "P" => position().collect(),
            Term::Attribute { name, width, .. } => {
                vec![known(name).map_or(Span::ANY, Span::around); width.unwrap_or(1).min(WIDEST)]
            }
            Term::Index | Term::NodeSeed => vec![Span::around([0.0, f64::INFINITY])],
            Term::AttributeIs { .. }
            | Term::Fraction
            | Term::RandomField { .. }
            | Term::RandomFrom { .. } => vec![Span::UNIT],
            Term::ByAttribute { cases, default, .. } => {
                let cases = cases.iter().map(|&(_, case)| &earlier[case][..]);
                cases.fold(earlier[*default].clone(), |all, case| {
                    each_component(&[&all, case], |it| it[0].or(it[1]))
                })
            }
            Term::Component { of, index } => vec![Span::component(&earlier[*of], *index)],
            Term::Ramp { stops, .. } => vec![Span::around(stops.iter().map(|[_, value]| *value))],
            Term::Lookup { table, .. } => vec![Span::around(table.iter().copied())],
            Term::Noise(noise) => match noise.kind {
                NoiseKind::WorleyFeature { .. } => vec![Span::ANY; 3],
                _ if noise.normalized => vec![Span::UNIT],
                NoiseKind::Single(single) => vec![Span::around(single.range())],
                NoiseKind::Fbm(octaves) => vec![Span::around(octaves.range())],
            },
            Term::Call(function, operands) => {
                call(*function, &operands.iter().map(|&it| &earlier[it][..]).collect::<Vec<_>>())
            }
        }
    }
}

/// Only a radius or a position is ever asked for, so wider tuples need not be followed.
const WIDEST: usize = 4;

fn each_component(operands: &[&[Span]], function: impl Fn(&[Span]) -> Span) -> Vec<Span> {
    let width = operands.iter().map(|spans| spans.len()).max().unwrap_or(1);
    let at = |index| operands.iter().map(|spans| Span::component(spans, index)).collect::<Vec<_>>();
    (0..width).map(|index| function(&at(index))).collect()
}

fn call(function: Function, operands: &[&[Span]]) -> Vec<Span> {
    use std::f64::consts::PI;

    use Function::*;
    use pcg_kernels::math;
    let rising = |span: Span, function: fn(f64) -> f64| Span::around(span.ends().map(function));
    match function {
        Vec => operands.iter().copied().flatten().copied().take(WIDEST).collect(),
        Length | Distance => vec![Span::around([0.0, f64::INFINITY])],
        Choose => each_component(&operands[1..], |cases| {
            cases.iter().copied().reduce(Span::or).unwrap_or(Span::ANY)
        }),
        Dot => vec![Span::ANY],
        Cross => vec![Span::ANY; 3],
        _ => each_component(operands, |operands| match (function, operands) {
            (Add, &[a, b]) => a.add(b),
            (Sub, &[a, b]) => a.sub(b),
            (Mul, &[a, b]) => a.mul(b),
            (Div, &[a, b]) => a.div(b),
            (Min, &[a, b]) => a.corners(b, f64::min),
            (Max, &[a, b]) => a.corners(b, f64::max),
            (Clamp, &[x, low, high]) => x.corners(low, f64::max).corners(high, f64::min),
            (Abs, &[x]) => Span::around([0.0, x.magnitude()]),
            (Floor, &[x]) => rising(x, f64::floor),
            (Trunc, &[x]) => rising(x, f64::trunc),
            (Sqrt, &[x]) => rising(x, |x| x.max(0.0).sqrt()),
            (Exp, &[x]) => rising(x, math::exp),
            (Exp2, &[x]) => rising(x, math::exp2),
            (Log, &[x]) => rising(x, math::log),
            (Log2, &[x]) => rising(x, math::log2),
            (Pow, &[a, b]) if a.ends()[0] >= 0.0 => a.corners(b, math::pow),
            (Mod, &[_, by]) => Span::around(by.ends()).or(Span::exactly(0.0)),
            (Rem, &[_, by]) => Span::around([-by.magnitude(), by.magnitude()]),
            (Lerp, &[a, b, weight]) => a.lerp(b, weight),
            (Remap, &[x, in_min, in_max, out_min, out_max]) => {
                out_min.lerp(out_max, x.sub(in_min).div(in_max.sub(in_min)))
            }
            (Select, &[_, a, b]) => a.or(b),
            (Fract | Smoothstep | Step | Lt | Le | Gt | Ge | Eq | Ne, _) => Span::UNIT,
            (Sign | Sin | Cos | Normalize, _) => Span::around([-1.0, 1.0]),
            (Asin | Acos | Atan | Atan2, _) => Span::around([-PI, PI]),
            _ => Span::ANY,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(text: &str) -> Vec<Span> {
        text.parse::<Field>().unwrap().spans()
    }

    #[test]
    fn a_span_holds_everything_that_the_expression_can_give() {
        for (text, ends) in [
            ("2 + 3 * randomField()", [2.0, 5.0]),
            (r#"clamp(attribute("size") * 2, 1, 4)"#, [1.0, 4.0]),
            ("remap(sin(length(position())), -1, 1, 6, 2)", [2.0, 6.0]),
            ("lerp(1, 3, randomField() * 2)", [1.0, 5.0]),
            ("pow(1 + randomField(), 2)", [1.0, 4.0]),
            ("choose(index(), 3, randomField(), -2)", [-2.0, 3.0]),
            ("let({ r: 1 + randomField() }, r * r)", [1.0, 4.0]),
            ("box('sx')", Span::ANY.ends()),
            ("1 / randomField()", Span::ANY.ends()),
            (r#"abs(attribute("size"))"#, [0.0, f64::INFINITY]),
        ] {
            assert_eq!(spans(text)[0].ends(), ends, "{text}");
        }
    }

    #[test]
    fn a_new_position_is_measured_from_the_old_one() {
        let moves =
            |text| [0, 1, 2].map(|axis| Span::component(&spans(text), axis).distance_from(axis));
        assert_eq!(moves("position() - vec(2, 0, randomField())"), [2.0, 0.0, 1.0]);
        assert_eq!(moves("position() * vec(1, 0, 1) + vec(0, 9, 0)"), [0.0, f64::INFINITY, 0.0]);
        assert_eq!(moves("position() + position()"), [f64::INFINITY; 3]);
    }
}
