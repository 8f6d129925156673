//! The order in which cells get a share of a world's budget.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::level::Layout;
use super::view::Viewer;
use super::{Cell, Coord, Level, View, World};

/// How many times nearer a cell must be to take the room of one that has it. Otherwise a viewer that
/// sways would swap two cells at every step.
const HOLD: f64 = 1.1;

/// A level's place, and a coordinate.
pub(super) type Place = (usize, Coord);

/// A cell that is wanted or stored.
pub(super) struct Claim {
    pub place: Place,
    pub is_wanted: bool,
    /// Its size, if it is stored.
    pub stored: Option<usize>,
    /// It is missing and cannot be cooked, since it has failed or waits in vain.
    pub is_blocked: bool,
    /// Whether a cell that waits for it will ever start.
    is_usable: bool,
    remoteness: f64,
    /// The claims that it reads or waits for.
    awaited: SmallVec<[usize; 2]>,
}

/// The cells that are wanted or stored, to be taken nearest first.
pub(super) struct Precedence {
    pub claims: Vec<Claim>,
}

/// A cell, and then all that it needs and no earlier group has.
pub(super) struct Group {
    pub members: SmallVec<[usize; 4]>,
    /// It stays whatever the budget: its cell is unbounded, or is the nearest of the others.
    pub is_essential: bool,
}

impl Precedence {
    pub fn new(world: &World, view: &View, wanted: &FxHashSet<Place>) -> Self {
        let mut cells = IndexMap::<Place, Option<(usize, bool)>, FxBuildHasher>::default();
        cells.extend(wanted.iter().map(|&place| (place, None)));
        for cell in &mut world.store.entities.query::<&Cell>() {
            let state = (cell.size_in_bytes(), cell.is_readable());
            cells.insert((cell.level_index(), cell.coord()), Some(state));
        }
        // Cells come after those that they wait for, and ties fall the same way every time.
        cells.sort_unstable_keys();
        let (levels, mut claims) = (world.blueprint.levels(), Vec::<Claim>::new());
        for (&place @ (index, coord), &stored) in &cells {
            let (level, is_wanted) = (&levels[index], wanted.contains(&place));
            let work = &world.work[index];
            let job = work.jobs.get(&coord);
            let find = |it: usize| cells.get_index_of(&(it, level.parent_of(coord, &levels[it])));
            let can_cook = is_wanted
                && !work.has_failed(coord)
                && level.awaited().all(|it| find(it).is_some_and(|it| claims[it].is_usable));
            let remoteness = match is_wanted || level.retains(coord, view) {
                true => {
                    view.viewers().map(|it| level.remoteness(coord, it)).fold(f64::MAX, f64::min)
                }
                false => f64::MAX,
            };
            claims.push(Claim {
                place,
                is_wanted,
                stored: stored.map(|(bytes, _)| bytes),
                is_blocked: stored.is_none() && !can_cook,
                is_usable: can_cook || stored.is_some_and(|(_, is_readable)| is_readable),
                remoteness: remoteness / if stored.is_some() || job.is_some() { HOLD } else { 1.0 },
                awaited: level.awaited().filter_map(find).collect(),
            });
        }
        Self { claims }
    }

    /// Every claim once. Any number of groups from the start holds all that its cells read.
    pub fn groups(&self) -> impl Iterator<Item = Group> {
        let claims = &self.claims;
        let mut order = Vec::from_iter(0..claims.len());
        order.sort_by(|&a, &b| claims[a].remoteness.total_cmp(&claims[b].remoteness));
        let (mut is_taken, mut has_nearest) = (vec![false; claims.len()], false);
        order.into_iter().filter_map(move |head| {
            let mut members = SmallVec::<[usize; 4]>::new();
            let mut pending = SmallVec::<[usize; 4]>::from_elem(head, 1);
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut is_taken[next], true) {
                    members.push(next);
                    pending.extend_from_slice(&claims[next].awaited);
                }
            }
            let Claim { is_wanted, is_blocked, remoteness, .. } = claims[head];
            let is_essential = remoteness < 0.0
                || is_wanted && !is_blocked && !std::mem::replace(&mut has_nearest, true);
            (!members.is_empty()).then_some(Group { members, is_essential })
        })
    }
}

impl Level {
    /// How far a cell is from a viewer, where 1 is the edge of the level's window. An unbounded level's
    /// is below 0, and a cell that is only ever read comes in with its readers.
    pub(super) fn remoteness(&self, coord: Coord, viewer: &Viewer) -> f64 {
        match self.layout {
            Layout::Unbounded => -1.0,
            _ if !self.has_window() => f64::MAX,
            Layout::Grid(grid) => {
                let radius = self.generation.ahead.max(f64::MIN_POSITIVE);
                grid.rank(coord, viewer.viewpoint).sqrt() / radius
            }
            Layout::Sectors(sectors) => viewer
                .anchor_of(self.name())
                .map_or(f64::MAX, |anchor| sectors.remoteness(coord[0], anchor, self.generation)),
        }
    }
}
