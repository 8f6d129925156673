//! What the canvas shows of a graph that the graph format has no place for. It has a file of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pcg_engine::glam::Vec2;
use serde::{Deserialize, Serialize};

use super::arrange::{ROW_GAP, arrange};
use super::sheet::{Output, Source};
use super::{Files, Node, Wire};
use crate::json;

/// Version 1 has only `nodes`, and is still written for a layout that has nothing else.
const FORMAT_VERSION: u32 = 2;
/// Beyond this, f32 is too coarse to drag a node by.
const FARTHEST: f32 = 1e7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// The top left corner of each node, by id.
    pub(super) nodes: BTreeMap<String, [f32; 2]>,
    /// The names that nodes are shown by. An id feeds its node's draws, and a label does not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
    /// Text that a param refused, by address.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub drafts: BTreeMap<String, Draft>,
    /// For each node that is bypassed, the input that it hands on.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bypassed: BTreeMap<String, String>,
    /// If any is, the wires and outputs as they are drawn. The graph has them as they run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) drawn: Option<Drawn>,
    /// Those of the bodies that are written out in the graph, by their wrappers' ids.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) bodies: BTreeMap<String, Layout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Drawn {
    pub connections: Vec<Wire>,
    pub outputs: Vec<Output>,
}

/// A titled box behind some nodes, or a note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub text: String,
    pub at: [f32; 2],
    pub size: [f32; 2],
    #[serde(default)]
    pub is_note: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub error: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    format_version: u32,
    #[serde(flatten)]
    layout: Layout,
}

impl Layout {
    pub fn position(&self, node: &str) -> Vec2 {
        within_reach(self.nodes.get(node).copied().unwrap_or_default().into())
    }

    /// The top left corner of all its nodes.
    pub(super) fn corner(&self) -> Vec2 {
        self.nodes.values().fold(Vec2::MAX, |all, it| all.min((*it).into()))
    }

    pub(super) fn place(&mut self, node: &str, at: Vec2) {
        self.nodes.insert(node.to_owned(), within_reach(at).round().into());
    }

    /// Lays these nodes out, with the top left corner of them all at one place.
    pub(super) fn arrange(&mut self, nodes: &[&Node], wires: &[Wire], corner: Vec2) {
        let places = nodes.iter().zip(arrange(nodes, wires));
        places.for_each(|(node, at)| self.place(&node.id, corner + at));
    }

    /// Forgets the nodes that are gone, and lays out those that have no place below the rest.
    pub(super) fn fit(&mut self, nodes: &[Node], wires: &[Wire]) {
        let ids = std::collections::HashSet::<_>::from_iter(nodes.iter().map(|it| &*it.id));
        *self = Self {
            frames: std::mem::take(&mut self.frames),
            drawn: self.drawn.take(),
            ..self.renamed(|id| ids.contains(id).then(|| id.to_owned()))
        };
        let (placed, others): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|it| self.nodes.contains_key(&it.id));
        let bottoms = placed.iter().map(|it| self.position(&it.id).y + it.size().y + ROW_GAP);
        self.arrange(&others, wires, Vec2::Y * bottoms.reduce(f32::max).unwrap_or(0.0));
    }

    /// What it says of the nodes that get an id, under those ids. Frames are left out.
    pub(super) fn renamed(&self, id: impl Fn(&str) -> Option<String>) -> Self {
        fn keyed<T: Clone>(
            map: &BTreeMap<String, T>,
            key: impl Fn(&str) -> Option<String>,
        ) -> BTreeMap<String, T> {
            map.iter().filter_map(|(old, it)| Some((key(old)?, it.clone()))).collect()
        }
        let address = |address: &str| match address.rsplit_once('.') {
            Some((node, param)) => Some(format!("{}.{param}", id(node)?)),
            None => None,
        };
        Self {
            nodes: keyed(&self.nodes, &id),
            labels: keyed(&self.labels, &id),
            drafts: keyed(&self.drafts, address),
            bypassed: keyed(&self.bypassed, &id),
            bodies: keyed(&self.bodies, &id),
            ..Self::default()
        }
    }

    /// Takes in what another says of its nodes.
    pub(super) fn include(&mut self, mut other: Self) {
        self.nodes.append(&mut other.nodes);
        self.labels.append(&mut other.labels);
        self.drafts.append(&mut other.drafts);
        self.bypassed.append(&mut other.bypassed);
        self.bodies.append(&mut other.bodies);
    }

    /// The address of each draft, in its bodies too.
    pub(super) fn unfinished(&self) -> Vec<String> {
        let inside = self.bodies.iter().flat_map(|(id, body)| {
            body.unfinished().into_iter().map(move |address| format!("{id}/{address}"))
        });
        self.drafts.keys().cloned().chain(inside).collect()
    }

    /// It does not end in `.json`, so that it is not taken for a graph in a folder of them.
    pub(super) fn path(graph_file: &Path) -> PathBuf {
        graph_file.with_added_extension("layout")
    }

    /// That of a whole graph file.
    pub(super) fn read(files: &mut Files, graph_file: &Path) -> Result<Self> {
        let path = Self::path(graph_file);
        let Some(bytes) = files.read(&path)? else { return Ok(Self::default()) };
        let read = || {
            let File { format_version, layout } = json::parse(&bytes)?;
            ensure!(
                (1..=FORMAT_VERSION).contains(&format_version),
                "its formatVersion is {format_version}, but this editor reads up to {FORMAT_VERSION}"
            );
            Ok(layout)
        };
        read().with_context(|| path.display().to_string())
    }

    /// One that cannot be read is started afresh.
    pub(super) fn of(files: &mut Files, source: &Source) -> Self {
        let whole = Self::read(files, &source.file).unwrap_or_default();
        source.bodies.iter().fold(whole, |mut it, id| it.bodies.remove(id).unwrap_or_default())
    }

    pub(super) fn store(&self, files: &mut Files, source: &Source) -> Result<()> {
        let mut layout = Self::read(files, &source.file).unwrap_or_default();
        let inside = source.bodies.iter().cloned();
        inside.fold(&mut layout, |it, id| it.bodies.entry(id).or_default()).clone_from(self);
        let is_plain = layout == Self { nodes: layout.nodes.clone(), ..Self::default() };
        let format_version = if is_plain { 1 } else { FORMAT_VERSION };
        files.write_json(&Self::path(&source.file), &json::of(File { format_version, layout }))
    }
}

pub(super) fn within_reach(at: Vec2) -> Vec2 {
    at.clamp(Vec2::splat(-FARTHEST), Vec2::splat(FARTHEST))
}
