//! The images that a graph's nodes name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Graph, Node};
use crate::ceilings::deeper;
use crate::image::{Images, RawSize};
use crate::{Digest, Image, Param};

/// The one node type that reads images.
const SAMPLE_IMAGE: &str = "sampleImage";

impl Node {
    /// The content of each image that it or its body reads, for a key. `None` if unreadable.
    pub fn image_digests(&self, images: &Images) -> Vec<Option<Digest>> {
        let mut digests = Vec::new();
        each_reference(self, &mut |path, size| digests.push(images.digest(path, size).ok()));
        digests
    }
}

fn reads_images(node: &Node) -> bool {
    match node.payload() {
        Some(payload) => deeper(|| payload.body.nodes.iter().any(|inner| reads_images(inner))),
        None => node.type_name() == SAMPLE_IMAGE,
    }
}

fn each_reference(node: &Node, visit: &mut impl FnMut(&str, RawSize)) {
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
        visit(path, [width as u64, height as u64]);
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
