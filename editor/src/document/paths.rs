//! The paths by which a graph names files.

use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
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

/// Moves a graph out of the examples' folder. That goes when the editor does, so the files that the
/// graph names there are copied along.
pub(super) fn take_along(graph: &mut Graph, folder: &Path) -> Result<()> {
    let files = graph.files();
    let names = files.iter().filter_map(|file| file.strip_prefix(graph.folder()).ok());
    let (own, others): (Vec<_>, Vec<_>) =
        names.partition(|name| name.components().all(|part| part != Component::ParentDir));
    let own: Vec<_> = own.into_iter().filter(|name| graph.folder().join(name).is_file()).collect();
    if own.is_empty() {
        return Ok(graph.move_to(folder)?);
    }
    if let Some(other) = others.first() {
        bail!(
            "save this example before it names {}; take that out, and put it back after",
            other.display()
        );
    }
    for name in own {
        let (bytes, copy) = (fs::read(graph.folder().join(name))?, folder.join(name));
        if copy.exists() {
            let is_same = copy.is_file() && fs::read(&copy)? == bytes;
            ensure!(is_same, "the example needs its own {}; choose another folder", copy.display());
        } else {
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            pcg_engine::write_file(&copy, &bytes)?;
        }
    }
    graph.set_folder(folder);
    Ok(())
}
