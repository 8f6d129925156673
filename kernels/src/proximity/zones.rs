//! Answering for a whole block of queries at once.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::queries::Queries;
use crate::memory::Buffer;
use crate::spatial::MISS;
use crate::{Exec, Result};

/// The answer of a zone whose queries must each find their own.
pub(super) const OPEN: u32 = MISS - 1;
/// A zone is to hold at least this many queries, on average.
const QUERIES_A_ZONE: usize = 16;
/// The most zones on a side.
const FINEST: usize = 256;

/// A grid in plan over the queries, with an answer for each zone.
pub(super) struct Zones<'a> {
    queries: &'a Queries<'a>,
    side: usize,
    zones_a_unit: DVec2,
    answers: Buffer<u32>,
}

impl<'a> Zones<'a> {
    /// `settle` gives the answer of all the queries in a ball, by its centre and radius, if it can.
    pub fn new(
        exec: &Exec,
        queries: &'a Queries<'a>,
        settle: impl Fn(DVec3, f64) -> Option<u32>,
    ) -> Result<Self> {
        let side = 1 << (queries.len / QUERIES_A_ZONE).isqrt().clamp(1, FINEST).ilog2();
        let (low, high) = (queries.bounds.min, queries.bounds.max);
        let zone = (high - low).xz() / side as f64;
        let rounding = 1e-12 * low.abs().max(high.abs()).max_element();
        let mut answers = exec.filled(side * side, OPEN)?;
        let mut blocks = Vec::from_iter(low.cmple(high).all().then_some((0, 0, side)));
        while let Some((column, row, size)) = blocks.pop() {
            let corner = DVec2::new(column as f64, row as f64) * zone;
            let half = 0.5 * size as f64 * zone;
            let half = DVec3::new(half.x, 0.5 * (high.y - low.y), half.y);
            let centre = low + DVec3::new(corner.x, 0.0, corner.y) + half;
            if let Some(answer) = settle(centre, half.length() + rounding) {
                (row..row + size)
                    .for_each(|row| answers[row * side + column..][..size].fill(answer));
            } else if size > 1 {
                let size = size / 2;
                blocks.extend((0..4).map(|k| (column + k % 2 * size, row + k / 2 * size, size)));
            }
        }
        let zones_a_unit = DVec2::select(zone.cmpgt(DVec2::ZERO), zone.recip(), DVec2::ZERO);
        Ok(Self { queries, side, zones_a_unit, answers })
    }

    /// The answer of a query's zone. One that is not finite has a [`MISS`].
    #[inline(always)]
    pub fn answer(&self, query: usize) -> u32 {
        let position = self.queries.get(query);
        let place = (position - self.queries.bounds.min).xz() * self.zones_a_unit;
        let [column, row] = [place.x, place.y].map(|it| (it as u32 as usize).min(self.side - 1));
        if position.is_finite() { self.answers[row * self.side + column] } else { MISS }
    }

    /// The `wanted` queries whose zones are [`OPEN`], ascending.
    pub fn open(&self, exec: &Exec, wanted: impl Fn(usize) -> bool + Sync) -> Result<Buffer<u32>> {
        let len = if self.answers.contains(&OPEN) { self.queries.len } else { 0 };
        exec.select(len, |query| self.answer(query) == OPEN && wanted(query))
    }
}
