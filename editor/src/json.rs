//! Reading the small JSON files that lie beside a graph.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

/// As for a graph file.
const MOST_BYTES: u64 = 32 << 20;

pub fn read_if_present<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || {
        let file = match File::open(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            file => file?,
        };
        let mut bytes = Vec::new();
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than {} MiB", MOST_BYTES >> 20);
        let text = String::from_utf8(bytes).ok().context("it is not UTF-8; save it as UTF-8")?;
        Ok(Some(serde_json::from_str(text.trim_start_matches('\u{feff}'))?))
    };
    read().with_context(|| path.display().to_string())
}
