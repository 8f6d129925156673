//! What a bake would do to a folder.

use super::block::place;
use super::earlier::Earlier;
use super::header::Header;
use super::names::{Listing, level_folder};
use super::{Reason, Shard};
use crate::world::Coord;
use crate::{Error, Result};

/// What [`Bake::dry_run`](super::Bake::dry_run) found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// The cells that would be cooked, in the manifest's order.
    pub due: Vec<Due>,
    /// How many are right as they are.
    pub reused: usize,
    /// How many of those have no footprints, and would be cooked only to record them.
    pub traced: usize,
    /// How many may be out of date, and would be left so by [`Bake::only`](super::Bake::only).
    pub outdated: usize,
    /// The earlier bake's cells that would be removed.
    pub removal: Removal,
}

/// A cell that has to be cooked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due {
    /// Its level's name.
    pub level: String,
    /// Its place in the level.
    pub coord: Coord,
    /// The first reason that was found.
    pub reason: Reason,
}

/// The cells in a folder that a bake has no use for, as they are of another region, level or format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removal {
    /// How many they are.
    pub cells: usize,
    /// How many the folder has in all.
    pub of: usize,
}

/// Decides whether a removal may go ahead.
pub(super) type Consent<'a> = dyn Fn(Removal) -> bool + Sync + 'a;

impl Removal {
    pub(super) fn find(earlier: &Earlier, header: &Header) -> Result<Self> {
        let is_alone = earlier.listings == [Listing::Manifest(Shard::WHOLE)];
        if is_alone && earlier.whole().is_some_and(|old| old.has_cells_of(header)) {
            return Ok(Self { cells: 0, of: header.len() });
        }
        let (mut removal, mut last, mut is_counted) = (Self::default(), None, false);
        let extension = format!(".{}", header.format);
        for record in earlier.records.all() {
            let record = record?;
            let cell = (level_folder(&record.level), place(&record.coord));
            let levels = header.levels.iter().filter(|it| level_folder(&it.name) == cell.0);
            let stays = levels.flat_map(|it| &it.blocks).any(|block| block.contains(cell.1))
                && record.files.iter().all(|file| file.path.ends_with(&extension));
            // A cell's records come together.
            if last.replace(cell.clone()) != Some(cell) {
                (removal.of, is_counted) = (removal.of + 1, false);
            }
            if !stays && !std::mem::replace(&mut is_counted, true) {
                removal.cells += 1;
            }
        }
        Ok(removal)
    }

    /// Fails unless there is nothing to remove, or `consent` allows it.
    pub(super) fn ask(earlier: &Earlier, header: &Header, consent: &Consent) -> Result<()> {
        match Self::find(earlier, header)? {
            removal if removal.cells == 0 || consent(removal) => Ok(()),
            Self { cells, of } => Err(Error::invalid(format!(
                "nothing was changed, as removing {cells} of its {of} cells was declined"
            ))),
        }
    }
}
