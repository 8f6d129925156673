//! What the files of a bake are called.

use xxhash_rust::xxh3::xxh3_64;

use super::Shard;
use super::block::{Place, place};
use crate::io::Format;

const LONGEST_STEM: usize = 48;

/// A user's name as part of a path, on any file system: lower-case letters, digits, `-` and `_`.
/// A name that loses more than its case gets a hash, to keep it apart from others.
pub(super) fn stem(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let plain = name.chars().map(|it| if is_plain(it) { it.to_ascii_lowercase() } else { '_' });
    let plain: String = plain.take(LONGEST_STEM).collect();
    match plain.eq_ignore_ascii_case(name) {
        true => plain,
        false => hashed(&plain, name),
    }
}

fn hashed(plain: &str, name: &str) -> String {
    format!("{plain}-{:08x}", xxh3_64(name.as_bytes()) as u32)
}

/// The folder of a level's cells: its stem, with a hash if Windows would take that for a device.
pub(super) fn level_folder(level: &str) -> String {
    let stem = stem(level);
    let is_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    if is_device { hashed(&stem, &stem) } else { stem }
}

/// Where a stored bake may have a level's cells. It may have used a reserved name as it was.
pub(super) fn stored_folders(level: &str) -> [String; 2] {
    [level_folder(level), stem(level)]
}

/// How the paths of a cell's files start, as in `trees/3_-1.`.
pub(super) fn cell_prefix(level: &str, coord: &[i64]) -> String {
    format!("{}/{}.", level_folder(level), coord_name(coord))
}

fn coord_name(coord: &[i64]) -> String {
    coord.iter().map(i64::to_string).collect::<Vec<_>>().join("_")
}

/// The cell and the format of a file, if its name is just as a bake gives them.
pub(super) fn cell_named(file_name: &str) -> Option<(Place, Format)> {
    let parts: Vec<_> = file_name.split('.').collect();
    let format = *Format::ALL.iter().find(|format| parts.last() == Some(&format.extension()))?;
    let coord: Vec<i64> = parts[0].split('_').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let fits = match parts[..] {
        [_, _] => !format.is_table(),
        [_, _output, _kind, _] => format.is_table(),
        [_, _output, twin, _kind, _] => format.is_table() && twin.parse::<usize>().is_ok(),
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
