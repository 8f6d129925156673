// Value, Perlin and simplex noise as f32, estimated in fixed point.
//
// An estimate is within 2^−46 of the true value. The f64 steps of `lattice_steps.wgsl` are within
// 2^−44: a fade is out by under 2^−48, and weighs differences of at most 4 on each of three axes.

// The corners of a cell, each coordinate scrambled for hashing.
struct Corners {
    near: vec3<u32>,
    far: vec3<u32>,
}

fn scrambled(cell: vec3<u32>) -> vec3<u32> {
    return vec3(scramble(cell.x), scramble(cell.y), scramble(cell.z));
}

fn corners(point: Vector) -> Corners {
    let cell = lattice_cell(point);
    return Corners(scrambled(cell), scrambled(cell + 1u));
}

// The driver shares the prefixes of a cell's hashes.
fn corner_hash(seed: u32, x: u32, y: u32, z: u32) -> u32 {
    return hash_finish(absorb(absorb(absorb(hash_in(hash_start(4u), seed), x), y), z));
}

// The hashes of a face's four corners: x changes fastest, then y.
fn face_hashes(seed: u32, cell: Corners, z: u32) -> vec4<u32> {
    return vec4(
        corner_hash(seed, cell.near.x, cell.near.y, z),
        corner_hash(seed, cell.far.x, cell.near.y, z),
        corner_hash(seed, cell.near.x, cell.far.y, z),
        corner_hash(seed, cell.far.x, cell.far.y, z),
    );
}

fn fade(t: u64) -> u64 {
    // The 8 keeps the result below 1.
    let factor = 10lu * FIXED_ONE - 8lu - upper_product(15lu * FIXED_ONE - 6lu * (t >> 4u), t);
    return upper_product(upper_product(upper_product(t, t), t), factor) << 4u;
}

fn blend(near: u64, far: u64, weight: u64) -> u64 {
    return near + weighted(far - near, weight);
}

fn blend_cell(front: vec4<u64>, back: vec4<u64>, fraction: vec3<u64>) -> u64 {
    let x = fade(fraction.x);
    let y = fade(fraction.y);
    let near = blend(blend(front.x, front.y, x), blend(front.z, front.w, x), y);
    let far = blend(blend(back.x, back.y, x), blend(back.z, back.w, x), y);
    return blend(near, far, fade(fraction.z));
}

// Below 2^30, below 2^31 or above, as gradient `hash % 12` lies in the plane xy, xz or yz.
fn gradient_plane(hash: u32) -> u32 {
    return (hash >> 2u) * 0x55555556u;
}

// The dot product of gradient `hash % 12` with an offset.
fn slope(hash: u32, x: u64, y: u64, z: u64) -> u64 {
    let plane = gradient_plane(hash);
    return fixed_flip(select(x, y, plane >= SIGN), hash << 31u)
        + fixed_flip(select(z, y, plane < 0x40000000u), hash << 30u);
}

fn face_values(hashes: vec4<u32>) -> vec4<u64> {
    return vec4<u64>(hashes >> vec4(8u)) << vec4(36u);
}

fn value_noise(seed: u32, point: Vector) -> u32 {
    let ends = corners(point);
    let front = face_values(face_hashes(seed, ends, ends.near.z));
    let back = face_values(face_hashes(seed, ends, ends.far.z));
    let word = settle(blend_cell(front, back, lattice_fraction(point)));
    if rarely((word == UNSETTLED) | !is_within(point, 30u)) {
        return narrow(blend_by_steps(seed, point, false));
    }
    return word;
}

fn face_slopes(hashes: vec4<u32>, near: vec3<u64>, far: vec3<u64>, z: u64) -> vec4<u64> {
    return vec4(
        slope(hashes.x, near.x, near.y, z),
        slope(hashes.y, far.x, near.y, z),
        slope(hashes.z, near.x, far.y, z),
        slope(hashes.w, far.x, far.y, z),
    );
}

fn perlin_noise(seed: u32, point: Vector) -> u32 {
    let ends = corners(point);
    let fraction = lattice_fraction(point);
    let near = fraction >> vec3(4u);
    let far = near - FIXED_ONE;
    let front = face_slopes(face_hashes(seed, ends, ends.near.z), near, far, near.z);
    let back = face_slopes(face_hashes(seed, ends, ends.far.z), near, far, far.z);
    // Both factors are 2 / √6, as f64 arithmetic gives it.
    let word = settle(weighted(blend_cell(front, back, fraction), 0xD105EB806161F800lu));
    if rarely((word == UNSETTLED) | !is_within(point, 30u)) {
        return narrow(0.8164965809277261 * blend_by_steps(seed, point, true));
    }
    return word;
}

fn fixed_square(value: u64) -> u64 {
    let size = fixed_magnitude(value) << 2u;
    return upper_product(size, size);
}

fn simplex_corner(seed: u32, cell: Corners, far: vec3<bool>, unskewed: vec3<u64>, reach: u64) -> u64 {
    let at = select(cell.near, cell.far, far);
    let delta = unskewed - select(vec3(0lu), vec3(FIXED_ONE), far);
    let weight = select(reach << 4u, 0lu, reach >= WIDE_SIGN);
    let square = upper_product(weight, weight);
    let height = slope(corner_hash(seed, at.x, at.y, at.z), delta.x, delta.y, delta.z);
    return weighted(height, upper_product(square, square));
}

// Where two offsets are too close to be ordered here, the corners in doubt are both out of reach.
fn simplex_estimate(seed: u32, ends: Corners, delta: vec3<u64>) -> u64 {
    let xy = delta.x - delta.y < WIDE_SIGN;
    let yz = delta.y - delta.z < WIDE_SIGN;
    let xz = delta.x - delta.z < WIDE_SIGN;
    let first = vec3(xy & xz, !xy & yz, !xz & !yz);
    let second = vec3(xy | xz, !xy | yz, !xz | !yz);
    let largest = select(select(delta.z, delta.y, first.y), delta.x, first.x);
    let smallest = select(delta.x, select(delta.y, delta.z, second.y), second.x);
    let sum = delta.x + delta.y + delta.z;
    let third = weighted(sum, 0x5555555555555555lu);
    // The other corners' reaches differ from the first's by linear terms.
    let reach = FIXED_ONE / 2lu - fixed_square(delta.x) - fixed_square(delta.y) - fixed_square(delta.z);
    let lowered = reach - FIXED_ONE / 4lu * 3lu;
    return 72lu * (simplex_corner(seed, ends, vec3(false), delta, reach)
        + simplex_corner(seed, ends, first, delta + FIXED_ONE / 6lu, lowered + 2lu * largest - third)
        + simplex_corner(seed, ends, second, delta + FIXED_ONE / 3lu, reach - FIXED_ONE - 2lu * smallest + sum + third)
        + simplex_corner(seed, ends, vec3(true), delta + FIXED_ONE / 2lu, lowered + sum));
}

fn simplex_noise(seed: u32, point: Vector) -> u32 {
    // These round by more than the margin when the point is far out, so they stay in f64.
    let skewed = point + (point.x + point.y + point.z) * (1.0 / 3.0);
    let cell = round_down_each(skewed);
    let delta = point - (cell - (cell.x + cell.y + cell.z) * (1.0 / 6.0));
    let offset = vec3(to_fixed(delta.x, 60), to_fixed(delta.y, 60), to_fixed(delta.z, 60));
    let word = settle(simplex_estimate(seed, corners(skewed), offset));
    if rarely((word == UNSETTLED) | !is_within(skewed, 30u)) {
        return narrow(simplex_by_steps(seed, cell, delta));
    }
    return word;
}
