//! Holding a world's cells to a size in bytes.
//!
//! Cells are admitted and evicted in one order, their [`Precedence`]. Admission may guess at sizes, but
//! eviction counts only what is stored, and an evicted cell's size is remembered. So a cell that did
//! not fit is not cooked again until something before it has made room.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::precedence::{Place, Precedence};
use super::store::Store;
use super::thinning::Kept;
use super::{Blueprint, Cell, Coord, Update, View, World};
use crate::Warning;
use crate::cook::Footprint;

/// With fewer sizes known than this, a level's next cell may be far smaller than any of them.
const FEW_SIZES: usize = 4;
/// How many cells of unknown size a small level may try at once. It bounds the overshoot where the
/// cells ahead are far larger than those behind.
const MOST_GUESSES: usize = 32;
/// How many sizes a level remembers beyond twice those that it uses.
const SPARE_SIZES: usize = 1024;

#[derive(Default)]
pub(super) struct Budget {
    bytes: usize,
    /// For each level, those of the cells that are or have been stored.
    sizes: Vec<FxHashMap<Coord, KnownSize>>,
    /// What the update under way would want with no budget.
    wanted: FxHashSet<Place>,
    /// The world's totals when it chose which of them to cook.
    chosen_at: [u64; 3],
    has_warned: bool,
}

/// A cell's size when it was stored, which is the one to expect again whatever the host has released.
struct KnownSize {
    bytes: usize,
    cooked_at: u64,
    footprint: Arc<Footprint>,
}

/// What a level's known sizes say of its other cells.
struct Guess {
    least: usize,
    mean: usize,
    /// How many more cells may be admitted on it.
    uses: usize,
}

impl World {
    /// Holds the stored cells to this many bytes, from the next update or poll on.
    ///
    /// Cells that are only retained go first, and then the farthest wanted ones. Distance counts as a
    /// share of a level's radius, so all levels shrink together, and a cell takes another's room only if
    /// it is a tenth nearer. A cell keeps those that it reads. The cells of unbounded levels and the
    /// nearest other cell stay whatever their size. The world warns once if wanted cells are left out.
    pub fn set_budget(&mut self, bytes: Option<usize>) {
        let sizes = self.demands.iter().map(|_| FxHashMap::default()).collect();
        let before = self.budget.take().unwrap_or(Budget { sizes, ..Budget::default() });
        self.budget = bytes.map(|bytes| Budget { bytes, ..before });
    }

    /// The sum of its stored cells' [sizes](Cell::size_in_bytes).
    pub fn size_in_bytes(&self) -> usize {
        self.store.entities.query::<&Cell>().iter().map(Cell::size_in_bytes).sum()
    }

    /// They change whenever something is learnt about what fits.
    fn totals(&self) -> [u64; 3] {
        let failed =
            self.work.iter().map(|it| it.failed.len() + usize::from(it.has_failed_to_prepare));
        [self.store.total_stored, self.store.total_evicted, failed.sum::<usize>() as u64]
    }

    /// Takes the cells that would not fit out of each level's demand, and returns how many.
    pub(super) fn want_within_budget(&mut self, view: &View) -> usize {
        let totals = self.totals();
        let Some(budget) = &mut self.budget else { return 0 };
        budget.wanted.clear();
        for (level, demand) in self.demands.iter().enumerate() {
            budget.wanted.extend(demand.wanted.iter().map(|&(_, coord)| (level, coord)));
        }
        budget.chosen_at = totals;
        let (left_out, _) = self.admit(view);
        for (level, demand) in self.demands.iter_mut().enumerate() {
            demand.wanted.retain(|&(_, coord)| !left_out.contains(&(level, coord)));
        }
        left_out.len()
    }

    /// Whether what has been cooked or evicted since the cells were chosen lets in any that is missing.
    pub(super) fn has_room_for_more(&mut self, view: &View) -> bool {
        self.budget.as_ref().is_some_and(|it| it.chosen_at != self.totals()) && self.admit(view).1
    }

    /// Drops the farthest cells until the rest fit, and corrects an update's totals for that.
    pub(super) fn evict_over_budget(&mut self, view: &View, mut progress: Update) -> Update {
        self.note_sizes();
        let Some(budget) = &self.budget else { return progress };
        if self.size_in_bytes() > budget.bytes {
            let precedence = Precedence::new(self, view, &budget.wanted);
            let (mut total, mut dropped) = (0, FxHashSet::default());
            for group in precedence.groups() {
                let members = group.members.iter().map(|&it| &precedence.claims[it]);
                total += members.clone().filter_map(|claim| claim.stored).sum::<usize>();
                if total > budget.bytes && !group.is_essential {
                    let stored = members.filter(|claim| claim.stored.is_some());
                    dropped.extend(stored.map(|claim| claim.place));
                }
            }
            // Those that are stale have been counted as pending already.
            let missed = dropped.intersection(&budget.wanted);
            let missed = missed.filter_map(|&(level, coord)| self.store.entity(level, coord));
            progress.pending += missed.filter(|&it| !self.store.read(it).0.is_stale()).count();
            for level in 0..self.demands.len() {
                self.store.evict(level, |coord| !dropped.contains(&(level, coord)), usize::MAX);
            }
        }
        progress.settled &= !self.has_room_for_more(view);
        progress
    }

    fn note_sizes(&mut self) {
        let Some(budget) = &mut self.budget else { return };
        for (level, sizes) in budget.sizes.iter_mut().enumerate() {
            if sizes.len()
                > 2 * budget.wanted.len() + self.store.entities.len() as usize + SPARE_SIZES
            {
                sizes.retain(|&coord, _| budget.wanted.contains(&(level, coord)));
            }
        }
        for (cell, kept) in self.store.entities.query_mut::<(&Cell, &Kept)>() {
            let (sizes, cooked_at) = (&mut budget.sizes[cell.level_index()], cell.cooked_at());
            if sizes.get(&cell.coord()).is_none_or(|known| known.cooked_at != cooked_at) {
                let (bytes, footprint) = (cell.size_in_bytes(), Arc::clone(&kept.footprint));
                sizes.insert(cell.coord(), KnownSize { bytes, cooked_at, footprint });
            }
        }
    }

    /// The wanted cells that are not to be cooked now, and whether any that is missing is to be.
    fn admit(&mut self, view: &View) -> (FxHashSet<Place>, bool) {
        let is_missing = |&(level, coord): &Place| self.store.entity(level, coord).is_none();
        if !self.budget.iter().flat_map(|it| &it.wanted).any(is_missing) {
            return Default::default();
        }
        self.note_sizes();
        let Some(budget) = &self.budget else { return Default::default() };
        let precedence = Precedence::new(self, view, &budget.wanted);
        let guess = |(level, sizes)| Guess::new(sizes, self.store.entities_of(level).len());
        let mut guesses = Vec::from_iter(budget.sizes.iter().enumerate().map(guess));
        let (mut known, mut guessed) = (0, None);
        let (mut has_stopped, mut is_full) = (false, false);
        let (mut left_out, mut admits_missing) = (FxHashSet::default(), false);
        for group in precedence.groups() {
            let members = group.members.iter().map(|&it| &precedence.claims[it]);
            let members = members.filter(|claim| !claim.is_blocked);
            let (was_guessing, mut least, mut is_rash) = (guessed.is_some(), 0, false);
            for claim in members.clone() {
                let (level, coord) = claim.place;
                let remembered = || budget.sizes[level].get(&coord).map(|known| known.bytes);
                if let Some(bytes) = claim.stored.or_else(remembered) {
                    known += bytes;
                    continue;
                }
                let guess = &mut guesses[level];
                *guessed.get_or_insert(0) += guess.mean;
                least += guess.least;
                is_rash |= guess.uses == 0;
                guess.uses = guess.uses.saturating_sub(1);
            }
            if !has_stopped && !group.is_essential {
                // The first guess is always tried, or one large cell could keep all the others out.
                is_rash |= known + guessed.unwrap_or(0) > budget.bytes;
                is_full = known + least > budget.bytes;
                has_stopped = is_full || was_guessing && is_rash;
            }
            for claim in members.filter(|claim| claim.stored.is_none()) {
                match has_stopped && !group.is_essential {
                    true => _ = left_out.insert(claim.place),
                    false => admits_missing = true,
                }
            }
        }
        if is_full && !left_out.is_empty() {
            self.store.new_warnings.extend(self.budget.as_mut().and_then(Budget::warning));
        }
        (left_out, admits_missing)
    }
}

impl Budget {
    /// Keeps what it knows of the first `kept` levels, and makes room for `count` in all.
    pub fn replace_levels(&mut self, kept: usize, count: usize) {
        self.sizes.truncate(kept);
        self.sizes.resize_with(count, FxHashMap::default);
    }

    /// Gives another try to the evicted cells that an edit to a level may have changed, and to those
    /// that read them. Only wanted cells are worth asking about.
    pub fn forget(
        &mut self,
        (blueprint, store): (&Blueprint, &Store),
        level: usize,
        has_changed: impl Fn(Coord, &Footprint) -> bool,
    ) {
        let (levels, mut is_reached) = (blueprint.levels(), vec![false; self.sizes.len()]);
        for index in level..levels.len() {
            is_reached[index] = index == level || levels[index].sources().any(|it| is_reached[it]);
            let is_void = |&coord: &Coord| {
                let source = levels[index].parent_of(coord, &levels[level]);
                let source = if index == level { coord } else { source };
                !self.wanted.contains(&(index, coord))
                    || self.sizes[level]
                        .get(&source)
                        .is_none_or(|it| has_changed(source, &it.footprint))
            };
            let known = self.sizes[index].keys().copied().filter(|_| is_reached[index]);
            let evicted = known.filter(|&coord| store.entity(index, coord).is_none());
            for coord in Vec::from_iter(evicted.filter(is_void)) {
                self.sizes[index].remove(&coord);
            }
        }
    }

    fn warning(&mut self) -> Option<Warning> {
        (!std::mem::replace(&mut self.has_warned, true)).then(|| {
            let message = format!(
                "the wanted cells do not fit the budget of {} bytes, so the farthest are missing",
                self.bytes
            );
            Warning::new("world-budget", message, "raise the budget, or narrow the levels' windows")
        })
    }
}

impl Guess {
    fn new(sizes: &FxHashMap<Coord, KnownSize>, stored: usize) -> Self {
        let bytes = sizes.values().map(|known| known.bytes);
        Self {
            least: bytes.clone().min().filter(|_| sizes.len() >= FEW_SIZES).unwrap_or(0),
            mean: bytes.sum::<usize>() / sizes.len().max(1),
            uses: (sizes.len() + 1).min(MOST_GUESSES).max(stored / 4),
        }
    }
}
