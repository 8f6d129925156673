//! Holding a world's cells to a size in bytes.
//!
//! Cells are admitted and evicted in one order, their [`Precedence`]. Admission may guess at sizes, but
//! eviction counts only what is stored, and an evicted cell's size is remembered. So a cell that did
//! not fit is not cooked again until something before it has made room.

use rustc_hash::{FxHashMap, FxHashSet};

use super::precedence::{Place, Precedence};
use super::{Cell, Coord, Update, View, World};
use crate::Warning;

/// With fewer sizes known than this, a level's next cell may be far smaller than any of them.
const FEW_SIZES: usize = 4;
/// How many cells of unknown size a small level may try at once. It bounds the overshoot where the
/// cells ahead are far larger than those behind.
const MOST_GUESSES: usize = 32;
/// How many sizes a level remembers beyond twice those that it uses.
const SPARE_SIZES: usize = 1024;

#[derive(Default)]
pub(super) struct Budget {
    bytes: u64,
    /// For each level, the cook that made each cell and the size that it had then.
    sizes: Vec<FxHashMap<Coord, (u64, u64)>>,
    /// What the update under way would want with no budget.
    wanted: FxHashSet<Place>,
    /// The world's totals when it chose which of them to cook.
    chosen_at: [u64; 2],
    has_warned: bool,
}

/// What a level's known sizes say of its other cells.
struct Guess {
    least: u64,
    mean: u64,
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
    pub fn set_budget(&mut self, bytes: Option<u64>) {
        let sizes = vec![FxHashMap::default(); self.demands.len()];
        let before = self.budget.take().unwrap_or(Budget { sizes, ..Budget::default() });
        self.budget = bytes.map(|bytes| Budget { bytes, ..before });
    }

    /// The sum of its stored cells' [sizes](Cell::size_in_bytes).
    pub fn size_in_bytes(&self) -> u64 {
        self.store.entities.query::<&Cell>().iter().map(Cell::size_in_bytes).sum()
    }

    /// Lets the chosen cells of a level, which may now cook to other sizes, be tried again.
    pub(super) fn forget_sizes(&mut self, level: usize, is_chosen: impl Fn(Coord) -> bool) {
        let Some(budget) = &mut self.budget else { return };
        let (levels, mut changed) = (self.blueprint.levels(), vec![false; budget.sizes.len()]);
        for (index, sizes) in budget.sizes.iter_mut().enumerate().skip(level) {
            changed[index] = index == level || levels[index].sources().any(|it| changed[it]);
            let source = |coord| match index == level {
                true => coord,
                false => levels[index].parent_of(coord, &levels[level]),
            };
            sizes.retain(|&coord, _| !(changed[index] && is_chosen(source(coord))));
        }
    }

    /// Takes the cells that would not fit out of each level's demand, and returns how many.
    pub(super) fn want_within_budget(&mut self, view: &View) -> usize {
        let Some(budget) = &mut self.budget else { return 0 };
        budget.wanted.clear();
        for (level, demand) in self.demands.iter().enumerate() {
            budget.wanted.extend(demand.wanted.iter().map(|&(_, coord)| (level, coord)));
        }
        budget.chosen_at = [self.store.total_cooked, self.store.total_evicted];
        let (left_out, _) = self.admit(view);
        for (level, demand) in self.demands.iter_mut().enumerate() {
            demand.wanted.retain(|&(_, coord)| !left_out.contains(&(level, coord)));
        }
        left_out.len()
    }

    /// Whether what has been cooked or evicted since the cells were chosen lets in any that is missing.
    pub(super) fn has_room_for_more(&mut self, view: &View) -> bool {
        let totals = [self.store.total_cooked, self.store.total_evicted];
        self.budget.as_ref().is_some_and(|it| it.chosen_at != totals) && self.admit(view).1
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
                total += members.clone().filter_map(|claim| claim.stored).sum::<u64>();
                if total > budget.bytes && !group.is_essential {
                    let stored = members.filter(|claim| claim.stored.is_some());
                    dropped.extend(stored.map(|claim| claim.place));
                }
            }
            // Those that are stale have been counted as pending already.
            let missed = dropped.intersection(&budget.wanted);
            progress.pending += missed.filter(|it| self.store.fresh(it.0, it.1).is_some()).count();
            for level in 0..self.demands.len() {
                self.store.evict(level, |coord| !dropped.contains(&(level, coord)), usize::MAX);
            }
        }
        progress.settled &= !self.has_room_for_more(view);
        progress
    }

    /// A cell's first size is the one to expect from a recook, whatever the host has freed since.
    fn note_sizes(&mut self) {
        let Some(budget) = &mut self.budget else { return };
        for (level, sizes) in budget.sizes.iter_mut().enumerate() {
            if sizes.len()
                > 2 * budget.wanted.len() + self.store.entities.len() as usize + SPARE_SIZES
            {
                sizes.retain(|&coord, _| budget.wanted.contains(&(level, coord)));
            }
        }
        for cell in self.store.entities.query_mut::<&Cell>() {
            let known = budget.sizes[cell.level_index()].entry(cell.coord()).or_default();
            if known.0 != cell.cooked_at() {
                *known = (cell.cooked_at(), cell.size_in_bytes());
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
                let remembered = || budget.sizes[level].get(&coord).map(|&(_, bytes)| bytes);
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
    fn new(sizes: &FxHashMap<Coord, (u64, u64)>, stored: usize) -> Self {
        let bytes = sizes.values().map(|&(_, bytes)| bytes);
        Self {
            least: bytes.clone().min().filter(|_| sizes.len() >= FEW_SIZES).unwrap_or(0),
            mean: bytes.sum::<u64>() / sizes.len().max(1) as u64,
            uses: (sizes.len() + 1).min(MOST_GUESSES).max(stored / 4),
        }
    }
}
