//! The tests that point filters and primitive filters share.

use pcg_kernels::geometry::Type;
use pcg_kernels::tape::{Comparison, Mask};
use pcg_kernels::{Result, refuse};

use crate::lower::{Cloud, Number};
use crate::param::{Scalar, choice};

choice!(
    pub(super) enum Side {
        Inside = "inside",
        Outside = "outside",
    }
);
choice!(
    pub(super) enum Boundary {
        HalfOpen = "halfOpen",
        Inclusive = "inclusive",
    }
);
choice!(
    pub(super) enum Operator {
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
    }
);

/// Whether a position is in a box. A NaN anywhere makes it false.
pub(super) fn box_test<'t>(
    position: [Number<'t>; 3],
    [low, high]: [[Number<'t>; 3]; 2],
    boundary: Boundary,
) -> Mask<'t> {
    let below = if boundary == Boundary::HalfOpen { Comparison::Lt } else { Comparison::Le };
    let axis = |k: usize| {
        low[k].compare(Comparison::Le, position[k]) & position[k].compare(below, high[k])
    };
    axis(0) & axis(1) & axis(2)
}

/// Compares a one-component attribute with `value` or, if it is a string, with `text`.
pub(super) fn attribute_test<'t>(
    cloud: &mut Cloud<'t>,
    name: &str,
    operator: Operator,
    value: &Scalar,
    text: &str,
) -> Result<Mask<'t>> {
    let column =
        cloud.attributes().require_where(name, "one component wide", |shape| shape.width == 1)?;
    if column.ty() == Type::String || (column.is_placeholder() && !text.is_empty()) {
        return match operator {
            Operator::Eq => cloud.holds_text(name, text),
            Operator::Ne => Ok(!cloud.holds_text(name, text)?),
            _ => refuse!(
                "attribute {name:?} is a string, so \"comparison\" must be \"eq\" or \"ne\""
            ),
        };
    }
    let (stored, [value]) = (cloud.read(name, 0)?, cloud.param(value)?);
    Ok(match operator {
        Operator::Eq => stored.compare(Comparison::Eq, value),
        Operator::Ne => stored.compare(Comparison::Ne, value),
        Operator::Lt => stored.compare(Comparison::Lt, value),
        Operator::Le => stored.compare(Comparison::Le, value),
        Operator::Gt => value.compare(Comparison::Lt, stored),
        Operator::Ge => value.compare(Comparison::Le, stored),
    })
}
