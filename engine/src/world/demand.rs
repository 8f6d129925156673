//! Which cells a view wants: those in each level's window, and those that they read.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::store::nearest_first;
use super::view::Viewer;
use super::{Blueprint, CellMode, Coord, Level, View, World};
use crate::Warning;

/// Cells, each with the lowest rank that it was given.
type Ranks = IndexMap<Coord, f64, FxBuildHasher>;

/// What the update under way asks of one level.
#[derive(Default)]
pub(super) struct Demand {
    /// With their ranks.
    pub wanted: Vec<(f64, Coord)>,
    /// The cells that later levels read, each with the rank of its nearest reader.
    pub read: Ranks,
    /// The wanted cells of several viewers, since asking each about every cell would be quadratic.
    pooled: Ranks,
    /// How many cells the level may keep. Those that wanted cells read stay even past the cap, since
    /// cooking one again would make its readers stale, and the world would never settle.
    pub room: usize,
    /// The cells that the cap leaves out.
    left_out: Vec<(f64, Coord)>,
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
    /// Fills in each level's demand, and returns how many wanted cells the cap and the budget leave out.
    pub(super) fn want(&mut self, view: &View, is_polling: bool) -> usize {
        self.demands.iter_mut().for_each(|demand| demand.pooled.clear());
        match view.only_viewer() {
            Some(viewer) => self.want_for(viewer, !is_polling && self.budget.is_none()),
            None => self.want_for_each(view),
        }
        let over_cap: usize = self.demands.iter().map(|demand| demand.left_out.len()).sum();
        let over_budget = self.want_within_budget(view);
        self.want_only_share();
        over_cap + over_budget
    }

    /// Each viewer gets what it would get alone, so none can use up another's cap.
    fn want_for_each(&mut self, view: &View) {
        let mut totals = vec![<(Ranks, usize, FxHashSet<Coord>)>::default(); self.demands.len()];
        for viewer in view.viewers() {
            self.want_for(viewer, false);
            for (demand, (read, room, left_out)) in self.demands.iter_mut().zip(&mut totals) {
                demand.wanted.iter().for_each(|&(rank, it)| note(&mut demand.pooled, it, rank));
                demand.read.iter().for_each(|(&coord, &rank)| note(read, coord, rank));
                left_out.extend(demand.left_out.iter().map(|&(_, coord)| coord));
                *room = room.saturating_add(demand.room);
            }
        }
        for (demand, (read, room, left_out)) in self.demands.iter_mut().zip(totals) {
            let left_out = left_out.into_iter().filter(|it| !demand.pooled.contains_key(it));
            demand.left_out = left_out.map(|coord| (f64::INFINITY, coord)).collect();
            demand.wanted = demand.pooled.iter().map(|(&coord, &rank)| (rank, coord)).collect();
            (demand.read, demand.room) = (read, room);
        }
    }

    /// If it `may_pass_cap`, a level that goes by radius cooks all that it wants, and then evicts.
    fn want_for(&mut self, viewer: &Viewer, may_pass_cap: bool) {
        let cap = self.blueprint.max_cells_per_level();
        self.demands.iter_mut().for_each(|demand| demand.read.clear());
        for level in self.blueprint.levels().iter().rev() {
            let (earlier, later) = self.demands.split_at_mut(level.index);
            let (demand, mut wanted) = (&mut later[0], level.wanted(viewer));
            demand.left_out.clear();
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
                if !(may_pass_cap && level.goes_by_radius) {
                    // Cooking the rest would evict these, and the world would never settle.
                    wanted.select_nth_unstable_by(free, nearest_first);
                    demand.left_out.extend(wanted.drain(free..));
                }
            }
            wanted.extend(demand.read.iter().map(|(&coord, &rank)| (rank, coord)));
            note_reads(&self.blueprint, level, wanted.iter().copied(), earlier);
            demand.wanted = wanted;
        }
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
            let is_stored = self.store.entity(source, cell).is_some();
            let goes_ahead = is_stored && self.work[index].edited.contains(&coord);
            if !goes_ahead && !self.store.is_readable(source, cell) {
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
        self.pooled.contains_key(&coord)
            || level.retains(coord, view)
            || self.read.contains_key(&coord)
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
            note(&mut earlier[source.index].read, level.parent_of(coord, source), rank);
        }
    }
}

fn note(ranks: &mut Ranks, coord: Coord, rank: f64) {
    ranks.entry(coord).and_modify(|nearest| *nearest = nearest.min(rank)).or_insert(rank);
}
