// The tape's simple instructions on f64. Most cards take as long over one f64 operation, or a
// conversion, as over 32 on integers, so whatever needs no rounding is done on the bits.

fn mask(condition: bool) -> u32 {
    return select(0u, 0xFFFFFFFFu, condition);
}

fn widen(word: u32) -> f64 {
    let size = word & ~SIGN;
    let subnormal = size < LEAST_NORMAL_WORD;
    // As an integer, a subnormal is 2^149 times its value.
    let normal = select(size, bitcast<u32>(f32(size)), subnormal);
    let small_bias = select(896u - 149u, 0u, size == 0u) << 20u;
    let large_bias = select(896u, 1792u, size >= INFINITE_WORD) << 20u;
    let upper = (normal >> 3u) + select(large_bias, small_bias, subnormal);
    return from_halves((word & SIGN) | upper, normal << 29u);
}

fn narrow(x: f64) -> u32 {
    let size = high(x) & ~SIGN;
    var kept = ((size - 0x38000000u) << 3u) | (low(x) >> 29u);
    var dropped = low(x) << 3u;
    if size - 0x38100000u >= 0x0FE00000u {
        // The result is not a normal number.
        let shift = clamp(926u - min(biased_exponent(x), 896u), 30u, 63u);
        let beyond = select(INFINITE_WORD, CANONICAL_NAN, is_nan(x));
        let rest = significand(x) << (64u - shift);
        kept = select(beyond, u32(significand(x) >> shift), size < 0x38100000u);
        dropped = select(0u, u32(rest >> 32u) | u32(u32(rest) != 0u), size < 0x38100000u);
    }
    return (high(x) & SIGN) | (kept + u32((dropped | (kept & 1u)) > SIGN));
}

fn from_u32(whole: u32) -> f64 {
    let zeros = countLeadingZeros(whole | 1u);
    let normal = whole << zeros;
    return from_halves(select(((1053u - zeros) << 20u) + (normal >> 11u), 0u, whole == 0u), normal << 21u);
}

fn from_i32(whole: i32) -> f64 {
    let bits = bitcast<u32>(whole);
    return flip(from_u32(select(bits, 0u - bits, whole < 0)), bits);
}

// Truncates toward zero and reduces modulo 2^32. NaN and the infinities give 0.
fn wrap(x: f64) -> u32 {
    let shift = i32(biased_exponent(x)) - 1075;
    let size = u32((significand(x) << u32(clamp(shift, 0, 63))) >> u32(clamp(-shift, 0, 63)));
    return select(size, 0u - size, high(x) >= SIGN);
}

fn ordered(a: f64, b: f64) -> bool {
    return !(is_nan(a) | is_nan(b));
}

// An integer that sorts as the number does. Both zeros give 0.
fn ordinal(x: f64) -> i64 {
    let size = bitcast<i64>(magnitude(x));
    return select(size, -size, high(x) >= SIGN);
}

// NaN wins, and −0 is below +0.
fn least(a: f64, b: f64) -> f64 {
    let lower = pick(ordinal(b) < ordinal(a), b, a);
    return pick(ordered(a, b), from_halves(high(lower) | (high(b) & SIGN), low(lower)), nan());
}

fn greatest(a: f64, b: f64) -> f64 {
    return negate(least(negate(a), negate(b)));
}

// The bits that are worth less than 1.
fn fraction_bits(x: f64) -> u64 {
    let exponent = biased_exponent(x);
    return select(FRACTION >> min(exponent - 1023u, 63u), ~WIDE_SIGN, exponent < 1023u);
}

fn round_in(x: f64) -> f64 {
    return bitcast<f64>(bitcast<u64>(x) & ~fraction_bits(x));
}

fn round_down(x: f64) -> f64 {
    let bits = bitcast<u64>(x);
    let fraction = fraction_bits(x);
    let negative = bits > WIDE_SIGN;
    let whole = bitcast<f64>(select(bits, bits + fraction, negative) & ~fraction);
    return pick(negative & (biased_exponent(x) < 1023u), -1.0, whole);
}

// A power of two has an exact reciprocal, and a product costs a fraction of a quotient.
fn divide(a: f64, b: f64) -> f64 {
    if ((bitcast<u64>(b) & FRACTION) == 0lu) & (biased_exponent(b) - 1u < 2045u) {
        return a * from_high(0x7FE00000u - high(b));
    }
    return a / b;
}

fn number(place: u32) -> f64 {
    return bitcast<f64>(slot(place));
}
