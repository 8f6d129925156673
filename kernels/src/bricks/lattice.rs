//! Snapping boxes to the planes of a lattice.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::boxes::AXIS_NAMES;
use crate::geometry::{Attributes, Shape, Type, Vectors, identity};
use crate::memory::Buffer;
use crate::sort::sort_by;
use crate::spatial::Aabb;
use crate::{Exec, Fault, MORSEL, Result, ensure, math};

/// How far from a plane a face may be, in sites.
const TOLERANCE: f64 = 1e-4;
/// In cell space, a face may also be off by this many steps of its position, which was rounded to them.
const ROUNDINGS: f64 = 4.0;
/// The most that this may come to, in sites.
const MOST_TOLERANCE: f64 = 0.125;
/// The most sites along one side of a grid, which leaves room to count past it in 32 bits.
const LONGEST_SIDE: f64 = (1_u32 << 31) as f64;

/// Evenly spaced planes along each axis. The space between them is divided into *sites*.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub(super) pitch: DVec3,
    /// As an offset, like `P`.
    origin: DVec3,
    /// The same as a place of the world, for messages.
    place: DVec3,
}

/// The low and the high corner of each point's box, in the point's own frame.
#[derive(Clone, Copy, Debug)]
pub struct CornerColumns<'a>([Vectors<'a>; 2]);

/// The sites of one box, counted from the grid's low corner.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub low: [u32; 3],
    pub high: [u32; 3],
    pub point: u32,
    /// The point's place in the canonical order.
    pub rank: u32,
}

/// The part of a lattice that is just large enough for some boxes.
#[derive(Default)]
pub(super) struct Grid {
    /// The planes of its low corner.
    pub low: DVec3,
    pub size: [u32; 3],
    /// The boxes that are not flat, in scan order of their low corners: by y, then z, then x.
    pub blocks: Buffer<Block>,
}

impl<'a> CornerColumns<'a> {
    /// Reads the two point attributes that `minAttr` and `maxAttr` name.
    pub fn new(points: &'a Attributes, min: &str, max: &str) -> Result<Self> {
        let read = |param: &str, name: &str| {
            ensure!(!name.is_empty(), "{param:?} is empty; name the attribute of a box's corner");
            let fits = |shape: Shape| matches!(shape.ty, Type::F32 | Type::I32) && shape.width == 3;
            Ok(points.require_where(name, "f32x3 or i32x3", fits)?.vectors())
        };
        let corners = [read("minAttr", min)?, read("maxAttr", max)?];
        ensure!(
            min != max,
            "\"minAttr\" and \"maxAttr\" are both {min:?}; a box needs two corners"
        );
        Ok(Self(corners))
    }

    pub(super) fn get(&self, point: usize) -> [DVec3; 2] {
        [self.0[0].get(point), self.0[1].get(point)]
    }
}

impl Lattice {
    /// Sites of the size `pitch`, one of which has a corner at `origin`.
    pub fn new(pitch: DVec3, origin: DVec3) -> Result<Self> {
        let is_positive = pitch.cmpgt(DVec3::ZERO).all();
        ensure!(is_positive, "\"pitch\" is {pitch}, but must be above 0 on every axis");
        ensure!(
            pitch.x == pitch.z,
            "\"pitch\" is {pitch}, but must be the same in x and z, so that a brick can be turned"
        );
        Ok(Self { pitch, origin, place: origin })
    }

    /// The same, for positions that are offsets from `origin`.
    #[must_use]
    pub fn seen_from(self, origin: DVec3) -> Self {
        Self { origin: self.place - origin, ..self }
    }

    /// Where three planes meet in the world, for a message.
    pub(super) fn describe(&self, planes: DVec3) -> String {
        let place = self.place + planes * self.pitch;
        match self.origin == self.place {
            true => place.as_vec3().to_string(),
            false => format!("{place:.4}"),
        }
    }

    /// Where three planes meet.
    pub(super) fn position(&self, planes: DVec3) -> DVec3 {
        self.origin + planes * self.pitch
    }

    /// The grid of the boxes whose corners in the world are `corners(point)`.
    pub(super) fn snap(
        &self,
        exec: &Exec,
        points: &Attributes,
        corners: impl Fn(usize) -> Result<[DVec3; 2]> + Sync,
    ) -> Result<Grid> {
        let mut planes: Buffer<Aabb> = exec.buffer(points.len())?;
        let is_solid = |planes: &Aabb| planes.min.cmplt(planes.max).all();
        let parts = planes.chunks_mut(MORSEL).zip((0..).step_by(MORSEL));
        let bounds = exec.workers.map(parts, |(part, first)| {
            for (planes, point) in part.iter_mut().zip(first..) {
                *planes = self.planes(exec, point, corners(point)?)?;
            }
            Ok::<_, Fault>(part.iter().copied().filter(is_solid).fold(Aabb::EMPTY, Aabb::union))
        })?;
        let Aabb { min: low, max: high } = bounds.into_iter().fold(Aabb::EMPTY, Aabb::union);
        let size = (high - low).max(DVec3::ZERO);
        ensure!(
            size.max_element() <= LONGEST_SIDE,
            "the boxes span {:e} sites along {}, but a grid has at most {LONGEST_SIDE} a side; \
             use a larger \"pitch\", or take distant boxes one at a time",
            size.max_element(),
            AXIS_NAMES[size.max_position()]
        );

        let ranks = identity::ranks(exec, &identity::canonical_order(exec, points)?)?;
        let (planes, ranks) = (&*planes, &*ranks);
        let solid = &*exec.select(planes.len(), |point| is_solid(&planes[point]))?;
        let offset = |planes: DVec3| (planes - low).as_uvec3().to_array();
        let mut blocks = exec.collect(solid.len(), |place| {
            let (point, Aabb { min, max }) = (solid[place], planes[solid[place] as usize]);
            Block { low: offset(min), high: offset(max), point, rank: ranks[point as usize] }
        })?;
        let key = |block: &Block| (block.low[1], block.low[2], block.low[0], block.point);
        sort_by(exec, &mut blocks, |a, b| key(a).cmp(&key(b)))?;
        Ok(Grid { low, size: size.as_uvec3().to_array(), blocks })
    }

    /// The planes that a box's faces lie on.
    fn planes(&self, exec: &Exec, point: usize, [min, max]: [DVec3; 2]) -> Result<Aabb> {
        let snap = |corner: DVec3| {
            let exact = (corner - self.origin) / self.pitch;
            let planes = exact.map(math::round);
            let steps = exec.frame.map_or(DVec3::ZERO, |frame| {
                frame
                    .on_axes((corner.abs() * f64::from(f32::EPSILON)).max(DVec3::splat(frame.step)))
            });
            let tolerance = (ROUNDINGS * steps / self.pitch).min(DVec3::splat(MOST_TOLERANCE));
            for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
                ensure!(
                    (exact[axis] - planes[axis]).abs() <= tolerance[axis].max(TOLERANCE),
                    "the box of point {point} has a face at {name} = {}, which is not on the \
                     lattice; move it to a multiple of \"pitch\" ({}) from \"origin\" ({})",
                    corner[axis] + exec.origin()[axis],
                    self.pitch[axis],
                    self.place[axis]
                );
            }
            Ok(planes)
        };
        let planes = Aabb { min: snap(min)?, max: snap(max)? };
        ensure!(
            planes.min.cmple(planes.max).all(),
            "the box of point {point} has its high corner below its low corner in {}; swap them",
            AXIS_NAMES[(planes.max - planes.min).min_position()]
        );
        Ok(planes)
    }
}
