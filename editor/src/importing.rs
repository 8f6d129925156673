//! How graphs, models, inputs and worlds are read. It is settled once, by the command line.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use anyhow::anyhow;
use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Graph, Registry, Result};

/// It is empty unless the command line asks for other than the engine's default.
static CHOSEN: OnceLock<Importer> = OnceLock::new();

/// Lets a model name files outside its own folder. Call it before anything is read.
pub fn allow_outside_files() {
    CHOSEN.get_or_init(|| Importer::new().outside_files(true));
}

pub fn importer() -> &'static Importer {
    static DEFAULT: LazyLock<Importer> = LazyLock::new(Importer::new);
    CHOSEN.get().unwrap_or(&DEFAULT)
}

pub fn graph(path: &Path) -> Result<Graph> {
    Ok(importer().graph(Graph::load(path)?))
}

pub fn world(path: &Path) -> Result<Blueprint> {
    importer().world(&Registry::builtin(), path)
}

/// The same graph, with the graph files that it names as they are now.
pub fn reread(old: &Graph) -> anyhow::Result<Graph> {
    let new = old.registry().from_json_in(&old.to_json()?, old.folder()).map_err(|error| {
        // A place in the text that was just made would mean nothing to the user.
        let text = error.to_string();
        let placed =
            text.split_once(": ").filter(|_| error.file().is_none() && error.line().is_some());
        anyhow!("{}", placed.map_or(&*text, |it| it.1))
    })?;
    Ok(importer().graph(new))
}
