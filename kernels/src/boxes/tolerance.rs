//! How far apart two numbers may be that were meant to be equal, given that corners are f32.

use crate::math::{max, min, round};

/// The gap between neighbouring f32 at the magnitude of `x`. It goes on growing past their range.
#[inline]
pub fn ulp(x: f64) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    let magnitude = if x.abs() > LEAST_NORMAL { x.abs() } else { LEAST_NORMAL };
    f64::from_bits(magnitude.to_bits() & EXPONENT) * f64::from(f32::EPSILON)
}

/// The most that rounding to f32 can have moved `x`.
#[inline]
pub(super) fn half_ulp(x: f64) -> f64 {
    ulp(x) / 2.0
}

/// The tolerance of a length between two corners.
#[inline]
pub(super) fn tolerance(low: f64, high: f64) -> f64 {
    2.0 * ulp(max(low.abs(), high.abs()))
}

/// A way to a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Down.
    Floor,
    /// To the nearest, with halves going up.
    Round,
    /// Up.
    Ceil,
}

impl Rounding {
    #[inline]
    pub(super) fn apply(self, x: f64) -> f64 {
        match self {
            Self::Floor => x.floor(),
            Self::Round => round(x),
            Self::Ceil => x.ceil(),
        }
    }

    /// The multiple of `step` that `x` goes to. One that it all but lies on wins in any direction.
    #[inline]
    pub(super) fn snap(self, x: f64, step: f64) -> f64 {
        let steps = x / step;
        let nearest = round(steps) * step;
        let is_on_line = (x - nearest).abs() <= min(2.0 * ulp(x), step / 4.0);
        if is_on_line { nearest } else { self.apply(steps) * step }
    }
}
