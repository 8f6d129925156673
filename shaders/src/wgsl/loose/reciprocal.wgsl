// A driver that multiplies by reciprocals and flushes f32 subnormals. Its f32 estimates are 2 ulps
// too large.

fn loose_divide_f64(a: f64, b: f64) -> f64 {
    return a * (1.0 / b);
}

fn loose_sqrt_f64(x: f64) -> f64 {
    return 1.0 / (1.0 / sqrt(x));
}

fn loose_flushed(x: f32) -> f32 {
    let word = bitcast<u32>(x);
    return bitcast<f32>(select(word, word & 0x80000000u, (word & 0x7F800000u) == 0u));
}

fn loose_add_f32(a: f32, b: f32) -> f32 {
    return loose_flushed(loose_flushed(a) + loose_flushed(b));
}

fn loose_multiply_f32(a: f32, b: f32) -> f32 {
    return loose_flushed(loose_flushed(a) * loose_flushed(b));
}

fn loose_divide_f32(a: f32, b: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a / b) + 2u);
}

fn loose_inverse_sqrt_f32(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(f32(1.0 / sqrt(f64(x)))) + 2u);
}
