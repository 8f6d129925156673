//! Laying segments out along one axis of one box.

use std::cell::OnceCell;

use super::tolerance::{half_ulp, tolerance};
use super::{AXIS_NAMES, Split};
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

impl Segment<'_> {
    #[inline(always)]
    fn size_at(&self, point: usize) -> f64 {
        let size = self.size.get(point);
        if size > 0.0 { size } else { 0.0 }
    }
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
    last_offset: OnceCell<f64>,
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
            let size = segment.size_at(point);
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
        let last_offset = OnceCell::new();
        Ok(Self { split, point, axis, span, tolerance, gain, rest, weight, repeats, last_offset })
    }

    /// How many slots there are, gaps and empty ones included.
    #[inline(always)]
    pub fn slots(&self) -> f64 {
        (self.split.segments.len() - 1) as f64 + self.repeats
    }

    /// How far from the starting face a segment ends that starts at `offset`.
    #[inline(always)]
    fn advance(&self, offset: f64, segment: &Segment) -> f64 {
        let size = segment.size_at(self.point);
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

    /// Gives the filled slots in order.
    #[inline(always)]
    pub fn walk(&self, steps: &mut Tally, mut visit: impl FnMut(Filled)) -> Result<()> {
        let segments = self.split.segments;
        let is_backward = self.split.direction.get(self.point) < 0.0;
        let (mut start, mut offset, mut slot) = (self.span[usize::from(is_backward)], 0.0, 0);
        for (place, segment) in segments.iter().enumerate() {
            let count = if segment.unit == Unit::Repeat { self.repeats as u32 } else { 1 };
            let next = self.advance(offset, segment);
            for nth in 1..count + 1 {
                steps.add(1)?;
                let (end, is_last) = match nth < count {
                    true => (offset + (f64::from(nth) * self.rest) / self.repeats, false),
                    false => (next, place + 1 == segments.len()),
                };
                let end = self.settled(start, end, is_last, is_backward);
                let [from, to] = [start as f32, end as f32];
                let span = if is_backward { [to, from] } else { [from, to] };
                if span[0] < span[1] && !segment.label.is_empty() {
                    visit(Filled { slot, segment: place, span });
                }
                (start, slot) = (end, slot + 1);
            }
            offset = next;
        }
        Ok(())
    }

    /// Where a slot from `start` ends that should end at `offset` from the starting face: on the far
    /// face or the lattice, inside the box, and not before its start.
    #[inline(always)]
    fn settled(&self, start: f64, offset: f64, is_last: bool, is_backward: bool) -> f64 {
        let ([low, high], step) = (self.span, self.split.snap[self.axis]);
        let snapped = |end| if step > 0.0 { self.split.snap_rounding.snap(end, step) } else { end };
        if is_backward {
            let end = high - offset;
            let is_far = end <= low + self.tolerance
                && (is_last || end - (high - self.last_offset()) < half_ulp(low));
            let end = if is_far { low } else { snapped(end) };
            let end = if end < low { low } else { end };
            if end > start { start } else { end }
        } else {
            let end = low + offset;
            let is_far = end >= high - self.tolerance
                && (is_last || (low + self.last_offset()) - end < half_ulp(high));
            let end = if is_far { high } else { snapped(end) };
            let end = if end > high { high } else { end };
            if end < start { start } else { end }
        }
    }

    /// How far from the starting face the last slot ends. It is worked out when first asked for.
    #[inline(always)]
    fn last_offset(&self) -> f64 {
        let segments = self.split.segments.iter();
        *self.last_offset.get_or_init(|| segments.fold(0.0, |offset, it| self.advance(offset, it)))
    }
}
