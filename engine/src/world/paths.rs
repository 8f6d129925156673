//! Where a bake keeps a cell's files.

use xxhash_rust::xxh3::xxh3_64;

const LONGEST_STEM: usize = 48;

/// A user's name as part of a path, on any file system: lower-case letters, digits, `-` and `_`.
/// A name that loses more than its case gets a hash, to keep it apart from others.
pub(crate) fn stem(name: &str) -> String {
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
pub(crate) fn level_folder(level: &str) -> String {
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

/// How the paths of a cell's files start, as in `trees/3_-1.`.
pub(crate) fn cell_prefix(level: &str, coord: &[i64]) -> String {
    format!("{}/{}.", level_folder(level), coord_name(coord))
}

pub(crate) fn coord_name(coord: &[i64]) -> String {
    coord.iter().map(i64::to_string).collect::<Vec<_>>().join("_")
}
