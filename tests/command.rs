//! Running the `pcg` binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A file of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Runs `pcg` in `folder`.
pub fn pcg(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_pcg")).current_dir(folder).args(arguments).output().unwrap()
}
