//! Searching a cloud for neighbours in an order that does not depend on its own.

use crate::geometry::{Attributes, Numbers, Vectors, identity};
use crate::memory::Buffer;
use crate::spatial::PointIndex;
use crate::{Exec, Result};

/// A cloud in canonical order, and sorted for a search of its own radius around each point.
pub(super) struct RankedCloud<'a> {
    pub index: PointIndex<'a>,
    /// The point of each rank.
    pub order: Buffer<u32>,
    /// The rank of the point in each slot of the index.
    pub ranks: Buffer<u32>,
    /// The radius of the point in each slot, or just one if all have the same.
    radii: Buffer<f64>,
}

impl<'a> RankedCloud<'a> {
    /// Ranks `points` and sorts them by `positions`, unless none has a radius above 0.
    pub fn new(
        exec: &Exec,
        points: &Attributes,
        positions: Vectors<'a>,
        radius: Numbers,
    ) -> Result<Option<Self>> {
        let distinct =
            if radius.as_constant().is_some() { points.len().min(1) } else { points.len() };
        let reaching = (0..distinct).map(|point| radius.get(point)).filter(|&radius| radius > 0.0);
        let Some(least) = reaching.reduce(f64::min) else { return Ok(None) };
        let index = PointIndex::new(exec, positions, points.len(), least)?;
        let search = index.search();
        let slots = search.points();
        let radii = match radius.as_constant() {
            Some(radius) => exec.filled(1, radius)?,
            None => exec.collect(slots.len(), |s| radius.get(slots[s] as usize).max(0.0))?,
        };
        let order = identity::canonical_order(exec, points)?;
        let by_point = identity::ranks(exec, &order)?;
        let by_point = &*by_point;
        let ranks = exec.collect(slots.len(), |slot| by_point[slots[slot] as usize])?;
        Ok(Some(Self { index, order, ranks, radii }))
    }

    /// Gives the radius of the point in a slot, which is never negative.
    pub fn radii(&self) -> impl Fn(usize) -> f64 + Copy + Sync {
        let radii = &*self.radii;
        move |slot| radii[slot.min(radii.len() - 1)]
    }

    /// Whether the searches compare more than `most` points on average.
    pub fn has_wide_searches(&self, most: usize) -> Result<bool> {
        self.index.search().are_wide(most, self.radii())
    }

    /// Refuses if the searches would compare more pairs of points than the limits allow.
    pub fn admit_searches(&self, exec: &Exec) -> Result<()> {
        let (search, radii) = (self.index.search(), self.radii());
        search.admit_searches(exec, |slot| search.steps(slot, radii(slot)))
    }

    /// How many slots one task searches around.
    pub fn task_size(&self) -> usize {
        (self.ranks.len() / 256).max(512)
    }
}
