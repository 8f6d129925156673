//! Snapping a box to a lattice, or to a whole number of its steps.

use pcg_kernels::boxes::Rounding;
use pcg_kernels::tape::F64;

use super::edit::{Span, either, tolerance};
use crate::param::choice;

choice!(
    pub(super) enum SnapTo {
        Lattice = "lattice",
        Size = "size",
    }
);
choice!(
    pub(super) enum SnapMode {
        Round = "round",
        Floor = "floor",
        Ceil = "ceil",
        Out = "out",
        In = "in",
    }
);

/// The span on steps of this length, which is above 0. On the lattice, its faces may cross.
pub(super) fn snapped<'t>(span: Span<'t>, step: f64, to: SnapTo, mode: SnapMode) -> Span<'t> {
    let (of_low, of_high) = match mode {
        SnapMode::Round => (Rounding::Round, Rounding::Round),
        SnapMode::Floor => (Rounding::Floor, Rounding::Floor),
        SnapMode::Ceil => (Rounding::Ceil, Rounding::Ceil),
        SnapMode::Out => (Rounding::Floor, Rounding::Ceil),
        SnapMode::In => (Rounding::Ceil, Rounding::Floor),
    };
    let ([low, high], step) = (span, span[0].uniform(step));
    match to {
        SnapTo::Lattice => [(low, of_low), (high, of_high)]
            .map(|(face, rounding)| steps(face, step, face.ulp() * 2.0, rounding) * step),
        SnapTo::Size => {
            let (size, centre) = (high - low, (low + high) * 0.5);
            let half = steps(size, step, tolerance(span), of_high) * 0.5 * step;
            either(size.literal(0.0).le(size), [centre - half, centre + half], span)
        }
    }
}

/// The whole number of steps in `x`. One that is right to within `slack` wins in any direction.
fn steps<'t>(x: F64<'t>, step: F64<'t>, slack: F64<'t>, rounding: Rounding) -> F64<'t> {
    let (count, nearest) = (x / step, (x / step).round());
    let is_whole = (x - nearest * step).abs().le(slack.min(step / 4.0));
    match rounding {
        Rounding::Round => nearest,
        Rounding::Floor => nearest.when(is_whole, count.floor()),
        Rounding::Ceil => nearest.when(is_whole, count.ceil()),
    }
}
