//! The stretches of polylines between their crossings.

use bytemuck::{Pod, Zeroable};

use super::Crossings;
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Topology};
use crate::memory::Buffer;
use crate::paths::sample::Chords;
use crate::paths::{Blocks, carry_by};
use crate::{Exec, Result};

/// The crossing at an end of a run that has no cut there.
const UNCUT: u32 = u32::MAX;

/// Consecutive kept points of a polyline, and the cuts before and after them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Run {
    line: u32,
    /// The step of the walk that its first kept point is at.
    first: u32,
    kept: u32,
    cuts: [u32; 2],
}

impl Run {
    fn len(&self) -> usize {
        self.kept as usize + self.cuts.iter().filter(|&&cut| cut != UNCUT).count()
    }
}

impl Crossings<'_> {
    fn count_runs(&self, line: usize) -> usize {
        let (crossings, line) = (self.by_line.range(line).len(), self.lines.get(line));
        let starts_kept = usize::from(self.keeps(line.points[0]));
        match line.is_closed() && crossings > 0 {
            true => crossings / 2,
            false => (crossings + starts_kept).div_ceil(2),
        }
    }

    /// A polyline's run of this rank. Crossings take turns to enter and leave.
    fn run(&self, line: usize, rank: usize) -> Run {
        let (crossings, polyline) = (self.by_line.range(line), self.lines.get(line));
        let (segments, steps) = (&self.segments[crossings.clone()], polyline.walk().len() as u32);
        let (count, starts_kept) = (segments.len(), self.keeps(polyline.points[0]));
        let ends = if polyline.is_closed() && count > 0 {
            // A run through the seam comes last, but one that begins just after it comes first.
            let first_entry = match starts_kept {
                false => 0,
                true if segments[count - 1] + 1 == steps => count - 1,
                true => 1,
            };
            [0, 1].map(|end| Some((first_entry + 2 * rank + end) % count))
        } else {
            let place = |end: usize| (2 * rank + end).checked_sub(starts_kept.into());
            [0, 1].map(|end| place(end).filter(|&place| place < count))
        };
        let first = ends[0].map_or(0, |entry| (segments[entry] + 1) % steps);
        let last = ends[1].map_or(steps - 1, |exit| segments[exit]);
        let kept = if last < first { steps - (first - last - 1) } else { last - first + 1 };
        let cuts = ends.map(|end| {
            let crossing = end.map(|place| crossings.start + place);
            crossing.filter(|&it| self.is_cut(it)).map_or(UNCUT, |it| it as u32)
        });
        Run { line: line as u32, first, kept, cuts }
    }
}

/// The kept stretches of some polylines, in order.
#[derive(Debug)]
pub struct Runs<'a> {
    crossings: &'a Crossings<'a>,
    runs: Buffer<Run>,
    /// The runs of each polyline.
    pub by_line: Blocks,
    /// The points of each run.
    pub blocks: Blocks,
}

impl<'a> Runs<'a> {
    /// The runs that have two or more points, and are not shorter than `min_length` by the
    /// `position` column of the `len` points.
    pub fn between(
        exec: &Exec,
        crossings: &'a Crossings<'a>,
        (position, len): (&Column, usize),
        min_length: f64,
    ) -> Result<Self> {
        let count = |line| Ok(crossings.count_runs(line) as f64);
        let by_line = Blocks::new(exec, crossings.lines.len(), size_of::<Run>(), "runs", count)?;
        let all = &*by_line.collect(exec, |line, rank| crossings.run(line, rank))?;
        let runs = Self::keeping(exec, crossings, all, &by_line, |run| all[run].len() >= 2)?;
        if min_length <= 0.0 {
            return Ok(runs);
        }
        let mut positions = Attributes::new(Domain::Point, len);
        positions.set(position.clone());
        let placed = runs.points(exec, &positions)?;
        let chords = Chords::through(exec, placed.columns()[0].vectors(), &runs.blocks)?;
        let is_short = |run| runs.length(&chords, run) < min_length;
        Self::keeping(exec, crossings, &runs.runs, &runs.by_line, |run| !is_short(run))
    }

    fn keeping(
        exec: &Exec,
        crossings: &'a Crossings<'a>,
        all: &[Run],
        by_line: &Blocks,
        keeps: impl Fn(usize) -> bool + Sync,
    ) -> Result<Self> {
        let survivors = &*exec.select(all.len(), keeps)?;
        let runs = exec.collect(survivors.len(), |run| all[survivors[run] as usize])?;
        let size = |run: usize| Ok(all[survivors[run] as usize].len() as f64);
        let blocks = Blocks::new(exec, runs.len(), size_of::<u32>(), "clipped points", size)?;
        Ok(Self { crossings, runs, by_line: by_line.over(exec, survivors)?, blocks })
    }

    /// Whether a run is all of a closed polyline.
    fn is_closed(&self, run: usize) -> bool {
        let line = self.runs[run].line as usize;
        self.crossings.by_line.range(line).is_empty() && self.crossings.lines.get(line).is_closed()
    }

    /// A run's length, given the chords through all of [`points`](Self::points).
    pub fn length(&self, chords: &Chords, run: usize) -> f64 {
        chords.length(self.blocks.range(run), self.is_closed(run))
    }

    /// A polyline through each run's points.
    pub fn polylines(&self, exec: &Exec) -> Result<Topology> {
        self.blocks.polylines(exec, |run| self.is_closed(run), |point| point as u32)
    }

    /// The attributes of each run's polyline, added to `target`. A link leads to the first run of
    /// the polyline that it led to, or is -1 if that has none.
    pub fn carry(&self, exec: &Exec, input: &Geometry, target: &mut Attributes) -> Result<()> {
        let lines = self.crossings.lines;
        let primitive = |line| lines.get(line).primitive;
        carry_by(exec, input, target, |column| {
            if !column.is_links() {
                return self.by_line.spread_column(exec, column, primitive);
            }
            let links = column.planes()[0].words();
            let followed = self.by_line.repeat(exec, |line| {
                let link = links.get(primitive(line)).cast_signed();
                let Ok(linked) = usize::try_from(link) else { return link };
                let first = lines.line_of(linked).and_then(|line| self.by_line.range(line).next());
                first.map_or(-1, |run| run as i32)
            })?;
            Ok(column.with_planes([followed]).into_links(self.runs.len()))
        })
    }

    /// The points of each run in turn, with the columns of the `input` points.
    pub fn points(&self, exec: &Exec, input: &Attributes) -> Result<Attributes> {
        // Cuts are numbered after the input's points.
        let (first_cut, crossings) = (input.len() as u32, self.crossings.segments.len());
        exec.admit_indices(input.len() as f64 + crossings as f64, "points and cuts")?;
        let [sources] = self.blocks.fill(exec, |run| {
            let Run { line, first, kept, cuts: [before, after] } = self.runs[run];
            let walk = self.crossings.lines.get(line as usize).walk();
            move |rank| match rank.checked_sub((before != UNCUT).into()) {
                None => [first_cut + before],
                Some(step) if step == kept as usize => [first_cut + after],
                Some(step) => {
                    let step = first as usize + step;
                    [walk[step.checked_sub(walk.len()).unwrap_or(step)]]
                }
            }
        })?;
        let sources = &*sources;
        if crossings == 0 {
            return input.gather(exec, sources);
        }
        exec.admit_result(sources.len() as f64 * input.bytes_each() as f64)?;
        let cuts = self.crossings.points(exec, input)?;
        let plane = |(own, cut): (&Plane, &Plane)| {
            if own.as_uniform().is_some() && own.as_uniform() == cut.as_uniform() {
                return Ok(own.clone());
            }
            let (own, cut) = (own.words(), cut.words());
            let word = |point: usize| match sources[point].checked_sub(first_cut) {
                None => own.get(sources[point] as usize),
                Some(crossing) => cut.get(crossing as usize),
            };
            exec.collect(sources.len(), word).map(Plane::from)
        };
        input.map(sources.len(), |column| {
            let planes = column.planes().iter().zip(cuts.require(column.name())?.planes());
            Ok(column.with_planes(planes.map(plane).collect::<Result<Vec<_>>>()?))
        })
    }
}
