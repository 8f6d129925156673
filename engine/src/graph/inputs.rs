//! What a graph takes from outside its own document.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

use super::Graph;
use crate::data::digest;
use crate::{Digest, Error, Item, Param, Result};

impl Graph {
    /// Reads a file as the one item of a `dataInput` node: a mesh or lines from `.glb`, `.gltf` or
    /// `.obj`, or points from `.csv`, `.tsv` or `.parquet`. It fails without the cargo feature `io`.
    pub fn bind_file(&mut self, node: &str, path: impl AsRef<Path>) -> Result<()> {
        if self.data_inputs().all(|id| id != node) {
            return Err(Error::unknown("dataInput node", node, self.data_inputs()));
        }
        self.set(&format!("{node}.items"), load_input(path.as_ref())?)
    }

    /// The ids of its `dataInput` nodes.
    pub(crate) fn data_inputs(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| node.type_name() == "dataInput").map(|node| &*node.id)
    }

    /// Covers what its document does not: the items bound to it, and the content of its images.
    pub(crate) fn inputs_digest(&self) -> Digest {
        let mut hasher = Xxh3Default::new();
        let mut add =
            |digest: Option<Digest>| hasher.update(&digest.map_or(0, |it| it.0).to_le_bytes());
        for node in &self.nodes {
            node.image_digests(&self.images).into_iter().for_each(&mut add);
            for value in &node.values {
                if let Param::Items(items) = value {
                    add(Some(digest([(&*node.id, &items[..])].into_iter())));
                }
            }
        }
        Digest(hasher.digest128())
    }
}

#[cfg(feature = "io")]
pub(crate) fn load_input(path: &Path) -> Result<Item> {
    crate::Geometry::load(path).map(Item::from)
}

#[cfg(not(feature = "io"))]
pub(crate) fn load_input(path: &Path) -> Result<Item> {
    Err(Error::invalid("reading this file needs the cargo feature \"io\"").in_file(path))
}
