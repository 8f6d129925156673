//! Samples that keep the corners of polylines, and divide each stretch between them.

use super::corners::Joints;
use super::sample::{SAMPLE_BYTES, Samples};
use super::stations::Spread;
use super::{Blend, Blocks, Corners, Curve, Place, Stations};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The part of a polyline from a corner or its start to the next corner or its end.
struct Stretch<'a> {
    curve: Curve<'a>,
    /// The vertex that it starts on.
    first: usize,
    length: f64,
    spread: Spread,
    /// The samples that the spread gives it, with the one on its end.
    spaced: f64,
    is_ring: bool,
    /// Whether it starts on a corner, and whether the spread starts later than that.
    starts_on_corner: bool,
    adds_corner: bool,
    /// Whether the last of the spread is the next stretch's first.
    shares_end: bool,
}

impl Stretch<'_> {
    fn count(&self) -> f64 {
        self.spaced + f64::from(self.adds_corner) - f64::from(self.shares_end)
    }

    /// A sample's place and arc position.
    fn sample(&self, cursor: &mut usize, rank: usize) -> (Place, f64) {
        let (curve, start) = (&self.curve, self.curve.arc(self.first));
        if rank == 0 && self.starts_on_corner {
            return (Place { segment: self.first, fraction: 0.0 }, start);
        }
        let (rank, count) = (rank - usize::from(self.adds_corner), self.spaced as usize);
        let mut arc = start + self.spread.arc(self.length, self.is_ring, rank, count);
        if curve.line.is_closed() && arc >= curve.length() && self.starts_on_corner {
            arc -= curve.length();
        }
        (curve.advance(cursor, arc), arc)
    }
}

/// The places of the samples on polylines with corners. One that has none is sampled as a whole,
/// and a closed one that has some starts on the first.
#[derive(Debug)]
pub struct CornerStations<'a> {
    stations: &'a Stations<'a>,
    /// The segments that leave a corner or the start of an open polyline, in a block for each.
    starts: Buffer<u32>,
    starts_by_line: Blocks,
    /// The stretches of each polyline.
    by_line: Blocks,
}

impl<'a> CornerStations<'a> {
    /// Parts the polylines of the `stations` at their corners.
    pub fn new(exec: &Exec, stations: &'a Stations<'a>, corners: Corners) -> Result<Self> {
        let (table, segments) = (stations.table, stations.table.segments());
        let joints = &*corners.joints(exec, table)?;
        let starts = exec.select(joints.len(), |segment| {
            let Joints { live, neighbours: [before, _] } = joints[segment];
            before == Joints::NONE
                && live as usize == segment - segments.range(segments.owner(segment)).start
        })?;
        let starts_by_line = segments.over(exec, &starts)?;
        let count = |line| Ok(starts_by_line.range(line).len().max(1) as f64);
        let by_line = Blocks::new(exec, segments.len(), 4, "stretches", count)?;
        Ok(Self { stations, starts, starts_by_line, by_line })
    }

    fn get(&self, stretch: usize) -> Result<Stretch<'_>> {
        let (stations, line) = (self.stations, self.by_line.owner(stretch));
        let (curve, rank) = (stations.table.curve(line), stretch - self.by_line.range(line).start);
        let (starts, is_closed) =
            (&self.starts[self.starts_by_line.range(line)], curve.line.is_closed());
        if starts.len() <= usize::from(!is_closed) {
            return Ok(Stretch {
                curve,
                first: 0,
                length: curve.length(),
                spread: stations.spread(line, &curve),
                spaced: stations.count(line)?,
                is_ring: is_closed,
                starts_on_corner: false,
                adds_corner: false,
                shares_end: false,
            });
        }
        let vertex = |start: u32| start as usize - stations.table.segments().range(line).start;
        let end = match starts.get(rank + 1) {
            Some(&next) => curve.arc(vertex(next)),
            None => curve.length() + curve.arc(vertex(starts[0])),
        };
        let first = vertex(starts[rank]);
        let length = end - curve.arc(first);
        stations.check_spacing(&curve)?;
        let spread = match stations.spread_over(line, &curve, length, false) {
            Spread::Divided(steps) => Spread::Divided(steps.max(1.0)),
            spread => spread,
        };
        // A ring needs three steps. Of two stretches, the longer takes the third.
        let spread = match *starts {
            [_] if is_closed => stations.raised(spread, 3.0),
            [from, to] if is_closed => {
                let between = curve.arc(vertex(to)) - curve.arc(vertex(from));
                let longer = usize::from(2.0 * between < curve.length());
                stations.raised(spread, if rank == longer { 2.0 } else { 1.0 })
            }
            _ => spread,
        };
        let has_gap = stations.has_gap(line, spread, length);
        let starts_on_corner = is_closed || rank > 0;
        Ok(Stretch {
            curve,
            first,
            length,
            spread,
            spaced: spread.steps(length).max(f64::from(!has_gap)) + 1.0,
            is_ring: false,
            starts_on_corner,
            adds_corner: starts_on_corner && has_gap,
            shares_end: (is_closed || rank + 1 < starts.len()) && !has_gap,
        })
    }

    /// The longest step of any of a polyline's stretches.
    pub fn step(&self, line: usize) -> f64 {
        let stretches = self.by_line.range(line).filter_map(|stretch| self.get(stretch).ok());
        stretches.map(|stretch| stretch.spread.step(stretch.length)).fold(0.0, f64::max)
    }

    /// The samples, a block of them for each polyline, and their places between its points.
    pub fn resample(&self, exec: &Exec) -> Result<(Samples, Blocks, Buffer<Blend>)> {
        let count = |stretch| Ok(self.get(stretch)?.count());
        let blocks = Blocks::new(exec, self.by_line.total(), SAMPLE_BYTES, "samples", count)?;
        let by_line = blocks.grouped(exec, &self.by_line)?;
        for line in 0..by_line.len() {
            self.stations.check_count(line, by_line.range(line).len() as f64)?;
        }
        // Counting has already refused any stretch that cannot be made.
        let samples = |stretch| {
            let (stretch, mut cursor) = (self.get(stretch).ok(), 0);
            move |rank| stretch.as_ref().map(|it| (it.curve, it.sample(&mut cursor, rank)))
        };
        let rows = blocks.fill(exec, |stretch| {
            let mut sample = samples(stretch);
            move |rank| {
                sample(rank)
                    .map_or([0.0; 7], |(curve, (place, arc))| Samples::on(&curve, place, arc))
            }
        })?;
        let [blends] = blocks.fill(exec, |stretch| {
            let mut sample = samples(stretch);
            move |rank| {
                [sample(rank)
                    .map(|(curve, (place, _))| Blend::on(curve.line, place))
                    .unwrap_or_default()]
            }
        })?;
        Ok((Samples::from_rows(rows), by_line, blends))
    }
}
