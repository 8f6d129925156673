//! All that a bind may know of a cell.

use std::collections::BTreeMap;

use glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::hash::combine;
use pcg_scheduler::{FloatMode, contain};

use super::level::Layout;
use super::{CellMode, Coord, Level};
use crate::data::ContentKey;
use crate::{Cooked, Error, Graph, Result};

/// The cell that is about to be cooked, as a [`Bind`](super::Bind) sees it.
#[derive(Clone, Copy, Debug)]
pub struct CellContext<'a> {
    level: &'a Level,
    world_seed: u32,
    coord: Coord,
    parent: Option<(Coord, &'a Cooked)>,
    /// One for each of the level's [sources](Level::sources).
    sources: &'a [&'a Cooked],
    /// It is another than `coord` when a block of cells is cooked as one.
    last: Coord,
}

impl<'a> CellContext<'a> {
    pub(super) fn new(
        world_seed: u32,
        level: &'a Level,
        coord: Coord,
        parent: Option<(Coord, &'a Cooked)>,
    ) -> Self {
        Self { level, world_seed, coord, parent, sources: &[], last: coord }
    }

    /// The same cell, with the outputs of the cells that it reads.
    pub(super) fn reading(self, above: Option<&Level>, sources: &'a [&'a Cooked]) -> Self {
        let above = above.filter(|above| self.level.sources().last() == Some(above.index));
        let parent = above.map(|above| self.level.parent_of(self.coord, above));
        Self { parent: parent.zip(sources.last().copied()), sources, ..self }
    }

    /// The same cell, without the cells that it reads.
    pub(super) fn alone(self) -> Self {
        Self { parent: None, sources: &[], ..self }
    }

    /// The same cell, with a box or an arc that goes on to the end of `last`.
    pub(super) fn through(self, last: Coord) -> Self {
        Self { last, ..self }
    }

    /// The outputs of the cell that it reads on the level of this name.
    pub(super) fn source(&self, name: &str) -> Result<&'a Cooked> {
        let found = self.level.reads().zip(self.sources).find(|(level, _)| *level == name);
        let unknown = || Error::unknown("earlier level", name, self.level.reads());
        found.map(|(_, &cooked)| cooked).ok_or_else(unknown)
    }

    /// Applies the binds that differ between cells to a graph that has the others. It returns the
    /// keys of the data that they gave, by their addresses.
    pub(super) fn bind(
        &self,
        graph: &mut Graph,
        exec: &Exec,
    ) -> Result<BTreeMap<String, ContentKey>> {
        let mut keys = BTreeMap::new();
        self.move_space(graph);
        for (address, bind) in self.level.options.binds.iter().filter(|(_, bind)| bind.varies()) {
            // A bind may be the host's code, and leave the thread in another mode.
            let _mode = FloatMode::standard();
            let handed = bind.handed(address, self, exec)?;
            keys.extend(bind.key(handed.as_deref(), self).map(|key| (address.clone(), key)));
            match handed {
                Some(items) => graph.set(address, items)?,
                None => bind.apply(graph, address, self)?,
            }
        }
        Ok(keys)
    }

    /// Does work on this cell. An error names the level and the cell, and a panic becomes one.
    pub(super) fn contain<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = contain(work).unwrap_or_else(|panic| Err(panic.into()));
        outcome.map_err(|error| self.level.blame(error.within(format_args!("cell {}", self.coord))))
    }

    fn corners(&self, coord: Coord) -> [DVec3; 2] {
        match self.level.layout {
            Layout::Grid(grid) => grid.bounds(coord),
            _ => [DVec3::NEG_INFINITY, DVec3::INFINITY],
        }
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
        self.corners(self.coord)[0]
    }

    /// Its high corner, which is outside it.
    pub fn max(&self) -> DVec3 {
        self.corners(self.last)[1]
    }

    /// Its low corner, less the level's halo.
    pub fn halo_min(&self) -> DVec3 {
        self.min() - self.level.halo().unwrap_or(0.0)
    }

    /// Its high corner, plus the level's halo.
    pub fn halo_max(&self) -> DVec3 {
        self.max() + self.level.halo().unwrap_or(0.0)
    }

    /// Its [`min`](Self::min) and its [`max`](Self::max), as plain arrays.
    pub fn bounds(&self) -> [[f64; 3]; 2] {
        [self.min(), self.max()].map(DVec3::into)
    }

    /// Its [`halo_min`](Self::halo_min) and its [`halo_max`](Self::halo_max), as plain arrays.
    pub fn halo_bounds(&self) -> [[f64; 3]; 2] {
        [self.halo_min(), self.halo_max()].map(DVec3::into)
    }

    /// Where a path level's sector starts and ends.
    pub fn arc(&self) -> Option<std::ops::Range<f64>> {
        let sectors = self.level.sectors()?;
        Some(sectors.arc(self.coord[0])[0]..sectors.arc(self.last[0])[1])
    }
}
