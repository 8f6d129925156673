//! The signed distance from each point to the area that a source's polygons cover.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::index::{Index, ZONE_STEPS};
use super::queries::{Measure, Queries};
use super::rings::{Rings, lift};
use super::segments::Segments;
use super::source::{Source, SourceOutlines};
use super::zones::{OPEN, Zones};
use crate::geometry::{Attributes, Geometry, Numbers, Plane};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::polygons::Region;
use crate::spatial::{Aabb, MISS, Steps};
use crate::{Exec, Result};

/// What a ring that lies within another means, if `holeOf` does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    /// More of the same area.
    Union,
    /// A hole, by the even-odd rule.
    Holes,
}

/// Where some points lie against a source's faces and closed polylines, in plan.
pub struct Areas<'a> {
    queries: Queries<'a>,
    outlines: SourceOutlines,
    /// For each point, 0 inside and [`MISS`] outside, unless no polygon is near.
    inside: Option<Buffer<u32>>,
    /// The distance to the area's boundary: negative inside, and infinite past a point's limit.
    pub distances: Plane,
}

impl<'a> Areas<'a> {
    /// A limit of 0 is none.
    pub fn find(
        exec: &Exec,
        points: &'a Attributes,
        source: &Geometry,
        nesting: Nesting,
        limits: Numbers<'a>,
    ) -> Result<Self> {
        let outlines = SourceOutlines::of(exec, &Source::of(exec, source)?, |_| true)?;
        let queries = Queries::new(exec, points, Measure::Xz, limits)?;
        let furthest = queries.furthest(exec)?;
        let is_near = |bounds: &Aabb| {
            let [min, max] = [bounds.min, bounds.max].map(|corner| lift(corner.truncate()));
            queries.may_reach(&Aabb { min, max }, furthest)
        };
        let rings: Vec<_> = (0..outlines.len()).map(|ring| outlines.corners(ring)).collect();
        let (holes, is_even_odd) = (outlines.holes.as_ref(), nesting == Nesting::Holes);
        let boundary = Region { rings: &rings, holes, is_even_odd }.boundary(exec, is_near)?;
        if boundary.is_empty() {
            let distances = Plane::uniform(f32::INFINITY);
            return Ok(Self { queries, outlines, inside: None, distances });
        }

        let rings = Rings::new(exec, boundary.iter().map(Vec::as_slice).collect())?;
        let (segments, _) = edges(exec, &queries, &rings)?;
        let segments = Index::new(exec, &segments)?;
        let inside = classify(exec, &queries, &rings, &segments, |index, point, steps| {
            let mut winding = 0;
            index.any(point, 0.0, steps, |ring, steps| {
                winding += rings.winding(ring, point.xz(), steps);
                false
            });
            if winding > 0 { 0 } else { MISS }
        })?;
        let signed = |point: usize, distance: f64| {
            (if inside[point] == MISS { distance } else { 0.0 - distance }) as f32
        };
        let mut distances = exec.collect(queries.len, |point| signed(point, f64::INFINITY))?;
        let slots = &mut *distances;
        for hit in segments.nearest(exec, &queries, |_| true)?.iter() {
            slots[hit.query as usize] = signed(hit.query as usize, hit.distance);
        }
        Ok(Self { queries, outlines, inside: Some(inside), distances: distances.into() })
    }

    /// Whether the source has a ring that is more than a line in plan, however far away.
    pub fn has_outlines(&self) -> bool {
        (0..self.outlines.len()).map(|ring| self.outlines.corners(ring)).any(|ring| {
            ring.windows(2).any(|edge| (edge[0] - ring[0]).perp_dot(edge[1] - ring[0]) != 0.0)
        })
    }

    /// For each point, the last primitive that holds it, or else the nearest within its limit, or
    /// [`MISS`]. It is `None` if no polygon is near.
    pub fn primitives(&self, exec: &Exec) -> Result<Option<Buffer<u32>>> {
        let Self { queries, outlines, .. } = self;
        let Some(inside) = &self.inside else { return Ok(None) };
        // Searches prefer the lowest number, so the rings are numbered from the last.
        let ring_of = |number: usize| outlines.len() - 1 - number;
        let corners = (0..outlines.len()).map(|number| outlines.corners(ring_of(number)));
        let rings = Rings::new(exec, corners.collect())?;
        let (segments, blocks) = edges(exec, queries, &rings)?;
        let segments = Index::new(exec, &segments)?;
        let mut picks = classify(exec, queries, &rings, &segments, |index, point, steps| {
            let holds = |number, steps: &mut Steps| rings.winding(number, point.xz(), steps) != 0;
            let mut tests = Steps { taken: 0, ..*steps };
            let holder = index.cheapest(point, 0.0, steps, |number| {
                let ring = ring_of(number);
                let is_its_hole = |other: usize, steps: &mut Steps| {
                    other != number
                        && outlines.outline(ring_of(other)) == ring
                        && holds(other, steps)
                };
                let is_held = outlines.outline(ring) == ring
                    && holds(number, &mut tests)
                    && (outlines.holes_in(ring).is_empty()
                        || !index.any(point, 0.0, &mut tests, is_its_hole));
                is_held.then_some(0.0)
            });
            steps.taken += tests.taken;
            holder.map_or(MISS, |(number, _)| outlines.primitives[ring_of(number as usize)])
        })?;
        let slots = &mut *picks;
        slots.iter_mut().zip(inside.iter()).for_each(|(pick, &inside)| *pick |= inside);
        let hits = segments.nearest(exec, queries, |point| slots[point] == MISS)?;
        for hit in hits.iter() {
            let ring = outlines.outline(ring_of(blocks.owner(hit.segment as usize)));
            slots[hit.query as usize] = outlines.primitives[ring];
        }
        Ok(Some(picks))
    }
}

/// The edges of some rings that matter to the queries, and the numbers of each ring's.
fn edges(exec: &Exec, queries: &Queries, rings: &Rings) -> Result<(Segments, Blocks)> {
    let rings = &rings.corners;
    let count = |ring: usize| Ok(rings[ring].len() as f64);
    let blocks = Blocks::new(exec, rings.len(), size_of::<[DVec2; 2]>(), "edges", count)?;
    let ends = blocks.collect(exec, |ring, corner| {
        [rings[ring][corner], *rings[ring].get(corner + 1).unwrap_or(&rings[ring][0])]
    })?;
    Ok((Segments::near(exec, queries, ends.len(), |edge| ends[edge].map(lift))?, blocks))
}

/// What `find` gives at each query. It must only change across the rings' `edges`.
fn classify<'a>(
    exec: &Exec,
    queries: &Queries,
    rings: &'a Rings<'a>,
    edges: &Index<Segments>,
    find: impl Fn(&Index<'a, Rings<'a>>, DVec3, &mut Steps) -> u32 + Sync,
) -> Result<Buffer<u32>> {
    let index = Index::new(exec, rings)?;
    let zones = Zones::new(exec, queries, |centre, radius| {
        let mut steps = ZONE_STEPS;
        let answer = edges.is_clear(centre, radius).then(|| find(&index, centre, &mut steps));
        answer.filter(|_| steps.taken <= steps.allowed)
    })?;
    let mut answers = exec.collect(queries.len, |query| zones.answer(query))?;
    let slots = &mut *answers;
    let open = exec.select(slots.len(), |query| slots[query] == OPEN)?;
    let found = index.answer(exec, queries, &open, |it, point, _, steps| find(it, point, steps))?;
    open.iter().zip(found.iter()).for_each(|(&query, &answer)| slots[query as usize] = answer);
    Ok(answers)
}
