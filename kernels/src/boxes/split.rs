//! Cutting each box along one axis.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::batches::BOXES_A_TASK;
use super::layout::{Layout, Misfit};
use super::pieces::{Cutter, Piece, Pieces};
use super::slots::Slot;
use super::tolerance::half_ulp;
use super::{Corners, Fit, Rounding, Segment, Unit, label_slot};
use crate::geometry::{Geometry, Numbers};
use crate::math::round;
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::{Exec, Result, ensure};

/// The axis that each box is cut along.
#[derive(Clone, Copy, Debug)]
pub enum SplitAxis<'a> {
    /// The one that this rounds to.
    Given(Numbers<'a>),
    /// The longest of these, which ascend, that gives several pieces.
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

/// One axis for all the boxes, or one for each.
enum Axes {
    Shared(usize),
    Each(Buffer<u8>),
}

impl Split<'_> {
    /// A point for each piece, box after box.
    pub fn cut(&self, exec: &Exec, input: &Geometry) -> Result<Geometry> {
        let points = input.points();
        let corners = Corners::of(points)?;
        let labels = self.segments.iter().map(|segment| segment.label);
        let (labels, numbers) = match self.label_attr {
            "" => (None, vec![0; self.segments.len()]),
            name => label_slot(points, name, labels).map(|(column, it)| (Some(column), it))?,
        };
        let axes = self.axes(exec, &corners, points.len())?;
        let cut_axes = [0, 1, 2].map(|axis| match (&axes, self.axis) {
            (Axes::Shared(shared), _) => axis == *shared,
            (_, SplitAxis::Longest(candidates)) => candidates.contains(&axis),
            (_, SplitAxis::Given(_)) => true,
        });
        let labelled = || self.segments.iter().filter(|segment| !segment.label.is_empty());
        let cutter = Splitter {
            split: self,
            exec,
            corners,
            axes,
            labels: &numbers,
            singles: labelled().filter(|segment| segment.unit != Unit::Repeat).count() as f64,
            emits_repeats: labelled().any(|segment| segment.unit == Unit::Repeat),
        };
        let slots = [
            Slot::label(self.label_attr),
            Slot::index("indexAttr", self.index_attr),
            Slot::amount("countAttr", self.count_attr),
        ];
        Pieces { input, picked: self.picked, cut_axes, slots: &slots, labels }.cut(exec, &cutter)
    }

    fn axes(&self, exec: &Exec, corners: &Corners, len: usize) -> Result<Axes> {
        let given = |point: usize, index: f64| {
            ensure!(
                (0.0..=2.0).contains(&round(index)),
                "param \"axisIndex\" is {index} at point {point}, but must round to 0, 1 or 2"
            );
            Ok(round(index) as usize)
        };
        if let SplitAxis::Given(Numbers::Constant(index)) = self.axis {
            return Ok(Axes::Shared(if len == 0 { 0 } else { given(0, index)? }));
        }
        let mut axes = exec.buffer(len)?;
        exec.workers.chunks(&mut axes, BOXES_A_TASK, |start, part| {
            // Each task has a meter of its own, so that the first refusal is the same on any threads.
            Meter::work(exec, "segments of boxes").run(|steps| {
                for (axis, point) in part.iter_mut().zip(start..) {
                    *axis = match self.axis {
                        SplitAxis::Given(indices) => given(point, indices.get(point))?,
                        SplitAxis::Longest(_) if self.picked.get(point) == 0.0 => 0,
                        SplitAxis::Longest(of) => self.longest(exec, corners, point, of, steps)?,
                    } as u8;
                }
                Ok(())
            })
        })?;
        Ok(Axes::Each(axes))
    }

    /// The first of the candidates that are longest to within rounding, unless it gives fewer than
    /// two pieces and a shorter one gives more.
    fn longest(
        &self,
        exec: &Exec,
        corners: &Corners,
        point: usize,
        candidates: &[usize],
        steps: &mut Tally,
    ) -> Result<usize> {
        let mut spans = ArrayVec::<(usize, [f64; 2]), 3>::new();
        for &axis in candidates {
            spans.push((axis, corners.span(point, axis)?));
        }
        let length = |[low, high]: [f64; 2]| high - low;
        let error = |[low, high]: [f64; 2]| half_ulp(low) + half_ulp(high);
        let at_least = spans.iter().map(|it| length(it.1) - error(it.1)).fold(f64::MIN, f64::max);
        let place = spans.iter().position(|it| length(it.1) + error(it.1) >= at_least);
        let (preferred, span) = spans.remove(place.unwrap_or_default());

        let mut divides = |layout: Layout| {
            admit_slots(exec, &layout)?;
            let mut pieces = 0;
            layout.walk(steps, |_| {
                pieces += 1;
                pieces < 2
            })?;
            Ok::<_, crate::Fault>(pieces == 2)
        };
        let layout = Layout::new(self, point, preferred, span);
        if divides(layout.map_err(|misfit| misfit.refusal(point, preferred))?)? {
            return Ok(preferred);
        }
        if spans.len() == 2 && length(spans[1].1) > length(spans[0].1) {
            spans.swap(0, 1);
        }
        for (axis, span) in spans {
            match Layout::new(self, point, axis, span) {
                Ok(layout) => {
                    if divides(layout)? {
                        return Ok(axis);
                    }
                }
                Err(Misfit::Lengths { .. }) => {}
                Err(misfit) => return Err(misfit.refusal(point, axis)),
            }
        }
        Ok(preferred)
    }
}

/// Slots are numbered as elements are, even those that give no piece.
#[inline]
fn admit_slots(exec: &Exec, layout: &Layout) -> Result<()> {
    match layout.slots() <= exec.limits.elements() as f64 {
        true => Ok(()),
        false => exec.admit(layout.slots(), 0, "segments of one box").map(drop),
    }
}

struct Splitter<'a> {
    split: &'a Split<'a>,
    exec: &'a Exec<'a>,
    corners: Corners<'a>,
    axes: Axes,
    /// Each segment's label, as its number in the column.
    labels: &'a [u32],
    /// How many segments of one slot have a label.
    singles: f64,
    emits_repeats: bool,
}

impl Splitter<'_> {
    #[inline(always)]
    fn layout(&self, point: usize) -> Result<(usize, Layout<'_>)> {
        let axis = match &self.axes {
            Axes::Shared(axis) => *axis,
            Axes::Each(axes) => axes[point].into(),
        };
        let layout = Layout::new(self.split, point, axis, self.corners.span(point, axis)?);
        Ok((axis, layout.map_err(|misfit| misfit.refusal(point, axis))?))
    }
}

impl Cutter<3> for Splitter<'_> {
    #[inline]
    fn measure(&self, point: usize) -> Result<[f64; 2]> {
        let (_, layout) = self.layout(point)?;
        admit_slots(self.exec, &layout)?;
        let repeats = if self.emits_repeats { layout.repeats } else { 0.0 };
        Ok([self.singles + repeats, layout.slots()])
    }

    #[inline]
    fn cut(&self, point: usize, steps: &mut Tally, mut emit: impl FnMut(Piece<3>)) -> Result<()> {
        let (axis, layout) = self.layout(point)?;
        let (whole, count) = ([0, 1, 2].map(|k| self.corners.stored(point, k)), layout.slots());
        layout.walk(steps, |filled| {
            emit(Piece {
                number: filled.slot,
                spans: [0, 1, 2].map(|k| if k == axis { filled.span } else { whole[k] }),
                slots: [self.labels[filled.segment], filled.slot, count as u32],
            });
            true
        })
    }
}
