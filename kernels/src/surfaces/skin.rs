//! A mesh whose points and triangles each come from a polyline, and inherit its attributes.

use glam::{DVec2, DVec3};

use super::mesh::{self, Triangle};
use crate::geometry::{Column, Domain, Geometry, Plane, Shape, Type};
use crate::paths::{self, Blocks, Polylines};
use crate::rotation::{LocalAxis, orient, rotate};
use crate::{Exec, Result};

/// The planes that a skin writes: position, normal, uv and the source point.
const PLANES: usize = 9;

/// `vector` times the reciprocal of its length, which must not be 0.
#[inline(always)]
pub(super) fn normalized(vector: DVec3) -> DVec3 {
    vector * (1.0 / vector.length())
}

/// Two axes across the unit vector `forward`, the second leaning to `up`. They come by way of a
/// quaternion, which fixes their last bits.
#[inline]
pub(super) fn cross_axes(forward: DVec3, up: DVec3) -> [DVec3; 2] {
    let rotation = orient(forward, up, LocalAxis::PosZ);
    [rotate(rotation, DVec3::X), rotate(rotation, DVec3::Y)]
}

/// One point of a skin.
#[derive(Clone, Copy)]
pub(super) struct SkinPoint {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
    /// The input point whose other attributes it takes.
    pub source: u32,
}

impl SkinPoint {
    #[inline(always)]
    fn words(self) -> [u32; PLANES] {
        let word = |value: f64| (value as f32).to_bits();
        let Self { position: p, normal: n, uv, source } = self;
        let [x, y, z, nx, ny, nz] =
            [word(p.x), word(p.y), word(p.z), word(n.x), word(n.y), word(n.z)];
        [x, y, z, nx, ny, nz, word(uv.x), word(uv.y), source]
    }
}

/// The points and triangles of a skin, numbered in a block for each polyline.
pub(super) struct Skin<'a> {
    input: &'a Geometry,
    lines: &'a Polylines<'a>,
    points: Blocks,
    triangles: Blocks,
}

impl<'a> Skin<'a> {
    /// `size(line)` gives the numbers of a polyline's points and triangles.
    pub fn plan(
        exec: &Exec,
        input: &'a Geometry,
        lines: &'a Polylines<'a>,
        size: impl Fn(usize) -> Result<[f64; 2]> + Sync,
    ) -> Result<Self> {
        input.points().check_slot("normal", Shape::f32(3))?;
        input.points().check_slot("uv", Shape::f32(2))?;
        let points = Blocks::new(exec, lines.len(), 0, "mesh points", |line| Ok(size(line)?[0]))?;
        let triangles = Blocks::new(exec, lines.len(), 0, "triangles", |line| Ok(size(line)?[1]))?;
        mesh::admit(exec, points.total() as f64, PLANES, triangles.total() as f64)?;
        Ok(Self { input, lines, points, triangles })
    }

    pub fn is_empty(&self) -> bool {
        self.points.total() == 0
    }

    /// The rank that stands, in the triangles of `line`, for a point of `other`.
    pub fn rank_from(&self, line: usize, other: usize, rank: u32) -> u32 {
        let first = |line: usize| self.points.range(line).start as u32;
        (first(other) + rank).wrapping_sub(first(line))
    }

    /// Makes the mesh. For each polyline, `points` and `triangles` give a function that is called
    /// with ascending ranks, and a triangle's corners are ranks among that polyline's points.
    pub fn build<P: FnMut(usize) -> SkinPoint, T: FnMut(u32) -> Triangle>(
        &self,
        exec: &Exec,
        points: impl Fn(usize) -> P + Sync,
        triangles: impl Fn(usize) -> T + Sync,
    ) -> Result<Geometry> {
        let [made @ .., sources] = self.points.fill(exec, |line| {
            let mut point = points(line);
            #[inline(always)]
            move |rank| point(rank).words()
        })?;
        let [x, y, z, nx, ny, nz, u, v] = made.map(Plane::from);
        let [triangles] = self.triangles.fill(exec, |line| {
            let (mut triangle, first) = (triangles(line), self.points.range(line).start as u32);
            move |rank| [triangle(rank as u32).map(|corner| first.wrapping_add(corner))]
        })?;

        let mut inherited = self.input.points().clone();
        for name in ["normal", "uv"] {
            if let Some(replaced) = inherited.get_mut(name) {
                *replaced = replaced.at_default();
            }
        }
        let mut points = inherited.gather_to(exec, &sources, [x, y, z])?;
        points.set(Column::new("normal", Type::F32, [nx, ny, nz]));
        points.set(Column::new("uv", Type::F32, [u, v]));

        let mut skin = mesh::assemble(exec, points, triangles.cast())?;
        let primitives = self.lines.primitives();
        let primitive = |line: usize| primitives[line] as usize;
        paths::carry(exec, self.input, &mut skin[Domain::Primitive], &self.triangles, primitive)?;
        skin[Domain::Detail] = self.input[Domain::Detail].gather(exec, &[0])?;
        Ok(skin)
    }
}
