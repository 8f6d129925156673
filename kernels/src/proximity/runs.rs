//! Answering a tape's block of places, and whole runs of them at once where nothing is near.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::isa::{BLOCK, LANES};
use crate::spatial::Steps;
use crate::tape::{Asked, LOOKUP_STEPS};

/// How places find their answers.
pub(super) trait Finder {
    type Answer: Copy;

    /// The answer of a place that is not finite.
    const MISSED: Self::Answer;

    /// The answer of every place in a ball whose limits are within `[least, most]`, if it can tell.
    fn settle(&self, centre: DVec3, radius: f64, limits: [f64; 2]) -> Option<Self::Answer>;

    fn find(&self, place: DVec3, limit: f64, steps: &mut Steps) -> Self::Answer;
}

/// The box around some places, and the range of their limits.
#[derive(Clone, Copy)]
struct Extent {
    min: Vec3,
    max: Vec3,
    limits: [f64; 2],
    is_finite: bool,
}

impl Extent {
    fn of(places: [&[f32]; 3], limits: &[f64]) -> Self {
        let ends = places.map(|axis| {
            let widen = |[low, high]: [f32; 2], &x: &f32| {
                [if x < low { x } else { low }, if x > high { x } else { high }]
            };
            axis.iter().fold([f32::MAX, f32::MIN], widen)
        });
        let widen = |[low, high]: [f64; 2], &x: &f64| [low.min(x), high.max(x)];
        Self {
            min: ends.map(|it| it[0]).into(),
            max: ends.map(|it| it[1]).into(),
            limits: limits.iter().fold([f64::MAX, f64::MIN], widen),
            is_finite: places.iter().all(|it| it.iter().fold(true, |all, x| all & x.is_finite())),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            limits: [self.limits[0].min(other.limits[0]), self.limits[1].max(other.limits[1])],
            is_finite: self.is_finite && other.is_finite,
        }
    }

    fn settle<F: Finder>(self, finder: &F) -> Option<F::Answer> {
        let [min, max] = [self.min, self.max].map(|it| it.as_dvec3());
        let rounding = 1e-12 * min.abs().max(max.abs()).max_element();
        let radius = 0.5 * min.distance(max) + rounding;
        self.is_finite.then(|| finder.settle(min.midpoint(max), radius, self.limits))?
    }
}

/// Gives `put` the answer of each run of lanes. It is false if the searches took too many steps.
pub(super) fn answer<F: Finder>(
    finder: &F,
    (places, limits): ([&[f32]; 3], &[f64]),
    mut put: impl FnMut(Range<usize>, F::Answer),
) -> bool {
    let len = limits.len();
    let lanes = |chunks: &Range<usize>| chunks.start * LANES..len.min(chunks.end * LANES);
    let extents = (0..len.div_ceil(LANES)).map(|chunk| {
        let lanes = lanes(&(chunk..chunk + 1));
        Extent::of(places.map(|axis| &axis[lanes.clone()]), &limits[lanes])
    });
    let extents: arrayvec::ArrayVec<_, { BLOCK / LANES }> = extents.collect();
    let mut steps = Steps { taken: 0, allowed: LOOKUP_STEPS * len };
    let mut waiting = arrayvec::ArrayVec::<_, { BLOCK / LANES }>::new();
    waiting.push(0..extents.len());
    while let Some(chunks) = waiting.pop() {
        let extent = extents[chunks.clone()].iter().copied().reduce(Extent::union);
        if let Some(answer) = extent.and_then(|it| it.settle(finder)) {
            put(lanes(&chunks), answer);
        } else if chunks.len() > 1 {
            let middle = chunks.start + chunks.len() / 2;
            waiting.extend([middle..chunks.end, chunks.start..middle]);
        } else {
            for lane in lanes(&chunks) {
                let place = Vec3::from(places.map(|axis| axis[lane])).as_dvec3();
                let found = place.is_finite().then(|| finder.find(place, limits[lane], &mut steps));
                put(lane..lane + 1, found.unwrap_or(F::MISSED));
            }
        }
    }
    steps.taken <= steps.allowed
}

/// [`answer`], for a question whose results are f64.
pub(super) fn answer_numbers<const N: usize>(
    finder: &impl Finder<Answer = [f64; N]>,
    mut asked: Asked,
) -> bool {
    answer(finder, (asked.places(), asked.wides[0]), |lanes, answer| {
        let results = asked.wide_results.iter_mut().zip(answer);
        results.for_each(|(result, number)| result[lanes.clone()].fill(number));
    })
}

/// How far places look whose limits are within a range, where 0 stands for no limit.
pub(super) fn furthest([least, most]: [f64; 2]) -> f64 {
    if least > 0.0 { most } else { f64::INFINITY }
}
