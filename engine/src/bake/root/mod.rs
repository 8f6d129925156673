//! The one file that opens a whole bake: a USD layer, a Godot scene or a tileset.
//!
//! It is made of the header and the records alone, so a merge can write it.

mod tileset;

use std::fs::Metadata;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::block::Place;
use super::disk::remove_file;
use super::earlier::Earlier;
use super::header::{Header, LevelHeader};
use super::layout::Layout;
use super::record::Record;
use super::record_file::RecordFile;
use crate::file::{Durability, open_regular, write_whole};
use crate::io::{Format, SceneGroup, tscn, usda};
use crate::world::paths::coord_name;
use crate::{Result, Warning};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Layer,
    Scene,
    Tileset,
}

impl Root {
    const ALL: [Self; 3] = [Self::Layer, Self::Scene, Self::Tileset];

    /// Its name, and how it starts.
    fn marks(self) -> (&'static str, &'static str) {
        match self {
            Self::Layer => ("world.usda", usda::ROOT_OPENING),
            Self::Scene => ("world.tscn", tscn::ROOT_OPENING),
            Self::Tileset => ("tileset.json", tileset::OPENING),
        }
    }
}

/// That of the root file of a bake with this layout.
pub(super) fn name(layout: &Layout) -> Option<&'static str> {
    let root = match layout.format {
        Format::Usda => Root::Layer,
        Format::Tscn => Root::Scene,
        _ => layout.has_tileset.then_some(Root::Tileset)?,
    };
    Some(root.marks().0)
}

/// Writes the bake's root file, if its header names one, and removes those of other formats. It gives
/// the file's path, or a warning if somebody else's is there.
pub(super) fn update(
    folder: &Path,
    (earlier, header): (&Earlier, &Header),
    done: &RecordFile,
) -> Result<Option<Result<PathBuf, Warning>>> {
    let mut outcome = None;
    for root in Root::ALL {
        let (name, opening) = root.marks();
        let path = folder.join(name);
        let is_listed = earlier.headers.iter().any(|(_, old)| old.root.as_deref() == Some(name));
        let may_be_damaged = is_listed || !earlier.gaps.is_empty();
        let is_ours =
            |found: Metadata| found.is_file() && opens_with(&path, opening, may_be_damaged);
        let is_foreign = path.symlink_metadata().is_ok_and(|found| !is_ours(found));
        match (header.root.as_deref() == Some(name), is_foreign) {
            (false, true) => {}
            (false, false) => remove_file(&path)?,
            (true, true) => {
                let message = "no bake wrote this file, so it is left alone, and nothing opens the whole bake";
                outcome =
                    Some(Err(Warning::new("foreign-root", message, "move it, and bake again")
                        .in_file(&path)));
            }
            (true, false) => {
                write_whole(&path, Durability::Derived, |out| match root {
                    Root::Layer => {
                        usda::write_root(&levels(header, done)?, header.options.axes()?, out)
                    }
                    Root::Scene => tscn::write_root(&levels(header, done)?, out),
                    Root::Tileset => tileset::write(header, done, out),
                })?;
                outcome = Some(Ok(path));
            }
        }
    }
    Ok(outcome)
}

/// If it `may_be_damaged`, one that a crash has cut short or left as zeros counts too.
fn opens_with(path: &Path, opening: &str, may_be_damaged: bool) -> bool {
    let (mut head, opening) = (Vec::new(), opening.as_bytes());
    let read =
        open_regular(path).map(|file| file.take(opening.len() as u64).read_to_end(&mut head));
    let is_damaged = opening.starts_with(&head) || head.iter().all(|&byte| byte == 0);
    matches!(read, Ok(Ok(_))) && (head == opening || (may_be_damaged && is_damaged))
}

/// The cells of a level that have a file in the bake's own format, each with that file's path.
fn scenes<'a>(
    header: &'a Header,
    level: &'a LevelHeader,
    done: &'a RecordFile,
) -> impl Iterator<Item = Result<(Place, String, Record)>> {
    let scene = move |place| -> Result<_> {
        let Some(record) = done.find(&level.name, place)?.pop() else { return Ok(None) };
        let path =
            record.files.iter().map(|file| &file.path).find(|it| it.ends_with(&header.format));
        Ok(path.cloned().map(|path| (place, path, record)))
    };
    level.blocks.iter().flat_map(|block| block.places()).filter_map(move |it| scene(it).transpose())
}

fn levels<'a>(header: &'a Header, done: &RecordFile) -> Result<Vec<SceneGroup<'a>>> {
    let listed = |level: &'a LevelHeader| {
        let cell = |(_, path, record): (_, _, Record)| {
            (format!("cell_{}", coord_name(&record.coord).replace('-', "m")), path)
        };
        let cells =
            scenes(header, level, done).map(|scene| scene.map(cell)).collect::<Result<_>>()?;
        Ok(SceneGroup { name: &level.name, shows: header.replacer(level).is_none(), scenes: cells })
    };
    header.levels.iter().filter(|level| !level.blocks.is_empty()).map(listed).collect()
}
