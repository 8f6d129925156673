//! What a graph takes from outside its own document.

use xxhash_rust::xxh3::Xxh3Default;

use super::Graph;
use crate::data::digest;
use crate::{Digest, Error, Geometry, Item, Param, Result};

impl Graph {
    /// Makes a geometry the one item of a `dataInput` node. It is read only if there is such a node.
    pub(crate) fn bind_input(
        &mut self,
        node: &str,
        read: impl FnOnce() -> Result<Geometry>,
    ) -> Result<()> {
        if self.data_inputs().all(|id| id != node) {
            return Err(Error::unknown("dataInput node", node, self.data_inputs()));
        }
        self.set(&format!("{node}.items"), Item::from(read()?))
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
