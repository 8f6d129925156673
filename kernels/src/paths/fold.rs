//! Running sums, minima and maxima along walks.

use super::{Polylines, Route, Visits, settle};
use crate::geometry::{Numbers, Plane};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// How values are combined. All three pass over NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// Adds them.
    Sum,
    /// Keeps the least.
    Min,
    /// Keeps the greatest.
    Max,
}

/// Whether a point's own value is part of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Own {
    /// It is.
    Inclusive,
    /// Only earlier values are.
    Exclusive,
}

impl Fold {
    /// The fold of no values.
    pub fn start(self) -> f64 {
        match self {
            Self::Sum => 0.0,
            Self::Min => f64::INFINITY,
            Self::Max => f64::NEG_INFINITY,
        }
    }

    #[inline(always)]
    fn step(self, so_far: f64, value: f64) -> f64 {
        match self {
            Self::Sum if !value.is_nan() => so_far + value,
            Self::Min if value < so_far => value,
            Self::Max if value > so_far => value,
            _ => so_far,
        }
    }

    /// The f32 running value at each point, which starts afresh at each polyline and at each point
    /// flagged in `restarts`.
    pub fn scan(
        self,
        exec: &Exec,
        visits: &Visits,
        values: Numbers,
        restarts: Numbers,
        own: Own,
    ) -> Result<Plane> {
        self.scan_then(exec, visits, [values, restarts], own, |_, _, _| {})
    }

    /// [`scan`](Self::scan), with `finish(line, running values, total)` called after each walk.
    fn scan_then(
        self,
        exec: &Exec,
        visits: &Visits,
        [values, restarts]: [Numbers; 2],
        own: Own,
        finish: impl Fn(usize, &mut [f32], f64) + Sync,
    ) -> Result<Plane> {
        let (blocks, points) = (visits.blocks(), visits.points());
        let mut running: Buffer<f32> = exec.buffer(points.len())?;
        blocks.for_each(exec, &mut running, |line, slots| {
            let mut so_far = self.start();
            for (slot, &point) in slots.iter_mut().zip(&points[blocks.range(line)]) {
                let before = if is_flagged(restarts, point) { self.start() } else { so_far };
                so_far = self.step(before, values.get(point as usize));
                *slot = if own == Own::Inclusive { so_far } else { before } as f32;
            }
            finish(line, slots, so_far);
            Ok(())
        })?;
        Ok(settle(visits.to_points(exec, running, self.start() as f32)?))
    }

    /// The f32 fold of each polyline's whole walk, for each of `primitive_count` primitives.
    pub fn totals(
        self,
        exec: &Exec,
        lines: &Polylines,
        visits: &Visits,
        values: Numbers,
        primitive_count: usize,
    ) -> Result<Plane> {
        let totals = visits.blocks().map(exec, |line| {
            let values = lines.get(line).walk().iter().map(|&point| values.get(point as usize));
            Ok(values.fold(self.start(), |so_far, value| self.step(so_far, value)) as f32)
        })?;
        let mut all = exec.filled(primitive_count, self.start() as f32)?;
        let slots = &mut *all;
        for (&primitive, &total) in lines.primitives().iter().zip(totals.iter()) {
            slots[primitive as usize] = total;
        }
        Ok(all.into())
    }
}

/// The running sum at each point as a share of its polyline's total, or 0 if that is 0 or not finite.
pub fn running_shares(exec: &Exec, visits: &Visits, values: Numbers, own: Own) -> Result<Plane> {
    let no_restarts = Numbers::Constant(0.0);
    Fold::Sum.scan_then(exec, visits, [values, no_restarts], own, |line, sums, total| {
        let factor = if total.is_finite() && total != 0.0 { 1.0 / total } else { 0.0 };
        let walk = visits.blocks().range(line);
        // A point is scaled once for each visit, as in pcg-ts. If a later walk has it, that stands.
        for visit in walk.clone() {
            if let Some(sum) = sums.get_mut(visits.last_like(visit) - walk.start) {
                *sum = (f64::from(*sum) * factor) as f32;
            }
        }
    })
}

#[inline(always)]
fn is_flagged(flags: Numbers, point: u32) -> bool {
    flags.get(point as usize).abs() > 0.0
}

/// Visits each walk in one direction. A closed one begins at its first point flagged in `seams`, so
/// that a run between flags is not cut where the polyline happens to start.
pub fn visits_from_flags(
    exec: &Exec,
    lines: &Polylines,
    point_count: usize,
    seams: Numbers,
    backward: bool,
) -> Result<Visits> {
    let rotations = exec.collect(lines.len(), |line| {
        let (line, flagged) = (lines.get(line), |&point: &u32| is_flagged(seams, point));
        let rotation = match (line.is_closed(), backward) {
            (false, _) => None,
            (true, false) => line.walk().iter().position(flagged),
            (true, true) => line.walk().iter().rev().position(flagged),
        };
        rotation.unwrap_or(0)
    })?;
    Visits::routed(exec, lines, point_count, |line| Route { backward, rotation: rotations[line] })
}
