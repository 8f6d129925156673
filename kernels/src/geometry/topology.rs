//! Which points each primitive joins.

use std::ops::Range;

use super::Domain;
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::{Exec, Result, ensure};

/// The primitive attribute that gives a primitive's kind.
pub const PRIMTYPE: &str = "primtype";
/// The [`PRIMTYPE`] of a polygon.
pub const POLY: &str = "poly";
/// The [`PRIMTYPE`] of a polyline.
pub const POLYLINE: &str = "polyline";

/// Vertices that refer to points, and primitives that own ranges of vertices.
#[derive(Debug, Default)]
pub struct Topology {
    /// The point of each vertex.
    pub vertex_points: Buffer<u32>,
    /// The first vertex of each primitive.
    pub starts: Buffer<u32>,
    /// How many vertices each primitive has.
    pub counts: Buffer<u32>,
}

impl Topology {
    /// Primitives of `counts` vertices each, laid end to end.
    pub fn packed(exec: &Exec, vertex_points: Buffer<u32>, counts: Buffer<u32>) -> Result<Self> {
        let (mut starts, mut next) = (exec.buffer(counts.len())?, 0);
        for (start, count) in starts.iter_mut().zip(counts.iter()) {
            *start = next;
            next += count;
        }
        Ok(Self { vertex_points, starts, counts })
    }

    /// Primitives of `size` vertices each, laid end to end.
    pub fn regular(exec: &Exec, vertex_points: Buffer<u32>, size: u32) -> Result<Self> {
        let len = vertex_points.len() / size as usize;
        let starts = exec.collect(len, |primitive| primitive as u32 * size)?;
        Ok(Self { vertex_points, starts, counts: exec.filled(len, size)? })
    }

    /// A primitive round each block of points, which ends on the point that it starts on.
    pub fn closed_rings(exec: &Exec, rings: &Blocks) -> Result<Self> {
        let count = |ring: usize| rings.range(ring).len() as u32 + 1;
        let vertices =
            Blocks::new(exec, rings.len(), 4, "vertices", |ring| Ok(count(ring).into()))?;
        let [points] = vertices.fill(exec, |ring| {
            let ring = rings.range(ring);
            move |step| [(ring.start + if step == ring.len() { 0 } else { step }) as u32]
        })?;
        Self::packed(exec, points, exec.collect(rings.len(), count)?)
    }

    /// Refuses arrays from outside that do not describe primitives over `points` points.
    pub fn validate(&self, points: usize) -> Result<()> {
        let (starts, counts, vertices) =
            (self.starts.len(), self.counts.len(), self.vertex_points.len());
        ensure!(starts == counts, "there are {starts} primitive starts but {counts} vertex counts");
        for (vertex, &point) in self.vertex_points.iter().enumerate() {
            ensure!(
                (point as usize) < points,
                "vertex {vertex} refers to point {point} of {points}"
            );
        }
        for primitive in 0..starts {
            let end = self.vertices(primitive).end;
            ensure!(end <= vertices, "primitive {primitive} ends at vertex {end} of {vertices}");
        }
        Ok(())
    }

    /// The vertices of a primitive.
    #[inline]
    pub fn vertices(&self, primitive: usize) -> Range<usize> {
        let start = self.starts[primitive] as usize;
        start..start + self.counts[primitive] as usize
    }

    /// The element of a domain that one of a primitive's vertices takes its values from.
    #[inline]
    pub(crate) fn element(&self, domain: Domain, primitive: usize, vertex: usize) -> usize {
        match domain {
            Domain::Point => self.vertex_points[vertex] as usize,
            Domain::Vertex => vertex,
            Domain::Primitive => primitive,
            Domain::Detail => 0,
        }
    }

    /// The points of a primitive, one for each of its vertices.
    #[inline]
    pub fn points(&self, primitive: usize) -> &[u32] {
        &self.vertex_points[self.vertices(primitive)]
    }
}
