//! The files that a graph names: images, meshes, tables and other graphs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_128;

use super::{Graph, Kind, Node};
use crate::ceilings::deeper;
use crate::file::FileSource;
use crate::image::RawSize;
use crate::named_files::{GeometryReader, NamedFiles};
use crate::{Digest, Param, ParamSchema, Result};

impl Node {
    /// The content of each image, mesh or table that it or its body reads, for a key. `None` if
    /// unreadable.
    pub fn file_digests(&self, files: &NamedFiles) -> Vec<Option<Digest>> {
        self.file_digests_by(files, |path| files.geometry_key(path))
    }

    /// The same, given how to digest the mesh or table at a path.
    pub(super) fn file_digests_by(
        &self,
        files: &NamedFiles,
        geometry: impl Fn(&str) -> Result<Digest>,
    ) -> Vec<Option<Digest>> {
        let mut digests = Vec::new();
        self.each_reader(&mut |node| {
            let Some(path) = node.path() else { return };
            if node.is_data_input() {
                if !path.is_empty() && !node.holds_items() {
                    digests.push(geometry(path).ok());
                }
                return;
            }
            if let Some(raw_size) = node.raw_size() {
                digests.push(files.image_digest(path, raw_size).ok());
                let of_map = |map| Digest(xxh3_128(format!("{map:?}").as_bytes()));
                digests.extend(files.map().map(|map| Some(of_map(map))));
            }
        });
        digests
    }

    /// The size that it gives a raw image, if it is of a type that reads images.
    pub(super) fn raw_size(&self) -> Option<RawSize> {
        let value = |name| match self.values[self.param(name).ok()?] {
            Param::Number(size) => Some(size as u64),
            _ => None,
        };
        Some([value("rawWidth")?, value("rawHeight")?])
    }

    /// The path in its own params, if it is of a type that reads a file.
    pub fn path(&self) -> Option<&str> {
        let place = self.schemas().iter().position(ParamSchema::is_path);
        match (&self.kind, &self.values[place?]) {
            (Kind::Standard(_), Param::Text(path)) => Some(path),
            _ => None,
        }
    }

    /// Whether it, or a node in its body, has a path of any kind.
    pub fn names_files(&self) -> bool {
        match self.payload() {
            Some(payload) => payload.names_files || self.file().is_some(),
            None => self.path().is_some(),
        }
    }

    /// Visits it and the nodes in its body that name files, with their wrappers' values put in.
    pub(super) fn each_reader(&self, visit: &mut impl FnMut(&Self)) {
        if !self.names_files() {
            return;
        }
        visit(self);
        if let Some(payload) = self.payload().filter(|payload| payload.names_files) {
            let body = payload.bind(&self.values).unwrap_or_default();
            deeper(|| body.iter().for_each(|inner| inner.each_reader(visit)));
        }
    }
}

impl Graph {
    /// The folder that its paths are relative to: that of the file it was loaded from, if any.
    pub fn folder(&self) -> &Path {
        &self.files.folder
    }

    /// Replaces the [folder](Self::folder). An empty path means the working directory.
    pub fn set_folder(&mut self, folder: impl Into<PathBuf>) {
        Arc::make_mut(&mut self.files).folder = folder.into();
        self.edits += 1;
    }

    /// Every file that it names, inside its wrappers too: graphs, images, meshes and tables. Each
    /// is listed once, joined to the [folder](Self::folder). A set of tiles gives its files and then
    /// its pattern, by which a [`Watch`](crate::Watch) notices tiles that come and go.
    ///
    /// A cook notices when any but a graph has changed. A graph is read once, as this one is loaded.
    pub fn files(&self) -> Vec<PathBuf> {
        let paths: IndexSet<_> = self.paths().into_iter().collect();
        let with_tiles =
            |path: &String| self.files.tiles(path).into_iter().chain([self.folder().join(path)]);
        paths.iter().flat_map(with_tiles).collect::<IndexSet<_>>().into_iter().collect()
    }

    pub(super) fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for node in &self.nodes {
            node.each_reader(&mut |it| paths.extend(it.file().or(it.path()).map(String::from)));
        }
        paths.retain(|path| !path.is_empty());
        paths
    }

    /// Chooses where its files come from, and how those of its `dataInput` nodes are read from there.
    pub(crate) fn read_files_with(&mut self, source: FileSource, reader: GeometryReader) {
        Arc::make_mut(&mut self.files).read_with(source, reader);
    }
}
