//! What stands in for the file formats in a build without the cargo feature `io`.

mod importer;

use std::path::{Path, PathBuf};

pub use importer::Importer;

use crate::{Error, Geometry, Result};

fn read_geometry(_: &Path, _: &Importer) -> Result<(Geometry, Vec<PathBuf>)> {
    Err(Error::invalid("reading this file needs the cargo feature \"io\""))
}
