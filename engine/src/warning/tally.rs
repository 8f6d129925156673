//! Finding the edits that match nothing, where no one cook sees everything.
//!
//! A *tally* lists the rows that one run of a node did not match. It travels as a warning does, through
//! caches and loops, and two from one node leave the rows that both list. No caller sees one: whoever
//! knows how much was searched turns it into a [verdict](Warning::verdict).

use glam::DVec3;
use pcg_kernels::edits::{Row, Window};
use pcg_kernels::geometry::ids;
use rustc_hash::FxHashMap;

use super::Warning;

/// How many rows a message names.
const MOST_NAMED: usize = 20;

const FIX: &str =
    "the graph no longer makes those things, so remove the rows, or pin a thing with a move";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Miss {
    row: u32,
    id: u64,
    /// The bits of the position that the row gives.
    position: [u64; 3],
    place: Place,
}

/// Where a row says that its thing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Elsewhere,
    Unknown,
    Searched,
}

impl Miss {
    fn judge(&mut self, searched: Window) {
        self.place = match searched.holds(self.position.map(f64::from_bits).into()) {
            Some(true) => Place::Searched,
            Some(false) => Place::Elsewhere,
            None => Place::Unknown,
        };
    }
}

impl Warning {
    /// The tally of a run that saw all that lies in a box. The rows' positions are from `origin`.
    pub(crate) fn tally(unmatched: Vec<Row>, origin: DVec3, searched: Window) -> Self {
        let miss = |row: Row| Miss {
            row: row.number,
            id: row.id,
            position: (row.position.as_dvec3() + origin).to_array().map(f64::to_bits),
            place: Place::Unknown,
        };
        let misses = unmatched.into_iter().map(miss).collect();
        Warning::new("unmatched-edit", "", FIX)
            .edited(|it| it.tally = Some(misses))
            .within_box(Some(searched))
    }

    pub(crate) fn is_tally(&self) -> bool {
        self.0.tally.is_some()
    }

    /// The same tally, answering for another box, or for no place at all.
    pub(crate) fn within_box(self, searched: Option<Window>) -> Self {
        self.edited(|it| {
            it.tally.iter_mut().flatten().for_each(|miss| match searched {
                Some(searched) => miss.judge(searched),
                None => miss.place = Place::Unknown,
            });
        })
    }

    /// The same tally, without the rows that its own [`verdict`](Self::verdict) names.
    pub(crate) fn without_searched(self) -> Self {
        self.edited(|it| {
            it.tally.iter_mut().for_each(|misses| misses.retain(|it| it.place != Place::Searched));
        })
    }

    /// Leaves the rows that `other` did not match either.
    pub(super) fn intersect(&mut self, other: &Self) {
        let misses = other.0.tally.iter().flatten();
        let places: FxHashMap<_, _> = misses.map(|it| ((it.row, it.id), it.place)).collect();
        if let Some(misses) = &mut std::sync::Arc::make_mut(&mut self.0).tally {
            misses.retain_mut(|miss| {
                let place = places.get(&(miss.row, miss.id));
                place.inspect(|&&place| miss.place = miss.place.max(place)).is_some()
            });
        }
    }

    /// What a tally shows, if anything. Any other warning stays as it is.
    pub(crate) fn verdict(self) -> Option<Self> {
        self.naming(Place::Searched, "")
    }

    /// The same for the tally of all the cells of a bake, which answers for rows without a position too.
    pub(crate) fn verdict_of_bake(self) -> Option<Self> {
        self.naming(Place::Unknown, " in the baked region, which is all that was searched")
    }

    fn naming(self, least: Place, scope: &str) -> Option<Self> {
        let Some(misses) = &self.0.tally else { return Some(self) };
        let misses: Vec<_> = misses.iter().filter(|miss| miss.place >= least).collect();
        let named = misses.iter().take(MOST_NAMED);
        let named = named.map(|miss| format!("{} ({})", miss.row, ids::text(miss.id)));
        let named = named.collect::<Vec<_>>().join(", ");
        let cause = match misses.len() {
            0 => return None,
            1 => format!("the edit in row {named} matches nothing{scope}"),
            2..=MOST_NAMED => format!("the edits in rows {named} match nothing{scope}"),
            all => format!(
                "the edits in rows {named} and {} more match nothing{scope}",
                all - MOST_NAMED
            ),
        };
        // Each cell of a world names rows of its own.
        Some(self.about(&named).edited(|it| {
            it.message += &cause;
            it.tally = None;
        }))
    }
}
