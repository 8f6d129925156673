//! Reading files within limits, and binding them to graphs and worlds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::{Budget, Exec};
use pcg_scheduler::FloatMode;

use crate::named_files::GeometryReader;
use crate::world::Blueprint;
use crate::{Engine, Error, Geometry, Graph, Limits, Registry, Result};

/// Reads meshes, tables and models, and refuses one that is too large before making room for it.
///
/// [`Graph::bind_file`] and the `load` functions use the default one. To read within an engine's
/// limits, start with [`Engine::importer`].
#[derive(Clone, Debug, Default)]
pub struct Importer {
    pub(super) limits: Limits,
    pub(super) outside_files: bool,
    /// What it has read stays on this, so that many files cannot add up to too much.
    budget: Budget,
}

impl Importer {
    /// An importer with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds each file to the limits of one node, and all together to the memory budget.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets a model name buffers, textures and materials outside its own folder.
    #[must_use]
    pub fn outside_files(self, outside_files: bool) -> Self {
        Self { outside_files, ..self }
    }

    /// [`Geometry::load`], with these settings.
    pub fn geometry(&self, path: impl AsRef<Path>) -> Result<Geometry> {
        Ok(self.read(path.as_ref())?.0)
    }

    fn read(&self, path: &Path) -> Result<(Geometry, Vec<PathBuf>)> {
        let _mode = FloatMode::standard();
        let read = || {
            let (geometry, named) = super::read_geometry(path, self)?;
            geometry.charge(&self.exec())?;
            Ok((geometry.read_from(path), named))
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    fn reader(&self) -> GeometryReader {
        let importer = self.clone();
        GeometryReader(Arc::new(move |path| importer.read(path)))
    }

    /// The same graph, with these settings for the files that its `dataInput` nodes name.
    #[must_use]
    pub fn graph(&self, mut graph: Graph) -> Graph {
        graph.read_inputs_with(self.reader());
        graph
    }

    /// [`Graph::bind_file`], with these settings.
    pub fn bind_file(&self, graph: &mut Graph, node: &str, path: impl AsRef<Path>) -> Result<()> {
        graph.bind_input(node, || self.geometry(path))
    }

    /// [`Registry::load_world`], with these settings for the levels' inputs and their graphs'.
    pub fn world(&self, registry: &Registry, path: impl AsRef<Path>) -> Result<Blueprint> {
        Blueprint::read(registry, path.as_ref(), self.reader())
    }

    /// [`Blueprint::with_input`], with these settings.
    pub fn with_input(
        &self,
        world: Blueprint,
        node: &str,
        path: impl AsRef<Path>,
    ) -> Result<Blueprint> {
        world.bind_input(node, || self.geometry(path))
    }

    /// The calling thread, with these limits.
    pub(super) fn exec(&self) -> Exec<'_> {
        Exec { limits: self.limits, budget: Some(&self.budget), ..Exec::inline() }
    }

    /// Checks a count of `what`, a plural noun, before anything is allocated for it.
    pub(super) fn admit(&self, count: f64, bytes_each: usize, what: &str) -> Result<usize> {
        let admitted = self.exec().admit(count, bytes_each, what)?;
        self.admit_bytes(count * bytes_each as f64).map(|()| admitted)
    }

    /// Checks a size before it is allocated.
    pub(super) fn admit_bytes(&self, bytes: f64) -> Result<()> {
        Ok(self.exec().admit_bytes(bytes)?)
    }

    /// The bytes of a regular file.
    #[cfg(feature = "io")]
    pub(super) fn read_whole(&self, path: &Path) -> Result<Vec<u8>> {
        self.admit_bytes(path.metadata().map_err(crate::file::cannot_read)?.len() as f64)?;
        crate::file::read_whole(path)
    }
}

impl Default for GeometryReader {
    fn default() -> Self {
        Importer::new().reader()
    }
}

impl Engine {
    /// An importer with this engine's limits, whose files count against its memory budget.
    pub fn importer(&self) -> Importer {
        Importer { budget: self.budget.clone(), ..Importer::new().limits(self.limits()) }
    }
}

impl Graph {
    /// Reads a file as the one item of a `dataInput` node: a mesh or lines from `.glb`, `.gltf` or
    /// `.obj`, or points from `.csv`, `.tsv` or `.parquet`. It fails without the cargo feature `io`.
    pub fn bind_file(&mut self, node: &str, path: impl AsRef<Path>) -> Result<()> {
        Importer::new().bind_file(self, node, path)
    }
}

impl Blueprint {
    /// Reads a world file and the graph files that it names, which are relative to it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Registry::builtin().load_world(path)
    }

    /// The same world with a file [bound](Graph::bind_file) in every level that has a `dataInput`
    /// node of this id, unless the level's own binds fill that node.
    pub fn with_input(self, node: &str, path: impl AsRef<Path>) -> Result<Self> {
        Importer::new().with_input(self, node, path)
    }
}

impl Registry {
    /// [`Blueprint::load`], with this registry's primitives.
    pub fn load_world(&self, path: impl AsRef<Path>) -> Result<Blueprint> {
        Importer::new().world(self, path)
    }
}
