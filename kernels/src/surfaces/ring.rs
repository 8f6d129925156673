//! A cross-section in place on a vertex of a path.

use glam::{DVec2, DVec3};

use super::profile::Entry;
use super::skin::SkinPoint;

/// A section in place on a vertex. A `STRETCHED` one is sized on each of its axes before it is
/// rolled, and any other as a whole afterwards.
#[derive(Clone, Copy, Default)]
pub(super) struct Ring {
    pub source: u32,
    pub centre: DVec3,
    pub forward: DVec3,
    pub axes: [DVec3; 2],
    pub scale: f64,
    /// What takes the place of `scale` on the second axis of a stretched section.
    pub height: f64,
    /// The sine and cosine of the roll.
    pub roll: (f64, f64),
    /// The way that a miter stretches it, and the share that is added.
    pub miter: Option<(DVec3, f64)>,
    /// The texture coordinate along the path.
    pub u: f64,
}

impl Ring {
    #[inline(always)]
    fn rolled(&self, flat: DVec2) -> DVec2 {
        let (sin, cos) = self.roll;
        DVec2::new(flat.x * cos - flat.y * sin, flat.x * sin + flat.y * cos)
    }

    #[inline(always)]
    fn lift(&self, flat: DVec2) -> DVec3 {
        let rolled = self.rolled(flat);
        rolled.x * self.axes[0] + rolled.y * self.axes[1]
    }

    #[inline(always)]
    pub fn point<const STRETCHED: bool>(&self, entry: &Entry) -> SkinPoint {
        let (mut offset, normal) = if STRETCHED {
            let normal = entry.normal * DVec2::new(self.height, self.scale);
            let squared = normal.length_squared();
            let normal = if squared > 0.0 { normal * (1.0 / squared.sqrt()) } else { entry.normal };
            (self.lift(entry.position * DVec2::new(self.scale, self.height)), normal)
        } else {
            (self.lift(entry.position) * self.scale, entry.normal)
        };
        if let Some((along, extra)) = self.miter {
            offset += (along * offset.dot(along)) * extra;
        }
        let (position, normal) = (self.centre + offset, self.lift(normal));
        SkinPoint { position, normal, uv: DVec2::new(self.u, entry.v), source: self.source }
    }

    /// A point of the rim of a cap, or with no entry its centre. A stretched section's texture
    /// spans its box, which is given by the low corner and the size.
    pub fn cap_point<const STRETCHED: bool>(
        &self,
        entry: Option<&Entry>,
        facing: f64,
        [low, size]: [DVec2; 2],
    ) -> SkinPoint {
        let (position, uv) = entry.map_or((self.centre, DVec2::splat(0.5)), |entry| {
            let uv = match STRETCHED {
                true => (entry.position - low) / size,
                false => 0.5 + 0.5 * self.rolled(entry.position),
            };
            (self.point::<STRETCHED>(entry).position, uv)
        });
        SkinPoint { position, normal: self.forward * facing, uv, source: self.source }
    }
}
