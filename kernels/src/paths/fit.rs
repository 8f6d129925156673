//! Splitting walks into runs where the arc jumps, and fitting a straight line over each run.

use bytemuck::{Pod, Zeroable};

use super::{ArcTable, Blocks, Curve, Route, Visits, settle};
use crate::geometry::{Numbers, Plane, Word};
use crate::memory::Buffer;
use crate::{Exec, Result, ensure};

/// How walks are split into runs.
#[derive(Clone, Copy, Debug)]
pub struct Splitting<'a> {
    /// Each point's arc, in place of the measured one.
    pub arcs: Option<Numbers<'a>>,
    /// For each primitive, the least jump in arc that starts a run.
    pub gap: Numbers<'a>,
    /// For each primitive, the arc of one lap, or 0 for its measured length.
    pub period: Numbers<'a>,
    /// Whether a run may cross a closed polyline's seam.
    pub wrap: bool,
}

/// A run and the least-squares line through its finite values, by arc from its first member.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Fit {
    /// The line's rise over a unit of arc.
    pub slope: f32,
    /// The line's value at the first member.
    pub intercept: f32,
    /// The furthest that a value is from the line.
    pub residual: f32,
    /// The arc from the first member to the last.
    pub span: f32,
    /// The arc of the first member.
    pub start: f32,
    /// How many members have a finite value.
    pub count: i32,
}

/// The runs of all polylines, each with its fit.
#[derive(Debug)]
pub struct Runs {
    visits: Visits,
    members: Blocks,
    fits: Buffer<Fit>,
}

impl Splitting<'_> {
    #[inline(always)]
    fn arc(&self, curve: &Curve, step: usize) -> f64 {
        self.arcs.map_or_else(|| curve.arc(step), |arcs| arcs.get(curve.line.points[step] as usize))
    }

    fn lap(&self, curve: &Curve) -> f64 {
        let period = self.period.get(curve.line.primitive);
        if period == 0.0 { curve.length() } else { period }
    }

    /// Checks a polyline, and gives the step of its walk that its first run starts on.
    fn first_step(&self, curve: &Curve) -> Result<usize> {
        let (primitive, walk) = (curve.line.primitive, curve.line.walk());
        let gap = self.gap.get(primitive);
        ensure!(gap > 0.0, "\"gap\" is {gap} on polyline {primitive}, but must be above 0");
        let mut previous = f64::NEG_INFINITY;
        for (step, point) in walk.iter().enumerate() {
            let arc = self.arc(curve, step);
            ensure!(arc.is_finite(), "the arc is {arc} at point {point} of polyline {primitive}");
            ensure!(
                arc >= previous,
                "the arc falls from {previous} to {arc} at point {point} of polyline {primitive}; \
                 order the path by it"
            );
            previous = arc;
        }
        if !(self.wrap && curve.line.is_closed()) {
            return Ok(0);
        }
        ensure!(
            self.arcs.is_none() || self.period.get(primitive) != 0.0,
            "closed polyline {primitive} needs a \"period\" in the units of \"arcAttr\"; set it, or \
             turn \"wrap\" off"
        );
        let (lap, first) = (self.lap(curve), self.arc(curve, 0));
        ensure!(lap > 0.0, "one lap of closed polyline {primitive} is {lap}, but must be above 0");
        let seam = (first + lap) - previous;
        ensure!(
            seam >= 0.0,
            "the arcs of closed polyline {primitive} run from {first} to {previous}, which is more \
             than one lap of {lap}; raise \"period\""
        );
        let jump = |step| match step {
            0 => seam,
            _ => self.arc(curve, step) - self.arc(curve, step - 1),
        };
        Ok((0..walk.len()).find(|&step| jump(step) >= gap).unwrap_or(0))
    }

    /// Splits every polyline and fits the points' `values` over each run.
    pub fn fit(
        &self,
        exec: &Exec,
        table: &ArcTable,
        point_count: usize,
        values: Numbers,
    ) -> Result<Runs> {
        let firsts = table.segments().map(exec, |line| self.first_step(&table.curve(line)))?;
        let route = |line: usize| Route { backward: false, rotation: firsts[line] };
        let visits = Visits::routed(exec, table.lines(), point_count, route)?;
        let (walks, points) = (visits.blocks(), visits.points());
        // A visit's own arc, and that arc counted on past the seam.
        let [arcs, unwrapped] = walks.fill(exec, |line| {
            let (curve, first) = (table.curve(line), firsts[line]);
            let (steps, lap) = (curve.line.walk().len(), self.lap(&curve));
            move |rank| match (first + rank).checked_sub(steps) {
                None => [self.arc(&curve, first + rank); 2],
                Some(step) => [self.arc(&curve, step), self.arc(&curve, step) + lap],
            }
        })?;
        let (arcs, unwrapped) = (&*arcs, &*unwrapped);
        let [is_start] = walks.fill(exec, |line| {
            let (gap, arcs) =
                (self.gap.get(table.lines().get(line).primitive), &unwrapped[walks.range(line)]);
            move |rank| [u8::from(rank == 0 || arcs[rank] - arcs[rank - 1] >= gap)]
        })?;
        let is_start = &*is_start;
        let starts = exec.select(is_start.len(), |visit| is_start[visit] != 0)?;
        let members = Blocks::starting_at(exec, &starts, points.len())?;
        let fits = members.map(exec, |run| {
            let run = members.range(run);
            Ok(Fit::of(arcs[run.start], &unwrapped[run.clone()], &points[run], values))
        })?;
        Ok(Runs { visits, members, fits })
    }
}

impl Fit {
    fn of(start: f64, arcs: &[f64], points: &[u32], values: Numbers) -> Self {
        let pair = |(arc, &point): (&f64, &u32)| (arc - arcs[0], values.get(point as usize));
        let fitted = || arcs.iter().zip(points).map(pair).filter(|(_, value)| value.is_finite());
        let (count, arc_sum, value_sum) =
            fitted().fold((0, 0.0, 0.0), |(n, xs, vs), (x, v)| (n + 1_u32, xs + x, vs + v));
        let (start, span) = (start as f32, (arcs[arcs.len() - 1] - arcs[0]) as f32);
        if count == 0 {
            return Self { start, span, ..Self::zeroed() };
        }
        let (mean_arc, mean_value) = (arc_sum / f64::from(count), value_sum / f64::from(count));
        let (covariance, variance) = fitted().fold((0.0, 0.0), |(covariance, variance), (x, v)| {
            let off = x - mean_arc;
            (covariance + off * (v - mean_value), variance + off * off)
        });
        let slope = if variance > 0.0 { covariance / variance } else { 0.0 };
        let intercept = mean_value - slope * mean_arc;
        let misses = fitted().map(|(x, v)| (v - (intercept + slope * x)).abs());
        let residual = misses.fold(0.0, |worst, miss| if miss > worst { miss } else { worst });
        let (slope, intercept, residual) = (slope as f32, intercept as f32, residual as f32);
        Self { slope, intercept, residual, span, start, count: count.cast_signed() }
    }
}

impl Runs {
    /// Gives each point one figure of its run's fit, or zero if it is in no run.
    pub fn figure<T: Word>(&self, exec: &Exec, figure: fn(&Fit) -> T) -> Result<Plane> {
        let fits = &*self.fits;
        let values = self.members.repeat(exec, |run| figure(&fits[run]))?;
        Ok(settle(self.visits.to_points(exec, values, T::zeroed())?))
    }

    /// The number of each point's run, or −1.
    pub fn numbers(&self, exec: &Exec) -> Result<Plane> {
        let numbers = self.members.repeat(exec, |run| run as i32)?;
        Ok(settle(self.visits.to_points(exec, numbers, -1)?))
    }

    /// Each point's place in its run, or −1.
    pub fn ranks(&self, exec: &Exec) -> Result<Plane> {
        let ranks = self.members.collect(exec, |_, rank| rank as i32)?;
        Ok(settle(self.visits.to_points(exec, ranks, -1)?))
    }
}
