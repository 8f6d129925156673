// Quaternion steps, operation for operation as in `kernels/src/rotation.rs`.

alias Quaternion = vec4<f64>;

const DEGENERATE = 1e-12;

fn cross_product(a: Vector, b: Vector) -> Vector {
    return a.yzx * b.zxy - b.yzx * a.zxy;
}

fn quaternion_product(a: Quaternion, b: Quaternion) -> Quaternion {
    return Quaternion(
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    );
}

fn rotate(q: Quaternion, v: Vector) -> Vector {
    let t = 2.0 * cross_product(q.xyz, v);
    return v + q.w * t + q.yzx * t.zxy - q.zxy * t.yzx;
}

fn euler(sine: Vector, cosine: Vector) -> Quaternion {
    let sine_cosine = sine.x * cosine.y;
    let cosine_sine = cosine.x * sine.y;
    let cosines = cosine.x * cosine.y;
    let sines = sine.x * sine.y;
    return Quaternion(
        sine_cosine * cosine.z - cosine_sine * sine.z,
        cosine_sine * cosine.z + sine_cosine * sine.z,
        cosines * sine.z - sines * cosine.z,
        cosines * cosine.z + sines * sine.z,
    );
}

fn from_basis(x: Vector, y: Vector, z: Vector) -> Quaternion {
    let trace = x.x + y.y + z.z;
    let skew = Vector(y.z - z.y, z.x - x.z, x.y - y.x);
    if trace > 0.0 {
        let s = 0.5 / sqrt(trace + 1.0);
        return Quaternion(skew * s, 0.25 / s);
    }
    // The other three cases share their steps, since a card pays for each that its lanes take.
    let on_x = (x.x > y.y) & (x.x > z.z);
    let on_y = !on_x & (y.y > z.z);
    let diagonal = select(select(Vector(z.z, x.x, y.y), Vector(y.y, x.x, z.z), on_y), Vector(x.x, y.y, z.z), on_x);
    let s = 2.0 * sqrt(1.0 + diagonal.x - diagonal.y - diagonal.z);
    let xy = y.x + x.y;
    let xz = z.x + x.z;
    let yz = z.y + y.z;
    let sums = select(select(Vector(xz, yz, skew.z), Vector(xy, yz, skew.y), on_y), Vector(xy, xz, skew.x), on_x);
    let parts = Quaternion(0.25 * s, sums / s);
    return select(select(parts.yzxw, parts.yxzw, on_y), parts, on_x);
}

fn unit_vector(v: Vector) -> Vector {
    let squared = dot_product(v, v);
    return v * pick(squared > 0.0, 1.0 / sqrt(squared), 0.0);
}

fn unless_degenerate(v: Vector, otherwise: Vector) -> Vector {
    return select(v, otherwise, dot_product(v, v) <= DEGENERATE);
}

fn reversed(v: Vector, condition: bool) -> Vector {
    return select(v, Vector(negate(v.x), negate(v.y), negate(v.z)), condition);
}

// Points local axis `along` (0, 1 or 2), or its opposite, in a direction.
fn orient(direction: Vector, hint: Vector, along: u32, backward: bool) -> Quaternion {
    let ahead = unit_vector(direction);
    var across = cross_product(unit_vector(hint), ahead);
    across = unless_degenerate(across, Vector(negate(ahead.y), ahead.x, 0.0));
    across = unit_vector(unless_degenerate(across, Vector(0.0, negate(ahead.z), ahead.y)));
    let up = cross_product(ahead, across);
    let forward = reversed(ahead, backward);
    let right = reversed(across, backward == (along == 2u));
    return from_basis(
        select(right, forward, along == 0u),
        select(up, forward, along == 1u),
        select(select(forward, up, along == 1u), right, along == 0u),
    );
}

// An f32 is never near the ends of f64's range.
fn widen_doubled(word: u32) -> f64 {
    return shifted(widen(word), i32(word_is_finite(word) & ((word << 1u) != 0u)));
}

// The upper 3×3 of rotation times scale, column by column, all as f32.
fn basis(rotation: vec4<u32>, size: vec3<u32>) -> array<u32, 9> {
    if all(rotation == vec4(0u, 0u, 0u, 0x3F800000u)) {
        let finite = (size & vec3(~SIGN)) < vec3(INFINITE_WORD);
        let zero = select(vec3(CANONICAL_NAN), size & vec3(SIGN), finite);
        return array(size.x, zero.x, zero.x, zero.y, size.y, zero.y, zero.z, zero.z, size.z);
    }
    let q = Quaternion(widen(rotation.x), widen(rotation.y), widen(rotation.z), widen(rotation.w));
    let scale = Vector(widen(size.x), widen(size.y), widen(size.z));
    let twice = Vector(widen_doubled(rotation.x), widen_doubled(rotation.y), widen_doubled(rotation.z));
    let x = q.x * twice;
    let yy = q.y * twice.y;
    let yz = q.y * twice.z;
    let zz = q.z * twice.z;
    let w = q.w * twice;
    return array(
        narrow((1.0 - (yy + zz)) * scale.x),
        narrow((x.y + w.z) * scale.x),
        narrow((x.z - w.y) * scale.x),
        narrow((x.y - w.z) * scale.y),
        narrow((1.0 - (x.x + zz)) * scale.y),
        narrow((yz + w.x) * scale.y),
        narrow((x.z + w.y) * scale.z),
        narrow((yz - w.x) * scale.z),
        narrow((1.0 - (x.x + yy)) * scale.z),
    );
}
