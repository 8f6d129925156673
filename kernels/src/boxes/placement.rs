//! Where a point's frame lies in the world.

use glam::{DVec3, Vec3};

use crate::geometry::{Attributes, Numbers, Shape, Vectors};
use crate::math::hypot;
use crate::rotation::{IDENTITY, Quaternion};
use crate::{Fault, Result};

/// A point's `P`, `rot` and `scale`, as the map from its box's coordinates to the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where the box's origin lies.
    pub position: DVec3,
    /// The rows of the rotation, in which quarter turns are exact.
    pub rows: [DVec3; 3],
    /// The factor on each box axis, applied first.
    pub scale: DVec3,
}

impl Placement {
    /// An entry of the rotation that is less than this from 0, 1 or −1 becomes that number.
    pub const EXACT_WITHIN: f64 = 1.0 / (1_u64 << 40) as f64;

    /// Where a box coordinate lies, with no −0.
    #[inline(always)]
    pub fn world(&self, local: DVec3) -> Vec3 {
        let (scaled, [x, y, z]) = (self.scale * local, self.rows);
        let turned = DVec3::new(x.dot(scaled), y.dot(scaled), z.dot(scaled));
        (self.position + turned).as_vec3() + 0.0
    }

    /// Whether it turns a box inside out.
    #[inline]
    pub fn is_mirrored(&self) -> bool {
        (self.scale.x < 0.0) ^ (self.scale.y < 0.0) ^ (self.scale.z < 0.0)
    }
}

/// `rotation` at length 1, or no turn if it has no length.
#[inline]
pub(super) fn normalised(rotation: Quaternion) -> Quaternion {
    let length = hypot(&rotation);
    if length == 0.0 { IDENTITY } else { rotation.map(|component| component / length) }
}

#[inline]
fn rows(rotation: Quaternion) -> [DVec3; 3] {
    let [x, y, z, w] = normalised(rotation);
    let exact = |entry: f64| {
        let whole = if entry.abs() < 0.5 { 0.0 } else { 1_f64.copysign(entry) };
        if (entry - whole).abs() < Placement::EXACT_WITHIN { whole } else { entry }
    };
    [
        [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - z * w), 2.0 * (x * z + y * w)],
        [2.0 * (x * y + z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - x * w)],
        [2.0 * (x * z - y * w), 2.0 * (y * z + x * w), 1.0 - 2.0 * (x * x + y * y)],
    ]
    .map(|row| row.map(exact).into())
}

/// Reads each point's [`Placement`]. A missing `rot` or `scale` is the identity.
#[derive(Clone, Copy, Debug)]
pub struct Placements<'a> {
    positions: Vectors<'a>,
    rotations: [Numbers<'a>; 4],
    scales: Vectors<'a>,
    /// The rotation of every point, if that is known to be one and the same.
    shared_rows: Option<[DVec3; 3]>,
}

impl<'a> Placements<'a> {
    /// Refuses a `P`, `rot` or `scale` of another shape than the standard one. `P` may be wider.
    pub fn check_shapes(points: &Attributes) -> Result<()> {
        points.require_f32("P", 3)?;
        for (name, width) in [("rot", 4), ("scale", 3)] {
            points.get(name).map(|_| points.require_shaped(name, Shape::f32(width))).transpose()?;
        }
        Ok(())
    }

    /// A reader, once the shapes are [checked](Self::check_shapes).
    pub fn of(points: &'a Attributes) -> Result<Self> {
        Self::check_shapes(points)?;
        let positions = points.require("P")?.vectors();
        let rotations = points
            .get("rot")
            .map_or(IDENTITY.map(Numbers::Constant), |rot| [0, 1, 2, 3].map(|k| rot.numbers(k)));
        let scales = points.get("scale").map_or(Vectors::constant(DVec3::ONE), |it| it.vectors());
        let is_shared = rotations.iter().all(|component| component.as_constant().is_some());
        let shared_rows = is_shared.then(|| rows(rotations.map(|component| component.get(0))));
        Ok(Self { positions, rotations, scales, shared_rows })
    }

    /// A point's `P`, `rot` and `scale` as they are stored, which must be finite.
    #[inline]
    pub fn stored(&self, point: usize) -> Result<(DVec3, Quaternion, DVec3)> {
        let (position, scale) = (self.positions.get(point), self.scales.get(point));
        let rotation = self.rotations.map(|component| component.get(point));
        match position.is_finite() && scale.is_finite() && rotation.iter().all(|x| x.is_finite()) {
            true => Ok((position, rotation, scale)),
            false => Err(Fault::Refused(Self::not_finite(point))),
        }
    }

    /// A point's placement, which must be finite.
    #[inline]
    pub fn get(&self, point: usize) -> Result<Placement> {
        let (position, rotation, scale) = self.stored(point)?;
        Ok(Placement { position, rows: self.shared_rows.unwrap_or_else(|| rows(rotation)), scale })
    }

    /// The refusal of a point whose placement is not finite.
    #[cold]
    pub fn not_finite(point: usize) -> String {
        format!(
            "point {point} has a \"P\", \"rot\" or \"scale\" that is not finite, so its box is \
             nowhere; correct it or filter it out"
        )
    }
}
