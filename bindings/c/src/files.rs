//! Files in memory.

use std::ffi::{c_char, c_void};

use pcg_bindings::Pack;
use pcg_engine::io::Importer;

use crate::error::{Outcome, PcgError, guard};
use crate::handles::{get, optional};
use crate::pointers::{array, give, text};

/// Files in memory, for a game whose assets are in a pack. They stand in for the disk.
pub struct PcgFiles(Pack);

/// The importer, but it reads these files unless they are null.
pub fn reading(importer: Importer, files: *const PcgFiles) -> Outcome<Importer> {
    Ok(optional(files)?.iter().fold(importer, |importer, files| files.0.serve(importer)))
}

/// Makes an empty set of files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_files_new(files: *mut *mut PcgFiles) -> *mut PcgError {
    guard(|| give(files, || Ok(PcgFiles(Pack::default()))))
}

/// Copies a file in, under a relative path such as "worlds/island/height.png".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_files_add(
    files: *mut PcgFiles,
    path: *const c_char,
    bytes: *const c_void,
    byte_count: usize,
) -> *mut PcgError {
    guard(|| {
        get(files)?.0.insert(text("path", path)?, array("bytes", bytes.cast(), byte_count)?);
        Ok(())
    })
}
