//! Cutting each box along one axis.

use glam::DVec3;

use super::layout::{Filled, Layout, Misfit};
use super::pieces::{Cutter, Piece, Pieces};
use super::slots::Slot;
use super::tolerance::half_ulp;
use super::{Corners, Fit, Rounding, Segment, Unit, label_slot};
use crate::geometry::{Geometry, Numbers};
use crate::meter::Tally;
use crate::{Exec, MORSEL, Result, ensure};

/// The axis that each box is cut along.
#[derive(Clone, Copy, Debug)]
pub enum SplitAxis<'a> {
    /// The one that this rounds to.
    Given(Numbers<'a>),
    /// The longest of these that gives several pieces.
    Longest(&'a [usize]),
}

/// A cut of each box into segments.
#[derive(Clone, Copy, Debug)]
pub struct Split<'a> {
    /// The axis to cut along.
    pub axis: SplitAxis<'a>,
    /// At least one. A repeat segment is the only one that is not absolute.
    pub segments: &'a [Segment<'a>],
    /// How the count of a repeat segment's slots becomes whole.
    pub repeat_rounding: Rounding,
    /// On each axis, the step of the lattice that cuts lie on, or 0.
    pub snap: DVec3,
    /// How a cut reaches the lattice.
    pub snap_rounding: Rounding,
    /// What to do when the absolute sizes do not match a box.
    pub fit: Fit,
    /// Where this is below 0, the segments start at the high face.
    pub direction: Numbers<'a>,
    /// Where this is 0, a box comes out as it is.
    pub picked: Numbers<'a>,
    /// The attribute for a piece's label.
    pub label_attr: &'a str,
    /// The attribute for the number of its slot.
    pub index_attr: &'a str,
    /// The attribute for how many slots its box has.
    pub count_attr: &'a str,
}

impl Split<'_> {
    /// A point for each piece, box after box.
    pub fn cut(&self, exec: &Exec, input: &Geometry) -> Result<Geometry> {
        let points = input.points();
        let corners = Corners::of(points)?;
        let labels = self.segments.iter().map(|segment| segment.label);
        let (labels, numbers) = label_slot(points, self.label_attr, labels)?;
        if let SplitAxis::Given(indices) = self.axis {
            check_indices(exec, indices, points.len())?;
        }
        let cut_axes = [0, 1, 2].map(|axis| match self.axis {
            SplitAxis::Given(indices) => indices.as_constant().is_none_or(|it| rounded(it) == axis),
            SplitAxis::Longest(candidates) => candidates.contains(&axis),
        });
        let is_single = |it: &&Segment| it.unit != Unit::Repeat && !it.label.is_empty();
        let cutter = Splitter {
            split: self,
            exec,
            corners,
            labels: &numbers,
            singles: self.segments.iter().filter(is_single).count() as f64,
            repeat: self.segments.iter().find(|segment| segment.unit == Unit::Repeat),
        };
        let slots = [
            Slot::label(self.label_attr),
            Slot::index("indexAttr", self.index_attr),
            Slot::amount("countAttr", self.count_attr),
        ];
        Pieces { input, picked: self.picked, cut_axes, slots: &slots, labels }.cut(exec, &cutter)
    }
}

/// Refuses an index that rounds to no axis, even on a box that is not cut.
fn check_indices(exec: &Exec, indices: Numbers, len: usize) -> Result<()> {
    let len = if indices.as_constant().is_some() { len.min(1) } else { len };
    let check = |point| {
        let index = indices.get(point);
        ensure!(
            (-0.5..2.5).contains(&index),
            "param \"axisIndex\" is {index} at point {point}, but must round to 0, 1 or 2"
        );
        Ok(())
    };
    exec.workers.morsels(len, MORSEL, |mut points| points.try_for_each(check)).map(drop)
}

/// The axis that a checked index rounds to.
#[inline(always)]
fn rounded(index: f64) -> usize {
    usize::from(index >= 0.5) + usize::from(index >= 1.5)
}

struct Splitter<'a> {
    split: &'a Split<'a>,
    exec: &'a Exec<'a>,
    corners: Corners<'a>,
    /// Each segment's label, as its number in the column.
    labels: &'a [u32],
    /// How many segments of one slot have a label.
    singles: f64,
    repeat: Option<&'a Segment<'a>>,
}

impl Splitter<'_> {
    /// The axes to try, best first: the first of those that are longest to within rounding, and then
    /// the others by falling length.
    #[inline(always)]
    fn axes(&self, point: usize) -> Result<([usize; 3], usize)> {
        let candidates = match self.split.axis {
            SplitAxis::Given(indices) => return Ok(([rounded(indices.get(point)); 3], 1)),
            SplitAxis::Longest(candidates) => candidates,
        };
        let (mut lengths, mut at_most, mut at_least) = ([-1.0; 3], [f64::MIN; 3], f64::MIN);
        for &axis in candidates {
            let [low, high] = self.corners.span(point, axis)?;
            let (length, error) = (high - low, half_ulp(low) + half_ulp(high));
            (lengths[axis], at_most[axis]) = (length, length + error);
            at_least = if length - error > at_least { length - error } else { at_least };
        }
        let first = usize::from(at_most[0] < at_least) << usize::from(at_most[1] < at_least);
        let (lower, upper) = (usize::from(first == 0), 2 - usize::from(first == 2));
        let is_swapped = lengths[upper] > lengths[lower];
        let axes = if is_swapped { [first, upper, lower] } else { [first, lower, upper] };
        Ok((axes, candidates.len()))
    }

    /// It is `None` if the lengths rule out an axis that is not the best.
    #[inline(always)]
    fn layout(&self, point: usize, axis: usize, is_best: bool) -> Result<Option<Layout<'_>>> {
        match Layout::new(self.split, point, axis, self.corners.span(point, axis)?) {
            Ok(layout) => Ok(Some(layout)),
            Err(Misfit::Lengths { .. }) if !is_best => Ok(None),
            Err(misfit) => Err(misfit.refusal(point, axis)),
        }
    }
}

impl Cutter<3> for Splitter<'_> {
    #[inline]
    fn measure(&self, point: usize) -> Result<[f64; 2]> {
        let segments = self.split.segments.len() as f64;
        let Some(repeat) = self.repeat else { return Ok([self.singles, segments]) };
        let ((axes, count), mut repeats) = (self.axes(point)?, 1_f64);
        for (place, &axis) in axes[..count].iter().enumerate() {
            repeats =
                repeats.max(self.layout(point, axis, place == 0)?.map_or(1.0, |it| it.repeats));
        }
        // Slots are numbered as elements are, even those that give no piece.
        let slots = segments - 1.0 + repeats;
        if slots > self.exec.limits.elements() as f64 {
            self.exec.admit(slots, 0, "segments of one box")?;
        }
        Ok([self.singles + if repeat.label.is_empty() { 0.0 } else { repeats }, slots])
    }

    /// Cuts along the first axis that gives two pieces or more, or else along the best. So the first
    /// piece on an axis is held back until there is a second.
    #[inline]
    fn cut(&self, point: usize, steps: &mut Tally, mut emit: impl FnMut(Piece<3>)) -> Result<()> {
        let ((axes, count), corners) = (self.axes(point)?, &self.corners);
        let whole = [corners.stored(point, 0), corners.stored(point, 1), corners.stored(point, 2)];
        let mut of_best = None;
        for (place, &axis) in axes[..count].iter().enumerate() {
            let Some(layout) = self.layout(point, axis, place == 0)? else { continue };
            let (slot_count, mut held, mut divides) = (layout.slots() as u32, None, count == 1);
            layout.walk(steps, |Filled { slot, segment, span }| {
                let on = |k: usize| if k == axis { span } else { whole[k] };
                let slots = [self.labels[segment], slot, slot_count];
                let piece = Piece { number: slot, spans: [on(0), on(1), on(2)], slots };
                if let Some(first) = held.take() {
                    divides = true;
                    emit(first);
                }
                if divides { emit(piece) } else { held = Some(piece) }
            })?;
            if divides {
                return Ok(());
            }
            of_best = if place == 0 { held } else { of_best };
        }
        of_best.into_iter().for_each(emit);
        Ok(())
    }
}
