//! The nearest place on a source's paths to each point, and what is there.

use glam::{DVec3, Vec3Swizzles};

use super::index::Index;
use super::queries::{Measure, Queries};
use super::segments::{Hit, Segments, place, share};
use super::source::{Edge, Source};
use crate::crop::{line_of, start_arc};
use crate::geometry::{Attributes, Column, Domain, Geometry, Numbers, Plane, Type};
use crate::memory::Buffer;
use crate::spatial::MISS;
use crate::{Exec, Result};

/// The points that have a path within their limit. Each reading has one value for each of these
/// *hits*. A face counts as the path round it.
pub struct NearestPaths<'a> {
    source: Source<'a>,
    measure: Measure,
    queries: Queries<'a>,
    edges: Buffer<Edge>,
    hits: Buffer<Hit>,
}

impl<'a> NearestPaths<'a> {
    /// A limit of 0 is none. Of two places equally near, the one that is earlier in the source wins.
    pub fn find(
        exec: &Exec,
        points: &'a Attributes,
        source: &'a Geometry,
        measure: Measure,
        limits: Numbers<'a>,
    ) -> Result<Self> {
        let (source, queries) =
            (Source::of(exec, source)?, Queries::new(exec, points, measure, limits)?);
        let edges = source.edges(exec, measure, None, |_| true)?;
        let ends = |edge: usize| source.ends(edges[edge]).map(|end| measure.flatten(end));
        let segments = Segments::near(exec, &queries, edges.len(), ends)?;
        let hits = Index::new(exec, segments)?.nearest(exec, &queries, |_| true)?;
        Ok(Self { source, measure, queries, edges, hits })
    }

    /// Whether the source has any path, however far away.
    pub fn has_paths(&self) -> bool {
        !self.edges.is_empty()
    }

    /// For each point, the number of its hit or [`MISS`], unless there is no hit at all.
    pub fn picks(&self, exec: &Exec) -> Result<Option<Buffer<u32>>> {
        if self.hits.is_empty() {
            return Ok(None);
        }
        let mut picks = exec.filled(self.queries.len, MISS)?;
        let slots = &mut *picks;
        self.hits.iter().zip(0..).for_each(|(hit, number)| slots[hit.query as usize] = number);
        Ok(Some(picks))
    }

    /// The edge that a hit is on, and how far along it.
    #[inline]
    fn locate(&self, hit: usize) -> (Edge, f64) {
        let Hit { query, segment, .. } = self.hits[hit];
        let edge = self.edges[segment as usize];
        let ends = self.source.ends(edge).map(|end| self.measure.flatten(end));
        (edge, share(ends, self.queries.get(query as usize)))
    }

    /// How far each is from its path.
    pub fn distances(&self, exec: &Exec) -> Result<[Plane; 1]> {
        exec.planes(self.hits.len(), |hit| [self.hits[hit].distance as f32])
    }

    /// The nearest places.
    pub fn positions(&self, exec: &Exec) -> Result<[Plane; 3]> {
        exec.planes(self.hits.len(), |hit| {
            let (edge, share) = self.locate(hit);
            place(self.source.ends(edge), share).as_vec3().to_array()
        })
    }

    /// The unit direction of the segment there.
    pub fn tangents(&self, exec: &Exec) -> Result<[Plane; 3]> {
        exec.planes(self.hits.len(), |hit| {
            self.along(self.hits[hit].segment as usize).normalize_or_zero().as_vec3().to_array()
        })
    }

    fn along(&self, edge: usize) -> DVec3 {
        let [from, to] = self.source.ends(self.edges[edge]);
        to - from
    }

    /// 1 on the right of the path or on it, and -1 on its left.
    pub fn sides(&self, exec: &Exec) -> Result<[Plane; 1]> {
        let heading = |edge: usize| self.along(edge).xz().normalize_or_zero();
        exec.planes(self.hits.len(), |hit| {
            let ((edge, share), Hit { query, segment, .. }) = (self.locate(hit), self.hits[hit]);
            let offset = self.queries.get(query as usize) - place(self.source.ends(edge), share);
            // Beyond a sharp corner, either segment alone can give the wrong side.
            let other = (share == 0.0 || share == 1.0)
                .then(|| self.neighbour(segment as usize, share == 1.0))
                .flatten();
            let own = heading(segment as usize);
            let both = other.and_then(|other| (own + heading(other)).try_normalize());
            [if both.unwrap_or(own).perp_dot(offset.xz()) < 0.0 { -1.0_f32 } else { 1.0 }]
        })
    }

    /// The edge after or before another on its path.
    fn neighbour(&self, edge: usize, is_after: bool) -> Option<usize> {
        let primitive = self.edges[edge].primitive;
        let next = if is_after { edge + 1 } else { edge.wrapping_sub(1) };
        if self.edges.get(next).is_some_and(|it| it.primitive == primitive) {
            return Some(next);
        }
        // A loop that a crop has cut goes on from its last run to its first.
        let line_of = line_of(self.source.geometry);
        let line = line_of(primitive);
        let first = self.edges.partition_point(|it| line_of(it.primitive) < line);
        let last = self.edges.partition_point(|it| line_of(it.primitive) <= line).checked_sub(1)?;
        let ([start, end], source) = ([*self.edges.get(first)?, self.edges[last]], &self.source);
        let is_closed = match start.primitive == end.primitive {
            true => source.face_test()(primitive as usize) || source.returns(primitive as usize),
            false => source.ends(start)[0].xz() == source.ends(end)[1].xz(),
        };
        is_closed.then_some(if is_after { first } else { last })
    }

    /// The distance in space along the path from its start.
    pub fn arcs(&self, exec: &Exec) -> Result<[Plane; 1]> {
        let (source, start_arc) = (&self.source, start_arc(self.source.geometry));
        let len = if self.hits.is_empty() { 0 } else { self.edges.len() };
        let (mut starts, mut primitive, mut vertex, mut arc) = (exec.buffer(len)?, MISS, 0, 0.0);
        for (start, edge) in starts.iter_mut().zip(self.edges.iter()) {
            if edge.primitive != primitive {
                primitive = edge.primitive;
                (vertex, arc) = (
                    source.topology.starts[primitive as usize] as usize,
                    start_arc(primitive as usize),
                );
            }
            while vertex < edge.vertices[0] as usize {
                arc += source.corner(vertex).distance(source.corner(vertex + 1));
                vertex += 1;
            }
            *start = arc;
        }
        exec.planes(self.hits.len(), |hit| {
            let edge = self.hits[hit].segment as usize;
            [(starts[edge] + self.locate(hit).1 * self.along(edge).length()) as f32]
        })
    }

    /// A column of the source's points, vertices or primitives there. Floats are interpolated, and
    /// the rest come from the nearer end.
    pub fn read(&self, exec: &Exec, column: &Column, domain: Domain) -> Result<Column> {
        let between = |hit: usize| {
            let (edge, share) = self.locate(hit);
            let element = |vertex: u32| match domain {
                Domain::Point => self.source.point(vertex as usize),
                Domain::Vertex => vertex as usize,
                Domain::Primitive => edge.primitive as usize,
                Domain::Detail => 0,
            };
            (edge.vertices.map(element), share)
        };
        if column.ty() != Type::F32 {
            let nearer = exec.collect(self.hits.len(), |hit| {
                let (ends, share) = between(hit);
                ends[usize::from(share > 0.5)] as u32
            })?;
            return column.gather(exec, &nearer);
        }
        let planes = (0..column.width()).map(|component| {
            let numbers = column.numbers(component);
            exec.collect(self.hits.len(), |hit| {
                let (ends, share) = between(hit);
                let [from, to] = ends.map(|end| numbers.get(end));
                match share {
                    _ if share == 0.0 || from == to => from as f32,
                    1.0 => to as f32,
                    _ => (from * (1.0 - share) + to * share) as f32,
                }
            })
        });
        Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
    }
}
