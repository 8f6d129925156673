//! Where a graph's images come from.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pcg_kernels::raster::Raster;

use super::Image;
use super::files::{Files, RawSize};
use crate::ceilings::deeper;
use crate::file::folder_of;
use crate::graph::Node;
use crate::{Digest, Error, Graph, Param, Result};

/// The one node type that reads images.
const SAMPLE_IMAGE: &str = "sampleImage";

/// An image as a node names it.
pub(crate) struct Reference<'a> {
    pub path: &'a str,
    pub raw_size: RawSize,
}

#[derive(Clone, Default)]
pub(crate) struct Images {
    folder: PathBuf,
    supplied: BTreeMap<String, Image>,
    files: Arc<Files>,
}

impl Images {
    /// Those in the folder of this graph file or world file.
    pub fn beside(file: &Path) -> Self {
        Self { folder: folder_of(file).to_owned(), ..Self::default() }
    }

    pub fn raster(&self, image: &Reference) -> Result<Arc<Raster>> {
        match self.supplied.get(image.path) {
            Some(supplied) => Ok(Arc::clone(&supplied.raster)),
            None => self.files.raster(self.file(image)?, image.raw_size),
        }
    }

    pub fn has_read_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Notices files that have changed. Until then, every cook sees them as they first were.
    pub fn refresh(&self) {
        self.files.refresh();
    }

    /// The content of each image that a node or its body reads, for a key. `None` if unreadable.
    pub fn digests(&self, node: &Node) -> Vec<Option<Digest>> {
        let mut digests = Vec::new();
        each_reference(node, &mut |image| digests.push(self.digest(image).ok()));
        digests
    }

    fn digest(&self, image: &Reference) -> Result<Digest> {
        match self.supplied.get(image.path) {
            Some(supplied) => Ok(supplied.digest),
            None => self.files.digest(self.file(image)?, image.raw_size),
        }
    }

    fn file(&self, image: &Reference) -> Result<PathBuf> {
        match image.path {
            "" => Err(Error::invalid("param \"path\" is empty; name an image file")),
            path => Ok(self.folder.join(path)),
        }
    }
}

fn reads_images(node: &Node) -> bool {
    match node.payload() {
        Some(payload) => deeper(|| payload.body.nodes.iter().any(|inner| reads_images(inner))),
        None => node.type_name() == SAMPLE_IMAGE,
    }
}

fn each_reference(node: &Node, visit: &mut impl FnMut(&Reference)) {
    if !reads_images(node) {
        return;
    }
    if let Some(payload) = node.payload() {
        let body = payload.bind(&node.values).unwrap_or_default();
        return deeper(|| body.iter().for_each(|inner| each_reference(inner, visit)));
    }
    let value = |name| node.param(name).ok().map(|place| &node.values[place]);
    if let [Some(Param::Text(path)), Some(&Param::Number(width)), Some(&Param::Number(height))] =
        ["path", "rawWidth", "rawHeight"].map(value)
    {
        visit(&Reference { path, raw_size: [width as u64, height as u64] });
    }
}

impl Graph {
    /// The folder that image paths are relative to: that of the file it was loaded from, if any.
    pub fn folder(&self) -> &Path {
        &self.images.folder
    }

    /// Replaces the [folder](Self::folder). An empty path means the working directory.
    pub fn set_folder(&mut self, folder: impl Into<PathBuf>) {
        Arc::make_mut(&mut self.images).folder = folder.into();
        self.edits += 1;
    }

    /// Supplies the pixels for every `sampleImage` node whose `path` is this text. No file is read.
    pub fn set_image(&mut self, path: impl Into<String>, image: Image) {
        Arc::make_mut(&mut self.images).supplied.insert(path.into(), image);
        self.edits += 1;
    }
}

impl fmt::Debug for Images {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Images").field("folder", &self.folder).finish_non_exhaustive()
    }
}
