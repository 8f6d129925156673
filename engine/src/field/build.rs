//! Building a field in Rust. The functions that take only operands come from the function table.

use std::ops;

use pcg_scheduler::FloatMode;

use super::{BoxMeasure, Field};
use crate::ceilings::{EXPRESSION_DEPTH, JSON_DEPTH};
use crate::json::{Json, Shape};
use crate::{Error, Param, Result};

/// A field being built. Numbers, arrays and glam vectors convert to one. Cloning shares it.
///
/// It is checked by [`build`](Self::build), or when it is given to [`Graph::set`](crate::Graph::set).
#[derive(Clone, Debug)]
#[must_use]
pub struct Expression(pub(super) Json);

impl Expression {
    pub(super) fn of<const KEYS: usize>(
        function: &str,
        args: impl IntoIterator<Item = Self>,
        literals: [(&str, Json); KEYS],
    ) -> Self {
        let args: Vec<Json> = args.into_iter().map(|arg| arg.0).collect();
        let args = (!args.is_empty()).then(|| ("args", Json::array(args)));
        Self::from_members([("fn", function.into())].into_iter().chain(args).chain(literals))
    }

    fn from_members<'a>(members: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        let spec = Json::object(members);
        // Of a tree too deep to build, only the depth is kept: dropping it would recurse.
        let is_too_deep = spec.depth as usize > JSON_DEPTH.most;
        Self(if is_too_deep { Json { depth: spec.depth, ..Json::NULL } } else { spec })
    }

    /// Checks the expression, as loading would.
    pub fn build(&self) -> Result<Field> {
        let _mode = FloatMode::standard();
        match self.0.shape {
            Shape::Object(_) => Field::from_spec(&self.0),
            Shape::Null => Err(EXPRESSION_DEPTH.exceeded()),
            _ => constant(self.clone()).build(),
        }
    }

    /// The first component.
    pub fn x(&self) -> Self {
        component(self, 0)
    }

    /// The second component.
    pub fn y(&self) -> Self {
        component(self, 1)
    }

    /// The third component.
    pub fn z(&self) -> Self {
        component(self, 2)
    }

    /// The fourth component.
    pub fn w(&self) -> Self {
        component(self, 3)
    }
}

impl TryFrom<Expression> for Param {
    type Error = Error;

    fn try_from(expression: Expression) -> Result<Self> {
        expression.build().map(Self::Field)
    }
}

macro_rules! conversions {
    ($($source:ty),*) => {$(
        impl From<$source> for Expression {
            fn from(value: $source) -> Self {
                Self(Param::from(value).json())
            }
        }
    )*};
}

conversions!(f64, f32, i32, u32, &[f64], glam::Vec3, glam::Vec4, glam::DVec3, glam::DVec4, Field);

impl<T: Into<f64>, const N: usize> From<[T; N]> for Expression {
    fn from(tuple: [T; N]) -> Self {
        Self(Json::array(tuple.map(Into::<f64>::into)))
    }
}

impl From<&Expression> for Expression {
    fn from(expression: &Expression) -> Self {
        expression.clone()
    }
}

macro_rules! operators {
    ($($operator:ident $function:ident),*) => {$(
        impl<T: Into<Expression>> ops::$operator<T> for Expression {
            type Output = Expression;

            fn $function(self, right: T) -> Expression {
                super::$function(self, right)
            }
        }

        impl<T: Into<Expression>> ops::$operator<T> for &Expression {
            type Output = Expression;

            fn $function(self, right: T) -> Expression {
                super::$function(self, right)
            }
        }

        impl ops::$operator<Expression> for f64 {
            type Output = Expression;

            fn $function(self, right: Expression) -> Expression {
                super::$function(self, right)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

/// `0 - x`, as in the text syntax.
impl ops::Neg for Expression {
    type Output = Self;

    fn neg(self) -> Self {
        0.0 - self
    }
}

/// The same number or tuple for every element, rounded to f32.
pub fn constant(value: impl Into<Expression>) -> Expression {
    Expression::of("constant", [], [("value", value.into().0)])
}

/// Reads a numeric or bool attribute of the domain being evaluated.
pub fn attribute(name: &str) -> Expression {
    Expression::of("attribute", [], [("name", name.into())])
}

/// An [`attribute`] that is refused unless it has this width.
pub fn attribute_of_width(name: &str, width: u32) -> Expression {
    Expression::of("attribute", [], [("name", name.into()), ("tupleSize", f64::from(width).into())])
}

/// 1 where a string attribute equals the value, and 0 elsewhere.
pub fn attribute_is(name: &str, value: &str) -> Expression {
    Expression::of("attributeIs", [], [("name", name.into()), ("value", value.into())])
}

/// Picks the case named by a string attribute, or the default where none is.
pub fn by_attribute<'a>(
    name: &str,
    cases: impl IntoIterator<Item = (&'a str, impl Into<Expression>)>,
    default: impl Into<Expression>,
) -> Expression {
    let cases = Json::object(cases.into_iter().map(|(key, case)| (key, case.into().0)));
    let literals = [("name", name.into()), ("cases", cases), ("default", default.into().0)];
    Expression::of("byAttribute", [], literals)
}

/// A random number from 0 up to 1 that follows the element's identity. Each key, a number or a
/// string, gives another draw.
pub fn random_field(key: impl Into<Param>) -> Expression {
    Expression::of("randomField", [], [("key", key.into().json())])
}

/// A random number from 0 up to 1 that is the same wherever `x` is. Each key, a number or a string,
/// gives another draw.
pub fn random_from(x: impl Into<Expression>, key: impl Into<Param>) -> Expression {
    Expression::of("randomFrom", [x.into()], [("key", key.into().json())])
}

/// A graph param, or in a body an exposed param.
pub fn param(name: &str) -> Expression {
    Expression::of("param", [], [("name", name.into())])
}

/// A [`param`] with an inline value, which the address `node.param.name` sets.
pub fn param_or(name: &str, value: impl Into<Expression>) -> Expression {
    Expression::of("param", [], [("name", name.into()), ("value", value.into().0)])
}

/// Names operands, which the later ones and the body read with [`var`]. Each is evaluated once, and
/// must be read. This is the function `let`.
///
/// ```
/// use pcg_engine::field::{length, let_in, position, sin, var};
///
/// let ripple = let_in([("r", length(position()))], sin(var("r")) / var("r")).build()?;
/// assert_eq!(ripple.to_string(), "let({ r: length(position()) }, sin(r) / r)");
/// # Ok::<(), pcg_engine::Error>(())
/// ```
pub fn let_in<'a>(
    bindings: impl IntoIterator<Item = (&'a str, impl Into<Expression>)>,
    body: impl Into<Expression>,
) -> Expression {
    let bind = Json::object(bindings.into_iter().map(|(name, operand)| (name, operand.into().0)));
    let args = Json::array([body.into().0]);
    Expression::from_members([("fn", "let".into()), ("bind", bind), ("args", args)])
}

/// The operand that an enclosing [`let_in`] has bound to this name.
pub fn var(name: &str) -> Expression {
    Expression::of("var", [], [("name", name.into())])
}

/// The case that `k` rounds to, counted from 0. Past either end it gives that end, and for NaN the
/// first.
pub fn choose(
    k: impl Into<Expression>,
    cases: impl IntoIterator<Item = impl Into<Expression>>,
) -> Expression {
    Expression::of("choose", [k.into()].into_iter().chain(cases.into_iter().map(Into::into)), [])
}

/// A measure of the point's box, of width 3. This is the function `box`, whose `sx` is
/// `box_measure(BoxMeasure::Size).x()`.
pub fn box_measure(measure: BoxMeasure) -> Expression {
    Expression::of("box", [], [("name", measure.name().into())])
}

/// Joins the components of its parts into one tuple.
pub fn vec(parts: impl IntoIterator<Item = impl Into<Expression>>) -> Expression {
    Expression::of("vec", parts.into_iter().map(Into::into), [])
}

/// A [`vec()`] of three parts, which may be of different Rust types.
pub fn vec3(
    x: impl Into<Expression>,
    y: impl Into<Expression>,
    z: impl Into<Expression>,
) -> Expression {
    vec([x.into(), y.into(), z.into()])
}

/// One component of a vector, counted from 0.
pub fn component(v: impl Into<Expression>, index: u32) -> Expression {
    Expression::of("component", [v.into()], [("index", f64::from(index).into())])
}

/// A curve of straight pieces through `[position, value]` stops, flat beyond the first and last.
pub fn ramp(t: impl Into<Expression>, stops: impl IntoIterator<Item = [f64; 2]>) -> Expression {
    Expression::of("ramp", [t.into()], [("stops", Json::array(stops.into_iter().map(Json::array)))])
}

/// The entry of a table of up to 32 numbers that `x` rounds to. Past either end it gives that end.
pub fn lookup(x: impl Into<Expression>, table: impl IntoIterator<Item = f64>) -> Expression {
    Expression::of("lookup", [x.into()], [("table", Json::array(table))])
}
