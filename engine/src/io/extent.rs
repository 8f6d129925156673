//! The boxes that renderers cull and frame by.

use glam::{DMat3, DQuat, DVec3, Vec3, Vec4};

use super::pose::Poses;
use super::prototype::Prototype;
use super::{Exporter, Mode, Model};
use crate::{Cooked, ItemKind, Result};

/// Points and curves have no size of their own, and USD would draw them one unit wide.
pub(super) const WIDTH: f32 = 0.1;

/// A box round whatever is finite. It is inside out if it holds nothing, as USD's own are.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    min: DVec3,
    max: DVec3,
}

impl Extent {
    pub const EMPTY: Self =
        Self { min: DVec3::splat(f32::MAX as f64), max: DVec3::splat(f32::MIN as f64) };

    /// Round a prim's points, and the width that curves and loose points are drawn with.
    pub fn of(mode: Mode, points: impl Iterator<Item = Vec3>) -> Self {
        let radius = DVec3::splat(if mode == Mode::Triangles { 0.0 } else { WIDTH / 2.0 }.into());
        points.fold(Self::EMPTY, |extent, point| extent.with_box(point.as_dvec3(), radius))
    }

    /// A name may stand for anything, so it counts as a point.
    pub fn of_prototype(prototype: &Prototype) -> Self {
        match prototype {
            Prototype::Embedded(model) | Prototype::Shared(model) => Self::of_model(model),
            Prototype::Named(_) => Self::of(Mode::Points, [Vec3::ZERO].into_iter()),
        }
    }

    fn of_model(model: &Model) -> Self {
        let parts = model.parts().iter();
        let extents = parts.map(|part| Self::of(part.mode, part.positions.iter().copied()));
        extents.fold(Self::EMPTY, Self::union)
    }

    /// Round a copy of itself at each pose.
    pub fn instanced(self, poses: Poses, count: usize) -> Self {
        if self.min.x > self.max.x {
            return self;
        }
        let (middle, half) = ((self.min + self.max) * 0.5, (self.max - self.min) * 0.5);
        (0..count).fold(Self::EMPTY, |extent, instance| {
            let rotation = DQuat::from_vec4(Vec4::from(poses.rotation(instance)).as_dvec4());
            let rotation = DMat3::from_quat(rotation);
            let [scale, translation] = [poses.scale(instance), poses.translation(instance)]
                .map(|it| Vec3::from(it).as_dvec3());
            let reach = rotation.abs() * (half * scale.abs());
            extent.with_box(translation + rotation * (middle * scale), reach)
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The lowest and the highest, rounded outward.
    pub fn corners(self) -> [Vec3; 2] {
        let down = |x: f64| if f64::from(x as f32) > x { (x as f32).next_down() } else { x as f32 };
        let corners = [self.min.to_array().map(down), self.max.to_array().map(|x| -down(-x))];
        // Which of two zeros is the lesser varies by platform, and adding zero drops the sign.
        corners.map(|corner| Vec3::from(corner) + Vec3::ZERO)
    }

    fn with_box(self, middle: DVec3, half: DVec3) -> Self {
        let other = Self { min: middle - half, max: middle + half };
        if other.min.is_finite() { self.union(other) } else { self }
    }
}

impl Exporter {
    /// The low and high corner of the box in the world around all that a scene draws, if anything.
    pub(crate) fn drawn_box(&self, cooked: &Cooked) -> Result<Option<[DVec3; 2]>> {
        let (options, mut all) = (self.with_meshes(cooked)?, Extent::EMPTY);
        for item in cooked.drawn().flat_map(|(_, items)| items) {
            match item.kind() {
                ItemKind::Geometry(geometry) if !geometry.points().is_empty() => {
                    all = all.union(Extent::of(Mode::Points, geometry.points().iter("P")?));
                }
                ItemKind::Instances(batches) => {
                    for batch in batches {
                        let own = Extent::of_prototype(&options.prototype(batch, false));
                        all = all.union(own.instanced(Poses::new(batch, Vec3::ZERO), batch.len()));
                    }
                }
                _ => {}
            }
        }
        Ok((all.min.x <= all.max.x).then(|| all.corners().map(|it| cooked.origin + it.as_dvec3())))
    }
}
