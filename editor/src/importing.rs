//! How graphs, models, inputs and worlds are read. It is settled once, by the command line.

use std::io::Write;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context, anyhow};
use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Graph, Param, Registry, Result};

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
    importer().graph(&Registry::builtin(), path)
}

pub fn world(path: &Path) -> Result<Blueprint> {
    importer().world(&Registry::builtin(), path)
}

/// A graph that came from no file, made to read its inputs as one from a file does.
pub fn adopted(graph: Graph) -> Graph {
    CHOSEN.get().and_then(|_| reread(&graph).ok()).unwrap_or(graph)
}

/// The same graph, with the graph files that it names as they are now.
pub fn reread(old: &Graph) -> anyhow::Result<Graph> {
    // The engine finds a graph's files only from another file, so a copy lies there for a moment.
    let folder = std::path::absolute(old.folder().join("."))?;
    let copy = tempfile::Builder::new().prefix(".pcg-editor-").tempfile_in(folder);
    let mut copy = copy.context("cannot put a copy of the graph in its folder")?;
    copy.write_all(old.to_json()?.as_bytes())?;
    let mut new = graph(copy.path()).map_err(|error| {
        // A place in the copy would mean nothing to the user.
        let text = error.to_string();
        let placed = text.strip_prefix(&copy.path().display().to_string());
        anyhow!("{}", placed.and_then(|it| it.split_once(": ")).map_or(&*text, |it| it.1))
    })?;
    // Nor would it in the errors that fields give when they cook.
    for address in old.addresses().into_iter().filter(|it| matches!(it.value, Param::Field(_))) {
        new.set(&address.key, address.value)?;
    }
    Ok(new)
}
