//! Image paths, which are relative to the graph's file and so must change when it moves.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Result, ensure};
use pcg_engine::{Graph, NodeView, Param, Scope};

fn image_path(node: NodeView<'_>) -> Option<&str> {
    match node.param("path") {
        Ok(Param::Text(path)) if node.type_name() == "sampleImage" && !path.is_empty() => {
            Some(path)
        }
        _ => None,
    }
}

/// Every image that a graph names, inside its wrappers too.
pub(super) fn paths(graph: &Graph) -> Vec<PathBuf> {
    let (mut paths, mut graphs) = (Vec::new(), vec![graph.clone()]);
    while let Some(graph) = graphs.pop() {
        paths.extend(graph.nodes().filter_map(image_path).map(PathBuf::from));
        graphs.extend(graph.nodes().filter_map(|node| node.bound_body().ok()?));
    }
    paths
}

/// The same graph, reading the same images from another folder.
pub(super) fn moved(graph: &Graph, folder: &Path) -> Result<Graph> {
    // A link in either path would make `..` lead elsewhere.
    let real = |path: PathBuf| path.canonicalize().or_else(|_| absolute(path));
    let (old, new) = (real(graph.folder().join("."))?, real(folder.join("."))?);
    let mut moved = graph.clone();
    if old == new {
        return Ok(moved);
    }
    moved.set_folder(&new);
    for address in graph.addresses() {
        let Scope::Node { node, param, driver, .. } = &address.scope else { continue };
        let path = image_path(graph.node(node)?).filter(|_| param == "path");
        if let Some(path) = path.filter(|path| Path::new(path).is_relative()) {
            let file = real(old.join(path))?;
            let path = pathdiff::diff_paths(&file, &new).unwrap_or(file);
            let key = driver.as_ref().map_or(address.key.clone(), |name| format!("${name}"));
            moved.set(&key, &*path.to_string_lossy())?;
        }
    }
    for (before, after) in paths(graph).iter().zip(paths(&moved)) {
        ensure!(
            new.join(after).exists() || !old.join(before).exists(),
            "a wrapper's body reads {}, which is not in {}; copy it there first",
            before.display(),
            new.display()
        );
    }
    Ok(moved)
}
