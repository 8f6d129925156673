//! Writing the files that flags name.

use std::path::Path;

use anyhow::Result;

/// Replaces a file whole or not at all. A link is followed, and a device or pipe is written to.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(pcg_engine::write_file(path, bytes)?)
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
