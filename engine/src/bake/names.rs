//! What the files of a bake are called.

use super::Shard;
use super::block::{Place, place};
use crate::io::Format;
use crate::world::paths::coord_name;
pub(super) use crate::world::paths::{cell_prefix, level_folder, stem};

/// Where a stored bake may have a level's cells. It may have used a reserved name as it was.
pub(super) fn stored_folders(level: &str) -> [String; 2] {
    [level_folder(level), stem(level)]
}

/// The cell and the format of a file, if its name is just as a bake gives them.
pub(super) fn cell_named(file_name: &str) -> Option<(Place, Format)> {
    let parts: Vec<_> = file_name.split('.').collect();
    let format = Format::each().find(|format| parts.last() == Some(&format.extension()))?;
    let coord: Vec<i64> = parts[0].split('_').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let is_part = format.is_table() || format.is_raster();
    let fits = match parts[..] {
        [_, _] => !is_part,
        [_, _output, _kind, _] => is_part,
        [_, _output, twin, _kind, _] => is_part && twin.parse::<usize>().is_ok(),
        _ => false,
    };
    (fits && coord.len() <= 3 && coord_name(&coord) == parts[0]).then(|| (place(&coord), format))
}

/// Whether a path is one that this cell's files could have. No other is ever read or removed.
pub(super) fn belongs_to_cell(path: &str, level: &str, coord: &[i64]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let Some((folder, file_name)) = path.split_once('/') else { return false };
    !level.is_empty()
        && stored_folders(level).iter().any(|it| it == folder)
        && file_name.split_once('.').is_some_and(|(first, _)| first == coord_name(coord))
        && file_name.bytes().all(is_plain)
}

/// An empty file whose lock keeps processes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LockName {
    /// Held while this shard runs.
    Shard(Shard),
    /// Shared by shards that read manifests, and held alone by one that replaces its own.
    Manifests,
}

impl LockName {
    pub fn file_name(self) -> String {
        match self {
            Self::Shard(Shard { index, count }) => format!(".pcg-lock.{index}-of-{count}"),
            Self::Manifests => ".pcg-lock.manifests".to_owned(),
        }
    }

    pub fn named(file_name: &str) -> Option<Self> {
        let mut kinds = [Self::Shard(shard_in(file_name)), Self::Manifests].into_iter();
        kinds.find(|lock| lock.file_name() == file_name)
    }
}

fn shard_in(file_name: &str) -> Shard {
    let shard = file_name.split('.').find_map(|part| part.replace("-of-", "/").parse().ok());
    shard.unwrap_or(Shard::WHOLE)
}

/// A file that lists baked cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listing {
    Manifest(Shard),
    Journal(Shard),
}

impl Listing {
    pub fn file_name(self) -> String {
        match self {
            Self::Manifest(Shard::WHOLE) => "manifest.json".to_owned(),
            Self::Manifest(Shard { index, count }) => format!("manifest.{index}-of-{count}.json"),
            Self::Journal(Shard { index, count }) => format!(".pcg-journal.{index}-of-{count}"),
        }
    }

    pub fn named(file_name: &str) -> Option<Self> {
        let shard = shard_in(file_name);
        let mut kinds = [Self::Manifest(shard), Self::Journal(shard)].into_iter();
        kinds.find(|listing| listing.file_name() == file_name)
    }
}
