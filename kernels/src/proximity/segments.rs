//! The nearest of some segments to each query.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::index::{Index, Shapes, ZONE_STEPS};
use super::queries::Queries;
use super::zones::Zones;
use crate::memory::Buffer;
use crate::spatial::effort::first_alike;
use crate::spatial::{Aabb, MISS, Steps};
use crate::{Exec, Result};

/// How far along a segment its nearest place to a point is, from 0 to 1.
#[inline]
pub(super) fn share([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    let along = to - from;
    match (point - from).dot(along) {
        ahead if ahead <= 0.0 => 0.0,
        ahead => (ahead / along.length_squared()).min(1.0),
    }
}

/// The place at a share of a segment. Its ends are exact, so that segments tie at the corner that
/// they share, and rounding never takes it out of the segment's box.
#[inline]
pub(super) fn place([from, to]: [DVec3; 2], share: f64) -> DVec3 {
    if share == 1.0 { to } else { (from + (to - from) * share).clamp(from.min(to), from.max(to)) }
}

/// A query that has a segment within its limit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hit {
    pub query: u32,
    pub segment: u32,
    pub distance: f64,
}

/// Those of some segments that can be the nearest to a query, or pass among the queries.
#[derive(Debug)]
pub(super) struct Segments {
    numbers: Buffer<u32>,
    ends: Buffer<[DVec3; 2]>,
    /// The greatest of the queries' limits.
    furthest: f64,
}

impl Segments {
    pub fn near(
        exec: &Exec,
        queries: &Queries,
        len: usize,
        ends: impl Fn(usize) -> [DVec3; 2] + Sync,
    ) -> Result<Self> {
        let furthest = queries.furthest(exec)?;
        let reach = if furthest.is_finite() {
            furthest
        } else {
            let at_most = |segment| queries.bounds.furthest_squared(ends(segment)[0]);
            (0..len).map(at_most).fold(f64::INFINITY, f64::min).sqrt()
        };
        let numbers = exec.select(len, |it| queries.may_reach(&Aabb::around(ends(it)), reach))?;
        let ends = exec.collect(numbers.len(), |place| ends(numbers[place] as usize))?;
        Ok(Self { numbers, ends, furthest })
    }

    /// All of them, for any queries.
    pub fn all(exec: &Exec, len: usize, ends: impl Fn(usize) -> [DVec3; 2] + Sync) -> Result<Self> {
        let numbers = exec.collect(len, |segment| segment as u32)?;
        Ok(Self { numbers, ends: exec.collect(len, ends)?, furthest: f64::INFINITY })
    }

    pub fn ends(&self, segment: usize) -> [DVec3; 2] {
        self.ends[segment]
    }

    #[inline]
    fn distance_squared(&self, segment: usize, point: DVec3) -> f64 {
        let ends = self.ends[segment];
        place(ends, share(ends, point)).distance_squared(point)
    }
}

impl Shapes for Segments {
    fn count(&self) -> usize {
        self.ends.len()
    }

    fn hull(&self, segment: usize) -> impl Iterator<Item = DVec3> + Clone {
        self.ends[segment].into_iter()
    }

    fn first_alike(&self, exec: &Exec) -> Result<Option<Buffer<u32>>> {
        let bits = |segment: usize| bytemuck::cast::<_, [u64; 6]>(self.ends[segment]);
        first_alike(exec, self.ends.len(), bits).map(Some)
    }
}

impl Index<Segments> {
    /// Whether a ball is known to hold no part of a segment.
    pub fn is_clear(&self, centre: DVec3, radius: f64) -> bool {
        let within = radius * radius * (1.0 + 1e-9);
        !self.any(centre, radius, &mut { ZONE_STEPS }, |segment, _| {
            self.shapes.distance_squared(segment, centre) <= within
        })
    }

    /// The number of the nearest segment within a limit above 0, and the distance to it.
    #[inline]
    pub fn nearest_to(&self, point: DVec3, limit: f64, steps: &mut Steps) -> Option<(u32, f64)> {
        let limit = if limit > 0.0 { limit * limit } else { f64::INFINITY };
        let cost = |segment| Some(self.shapes.distance_squared(segment, point));
        let (segment, cost) = self.cheapest(point, limit, steps, cost)?;
        Some((self.shapes.numbers[segment as usize], cost.sqrt()))
    }

    /// The hits of the `wanted` queries, in order. The lowest segment wins a tie.
    pub fn nearest(
        &self,
        exec: &Exec,
        queries: &Queries,
        wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Buffer<Hit>> {
        let segments = &self.shapes;
        let settle =
            |centre, radius| self.is_clear(centre, radius + segments.furthest).then_some(MISS);
        let open = Zones::new(exec, queries, settle)?.open(exec, wanted)?;
        let mut hits = self.answer(exec, queries, &open, |index, point, limit, steps| {
            let (segment, distance) = index.nearest_to(point, limit, steps).unwrap_or((MISS, 0.0));
            Hit { query: 0, segment, distance }
        })?;
        let (slots, mut len) = (&mut *hits, 0);
        for (place, &query) in open.iter().enumerate() {
            slots[len] = Hit { query, ..slots[place] };
            len += usize::from(slots[len].segment != MISS);
        }
        hits.truncate(len);
        Ok(hits)
    }
}
