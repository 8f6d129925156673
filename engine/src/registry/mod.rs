//! The node types and primitives that a graph may name.

mod primitive;
mod types;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

pub use primitive::Primitive;
use smol_str::SmolStr;

use crate::graph::Loader;
use crate::named_files::NamedFiles;
use crate::{Error, Graph, NodeType, Result, json, primitives};

/// The node types and primitives that graphs may name. Cloning shares them.
#[derive(Clone)]
pub struct Registry {
    types: Arc<BTreeMap<SmolStr, Arc<NodeType>>>,
    /// The host's primitives. The built-in ones are always there besides.
    primitives: Option<Arc<BTreeMap<SmolStr, Primitive>>>,
}

impl Registry {
    /// The built-in node types and primitives.
    pub fn builtin() -> Self {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(|| {
            let types = crate::nodes::built_in().chain(types::wrappers());
            let types =
                types.map(|node_type| (node_type.name.as_str().into(), Arc::new(node_type)));
            Registry { types: Arc::new(types.collect()), primitives: None }
        });
        BUILT_IN.clone()
    }

    /// Reads a graph file, and those that its wrappers name.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Graph> {
        Loader::new(self).file(path.as_ref(), NamedFiles::default())
    }

    /// Reads a graph from the text of a graph file. Its paths are relative to the working directory.
    pub fn from_json(&self, text: &str) -> Result<Graph> {
        self.from_json_in(text, "")
    }

    /// [`from_json`](Self::from_json), as if the text were a file in this folder.
    pub fn from_json_in(&self, text: &str, folder: impl AsRef<Path>) -> Result<Graph> {
        Loader::new(self).text(text, folder.as_ref())
    }

    /// An empty graph.
    pub fn graph(&self, seed: u32) -> Graph {
        Graph {
            seed,
            nodes: Vec::new(),
            connections: Vec::new(),
            outputs: Vec::new(),
            registry: self.clone(),
            meta: None,
            params: Arc::default(),
            param_values: Arc::default(),
            index: Arc::default(),
            files: Arc::default(),
            space: None,
            short_reaches: Arc::default(),
            edits: 0,
        }
    }

    /// Every node type, the three wrappers included, sorted by name.
    pub fn node_types(&self) -> impl ExactSizeIterator<Item = &NodeType> {
        self.types.values().map(Arc::as_ref)
    }

    /// The node type with this name. The error lists the valid ones.
    pub fn node_type(&self, name: &str) -> Result<&NodeType> {
        self.shared_type(name).map(Arc::as_ref)
    }

    pub(crate) fn shared_type(&self, name: &str) -> Result<&Arc<NodeType>> {
        self.types.get(name).ok_or_else(|| Error::unknown("node type", name, self.types.keys()))
    }

    /// Registers one of the host's own node types, whose name must be new, for the graphs that are
    /// made from now on.
    pub fn add_node_type(&mut self, node_type: NodeType) -> Result<()> {
        let name = SmolStr::from(&node_type.name);
        if self.types.contains_key(&name) {
            return Err(Error::invalid(format!("node type {name:?} is already registered")));
        }
        Arc::make_mut(&mut self.types).insert(name, Arc::new(node_type));
        Ok(())
    }

    /// What a body remembers. With the host's primitives, each would keep a copy of the earlier ones.
    pub(crate) fn for_body(&self) -> Self {
        Self { types: self.types.clone(), primitives: None }
    }

    /// The primitive with this name. The error lists the valid ones.
    pub fn primitive(&self, name: &str) -> Result<&Primitive> {
        let own = self.primitives.as_ref().and_then(|own| own.get(name));
        let found = own.map(Ok).or_else(|| primitives::named(name));
        found.unwrap_or_else(|| Err(Error::unknown("primitive", name, self.primitive_names())))
    }

    /// The name of every primitive, sorted.
    pub fn primitive_names(&self) -> Vec<&str> {
        let own = self.primitives.iter().flat_map(|own| own.keys().map(SmolStr::as_str));
        let mut names: Vec<&str> = primitives::names().chain(own).collect();
        names.sort_by(|a, b| json::utf16_order(a, b));
        names
    }

    /// Registers a primitive under a new name, for the graphs that are made from now on.
    ///
    /// `payload` is the JSON that a wrapper's `subgraph` key would hold. Any primitive that it names
    /// must be registered already.
    pub fn add_primitive(&mut self, name: &str, payload: &str) -> Result<()> {
        if name.trim().is_empty() {
            return Err(Error::invalid("a primitive's name may not be blank"));
        }
        let is_own = self.primitives.as_ref().is_some_and(|own| own.contains_key(name));
        if is_own || primitives::names().any(|built_in| built_in == name) {
            return Err(Error::invalid(format!("primitive {name:?} is already registered")));
        }
        let primitive = Primitive::read(self, name, payload)?;
        Arc::make_mut(self.primitives.get_or_insert_default()).insert(name.into(), primitive);
        Ok(())
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::builtin()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry").finish_non_exhaustive()
    }
}
