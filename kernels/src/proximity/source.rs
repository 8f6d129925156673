//! Reading a source's primitives as paths and as outlines.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::areas::Nesting;
use super::queries::{Measure, positions};
use crate::geometry::{Geometry, Numbers, POLY, POLYLINE, Topology, Vectors};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::polygons::{Holes, Region};
use crate::spatial::Aabb;
use crate::{Exec, Fault, MORSEL, Result, refuse};

/// A geometry whose primitives have only finite corners.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub geometry: &'a Geometry,
    pub topology: &'a Topology,
    positions: Vectors<'a>,
}

/// Two vertices that follow each other on a primitive.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    pub primitive: u32,
    pub vertices: [u32; 2],
}

impl<'a> Source<'a> {
    pub fn of(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let positions = positions(geometry.points()).map_err(|fault| fault.on_input("source"))?;
        let source = Self { geometry, topology: geometry.topology(), positions };
        let is_finite = |numbers: &Numbers| match numbers {
            Numbers::F32(values) => values.iter().fold(true, |all, x| all & x.is_finite()),
            other => other.as_constant().is_none_or(f64::is_finite),
        };
        if positions.0.iter().all(is_finite) {
            return Ok(source);
        }
        let points = &*source.topology.vertex_points;
        let bad = exec.select(points.len(), |vertex| !source.corner(vertex).is_finite())?;
        if let Some(&vertex) = bad.first() {
            let point = points[vertex as usize];
            refuse!("input \"source\": the position of point {point} is not finite; filter it out");
        }
        Ok(source)
    }

    pub fn primitives(&self) -> usize {
        self.topology.counts.len()
    }

    #[inline]
    pub fn point(&self, vertex: usize) -> usize {
        self.topology.vertex_points[vertex] as usize
    }

    #[inline]
    pub fn corner(&self, vertex: usize) -> DVec3 {
        self.positions.get(self.point(vertex))
    }

    #[inline]
    pub fn ends(&self, edge: Edge) -> [DVec3; 2] {
        edge.vertices.map(|vertex| self.corner(vertex as usize))
    }

    /// Tells whether a primitive is marked as a polygon.
    pub fn face_test(&self) -> impl Fn(usize) -> bool + Copy + Sync + use<'a> {
        let is_marked = self.geometry.kind_test(POLY);
        move |primitive| is_marked.is_some_and(|is_marked| is_marked(primitive))
    }

    /// Whether a primitive ends where it starts in plan, on the same point or on another.
    pub fn returns(&self, primitive: usize) -> bool {
        let vertices = self.topology.vertices(primitive);
        vertices.len() > 2 && self.corner(vertices.start).xz() == self.corner(vertices.end - 1).xz()
    }

    /// The edges of the `wanted` primitives in order, with the one that closes a face. Those of no
    /// length are left out, but for the first of a primitive that has no others. So are most of
    /// those that in plan miss the box `near`.
    pub fn edges(
        &self,
        exec: &Exec,
        measure: Measure,
        near: Option<Aabb>,
        wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Buffer<Edge>> {
        let is_face = self.face_test();
        let count = |primitive: usize| match self.topology.counts[primitive] {
            count @ 2.. if wanted(primitive) => Ok((count - u32::from(!is_face(primitive))).into()),
            _ => Ok(0.0),
        };
        let blocks = Blocks::new(exec, self.primitives(), size_of::<Edge>(), "segments", count)?;
        let sides = near.map(|bounds| self.sides(exec, bounds)).transpose()?;
        let (sides, points) = (sides.as_deref(), &*self.topology.vertex_points);
        let parts = exec.workers.morsels(blocks.total(), MORSEL, |range| {
            let mut edges = Vec::new();
            for (primitive, ranks) in blocks.spans(range) {
                let all = self.topology.vertices(primitive);
                for from in all.start + ranks.start..all.start + ranks.end {
                    let to = if from + 1 < all.end { from + 1 } else { all.start };
                    let beyond = |it: &[u8]| it[points[from] as usize] & it[points[to] as usize];
                    if sides.is_none_or(|sides| beyond(sides) == 0) {
                        let vertices = [from as u32, to as u32];
                        edges.push(Edge { primitive: primitive as u32, vertices });
                    }
                }
            }
            Ok::<_, Fault>(edges)
        })?;
        let mut edges = exec.concat(&parts)?;
        let (slots, mut len, mut next) = (&mut *edges, 0, 0);
        while let Some(&first) = slots.get(next) {
            let before = len;
            while let Some(&edge) = slots.get(next).filter(|it| it.primitive == first.primitive) {
                let [from, to] = self.ends(edge).map(|end| measure.flatten(end));
                (slots[len], next) = (edge, next + 1);
                len += usize::from(from != to);
            }
            if len == before {
                (slots[len], len) = (first, len + 1);
            }
        }
        edges.truncate(len);
        Ok(edges)
    }

    /// For each point, a bit for each side of a box in plan that it lies beyond.
    fn sides(&self, exec: &Exec, Aabb { min, max }: Aabb) -> Result<Buffer<u8>> {
        let [x, _, z] = self.positions.0;
        let bits = |at: f64, low: f64, high: f64| u8::from(at < low) | u8::from(at > high) << 1;
        exec.collect(self.geometry.points().len(), |point| {
            bits(x.get(point), min.x, max.x) | bits(z.get(point), min.z, max.z) << 2
        })
    }
}

/// Faces and closed polylines in plan, without the corner that closes them. A *ring* is a place in
/// this list.
#[derive(Debug)]
pub(super) struct SourceOutlines {
    /// The primitive of each, ascending.
    pub primitives: Buffer<u32>,
    pub holes: Option<Holes>,
    pub blocks: Blocks,
    corners: Buffer<DVec2>,
}

impl SourceOutlines {
    pub fn of(exec: &Exec, source: &Source, wanted: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let (topology, is_line) = (source.topology, source.geometry.kind_test(POLYLINE));
        let size = |primitive: usize| match source.returns(primitive) {
            true => topology.counts[primitive] - 1,
            false if is_line.is_some_and(|is_line| is_line(primitive)) => 0,
            false => topology.counts[primitive],
        };
        let primitives = exec.select(source.primitives(), |it| wanted(it) && size(it) >= 3)?;
        let count = |ring: usize| Ok(size(primitives[ring] as usize).into());
        let blocks = Blocks::new(exec, primitives.len(), size_of::<DVec2>(), "corners", count)?;
        let corners = blocks.collect(exec, |ring, corner| {
            source.corner(topology.starts[primitives[ring] as usize] as usize + corner).xz()
        })?;
        let holes = Holes::of(exec, source.geometry, &primitives);
        let holes = holes.map_err(|fault| fault.on_input("source"))?;
        Ok(Self { primitives, holes, blocks, corners })
    }

    pub fn len(&self) -> usize {
        self.primitives.len()
    }

    pub fn corners(&self, ring: usize) -> &[DVec2] {
        &self.corners[self.blocks.range(ring)]
    }

    /// Whether any is more than a line in plan.
    pub fn has_area(&self) -> bool {
        (0..self.len()).map(|ring| self.corners(ring)).any(|ring| {
            ring.windows(2).any(|edge| (edge[0] - ring[0]).perp_dot(edge[1] - ring[0]) != 0.0)
        })
    }

    /// [`Region::boundary`] of all that they cover.
    pub fn boundary(
        &self,
        exec: &Exec,
        nesting: Nesting,
        is_wanted: impl Fn(&Aabb) -> bool + Sync,
    ) -> Result<(Vec<Vec<DVec2>>, bool)> {
        let rings: Vec<_> = (0..self.len()).map(|ring| self.corners(ring)).collect();
        let (holes, is_even_odd) = (self.holes.as_ref(), nesting == Nesting::Holes);
        Region { rings: &rings, holes, is_even_odd }.boundary(exec, is_wanted)
    }

    /// The outline of a hole. An outline is its own.
    pub fn outline(&self, ring: usize) -> usize {
        self.holes.as_ref().map_or(ring, |holes| holes.outline(ring))
    }

    pub fn holes_in(&self, outline: usize) -> &[u32] {
        self.holes.as_ref().map_or(&[], |holes| holes.within(outline))
    }
}
