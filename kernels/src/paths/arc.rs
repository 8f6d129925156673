//! The arc-length table, and finding a place on it.

use glam::DVec3;

use super::{Blocks, Polyline, Polylines};
use crate::geometry::{Geometry, Vectors};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The straight piece between two vertices.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Where it begins.
    pub start: DVec3,
    /// From there to where it ends.
    pub delta: DVec3,
}

impl Segment {
    /// The segment that leaves vertex `index` of a polyline.
    #[inline(always)]
    pub fn of(line: Polyline, positions: &Vectors, index: usize) -> Self {
        let start = positions.get(line.points[index] as usize);
        Self { start, delta: positions.get(line.points[index + 1] as usize) - start }
    }

    /// Its length, which need not equal the difference of the arcs at its ends.
    #[inline(always)]
    pub fn length(self) -> f64 {
        self.delta.length()
    }

    /// The position a fraction of the way along.
    #[inline(always)]
    pub fn at(self, fraction: f64) -> DVec3 {
        self.start + self.delta * fraction
    }

    /// `delta / length`, unless it has no length.
    #[inline(always)]
    pub fn direction(self) -> Option<DVec3> {
        let length = self.length();
        (length > 0.0).then(|| self.delta / length)
    }

    /// `delta * (1 / length)`, unless it has no length. Its last bit may not be
    /// [`direction`](Self::direction)'s.
    #[inline(always)]
    pub fn heading(self) -> Option<DVec3> {
        let length = self.length();
        (length > 0.0).then(|| self.delta * (1.0 / length))
    }
}

/// A place on a polyline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The segment that it is on. A vertex belongs to the segment that leaves it.
    pub segment: usize,
    /// How far along that segment, at most 1.
    pub fraction: f64,
}

impl Place {
    /// The place at `arc`, given the arc at each segment's end. The search widens from `near`.
    #[inline(always)]
    pub(super) fn find(ends: &[f64], arc: f64, near: usize) -> Self {
        let is_there = |j: usize| ends[j] > arc && (j == 0 || ends[j - 1] <= arc);
        let segment = match near {
            _ if is_there(near) => near,
            _ if near + 1 < ends.len() && is_there(near + 1) => near + 1,
            _ => gallop(ends, arc, near),
        };
        Self::on(ends, arc, segment)
    }

    #[inline(always)]
    pub(super) fn on(ends: &[f64], arc: f64, segment: usize) -> Self {
        let start = if segment == 0 { 0.0 } else { ends[segment - 1] };
        let width = ends[segment] - start;
        let fraction = if width > 0.0 { (arc - start) / width } else { 0.0 };
        Self { segment, fraction: if fraction > 1.0 { 1.0 } else { fraction } }
    }
}

/// The lowest segment that ends past `arc`, or the last. Ends ascend until they turn NaN.
fn gallop(ends: &[f64], arc: f64, near: usize) -> usize {
    let passed = |end: &f64| *end <= arc;
    let (mut low, mut high, mut stride) = (near, near, 1);
    while high < ends.len() && passed(&ends[high]) {
        (low, high, stride) = (high + 1, ends.len().min(high + stride), stride * 2);
    }
    while low > 0 && !passed(&ends[low - 1]) {
        (high, low, stride) = (low - 1, low.saturating_sub(stride), stride * 2);
    }
    let first = low + ends[low..high].partition_point(passed);
    if ends.get(first).is_some_and(|&end| end > arc) { first } else { ends.len() - 1 }
}

/// One measured polyline.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a> {
    /// Its primitive and points.
    pub line: Polyline<'a>,
    positions: &'a Vectors<'a>,
    ends: &'a [f64],
}

impl Curve<'_> {
    /// Its whole length.
    #[inline]
    pub fn length(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }

    /// The arc from its start to a vertex.
    #[inline]
    pub fn arc(&self, vertex: usize) -> f64 {
        if vertex == 0 { 0.0 } else { self.ends[vertex - 1] }
    }

    /// The segment that leaves a vertex.
    #[inline(always)]
    pub fn segment(&self, index: usize) -> Segment {
        Segment::of(self.line, self.positions, index)
    }

    /// The place at an arc position. Past the end, or at NaN, it is on the last segment.
    #[inline]
    pub fn locate(&self, arc: f64) -> Place {
        let even = (arc / self.length() * self.ends.len() as f64) as usize;
        self.locate_near(arc, even.min(self.ends.len() - 1))
    }

    /// [`locate`](Self::locate), at its quickest if the place is on or just after segment `near`.
    #[inline(always)]
    pub fn locate_near(&self, arc: f64, near: usize) -> Place {
        Place::find(self.ends, arc, near)
    }

    /// The place at an arc position, for callers that go along the curve: `cursor` remembers the
    /// last segment.
    #[inline(always)]
    pub fn advance(&self, cursor: &mut usize, arc: f64) -> Place {
        let place = self.locate_near(arc, *cursor);
        *cursor = place.segment;
        place
    }

    /// An arc position held within the curve's ends. NaN stays NaN.
    #[inline(always)]
    pub fn clamp(&self, arc: f64) -> f64 {
        match arc {
            _ if arc < 0.0 => 0.0,
            _ if arc > self.length() => self.length(),
            _ => arc,
        }
    }

    /// The position of a place.
    #[inline(always)]
    pub fn position(&self, place: Place) -> DVec3 {
        self.segment(place.segment).at(place.fraction)
    }
}

/// The arc length at every vertex of some polylines.
#[derive(Debug)]
pub struct ArcTable<'a> {
    lines: Polylines<'a>,
    positions: Vectors<'a>,
    segments: Blocks,
    /// For each segment, the arc from its polyline's start to its own end.
    ends: Buffer<f64>,
}

impl<'a> ArcTable<'a> {
    /// Measures a geometry by its f32 `P`. Refuses one that has no polyline.
    pub fn of(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let lines = Polylines::required(exec, geometry)?;
        Self::new(exec, lines, geometry.points().require_f32("P", 3)?.vectors())
    }

    /// [`of`](Self::of), but an [emptied](Geometry::is_emptied) geometry is not refused.
    pub fn of_possibly_empty(exec: &Exec, geometry: &'a Geometry) -> Result<Self> {
        let lines = Polylines::unless_empty(exec, geometry)?;
        Self::new(exec, lines, geometry.points().require_f32("P", 3)?.vectors())
    }

    /// Measures polylines over any positions.
    pub fn new(exec: &Exec, lines: Polylines<'a>, positions: Vectors<'a>) -> Result<Self> {
        let (segments, mut ends) = segment_lengths(exec, &lines, &positions)?;
        segments.for_each(exec, &mut ends, |_, lengths| {
            accumulate(lengths);
            Ok(())
        })?;
        Ok(Self { lines, positions, segments, ends })
    }

    /// The polylines.
    pub fn lines(&self) -> &Polylines<'a> {
        &self.lines
    }

    /// The positions of all points.
    pub fn positions(&self) -> &Vectors<'a> {
        &self.positions
    }

    /// The segments of all polylines, a block for each.
    pub fn segments(&self) -> &Blocks {
        &self.segments
    }

    /// One polyline, by its line number.
    #[inline]
    pub fn curve(&self, line: usize) -> Curve<'_> {
        let ends = &self.ends[self.segments.range(line)];
        Curve { line: self.lines.get(line), positions: &self.positions, ends }
    }

    /// Each polyline in turn.
    pub fn curves(&self) -> impl ExactSizeIterator<Item = Curve<'_>> {
        (0..self.lines.len()).map(|line| self.curve(line))
    }
}

/// The length of every segment, in a block for each polyline.
pub(super) fn segment_lengths(
    exec: &Exec,
    lines: &Polylines,
    positions: &Vectors,
) -> Result<(Blocks, Buffer<f64>)> {
    let count = |line| Ok(lines.get(line).segments() as f64);
    let segments = Blocks::new(exec, lines.len(), size_of::<f64>(), "segments", count)?;
    let [lengths] = segments.fill(exec, |line| {
        let line = lines.get(line);
        move |index| [Segment::of(line, positions, index).length()]
    })?;
    Ok((segments, lengths))
}

/// Turns lengths into their running sum. Its order fixes its bits, so one thread takes it whole.
pub(super) fn accumulate(lengths: &mut [f64]) {
    let mut sum = 0.0;
    for length in lengths {
        sum += *length;
        *length = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_hint_finds_the_lowest_segment_that_ends_past_the_arc() {
        let (nan, inf) = (f64::NAN, f64::INFINITY);
        let tables: [&[f64]; 4] = [
            &[0.0, 1.0, 1.0, 1.0, 2.5, 3.0, 4.0, 5.0, 6.0, 6.5, 7.0, 7.0],
            &[1.0, 2.0, inf, inf, nan, nan],
            &[1.0, 3.0, nan, nan],
            &[0.0],
        ];
        for ends in tables {
            for arc in (-1..17).map(|half| f64::from(half) * 0.5).chain([nan, inf]) {
                let lowest = ends.iter().position(|&end| end > arc).unwrap_or(ends.len() - 1);
                for near in 0..ends.len() {
                    assert_eq!(Place::find(ends, arc, near).segment, lowest, "{arc} in {ends:?}");
                }
            }
        }
    }
}
