//! The meshes that instances are drawn with, and the files that hold one each.

use std::io::Write;

use glam::Vec3;

use super::document::{Document, Node};
use crate::Result;
use crate::io::prototype::Prototype;
use crate::io::{Format, Mode, Model, Part, SharedFiles};

/// Where a file's first chunk has its length, and how much comes before its second chunk's bytes
/// beside that chunk.
const JSON_LENGTH: usize = 12;
const HEADERS: usize = 28;

/// A file of its meshes alone.
pub(in crate::io) fn write_meshes(model: &Model, out: &mut dyn Write) -> Result<()> {
    let mut document = Document::default();
    document.model("", model)?;
    document.write(&[], out)
}

/// Adds an asset's own file, and returns its path and the place of its binary chunk.
///
/// Its scene has a node for each level of detail and collider, whose names engines know them by.
pub(in crate::io) fn share(
    id: &str,
    model: &Model,
    files: &mut SharedFiles,
) -> Result<(String, usize, usize)> {
    let (path, file) = files.model((id, model), (Format::Glb, false), |_, out| {
        let mut document = Document::default();
        let primitives = document.primitives(id, model)?;
        let mut children = Vec::new();
        for (piece, _) in model.pieces() {
            let mesh = document.mesh(piece.name(id), &primitives[piece.parts.clone()]);
            children.push(document.node(&Node { mesh, ..Node::named(piece.name(id)) })?);
        }
        let root = match children[..] {
            [only] => only,
            _ => document.node(&Node { children: &children, ..Node::named(id) })?,
        };
        document.write(&[root], out)
    })?;
    let json: u32 = bytemuck::pod_read_unaligned(&file.bytes[JSON_LENGTH..][..size_of::<u32>()]);
    Ok((path, HEADERS + json as usize, file.bytes.len()))
}

impl Document {
    /// The mesh to draw an asset with, unless it is empty.
    pub fn prototype(
        &mut self,
        id: &str,
        prototype: Prototype,
        files: &mut SharedFiles,
    ) -> Result<Option<usize>> {
        match prototype {
            Prototype::Embedded(model) => self.model(id, &model),
            Prototype::Shared(model) => {
                let (path, start, len) = share(id, &model, files)?;
                self.referring((&path, start, len), |document| document.model(id, &model))
            }
            // Instances need a mesh, and a mesh something in it.
            Prototype::Named(name) => {
                let point = Part::new(Mode::Points, vec![Vec3::ZERO], vec![0]);
                self.model(name, &Model::new(vec![point], Default::default()))
            }
        }
    }

    /// The mesh of a model's parts that are drawn. Each other piece gets a mesh, on a node that is in no scene.
    fn model(&mut self, id: &str, model: &Model) -> Result<Option<usize>> {
        let primitives = self.primitives(id, model)?;
        let drawn = self.mesh(model.name(id), &primitives[..model.parts().len()]);
        for (piece, _) in model.pieces().filter(|(piece, _)| !piece.is_drawn) {
            let mesh = self.mesh(piece.name(id), &primitives[piece.parts.clone()]);
            self.node(&Node { mesh, ..Node::named(piece.name(id)) })?;
        }
        Ok(drawn)
    }
}
