//! Powers: a base-2 logarithm in extended precision, a product, then a power of two.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::exponential::rational_term;
use super::float::{from_high, head, horner, scale, split};

const LOG_SERIES: [f64; 6] = [
    5.99999999999994648725e-01,
    4.28571428578550184252e-01,
    3.33333329818377432918e-01,
    2.72728123808534006489e-01,
    2.30660745775561754067e-01,
    2.06975017800338417784e-01,
];
const LOG2_OF_1_5: Extended = Extended(5.84962487220764160156e-01, 1.35003920212974897128e-08);
const SHORT_LN_2: Extended = Extended(6.93147182464599609375e-01, -1.90465429995776804525e-09);
const SHORT_LOG2_E: Extended = Extended(1.44269502162933349609e+00, 1.92596299112661746887e-08);
/// 2 / (3 ln 2), whole and split.
const SERIES_SCALE: f64 = 9.61796693925975554329e-01;
const SHORT_SERIES_SCALE: Extended =
    Extended(9.61796700954437255859e-01, -7.02846165095275826516e-09);

/// A head short enough for exact products, and the tail that completes it.
#[derive(Clone, Copy)]
struct Extended(f64, f64);

impl Extended {
    #[inline(always)]
    fn sum(large: f64, small: f64) -> Self {
        let high = head(large + small);
        Self(high, small - (high - large))
    }
}

/// `base` to the power `exponent`. Unlike C's, it gives NaN for ±1 to a NaN or infinite power.
pub fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 0.0 {
        return 1.0;
    }
    if base < 0.0 && base.is_finite() && exponent.floor() != exponent {
        return f64::NAN;
    }
    let size = field_pow(base.abs(), exponent);
    if base.is_sign_negative() && (exponent % 2.0).abs() == 1.0 { -size } else { size }
}

/// [`pow`] as fields have it: NaN for a negative base, and for zero or infinity to the power 0.
#[inline(always)]
pub fn field_pow(base: f64, exponent: f64) -> f64 {
    let (usual, near_one) = (log2_extended(base), log2_near_one(base));
    let delicate = (exponent.abs() >= from_high(0x41E0_0001))
        & (base >= from_high(0x3FEF_FFFF))
        & (base < from_high(0x3FF0_0001));
    let power = exp2_of_product(exponent, if delicate { near_one } else { usual });
    let power = if exponent == 1.0 { base } else { power };
    let power = if exponent == -1.0 { 1.0 / base } else { power };
    let power = if exponent == 2.0 { base * base } else { power };
    let power = if exponent == 0.5 { base.sqrt() } else { power };

    let limit = if (base == 0.0) == (exponent > 0.0) { 0.0 } else { f64::INFINITY };
    let limit = if (base >= 0.0) & (exponent.abs() > 0.0) { limit } else { f64::NAN };
    if (base > 0.0) & (base < f64::INFINITY) { power } else { limit }
}

/// 2 to the power `x`, as [`pow`] gives it.
#[inline(always)]
pub fn exp2(x: f64) -> f64 {
    let power = exp2_of_product(x, Extended(1.0, 0.0));
    if x == 0.5 { SQRT_2 } else { power }
}

#[inline(always)]
fn log2_extended(x: f64) -> Extended {
    // The series is taken about 1 or 1.5, whichever is nearer by ratio.
    let (mantissa, exponent) = split(x);
    let upper = mantissa >= from_high(0x3FFB_B67A);
    let middle = (mantissa >= from_high(0x3FF3_988F)) & !upper;
    let mantissa = if upper { mantissa * 0.5 } else { mantissa };
    let exponent = if upper { exponent + 1.0 } else { exponent };
    let anchor = if middle { 1.5 } else { 1.0 };
    let anchor_log = if middle { LOG2_OF_1_5 } else { Extended(0.0, 0.0) };

    let (difference, inverse) = (mantissa - anchor, 1.0 / (mantissa + anchor));
    let ratio = difference * inverse;
    let ratio_head = head(ratio);
    // About `mantissa + anchor`, made from the mantissa's upper half.
    let carry = if middle { 0x200C_0000_u64 << 32 } else { 0x2008_0000 << 32 };
    let sum_head = head(f64::from_bits((mantissa.to_bits() >> 1) + carry));
    let sum_tail = mantissa - (sum_head - anchor);
    let ratio_tail = inverse * ((difference - ratio_head * sum_head) - ratio_head * sum_tail);

    let square = ratio * ratio;
    let series = square * square * horner(square, LOG_SERIES) + ratio_tail * (ratio_head + ratio);
    let head_square = ratio_head * ratio_head;
    let factor_head = head(3.0 + head_square + series);
    let factor_tail = series - ((factor_head - 3.0) - head_square);
    let product =
        Extended::sum(ratio_head * factor_head, ratio_tail * factor_head + factor_tail * ratio);

    let high = SHORT_SERIES_SCALE.0 * product.0;
    let low = SHORT_SERIES_SCALE.1 * product.0 + product.1 * SERIES_SCALE + anchor_log.1;
    let total = head(((high + low) + anchor_log.0) + exponent);
    Extended(total, low - (((total - exponent) - anchor_log.0) - high))
}

/// For `x` within 2^−20 of 1, the only bases that an exponent above 2^31 leaves finite.
#[inline(always)]
fn log2_near_one(x: f64) -> Extended {
    let step = x - 1.0;
    let deficit = (step * step) * (0.5 - step * (1.0 / 3.0 - step * 0.25));
    Extended::sum(SHORT_LOG2_E.0 * step, step * SHORT_LOG2_E.1 - deficit * LOG2_E)
}

#[inline(always)]
fn exp2_of_product(factor: f64, logarithm: Extended) -> f64 {
    let low = (factor - head(factor)) * logarithm.0 + factor * logarithm.1;
    let high = head(factor) * logarithm.0;
    let size = (low + high).abs();
    let nearest = if size < from_high(0x3FE0_0001) { 0.0 } else { (size + 0.5).floor() };
    let doublings = nearest.copysign(low + high);

    let fraction = Extended::sum(high - doublings, low);
    let (high, low) = (fraction.0 * SHORT_LN_2.0, fraction.1 * LN_2 + fraction.0 * SHORT_LN_2.1);
    let rest = high + low;
    let tail = low - (rest - high);
    let term = rational_term(rest);
    // V8 has the tail inside the divisor, where fdlibm subtracts it from the quotient.
    let deficit = (rest * term) / ((term - 2.0) - (tail + rest * tail));
    let power = scale(1.0 - (deficit - rest), doublings);

    let estimate = factor * logarithm.0;
    let limit = if estimate > 0.0 { f64::INFINITY } else { 0.0 };
    if estimate.abs() > 1100.0 { limit } else { power }
}
