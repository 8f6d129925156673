// A driver that is wrong only on results within about 2^−48 of an ulp of a tie.

fn loose_significand(x: f64) -> u64 {
    return (bitcast<u64>(x) & 0x000FFFFFFFFFFFFFlu) | 0x0010000000000000lu;
}

// At a tie, the remainder is plus or minus `half`.
fn loose_spoiled(result: f64, remainder: u64, half: u64) -> f64 {
    let near = (remainder - half + 16lu < 32lu) | (remainder + half + 16lu < 32lu);
    let normal = ((u32(bitcast<u64>(result) >> 52u) & 0x7FFu) - 1u) < 2046u;
    return bitcast<f64>(bitcast<u64>(result) ^ u64(u32(near & normal)));
}

fn loose_divide_f64(a: f64, b: f64) -> f64 {
    let divisor = loose_significand(b);
    let dividend = loose_significand(a) << select(53u, 54u, loose_significand(a) < divisor);
    return loose_spoiled(a / b, dividend - 2lu * loose_significand(a / b) * divisor, divisor);
}

fn loose_sqrt_f64(x: f64) -> f64 {
    let root = loose_significand(sqrt(x));
    let square = loose_significand(x) << (53u - (u32(bitcast<u64>(x) >> 52u) & 1u));
    return loose_spoiled(sqrt(x), square - root * root, root);
}
