//! Writing the files that flags name.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

/// Replaces a file whole or not at all. A link is followed, and a device or pipe is written to.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return fs::write(path, bytes);
        }
        let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses to write a result over the file that it was made from.
pub fn spare(source: &Path, out: &Path) -> Result<()> {
    match (source.canonicalize(), out.canonicalize()) {
        (Ok(source), Ok(target)) if source == target => Err(crate::exit::misuse(format!(
            "{} is the file being read; write to another",
            out.display()
        ))),
        _ => Ok(()),
    }
}
