// Value, Perlin and simplex noise in f64, operation for operation as in
// `kernels/src/noise/reference.rs`. Few points come here, so these are written to be short, and
// `job.zero` keeps the driver from unrolling them.

fn steps(far: vec3<bool>) -> Vector {
    return select(Vector(0.0), Vector(1.0), far);
}

fn hash_by_steps(seed: u32, corner: Vector) -> u32 {
    return corner_hash(seed, scramble(wrap(corner.x)), scramble(wrap(corner.y)), scramble(wrap(corner.z)));
}

fn slope_by_steps(hash: u32, delta: Vector) -> f64 {
    let plane = gradient_plane(hash);
    let first = flip(1.0, hash << 31u);
    let second = flip(1.0, hash << 30u);
    let upright = select(Vector(first, 0.0, second), Vector(0.0, first, second), plane >= SIGN);
    return dot_product(select(upright, Vector(first, second, 0.0), plane < 0x40000000u), delta);
}

fn blend_by_steps(seed: u32, point: Vector, sloped: bool) -> f64 {
    let cell = round_down_each(point);
    let t = point - cell;
    let weight = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    // For each axis, the last blend of the axes before it, which the next is blended with.
    var before = Vector();
    var value: f64;
    for (var corner = 0u; corner < 8u + job.zero; corner++) {
        let step = steps((vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u));
        let hash = hash_by_steps(seed, cell + step);
        let x = pick(sloped, slope_by_steps(hash, t - step), unit(hash));
        let y = before.x + (x - before.x) * weight.x;
        let z = before.y + (y - before.y) * weight.y;
        value = before.z + (z - before.z) * weight.z;
        before = select(before, Vector(x, y, z), (vec3(corner) & vec3(1u, 3u, 7u)) == vec3(0u, 1u, 3u));
    }
    return value;
}

fn simplex_by_steps(seed: u32, cell: Vector, offset: Vector) -> f64 {
    let xy = u32(offset.x >= offset.y);
    let yz = u32(offset.y >= offset.z);
    let xz = u32(offset.x >= offset.z);
    // How many axes are stepped along before each.
    let turn = vec3(2u - xy - xz, 1u + xy - yz, xz + yz);
    var sum = from_high(SIGN);
    for (var corner = 0u; corner < 4u + job.zero; corner++) {
        let step = steps(turn < vec3(corner));
        let delta = select(offset - step + f64(corner) * (1.0 / 6.0), offset, corner == 0u);
        let reach = 0.5 - delta.x * delta.x - delta.y * delta.y - delta.z * delta.z;
        let square = reach * reach;
        let height = slope_by_steps(hash_by_steps(seed, cell + step), delta);
        sum += pick(!is_nan(reach) & (reach <= 0.0), 0.0, square * square * height);
    }
    return 72.0 * sum;
}
