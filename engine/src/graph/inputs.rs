//! What a graph takes from outside its own document.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Graph, Node};
use crate::data::{ContentKey, digest};
use crate::{Digest, Error, Geometry, Item, Param, Result, Warning};

impl Node {
    pub fn is_data_input(&self) -> bool {
        self.type_name() == "dataInput"
    }

    /// Whether it is a `dataInput` of a file that is a wrapper's body.
    pub fn is_inlet(&self) -> bool {
        self.is_data_input() && !self.inputs().is_empty()
    }

    pub fn holds_items(&self) -> bool {
        self.values.iter().any(|value| matches!(value, Param::Items(items) if !items.is_empty()))
    }

    /// Whether it is a `dataInput` with nothing to give.
    pub fn is_unbound(&self) -> bool {
        self.is_data_input() && !self.is_fed && !self.holds_items() && self.path() == Some("")
    }

    /// What to say of one that [is unbound](Self::is_unbound).
    pub fn unbound_warning(&self) -> Warning {
        let fix = match self.is_inlet() {
            true => format!(r#"connect the wrapper's input {:?}, or give it a "path""#, self.id),
            false => format!(
                r#"give it a "path", pass --input {}=FILE, or in a world, bind its items"#,
                self.id
            ),
        };
        Warning::new("unbound-input", "nothing is bound to it, so it gives nothing", fix)
    }
}

impl Graph {
    /// The ids of its `dataInput` nodes that have neither items nor a `path`.
    pub fn unbound_inputs(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| node.is_unbound()).map(|node| &*node.id)
    }

    /// Says that a world binds this address. A `dataInput` there then gives what it is bound to,
    /// even if that is nothing.
    pub(crate) fn feed(&mut self, address: &str) -> Result<()> {
        if !matches!(self.get(address)?, Param::Items(_)) {
            return Ok(());
        }
        for place in self.nodes_reached(address)? {
            if self.nodes[place].is_data_input() {
                let node = Arc::make_mut(&mut self.nodes[place]);
                let path = node.param("path")?;
                (node.is_fed, node.values[path]) = (true, "".into());
            }
        }
        Ok(())
    }

    /// Makes a geometry the one item of a `dataInput` node. It is read only if there is such a node.
    pub(crate) fn bind_input(
        &mut self,
        node: &str,
        read: impl FnOnce() -> Result<Geometry>,
    ) -> Result<()> {
        self.check_input(node)?;
        self.set(&format!("{node}.items"), Item::from(read()?))
    }

    /// Refuses an id that none of its `dataInput` nodes has.
    pub(crate) fn check_input(&self, node: &str) -> Result<()> {
        match self.data_inputs().any(|id| id == node) {
            true => Ok(()),
            false => Err(Error::unknown("dataInput node", node, self.data_inputs())),
        }
    }

    /// The ids of its `dataInput` nodes.
    pub(crate) fn data_inputs(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| node.is_data_input()).map(|node| &*node.id)
    }

    /// Each list of items that one of its nodes holds, with its address.
    pub(crate) fn bound_items(&self) -> impl Iterator<Item = (String, &[Item])> {
        self.nodes.iter().flat_map(|node| {
            node.schemas().iter().zip(&node.values).filter_map(|(schema, value)| match value {
                Param::Items(items) if !items.is_empty() => {
                    Some((format!("{}.{}", node.id, schema.name), &items[..]))
                }
                _ => None,
            })
        })
    }

    /// [`inputs_digest`](Self::inputs_digest) with the inputs' precise positions too.
    pub(crate) fn inputs_key(&self) -> ContentKey {
        let items = Vec::from_iter(self.bound_items().map(|(_, it)| ContentKey::of_items(it)));
        let files = Vec::from_iter(self.nodes.iter().flat_map(|it| it.file_digests(&self.files)));
        let files = files.iter().map(|it| it.map_or(String::new(), |it| it.to_string()));
        ContentKey::of_text(&items.into_iter().map(String::from).chain(files).collect::<String>())
    }

    /// Covers what its document does not: the items bound to it, and the content of the files it reads.
    pub(crate) fn inputs_digest(&self) -> Digest {
        let mut hasher = Xxh3Default::new();
        let mut add =
            |digest: Option<Digest>| hasher.update(&digest.map_or(0, |it| it.0).to_le_bytes());
        for node in &self.nodes {
            let of_geometry = |path: &str| self.files.geometry_digest(path);
            node.file_digests_by(&self.files, of_geometry).into_iter().for_each(&mut add);
            for value in &node.values {
                if let Param::Items(items) = value {
                    add(Some(digest([(&*node.id, &items[..])].into_iter())));
                }
            }
        }
        Digest(hasher.digest128())
    }
}
