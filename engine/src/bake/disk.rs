//! Listing, creating and removing, with errors that name the path.

use std::fs;
use std::io;
use std::path::Path;

use crate::{Error, ErrorKind, Result};

pub(super) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(cannot("create the folder", folder))
}

/// A file that is already gone is no fault.
pub(super) fn remove_file(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.map_err(cannot("remove the file", file)),
    }
}

pub(super) fn file_names(folder: &Path) -> Result<impl Iterator<Item = String> + use<>> {
    let entries = fs::read_dir(folder).map_err(cannot("read the folder", folder))?;
    Ok(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()))
}

pub(super) fn cannot(what: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(ErrorKind::Io, format!("cannot {what}: {cause}")).in_file(path)
}
