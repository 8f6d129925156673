// Angles from ratios, operation for operation as in `kernels/src/math/inverse_trig.rs`.

const FRAC_PI_2_TAIL = 6.12323399573676603587e-17;

struct Arcsine {
    small: bool,
    root: f64,
    excess: f64,
    root_tail: f64,
}

fn arcsine(x: f64) -> Arcsine {
    let small = high(magnitude(x)) < 0x3FE00000u;
    let square = pick(small, x * x, (1.0 - magnitude(x)) * 0.5);
    let numerator = 1.66666666666666657415e-01 + square * (-3.25565818622400915405e-01
        + square * (2.01212532134862925881e-01 + square * (-4.00555345006794114027e-02
        + square * (7.91534994289814532176e-04 + square * 3.47933107596021167570e-05))));
    let denominator = 1.0 + square * (-2.40339491173441421878e+00
        + square * (2.02094576023350569471e+00 + square * (-6.88283971605453293030e-01
        + square * 7.70381505559019352791e-02)));
    let root = sqrt(square);
    let root_tail = (square - head(root) * head(root)) / (root + head(root));
    return Arcsine(small, root, square * numerator / denominator, root_tail);
}

fn math_asin(x: f64) -> f64 {
    let arc = arcsine(x);
    let near_one = FRAC_PI_2 - (2.0 * (arc.root + arc.root * arc.excess) - FRAC_PI_2_TAIL);
    let fine = 2.0 * arc.root * arc.excess - (FRAC_PI_2_TAIL - 2.0 * arc.root_tail);
    let middling = FRAC_PI_4 - (fine - (FRAC_PI_4 - 2.0 * head(arc.root)));
    let large = pick(high(magnitude(x)) >= 0x3FEF3333u, near_one, middling);
    return pick(arc.small, x + x * arc.excess, flip(large, high(x)));
}

fn math_acos(x: f64) -> f64 {
    let arc = arcsine(x);
    let negative = PI - 2.0 * (arc.root + (arc.excess * arc.root - FRAC_PI_2_TAIL));
    let positive = 2.0 * (head(arc.root) + (arc.excess * arc.root + arc.root_tail));
    let large = pick(high(x) >= SIGN, negative, pick(ordinal(x) == ordinal(1.0), 0.0, positive));
    return pick(arc.small, FRAC_PI_2 - (x - (FRAC_PI_2_TAIL - x * arc.excess)), large);
}

fn atan_of_size(size: f64) -> f64 {
    // A ratio near `size`, its arctangent, and the arctangent's tail. They change at 7, 11, 19 and
    // 39 sixteenths.
    var anchor = Vector(0.0, 0.0, 0.0);
    if high(size) >= 0x3FDC0000u {
        anchor = Vector(0.5, 4.63647609000806093515e-01, 2.26987774529616870924e-17);
    }
    if high(size) >= 0x3FE60000u {
        anchor = Vector(1.0, FRAC_PI_4, 3.06161699786838301793e-17);
    }
    if high(size) >= 0x3FF30000u {
        anchor = Vector(1.5, 9.82793723247329054082e-01, 1.39033110312309984516e-17);
    }
    let steep = high(size) >= 0x40038000u;
    let angle = pick(steep, FRAC_PI_2, anchor.y);
    let tail = pick(steep, FRAC_PI_2_TAIL, anchor.z);
    let rest = pick(steep, -1.0, size - anchor.x) / pick(steep, size, 1.0 + anchor.x * size);

    let square = rest * rest;
    let fourth = square * square;
    let even_terms = 3.33333333333329318027e-01 + fourth * (1.42857142725034663711e-01
        + fourth * (9.09088713343650656196e-02 + fourth * (6.66107313738753120669e-02
        + fourth * (4.97687799461593236017e-02 + fourth * 1.62858201153657823623e-02))));
    let odd_terms = -1.99999999998764832476e-01 + fourth * (-1.11111104054623557880e-01
        + fourth * (-7.69187620504482999495e-02 + fourth * (-5.83357013379057348645e-02
        + fourth * -3.65315727442169155270e-02)));
    let series = square * even_terms + fourth * odd_terms;
    return angle - ((rest * series - tail) - rest);
}

fn math_atan(x: f64) -> f64 {
    return flip(atan_of_size(magnitude(x)), high(x));
}

fn math_atan2(y: f64, x: f64) -> f64 {
    let rise = magnitude(y);
    let run = magnitude(x);
    let ratio = pick(ordinal(rise) == ordinal(run), pick(is_zero(rise), 0.0, 1.0), rise / run);
    let angle = atan_of_size(ratio);
    let upright = (i32(high(rise)) - i32(high(run)) >= (61 << 20u)) | (high(ratio) == 0x7FF00000u);
    let behind = (high(x) >= SIGN) & !upright;
    let turned = flip(pick(behind, PI - (angle - 2.0 * FRAC_PI_2_TAIL), angle), high(y));
    return pick(ordered(x, y), turned, nan());
}
