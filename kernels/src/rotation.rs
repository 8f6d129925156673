//! Quaternion steps, each with the one operation order that fixes its bits.
//!
//! A quaternion is `[x, y, z, w]`, and nothing here normalises one. Choices are written as selects,
//! so that the tape's lanes vectorise.

use glam::DVec3;

/// A quaternion: x, y, z, w.
pub type Quaternion = [f64; 4];

/// No rotation.
pub const IDENTITY: Quaternion = [0.0, 0.0, 0.0, 1.0];

/// A squared length at or below this is too short to give a direction.
pub const DEGENERATE: f64 = 1e-12;

/// A signed local axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum LocalAxis {
    PosX,
    NegX,
    PosY,
    NegY,
    PosZ,
    NegZ,
}

impl LocalAxis {
    /// The component of a vector that it runs along, whatever its sign.
    pub fn component(self) -> usize {
        self as usize / 2
    }
}

#[inline(always)]
fn pick(condition: bool, yes: f64, no: f64) -> f64 {
    std::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
fn pick_vector(condition: bool, yes: DVec3, no: DVec3) -> DVec3 {
    let axis = |k: usize| pick(condition, yes[k], no[k]);
    DVec3::new(axis(0), axis(1), axis(2))
}

/// The rotation `b`, then `a`.
#[inline(always)]
pub fn product([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion) -> Quaternion {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

/// Turns a vector.
#[inline(always)]
pub fn rotate([x, y, z, w]: Quaternion, v: DVec3) -> DVec3 {
    let t = 2.0 * DVec3::new(x, y, z).cross(v);
    DVec3::new(
        v.x + w * t.x + y * t.z - z * t.y,
        v.y + w * t.y + z * t.x - x * t.z,
        v.z + w * t.z + x * t.y - y * t.x,
    )
}

/// Turns about world X, then Y, then Z, given the sines and cosines of the half angles.
#[inline(always)]
pub fn euler(sin: DVec3, cos: DVec3) -> Quaternion {
    [
        sin.x * cos.y * cos.z - cos.x * sin.y * sin.z,
        cos.x * sin.y * cos.z + sin.x * cos.y * sin.z,
        cos.x * cos.y * sin.z - sin.x * sin.y * cos.z,
        cos.x * cos.y * cos.z + sin.x * sin.y * sin.z,
    ]
}

/// The rotation that takes the local axes to `x`, `y` and `z`.
#[inline(always)]
pub fn from_basis(x: DVec3, y: DVec3, z: DVec3) -> Quaternion {
    let trace = x.x + y.y + z.z;
    let (by_trace, by_x, by_y) = (trace > 0.0, (x.x > y.y) & (x.x > z.z), y.y > z.z);
    let row = |t, a, b, c| pick(by_trace, t, pick(by_x, a, pick(by_y, b, c)));
    let skew = DVec3::new(y.z - z.y, z.x - x.z, x.y - y.x);
    let (xy, xz, yz) = (y.x + x.y, z.x + x.z, z.y + y.z);

    let root =
        row(trace + 1.0, 1.0 + x.x - y.y - z.z, 1.0 + y.y - x.x - z.z, 1.0 + z.z - x.x - y.y)
            .sqrt();
    let s = pick(by_trace, 0.5 / root, 2.0 * root);
    // The largest component is a product and the rest are quotients, but the other way round by trace.
    let (qx, qy, qz) =
        (row(0.0, 0.0, xy, xz) / s, row(0.0, xy, 0.0, yz) / s, row(0.0, xz, yz, 0.0) / s);
    [
        row(skew.x * s, 0.25 * s, qx, qx),
        row(skew.y * s, qy, 0.25 * s, qy),
        row(skew.z * s, qz, qz, 0.25 * s),
        row(0.25, skew.x, skew.y, skew.z) / s,
    ]
}

/// `v` times the reciprocal of its length, or times 0 if it has none.
#[inline(always)]
pub fn unit(v: DVec3) -> DVec3 {
    let squared = v.dot(v);
    v * pick(squared > 0.0, 1.0 / squared.sqrt(), 0.0)
}

/// `across`, or a fixed perpendicular to `forward` where `across` is too short.
#[inline(always)]
pub fn perpendicular(across: DVec3, forward: DVec3) -> DVec3 {
    let across = pick_vector(
        across.dot(across) <= DEGENERATE,
        DVec3::new(-forward.y, forward.x, 0.0),
        across,
    );
    pick_vector(across.dot(across) <= DEGENERATE, DVec3::new(0.0, -forward.z, forward.y), across)
}

/// Points `axis` along the unit vector `forward`, with the roll that the unit vector `up` hints at.
#[inline(always)]
pub fn orient(forward: DVec3, up: DVec3, axis: LocalAxis) -> Quaternion {
    let right = unit(perpendicular(up.cross(forward), forward));
    let up = forward.cross(right);
    let along = axis.component();
    let sign = |v: DVec3, flipped: bool| pick_vector(flipped, -v, v);
    let backward = matches!(axis, LocalAxis::NegX | LocalAxis::NegY | LocalAxis::NegZ);
    let (forward, right) = (sign(forward, backward), sign(right, backward == (along == 2)));
    from_basis(
        pick_vector(along == 0, forward, right),
        pick_vector(along == 1, forward, up),
        pick_vector(along == 0, right, pick_vector(along == 1, up, forward)),
    )
}

/// The upper 3×3 of rotation times scale, column by column.
#[inline(always)]
pub fn matrix([x, y, z, w]: Quaternion, scale: DVec3) -> [f64; 9] {
    let (x2, y2, z2) = (2.0 * x, 2.0 * y, 2.0 * z);
    let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        (1.0 - (yy + zz)) * scale.x,
        (xy + wz) * scale.x,
        (xz - wy) * scale.x,
        (xy - wz) * scale.y,
        (1.0 - (xx + zz)) * scale.y,
        (yz + wx) * scale.y,
        (xz + wy) * scale.z,
        (yz - wx) * scale.z,
        (1.0 - (xx + yy)) * scale.z,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use LocalAxis::*;

    #[test]
    fn orient_aims_each_local_axis_along_the_direction() {
        let axes = [PosX, NegX, PosY, NegY, PosZ, NegZ];
        let local = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
        for (axis, local_axis) in axes.into_iter().zip(local) {
            for forward in local.into_iter().chain([unit(DVec3::new(1.0, -2.0, 3.0))]) {
                let turned = rotate(orient(forward, DVec3::Y, axis), local_axis);
                assert!(turned.abs_diff_eq(forward, 1e-12), "{axis:?} to {forward}: {turned}");
            }
        }
    }

    #[test]
    fn the_matrix_agrees_with_rotating_each_axis() {
        let q =
            product(orient(unit(DVec3::new(3.0, 1.0, -2.0)), DVec3::Y, NegY), [0.6, 0.0, 0.0, 0.8]);
        let scale = DVec3::new(2.0, 3.0, -4.0);
        for (column, axis) in matrix(q, scale).chunks(3).zip(DVec3::AXES) {
            assert!(DVec3::from_slice(column).abs_diff_eq(rotate(q, axis * scale), 1e-12));
        }
    }
}
