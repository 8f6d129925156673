//! Which cells a view wants: those in each level's window, and those that they read.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::store::nearest_first;
use super::{Blueprint, CellMode, Coord, Level, View, World};
use crate::Warning;

/// What the update under way asks of one level.
#[derive(Default)]
pub(super) struct Demand {
    /// With their ranks.
    pub wanted: Vec<(f64, Coord)>,
    /// The cells that later levels read, each with the rank of its nearest reader.
    pub read: IndexMap<Coord, f64, FxBuildHasher>,
    /// How many cells the level may keep. Those that wanted cells read stay even past the cap, since
    /// cooking one again would make its readers stale, and the world would never settle.
    pub room: usize,
    has_met_cap: bool,
    /// What to say if a cell ever has to read a parent that is not wanted.
    starvation: Option<Warning>,
}

impl Demand {
    pub fn new(blueprint: &Blueprint, level: &Level) -> Self {
        let starvation = blueprint.starvation(level).filter(|_| level.sources().len() > 0);
        Self { starvation, ..Self::default() }
    }
}

impl World {
    /// Fills in each level's demand, and returns how many wanted cells the cap leaves out.
    pub(super) fn want(&mut self, view: &View, is_polling: bool) -> usize {
        let (cap, mut left_out) = (self.blueprint.max_cells_per_level(), 0);
        self.demands.iter_mut().for_each(|demand| demand.read.clear());
        for level in self.blueprint.levels().iter().rev() {
            let (earlier, later) = self.demands.split_at_mut(level.index);
            let (demand, mut wanted) = (&mut later[0], level.wanted(view));
            if !demand.read.is_empty() {
                wanted.retain(|(rank, coord)| {
                    demand.read.get_mut(coord).map(|read| *read = read.min(*rank)).is_none()
                });
            }
            demand.room = cap.max(demand.read.len());
            let free = demand.room - demand.read.len();
            if wanted.len() > free {
                if !std::mem::replace(&mut demand.has_met_cap, true) {
                    let count = wanted.len() + demand.read.len();
                    self.store.new_warnings.push(self.blueprint.over_cap(level, count));
                }
                if is_polling || !level.goes_by_radius {
                    // Cooking the rest would evict these, and the world would never settle.
                    left_out += wanted.len() - free;
                    wanted.select_nth_unstable_by(free, nearest_first);
                    wanted.truncate(free);
                }
            }
            wanted.extend(demand.read.iter().map(|(&coord, &rank)| (rank, coord)));
            note_reads(&self.blueprint, level, wanted.iter().copied(), earlier);
            demand.wanted = wanted;
        }
        left_out
    }

    /// Drops what is neither in a level's retain window nor read by a cell that stays.
    pub(super) fn evict(&mut self, view: &View) {
        let levels = self.blueprint.levels();
        for level in levels.iter().rev() {
            let (earlier, later) = self.demands.split_at_mut(level.index);
            let staying =
                self.store.coords_of(level.index).filter(|&it| later[0].keeps(level, it, view));
            note_reads(&self.blueprint, level, staying.map(|it| (f64::INFINITY, it)), earlier);
        }
        for (level, demand) in levels.iter().zip(&self.demands) {
            self.store.evict(level.index, |coord| demand.keeps(level, coord, view), demand.room);
        }
    }

    /// Whether all that a cell waits for can be read.
    pub(super) fn sources_ready(&mut self, index: usize, coord: Coord, view: &View) -> bool {
        let levels = self.blueprint.levels();
        for source in levels[index].awaited() {
            let cell = levels[index].parent_of(coord, &levels[source]);
            if !self.store.is_readable(source, cell) {
                let starvation = &mut self.demands[index].starvation;
                let warning = starvation.take_if(|_| !levels[source].wants(cell, view));
                self.store.new_warnings.extend(warning);
                return false;
            }
        }
        true
    }
}

impl Demand {
    fn keeps(&self, level: &Level, coord: Coord, view: &View) -> bool {
        level.retains(coord, view) || self.read.contains_key(&coord)
    }
}

/// Adds what these cells of a level read to the demands on the levels before it.
fn note_reads(
    blueprint: &Blueprint,
    level: &Level,
    cells: impl Iterator<Item = (f64, Coord)> + Clone,
    earlier: &mut [Demand],
) {
    let sources = level.sources().filter(|_| !level.goes_by_radius);
    // An unbounded level's cell is always wanted.
    for source in sources.map(|it| &blueprint.levels()[it]) {
        for (rank, coord) in cells.clone().take_while(|_| source.mode() != CellMode::Unbounded) {
            let read = earlier[source.index].read.entry(level.parent_of(coord, source));
            read.and_modify(|nearest| *nearest = nearest.min(rank)).or_insert(rank);
        }
    }
}
