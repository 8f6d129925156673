//! Which parts of a block's edges are on a street.

use glam::DVec2;

use crate::geometry::{Geometry, POLY};
use crate::meter::Tally;
use crate::polygons::loops::{Projection, kind_test, positions};
use crate::polygons::ring::sides;
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result, ensure};

/// The cosine of the widest angle between a street and its frontage: 45°. An edge that merely ends
/// at a street does not face it.
const ALONGSIDE: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// The parts that a lot's width of an edge is judged in.
pub(super) const PARTS: f64 = 8.0;
/// The most steps spent on measuring a gap, which only a warning needs.
const GAP_STEPS: usize = 1 << 22;

/// The segments of the streets, and how near frontage is to them.
pub(super) struct Streets {
    index: StrokeIndex,
    distance: f64,
}

impl Streets {
    pub fn of(exec: &Exec, streets: &Geometry, distance: f64) -> Result<Self> {
        let topology = streets.topology();
        let positions = positions(streets, !topology.counts.is_empty())?;
        let flat = |point: u32| Projection::Xz.flatten(positions.get(point as usize)).truncate();
        let vertices = topology.counts.iter().map(|&count| f64::from(count)).sum();
        exec.admit(vertices, 2 * size_of::<Stroke>(), "segments of streets")?;
        let (is_face, mut strokes) = (kind_test(streets, POLY)?, Vec::new());
        for primitive in 0..topology.counts.len() {
            let points = topology.points(primitive);
            let segments = points.len().saturating_sub(usize::from(!is_face(primitive)));
            for (from, to) in sides(points).take(segments).map(|(a, b)| (flat(a), flat(b))) {
                ensure!(
                    from.is_finite() && to.is_finite(),
                    "primitive {primitive} has a point that is not finite; filter it out"
                );
                strokes.extend((from != to).then_some(Stroke { from, to, radius: 0.0 }));
            }
        }
        Ok(Self { index: StrokeIndex::new(exec, strokes)?, distance })
    }

    /// The corners of a ring, each with whether the edge from it is frontage. Edges are judged in
    /// parts of at most `step`, and get a corner where the answer changes.
    pub fn mark(
        &self,
        ring: &[DVec2],
        step: f64,
        rounding: f64,
        work: &mut Tally,
    ) -> Result<Vec<(DVec2, bool)>> {
        let (mut marked, radius) = (Vec::new(), self.distance + rounding);
        for (from, to) in sides(ring) {
            let (along, mut last) = ((to - from).normalize(), None);
            for (start, middle) in parts(from, to, step) {
                let mut is_near = false;
                work.add(self.alongside(middle, along, radius, |street| {
                    is_near |= street.is_within(radius, middle);
                }))?;
                if last.replace(is_near) != Some(is_near) {
                    marked.push((start, is_near));
                }
            }
        }
        Ok(marked)
    }

    /// The least distance at which [`mark`](Self::mark) finds frontage on some rings, each with its
    /// step. A search that grows long stops at the least so far.
    pub fn gap(&self, rings: impl Iterator<Item = (Vec<DVec2>, f64)>) -> Option<f64> {
        let (first, mut least, mut steps) = (self.index.strokes().first()?, None, 0);
        for (ring, step) in rings {
            for (from, to) in sides(&ring) {
                let along = (to - from).normalize();
                for (_, middle) in parts(from, to, step) {
                    let radius = least.unwrap_or_else(|| 2.0 * first.from.distance(middle));
                    steps += 1 + self.alongside(middle, along, radius, |street| {
                        let distance = street.distance_squared(middle).sqrt();
                        least = Some(distance.min(least.unwrap_or(distance)));
                    });
                    if steps > GAP_STEPS {
                        return least;
                    }
                }
            }
        }
        least
    }

    /// Visits the segments that run with `along` and may be within `radius`. Returns the steps taken.
    fn alongside(
        &self,
        point: DVec2,
        along: DVec2,
        radius: f64,
        mut visit: impl FnMut(Stroke),
    ) -> usize {
        self.index.near(&Stroke { from: point, to: point, radius }, |street| {
            let street = self.index.strokes()[street];
            let way = street.to - street.from;
            if way.dot(along).abs() >= ALONGSIDE * way.length() {
                visit(street);
            }
        })
    }
}

/// The start and the middle of each of an edge's equal parts, which are at most `step` long.
fn parts(from: DVec2, to: DVec2, step: f64) -> impl Iterator<Item = (DVec2, DVec2)> {
    let parts = (from.distance(to) / step).ceil();
    let at = move |part: f64| from + (to - from) * (part / parts);
    (0..parts as usize).map(move |part| (at(part as f64), at(part as f64 + 0.5)))
}
