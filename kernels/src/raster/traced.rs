//! The sampler on a tape. It repeats the plain one step for step, for places and pixels that are
//! finite. Others fail a guard.

use std::sync::Arc;

use super::{Alignment, Filter, Outside, Sampler};
use crate::tape::{Arithmetic, F32, F64, Lookup, Mask, Question, Trace};

/// Within this many pixels, a quotient's floor is off by at most one.
const FARTHEST: f64 = (1_u64 << 50) as f64;

/// An image under each of a tape's points.
pub struct TracedSampler<'t> {
    trace: &'t Trace,
    sampler: Sampler,
    axes: [Axis<'t>; 2],
    /// The point in pixels.
    place: [F64<'t>; 2],
    /// Whether it takes the constant instead.
    is_beyond: Option<Mask<'t>>,
}

#[derive(Clone, Copy)]
struct Axis<'t> {
    span: F64<'t>,
    last: F64<'t>,
}

/// Two neighbouring columns or rows, which may lie past the edge, and the weight of the second.
type Taps<'t> = [F64<'t>; 3];

impl<'t> TracedSampler<'t> {
    /// Locates points by their x and z.
    pub fn new(trace: &'t Trace, sampler: Sampler, point: [F32<'t>; 2]) -> Self {
        let axes = [0, 1].map(|axis| Axis {
            span: trace.uniform(sampler.span(axis)),
            last: trace.uniform((sampler.size[axis] - 1) as f64),
        });
        let fractions = [0, 1].map(|axis| {
            let (zero, start) = (sampler.zero[axis], sampler.start[axis]);
            let offset = point[axis].widen() - trace.uniform(zero) - trace.uniform(start);
            offset / trace.uniform(sampler.end[axis] - start)
        });
        let place = [0, 1].map(|axis| {
            let place = fractions[axis] * axes[axis].span;
            if sampler.inset() == 0.0 { place } else { place - sampler.inset() }
        });
        let [x, z] = place.map(|it| it.unary(Arithmetic::Abs).lt(trace.literal(FARTHEST)));
        trace.require(x & z);
        let is_beyond = (sampler.outside == Outside::Constant).then(|| {
            let [x, z] = fractions.map(|it| trace.literal(0.0).le(it) & it.le(trace.literal(1.0)));
            !(x & z)
        });
        Self { trace, sampler, axes, place, is_beyond }
    }

    /// [`Sampler::value`]. `pixels` answers [`Question::Pixels`].
    pub fn value(&self, pixels: &Arc<dyn Lookup>) -> F64<'t> {
        let value = self.blend(self.place, pixels, self.sampler.filter);
        self.unless_beyond(value, || self.trace.uniform(self.sampler.constant))
    }

    /// [`Sampler::slope`].
    pub fn slope(&self, pixels: &Arc<dyn Lookup>) -> [F64<'t>; 2] {
        let (Self { trace, sampler, place, .. }, zero) = (self, self.trace.literal(0.0));
        [0, 1].map(|axis| {
            let (mut before, mut after, mut is_sloped) = (*place, *place, None);
            (before[axis], after[axis]) = (place[axis] - 1.0, place[axis] + 1.0);
            if matches!(sampler.outside, Outside::Clamp | Outside::Constant) {
                let last = self.axes[axis].last;
                is_sloped = Some(!last.eq(zero) & self.is_within(place[axis], axis));
                before[axis] = zero.when(before[axis].lt(zero), before[axis]);
                after[axis] = last.when(last.lt(after[axis]), after[axis]);
            }
            let [low, high] = [before, after].map(|it| self.blend(it, pixels, Filter::Bilinear));
            let spacing = (sampler.end[axis] - sampler.start[axis]) / sampler.span(axis);
            let slope = (high - low) / ((after[axis] - before[axis]) * trace.uniform(spacing));
            self.unless_beyond(is_sloped.map_or(slope, |it| slope.when(it, zero)), || zero)
        })
    }

    fn unless_beyond(&self, value: F64<'t>, beyond: impl Fn() -> F64<'t>) -> F64<'t> {
        self.is_beyond.map_or(value, |is_beyond| beyond().when(is_beyond, value))
    }

    fn past_edge(&self, place: F64<'t>) -> F64<'t> {
        if self.sampler.inset() == 0.0 { place } else { place + self.sampler.inset() }
    }

    fn is_within(&self, place: F64<'t>, axis: usize) -> Mask<'t> {
        let past_edge = self.past_edge(place);
        self.trace.literal(0.0).le(past_edge) & past_edge.le(self.axes[axis].span)
    }

    fn taps(&self, place: F64<'t>, axis: usize, filter: Filter) -> Taps<'t> {
        let (Axis { span, last }, zero) = (self.axes[axis], self.trace.literal(0.0));
        let (past_edge, inset) = (self.past_edge(place), self.sampler.inset());
        let remainder = |period: F64<'t>| {
            let turns = (past_edge / period).floor();
            let turns = (turns - 1.0).when(past_edge.lt(turns * period), turns);
            past_edge - turns * period
        };
        let outer = match self.sampler.outside {
            Outside::Repeat => remainder(span) - inset,
            Outside::Mirror => span - (remainder(span * 2.0) - span).unary(Arithmetic::Abs) - inset,
            Outside::Clamp | Outside::Constant => zero.when(place.lt(zero), last),
        };
        let place = place.when(self.is_within(place, axis), outer);
        let first = (if filter == Filter::Nearest { place + 0.5 } else { place }).floor();
        let wraps =
            self.sampler.outside == Outside::Repeat && self.sampler.alignment == Alignment::Cells;
        let pixel = |index: F64<'t>| match wraps {
            true => last.when(index.lt(zero), (index - span).when(span.le(index), index)),
            false => index,
        };
        let weight = if filter == Filter::Nearest { zero } else { place - first };
        [pixel(first), pixel(first + 1.0), weight]
    }

    fn blend(&self, place: [F64<'t>; 2], pixels: &Arc<dyn Lookup>, filter: Filter) -> F64<'t> {
        let [[left, right, across], [top, bottom, down]] =
            [0, 1].map(|axis| self.taps(place[axis], axis, filter));
        let question = (Question::Pixels, Arc::clone(pixels));
        let [a, b, c, d] = self.trace.ask_numbers(question, &[], &[left, right, top, bottom]);
        let mix = |start: F64<'t>, end: F64<'t>, weight: F64<'t>| {
            start.when(weight.eq(self.trace.literal(0.0)), start + (end - start) * weight)
        };
        match filter {
            Filter::Nearest => a,
            Filter::Bilinear => mix(mix(a, b, across), mix(c, d, across), down),
        }
    }
}
