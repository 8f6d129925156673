//! The one table of field functions. Loading, the text syntax and the reference all read it.

use pcg_kernels::noise::{Noise, WorleyOutput};

use super::noise_options::{BASES, OUTPUTS};
use super::{BOX_NAMES, Function, Octaves};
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
    Let,
    Var,
    Box,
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
            Self::Let => &["fn", "bind", "args"],
            Self::Var | Self::Box => &["fn", "name"],
        }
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
        let names = FUNCTIONS.iter().map(Self::name);
        Self::find(name).ok_or_else(|| Error::unknown("field function", name, names))
    }

    pub(super) fn find(name: &str) -> Option<&'static Self> {
        FUNCTIONS.binary_search_by_key(&name, |it| it.name).ok().map(|place| &FUNCTIONS[place])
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

    /// The keys that its `opts` may have. Only the noises have any.
    pub fn options(&self) -> &'static [&'static str] {
        self.form.options()
    }

    /// A sketch of its JSON form, in which `?` marks an optional key.
    pub fn usage(&self) -> String {
        let members = self.keys().iter().map(|&key| {
            let value = match key {
                "args" => format!("[{}]", self.arg_names().join(", ")),
                "opts" => format!("{{ {}? }}", self.options().join("?, ")),
                "cases" => "{ text: operand, … }".to_owned(),
                "bind" => "{ name: operand, … }".to_owned(),
                "name" if self.form == Form::Box => {
                    BOX_NAMES.map(|(name, _)| format!("{name:?}")).join(" | ")
                }
                "stops" => "[[position, value], …]".to_owned(),
                "table" => "[number, …]".to_owned(),
                "base" => BASES.map(|(name, _)| format!("{name:?}")).join(" | "),
                "default" => "operand".to_owned(),
                "key" => "number | string".to_owned(),
                "value" if self.form != Form::AttributeIs => "number | [number, …]".to_owned(),
                "name" | "value" | "description" => "string".to_owned(),
                _ => "number".to_owned(),
            };
            format!(", {key:?}{}: {value}", if self.form.is_optional(key) { "?" } else { "" })
        });
        format!("{{ \"fn\": {:?}{} }}", self.name, members.collect::<String>())
    }

    /// The lowest and highest value that a noise gives, with a note on the options for which it holds.
    pub fn output_ranges(&self) -> Vec<([f64; 2], String)> {
        let raw = match self.form {
            Form::Noise(WORLEY) => OUTPUTS
                .map(|(name, output)| {
                    (Noise::Worley { output, exact: false }.range(), format!("output {name}"))
                })
                .into(),
            Form::Noise(noise) => vec![(noise.range(), "raw".to_owned())],
            Form::Fbm => BASES
                .map(|(name, base)| {
                    (Octaves::over(base).range(), format!("default octaves of {name}"))
                })
                .into(),
            _ => return vec![],
        };
        raw.into_iter().chain([([0.0, 1.0], "normalized".to_owned())]).collect()
    }

    pub(super) fn arg_names(&self) -> Vec<&'static str> {
        self.args.iter().map(|&(name, _)| name).collect()
    }

    pub(super) fn is_variadic(&self) -> bool {
        matches!(self.form, Form::Call(Function::Vec | Function::Choose))
    }
}

pub(super) const WORLEY: Noise = Noise::Worley { output: WorleyOutput::F1, exact: false };

const X: Argument = ("x", "The input.");
const ANGLE: Argument = ("x", "An angle in radians.");
const VECTOR: Argument = ("v", "A vector of any width.");
const PAIR: &[Argument] = &[("a", "The left operand."), ("b", "The right operand.")];
const DIVISION: &[Argument] = &[("x", "The dividend."), ("y", "The divisor.")];

/// A row that ends in a signature also gives the builder that function.
macro_rules! table {
    ($($name:literal, $form:ident $(($detail:expr))?, $args:expr, $description:literal
        $(, fn $builder:ident($($operand:ident),*))?;)*) => {
        static FUNCTIONS: &[FieldFunction] = { use Function::*; &[$(FieldFunction {
            name: $name,
            form: Form::$form $(($detail))?,
            args: $args,
            description: $description,
        }),*] };

        /// The builder's functions that take nothing but operands.
        pub(super) mod calls {
            use crate::field::Expression;
            $($(
                #[doc = $description]
                pub fn $builder($($operand: impl Into<Expression>),*) -> Expression {
                    Expression::of($name, [$($operand.into()),*], [])
                }
            )?)*
        }
    };
}

table! {
    "abs", Call(Abs), &[X], "The magnitude of x.",
        fn abs(x);
    "acos", Call(Acos), &[X], "The angle, in radians, whose cosine is x. It is NaN outside -1 to 1.",
        fn acos(x);
    "add", Call(Add), PAIR, "The sum of a and b.",
        fn add(a, b);
    "asin", Call(Asin), &[X], "The angle, in radians, whose sine is x. It is NaN outside -1 to 1.",
        fn asin(x);
    "atan", Call(Atan), &[X], "The angle, in radians, whose tangent is x.",
        fn atan(x);
    "atan2", Call(Atan2), &[("y", "The rise."), ("x", "The run.")],
        "The angle of the point (x, y) in radians. Note that y comes first.",
        fn atan2(y, x);
    "attribute", Attribute, &[],
        "Reads a numeric or bool attribute of the domain being evaluated. With tupleSize, any other width is refused.";
    "attributeIs", AttributeIs, &[], "1 where a string attribute equals the value, and 0 elsewhere.";
    "box", Box, &[],
        "A measure of the box from boundsMin to boundsMax, in the point's own frame. The names lo, hi, size and center have width 3; x0, x1, sx and cx are their x components, and likewise for y and z.";
    "byAttribute", ByAttribute, &[],
        "Picks the case named by a string attribute, or the default where none is.";
    "choose", Call(Choose),
        &[("k", "The case's number, counted from 0, of width 1."), ("case…", "A result to choose from.")],
        "The case that k rounds to. Past either end it gives that end, and for NaN the first. All are always evaluated.";
    "clamp", Call(Clamp), &[X, ("lo", "The least result."), ("hi", "The greatest result.")],
        "Holds x between lo and hi. If they cross, hi wins.",
        fn clamp(x, lo, hi);
    "component", Component, &[VECTOR], "One component of a vector, counted from 0.";
    "constant", Constant, &[], "The same number or tuple for every element, rounded to f32.";
    "cos", Call(Cos), &[ANGLE], "The cosine of x.",
        fn cos(x);
    "cross", Call(Cross), PAIR, "The cross product of two vectors of width 3.",
        fn cross(a, b);
    "distance", Call(Distance), PAIR, "The straight-line distance between a and b.",
        fn distance(a, b);
    "div", Call(Div), PAIR, "The quotient of a and b. Dividing by zero gives an infinity or NaN.",
        fn div(a, b);
    "dot", Call(Dot), PAIR, "The dot product of a and b.",
        fn dot(a, b);
    "eq", Call(Eq), PAIR, "1 where a equals b, and 0 elsewhere.",
        fn eq(a, b);
    "exp", Call(Exp), &[X], "The number e raised to x.",
        fn exp(x);
    "exp2", Call(Exp2), &[X], "2 raised to x.",
        fn exp2(x);
    "fbm", Fbm, &[],
        "Octaves of a base noise added together, for detail at several scales. Each multiplies the frequency by lacunarity and the strength by gain.";
    "floor", Call(Floor), &[X], "Rounds x down to a whole number.",
        fn floor(x);
    "fract", Call(Fract), &[X], "What is left of x after taking away its floor.",
        fn fract(x);
    "fraction", Fraction, &[], "Runs evenly from 0 at the first element to 1 at the last.",
        fn fraction();
    "ge", Call(Ge), PAIR, "1 where a is at least b, and 0 elsewhere.",
        fn ge(a, b);
    "gt", Call(Gt), PAIR, "1 where a is above b, and 0 elsewhere.",
        fn gt(a, b);
    "index", Index, &[], "The element's number, counted from 0.",
        fn index();
    "le", Call(Le), PAIR, "1 where a is at most b, and 0 elsewhere.",
        fn le(a, b);
    "length", Call(Length), &[VECTOR], "The length of a vector.",
        fn length(v);
    "lerp", Call(Lerp),
        &[("a", "The result at 0."), ("b", "The result at 1."), ("t", "How far to go.")],
        "Blends from a to b. It carries on past both ends.",
        fn lerp(a, b, t);
    "let", Let, &[("body", "The result.")],
        "Names operands, which the later ones and the body read with var. Each is evaluated once, and must be read.";
    "log", Call(Log), &[X], "The natural logarithm of x.",
        fn log(x);
    "log2", Call(Log2), &[X], "The logarithm of x to base 2.",
        fn log2(x);
    "lookup", Lookup, &[("x", "The entry's number, of width 1.")],
        "The entry of a table of up to 32 numbers that x rounds to. Past either end it gives that end.";
    "lt", Call(Lt), PAIR, "1 where a is below b, and 0 elsewhere.",
        fn lt(a, b);
    "max", Call(Max), PAIR, "The greater of a and b. A NaN in either gives NaN.",
        fn max(a, b);
    "min", Call(Min), PAIR, "The lesser of a and b. A NaN in either gives NaN.",
        fn min(a, b);
    "mod", Call(Mod), DIVISION, "Wraps x into the range from 0 to y, so the result has y's sign.",
        fn modulo(x, y);
    "mul", Call(Mul), PAIR, "The product of a and b, component by component.",
        fn mul(a, b);
    "ne", Call(Ne), PAIR, "1 where a differs from b, and 0 elsewhere.",
        fn ne(a, b);
    "nodeSeed", NodeSeed, &[], "The seed of the node that evaluates the field, rounded to f32.",
        fn node_seed();
    "normalize", Call(Normalize), &[VECTOR], "The vector scaled to length 1. A zero vector stays zero.",
        fn normalize(v);
    "param", Param, &[],
        "A named value: a graph param, a wrapper's exposed param, or failing those its own value.";
    "perlinNoise", Noise(Noise::Perlin), &[],
        "Smooth gradient noise on a cubic lattice. It is zero at every lattice point.";
    "position", Position, &[], "The attribute P, of width 3.",
        fn position();
    "pow", Call(Pow), &[("a", "The base."), ("b", "The exponent.")],
        "Raises a to the power b. A negative base always gives NaN.",
        fn pow(a, b);
    "ramp", Ramp, &[("t", "Where to read the curve, of width 1.")],
        "A curve of straight pieces through [position, value] stops. It is flat beyond the first and last.";
    "randomField", RandomField, &[],
        "A random number from 0 up to 1 that follows the element's identity. Each key gives another draw.";
    "randomFrom", RandomFrom, &[("x", "What to draw from, of width 1.")],
        "A random number from 0 up to 1 that is the same wherever x is. Each key gives another draw.";
    "rem", Call(Rem), DIVISION, "What is left after dividing x by y, with x's sign.",
        fn rem(x, y);
    "remap", Call(Remap),
        &[X, ("inMin", "The input that gives outMin."), ("inMax", "The input that gives outMax."),
          ("outMin", "The start of the new range."), ("outMax", "The end of the new range.")],
        "Moves x from one range to another. It does not clamp.",
        fn remap(x, in_min, in_max, out_min, out_max);
    "select", Call(Select),
        &[("condition", "What is tested."), ("a", "The result where it is not 0."),
          ("b", "The result where it is 0.")],
        "Chooses between a and b. Both are always evaluated.",
        fn select(condition, a, b);
    "sign", Call(Sign), &[X], "1 above zero, -1 below it, and otherwise 0.",
        fn sign(x);
    "simplexNoise", Noise(Noise::Simplex), &[],
        "Smooth gradient noise on tetrahedra, which shows its lattice less than Perlin noise does.";
    "sin", Call(Sin), &[ANGLE], "The sine of x.",
        fn sin(x);
    "smoothstep", Call(Smoothstep),
        &[("edge0", "Where the result leaves 0."), ("edge1", "Where it reaches 1."), X],
        "An S-curve from 0 to 1 as x passes between two edges.",
        fn smoothstep(edge0, edge1, x);
    "sqrt", Call(Sqrt), &[X], "The square root of x. It is NaN below zero.",
        fn sqrt(x);
    "step", Call(Step), &[("edge", "The threshold."), X], "1 where x has reached the edge, and 0 before it.",
        fn step(edge, x);
    "sub", Call(Sub), PAIR, "Takes b from a.",
        fn sub(a, b);
    "tan", Call(Tan), &[ANGLE], "The tangent of x.",
        fn tan(x);
    "trunc", Call(Trunc), &[X], "Rounds x toward zero.",
        fn trunc(x);
    "valueNoise", Noise(Noise::Value), &[], "Random values on a cubic lattice, smoothly blended.";
    "var", Var, &[], "The operand that an enclosing let has bound to this name. In text, the bare name will do.";
    "vec", Call(Vec), &[("part…", "A number or tuple.")], "Joins its operands' components into one tuple.";
    "worleyFeature", WorleyFeature, &[],
        "The position of the nearest feature point of Worley noise, of width 3.";
    "worleyNoise", Noise(WORLEY), &[],
        "Cellular noise: distances to scattered feature points, or one random number for each cell.";
}
