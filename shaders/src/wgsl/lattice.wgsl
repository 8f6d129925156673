// Value, Perlin and simplex noise, with the bits of `kernels/src/noise/reference.rs`.

// The corners of a cell, each coordinate scrambled for hashing.
struct Corners {
    near: vec3<u32>,
    far: vec3<u32>,
}

fn scrambled(cell: Vector) -> vec3<u32> {
    return vec3(scramble(wrap_whole(cell.x)), scramble(wrap_whole(cell.y)), scramble(wrap_whole(cell.z)));
}

fn corners(cell: Vector) -> Corners {
    return Corners(scrambled(cell), scrambled(cell + 1.0));
}

// The hashes of a face's four corners: x changes fastest, then y. The driver shares their prefixes.
fn face_hashes(seed: u32, cell: Corners, z: u32) -> vec4<u32> {
    let start = hash_in(hash_start(4u), seed);
    let left = absorb(start, cell.near.x);
    let right = absorb(start, cell.far.x);
    return vec4(
        hash_finish(absorb(absorb(left, cell.near.y), z)),
        hash_finish(absorb(absorb(right, cell.near.y), z)),
        hash_finish(absorb(absorb(left, cell.far.y), z)),
        hash_finish(absorb(absorb(right, cell.far.y), z)),
    );
}

fn fade(t: Vector) -> Vector {
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
}

fn blend(near: f64, far: f64, weight: f64) -> f64 {
    return near + (far - near) * weight;
}

fn blend_face(values: vec4<f64>, weight: Vector) -> f64 {
    return blend(blend(values.x, values.y, weight.x), blend(values.z, values.w, weight.x), weight.y);
}

// Below 2^30, below 2^31 or above, as gradient `hash % 12` lies in the plane xy, xz or yz.
fn gradient_plane(hash: u32) -> u32 {
    return (hash >> 2u) * 0x55555556u;
}

// The dot product of gradient `hash % 12` with an offset, but for the sign of a zero.
fn slope(hash: u32, x: f64, y: f64, z: f64) -> f64 {
    let plane = gradient_plane(hash);
    return flip(pick(plane >= SIGN, y, x), hash << 31u) + flip(pick(plane < 0x40000000u, y, z), hash << 30u);
}

fn face_values(hashes: vec4<u32>) -> vec4<f64> {
    return vec4(unit(hashes.x), unit(hashes.y), unit(hashes.z), unit(hashes.w));
}

fn value_noise(seed: u32, point: Vector) -> f64 {
    let cell = floor(point);
    let weight = fade(point - cell);
    let ends = corners(cell);
    let near = face_values(face_hashes(seed, ends, ends.near.z));
    let far = face_values(face_hashes(seed, ends, ends.far.z));
    return blend(blend_face(near, weight), blend_face(far, weight), weight.z);
}

fn face_slopes(hashes: vec4<u32>, near: Vector, far: Vector, z: f64) -> vec4<f64> {
    return vec4(
        slope(hashes.x, near.x, near.y, z),
        slope(hashes.y, far.x, near.y, z),
        slope(hashes.z, near.x, far.y, z),
        slope(hashes.w, far.x, far.y, z),
    );
}

fn perlin_noise(seed: u32, point: Vector) -> f64 {
    let cell = round_down_each(point);
    let near = point - cell;
    let far = near - 1.0;
    let weight = fade(near);
    let ends = corners(cell);
    let front = face_slopes(face_hashes(seed, ends, ends.near.z), near, far, near.z);
    let back = face_slopes(face_hashes(seed, ends, ends.far.z), near, far, far.z);
    // Only the first corner's sign of zero reaches the result, and its missing term is +0.
    let signed_front = vec4(front.x + 0.0, front.yzw);
    // 2 / √6, as f64 arithmetic gives it.
    return 0.8164965809277261 * blend(blend_face(signed_front, weight), blend_face(back, weight), weight.z);
}

fn round_down_each(point: Vector) -> Vector {
    return Vector(round_down(point.x), round_down(point.y), round_down(point.z));
}

fn simplex_corner(seed: u32, cell: Corners, far: vec3<bool>, delta: Vector) -> f64 {
    let at = select(cell.near, cell.far, far);
    let hash = hash_finish(absorb(absorb(absorb(hash_in(hash_start(4u), seed), at.x), at.y), at.z));
    let plane = gradient_plane(hash);
    let across = pick(plane >= SIGN, delta.x, pick(plane < 0x40000000u, delta.z, delta.y));
    let height = slope(hash, delta.x, delta.y, delta.z) + from_high(high(across) & SIGN);
    let reach = 0.5 - delta.x * delta.x - delta.y * delta.y - delta.z * delta.z;
    return pick(!is_nan(reach) & (reach <= 0.0), 0.0, (reach * reach) * (reach * reach) * height);
}

fn steps(far: vec3<bool>) -> Vector {
    return select(Vector(0.0), Vector(1.0), far);
}

fn simplex_noise(seed: u32, point: Vector) -> f64 {
    let cell = round_down_each(point + (point.x + point.y + point.z) * (1.0 / 3.0));
    let delta = point - (cell - (cell.x + cell.y + cell.z) * (1.0 / 6.0));
    let xy = delta.x >= delta.y;
    let yz = delta.y >= delta.z;
    let xz = delta.x >= delta.z;
    let first = vec3(xy & xz, !xy & yz, !xz & !yz);
    let second = vec3(xy | xz, !xy | yz, !xz | !yz);
    let ends = corners(cell);
    return 72.0 * (simplex_corner(seed, ends, vec3(false), delta)
        + simplex_corner(seed, ends, first, delta - steps(first) + 1.0 / 6.0)
        + simplex_corner(seed, ends, second, delta - steps(second) + 1.0 / 3.0)
        + simplex_corner(seed, ends, vec3(true), delta - 1.0 + 0.5));
}
