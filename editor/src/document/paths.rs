//! The paths by which a graph names files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use pcg_engine::Graph;

/// How a graph names a file that exists: from its own folder, and the same on every system.
pub(super) fn relative(graph: &Graph, file: &Path) -> Result<String> {
    ensure!(file.is_file(), "there is no file {}", file.display());
    // A link in either folder would make `..` lead elsewhere.
    let real = |folder: &Path| folder.join(".").canonicalize();
    let (folder, name) = file.parent().zip(file.file_name()).context("give the name of a file")?;
    let file = real(folder)?.join(name);
    let path = pathdiff::diff_paths(&file, real(graph.folder())?).unwrap_or(file);
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Refuses to write over a file that a graph reads.
pub(super) fn spare_inputs(graph: &Graph, path: &Path) -> Result<()> {
    let is_read = graph.files().iter().any(|file| is_same_file(file, path));
    ensure!(!is_read, "the graph reads {}; choose another name", path.display());
    Ok(())
}
