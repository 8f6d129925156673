//! Where nodes sit on the canvas. The graph format is closed, so this has a file of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pcg_engine::Graph;
use pcg_engine::glam::Vec2;
use serde::{Deserialize, Serialize};

use super::arrange::{ROW_GAP, arrange, node_size};
use crate::json;

const FORMAT_VERSION: u32 = 1;
/// Beyond this, f32 is too coarse to drag a node by.
const FARTHEST: f32 = 1e7;

/// The top left corner of each node, by id. Cloning shares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Positions(Arc<BTreeMap<String, Vec2>>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    format_version: u32,
    nodes: BTreeMap<String, [f32; 2]>,
}

impl Positions {
    pub fn arranged(graph: &Graph) -> Self {
        Self(Arc::new(graph.nodes().map(|node| node.id().to_owned()).zip(arrange(graph)).collect()))
    }

    pub fn of(&self, node: &str) -> Vec2 {
        self.0.get(node).copied().unwrap_or_default()
    }

    pub(super) fn set(&mut self, node: &str, at: Vec2) {
        let at = at.clamp(Vec2::splat(-FARTHEST), Vec2::splat(FARTHEST));
        Arc::make_mut(&mut self.0).insert(node.to_owned(), at);
    }

    /// Forgets the nodes that are gone, and lays out those that have no place below the rest.
    pub(super) fn fit(&mut self, graph: &Graph) {
        let known = Arc::make_mut(&mut self.0);
        known.retain(|id, _| graph.node(id).is_ok());
        if known.len() == graph.nodes().len() {
            return;
        }
        let bottoms = graph.nodes().filter_map(|it| Some(known.get(it.id())?.y + node_size(it).y));
        let below = bottoms.reduce(f32::max).map_or(0.0, |bottom| bottom + ROW_GAP);
        for (node, at) in graph.nodes().zip(arrange(graph)) {
            known.entry(node.id().to_owned()).or_insert(at + Vec2::Y * below);
        }
    }

    /// It does not end in `.json`, so that it is not taken for a graph in a folder of them.
    pub(super) fn path(graph_file: &Path) -> PathBuf {
        graph_file.with_added_extension("layout")
    }

    pub(super) fn load(path: &Path) -> Result<Option<Self>> {
        let Some(File { format_version, nodes }) = json::read_if_present(path)? else {
            return Ok(None);
        };
        ensure!(
            format_version == FORMAT_VERSION,
            "{}: its formatVersion is {format_version}, but this editor reads {FORMAT_VERSION}",
            path.display()
        );
        let mut positions = Self::default();
        nodes.into_iter().for_each(|(id, at)| positions.set(&id, at.into()));
        Ok(Some(positions))
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let nodes = self.0.iter().map(|(id, at)| (id.clone(), at.round().to_array())).collect();
        let text = serde_json::to_string_pretty(&File { format_version: FORMAT_VERSION, nodes })?;
        pcg_engine::write_file(path, (text + "\n").as_bytes())
            .context("the graph is saved, but not its nodes' positions")
    }
}
