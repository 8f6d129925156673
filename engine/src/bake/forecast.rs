//! What a bake would do to a folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_scheduler::FloatMode;

use super::block::place;
use super::earlier::Earlier;
use super::header::Header;
use super::layout::Layout;
use super::names::{Listing, level_folder};
use super::review::Standing;
use super::walk::{Visit, Walk};
use super::{Bake, Reason, Shard, stages};
use crate::world::Coord;
use crate::{Engine, Error, Result};

/// What [`Bake::dry_run`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// The cells that would be cooked, in the manifest's order.
    pub due: Vec<Due>,
    /// How many are right as they are.
    pub reused: usize,
    /// How many of those have no footprints, and would be cooked only to record them.
    pub traced: usize,
    /// How many may be out of date, and would be left so by [`Bake::only`].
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

impl Bake<'_> {
    /// Says what [`run`](Self::run) would cook and remove, and changes nothing. To tell whether a cell
    /// reads the same as before, it may have to cook the cells that it reads.
    pub fn dry_run(&self, engine: &Engine, folder: impl AsRef<Path>) -> Result<Forecast> {
        let (root, levels, _mode) =
            (folder.as_ref(), self.blueprint.levels(), FloatMode::standard());
        let walk = Walk::new(self.blueprint, &self.region)?;
        let layout = Layout::of(self)?;
        let header = Header::new(self.blueprint, &walk.wanted, &layout)?;
        let earlier = Earlier::read(root, &std::env::temp_dir(), &self.concerns(&walk))?;
        let (layout, header) = self.settle(engine, &walk, (layout, header), (&earlier, root))?;
        let is_updated = self.part(&walk, &header, &earlier).map_err(|it| it.in_file(root))?;
        let (encoder, count_cell) = (self.encoder(engine, &walk, &layout), self.counter(&walk));
        let reviewer = self.reviewer(&encoder, &header, &earlier, root);
        let found = Mutex::new((Forecast::default(), BTreeMap::new()));
        let make = |visit: Arc<Visit>| {
            let standing = reviewer.review_if(is_updated(&visit), &visit)?;
            let ([x, y, z], (forecast, due)) = (place(&visit.coord), &mut *found.lock());
            forecast.traced += usize::from(matches!(standing, Standing::Untraced(_)));
            match standing {
                Standing::Current(record) if record.outdated => forecast.outdated += 1,
                Standing::Current(_) | Standing::Untraced(_) => forecast.reused += 1,
                Standing::Due(reason) => {
                    let (level, coord) = (levels[visit.level].name().to_owned(), visit.coord);
                    due.insert((visit.level, [z, y, x]), Due { level, coord, reason });
                }
            }
            count_cell();
            Ok(None)
        };
        stages::run(engine, &self.cancel, self.cells(&walk), make, Ok)?;
        let (mut forecast, due) = found.into_inner();
        forecast.due = due.into_values().collect();
        if self.shard == Shard::WHOLE {
            forecast.removal = Removal::find(&earlier, &header)?;
        }
        Ok(forecast)
    }
}

impl Removal {
    pub(super) fn find(earlier: &Earlier, header: &Header) -> Result<Self> {
        let is_alone = earlier.listings == [Listing::Manifest(Shard::WHOLE)];
        if is_alone && earlier.whole().is_some_and(|old| old.has_cells_of(header)) {
            return Ok(Self { cells: 0, of: header.len() });
        }
        let (mut removal, mut last, mut is_counted) = (Self::default(), None, false);
        let is_wanted = |path: &str| header.formats().any(|it| path.rsplit('.').next() == Some(it));
        for record in earlier.records.all() {
            let record = record?;
            let cell = (level_folder(&record.level), place(&record.coord));
            let levels = header.levels.iter().filter(|it| level_folder(&it.name) == cell.0);
            let stays = levels.flat_map(|it| &it.blocks).any(|block| block.contains(cell.1))
                && record.files.iter().all(|file| is_wanted(&file.path));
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
