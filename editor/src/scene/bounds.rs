//! Boxes round what is drawn.

use pcg_engine::glam::{Mat4, Vec3, Vec3A, Vec4Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// Points that are not finite are left out, as they are from the picture.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let finite = points.into_iter().filter(|point| point.is_finite());
        finite.fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn moved(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn centre(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    pub fn radius(self) -> f32 {
        (self.max * 0.5 - self.min * 0.5).as_dvec3().length() as f32
    }

    pub fn corners(self) -> [Vec3; 8] {
        let pick = |corner: usize, axis: usize| [self.min, self.max][corner >> axis & 1][axis];
        std::array::from_fn(|corner| Vec3::from_array([0, 1, 2].map(|axis| pick(corner, axis))))
    }

    /// The box round a copy of this one at each transform.
    pub fn instanced(self, transforms: &[Mat4]) -> Self {
        let (centre, half) = (self.centre(), (self.max - self.min) * 0.5);
        Self::of(transforms.iter().flat_map(|transform| {
            let reach = |axis| Vec3A::from(transform.col(axis).xyz()).abs() * half[axis];
            let reach = Vec3::from(reach(0) + reach(1) + reach(2));
            let centre = transform.transform_point3(centre);
            [centre - reach, centre + reach]
        }))
    }

    /// Whether it is wholly beyond one side of a view.
    pub fn is_outside(self, to_clip: Mat4) -> bool {
        let sides = self.corners().map(|corner| {
            let clip = to_clip * corner.extend(1.0);
            clip.xyxy().cmpgt(clip.wwww()).bitmask() & 3 | (-clip).cmpgt(clip.wwww()).bitmask() << 2
        });
        sides.into_iter().fold(0b1111, |all, sides| all & sides) != 0
    }
}
