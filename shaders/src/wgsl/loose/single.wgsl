// A driver whose f64 quotients and roots are only as good as f32, and which rounds f32 toward zero.
// Its f32 estimates are 2 ulps too small.

fn loose_divide_f64(a: f64, b: f64) -> f64 {
    return f64(f32(a / b));
}

fn loose_sqrt_f64(x: f64) -> f64 {
    return f64(f32(sqrt(x)));
}

fn loose_truncated(x: f64) -> f32 {
    return f32(bitcast<f64>(bitcast<u64>(x) & ~0x1FFFFFFFlu));
}

fn loose_add_f32(a: f32, b: f32) -> f32 {
    return loose_truncated(f64(a) + f64(b));
}

fn loose_multiply_f32(a: f32, b: f32) -> f32 {
    return loose_truncated(f64(a) * f64(b));
}

fn loose_divide_f32(a: f32, b: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a / b) - 2u);
}

fn loose_inverse_sqrt_f32(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(f32(1.0 / sqrt(f64(x)))) - 2u);
}
