// The tape's simple instructions. An f32 stays in a u32 and is computed on as an f64, because
// drivers flush f32 subnormals and round f32 quotients loosely. Rounding twice changes no sum,
// product, quotient or root.

const CANONICAL_NAN = 0x7FC00000u;

fn mask(condition: bool) -> u32 {
    return select(0u, 0xFFFFFFFFu, condition);
}

fn word_is_nan(word: u32) -> bool {
    return (word & ~SIGN) > 0x7F800000u;
}

fn word_is_finite(word: u32) -> bool {
    return (word & ~SIGN) < 0x7F800000u;
}

fn canonical(word: u32) -> u32 {
    return select(word, CANONICAL_NAN, word_is_nan(word));
}

fn widen(word: u32) -> f64 {
    // The last bit of 2^−97 is worth 2^−149, the least f32.
    let subnormal = from_halves(0x39E00000u, word & ~SIGN) - 0x1p-97;
    let normal = f64(bitcast<f32>(word ^ job.zero));
    return pick((word & 0x7F800000u) == 0u, flip(subnormal, word), normal);
}

fn narrow(x: f64) -> u32 {
    let subnormal = low(magnitude(x) + 0x1p-97) | (high(x) & SIGN);
    return select(bitcast<u32>(f32(x)), subnormal, (high(x) & ~SIGN) < 0x38100000u);
}

// NaN wins, and −0 is below +0.
fn least(a: f64, b: f64) -> f64 {
    let bits = bitcast<u64>(pick(a < b, a, b)) | bitcast<u64>(pick(b < a, b, a));
    return pick(ordered(a, b), bitcast<f64>(bits), nan());
}

fn greatest(a: f64, b: f64) -> f64 {
    return negate(least(negate(a), negate(b)));
}

// Drivers may lose the sign of a zero result.
fn round_down(x: f64) -> f64 {
    return copysign(floor(x), x);
}

fn round_in(x: f64) -> f64 {
    return copysign(floor(magnitude(x)), x);
}

fn ordered(a: f64, b: f64) -> bool {
    return !(is_nan(a) | is_nan(b));
}

// Truncates toward zero and reduces modulo 2^32. NaN and the infinities give 0.
fn wrap(x: f64) -> u32 {
    return wrap_whole(round_in(x));
}

fn wrap_whole(whole: f64) -> u32 {
    let exponent = (high(whole) & ~SIGN) >> 20u;
    if exponent < 1074u {
        return low_bits(whole);
    }
    let halved = (low(whole) >> 1u) | (high(whole) << 31u);
    let doubled = select(0u, low(whole) << ((exponent - 1075u) & 31u), exponent < 1107u);
    let size = select(doubled, halved, exponent == 1074u);
    return select(size, 0u - size, high(whole) >= SIGN);
}

fn number(place: u32) -> f64 {
    return bitcast<f64>(numbers[place]);
}
