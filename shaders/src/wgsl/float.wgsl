// Taking an f64 apart and putting it together.

alias Vector = vec3<f64>;

const SIGN = 0x80000000u;
// Adding this to an integer below 2^51 leaves its two's complement in the low bits of the sum.
const LOW_BITS = 6755399441055744.0;

fn low(x: f64) -> u32 {
    return u32(bitcast<u64>(x));
}

fn high(x: f64) -> u32 {
    return u32(bitcast<u64>(x) >> 32u);
}

fn from_halves(upper: u32, lower: u32) -> f64 {
    return bitcast<f64>((u64(upper) << 32u) | u64(lower));
}

fn from_high(upper: u32) -> f64 {
    return from_halves(upper, 0u);
}

fn infinity() -> f64 {
    return from_high(0x7FF00000u | job.zero);
}

fn nan() -> f64 {
    return from_high(0x7FF80000u | job.zero);
}

fn is_nan(x: f64) -> bool {
    return ((high(x) & ~SIGN) | u32(low(x) != 0u)) > 0x7FF00000u;
}

fn pick(condition: bool, yes: f64, no: f64) -> f64 {
    return select(no, yes, condition);
}

// `x` cut to 21 significant bits, so that its products are exact.
fn head(x: f64) -> f64 {
    return from_high(high(x));
}

fn low_bits(whole: f64) -> u32 {
    return low(whole + LOW_BITS);
}

// `x`, negated if the top bit of `bits` is set.
fn flip(x: f64, bits: u32) -> f64 {
    return from_halves(high(x) ^ (bits & SIGN), low(x));
}

fn negate(x: f64) -> f64 {
    return flip(x, SIGN);
}

fn magnitude(x: f64) -> f64 {
    return from_halves(high(x) & ~SIGN, low(x));
}

fn copysign(x: f64, source: f64) -> f64 {
    return flip(magnitude(x), high(source));
}

fn power_of_two(exponent: f64) -> f64 {
    return from_high(low_bits(exponent + 1023.0) << 20u);
}

// `x × 2^exponent`, rounded once, for `x` near 1 and an integer `exponent` within ±2000.
fn scale_by(x: f64, exponent: f64) -> f64 {
    let half = (exponent * 0.5 + LOW_BITS) - LOW_BITS;
    return x * power_of_two(half) * power_of_two(exponent - half);
}

struct Split {
    mantissa: f64,
    exponent: f64,
}

// Splits a positive finite number into a mantissa in [1, 2) and a power of two.
fn split(x: f64) -> Split {
    let subnormal = high(x) < 0x00100000u;
    let normal = x * pick(subnormal, 18014398509481984.0, 1.0);
    let mantissa = from_halves((high(normal) & 0x000FFFFFu) | 0x3FF00000u, low(normal));
    return Split(mantissa, f64(high(normal) >> 20u) - pick(subnormal, 1077.0, 1023.0));
}

// The built-in `dot` leaves the order of its sum to the driver.
fn dot_product(a: Vector, b: Vector) -> f64 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
