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
            let (along, parts) = ((to - from).normalize(), (from.distance(to) / step).ceil());
            let (at, mut last) = (|part: f64| from + (to - from) * (part / parts), None);
            for part in (0..parts as usize).map(|part| part as f64) {
                let (middle, mut is_near) = (at(part + 0.5), false);
                work.add(self.index.near(
                    &Stroke { from: middle, to: middle, radius },
                    |street| {
                        let street = self.index.strokes()[street];
                        let way = street.to - street.from;
                        is_near |= street.is_within(radius, middle)
                            && way.dot(along).abs() >= ALONGSIDE * way.length();
                    },
                ))?;
                if last.replace(is_near) != Some(is_near) {
                    marked.push((at(part), is_near));
                }
            }
        }
        Ok(marked)
    }
}
