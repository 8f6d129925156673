//! The images that a graph's `sampleImage` nodes read.

use std::sync::Arc;

use indexmap::IndexSet;
use pcg_scheduler::FloatMode;

use super::{Graph, Node};
use crate::image::{Decoding, Values};
use crate::param::Typed;
use crate::{Error, Image, Result};

impl Node {
    fn typed<T: Typed>(&self, name: &str) -> Result<T> {
        self.param(name).map(|place| T::read(&self.schemas()[place], &self.values[place]))
    }

    /// Whether a `sampleImage` node may lay its file where that says.
    pub(super) fn heeds_georeference(&self) -> bool {
        self.typed::<String>("placement").is_ok_and(|placement| placement != "bounds")
    }

    fn decoding(&self) -> Result<Decoding> {
        Ok(Decoding {
            raw_size: [self.typed("rawWidth")?, self.typed("rawHeight")?],
            raw_format: self.typed("rawFormat")?,
            raw_order: self.typed("rawByteOrder")?,
            keeps_codes: self.typed::<Values>("values")?.are_stored(),
            tile_rows: self.typed("tileRows")?,
            tile_borders: self.typed("tileBorders")?,
            heeds_georeference: false,
        })
    }
}

impl Graph {
    /// Supplies the pixels for every `sampleImage` node whose `path` is this text. No file is read.
    pub fn set_image(&mut self, path: impl Into<String>, image: Image) {
        Arc::make_mut(&mut self.files).supplied.insert(path.into(), image);
        self.edits += 1;
    }

    /// The pixels that the `sampleImage` nodes whose `path` is this text read: those that were
    /// [supplied](Self::set_image), or else the file's, which are shared and not copied.
    ///
    /// It fails if two of the nodes make different pixels of the file, as by two raw formats. A set
    /// of tiles or a large file is decoded whole for this, and so may take at most 4 GiB.
    pub fn image(&self, path: &str) -> Result<Image> {
        self.files.refresh();
        self.image_as_read(path)
    }

    /// [`image`](Self::image), without looking whether a file has changed since it was read.
    pub(crate) fn image_as_read(&self, path: &str) -> Result<Image> {
        if let Some(supplied) = self.files.supplied.get(path) {
            return Ok(supplied.clone());
        }
        let (_mode, mut readers) = (FloatMode::standard(), Vec::new());
        self.each_sampler(|node, read| {
            if read == path {
                readers.push((node.id.clone(), node.decoding()));
            }
        });
        let mut readers = readers.into_iter();
        let Some((first, decoding)) = readers.next() else {
            return Err(Error::unknown("image path", path, self.image_paths()));
        };
        let image = self.files.decoded(path, decoding?)?;
        for (other, decoding) in readers {
            if !self.files.decoded(path, decoding?)?.has_pixels_of(&image) {
                return Err(Error::invalid(format!(
                    "nodes {first:?} and {other:?} make different pixels of {path:?}; \
                     give them the same \"values\" and raw settings"
                )));
            }
        }
        Ok(image)
    }

    /// The `path` texts of its `sampleImage` nodes, inside its wrappers too, each once.
    pub(crate) fn image_paths(&self) -> Vec<String> {
        let mut paths = IndexSet::new();
        self.each_sampler(|_, path| _ = paths.insert(path.to_owned()));
        paths.into_iter().collect()
    }

    fn each_sampler(&self, mut visit: impl FnMut(&Node, &str)) {
        for node in &self.nodes {
            node.each_reader(&mut |node| match node.path() {
                Some(path) if !path.is_empty() && node.type_name() == "sampleImage" => {
                    visit(node, path);
                }
                _ => {}
            });
        }
    }
}
