//! Powers of e.

use std::f64::consts::{E, LOG2_E};

use super::float::{from_high, horner, scale};

/// ln 2, split so that a multiple of the head by an exponent is exact.
pub(super) const LN_2_HEAD: f64 = 6.93147180369123816490e-01;
pub(super) const LN_2_TAIL: f64 = 1.90821492927058770002e-10;

const SERIES: [f64; 5] = [
    1.66666666666666019037e-01,
    -2.77777777770155933842e-03,
    6.61375632143793436117e-05,
    -1.65339022054652515390e-06,
    4.13813679705723846039e-08,
];

/// The `c` for which `e^x = 1 + x + x·c / (2 − c)`, for `x` within ±ln(2)/2.
#[inline(always)]
pub(super) fn rational_term(x: f64) -> f64 {
    let square = x * x;
    x - square * horner(square, SERIES)
}

/// e to the power `x`.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let size = x.abs();
    let nearest = (LOG2_E * size + 0.5).floor();
    let doublings = if size < from_high(0x3FD6_2E43) { 0.0 } else { nearest }.copysign(x);
    let (high, low) = (x - doublings * LN_2_HEAD, doublings * LN_2_TAIL);
    let rest = high - low;
    let term = rational_term(rest);
    let power = scale(1.0 - ((low - (rest * term) / (2.0 - term)) - high), doublings);
    let power = if size < from_high(0x3E30_0000) { 1.0 + x } else { power };
    let power = if x == 1.0 { E } else { power };
    let limit = if x > 0.0 { f64::INFINITY } else { 0.0 };
    if size > 750.0 { limit } else { power }
}
