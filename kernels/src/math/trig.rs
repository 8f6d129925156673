//! Sine, cosine and tangent: reduce by quarter turns, then a polynomial.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4};

use super::float::{flip, from_high, head, horner, low_bits};

/// From this magnitude up (about 2^19 quarter turns), `libm` computes the trigonometric functions.
pub const REDUCTION_LIMIT: f64 = from_high(0x4139_21FC);

/// π/2 in pieces of 33 bits, each with all that remains after it.
pub(super) const QUARTER_TURN: [(f64, f64); 3] = [
    (1.57079632673412561417e+00, 6.07710050650619224932e-11),
    (6.07710050630396597660e-11, 2.02226624879595063154e-21),
    (2.02226624871116645580e-21, 8.47842766036889956997e-32),
];

const SIN_CUBIC: f64 = -1.66666666666666324348e-01;
const SIN: [f64; 5] = [
    8.33333333332248946124e-03,
    -1.98412698298579493134e-04,
    2.75573137070700676789e-06,
    -2.50507602534068634195e-08,
    1.58969099521155010221e-10,
];
const COS: [f64; 6] = [
    4.16666666666666019037e-02,
    -1.38888888888741095749e-03,
    2.48015872894767294178e-05,
    -2.75573143513906633035e-07,
    2.08757232129817482790e-09,
    -1.13596475577881948265e-11,
];
const TAN_CUBIC: f64 = 3.33333333333334091986e-01;
const TAN_EVEN: [f64; 6] = [
    1.33333333333201242699e-01,
    2.18694882948595424599e-02,
    3.59207910759131235356e-03,
    5.88041240820264096874e-04,
    7.81794442939557092300e-05,
    -1.85586374855275456654e-05,
];
const TAN_ODD: [f64; 6] = [
    5.39682539762260521377e-02,
    8.86323982359930005737e-03,
    1.45620945432529025516e-03,
    2.46463134818469906812e-04,
    7.14072491382608190305e-05,
    2.59073051863633712884e-05,
];
const FRAC_PI_4_TAIL: f64 = 3.06161699786838301793e-17;

/// The sine of an angle in radians.
pub fn sin(x: f64) -> f64 {
    if x.abs() >= REDUCTION_LIMIT { libm::sin(x) } else { Reduced::new(x).sin_cos().0 }
}

/// The cosine of an angle in radians.
pub fn cos(x: f64) -> f64 {
    if x.abs() >= REDUCTION_LIMIT { libm::cos(x) } else { Reduced::new(x).sin_cos().1 }
}

/// [`sin`] and [`cos`] for the price of one.
pub fn sin_cos(x: f64) -> (f64, f64) {
    if x.abs() >= REDUCTION_LIMIT { (sin(x), cos(x)) } else { Reduced::new(x).sin_cos() }
}

/// The tangent of an angle in radians.
pub fn tan(x: f64) -> f64 {
    if x.abs() >= REDUCTION_LIMIT { libm::tan(x) } else { Reduced::new(x).tan() }
}

/// An angle whose magnitude is `quarters × π/2 + rest + tail`, with `rest` within about ±π/4.
#[derive(Clone, Copy)]
pub(super) struct Reduced {
    angle: f64,
    quarters: f64,
    rest: f64,
    tail: f64,
}

impl Reduced {
    /// Reduces an angle below [`REDUCTION_LIMIT`], taking more pieces of π/2 as bits cancel.
    #[inline(always)]
    pub fn new(angle: f64) -> Self {
        let rough = Self::rough(angle);
        let (size, quarters) = (angle.abs(), rough.quarters);
        let whole = quarters * QUARTER_TURN[0].0;
        let (left, second) = rough.refine(size - whole, QUARTER_TURN[1]);
        let (_, third) = rough.refine(left, QUARTER_TURN[2]);
        // In the first 32 quarters fdlibm only refines an angle that shares a multiple's upper half.
        let near = (quarters >= 32.0) | (head(size) == head(whole));
        let twice = near & (rough.cancelled_bits() > 16);
        let thrice = twice & (quarters > 1.0) & (second.cancelled_bits() > 49);
        let refined = if thrice { third } else { second };
        if twice { refined } else { rough }
    }

    /// Reduces by the first piece of π/2 alone, which equals [`Self::new`] where [`Self::is_exact`].
    #[inline(always)]
    pub fn rough(angle: f64) -> Self {
        let size = angle.abs();
        let nearest = (size * FRAC_2_PI + 0.5).floor();
        let quarters = if size < from_high(0x3FE9_21FC) { 0.0 } else { nearest };
        let (left, excess) = (size - quarters * QUARTER_TURN[0].0, quarters * QUARTER_TURN[0].1);
        let rest = left - excess;
        Self { angle, quarters, rest, tail: (left - rest) - excess }
    }

    /// Whether a rough reduction is surely in range, and lost at most 16 bits.
    #[inline(always)]
    pub fn is_exact(self) -> bool {
        let size = self.angle.abs();
        (size < REDUCTION_LIMIT) & (self.rest.abs() * 65536.0 >= size)
    }

    #[inline(always)]
    fn refine(self, before: f64, (piece, remainder): (f64, f64)) -> (f64, Self) {
        let taken = self.quarters * piece;
        let left = before - taken;
        let excess = self.quarters * remainder - ((before - left) - taken);
        let rest = left - excess;
        (left, Self { rest, tail: (left - rest) - excess, ..self })
    }

    #[inline(always)]
    fn cancelled_bits(self) -> i64 {
        (self.angle.abs().to_bits() >> 52) as i64 - (self.rest.abs().to_bits() >> 52) as i64
    }

    #[inline(always)]
    pub fn sin_cos(self) -> (f64, f64) {
        let (sin, cos, quarters) =
            (self.sin_of_rest(), self.cos_of_rest(), low_bits(self.quarters));
        let odd = quarters & 1 == 1;
        (
            flip(if odd { cos } else { sin }, (quarters << 62) ^ self.angle.to_bits()),
            flip(if odd { sin } else { cos }, (quarters << 62) ^ (quarters << 63)),
        )
    }

    #[inline(always)]
    fn sin_of_rest(self) -> f64 {
        let Self { rest, tail, .. } = self;
        let square = rest * rest;
        let (cube, series) = (square * rest, horner(square, SIN));
        let unreduced = rest + cube * (SIN_CUBIC + square * series);
        let reduced = rest - ((square * (0.5 * tail - cube * series) - tail) - cube * SIN_CUBIC);
        let sin = if self.quarters == 0.0 { unreduced } else { reduced };
        if rest.abs() < from_high(0x3E40_0000) { rest } else { sin }
    }

    #[inline(always)]
    fn cos_of_rest(self) -> f64 {
        let Self { rest, tail, .. } = self;
        let (size, square) = (rest.abs(), rest * rest);
        let series = square * horner(square, COS);
        // Taken from both 1 and rest²/2, which keeps their difference exact.
        let shift = if size >= from_high(0x3FE9_0001) { 0.28125 } else { head(size) * 0.25 };
        let shift = if size < from_high(0x3FD3_3333) { 0.0 } else { shift };
        (1.0 - shift) - ((0.5 * square - shift) - (square * series - rest * tail))
    }

    #[inline(always)]
    pub fn tan(self) -> f64 {
        let odd = low_bits(self.quarters) & 1 == 1;
        let (size, rest_sign) = (self.rest.abs(), self.rest.to_bits());
        // Near ±π/4 the series is taken about that angle instead.
        let steep = size >= from_high(0x3FE5_9428);
        let mirrored = (FRAC_PI_4 - size) + (FRAC_PI_4_TAIL - flip(self.tail, rest_sign));
        let x = if steep { mirrored } else { self.rest };
        let tail = if steep { 0.0 } else { self.tail };

        let square = x * x;
        let (cube, fourth) = (square * x, square * square);
        let series = horner(fourth, TAN_EVEN) + square * horner(fourth, TAN_ODD);
        let excess = (tail + square * (cube * series + tail)) + TAN_CUBIC * cube;
        let excess = if size < from_high(0x3E30_0000) { tail } else { excess };
        let tan = x + excess;

        let unit = if odd { -1.0 } else { 1.0 };
        let quotient =
            (if steep { tan * tan } else { -1.0 }) / if steep { tan + unit } else { tan };
        let unmirrored = flip(unit - 2.0 * (x - (quotient - excess)), rest_sign);
        let (tan_head, inverse) = (head(tan), head(quotient));
        let error = (1.0 + inverse * tan_head) + inverse * (excess - (tan_head - x));
        let gentle = if odd { inverse + quotient * error } else { tan };
        flip(if steep { unmirrored } else { gentle }, self.angle.to_bits())
    }
}
