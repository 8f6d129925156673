//! Taking an f64 apart and putting it together, in steps that every instruction set has.

/// Adding this to an integer below 2^51 leaves its two's complement in the low bits of the sum.
pub const LOW_BITS: f64 = (3_u64 << 51) as f64;

/// The least number with this upper half. fdlibm states its thresholds so.
#[inline(always)]
pub const fn from_high(high: u32) -> f64 {
    f64::from_bits((high as u64) << 32)
}

/// `x` cut to 21 significant bits, so that its products are exact.
#[inline(always)]
pub fn head(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & 0xFFFF_FFFF_0000_0000)
}

/// Bits whose lowest 51 are those of the integer `whole`.
#[inline(always)]
pub fn low_bits(whole: f64) -> u64 {
    (whole + LOW_BITS).to_bits()
}

/// `x`, negated if the top bit of `sign` is set.
#[inline(always)]
pub fn flip(x: f64, sign: u64) -> f64 {
    f64::from_bits(x.to_bits() ^ (sign & (1 << 63)))
}

/// `x × 2^exponent`, rounded once, for `x` near 1 and an integer `exponent` within ±2000.
#[inline(always)]
pub fn scale(x: f64, exponent: f64) -> f64 {
    let half = (exponent * 0.5 + LOW_BITS) - LOW_BITS;
    x * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
fn power_of_two(exponent: f64) -> f64 {
    f64::from_bits(low_bits(exponent + 1023.0) << 52)
}

/// Splits a positive finite number into a mantissa in `[1, 2)` and a power of two.
#[inline(always)]
pub fn split(x: f64) -> (f64, f64) {
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = (x * if subnormal { (1_u64 << 54) as f64 } else { 1.0 }).to_bits();
    let biased = f64::from_bits(LOW_BITS.to_bits() | (bits >> 52)) - LOW_BITS;
    let mantissa = f64::from_bits((bits & ((1 << 52) - 1)) | 1.0_f64.to_bits());
    (mantissa, biased - if subnormal { 1077.0 } else { 1023.0 })
}

/// `c[0] + x × (c[1] + x × (…))`.
#[inline(always)]
pub fn horner<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for index in (0..N - 1).rev() {
        sum = coefficients[index] + x * sum;
    }
    sum
}
