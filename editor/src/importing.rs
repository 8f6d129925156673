//! How graphs, models, inputs and worlds are read. It is settled once, by the command line.

use std::sync::OnceLock;

use pcg_engine::io::Importer;

static OUTSIDE_FILES: OnceLock<()> = OnceLock::new();

/// Lets a model name files outside its own folder. Call it before anything is read.
pub fn allow_outside_files() {
    OUTSIDE_FILES.get_or_init(|| ());
}

pub fn importer() -> Importer {
    Importer::new().outside_files(OUTSIDE_FILES.get().is_some())
}
