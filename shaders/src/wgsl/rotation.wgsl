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
    return Quaternion(
        sine.x * cosine.y * cosine.z - cosine.x * sine.y * sine.z,
        cosine.x * sine.y * cosine.z + sine.x * cosine.y * sine.z,
        cosine.x * cosine.y * sine.z - sine.x * sine.y * cosine.z,
        cosine.x * cosine.y * cosine.z + sine.x * sine.y * sine.z,
    );
}

fn from_basis(x: Vector, y: Vector, z: Vector) -> Quaternion {
    let trace = x.x + y.y + z.z;
    let skew = Vector(y.z - z.y, z.x - x.z, x.y - y.x);
    let xy = y.x + x.y;
    let xz = z.x + x.z;
    let yz = z.y + y.z;
    if trace > 0.0 {
        let s = 0.5 / sqrt(trace + 1.0);
        return Quaternion(skew * s, 0.25 / s);
    }
    if (x.x > y.y) & (x.x > z.z) {
        let s = 2.0 * sqrt(1.0 + x.x - y.y - z.z);
        return Quaternion(0.25 * s, xy / s, xz / s, skew.x / s);
    }
    if y.y > z.z {
        let s = 2.0 * sqrt(1.0 + y.y - x.x - z.z);
        return Quaternion(xy / s, 0.25 * s, yz / s, skew.y / s);
    }
    let s = 2.0 * sqrt(1.0 + z.z - x.x - y.y);
    return Quaternion(xz / s, yz / s, 0.25 * s, skew.z / s);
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

// The upper 3×3 of rotation times scale, column by column.
fn basis(q: Quaternion, scale: Vector) -> array<u32, 9> {
    let twice = 2.0 * q.xyz;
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
