//! Joining the shards of a bake.

use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::Mutex;
use pcg_scheduler::FloatMode;

use super::block::{Place, coord};
use super::disk::file_names;
use super::folder::Folder;
use super::header::{Header, LevelHeader};
use super::names::Listing;
use super::{Removal, Report, Shard, stages};
use crate::{Cancel, Engine, Error, ErrorKind, Result};

/// More would bury the rest of the message.
const MOST_NAMED: usize = 1000;

/// Joins the manifests of a folder's shards, and leaves it as one unsharded bake would have.
///
/// It checks every file. If any cell is missing or damaged, the error names it, and nothing changes.
pub fn merge(engine: &Engine, folder: impl AsRef<Path>) -> Result<Report> {
    merge_confirming(engine, folder, |_| true)
}

/// [`merge`], which first asks as [`Bake::confirm_removal`](super::Bake::confirm_removal) does.
pub fn merge_confirming(
    engine: &Engine,
    folder: impl AsRef<Path>,
    consent: impl Fn(Removal) -> bool + Sync,
) -> Result<Report> {
    let _mode = FloatMode::standard();
    let root = folder.as_ref();
    let refusal = |fault: String| Error::invalid(fault).in_file(root);
    if !file_names(root)?.any(|name| matches!(Listing::named(&name), Some(Listing::Manifest(_)))) {
        return Err(refusal("there is no manifest here, so no shard has finished".into()));
    }
    let busy = || Error::new(ErrorKind::Io, "another bake is still writing to this folder");
    let cancel = Cancel::new();
    let folder = Folder::open(root, Shard::WHOLE, &|_| true, &cancel)?;
    let folder = folder.ok_or_else(|| busy().in_file(root))?;
    let header = shared_header(&folder.earlier().headers).map_err(refusal)?;
    let total = header.len();

    let missing = Mutex::new(Missing::default());
    let check = |(rank, (level, place)): (usize, (&LevelHeader, Place))| {
        if !folder.reuse(&header, &level.name, place)? {
            let cell = format!("level {:?}, cell {}", level.name, coord(place, level.coord_len()));
            missing.lock().add(rank, cell);
        }
        Ok(None)
    };
    stages::run(engine, &cancel, header.cells().enumerate(), check, Ok)?;
    match missing.into_inner() {
        Missing { count: 0, .. } => {
            Removal::ask(folder.earlier(), &header, &consent).map_err(|it| it.in_file(root))?;
            folder.finish(&header)
        }
        missing => Err(refusal(missing.describe(total, &folder.earlier().headers))),
    }
}

/// The header of all the shards' manifests or, if they have been merged, that of the whole.
fn shared_header(headers: &[(Shard, Header)]) -> Result<Header, String> {
    let (last, header) = headers.last().ok_or("the manifest is damaged; bake again")?;
    let name = |shard: &Shard| Listing::Manifest(*shard).file_name();
    match headers.iter().find(|(shard, other)| *shard != Shard::WHOLE && other != header) {
        Some((odd, _)) => Err(format!(
            "{} and {} are of different worlds, regions, options or versions of pcg; bake the \
             outdated shard again, or delete its manifest",
            name(odd),
            name(last)
        )),
        None => Ok(header.clone()),
    }
}

#[derive(Default)]
struct Missing {
    count: usize,
    /// The first few, by their place in the manifest.
    named: BTreeSet<(usize, String)>,
}

impl Missing {
    fn add(&mut self, rank: usize, cell: String) {
        self.count += 1;
        self.named.insert((rank, cell));
        if self.named.len() > MOST_NAMED {
            self.named.pop_last();
        }
    }

    fn describe(&self, total: usize, headers: &[(Shard, Header)]) -> String {
        let mut text = format!("{} of {total} cells are missing or damaged:", self.count);
        text.extend(self.named.iter().map(|(_, cell)| format!("\n  {cell}")));
        if self.count > MOST_NAMED {
            text += &format!("\n  and {} more", self.count - MOST_NAMED);
        }
        let count = headers.last().map_or(0, |(shard, _)| shard.count);
        let shards = (0..count).map(|index| Shard { count, index });
        let unfinished = shards.filter(|shard| headers.iter().all(|(done, _)| done != shard));
        let unfinished: Vec<_> = unfinished.take(MOST_NAMED).map(|it| it.to_string()).collect();
        match unfinished.is_empty() {
            true => text + "\nbake again to restore them",
            false => text + "\nthese shards have not finished: " + &unfinished.join(", "),
        }
    }
}
