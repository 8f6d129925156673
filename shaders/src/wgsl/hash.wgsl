// The hashes of `kernels/src/hash.rs`. A point's identity is one of these over its position's bits.

fn hash_start(count: u32) -> u32 {
    return 0x9E3779B9u ^ (count * 0x85EBCA6Bu);
}

fn scramble(value: u32) -> u32 {
    let mixed = value * 0xCC9E2D51u;
    return ((mixed << 15u) | (mixed >> 17u)) * 0x1B873593u;
}

fn absorb(state: u32, scrambled: u32) -> u32 {
    let mixed = state ^ scrambled;
    return ((mixed << 13u) | (mixed >> 19u)) * 5u + 0xE6546B64u;
}

fn hash_in(state: u32, value: u32) -> u32 {
    return absorb(state, scramble(value));
}

fn hash_finish(state: u32) -> u32 {
    let once = (state ^ (state >> 16u)) * 0x85EBCA6Bu;
    let twice = (once ^ (once >> 13u)) * 0xC2B2AE35u;
    return twice ^ (twice >> 16u);
}

// A hash as a number in [0, 1). The last bit of 2^28 is worth 2^−24.
fn unit(hash: u32) -> f64 {
    return from_halves(0x41B00000u, hash >> 8u) - 0x1p28;
}

fn unit_word(hash: u32) -> u32 {
    return bitcast<u32>(f32(hash >> 8u) * 0x1p-24f);
}
