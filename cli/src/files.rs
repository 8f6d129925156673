//! Reading and writing the files that flags name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MOST_TEXT_BYTES: u64 = 16 << 20;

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

/// [`spare`], for a graph or a world and the files that it names.
pub fn spare_all(path: &Path, named: &[PathBuf], out: &Path) -> Result<()> {
    named.iter().map(PathBuf::as_path).chain([path]).try_for_each(|it| spare(it, out))
}

/// A small text file, without its byte-order mark. An error does not name the file.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_TEXT_BYTES + 1).read_to_end(&mut bytes))
        .context("cannot read the file")?;
    ensure!(
        bytes.len() as u64 <= MOST_TEXT_BYTES,
        "the file is over {} MiB",
        MOST_TEXT_BYTES >> 20
    );
    let text = str::from_utf8(&bytes).ok().context("this is not UTF-8; save the file as UTF-8")?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned())
}
