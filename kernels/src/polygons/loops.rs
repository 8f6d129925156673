//! Reading a geometry's primitives as flat rings, and writing pieces back as a geometry.

use glam::{DVec2, DVec3};

use super::canonical::{Piece, Ring};
use crate::geometry::{
    Attributes, Column, Domain, Geometry, HOLE_OF, POLYLINE, PRIMTYPE, Shape, Topology, Type,
    Vectors,
};
use crate::memory::Buffer;
use crate::paths::{Blocks, settle};
use crate::{Exec, Result, ensure, refuse};

/// The plane that polygons are flattened on. Counter-clockwise is as seen from above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// The ground, with Y for height.
    Xz,
    /// With Z for height.
    Xy,
    /// With X for height.
    Yz,
}

impl Projection {
    /// A position as u, v and height.
    pub fn flatten(self, DVec3 { x, y, z }: DVec3) -> DVec3 {
        match self {
            Self::Xz => DVec3::new(x, -z, y),
            Self::Xy => DVec3::new(x, y, z),
            Self::Yz => DVec3::new(y, z, x),
        }
    }

    fn lift(self, [u, v]: [f32; 2], height: f32) -> [f32; 3] {
        match self {
            Self::Xz => [u, height, 0.0 - v],
            Self::Xy => [u, v, height],
            Self::Yz => [height, u, v],
        }
    }

    /// The pieces of each part in turn, at the part's `height`, as closed polylines with `holeOf`
    /// and the detail of `input`. The blocks are each part's primitives.
    pub(super) fn write(
        self,
        exec: &Exec,
        input: &Geometry,
        parts: &[Vec<Piece>],
        height: impl Fn(usize) -> f64,
    ) -> Result<(Geometry, Blocks)> {
        let count =
            |part: usize| Ok(parts[part].iter().map(|it| 1.0 + it.holes.len() as f64).sum());
        let blocks = Blocks::new(exec, parts.len(), 40, "rings", count)?;
        let mut rings: Vec<(&Ring, f32, i32)> = Vec::with_capacity(blocks.total());
        for (part, pieces) in parts.iter().enumerate() {
            let height = height(part) as f32;
            for piece in pieces {
                let outline = rings.len() as i32;
                rings.push((&piece.outline, height, -1));
                rings.extend(piece.holes.iter().map(|hole| (hole, height, outline)));
            }
        }
        let size = |ring: usize| Ok(rings[ring].0.len() as f64);
        let corners = Blocks::new(exec, rings.len(), 16, "polygon corners", size)?;
        let positions = corners.fill(exec, |ring| {
            let (ring, height, _) = rings[ring];
            move |corner| self.lift(ring[corner], height)
        })?;
        let mut points = Attributes::new(Domain::Point, corners.total());
        points.set(Column::new("P", Type::F32, positions.map(settle)));
        let mut output = Geometry::cloud(points);
        output.set_primitives(Topology::closed_rings(exec, &corners)?, POLYLINE);
        let outlines = settle(exec.collect(rings.len(), |ring| rings[ring].2)?);
        let outlines = Column::new(HOLE_OF, Type::I32, [outlines]).with_default(&[-1.0]);
        output[Domain::Primitive].set(outlines.into_links(rings.len()));
        output[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
        Ok((output, blocks))
    }
}

/// A geometry's primitives of three or more corners, flattened. A *loop* is a place in this list.
pub(super) struct Loops<'a> {
    pub geometry: &'a Geometry,
    /// The primitive of each, ascending.
    pub primitives: Buffer<u32>,
    /// The height of each one's first corner.
    pub heights: Buffer<f64>,
    blocks: Blocks,
    corners: Buffer<DVec2>,
}

impl<'a> Loops<'a> {
    pub fn of(exec: &Exec, geometry: &'a Geometry, projection: Projection) -> Result<Self> {
        let topology = geometry.topology();
        let is_polyline = kind_test(geometry, POLYLINE)?;
        let walk = |primitive: usize| match topology.points(primitive) {
            [first, .., last] if first == last => (topology.counts[primitive] as usize - 1, true),
            points => (points.len(), false),
        };
        if let Some(open) = (0..topology.counts.len()).find(|&it| is_polyline(it) && !walk(it).1) {
            refuse!(
                "primitive {open} is an open polyline, so has no inside; close it or filter it out"
            );
        }
        let primitives = exec.select(topology.counts.len(), |primitive| walk(primitive).0 >= 3)?;
        let size = |ring: usize| Ok(walk(primitives[ring] as usize).0 as f64);
        let blocks = Blocks::new(exec, primitives.len(), size_of::<DVec2>(), "corners", size)?;
        let positions = positions(geometry, !primitives.is_empty())?;
        let flat = |ring: usize, corner: usize| {
            let point = topology.points(primitives[ring] as usize)[corner];
            projection.flatten(positions.get(point as usize))
        };
        let corners = blocks.collect(exec, |ring, corner| flat(ring, corner).truncate())?;
        if let Some(corner) = corners.iter().position(|&corner| is_infinite(corner)) {
            let primitive = primitives[blocks.owner(corner)];
            refuse!("primitive {primitive} has a corner at infinity; filter it out");
        }
        let heights = exec.collect(primitives.len(), |ring| flat(ring, 0).z)?;
        Ok(Self { geometry, primitives, heights, blocks, corners })
    }

    pub fn len(&self) -> usize {
        self.primitives.len()
    }

    pub fn corners(&self, ring: usize) -> &[DVec2] {
        &self.corners[self.blocks.range(ring)]
    }
}

pub(super) fn is_infinite(corner: DVec2) -> bool {
    corner.x.is_infinite() || corner.y.is_infinite()
}

/// A geometry's positions, which it need not have unless they are `needed`.
pub(super) fn positions(geometry: &Geometry, needed: bool) -> Result<Vectors<'_>> {
    match needed {
        true => Ok(geometry.points().require_shaped("P", Shape::f32(3))?.vectors()),
        false => Ok(Vectors::constant(DVec3::ZERO)),
    }
}

/// Tells whether a primitive is marked as of one `kind`.
pub(super) fn kind_test(geometry: &Geometry, kind: &str) -> Result<impl Fn(usize) -> bool> {
    let primitives = &geometry[Domain::Primitive];
    let kinds = primitives.get(PRIMTYPE).filter(|_| !primitives.is_empty());
    if let Some(shape) = kinds.map(Column::shape) {
        ensure!(
            shape.ty == Type::String,
            "primitive attribute {PRIMTYPE:?} is {shape}, but must be a string"
        );
    }
    let is_marked = geometry.kind_test(kind);
    Ok(move |primitive| is_marked.is_some_and(|is_marked| is_marked(primitive)))
}

/// Names the pin in a refusal.
pub(super) fn on_pin<T>(pin: &str, result: Result<T>) -> Result<T> {
    result.map_err(|fault| fault.on_input(pin))
}
