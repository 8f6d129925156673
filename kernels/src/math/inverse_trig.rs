//! Angles from ratios.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::float::{flip, from_high, head, horner};

const FRAC_PI_2_TAIL: f64 = 6.12323399573676603587e-17;

const ASIN_NUMERATOR: [f64; 6] = [
    1.66666666666666657415e-01,
    -3.25565818622400915405e-01,
    2.01212532134862925881e-01,
    -4.00555345006794114027e-02,
    7.91534994289814532176e-04,
    3.47933107596021167570e-05,
];
const ASIN_DENOMINATOR: [f64; 5] = [
    1.0,
    -2.40339491173441421878e+00,
    2.02094576023350569471e+00,
    -6.88283971605453293030e-01,
    7.70381505559019352791e-02,
];
const ATAN_EVEN: [f64; 6] = [
    3.33333333333329318027e-01,
    1.42857142725034663711e-01,
    9.09088713343650656196e-02,
    6.66107313738753120669e-02,
    4.97687799461593236017e-02,
    1.62858201153657823623e-02,
];
const ATAN_ODD: [f64; 5] = [
    -1.99999999998764832476e-01,
    -1.11111104054623557880e-01,
    -7.69187620504482999495e-02,
    -5.83357013379057348645e-02,
    -3.65315727442169155270e-02,
];

/// From each threshold up, the series is taken about a ratio with a known arctangent:
/// (threshold, ratio, its arctangent, the arctangent's tail).
const ATAN_ANCHORS: [(f64, f64, f64, f64); 3] = [
    (0.4375, 0.5, 4.63647609000806093515e-01, 2.26987774529616870924e-17),
    (0.6875, 1.0, FRAC_PI_4, 3.06161699786838301793e-17),
    (1.1875, 1.5, 9.82793723247329054082e-01, 1.39033110312309984516e-17),
];

/// What `asin` and `acos` share. From 1/2 up they go by the half angle, whose sine is `root`.
struct Arcsine {
    small: bool,
    root: f64,
    /// `asin(t) / t − 1`, where `t` is the argument if it is small, and otherwise `root`.
    excess: f64,
    /// What `head(root)` lacks of the exact square root.
    root_tail: f64,
}

impl Arcsine {
    #[inline(always)]
    fn new(x: f64) -> Self {
        let small = x.abs() < 0.5;
        let square = if small { x * x } else { (1.0 - x.abs()) * 0.5 };
        let excess = square * horner(square, ASIN_NUMERATOR) / horner(square, ASIN_DENOMINATOR);
        let root = square.sqrt();
        let root_tail = (square - head(root) * head(root)) / (root + head(root));
        Self { small, root, excess, root_tail }
    }
}

/// The angle in `[−π/2, π/2]` with this sine, or NaN outside `[−1, 1]`.
#[inline(always)]
pub fn asin(x: f64) -> f64 {
    let Arcsine { small, root, excess, root_tail } = Arcsine::new(x);
    let near_one = FRAC_PI_2 - (2.0 * (root + root * excess) - FRAC_PI_2_TAIL);
    let fine = 2.0 * root * excess - (FRAC_PI_2_TAIL - 2.0 * root_tail);
    let middling = FRAC_PI_4 - (fine - (FRAC_PI_4 - 2.0 * head(root)));
    let large = if x.abs() >= from_high(0x3FEF_3333) { near_one } else { middling };
    if small { x + x * excess } else { flip(large, x.to_bits()) }
}

/// The angle in `[0, π]` with this cosine, or NaN outside `[−1, 1]`.
#[inline(always)]
pub fn acos(x: f64) -> f64 {
    let Arcsine { small, root, excess, root_tail } = Arcsine::new(x);
    let negative = PI - 2.0 * (root + (excess * root - FRAC_PI_2_TAIL));
    let positive = if x == 1.0 { 0.0 } else { 2.0 * (head(root) + (excess * root + root_tail)) };
    let large = if x < 0.0 { negative } else { positive };
    if small { FRAC_PI_2 - (x - (FRAC_PI_2_TAIL - x * excess)) } else { large }
}

/// The angle in `[−π/2, π/2]` with this tangent.
#[inline(always)]
pub fn atan(x: f64) -> f64 {
    flip(atan_of_size(x.abs()), x.to_bits())
}

#[inline(always)]
fn atan_of_size(size: f64) -> f64 {
    let (mut anchor, mut angle, mut tail) = (0.0, 0.0, 0.0);
    for (threshold, ratio, its_angle, its_tail) in ATAN_ANCHORS {
        let reached = size >= threshold;
        anchor = if reached { ratio } else { anchor };
        angle = if reached { its_angle } else { angle };
        tail = if reached { its_tail } else { tail };
    }
    let steep = size >= 2.4375;
    let angle = if steep { FRAC_PI_2 } else { angle };
    let tail = if steep { FRAC_PI_2_TAIL } else { tail };
    let numerator = if steep { -1.0 } else { size - anchor };
    let rest = numerator / if steep { size } else { 1.0 + anchor * size };

    let square = rest * rest;
    let fourth = square * square;
    let series = square * horner(fourth, ATAN_EVEN) + fourth * horner(fourth, ATAN_ODD);
    angle - ((rest * series - tail) - rest)
}

/// The angle of the point `(x, y)`, in `[−π, π]`.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    let (rise, run) = (y.abs(), x.abs());
    // Two zeros or two infinities have no quotient, but do have an angle.
    let level = if rise == 0.0 { 0.0 } else { 1.0 };
    let ratio = if rise == run { level } else { rise / run };
    let angle = atan_of_size(ratio);
    let gap = head(rise).to_bits() as i64 - head(run).to_bits() as i64;
    let upright = (gap >= 61 << 52) | (ratio == f64::INFINITY);
    let behind = x.is_sign_negative() & !upright;
    flip(if behind { PI - (angle - 2.0 * FRAC_PI_2_TAIL) } else { angle }, y.to_bits())
}
