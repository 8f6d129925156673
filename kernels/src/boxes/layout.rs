//! Laying segments out along one axis of one box.

use super::tolerance::{half_ulp, tolerance};
use super::{AXIS_NAMES, Rounding, Split};
use crate::geometry::Numbers;
use crate::math::{max, min, round};
use crate::meter::Tally;
use crate::{Fault, Result};

/// What a segment's size means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A length.
    Absolute,
    /// A share of what the lengths leave.
    Relative,
    /// The length that each of as many slots as fill what is left should be near.
    Repeat,
}

/// What to do when lengths do not match their box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Refuse.
    Error,
    /// Keep the lengths, and cut off what sticks out.
    Clip,
    /// Scale them all alike.
    Scale,
}

/// A stretch of a cut.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    /// An empty one makes a gap.
    pub label: &'a str,
    /// For each box. Below 0 counts as 0.
    pub size: Numbers<'a>,
    /// What the size means.
    pub unit: Unit,
}

/// Why a box has no layout.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    Lengths { total: f64, room: f64 },
    RepeatsNothing,
}

impl Misfit {
    #[cold]
    pub fn refusal(self, point: usize, axis: usize) -> Fault {
        let Self::Lengths { total, room } = self else {
            return Fault::Refused(format!(
                "the repeat segment's size is not above 0 at point {point}; give it the length \
                 that each piece should be near"
            ));
        };
        let fix = if total > room { "shorten them" } else { "add a relative or repeat segment" };
        Fault::Refused(format!(
            "the absolute sizes add up to {}, but the box of point {point} is {} long on {}; \
             {fix}, or set \"fit\" to \"clip\" or \"scale\"",
            total as f32, room as f32, AXIS_NAMES[axis]
        ))
    }
}

/// A slot that has a label and some length.
pub(super) struct Filled {
    pub slot: u32,
    pub segment: usize,
    pub span: [f32; 2],
}

/// How a split's segments share out one axis of one box.
pub(super) struct Layout<'a> {
    split: &'a Split<'a>,
    point: usize,
    axis: usize,
    span: [f64; 2],
    tolerance: f64,
    /// The factor on absolute sizes, or `None` where they are cut off at the far face.
    gain: Option<f64>,
    /// The length that the absolute sizes leave.
    rest: f64,
    weight: f64,
    /// The slots of the repeat segment, or 1 if there is none.
    pub repeats: f64,
}

impl<'a> Layout<'a> {
    #[inline(always)]
    pub fn new(
        split: &'a Split<'a>,
        point: usize,
        axis: usize,
        span: [f64; 2],
    ) -> Result<Self, Misfit> {
        let room = span[1] - span[0];
        let (mut total, mut weight, mut target) = (0.0, 0.0, None);
        let mut tolerance = tolerance(span[0], span[1]);
        for segment in split.segments {
            let size = max(0.0, segment.size.get(point));
            match segment.unit {
                Unit::Absolute => (total, tolerance) = (total + size, tolerance + half_ulp(size)),
                Unit::Relative => weight += size,
                Unit::Repeat => target = Some(size),
            }
        }
        let overflows = total > room + tolerance;
        let rest = max(0.0, room - total);
        let rest = if total > tolerance && rest <= tolerance { 0.0 } else { rest };
        let underfills = target.is_none() && weight == 0.0 && rest > tolerance;
        let gain = match split.fit {
            _ if !overflows && !underfills => Some(1.0),
            Fit::Error => return Err(Misfit::Lengths { total, room }),
            Fit::Clip => underfills.then_some(1.0),
            Fit::Scale => Some(if total == 0.0 { 0.0 } else { room / total }),
        };
        let repeats = match target {
            None => 1.0,
            Some(target) if target > 0.0 => {
                let (count, whole) = (rest / target, round(rest / target));
                let slack = min(target / 4.0, tolerance + whole * half_ulp(target));
                let is_whole = (rest - whole * target).abs() <= slack;
                max(1.0, if is_whole { whole } else { split.repeat_rounding.apply(count) })
            }
            Some(_) => return Err(Misfit::RepeatsNothing),
        };
        Ok(Self { split, point, axis, span, tolerance, gain, rest, weight, repeats })
    }

    /// How many slots there are, gaps and empty ones included.
    #[inline(always)]
    pub fn slots(&self) -> f64 {
        (self.split.segments.len() - 1) as f64 + self.repeats
    }

    /// How far from the starting face a segment ends that starts at `offset`.
    #[inline(always)]
    fn advance(&self, offset: f64, segment: &Segment) -> f64 {
        let size = max(0.0, segment.size.get(self.point));
        match (segment.unit, self.gain) {
            (Unit::Absolute, Some(gain)) => offset + size * gain,
            (Unit::Absolute, None) => {
                offset + max(0.0, min(size, self.span[1] - self.span[0] - offset))
            }
            (Unit::Relative, _) if self.weight == 0.0 => offset,
            (Unit::Relative, _) => offset + (self.rest * size) / self.weight,
            (Unit::Repeat, _) => offset + self.rest,
        }
    }

    /// Gives the filled slots in order, for as long as `visit` asks for more.
    #[inline(always)]
    pub fn walk(&self, steps: &mut Tally, mut visit: impl FnMut(Filled) -> bool) -> Result<()> {
        let Split { segments, snap, snap_rounding, direction, .. } = self.split;
        let is_backward = direction.get(self.point) < 0.0;
        let [low, high] = self.span;
        let mut cuts = Cuts {
            is_backward,
            span: self.span,
            tolerance: self.tolerance,
            last_offset: segments.iter().fold(0.0, |offset, it| self.advance(offset, it)),
            step: snap[self.axis],
            rounding: *snap_rounding,
            previous: if is_backward { high } else { low },
        };
        let (mut offset, mut slot) = (0.0, 0);
        for (place, segment) in segments.iter().enumerate() {
            let count = if segment.unit == Unit::Repeat { self.repeats as u32 } else { 1 };
            let end = self.advance(offset, segment);
            for nth in 1..count + 1 {
                steps.add(1)?;
                let span = cuts.next(match nth < count {
                    true => offset + (f64::from(nth) * self.rest) / self.repeats,
                    false => end,
                });
                let is_filled = span[0] < span[1] && !segment.label.is_empty();
                if is_filled && !visit(Filled { slot, segment: place, span }) {
                    return Ok(());
                }
                slot += 1;
            }
            offset = end;
        }
        Ok(())
    }
}

/// Settles where each slot ends: on the far face or the lattice, inside the box, and in order.
struct Cuts {
    is_backward: bool,
    span: [f64; 2],
    tolerance: f64,
    last_offset: f64,
    step: f64,
    rounding: Rounding,
    previous: f64,
}

impl Cuts {
    /// The span of the slot that ends at `offset` from the starting face.
    #[inline(always)]
    fn next(&mut self, offset: f64) -> [f32; 2] {
        let ([low, high], start) = (self.span, self.previous);
        let snapped = |end| if self.step > 0.0 { self.rounding.snap(end, self.step) } else { end };
        if self.is_backward {
            let (end, last) = (high - offset, high - self.last_offset);
            let is_far = end - last < half_ulp(low) && end <= low + self.tolerance;
            let end = if is_far { low } else { snapped(end) };
            let end = if end < low { low } else { end };
            self.previous = if end > start { start } else { end };
            [self.previous as f32, start as f32]
        } else {
            let (end, last) = (low + offset, low + self.last_offset);
            let is_far = last - end < half_ulp(high) && end >= high - self.tolerance;
            let end = if is_far { high } else { snapped(end) };
            let end = if end > high { high } else { end };
            self.previous = if end < start { start } else { end };
            [start as f32, self.previous as f32]
        }
    }
}
