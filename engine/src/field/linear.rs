//! How much of the point's position and box a field holds, worked out from its expression alone.

use smallvec::{SmallVec, smallvec};

use super::{Binding, Field, Function, Term};
use crate::ceilings::deeper;

/// The attributes that are followed, in the order of their coefficients.
const FOLLOWED: [&str; 3] = ["P", "boundsMin", "boundsMax"];
/// Only a position or a corner is ever asked for, so wider tuples need not be followed.
const WIDEST: usize = 4;

/// A component that is a sum of multiples of `P` and the two corners, and of something that is
/// none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Linear {
    /// For each followed attribute, by axis.
    coefficients: [[f64; 3]; 3],
    /// Its value, if it is the same everywhere.
    literal: Option<f64>,
}

/// A term's components. One stands for any width, and one that cannot be followed is `None`. There
/// are none if even the width is unknown.
type Components = SmallVec<[Option<Linear>; WIDEST]>;

impl Linear {
    /// The coefficients on `P`.
    pub fn on_position(self) -> [f64; 3] {
        self.coefficients[0]
    }

    /// How far it moves when the whole box moves by one along an axis. For a size that is 0.
    pub fn on_box(self, axis: usize) -> f64 {
        self.coefficients[1][axis] + self.coefficients[2][axis]
    }

    fn literal(value: f64) -> Self {
        Self { literal: Some(value), ..Self::default() }
    }

    fn is_free(self) -> bool {
        self.coefficients == [[0.0; 3]; 3]
    }

    /// `join` must be linear in both operands.
    fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Option<Self> {
        let row = |row: usize| {
            [0, 1, 2].map(|k| join(self.coefficients[row][k], other.coefficients[row][k]))
        };
        let coefficients = [0, 1, 2].map(row);
        let literal = self.literal.zip(other.literal).map(|(a, b)| join(a, b));
        let is_finite = coefficients.as_flattened().iter().all(|x| x.is_finite());
        is_finite.then_some(Self { coefficients, literal })
    }

    /// Whichever of several is picked, if they agree.
    fn any_of(branches: &[Self]) -> Option<Self> {
        let coefficients = branches.first()?.coefficients;
        let agree = branches.iter().all(|branch| branch.coefficients == coefficients);
        agree.then_some(Self { coefficients, literal: None })
    }

    /// Any other function of these.
    fn free_if_all_are(operands: &[Self]) -> Option<Self> {
        operands.iter().all(|operand| operand.is_free()).then(Self::default)
    }
}

impl Field {
    /// Its x, y and z, where they can be followed. An attribute that is read with no `tupleSize`
    /// might be a position itself, so it can be only if `is_scalar` says so of its name.
    pub(crate) fn linear_axes(&self, is_scalar: &dyn Fn(&str) -> bool) -> [Option<Linear>; 3] {
        let components = self.linear_components(is_scalar);
        [0, 1, 2].map(|axis| component(&components, axis))
    }

    fn linear_components(&self, is_scalar: &dyn Fn(&str) -> bool) -> Components {
        let mut all: Vec<Components> = Vec::with_capacity(self.expr().terms.len());
        for term in &self.expr().terms {
            let operands: SmallVec<[_; 5]> = term.operands().iter().map(|&it| &all[it]).collect();
            let components = match term {
                Term::Constant(numbers) => literals(numbers),
                Term::Named(slot) => match &self.references()[*slot].1 {
                    Binding::Literal(numbers) => literals(numbers),
                    Binding::Field(field) => deeper(|| field.linear_components(is_scalar)),
                    Binding::Unbound => Components::new(),
                },
                Term::Position => followed(0),
                Term::Attribute { name, width } => {
                    match FOLLOWED.iter().position(|it| it == name) {
                        Some(row) => followed(row),
                        None if width.map_or_else(|| is_scalar(name), |width| width == 1) => free(),
                        None => {
                            smallvec![None; width.filter(|&width| width <= WIDEST).unwrap_or(0)]
                        }
                    }
                }
                Term::AttributeIs { .. }
                | Term::Index
                | Term::Fraction
                | Term::NodeSeed
                | Term::RandomField { .. }
                | Term::RandomFrom { .. } => free(),
                Term::ByAttribute { .. } => each_component(&operands, Linear::any_of),
                Term::Component { index, .. } => smallvec![component(operands[0], *index)],
                Term::Noise(noise) => mixed(&operands, noise.width()),
                Term::Ramp { .. } | Term::Lookup { .. } => mixed(&operands, 1),
                Term::Call(function, _) => call(*function, &operands),
            };
            drop(operands);
            all.push(components);
        }
        all.pop().unwrap_or_default()
    }
}

fn component(components: &Components, index: usize) -> Option<Linear> {
    *components.get(if components.len() == 1 { 0 } else { index })?
}

fn free() -> Components {
    smallvec![Some(Linear::default())]
}

fn literals(numbers: &[f64]) -> Components {
    let numbers = if numbers.len() <= WIDEST { numbers } else { &[] };
    numbers.iter().map(|&x| Some(Linear::literal(x))).collect()
}

fn followed(row: usize) -> Components {
    let axis = |axis: usize| {
        let mut linear = Linear::default();
        linear.coefficients[row][axis] = 1.0;
        Some(linear)
    };
    (0..3).map(axis).collect()
}

/// The result of a function in which every component of every operand plays a part.
fn mixed(operands: &[&Components], width: usize) -> Components {
    let is_free =
        |it: &&Components| !it.is_empty() && it.iter().all(|it| it.is_some_and(Linear::is_free));
    smallvec![operands.iter().all(is_free).then(Linear::default); width]
}

/// The common width, or 0 if that is unknown.
fn broadcast(operands: &[&Components]) -> usize {
    let widest = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
    if widest == 1 && operands.iter().any(|operand| operand.is_empty()) { 0 } else { widest }
}

fn each_component(
    operands: &[&Components],
    function: impl Fn(&[Linear]) -> Option<Linear>,
) -> Components {
    let at = |index| {
        let operands = operands.iter().map(|operand| component(operand, index));
        function(&operands.collect::<Option<SmallVec<[_; 5]>>>()?)
    };
    (0..broadcast(operands)).map(at).collect()
}

fn call(function: Function, operands: &[&Components]) -> Components {
    use Function::*;
    match function {
        Vec => {
            let width: usize = operands.iter().map(|operand| operand.len()).sum();
            let is_known = width <= WIDEST && operands.iter().all(|operand| !operand.is_empty());
            operands.iter().copied().flatten().copied().take_while(|_| is_known).collect()
        }
        Lt | Le | Gt | Ge | Eq | Ne => smallvec![Some(Linear::default()); broadcast(operands)],
        Dot | Length | Distance => mixed(operands, 1),
        Cross | Normalize => mixed(operands, broadcast(operands)),
        _ => each_component(operands, |operands| elementwise(function, operands)),
    }
}

fn elementwise(function: Function, operands: &[Linear]) -> Option<Linear> {
    use Function::*;
    let literals: SmallVec<[_; 5]> = operands.iter().map(|operand| operand.literal).collect();
    match (function, operands, &literals[..]) {
        (Add, &[a, b], _) => a.zip(b, |a, b| a + b),
        (Sub, &[a, b], _) => a.zip(b, |a, b| a - b),
        (Mul, &[x, _], &[_, Some(factor)]) | (Mul, &[_, x], &[Some(factor), _]) => {
            x.zip(x, |x, _| x * factor)
        }
        (Div, &[x, _], &[_, Some(divisor)]) => x.zip(x, |x, _| x / divisor),
        (Lerp, &[a, b, _], &[_, _, Some(weight)]) => a.zip(b, |a, b| a + (b - a) * weight),
        (Remap, &[x, ..], &[_, Some(from), Some(to), Some(low), Some(high)]) => {
            let scaled = x.zip(x, |x, _| x * (high - low) / (to - from))?;
            Some(Linear { literal: None, ..scaled })
        }
        (Min | Max | Clamp, branches, _) => Linear::any_of(branches),
        (Select | Choose, [picker, branches @ ..], _) | (Lerp, [branches @ .., picker], _) => {
            Linear::any_of(branches).filter(|_| picker.is_free())
        }
        _ => Linear::free_if_all_are(operands),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Param;

    /// The x component's coefficients on the x of `P` and on the box's place along x.
    fn along_x(field: &Field) -> Option<[f64; 2]> {
        let [x, ..] = field.linear_axes(&|name| name == "known");
        x.map(|x| [x.on_position()[0], x.on_box(0)])
    }

    #[test]
    fn coefficients_are_followed_only_where_they_are_certain() {
        for (text, expected) in [
            ("P - [1, 2, 3] * randomField()", Some([1.0, 0.0])),
            ("(1 + 2) * P / 4 - box('center')", Some([0.75, -1.0])),
            ("box('size') + P * param('k', { value: 2 })", Some([2.0, 0.0])),
            ("vec(box('x1'), length(P), 0)", Some([0.0, 1.0])),
            ("vec(component(P, 1), 0, 0)", Some([0.0, 0.0])),
            ("let({ a: P + 1 }, lerp(a, box('lo'), 0.25))", Some([0.75, 0.25])),
            ("remap(P, 1, 3, 10, 14)", Some([2.0, 0.0])),
            ("select(P > 0, P + 1, P - 1)", Some([1.0, 0.0])),
            ("clamp(P + sin(index()), P - 1, P + 1)", Some([1.0, 0.0])),
            ("lerp(P, P + 1, fraction())", Some([1.0, 0.0])),
            ("choose(index(), P, P + randomFrom(box('x0')))", Some([1.0, 0.0])),
            ("byAttribute('kind', { a: P + 1 }, P)", Some([1.0, 0.0])),
            ("P + attribute('r', 1) * attribute('known')", Some([1.0, 0.0])),
            ("P + valueNoise({ position: [1, 2, 3] })", Some([1.0, 0.0])),
            ("P + valueNoise()", None),
            ("P + attribute('origin')", None),
            ("P + attribute('origin', 3)", None),
            ("vec(attribute('some'), box('x0'))", None),
            ("P - floor(P)", None),
            ("P * randomField()", None),
            ("P / 0", None),
            ("max(P, 0)", None),
            ("P + lerp(0, 1, P)", None),
            ("P + param('unbound')", None),
        ] {
            let field = text.replace('P', "position()").parse().unwrap();
            assert_eq!(along_x(&field), expected, "{text}");
        }
    }

    #[test]
    fn a_field_that_is_bound_to_a_name_is_followed() {
        let inner = Param::from("position() * 2".parse::<Field>().unwrap());
        let reader: Field = "param('a') - position()".parse().unwrap();
        assert_eq!(along_x(&reader.bind(|_| Some(&inner)).unwrap()), Some([1.0, 0.0]));
    }
}
