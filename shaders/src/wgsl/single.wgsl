// The tape's simple instructions on f32, which stays in a u32.
//
// Drivers flush f32 subnormals, and round quotients and roots loosely. So their own sums and
// products serve only where no subnormal can matter, and their quotients and roots only as
// estimates. The rest goes through f64: rounding twice changes no sum, product, quotient or root.

const CANONICAL_NAN = 0x7FC00000u;
const INFINITE_WORD = 0x7F800000u;
const LEAST_NORMAL_WORD = 0x00800000u;
// Vulkan leaves the direction of rounding open. `mend.rs` changes this line if the self-test says so.
const ROUNDS_TO_NEAREST = true;
// Takes off more than the 5.5 ulps that Vulkan lets an estimate gain, so that it is never too large.
const SHORT = 1f - 0x1p-20f;

fn word_is_nan(word: u32) -> bool {
    return (word & ~SIGN) > INFINITE_WORD;
}

fn word_is_finite(word: u32) -> bool {
    return (word & ~SIGN) < INFINITE_WORD;
}

fn canonical(word: u32) -> u32 {
    return select(word, CANONICAL_NAN, word_is_nan(word));
}

fn word_exponent(word: u32) -> u32 {
    return (word >> 23u) & 0xFFu;
}

fn word_significand(word: u32) -> u32 {
    return (word & 0x007FFFFFu) | LEAST_NORMAL_WORD;
}

// The zeros keep the driver from fusing or folding, as `fence.rs` does for f64.
fn word_sum(a: u32, b: u32) -> u32 {
    // With a term of 2^−95 or more, a subnormal one is rounded away, and no sum is subnormal.
    if rarely(!ROUNDS_TO_NEAREST | (((a | b) & ~SIGN) - 1u < 0x0FFFFFFFu)) {
        return narrow(widen(a) + widen(b));
    }
    return bitcast<u32>(bitcast<f32>(a ^ job.zero) + bitcast<f32>(b ^ job.other_zero));
}

fn word_product(a: u32, b: u32) -> u32 {
    let size = bitcast<u32>(bitcast<f32>(a ^ job.zero) * bitcast<f32>(b ^ job.other_zero)) & ~SIGN;
    // Flushing a factor or the product leaves 0, NaN or the least normal number.
    let suspect = size - (LEAST_NORMAL_WORD + 1u) >= INFINITE_WORD - LEAST_NORMAL_WORD;
    if rarely(!ROUNDS_TO_NEAREST | (suspect & (min(a << 1u, b << 1u) != 0u))) {
        return narrow(widen(a) * widen(b));
    }
    return size | ((a ^ b) & SIGN);
}

// A word from its biased exponent and 25 leading bits. No normal quotient or root is a tie.
fn word_rounded(exponent: u32, leading: u32) -> u32 {
    return ((exponent - 1u) << 23u) + ((leading + 1u) >> 1u);
}

fn word_quotient(a: u32, b: u32) -> u32 {
    let zero = (a << 1u) == 0u;
    // Between 2^−63 and 2^63, the quotient is normal.
    if rarely((!zero & (word_exponent(a) - 64u >= 126u)) | (word_exponent(b) - 64u >= 126u)) {
        return narrow(widen(a) / widen(b));
    }
    let divisor = word_significand(b);
    let smaller = u32(word_significand(a) < divisor);
    let dividend = word_significand(a) << smaller;
    let inverse = SHORT / f32(divisor);
    // This falls short by under 64, so the remainder fits a word. The digit falls short by at most 1.
    let estimate = u32(f32(dividend) * inverse * 0x1p24f);
    let remainder = (dividend << 24u) - estimate * divisor;
    let digit = u32(f32(remainder) * inverse);
    let leading = estimate + digit + u32(remainder - digit * divisor >= divisor);
    let size = word_rounded(word_exponent(a) + 127u - word_exponent(b) - smaller, leading);
    return select(size, 0u, zero) | ((a ^ b) & SIGN);
}

fn word_root(word: u32) -> u32 {
    let zero = (word << 1u) == 0u;
    if rarely(!zero & (word - LEAST_NORMAL_WORD >= INFINITE_WORD - LEAST_NORMAL_WORD)) {
        return narrow(sqrt(widen(word)));
    }
    let exponent = word_exponent(word) + 127u;
    let square = word_significand(word) << (1u + (exponent & 1u));
    let inverse = SHORT * inverseSqrt(f32(square));
    // This falls short by under 64, so the remainder fits a word. The digit falls short by at most 1.
    let estimate = u32(f32(square) * inverse * 0x1p12f);
    let remainder = (square << 24u) - estimate * estimate;
    let digit = u32(f32(remainder) * inverse * 0x1p-13f);
    let root = estimate + digit;
    let leading = root + u32(remainder - digit * (estimate + root) > 2u * root);
    return select(word_rounded(exponent >> 1u, leading), word, zero);
}

fn word_ordered(a: u32, b: u32) -> bool {
    return !(word_is_nan(a) | word_is_nan(b));
}

// An integer that sorts as the number does. Both zeros give 0.
fn word_ordinal(word: u32) -> i32 {
    return bitcast<i32>(select(word, SIGN - word, word >= SIGN));
}

// NaN wins, and −0 is below +0.
fn word_least(a: u32, b: u32) -> u32 {
    let lower = select(a, b, word_ordinal(b) < word_ordinal(a)) | (b & SIGN);
    return select(CANONICAL_NAN, lower, word_ordered(a, b));
}

fn word_greatest(a: u32, b: u32) -> u32 {
    return word_least(a ^ SIGN, b ^ SIGN) ^ SIGN;
}

// The bits that are worth less than 1.
fn word_fraction_bits(word: u32) -> u32 {
    let exponent = word_exponent(word);
    return select(0x007FFFFFu >> min(exponent - 127u, 31u), ~SIGN, exponent < 127u);
}

fn word_round_in(word: u32) -> u32 {
    return word & ~word_fraction_bits(word);
}

fn word_round_down(word: u32) -> u32 {
    let fraction = word_fraction_bits(word);
    let whole = select(word, word + fraction, word > SIGN) & ~fraction;
    return select(whole, 0xBF800000u, (word > SIGN) & (word_exponent(word) < 127u));
}
