//! Running the `pcg` binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A file of this repository.
pub fn repository(path: &str) -> PathBuf {
    // Built on Linux for Windows, the folder has no drive.
    std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().join("..").join(path)
}

/// Runs `pcg` in `folder`.
pub fn pcg(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_pcg")).current_dir(folder).args(arguments).output().unwrap()
}

/// Everything under a folder, as `diff -r` sees it. Folders have no bytes.
#[cfg_attr(not(feature = "io"), expect(dead_code))]
pub fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            files.insert(
                path.strip_prefix(root).unwrap().into(),
                fs::read(&path).unwrap_or_default(),
            );
            folders.extend(path.is_dir().then_some(path));
        }
    }
    files
}
