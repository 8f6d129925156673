// A driver whose only fault is to round subnormal quotients twice.

fn loose_divide_f64(a: f64, b: f64) -> f64 {
    let size = bitcast<u64>(a / b) << 1u;
    return select(a / b, a * 0x1p60 / b * 0x1p-60, size - 1lu < 0x001FFFFFFFFFFFFFlu);
}

fn loose_sqrt_f64(x: f64) -> f64 {
    return sqrt(x);
}
