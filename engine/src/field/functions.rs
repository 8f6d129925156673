//! The one table of field functions. Loading, the text syntax and the reference all read it.

use pcg_kernels::noise::{Noise, WorleyOutput};

use super::Function::{self, *};
use crate::{Error, Result};

/// A function that field expressions can use.
#[derive(Debug)]
pub struct FieldFunction {
    pub(super) name: &'static str,
    pub(super) form: Form,
    pub(super) args: &'static [Argument],
    pub(super) description: &'static str,
}

/// An operand's name and meaning.
type Argument = (&'static str, &'static str);

/// How a function is written, and which term it becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Call(Function),
    Constant,
    Attribute,
    AttributeIs,
    ByAttribute,
    Position,
    Index,
    Fraction,
    NodeSeed,
    RandomField,
    RandomFrom,
    Param,
    Component,
    Ramp,
    Lookup,
    Noise(Noise),
    WorleyFeature,
    Fbm,
}

impl Form {
    /// The keys a spec may have: `fn`, then in the order that a call in the text syntax fills them.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Call(_) => &["fn", "args"],
            Self::Constant => &["fn", "value"],
            Self::Attribute => &["fn", "name", "tupleSize"],
            Self::AttributeIs => &["fn", "name", "value"],
            Self::ByAttribute => &["fn", "name", "cases", "default"],
            Self::Position | Self::Index | Self::Fraction | Self::NodeSeed => &["fn"],
            Self::RandomField => &["fn", "key"],
            Self::RandomFrom => &["fn", "args", "key"],
            Self::Param => &["fn", "name", "value", "min", "max", "description"],
            Self::Component => &["fn", "args", "index"],
            Self::Ramp => &["fn", "args", "stops"],
            Self::Lookup => &["fn", "args", "table"],
            Self::Noise(_) | Self::WorleyFeature => &["fn", "opts"],
            Self::Fbm => &["fn", "base", "opts"],
        }
    }

    /// The keys besides `fn` and `args`.
    pub fn named_keys(self) -> &'static [&'static str] {
        let keys = &self.keys()[1..];
        keys.strip_prefix(&["args"]).unwrap_or(keys)
    }

    pub fn is_optional(self, key: &str) -> bool {
        matches!(key, "tupleSize" | "key" | "opts") || self == Self::Param && key != "name"
    }
}

impl FieldFunction {
    /// Every function, sorted by name.
    pub fn all() -> &'static [Self] {
        FUNCTIONS
    }

    /// The function with this name. The error lists the valid ones.
    pub fn named(name: &str) -> Result<&'static Self> {
        match FUNCTIONS.binary_search_by_key(&name, |function| function.name) {
            Ok(place) => Ok(&FUNCTIONS[place]),
            Err(_) => Err(Error::unknown("field function", name, FUNCTIONS.iter().map(Self::name))),
        }
    }

    /// What `fn` holds.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it gives.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// The keys that its JSON form may have besides `fn`.
    pub fn keys(&self) -> &'static [&'static str] {
        &self.form.keys()[1..]
    }

    /// Those of its [keys](Self::keys) that must be given.
    pub fn required_keys(&self) -> impl Iterator<Item = &'static str> {
        self.keys().iter().copied().filter(|key| !self.form.is_optional(key))
    }

    /// The name and meaning of each operand in `args`. A name that ends in `…` repeats.
    pub fn args(&self) -> &'static [(&'static str, &'static str)] {
        self.args
    }

    pub(super) fn is_variadic(&self) -> bool {
        self.form == Form::Call(Vec)
    }
}

pub(super) const WORLEY: Noise = Noise::Worley { output: WorleyOutput::F1, exact: false };

const X: Argument = ("x", "The input.");
const ANGLE: Argument = ("x", "An angle in radians.");
const VECTOR: Argument = ("v", "A vector of any width.");
const PAIR: &[Argument] = &[("a", "The left operand."), ("b", "The right operand.")];
const DIVISION: &[Argument] = &[("x", "The dividend."), ("y", "The divisor.")];

macro_rules! table {
    ($($name:literal, $form:ident $(($detail:expr))?, $args:expr, $description:literal;)*) => {
        &[$(FieldFunction {
            name: $name,
            form: Form::$form $(($detail))?,
            args: $args,
            description: $description,
        }),*]
    };
}

static FUNCTIONS: &[FieldFunction] = table! {
    "abs", Call(Abs), &[X], "The magnitude of x.";
    "acos", Call(Acos), &[X], "The angle, in radians, whose cosine is x. It is NaN outside -1 to 1.";
    "add", Call(Add), PAIR, "The sum of a and b.";
    "asin", Call(Asin), &[X], "The angle, in radians, whose sine is x. It is NaN outside -1 to 1.";
    "atan", Call(Atan), &[X], "The angle, in radians, whose tangent is x.";
    "atan2", Call(Atan2), &[("y", "The rise."), ("x", "The run.")],
        "The angle of the point (x, y) in radians. Note that y comes first.";
    "attribute", Attribute, &[],
        "Reads a numeric or bool attribute of the domain being evaluated. With tupleSize, any other width is refused.";
    "attributeIs", AttributeIs, &[], "1 where a string attribute equals the value, and 0 elsewhere.";
    "byAttribute", ByAttribute, &[],
        "Picks the case named by a string attribute, or the default where none is.";
    "clamp", Call(Clamp), &[X, ("lo", "The least result."), ("hi", "The greatest result.")],
        "Holds x between lo and hi. If they cross, hi wins.";
    "component", Component, &[VECTOR], "One component of a vector, counted from 0.";
    "constant", Constant, &[], "The same number or tuple for every element, rounded to f32.";
    "cos", Call(Cos), &[ANGLE], "The cosine of x.";
    "cross", Call(Cross), PAIR, "The cross product of two vectors of width 3.";
    "distance", Call(Distance), PAIR, "The straight-line distance between a and b.";
    "div", Call(Div), PAIR, "The quotient of a and b. Dividing by zero gives an infinity or NaN.";
    "dot", Call(Dot), PAIR, "The dot product of a and b.";
    "eq", Call(Eq), PAIR, "1 where a equals b, and 0 elsewhere.";
    "exp", Call(Exp), &[X], "The number e raised to x.";
    "exp2", Call(Exp2), &[X], "2 raised to x.";
    "fbm", Fbm, &[],
        "Octaves of a base noise added together, for detail at several scales. Each multiplies the frequency by lacunarity and the strength by gain.";
    "floor", Call(Floor), &[X], "Rounds x down to a whole number.";
    "fract", Call(Fract), &[X], "What is left of x after taking away its floor.";
    "fraction", Fraction, &[], "Runs evenly from 0 at the first element to 1 at the last.";
    "ge", Call(Ge), PAIR, "1 where a is at least b, and 0 elsewhere.";
    "gt", Call(Gt), PAIR, "1 where a is above b, and 0 elsewhere.";
    "index", Index, &[], "The element's number, counted from 0.";
    "le", Call(Le), PAIR, "1 where a is at most b, and 0 elsewhere.";
    "length", Call(Length), &[VECTOR], "The length of a vector.";
    "lerp", Call(Lerp),
        &[("a", "The result at 0."), ("b", "The result at 1."), ("t", "How far to go.")],
        "Blends from a to b. It carries on past both ends.";
    "log", Call(Log), &[X], "The natural logarithm of x.";
    "log2", Call(Log2), &[X], "The logarithm of x to base 2.";
    "lookup", Lookup, &[("x", "The entry's number, of width 1.")],
        "The entry of a table of up to 32 numbers that x rounds to. Past either end it gives that end.";
    "lt", Call(Lt), PAIR, "1 where a is below b, and 0 elsewhere.";
    "max", Call(Max), PAIR, "The greater of a and b. A NaN in either gives NaN.";
    "min", Call(Min), PAIR, "The lesser of a and b. A NaN in either gives NaN.";
    "mod", Call(Mod), DIVISION, "Wraps x into the range from 0 to y, so the result has y's sign.";
    "mul", Call(Mul), PAIR, "The product of a and b, component by component.";
    "ne", Call(Ne), PAIR, "1 where a differs from b, and 0 elsewhere.";
    "nodeSeed", NodeSeed, &[], "The seed of the node that evaluates the field, rounded to f32.";
    "normalize", Call(Normalize), &[VECTOR], "The vector scaled to length 1. A zero vector stays zero.";
    "param", Param, &[],
        "A named value: a graph param, a wrapper's exposed param, or failing those its own value.";
    "perlinNoise", Noise(Noise::Perlin), &[],
        "Smooth gradient noise on a cubic lattice. It is zero at every lattice point.";
    "position", Position, &[], "The attribute P, of width 3.";
    "pow", Call(Pow), &[("a", "The base."), ("b", "The exponent.")],
        "Raises a to the power b. A negative base always gives NaN.";
    "ramp", Ramp, &[("t", "Where to read the curve, of width 1.")],
        "A curve of straight pieces through [position, value] stops. It is flat beyond the first and last.";
    "randomField", RandomField, &[],
        "A random number from 0 up to 1 that follows the element's identity. Each key gives another draw.";
    "randomFrom", RandomFrom, &[("x", "What to draw from, of width 1.")],
        "A random number from 0 up to 1 that is the same wherever x is. Each key gives another draw.";
    "rem", Call(Rem), DIVISION, "What is left after dividing x by y, with x's sign.";
    "remap", Call(Remap),
        &[X, ("inMin", "The input that gives outMin."), ("inMax", "The input that gives outMax."),
          ("outMin", "The start of the new range."), ("outMax", "The end of the new range.")],
        "Moves x from one range to another. It does not clamp.";
    "select", Call(Select),
        &[("condition", "What is tested."), ("a", "The result where it is not 0."),
          ("b", "The result where it is 0.")],
        "Chooses between a and b. Both are always evaluated.";
    "sign", Call(Sign), &[X], "1 above zero, -1 below it, and otherwise 0.";
    "simplexNoise", Noise(Noise::Simplex), &[],
        "Smooth gradient noise on tetrahedra, which shows its lattice less than Perlin noise does.";
    "sin", Call(Sin), &[ANGLE], "The sine of x.";
    "smoothstep", Call(Smoothstep),
        &[("edge0", "Where the result leaves 0."), ("edge1", "Where it reaches 1."), X],
        "An S-curve from 0 to 1 as x passes between two edges.";
    "sqrt", Call(Sqrt), &[X], "The square root of x. It is NaN below zero.";
    "step", Call(Step), &[("edge", "The threshold."), X], "1 where x has reached the edge, and 0 before it.";
    "sub", Call(Sub), PAIR, "Takes b from a.";
    "tan", Call(Tan), &[ANGLE], "The tangent of x.";
    "trunc", Call(Trunc), &[X], "Rounds x toward zero.";
    "valueNoise", Noise(Noise::Value), &[], "Random values on a cubic lattice, smoothly blended.";
    "vec", Call(Vec), &[("part…", "A number or tuple.")], "Joins its operands' components into one tuple.";
    "worleyFeature", WorleyFeature, &[],
        "The position of the nearest feature point of Worley noise, of width 3.";
    "worleyNoise", Noise(WORLEY), &[],
        "Cellular noise: distances to scattered feature points, or one random number for each cell.";
};
