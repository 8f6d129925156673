//! Logarithms.

use super::exponential::{LN_2_HEAD, LN_2_TAIL};
use super::float::{from_high, head, horner, split};

const SERIES_EVEN: [f64; 4] = [
    6.666666666666735130e-01,
    2.857142874366239149e-01,
    1.818357216161805012e-01,
    1.479819860511658591e-01,
];
const SERIES_ODD: [f64; 3] =
    [3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01];
const LOG2_E_HEAD: f64 = 1.44269504072144627571e+00;
const LOG2_E_TAIL: f64 = 1.67517131648865118353e-10;

/// A positive number as `2^exponent × (1 + fraction)`, with the second factor in `[√½, √2)`.
struct Expansion {
    mantissa: f64,
    exponent: f64,
    fraction: f64,
    /// `ln(1 + fraction) = ratio × (2 + series)`.
    ratio: f64,
    series: f64,
}

impl Expansion {
    #[inline(always)]
    fn new(x: f64) -> Self {
        let (mantissa, exponent) = split(x);
        let upper = mantissa >= from_high(0x3FF6_A09C);
        let exponent = if upper { exponent + 1.0 } else { exponent };
        let fraction = (if upper { mantissa * 0.5 } else { mantissa }) - 1.0;
        let ratio = fraction / (2.0 + fraction);
        let square = ratio * ratio;
        let fourth = square * square;
        let series = square * horner(fourth, SERIES_EVEN) + fourth * horner(fourth, SERIES_ODD);
        Self { mantissa, exponent, fraction, ratio, series }
    }
}

/// `logarithm` if `x` is positive and finite, and otherwise what every base gives.
#[inline(always)]
fn within_domain(x: f64, logarithm: f64) -> f64 {
    let outside = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let inside = if x == f64::INFINITY { x } else { logarithm };
    if x > 0.0 { inside } else { outside }
}

/// The natural logarithm.
#[inline(always)]
pub fn log(x: f64) -> f64 {
    let Expansion { mantissa, exponent, fraction, ratio, series } = Expansion::new(x);
    let (half_square, tail) = (0.5 * fraction * fraction, exponent * LN_2_TAIL);
    let far = (mantissa >= from_high(0x3FF6_147A)) & (mantissa < from_high(0x3FF6_B852));
    let near = (mantissa < from_high(0x3FF0_0001)) | (mantissa >= from_high(0x3FFF_FFFE));
    let far_deficit = half_square - (ratio * (half_square + series) + tail);
    let near_deficit = fraction * fraction * (0.5 - (1.0 / 3.0) * fraction);
    let deficit = (if near { near_deficit } else { ratio * (fraction - series) }) - tail;
    let deficit = if far { far_deficit } else { deficit };
    within_domain(x, exponent * LN_2_HEAD - (deficit - fraction))
}

/// The logarithm to base 2.
#[inline(always)]
pub fn log2(x: f64) -> f64 {
    let Expansion { exponent, fraction, ratio, series, .. } = Expansion::new(x);
    let half_square = 0.5 * fraction * fraction;
    let high = head(fraction - half_square);
    let low = (fraction - high) - half_square + ratio * (half_square + series);
    let (high, low) = (high * LOG2_E_HEAD, (low + high) * LOG2_E_TAIL + low * LOG2_E_HEAD);
    let sum = exponent + high;
    within_domain(x, (low + ((exponent - sum) + high)) + sum)
}
