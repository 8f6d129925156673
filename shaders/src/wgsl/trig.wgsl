// Sine, cosine and tangent, operation for operation as in `kernels/src/math/trig.rs`.

const FRAC_PI_4_TAIL = 3.06161699786838301793e-17;
const QUARTER_TURN_HEAD = 1.57079632673412561417e+00;
const SIN_CUBIC = -1.66666666666666324348e-01;

// An angle whose magnitude is `quarters × π/2 + rest + tail`.
struct Reduced {
    angle: f64,
    quarters: f64,
    rest: f64,
    tail: f64,
    // What the pieces of π/2 taken so far have left.
    left: f64,
}

fn refine(before: Reduced, piece: f64, remainder: f64) -> Reduced {
    let taken = before.quarters * piece;
    let left = before.left - taken;
    let excess = before.quarters * remainder - ((before.left - left) - taken);
    let rest = left - excess;
    return Reduced(before.angle, before.quarters, rest, (left - rest) - excess, left);
}

fn cancelled_bits(reduced: Reduced) -> i32 {
    return i32(high(magnitude(reduced.angle)) >> 20u) - i32(high(magnitude(reduced.rest)) >> 20u);
}

fn reduce(angle: f64) -> Reduced {
    let size = magnitude(angle);
    // The CPU leaves finite angles from about 2^19 quarter turns up to `libm`.
    if (high(size) >= 0x413921FCu) & (high(size) < 0x7FF00000u) {
        flag(HANDED_BACK);
    }
    let quarters = pick(high(size) < 0x3FE921FCu, 0.0, round_in(size * FRAC_2_PI + 0.5));
    let whole = quarters * QUARTER_TURN_HEAD;
    let left = size - whole;
    let excess = quarters * 6.07710050650619224932e-11;
    let rest = left - excess;
    var reduced = Reduced(angle, quarters, rest, (left - rest) - excess, left);
    if rarely(((high(quarters) >= 0x40400000u) | (high(size) == high(whole))) & (cancelled_bits(reduced) > 16)) {
        reduced = refine(reduced, 6.07710050630396597660e-11, 2.02226624879595063154e-21);
        if (quarters > 1.0) & (cancelled_bits(reduced) > 49) {
            reduced = refine(reduced, 2.02226624871116645580e-21, 8.47842766036889956997e-32);
        }
    }
    return reduced;
}

// The last five terms of the sine's series or the cosine's.
fn higher_terms(square: f64, cosine: bool) -> f64 {
    return pick(cosine, -1.38888888888741095749e-03, 8.33333333332248946124e-03)
        + square * (pick(cosine, 2.48015872894767294178e-05, -1.98412698298579493134e-04)
        + square * (pick(cosine, -2.75573143513906633035e-07, 2.75573137070700676789e-06)
        + square * (pick(cosine, 2.08757232129817482790e-09, -2.50507602534068634195e-08)
        + square * pick(cosine, -1.13596475577881948265e-11, 1.58969099521155010221e-10))));
}

fn sin_of_rest(reduced: Reduced, square: f64, series: f64) -> f64 {
    let rest = reduced.rest;
    let tail = reduced.tail;
    let cube = square * rest;
    let direct = rest + cube * (SIN_CUBIC + square * series);
    let with_tail = rest - ((square * (0.5 * tail - cube * series) - tail) - cube * SIN_CUBIC);
    let sine = pick(is_zero(reduced.quarters), direct, with_tail);
    return pick(high(magnitude(rest)) < 0x3E400000u, rest, sine);
}

fn cos_of_rest(reduced: Reduced, square: f64, terms: f64) -> f64 {
    let size = magnitude(reduced.rest);
    let series = square * (4.16666666666666019037e-02 + square * terms);
    let large = pick(high(size) >= 0x3FE90001u, 0.28125, shifted(head(size), -2));
    let shift = pick(high(size) < 0x3FD33333u, 0.0, large);
    return (1.0 - shift) - ((0.5 * square - shift) - (square * series - reduced.rest * reduced.tail));
}

fn math_sin_cos(angle: f64) -> vec2<f64> {
    let reduced = reduce(angle);
    let square = reduced.rest * reduced.rest;
    let sine = sin_of_rest(reduced, square, higher_terms(square, false));
    let cosine = cos_of_rest(reduced, square, higher_terms(square, true));
    let quarters = wrap(reduced.quarters);
    let odd = (quarters & 1u) == 1u;
    return vec2(
        flip(pick(odd, cosine, sine), (quarters << 30u) ^ high(angle)),
        flip(pick(odd, sine, cosine), (quarters << 30u) ^ (quarters << 31u)),
    );
}

// The sine of the angle's magnitude and some more quarter turns.
fn sin_turned(angle: f64, more: u32) -> f64 {
    let reduced = reduce(angle);
    let square = reduced.rest * reduced.rest;
    let quarters = wrap(reduced.quarters) + more;
    let odd = (quarters & 1u) == 1u;
    let terms = higher_terms(square, odd);
    return flip(pick(odd, cos_of_rest(reduced, square, terms), sin_of_rest(reduced, square, terms)), quarters << 30u);
}

fn math_sin(angle: f64) -> f64 {
    return flip(sin_turned(angle, 0u), high(angle));
}

fn math_cos(angle: f64) -> f64 {
    return sin_turned(angle, 1u);
}

fn math_tan(angle: f64) -> f64 {
    let reduced = reduce(angle);
    let odd = (wrap(reduced.quarters) & 1u) == 1u;
    let size = magnitude(reduced.rest);
    let rest_sign = high(reduced.rest);
    let steep = high(size) >= 0x3FE59428u;
    let mirrored = (FRAC_PI_4 - size) + (FRAC_PI_4_TAIL - flip(reduced.tail, rest_sign));
    let x = pick(steep, mirrored, reduced.rest);
    let tail = pick(steep, 0.0, reduced.tail);

    let square = x * x;
    let cube = square * x;
    let fourth = square * square;
    let even_terms = 1.33333333333201242699e-01 + fourth * (2.18694882948595424599e-02
        + fourth * (3.59207910759131235356e-03 + fourth * (5.88041240820264096874e-04
        + fourth * (7.81794442939557092300e-05 + fourth * -1.85586374855275456654e-05))));
    let odd_terms = 5.39682539762260521377e-02 + fourth * (8.86323982359930005737e-03
        + fourth * (1.45620945432529025516e-03 + fourth * (2.46463134818469906812e-04
        + fourth * (7.14072491382608190305e-05 + fourth * 2.59073051863633712884e-05))));
    let series = even_terms + square * odd_terms;
    let terms = (tail + square * (cube * series + tail)) + 3.33333333333334091986e-01 * cube;
    let excess = pick(high(size) < 0x3E300000u, tail, terms);
    let tangent = x + excess;

    let one = pick(odd, -1.0, 1.0);
    let quotient = pick(steep, tangent * tangent, -1.0) / pick(steep, tangent + one, tangent);
    let unmirrored = flip(one - 2.0 * (x - (quotient - excess)), rest_sign);
    let inverse = head(quotient);
    let error = (1.0 + inverse * head(tangent)) + inverse * (excess - (head(tangent) - x));
    let gentle = pick(odd, inverse + quotient * error, tangent);
    return flip(pick(steep, unmirrored, gentle), high(angle));
}
