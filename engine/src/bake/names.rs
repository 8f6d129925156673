//! What the files of a bake are called.

use xxhash_rust::xxh3::xxh3_64;

use super::Shard;

const LONGEST_STEM: usize = 48;

/// A user's name as part of a path, on any file system: lower-case letters, digits, `-` and `_`.
/// A name that loses more than its case gets a hash, to keep it apart from others.
pub(super) fn stem(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let plain = name.chars().map(|it| if is_plain(it) { it.to_ascii_lowercase() } else { '_' });
    let plain: String = plain.take(LONGEST_STEM).collect();
    match plain.eq_ignore_ascii_case(name) {
        true => plain,
        false => format!("{plain}-{:08x}", xxh3_64(name.as_bytes()) as u32),
    }
}

/// How the paths of a cell's files start, as in `trees/3_-1.`.
pub(super) fn cell_prefix(level: &str, coord: &[i64]) -> String {
    let numbers: Vec<_> = coord.iter().map(i64::to_string).collect();
    format!("{}/{}.", stem(level), numbers.join("_"))
}

/// Whether a path is one that this cell's files could have. No other is ever read or removed.
pub(super) fn belongs_to_cell(path: &str, level: &str, coord: &[i64]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let rest = path.strip_prefix(&cell_prefix(level, coord));
    !level.is_empty() && rest.is_some_and(|rest| rest.bytes().all(is_plain))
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
        let shard = file_name.split('.').find_map(|part| part.replace("-of-", "/").parse().ok());
        let shard = shard.unwrap_or(Shard::WHOLE);
        let mut kinds = [Self::Manifest(shard), Self::Journal(shard)].into_iter();
        kinds.find(|listing| listing.file_name() == file_name)
    }
}
