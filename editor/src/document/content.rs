//! What the engine makes of a document's files: a graph or a world.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use pcg_engine::world::Blueprint;
use pcg_engine::{Graph, NodeView, Registry};
use serde_json::Value;

use super::paths::{folder_of, real};
use super::{Files, Layout, Panel};

#[derive(Clone)]
pub enum Content {
    Graph(Graph),
    /// With its file's JSON.
    World(Blueprint, Arc<Value>),
}

impl Content {
    /// It keeps the graph files as they are now, so that one that later breaks stops no other edit.
    pub(super) fn load(files: &mut Files, root: &Path, is_world: bool) -> Result<Self> {
        let content = match is_world {
            true => {
                let blueprint = files.importer().world(&Registry::builtin(), root)?;
                Self::World(blueprint, files.json(root)?.into())
            }
            false => Self::Graph(files.graph(root)?),
        };
        content.graph_files(root).iter().try_for_each(|file| files.read(file).map(drop))?;
        files.watch.include(content.named());
        Ok(content)
    }

    pub fn is_world(&self) -> bool {
        matches!(self, Self::World(..))
    }

    /// The graphs, images, meshes and tables that it reads.
    pub(super) fn named(&self) -> Vec<PathBuf> {
        let files = match self {
            Self::Graph(graph) => graph.files(),
            Self::World(blueprint, _) => blueprint.files(),
        };
        BTreeSet::from_iter(files.iter().map(|file| real(file))).into_iter().collect()
    }

    /// Those, with its own file, and the layout and the panel of each graph.
    pub(super) fn all_files(&self, root: &Path) -> BTreeSet<PathBuf> {
        let graphs = self.graph_files(root);
        let beside = graphs.iter().flat_map(|file| [Layout::path(file), Panel::path(file)]);
        beside.chain(self.named()).chain([root.to_owned()]).collect()
    }

    pub(super) fn graph_files(&self, root: &Path) -> BTreeSet<PathBuf> {
        let (mut files, mut waiting) = match self {
            Self::Graph(graph) => {
                (BTreeSet::from([root.to_owned()]), vec![(graph, graph.folder())])
            }
            Self::World(blueprint, json) => {
                let levels = blueprint.levels().iter();
                let files = levels.clone().filter_map(|it| level_file(json, root, it.index()).ok());
                (files.collect(), levels.map(|it| (it.graph(), it.graph().folder())).collect())
            }
        };
        while let Some((graph, folder)) = waiting.pop() {
            files.extend(graph.nodes().filter_map(NodeView::file).map(|it| real(&folder.join(it))));
            waiting.extend(graph.nodes().filter_map(NodeView::body).map(|body| (body, folder)));
        }
        files
    }
}

/// The graph file of one of a world's levels.
pub(super) fn level_file(world: &Value, root: &Path, level: usize) -> Result<PathBuf> {
    let name = world["levels"][level]["graph"].as_str().context("there is no such level")?;
    Ok(real(&folder_of(root).join(name)))
}
