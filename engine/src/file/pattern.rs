//! Paths that name a grid of files, such as `terrain_x{x}_y{y}.png`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use super::FileSource;
use crate::{Error, ErrorKind, Result};

/// The most places that a grid may have, with files in them or not.
const MOST_TILES: u64 = 1 << 20;
/// The most digits that a number is padded to, where the names must be guessed.
const MOST_PADDING: usize = 4;

/// A file's column and row, as its name has them.
pub(crate) type Numbers = [i32; 2];

/// A path with `{x}` for a column's number, and `{y}` or `{z}` for a row's. Each may state its range,
/// as `{x:0..15}` does.
pub(crate) struct Pattern {
    /// What comes before the first name that has a number.
    folder: PathBuf,
    names: Vec<Vec<Part>>,
    /// An axis that the path lacks has only the number 0.
    ranges: [Option<RangeInclusive<i32>>; 2],
}

enum Part {
    Text(String),
    /// By its axis.
    Number(usize),
}

/// The files that a pattern matches.
#[derive(Clone)]
pub(crate) struct Matches {
    pub files: BTreeMap<Numbers, PathBuf>,
    /// The least and the greatest numbers: those that are stated, or else those that were found.
    pub first: Numbers,
    pub last: Numbers,
}

impl Pattern {
    /// Nothing if the path has no numbers to fill in, or if a file has that very name.
    pub fn of(source: &FileSource, path: &Path) -> Option<Self> {
        let ranges = [Some(0..=0), Some(0..=0)];
        let mut pattern = Self { folder: PathBuf::new(), names: Vec::new(), ranges };
        for component in path.components() {
            let parts = match component {
                Component::Normal(name) => name.to_str().map(|name| pattern.parts(name)),
                _ => None,
            };
            match parts {
                Some(parts) if parts.len() > 1 => pattern.names.push(parts),
                _ if pattern.names.is_empty() => pattern.folder.push(component),
                _ => pattern.names.push(vec![Part::Text(component.as_os_str().to_str()?.into())]),
            }
        }
        (!pattern.names.is_empty() && !source.exists(path)).then_some(pattern)
    }

    /// Text and numbers in turn, which start and end with text.
    fn parts(&mut self, name: &str) -> Vec<Part> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for (open, _) in name.match_indices('{') {
            let Some((inside, _)) = name[open + 1..].split_once('}') else { break };
            let Some((axis, range)) = placeholder(inside) else { continue };
            parts.extend([Part::Text(name[start..open].into()), Part::Number(axis)]);
            if range.is_some() || self.ranges[axis] == Some(0..=0) {
                self.ranges[axis] = range;
            }
            start = open + inside.len() + 2;
        }
        parts.push(Part::Text(name[start..].into()));
        parts
    }

    /// At least one file. The error is of the kind `Io` if there is none.
    pub fn matches(&self, source: &FileSource) -> Result<Matches> {
        let found = if source.is_disk() { self.listed() } else { self.guessed(source)? };
        let mut files = BTreeMap::<Numbers, PathBuf>::new();
        for (numbers, path) in found {
            if let Some(other) = files.insert(numbers, path) {
                let (other, path) = (other.display(), files[&numbers].display());
                return Err(Error::invalid(format!("{other} and {path} are the same tile")));
            }
        }
        let ends = |axis: usize| {
            let found = || files.keys().map(|it| it[axis]);
            let found = found().min().zip(found().max())?;
            Some(self.ranges[axis].clone().map_or(found, RangeInclusive::into_inner))
        };
        let none = || Error::new(ErrorKind::Io, "no file matches the pattern");
        let (across, down) = ends(0).zip(ends(1)).ok_or_else(none)?;
        let (first, last) = ([across.0, down.0], [across.1, down.1]);
        Ok(Matches { files, first, last })
    }

    /// The files on disk, in the order of their paths.
    fn listed(&self) -> Vec<(Numbers, PathBuf)> {
        let mut found = vec![([None; 2], self.folder.clone())];
        for parts in &self.names {
            let mut within = Vec::new();
            for (known, folder) in found {
                if let [Part::Text(name)] = &parts[..] {
                    within.push((known, folder.join(name)));
                    continue;
                }
                for entry in folder.join(".").read_dir().into_iter().flatten().flatten() {
                    let name = entry.file_name();
                    let numbers = name.to_str().and_then(|name| numbers_in(name, parts, known));
                    within.extend(numbers.map(|numbers| (numbers, folder.join(name))));
                }
            }
            found = within;
        }
        found.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        let is_wanted = |numbers: &Numbers| {
            self.ranges
                .iter()
                .zip(numbers)
                .all(|(it, at)| it.as_ref().is_none_or(|it| it.contains(at)))
        };
        (found.into_iter().map(|(numbers, path)| (numbers.map(Option::unwrap_or_default), path)))
            .filter(|(numbers, path)| is_wanted(numbers) && path.is_file())
            .collect()
    }

    /// A callback lists no folder, so it is asked for each name that the ranges allow.
    fn guessed(&self, source: &FileSource) -> Result<Vec<(Numbers, PathBuf)>> {
        let [Some(across), Some(down)] = self.ranges.clone() else {
            return Err(Error::invalid(
                "the host's files cannot be listed, so the pattern must state the numbers of its \
                 tiles, as in {x:0..15} and {y:0..15}",
            ));
        };
        check_tile_count([&across, &down].map(|it| u64::from(it.end().abs_diff(*it.start())) + 1))?;
        let find = |numbers| {
            let mut spellings = Vec::from_iter((1..=MOST_PADDING).map(|it| self.path(numbers, it)));
            spellings.dedup();
            Some((numbers, spellings.into_iter().find(|path| source.exists(path))?))
        };
        Ok(down.flat_map(|row| across.clone().map(move |it| [it, row])).filter_map(find).collect())
    }

    fn path(&self, numbers: Numbers, width: usize) -> PathBuf {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Number(axis) => format!("{:0width$}", numbers[*axis]),
        };
        let mut path = self.folder.clone();
        path.extend(self.names.iter().map(|parts| String::from_iter(parts.iter().map(text))));
        path
    }
}

/// The axis and the range of what stands between braces.
fn placeholder(inside: &str) -> Option<(usize, Option<RangeInclusive<i32>>)> {
    let (axis, range) = match inside.split_at_checked(1)? {
        ("x", range) => (0, range),
        ("y" | "z", range) => (1, range),
        _ => return None,
    };
    if range.is_empty() {
        return Some((axis, None));
    }
    let (first, last) = range.strip_prefix(':')?.split_once("..")?;
    Some((axis, Some(first.parse().ok()?..=last.parse().ok()?)))
}

/// The numbers that are `known`, with those of a name that fits these parts and agrees with them.
fn numbers_in(
    mut name: &str,
    parts: &[Part],
    mut known: [Option<i32>; 2],
) -> Option<[Option<i32>; 2]> {
    for part in parts {
        name = match part {
            Part::Text(text) => name.strip_prefix(text.as_str())?,
            Part::Number(axis) => {
                let unsigned = name.strip_prefix('-').unwrap_or(name);
                let rest = unsigned.trim_start_matches(|it: char| it.is_ascii_digit());
                let number = name[..name.len() - rest.len()].parse().ok()?;
                (*known[*axis].get_or_insert(number) == number).then_some(rest)?
            }
        };
    }
    name.is_empty().then_some(known)
}

/// Refuses a grid of too many columns and rows.
pub(crate) fn check_tile_count([across, down]: [u64; 2]) -> Result<()> {
    if across.saturating_mul(down) > MOST_TILES {
        let message =
            format!("{across} × {down} tiles are over the limit of {MOST_TILES} for a set");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}
