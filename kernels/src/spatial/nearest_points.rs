//! The index for finding nearest points that a geometry keeps.
//!
//! A [`Stencil`] over a grid suits a cloud that is evenly spread. A [`PointTree`] takes any other, and
//! the queries that the grid leaves open.

use std::sync::{Arc, OnceLock};

use super::grid::{Grid, finite_range};
use super::packets::{PointTree, Roots, TINY, top};
use super::points::{Layout, fits_f32};
use super::stencil::Stencil;
use super::{Aabb, MISS, PointIndex};
use crate::geometry::{Geometry, Numbers};
use crate::isa::{BLOCK, Isa};
use crate::{Exec, Result};

/// The answer to a query that would have taken too long so far.
pub(super) const OPEN: u32 = MISS - 1;
/// The steps in the tree that a block may take, before a fitted search would be quicker.
pub(super) const BLOCK_STEPS: usize = 160 * BLOCK;

/// With more points than this in the average point's cell, too many rows overflow the stencil.
const CROWDED: f64 = 6.0;
/// A tree over so few points costs too little to put off.
const SMALL: usize = 1024;

/// The finite points of a geometry, sorted for finding the nearest one to a place.
#[derive(Debug)]
pub struct NearestPoints {
    bounds: Aabb,
    grid: Option<PointIndex<'static>>,
    /// Beside a large grid, it is only built once a search of a whole input needs it.
    tree: OnceLock<PointTree>,
}

impl NearestPoints {
    /// The index over a geometry's point `P`, which the geometry keeps.
    pub fn of(exec: &Exec, source: &Geometry) -> Result<Arc<Self>> {
        source.derived().get((), || Self::new(exec, source))
    }

    fn new(exec: &Exec, source: &Geometry) -> Result<Self> {
        let (positions, len) =
            (source.points().require_vector("P")?.vectors(), source.points().len());
        let mut index = Self { bounds: Aabb::EMPTY, grid: None, tree: OnceLock::new() };
        if len > TINY && fits_f32(positions) {
            let (grid, points) = Grid::sort(exec, positions, len, len / 2, 0.0)?;
            let bounds = grid.cells.bounds;
            let suits_f32 = (bounds.max - bounds.min).length() < 1e18;
            if suits_f32 && !points.is_empty() && grid.crowding <= CROWDED {
                index.bounds = bounds;
                index.grid =
                    Some(PointIndex::rounded(exec, positions, Layout::Grid(grid, points))?);
            }
        }
        if index.grid.is_none() || len <= SMALL {
            index.bounds = *index.tree(exec, source)?.bvh.bounds(1);
        }
        Ok(index)
    }

    /// The tree, given the geometry that this is the index of.
    pub(super) fn tree(&self, exec: &Exec, source: &Geometry) -> Result<&PointTree> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree);
        }
        let points = source.points();
        let tree = PointTree::new(exec, points.require_vector("P")?.vectors(), points.len())?;
        Ok(self.tree.get_or_init(|| tree))
    }

    pub(super) fn has_tree(&self) -> bool {
        self.tree.get().is_some()
    }

    pub(super) fn has_grid(&self) -> bool {
        self.grid.is_some()
    }

    /// Answers up to a [`BLOCK`] of queries as [`nearest`](super::nearest) does. Returns false, and
    /// leaves `found` meaning nothing, if they are so hard that they should be put to that instead.
    pub fn answer(
        &self,
        isa: Isa,
        queries: [&[f32]; 3],
        limits: &[f64],
        found: &mut [u32],
    ) -> bool {
        self.attempt(isa, BLOCK_STEPS, queries, limits, found)
    }

    /// Answers a block with `allowed` steps in the tree, and returns whether none is left [`OPEN`].
    pub(super) fn attempt(
        &self,
        isa: Isa,
        allowed: usize,
        queries: [&[f32]; 3],
        limits: &[f64],
        found: &mut [u32],
    ) -> bool {
        let (queries, limits) = (queries.map(|axis| &axis[..found.len()]), &limits[..found.len()]);
        let roots = self.roots_for(isa, queries, limits);
        if roots.is_empty() {
            found.fill(MISS);
            return true;
        }
        match self.grid.as_ref().and_then(|grid| Stencil::new(grid.search())) {
            Some(stencil) if stencil.answer(isa, queries, limits, found) => return true,
            Some(_) => {}
            None => found.fill(OPEN),
        }
        let settle =
            |tree: &PointTree| tree.settle(isa, (&roots, allowed), (queries, limits), found);
        self.tree.get().is_some_and(settle)
    }

    /// The nodes of the tree to search from, which are none if no point is within reach of any of the queries.
    fn roots_for(&self, isa: Isa, queries: [&[f32]; 3], limits: &[f64]) -> Roots {
        let widest = isa.run(
            #[inline(always)]
            || {
                // Positive floats are in the order of their bits, and integer folds vectorise.
                let bits = |&limit: &f64| squared_limit(limit).to_bits() as i64;
                f64::from_bits(limits.iter().map(bits).fold(0, i64::max) as u64)
            },
        );
        if widest == f64::INFINITY {
            return top();
        }
        let ranges = queries.map(|axis| finite_range(isa, Numbers::F32(axis), 0..axis.len()));
        let around = Aabb::spanning(ranges);
        match self.tree.get() {
            Some(tree) => tree.roots_around(&around, widest),
            None if self.bounds.gap_squared(&around) <= widest => top(),
            None => Roots::new(),
        }
    }
}

/// The most that a squared distance may be, under a limit that counts if it is above 0.
#[inline(always)]
pub(super) fn squared_limit(limit: f64) -> f64 {
    if limit > 0.0 { limit * limit } else { f64::INFINITY }
}
