//! Which primitives are polylines, and the points along each.

use crate::geometry::{Domain, Geometry, POLYLINE, PRIMTYPE, Topology, Type};
use crate::memory::Buffer;
use crate::{Exec, Result, ensure};

/// A primitive of two or more vertices.
#[derive(Clone, Copy, Debug)]
pub struct Polyline<'a> {
    /// Its index among all the primitives.
    pub primitive: usize,
    /// The point of each vertex.
    pub points: &'a [u32],
}

impl<'a> Polyline<'a> {
    /// Whether it ends on the point that it starts on. Positions do not count.
    #[inline]
    pub fn is_closed(self) -> bool {
        self.points.first() == self.points.last()
    }

    /// Its points, without the repeat that closes it.
    #[inline]
    pub fn walk(self) -> &'a [u32] {
        &self.points[..self.points.len() - usize::from(self.is_closed())]
    }

    /// The number of its segments.
    #[inline]
    pub fn segments(self) -> usize {
        self.points.len() - 1
    }

    /// The steps of the walk before and after `step`. An open polyline's ends stand in for their own
    /// missing neighbours.
    #[inline]
    pub fn neighbours(self, step: usize) -> (usize, usize) {
        let last = self.walk().len() - 1;
        let (before_first, after_last) = if self.is_closed() { (last, 0) } else { (0, last) };
        (
            step.checked_sub(1).unwrap_or(before_first),
            if step < last { step + 1 } else { after_last },
        )
    }
}

/// A geometry's polylines in primitive order. A polyline's place in this list is its *line* number.
#[derive(Debug)]
pub struct Polylines<'a> {
    primitives: Buffer<u32>,
    vertex_points: &'a [u32],
    starts: &'a [u32],
    counts: &'a [u32],
}

impl<'a> Polylines<'a> {
    /// The polylines of a geometry, which may have none.
    pub fn of(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let topology = geometry.topology();
        let Some(kinds) = geometry[Domain::Primitive].get(PRIMTYPE) else {
            return Self::untyped(exec, topology);
        };
        ensure!(
            kinds.ty() == Type::String || topology.counts.iter().all(|&count| count < 2),
            "primitive attribute {PRIMTYPE:?} is {}, but must be a string",
            kinds.shape()
        );
        let polyline = kinds.strings().and_then(|table| table.find(POLYLINE));
        let kinds = kinds.planes()[0].words();
        Self::matching(exec, topology, |primitive| Some(kinds.get(primitive)) == polyline)
    }

    /// The polylines of a geometry, or a refusal if it has none.
    pub fn required(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let lines = Self::of(exec, geometry)?;
        ensure!(
            !lines.is_empty(),
            "the input has no polyline (points: {}, primitives: {}); make one with \
             pointsToPath, and set topology to \"keep\" on any filter after that",
            geometry.points().len(),
            lines.counts.len()
        );
        Ok(lines)
    }

    /// [`required`](Self::required), but an [emptied](Geometry::is_emptied) geometry is not refused.
    pub fn unless_empty(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        match geometry.is_emptied() {
            true => Self::of(exec, geometry),
            false => Self::required(exec, geometry),
        }
    }

    /// Every primitive of two or more vertices.
    pub fn untyped(exec: &Exec, topology: &'a Topology) -> Result<Self> {
        Self::matching(exec, topology, |_| true)
    }

    fn matching(
        exec: &Exec,
        topology: &'a Topology,
        is_polyline: impl Fn(usize) -> bool + Sync,
    ) -> Result<Self> {
        let counts = &*topology.counts;
        let primitives = exec.select(counts.len(), |p| counts[p] >= 2 && is_polyline(p))?;
        let (vertex_points, starts) = (&*topology.vertex_points, &*topology.starts);
        Ok(Self { primitives, vertex_points, starts, counts })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.primitives.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.primitives.is_empty()
    }

    /// The primitive index of each, ascending.
    pub fn primitives(&self) -> &[u32] {
        &self.primitives
    }

    /// One polyline, by its line number.
    #[inline]
    pub fn get(&self, line: usize) -> Polyline<'a> {
        let primitive = self.primitives[line] as usize;
        let (start, count) = (self.starts[primitive] as usize, self.counts[primitive] as usize);
        Polyline { primitive, points: &self.vertex_points[start..start + count] }
    }

    /// Each polyline in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Polyline<'a>> {
        (0..self.len()).map(|line| self.get(line))
    }

    /// The line number of a primitive, if it is a polyline.
    #[inline]
    pub fn line_of(&self, primitive: usize) -> Option<usize> {
        match self.len() == self.counts.len() {
            true => (primitive < self.len()).then_some(primitive),
            false => self.primitives.binary_search_by_key(&primitive, |&p| p as usize).ok(),
        }
    }
}
