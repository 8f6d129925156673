// Correctly rounded f64 division and square root, for drivers whose own are loose.
//
// Both find 55 bits by long division on integers. Each digit is estimated in f32, and is never too
// large, so remainders stay positive and small enough to be worked out modulo 2^64. They use no f64
// operation, and nothing from another file.

// Takes off more than the 5.5 ulps that Vulkan lets an estimate gain. So it is short by under 2^−19.
const EXACT_SHORT = 1f - 0x1p-20f;
const EXACT_SIGN = 0x8000000000000000lu;
const EXACT_INFINITY = 0x7FF0000000000000lu;
const EXACT_NAN = 0x7FF8000000000000lu;
const EXACT_LEAST_NORMAL = 0x0010000000000000lu;

struct ExactParts {
    // In [2^52, 2^53).
    significand: u64,
    // Biased, and below 1 for a subnormal.
    exponent: i32,
}

fn exact_parts(size: u64) -> ExactParts {
    if size >= EXACT_LEAST_NORMAL {
        return ExactParts((size & (EXACT_LEAST_NORMAL - 1lu)) | EXACT_LEAST_NORMAL, i32(u32(size >> 52u)));
    }
    let upper = u32(size >> 32u);
    let shift = select(countLeadingZeros(upper) - 11u, countLeadingZeros(u32(size)) + 21u, upper == 0u);
    return ExactParts(size << shift, 1 - i32(shift));
}

// Rounds 55 leading bits to the nearest f64, or of two to the even one.
fn exact_rounded(exponent: i32, leading: u64, inexact: bool) -> u64 {
    let shift = u32(clamp(3 - exponent, 2, 63));
    let below_half = (1lu << (shift - 1u)) - 1lu;
    let rounded = ((leading | u64(u32(inexact))) + below_half + ((leading >> shift) & 1lu)) >> shift;
    return select((u64(u32(max(exponent, 1) - 1)) << 52u) + rounded, EXACT_INFINITY, exponent >= 2047);
}

fn exact_divide_f64(a: f64, b: f64) -> f64 {
    let sign = (bitcast<u64>(a) ^ bitcast<u64>(b)) & EXACT_SIGN;
    let above = bitcast<u64>(a) & ~EXACT_SIGN;
    let below = bitcast<u64>(b) & ~EXACT_SIGN;
    if (above - 1lu >= EXACT_INFINITY - 1lu) | (below - 1lu >= EXACT_INFINITY - 1lu) {
        let undefined = (above > EXACT_INFINITY) | (below > EXACT_INFINITY) | (above == below);
        return bitcast<f64>(select(sign | select(0lu, EXACT_INFINITY, above > below), EXACT_NAN, undefined));
    }
    let dividend = exact_parts(above);
    let divisor = exact_parts(below);
    let smaller = u32(dividend.significand < divisor.significand);
    let inverse = EXACT_SHORT * 0x1p18f / f32(u32(divisor.significand >> 22u));
    // The remainder stays below twice the divisor, so a digit is below 2^19 and short by under 2.
    var remainder = dividend.significand << smaller;
    var quotient = 0lu;
    for (var place = 0; place < 3; place++) {
        let digit = u64(u32(f32(u32(remainder >> 22u)) * inverse));
        remainder = (remainder << 18u) - digit * divisor.significand;
        quotient = (quotient << 18u) + digit;
    }
    let leading = quotient + u64(u32(remainder >= divisor.significand));
    let inexact = (remainder != 0lu) & (remainder != divisor.significand);
    let exponent = dividend.exponent - divisor.exponent + 1023 - i32(smaller);
    return bitcast<f64>(sign | exact_rounded(exponent, leading, inexact));
}

struct ExactRoot {
    root: u64,
    remainder: u64,
}

fn exact_extended(before: ExactRoot, bits: u32, estimate: f32) -> ExactRoot {
    let digit = u64(u32(estimate));
    let shifted = before.root << bits;
    return ExactRoot(shifted + digit, (before.remainder << (2u * bits)) - digit * (shifted + shifted + digit));
}

fn exact_sqrt_f64(x: f64) -> f64 {
    let bits = bitcast<u64>(x);
    if bits - 1lu >= EXACT_INFINITY - 1lu {
        return bitcast<f64>(select(bits, EXACT_NAN, bits > EXACT_SIGN));
    }
    let parts = exact_parts(bits);
    let exponent = u32(parts.exponent + 1023);
    let square = parts.significand << (exponent & 1u);
    let rough = f32(u32(square >> 22u));
    let inverse = EXACT_SHORT * inverseSqrt(rough);
    // Roots of 28, 39 and 55 bits, which are short by under 512, 4 and 2.
    var found = exact_extended(ExactRoot(0lu, square), 1u, rough * inverse * 0x1p12f);
    found = exact_extended(found, 11u, f32(u32(found.remainder >> 6u)) * inverse * 16f);
    found = exact_extended(found, 16u, f32(u32(found.remainder >> 10u)) * inverse * 4f);
    let step = found.root + found.root + 1lu;
    let leading = found.root + u64(u32(found.remainder >= step));
    let inexact = (found.remainder != 0lu) & (found.remainder != step);
    return bitcast<f64>(exact_rounded(i32(exponent >> 1u), leading, inexact));
}
