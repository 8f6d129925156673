//! Reading files within limits, and binding them to graphs and worlds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::{Budget, Exec};
use pcg_scheduler::FloatMode;

use crate::file::FileSource;
use crate::graph::Loader;
use crate::named_files::{GeometryReader, NamedFiles};
use crate::world::Blueprint;
use crate::{Engine, Error, Geometry, Graph, Limits, MapOrigin, Registry, Result};

/// Reads files from the disk or [from the host](Self::files), and refuses one that is too large before
/// making room for it.
///
/// [`Graph::bind_file`] and the `load` functions use the default one. To read within an engine's
/// limits, start with [`Engine::importer`].
#[derive(Clone, Debug, Default)]
pub struct Importer {
    pub(super) limits: Limits,
    pub(super) outside_files: bool,
    pub(super) source: FileSource,
    pub(super) map: Option<MapOrigin>,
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

    /// Reads inputs as map coordinates about this origin. It overrides that of any graph or world
    /// that it loads or binds a file to, but keeps their reference system if it names none.
    #[must_use]
    pub fn map_origin(self, origin: MapOrigin) -> Self {
        Self { map: Some(origin), ..self }
    }

    /// Takes every file from `read` instead of the disk, as do the graphs and worlds that it loads.
    ///
    /// `read` gets a relative path with `/` between its names, none of which is `.` or `..`. It must
    /// answer [`NotFound`](std::io::ErrorKind::NotFound) for a file that it lacks, since some that it
    /// is asked for need not exist.
    ///
    /// It is called on any thread, when a file is first needed: for an image, a mesh or a table that
    /// a node names, that is during a cook, which waits for it. It must not itself cook, or wait for
    /// the engine's threads. What was read is kept, so load again to see files that have changed.
    #[must_use]
    pub fn files<B: AsRef<[u8]> + Send + Sync + 'static>(
        self,
        read: impl Fn(&str) -> std::io::Result<B> + Send + Sync + 'static,
    ) -> Self {
        Self { source: FileSource::callback(read), ..self }
    }

    /// Reads these bytes in place of the files at their paths, as do the graphs and worlds that it
    /// loads. It is how a tool cooks work that is not saved yet.
    ///
    /// A file need not exist, but its folder must. It replaces any earlier overlay, and goes after
    /// [`files`](Self::files).
    #[must_use]
    pub fn overlay(self, files: impl IntoIterator<Item = (PathBuf, Arc<[u8]>)>) -> Self {
        Self { source: self.source.overlaid(files.into_iter()), ..self }
    }

    /// [`Geometry::load`], with these settings.
    pub fn geometry(&self, path: impl AsRef<Path>) -> Result<Geometry> {
        Ok(self.read(path.as_ref(), self.map.as_ref())?.0)
    }

    fn read(&self, path: &Path, map: Option<&MapOrigin>) -> Result<(Geometry, Vec<PathBuf>)> {
        let (importer, _mode) = (Self { map: map.cloned(), ..self.clone() }, FloatMode::standard());
        let read = || {
            let (geometry, named) = super::read_geometry(path, &importer)?;
            geometry.charge(&self.exec())?;
            Ok((geometry.read_from(path), named))
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    fn reader(&self) -> GeometryReader {
        let importer = self.clone();
        GeometryReader(Arc::new(move |path, map| importer.read(path, map)))
    }

    fn map_over(&self, inner: Option<&MapOrigin>) -> Option<MapOrigin> {
        MapOrigin::overriding(self.map.as_ref(), inner)
    }

    /// The same graph, with these settings for the files that its `dataInput` nodes name. If the
    /// importer has [files](Self::files) of its own, the graph takes those, its images too.
    #[must_use]
    pub fn graph(&self, mut graph: Graph) -> Graph {
        let source = if self.source.is_only_disk() { graph.files.source() } else { &self.source };
        let importer = Self { source: source.clone(), ..self.clone() };
        graph.read_files_with(importer.source.clone(), importer.reader());
        graph.set_map_origin(self.map_over(graph.map_origin()));
        graph
    }

    /// [`Registry::load`], with these settings for the graph and the files that it names.
    pub fn load_graph(&self, registry: &Registry, path: impl AsRef<Path>) -> Result<Graph> {
        let mut files = NamedFiles::new(self.source.clone(), self.reader());
        files.set_map(self.map.clone());
        Loader::new(registry).file(path.as_ref(), files)
    }

    /// [`Graph::bind_file`], with these settings.
    pub fn bind_file(&self, graph: &mut Graph, node: &str, path: impl AsRef<Path>) -> Result<()> {
        let map = self.map_over(graph.map_origin());
        graph.bind_input(node, || Ok(self.read(path.as_ref(), map.as_ref())?.0))?;
        graph.set_map_origin(map);
        Ok(())
    }

    /// [`Registry::load_world`], with these settings for the levels' inputs and their graphs'.
    pub fn world(&self, registry: &Registry, path: impl AsRef<Path>) -> Result<Blueprint> {
        Blueprint::read(
            registry,
            path.as_ref(),
            self.source.clone(),
            self.reader(),
            self.map.as_ref(),
        )
    }

    /// [`Blueprint::with_input`], with these settings.
    pub fn with_input(
        &self,
        world: Blueprint,
        node: &str,
        path: impl AsRef<Path>,
    ) -> Result<Blueprint> {
        let map = self.map_over(world.map_origin());
        let world = match &map {
            Some(map) if world.map_origin() != Some(map) => world.with_map_origin(map.clone())?,
            _ => world,
        };
        world.bind_input(node, || Ok(self.read(path.as_ref(), map.as_ref())?.0))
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
    #[cfg(feature = "light-io")]
    pub(super) fn read_whole(&self, path: &Path) -> Result<Vec<u8>> {
        let file = self.source.open(path)?;
        self.admit_bytes(file.len as f64)?;
        file.into_bytes()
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
    /// `.obj`, or points from `.csv`, `.tsv` or `.parquet`. With a [map origin](Self::map_origin) it
    /// reads `.geojson` too. It fails without the cargo feature `io`.
    pub fn bind_file(&mut self, node: &str, path: impl AsRef<Path>) -> Result<()> {
        Importer::new().bind_file(self, node, path)
    }
}

impl Blueprint {
    /// Reads a world file and the graph files that it names, which are relative to it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Registry::builtin().load_world(path)
    }

    /// [`load`](Self::load), with every file taken from `read`, as [`Importer::files`] describes.
    pub fn load_from<B: AsRef<[u8]> + Send + Sync + 'static>(
        path: impl AsRef<Path>,
        read: impl Fn(&str) -> std::io::Result<B> + Send + Sync + 'static,
    ) -> Result<Self> {
        Importer::new().files(read).world(&Registry::builtin(), path)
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
