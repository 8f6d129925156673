//! The signed distance from each point to the area that a source's polygons cover.

use glam::DVec3;

use super::index::{Index, ZONE_STEPS};
use super::outlined::{Holders, Outlined};
use super::queries::{Measure, Queries};
use super::rings::{Rings, lift};
use super::source::{Source, SourceOutlines};
use super::zones::{OPEN, Zones};
use crate::geometry::{Attributes, Geometry, Numbers, Plane};
use crate::memory::Buffer;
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
        let (boundary, _) = outlines.boundary(exec, nesting, is_near)?;
        if boundary.is_empty() {
            let distances = Plane::uniform(f32::INFINITY);
            return Ok(Self { queries, outlines, inside: None, distances });
        }

        let boundary = Outlined::new(exec, &boundary, Some(&queries))?;
        let inside =
            classify(
                exec,
                &queries,
                &boundary,
                |index, point, steps| {
                    if index.holds(point, steps) { 0 } else { MISS }
                },
            )?;
        let signed = |point: usize, distance: f64| {
            (if inside[point] == MISS { distance } else { 0.0 - distance }) as f32
        };
        let mut distances = exec.collect(queries.len, |point| signed(point, f64::INFINITY))?;
        let slots = &mut *distances;
        for hit in boundary.edges.nearest(exec, &queries, |_| true)?.iter() {
            slots[hit.query as usize] = signed(hit.query as usize, hit.distance);
        }
        Ok(Self { queries, outlines, inside: Some(inside), distances: distances.into() })
    }

    /// Whether the source has a ring that is more than a line in plan, however far away.
    pub fn has_outlines(&self) -> bool {
        self.outlines.has_area()
    }

    /// For each point, the last primitive that holds it, or else the nearest within its limit, or
    /// [`MISS`]. It is `None` if no polygon is near.
    pub fn primitives(&self, exec: &Exec) -> Result<Option<Buffer<u32>>> {
        let Self { queries, outlines, .. } = self;
        let Some(inside) = &self.inside else { return Ok(None) };
        let holders = Holders::new(exec, outlines, Some(queries))?;
        let mut picks = classify(exec, queries, &holders.rings, |index, point, steps| {
            Holders::holder(outlines, index, point, steps)
        })?;
        let slots = &mut *picks;
        slots.iter_mut().zip(inside.iter()).for_each(|(pick, &inside)| *pick |= inside);
        let hits = holders.rings.edges.nearest(exec, queries, |point| slots[point] == MISS)?;
        for hit in hits.iter() {
            slots[hit.query as usize] = holders.owner(outlines, hit.segment);
        }
        Ok(Some(picks))
    }
}

/// What `find` gives at each query. It must only change across the rings' `edges`.
fn classify(
    exec: &Exec,
    queries: &Queries,
    Outlined { rings: index, edges }: &Outlined,
    find: impl Fn(&Index<Rings>, DVec3, &mut Steps) -> u32 + Sync,
) -> Result<Buffer<u32>> {
    let zones = Zones::new(exec, queries, |centre, radius| {
        let mut steps = ZONE_STEPS;
        let answer = edges.is_clear(centre, radius).then(|| find(index, centre, &mut steps));
        answer.filter(|_| steps.taken <= steps.allowed)
    })?;
    let mut answers = exec.collect(queries.len, |query| zones.answer(query))?;
    let slots = &mut *answers;
    let open = exec.select(slots.len(), |query| slots[query] == OPEN)?;
    let found = index.answer(exec, queries, &open, |it, point, _, steps| find(it, point, steps))?;
    open.iter().zip(found.iter()).for_each(|(&query, &answer)| slots[query as usize] = answer);
    Ok(answers)
}
