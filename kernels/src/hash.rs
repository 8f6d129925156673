//! The hashes that all randomness comes from.

/// The one bit pattern that a NaN has wherever its bits can be seen.
pub const CANONICAL_NAN: u32 = 0x7FC0_0000;

/// The factors of [`scramble`], for a kernel that spells its steps out.
pub const SCRAMBLE: [u32; 2] = [0xCC9E_2D51, 0x1B87_3593];
/// The factor and the term of [`absorb`].
pub const ABSORB: [u32; 2] = [5, 0xE654_6B64];
/// The factors of [`finish`].
pub const AVALANCHE: [u32; 2] = [0x85EB_CA6B, 0xC2B2_AE35];

/// The state before the first of `count` values is mixed in.
#[inline(always)]
pub const fn start(count: u32) -> u32 {
    0x9E37_79B9 ^ count.wrapping_mul(0x85EB_CA6B)
}

/// The half of a round that needs no state, so that kernels can share it between hashes.
#[inline(always)]
pub const fn scramble(value: u32) -> u32 {
    value.wrapping_mul(SCRAMBLE[0]).rotate_left(15).wrapping_mul(SCRAMBLE[1])
}

/// The other half of a round: takes a [`scramble`]d value into the state.
#[inline(always)]
pub const fn absorb(state: u32, scrambled: u32) -> u32 {
    (state ^ scrambled).rotate_left(13).wrapping_mul(ABSORB[0]).wrapping_add(ABSORB[1])
}

/// Turns the state into the hash.
#[inline(always)]
pub const fn finish(state: u32) -> u32 {
    let state = avalanche(state, 0);
    state ^ (state >> 16)
}

/// The hash less 2^31, right in its top 16 bits only, for less work than [`finish`].
#[inline(always)]
pub const fn signed_top(state: u32) -> i32 {
    // Flipping a top bit commutes with an odd multiplier, and is free beside another xor.
    avalanche(state, 1 << 31) as i32
}

#[inline(always)]
const fn avalanche(state: u32, flip: u32) -> u32 {
    let state = (state ^ (state >> 16)).wrapping_mul(AVALANCHE[0]);
    (state ^ (state >> 13) ^ flip).wrapping_mul(AVALANCHE[1])
}

/// Hashes a list of values. Their number is part of the hash, so `[a]` and `[a, 0]` are unrelated.
#[inline(always)]
pub const fn combine(values: &[u32]) -> u32 {
    let (mut state, mut index) = (start(values.len() as u32), 0);
    while index < values.len() {
        state = absorb(state, scramble(values[index]));
        index += 1;
    }
    finish(state)
}

/// A hash as a number in `[0, 1)`, exact in f32.
#[inline(always)]
pub const fn unit(hash: u32) -> f64 {
    // Through i32, which every instruction set converts in one step.
    (hash >> 8) as i32 as f64 / (1 << 24) as f64
}

/// [`unit()`], as the f32 that it is exact in.
#[inline(always)]
pub const fn unit_f32(hash: u32) -> f32 {
    (hash >> 8) as i32 as f32 / (1 << 24) as f32
}

/// Hashes text: FNV-1a over its UTF-16 code units.
pub fn string(text: &str) -> u32 {
    fnv1a(text.encode_utf16().map(u32::from))
}

/// FNV-1a, taking one whole unit a step.
pub fn fnv1a(units: impl IntoIterator<Item = u32>) -> u32 {
    units.into_iter().fold(0x811C_9DC5, |hash, unit| (hash ^ unit).wrapping_mul(0x0100_0193))
}

/// Hashes a list whose length is only known at run time, one value after another.
pub fn chain(values: impl ExactSizeIterator<Item = u32>) -> u32 {
    let count = combine(&[values.len() as u32]);
    values.fold(count, |hash, value| combine(&[hash, value]))
}

/// Truncates toward zero and reduces modulo 2^32. NaN and the infinities give 0.
#[inline(always)]
pub fn wrap(x: f64) -> u32 {
    const TWO_32: f64 = (1_u64 << 32) as f64;
    // Adding this leaves an integer below 2^51 in the low bits of the sum. Unlike a cast, which
    // saturates, these steps are exact for every finite input and vectorise.
    const LOW_BITS: f64 = (3_u64 << 51) as f64;
    let whole = x.trunc();
    let low = whole - (whole / TWO_32).trunc() * TWO_32;
    if x.is_finite() { (low + LOW_BITS).to_bits() as u32 } else { 0 }
}

/// The bits of a float, with every NaN made [`CANONICAL_NAN`].
#[inline(always)]
pub fn bits(x: f32) -> u32 {
    if x.is_nan() { CANONICAL_NAN } else { x.to_bits() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn combine_counts_its_arguments() {
        assert_eq!(combine(&[]), 2462723854);
        assert_eq!(combine(&[0]), 244711728);
        assert_eq!(combine(&[0, 0]), 4003128460);
        assert_eq!(combine(&[1, 2, 3, 4, 5, 6, 7, 8]), 3331074622);
    }

    #[test]
    fn strings_hash_by_utf16_unit() {
        assert_eq!(string("scatter"), 3401032513);
        assert_eq!(string("a\u{1F332}b"), 4209835788);
    }

    #[test]
    fn wrap_reduces_where_a_cast_would_saturate() {
        let cases =
            [(-1.0, u32::MAX), (2.9, 2), (-2.9, u32::MAX - 1), (4294967301.0, 5), (1e30, 0)];
        for (x, wrapped) in cases {
            assert_eq!(wrap(x), wrapped, "{x}");
        }
        assert_eq!(combine(&[wrap(-1e19)]), 2233286570);
        assert_eq!([f64::NAN, f64::INFINITY, -0.0].map(wrap), [0; 3]);
    }
}
