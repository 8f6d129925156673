// Taking an f64 apart and putting it together.

alias Vector = vec3<f64>;

const SIGN = 0x80000000u;
const WIDE_SIGN = 0x8000000000000000lu;
const FRACTION = 0x000FFFFFFFFFFFFFlu;

// Marks a branch that few elements take, which `census.rs` leaves out.
fn rarely(condition: bool) -> bool {
    return condition;
}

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

fn biased_exponent(x: f64) -> u32 {
    return (high(x) >> 20u) & 0x7FFu;
}

// The 53 bits of a normal number.
fn significand(x: f64) -> u64 {
    return (bitcast<u64>(x) & FRACTION) | (FRACTION + 1lu);
}

fn is_zero(x: f64) -> bool {
    return ((high(x) & ~SIGN) | low(x)) == 0u;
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

fn power_of_two(exponent: i32) -> f64 {
    return from_high(bitcast<u32>(exponent + 1023) << 20u);
}

// `x × 2^exponent`, rounded once, for `x` near 1 and an integer `exponent` within ±2000.
fn scale_by(x: f64, exponent: f64) -> f64 {
    let whole = bitcast<i32>(wrap(exponent));
    return x * power_of_two(whole >> 1u) * power_of_two(whole - (whole >> 1u));
}

struct Split {
    mantissa: f64,
    exponent: i32,
}

// Splits a positive finite number into a mantissa in [1, 2) and a power of two.
fn split(x: f64) -> Split {
    var normal = x;
    var bias = 1023;
    if rarely(high(x) < 0x00100000u) {
        normal *= 0x1p54;
        bias += 54;
    }
    let mantissa = from_halves((high(normal) & 0x000FFFFFu) | 0x3FF00000u, low(normal));
    return Split(mantissa, i32(biased_exponent(normal)) - bias);
}

// `x × 2^exponent`, if both it and `x` are normal.
fn shifted(x: f64, exponent: i32) -> f64 {
    return from_halves(high(x) + bitcast<u32>(exponent << 20u), low(x));
}

// The built-in `dot` leaves the order of its sum to the driver.
fn dot_product(a: Vector, b: Vector) -> f64 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
