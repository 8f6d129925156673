//! All that a bind may know of a cell.

use glam::DVec3;
use pcg_kernels::hash::combine;

use super::level::Layout;
use super::{CellMode, Coord, Level};
use crate::Cooked;

/// The cell that is about to be cooked, as a [`Bind`](super::Bind) sees it.
#[derive(Clone, Copy, Debug)]
pub struct CellContext<'a> {
    level: &'a Level,
    world_seed: u32,
    coord: Coord,
    parent: Option<(Coord, &'a Cooked)>,
    pub(super) bounds: [DVec3; 2],
}

impl<'a> CellContext<'a> {
    pub(super) fn new(
        world_seed: u32,
        level: &'a Level,
        coord: Coord,
        parent: Option<(Coord, &'a Cooked)>,
    ) -> Self {
        let bounds = match level.layout {
            Layout::Grid(grid) => grid.bounds(coord),
            _ => [DVec3::NEG_INFINITY, DVec3::INFINITY],
        };
        Self { level, world_seed, coord, parent, bounds }
    }

    /// Its level.
    pub fn level(&self) -> &'a Level {
        self.level
    }

    /// Its place in the level.
    pub fn coord(&self) -> Coord {
        self.coord
    }

    /// The cell of the level above that holds its centre, and that cell's outputs.
    pub fn parent(&self) -> Option<(Coord, &'a Cooked)> {
        self.parent
    }

    /// The seed that every cell of every level shares.
    pub fn world_seed(&self) -> u32 {
        self.world_seed
    }

    /// The seed that every cell of this level shares.
    pub fn level_seed(&self) -> u32 {
        combine(&[self.world_seed, self.level.index as u32])
    }

    /// This cell's own seed.
    pub fn seed(&self) -> u32 {
        let coord = if self.level.mode() == CellMode::Unbounded { &[] } else { &*self.coord };
        let mut words = vec![self.world_seed, self.level.index as u32];
        words.extend(coord.iter().map(|&place| place as u32));
        combine(&words)
    }

    /// Its low corner, which is inside it. An axis that the level does not cut is infinite.
    pub fn min(&self) -> DVec3 {
        self.bounds[0]
    }

    /// Its high corner, which is outside it.
    pub fn max(&self) -> DVec3 {
        self.bounds[1]
    }

    /// Its low corner, less the level's halo.
    pub fn halo_min(&self) -> DVec3 {
        self.min() - self.level.halo().unwrap_or(0.0)
    }

    /// Its high corner, plus the level's halo.
    pub fn halo_max(&self) -> DVec3 {
        self.max() + self.level.halo().unwrap_or(0.0)
    }

    /// Where a path level's sector starts and ends.
    pub fn arc(&self) -> Option<std::ops::Range<f64>> {
        let [start, end] = self.level.sectors()?.arc(self.coord[0]);
        Some(start..end)
    }
}
