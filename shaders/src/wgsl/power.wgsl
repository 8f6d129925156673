// Powers, operation for operation as in `kernels/src/math/exponential.rs` and `power.rs`.

// A head short enough for exact products, and the tail that completes it.
alias Extended = vec2<f64>;

fn extended_sum(large: f64, small: f64) -> Extended {
    let front = head(large + small);
    return Extended(front, small - (front - large));
}

fn rational_term(x: f64) -> f64 {
    let square = x * x;
    return x - square * (1.66666666666666019037e-01 + square * (-2.77777777770155933842e-03
        + square * (6.61375632143793436117e-05 + square * (-1.65339022054652515390e-06
        + square * 4.13813679705723846039e-08))));
}

fn math_exp(x: f64) -> f64 {
    let size = magnitude(x);
    let doublings = copysign(pick(high(size) < 0x3FD62E43u, 0.0, round_in(LOG2_E * size + 0.5)), x);
    let large = x - doublings * LN_2_HEAD;
    let small = doublings * LN_2_TAIL;
    let rest = large - small;
    let term = rational_term(rest);
    var power = scale_by(1.0 - ((small - (rest * term) / (2.0 - term)) - large), doublings);
    power = pick(high(size) < 0x3E300000u, 1.0 + x, power);
    power = pick(ordinal(x) == ordinal(1.0), E, power);
    power = pick(ordinal(size) > ordinal(750.0), pick(high(x) < SIGN, infinity(), 0.0), power);
    return pick(is_nan(x), x, power);
}

fn log2_extended(x: f64) -> Extended {
    let parts = split(x);
    let upper = high(parts.mantissa) >= 0x3FFBB67Au;
    let middle = (high(parts.mantissa) >= 0x3FF3988Fu) & !upper;
    let mantissa = shifted(parts.mantissa, -i32(upper));
    let exponent = from_i32(parts.exponent + i32(upper));
    let anchor = pick(middle, 1.5, 1.0);
    let anchor_log = pick(middle, 5.84962487220764160156e-01, 0.0);
    let anchor_log_tail = pick(middle, 1.35003920212974897128e-08, 0.0);

    let difference = mantissa - anchor;
    let inverse = 1.0 / (mantissa + anchor);
    let ratio = difference * inverse;
    let ratio_head = head(ratio);
    let sum_head = from_high((high(mantissa) >> 1u) + select(0x20080000u, 0x200C0000u, middle));
    let sum_tail = mantissa - (sum_head - anchor);
    let ratio_tail = inverse * ((difference - ratio_head * sum_head) - ratio_head * sum_tail);

    let square = ratio * ratio;
    let terms = 5.99999999999994648725e-01 + square * (4.28571428578550184252e-01
        + square * (3.33333329818377432918e-01 + square * (2.72728123808534006489e-01
        + square * (2.30660745775561754067e-01 + square * 2.06975017800338417784e-01))));
    let series = square * square * terms + ratio_tail * (ratio_head + ratio);
    let head_square = ratio_head * ratio_head;
    let factor_head = head(3.0 + head_square + series);
    let factor_tail = series - ((factor_head - 3.0) - head_square);
    let product = extended_sum(ratio_head * factor_head, ratio_tail * factor_head + factor_tail * ratio);

    // 2 / (3 ln 2): its head, its tail and the whole.
    let large = 9.61796700954437255859e-01 * product.x;
    let small = -7.02846165095275826516e-09 * product.x + product.y * 9.61796693925975554329e-01
        + anchor_log_tail;
    let total = head(((large + small) + anchor_log) + exponent);
    return Extended(total, small - (((total - exponent) - anchor_log) - large));
}

fn log2_near_one(x: f64) -> Extended {
    let gap = x - 1.0;
    let deficit = (gap * gap) * (0.5 - gap * (1.0 / 3.0 - gap * 0.25));
    return extended_sum(1.44269502162933349609e+00 * gap, gap * 1.92596299112661746887e-08 - deficit * LOG2_E);
}

fn exp2_of_product(factor: f64, logarithm: Extended) -> f64 {
    let back = (factor - head(factor)) * logarithm.x + factor * logarithm.y;
    let front = head(factor) * logarithm.x;
    let sum = back + front;
    let size = magnitude(sum);
    let doublings = copysign(pick(high(size) < 0x3FE00001u, 0.0, round_in(size + 0.5)), sum);

    let fraction = extended_sum(front - doublings, back);
    let large = fraction.x * 6.93147182464599609375e-01;
    let small = fraction.y * LN_2 + fraction.x * -1.90465429995776804525e-09;
    let rest = large + small;
    let tail = small - (rest - large);
    let term = rational_term(rest);
    let deficit = (rest * term) / ((term - 2.0) - (tail + rest * tail));
    let power = scale_by(1.0 - (deficit - rest), doublings);

    let estimate = factor * logarithm.x;
    let beyond = !is_nan(estimate) & (ordinal(magnitude(estimate)) > ordinal(1100.0));
    return pick(beyond, pick(high(estimate) < SIGN, infinity(), 0.0), power);
}

fn math_exp2(x: f64) -> f64 {
    return pick(ordinal(x) == ordinal(0.5), SQRT_2, exp2_of_product(x, Extended(1.0, 0.0)));
}

fn math_field_pow(base: f64, exponent: f64) -> f64 {
    if !ordered(base, exponent) | (ordinal(base) < 0li) {
        return nan();
    }
    if is_zero(base) | (high(base) == 0x7FF00000u) {
        return pick(is_zero(exponent), nan(), pick(is_zero(base) == (high(exponent) < SIGN), 0.0, infinity()));
    }
    if ordinal(exponent) == ordinal(1.0) {
        return base;
    }
    if ordinal(exponent) == ordinal(-1.0) {
        return 1.0 / base;
    }
    if ordinal(exponent) == ordinal(2.0) {
        return base * base;
    }
    if ordinal(exponent) == ordinal(0.5) {
        return sqrt(base);
    }
    let near_one = (high(base) >= 0x3FEFFFFFu) & (high(base) < 0x3FF00001u);
    var logarithm = log2_extended(base);
    if rarely(near_one & (high(magnitude(exponent)) >= 0x41E00001u)) {
        logarithm = log2_near_one(base);
    }
    return exp2_of_product(exponent, logarithm);
}
