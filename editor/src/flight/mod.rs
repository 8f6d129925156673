//! Flying through a world, without its widgets.

mod pilot;
mod stream;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use pcg_engine::world::Blueprint;
use serde_json::Value;

pub use pilot::Pilot;
pub use stream::{Resident, Stream};

use crate::json;
use crate::watch::Watch;

/// A world file, and the graph files that it names.
pub struct WorldFile {
    pub path: PathBuf,
    pub blueprint: Blueprint,
    files: Vec<PathBuf>,
    watch: Watch,
}

impl WorldFile {
    pub fn open(path: &Path) -> Result<Self> {
        let path = absolute(path)?;
        let files = files(&path);
        let watch = Watch::of(files.clone());
        Ok(Self { blueprint: crate::importing::world(&path)?, path, files, watch })
    }

    /// Loads it again if a file has changed, and says whether it did. A fault leaves it as it was.
    pub fn follow_files(&mut self) -> Result<bool> {
        if self.watch.changes(self.files.clone()).is_empty() {
            return Ok(false);
        }
        self.files = files(&self.path);
        self.blueprint = crate::importing::world(&self.path)?;
        Ok(true)
    }
}

/// If the world cannot be read, it is the only file, and loading it says why.
fn files(world: &Path) -> Vec<PathBuf> {
    let document: Value = json::read_if_present(world).ok().flatten().unwrap_or_default();
    let levels = document["levels"].as_array().into_iter().flatten();
    let graphs = levels.filter_map(|level| Some(world.parent()?.join(level["graph"].as_str()?)));
    graphs.chain([world.to_owned()]).collect()
}
