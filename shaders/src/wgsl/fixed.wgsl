// Fixed point in a u64, for estimates that spare a card its f64.
//
// A noise is only ever wanted as an f32. An estimate that is within 2^−42 of the f64 settles that
// f32, unless it lies as near a tie, as about one in 5,000 does. Only those are worked out in f64.
// A weight has 64 bits after the point. Other numbers have 60, and are in two's complement.

const FIXED_ONE = 0x1000000000000000lu;
const UNSETTLED = 0u;

// The floor of `x × 2^places`, modulo 2^64. A zero counts as the least positive number.
fn to_fixed(x: f64, places: i32) -> u64 {
    let shift = i32(biased_exponent(x)) - 1075 + places;
    let size = bitcast<i64>(significand(x));
    let whole = select(size, -size, bitcast<u64>(x) > WIDE_SIGN);
    return bitcast<u64>((whole << u32(clamp(shift, 0, 63))) >> u32(clamp(-shift, 0, 63)));
}

fn round_down_each(point: Vector) -> Vector {
    return Vector(round_down(point.x), round_down(point.y), round_down(point.z));
}

fn lattice_cell(point: Vector) -> vec3<u32> {
    return vec3(u32(to_fixed(point.x, 0)), u32(to_fixed(point.y, 0)), u32(to_fixed(point.z, 0)));
}

fn lattice_fraction(point: Vector) -> vec3<u64> {
    return vec3(to_fixed(point.x, 64), to_fixed(point.y, 64), to_fixed(point.z, 64));
}

// Whether each coordinate is below `2^exponent` in size, and so not NaN.
fn is_within(point: Vector, exponent: u32) -> bool {
    let largest = max(max(high(point.x) << 1u, high(point.y) << 1u), high(point.z) << 1u);
    return largest < ((1023u + exponent) << 21u);
}

// The upper half of the product, short by under 3.
fn upper_product(a: u64, b: u64) -> u64 {
    let a_high = u64(u32(a >> 32u));
    let b_high = u64(u32(b >> 32u));
    return a_high * b_high + ((a_high * u64(u32(b))) >> 32u) + ((u64(u32(a)) * b_high) >> 32u);
}

fn weighted(value: u64, weight: u64) -> u64 {
    return upper_product(value ^ WIDE_SIGN, weight) - (weight >> 1u);
}

// Negates, but for the last place, if the top bit of `bits` is set.
fn fixed_flip(value: u64, bits: u32) -> u64 {
    let ones = u64(bitcast<u32>(bitcast<i32>(bits) >> 31u));
    return value ^ ((ones << 32u) | ones);
}

fn fixed_magnitude(value: u64) -> u64 {
    return fixed_flip(value, u32(value >> 32u));
}

// The f32 to which everything within 2^−42 of the estimate rounds, or else `UNSETTLED`.
fn settle(estimate: u64) -> u32 {
    let size = fixed_magnitude(estimate);
    let zeros = countLeadingZeros(u32(size >> 32u) | 0x800u);
    let normal = size << zeros;
    let dropped = u32(normal >> 8u);
    let margin = 0x400u << zeros;
    // With more zeros, the margin would reach the tie below a power of two.
    let clear = (zeros < 20u) & (dropped - SIGN + margin > 2u * margin);
    let rounded = ((129u - zeros) << 23u) + u32(normal >> 40u) + (dropped >> 31u);
    return select(UNSETTLED, (u32(estimate >> 32u) & SIGN) | rounded, clear);
}
