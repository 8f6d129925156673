//! Flying through a world, without its widgets.

mod knobs;
mod pilot;
mod stream;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use pcg_engine::Watch;
use pcg_engine::world::{Blueprint, Level};
use serde_json::Value;

pub use knobs::card;
pub use pilot::Pilot;
pub use stream::{Resident, Stream};

use crate::json;

/// A world file, and the files that it and its graphs name.
pub struct WorldFile {
    pub path: PathBuf,
    pub blueprint: Blueprint,
    watch: Watch,
}

impl WorldFile {
    pub fn open(path: &Path) -> Result<Self> {
        let path = absolute(path)?;
        let mut watch = Watch::default();
        Ok(Self { blueprint: load(&path, &mut watch)?, path, watch })
    }

    /// Loads it again if a file has changed, and says whether it did. A fault leaves it as it was.
    pub fn follow_files(&mut self) -> Result<bool> {
        let now = self.watch.now();
        if now == self.watch {
            return Ok(false);
        }
        self.watch = now;
        self.blueprint = load(&self.path, &mut self.watch)?;
        Ok(true)
    }
}

/// The levels that have something to draw. The others only hand outputs down.
pub fn drawn_levels(blueprint: &Blueprint) -> impl Iterator<Item = &Level> {
    blueprint.levels().iter().filter(|level| level.baked_outputs().next().is_some())
}

fn load(path: &Path, watch: &mut Watch) -> Result<Blueprint> {
    // Watching starts first, so that mending a file that fails to load is seen.
    watch.include(files(path));
    let blueprint = crate::importing::world(path)?;
    watch.include(blueprint.levels().iter().flat_map(|level| level.graph().files()));
    Ok(blueprint)
}

/// If the world cannot be read, it is the only file, and loading it says why.
fn files(world: &Path) -> Vec<PathBuf> {
    let document: Value = json::read_if_present(world).ok().flatten().unwrap_or_default();
    let levels = document["levels"].as_array().into_iter().flatten();
    let names = levels.flat_map(|level| {
        let inputs = level["inputs"].as_object().into_iter().flat_map(|inputs| inputs.values());
        inputs.map(|input| input.get("file").unwrap_or(input)).chain([&level["graph"]])
    });
    names
        .filter_map(|name| Some(world.parent()?.join(name.as_str()?)))
        .chain([world.to_owned()])
        .collect()
}
