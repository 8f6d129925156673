//! What stands in for Parquet in a build without the cargo feature `io`.

use std::io::Write;
use std::path::Path;

use crate::io::{Importer, Table};
use crate::{Error, Geometry, Result};

pub(in crate::io) fn read_parquet(_: &Path, _: &Importer) -> Result<Geometry> {
    Err(absent())
}

impl Table<'_> {
    pub(in crate::io) fn write_parquet(&self, _: impl Write) -> Result<()> {
        Err(absent())
    }
}

fn absent() -> Error {
    Error::invalid("this build has no Parquet; use CSV")
}
