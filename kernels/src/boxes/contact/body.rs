//! One box as the tests see it: in its point's frame, and in the world.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::boxes::batches::BOXES_A_TASK;
use crate::boxes::placement::normalised;
use crate::boxes::{Corners, Placements};
use crate::geometry::Attributes;
use crate::memory::Buffer;
use crate::rotation::{IDENTITY, Quaternion, rotate};
use crate::spatial::{Aabb, OrientedBox};
use crate::{Exec, Fault, Result};

/// More than a test's rounding and tolerance can come to, as a share of the coordinates in it.
const ROUNDING: f64 = 1e-11;
/// More than the gap that the test misses between all but parallel edges, as a share of their length.
const SKEW: f64 = 1e-5;

/// A point's frame and box as they are stored, in one cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stored {
    pub position: Vec3,
    pub rotation: [f32; 4],
    pub scale: Vec3,
    pub corners: [Vec3; 2],
}

/// A box's middle and half its size.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub centre: DVec3,
    pub half: DVec3,
}

/// A box in the world.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub extent: Extent,
    pub axes: [DVec3; 3],
    /// Whether each of its axes runs exactly along the world's axis of the same number.
    pub is_aligned: bool,
}

/// A box of the first input, with its margins.
pub(super) struct Query<'a> {
    pub stored: &'a Stored,
    pub own: Extent,
    pub placed: Placed,
}

impl Stored {
    /// Every point of the input `pin`, each of which must have a sound box in a finite frame.
    pub fn all(exec: &Exec, points: &Attributes, pin: &str) -> Result<Buffer<Self>> {
        if points.is_empty() {
            return Ok(Buffer::default());
        }
        let read = || {
            let (corners, placements) = (Corners::of(points)?, Placements::of(points)?);
            let mut all = exec.buffer(points.len())?;
            exec.workers.chunks(&mut all, BOXES_A_TASK, |start, part| {
                for (slot, point) in part.iter_mut().zip(start..) {
                    let (position, rotation, scale) = placements.stored(point)?;
                    *slot = Self {
                        position: position.as_vec3(),
                        rotation: rotation.map(|component| component as f32),
                        scale: scale.as_vec3(),
                        corners: corners.get(point)?.map(|corner| corner.as_vec3()),
                    };
                }
                Ok::<_, Fault>(())
            })?;
            Ok(all)
        };
        read().map_err(|fault: Fault| fault.on_input(pin))
    }

    pub fn words(&self) -> &[u32; 16] {
        bytemuck::cast_ref(self)
    }

    /// Whether the two boxes' corners can be compared as they are.
    #[inline]
    pub fn shares_frame(&self, other: &Self) -> bool {
        let pairs = self.words()[..10].iter().zip(other.words());
        pairs.fold(0, |differ, (a, b)| differ | (a ^ b)) == 0 && self.scale.cmpne(Vec3::ZERO).all()
    }

    #[inline]
    pub fn is_translation(&self) -> bool {
        self.scale == Vec3::ONE && self.turn().is_none()
    }

    /// Its rotation at length 1, unless that is the identity.
    #[inline]
    fn turn(&self) -> Option<Quaternion> {
        match self.rotation {
            [0.0, 0.0, 0.0, (0.0..)] => None,
            rotation => Some(normalised(rotation.map(f64::from))).filter(|&turn| turn != IDENTITY),
        }
    }

    #[inline]
    pub fn own(&self) -> Extent {
        let [low, high] = self.corners.map(|corner| corner.as_dvec3());
        Extent { centre: 0.5 * (low + high), half: 0.5 * (high - low) }
    }

    /// Where a box in this point's frame lies.
    #[inline(always)]
    pub fn place(&self, own: Extent) -> Placed {
        let (scale, turn) = (self.scale.as_dvec3(), self.turn());
        let turned = |vector: DVec3| turn.map_or(vector + 0.0, |turn| rotate(turn, vector));
        let axis = |k: usize| turned(DVec3::AXES[k]) * if scale[k] < 0.0 { -1.0 } else { 1.0 };
        let axes = [axis(0), axis(1), axis(2)];
        let centre = self.position.as_dvec3() + turned(own.centre * scale);
        Placed {
            extent: Extent { centre, half: (own.half * scale).abs() },
            axes,
            is_aligned: turn.is_none() || (0..3).all(|k| axes[k].abs() == DVec3::AXES[k]),
        }
    }

    /// A box that shares a point with the hull of any box that the `placed` one meets.
    #[inline]
    pub fn hull(&self, placed: &Placed) -> OrientedBox {
        let Extent { centre, half } = placed.extent;
        let magnitude = (self.position.as_dvec3().abs() + centre.abs() + half).element_sum();
        let skew = if placed.is_aligned { 0.0 } else { SKEW * half.element_sum() };
        OrientedBox { centre, axes: placed.axes, half_extents: half }
            .grown(ROUNDING * magnitude + skew)
    }
}

/// The least axis-aligned box around a hull.
#[inline]
pub(super) fn bounds(hull: &OrientedBox) -> Aabb {
    let (half, [x, y, z]) = (hull.half_extents, hull.axes);
    let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
    Aabb { min: hull.centre - reach, max: hull.centre + reach }
}
