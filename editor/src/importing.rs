//! How models, inputs and worlds are read. It is settled once, by the command line.

use std::path::Path;
use std::sync::OnceLock;

use pcg_engine::io::Importer;
use pcg_engine::world::Blueprint;
use pcg_engine::{Registry, Result};

static IMPORTER: OnceLock<Importer> = OnceLock::new();

/// Lets a model name files outside its own folder. Call it before anything is read.
pub fn allow_outside_files(is_allowed: bool) {
    IMPORTER.get_or_init(|| Importer::new().outside_files(is_allowed));
}

pub fn importer() -> &'static Importer {
    IMPORTER.get_or_init(Importer::new)
}

pub fn world(path: &Path) -> Result<Blueprint> {
    importer().world(&Registry::builtin(), path)
}
