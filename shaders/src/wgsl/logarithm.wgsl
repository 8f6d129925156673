// Logarithms, operation for operation as in `kernels/src/math/logarithm.rs`.

const LOG2_E_HEAD = 1.44269504072144627571e+00;
const LOG2_E_TAIL = 1.67517131648865118353e-10;

struct Expansion {
    mantissa: f64,
    exponent: f64,
    fraction: f64,
    ratio: f64,
    series: f64,
}

fn expand(x: f64) -> Expansion {
    let parts = split(x);
    let upper = high(parts.mantissa) >= 0x3FF6A09Cu;
    let exponent = from_i32(parts.exponent + i32(upper));
    let fraction = shifted(parts.mantissa, -i32(upper)) - 1.0;
    let ratio = fraction / (2.0 + fraction);
    let square = ratio * ratio;
    let fourth = square * square;
    let even_terms = 6.666666666666735130e-01 + fourth * (2.857142874366239149e-01
        + fourth * (1.818357216161805012e-01 + fourth * 1.479819860511658591e-01));
    let odd_terms = 3.999999999940941908e-01
        + fourth * (2.222219843214978396e-01 + fourth * 1.531383769920937332e-01);
    let series = square * even_terms + fourth * odd_terms;
    return Expansion(parts.mantissa, exponent, fraction, ratio, series);
}

fn within_domain(x: f64, logarithm: f64) -> f64 {
    let outside = pick(is_zero(x), negate(infinity()), nan());
    return pick(is_nan(x), x, pick(ordinal(x) > 0li, pick(high(x) == 0x7FF00000u, x, logarithm), outside));
}

fn math_log(x: f64) -> f64 {
    let parts = expand(x);
    let fraction = parts.fraction;
    let half_square = 0.5 * fraction * fraction;
    let tail = parts.exponent * LN_2_TAIL;
    let top = high(parts.mantissa);
    let far = (top >= 0x3FF6147Au) & (top < 0x3FF6B852u);
    let near = (top < 0x3FF00001u) | (top >= 0x3FFFFFFEu);
    let far_deficit = half_square - (parts.ratio * (half_square + parts.series) + tail);
    let near_deficit = fraction * fraction * (0.5 - (1.0 / 3.0) * fraction);
    let deficit = pick(near, near_deficit, parts.ratio * (fraction - parts.series)) - tail;
    return within_domain(x, parts.exponent * LN_2_HEAD - (pick(far, far_deficit, deficit) - fraction));
}

fn math_log2(x: f64) -> f64 {
    let parts = expand(x);
    let half_square = 0.5 * parts.fraction * parts.fraction;
    let front = head(parts.fraction - half_square);
    let back = (parts.fraction - front) - half_square + parts.ratio * (half_square + parts.series);
    let large = front * LOG2_E_HEAD;
    let small = (back + front) * LOG2_E_TAIL + back * LOG2_E_HEAD;
    let sum = parts.exponent + large;
    return within_domain(x, (small + ((parts.exponent - sum) + large)) + sum);
}
