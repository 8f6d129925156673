//! Binary glTF. Each output is a node, whose children are its geometries and batches.

mod assets;
mod channels;
mod document;
mod instances;
mod meshes;
mod meshopt;

use std::io::Write;

use glam::DVec3;
use rustc_hash::FxHashMap;

pub(super) use self::assets::{share, write_meshes};
use self::document::{Document, Node};
use super::prototype::is_tinted;
use super::{Exporter, SharedFiles, batches};
use crate::{Batch, Cooked, Item, ItemKind, Result};

/// A position and a colour, which is what a standard point adds to a file.
const POINT_BYTES: usize = 7 * size_of::<f32>();

pub(super) fn write(
    cooked: &Cooked,
    options: &Exporter,
    files: &mut SharedFiles,
    out: &mut dyn Write,
) -> Result<()> {
    let items = cooked.drawn().flat_map(|(_, items)| items);
    let points = items.filter_map(Item::as_geometry).map(|it| it.points().len()).sum::<usize>();
    let instances = batches(cooked.drawn()).map(Batch::len).sum::<usize>();
    let document = Document::with_room(
        instances.saturating_mul(instances::LEAST_BYTES),
        points.saturating_mul(POINT_BYTES),
    )?
    .compressing(options.meshopt, options.axes.unit());
    let mut scene = Scene { document, options, files, assets: FxHashMap::default() };
    let outputs = cooked.drawn().map(|(name, items)| {
        scene
            .output(name, items, cooked.origin_of(name))
            .map_err(|error| error.within(format_args!("output {name:?}")))
    });
    let roots = outputs.collect::<Result<Vec<_>>>()?;
    scene.document.write(&roots, out)
}

struct Scene<'a> {
    document: Document,
    options: &'a Exporter,
    files: &'a mut SharedFiles,
    /// The mesh of each asset that has been written, and whether it is a whitened placeholder.
    assets: FxHashMap<(&'a str, bool), Option<usize>>,
}

impl<'a> Scene<'a> {
    fn output(&mut self, name: &str, items: &'a [Item], origin: DVec3) -> Result<usize> {
        let mut children = Vec::new();
        for item in items {
            match item.kind() {
                ItemKind::Geometry(geometry) => {
                    let mesh = self.document.geometry(name, geometry, self.options)?;
                    if mesh.is_some() {
                        children.push(self.document.node(&Node { mesh, ..Node::named(name) })?);
                    }
                }
                ItemKind::Instances(batches) => {
                    for batch in batches {
                        let id = batch.asset_id();
                        let nodes = self.batch(batch);
                        children
                            .extend(nodes.map_err(|it| it.within(format_args!("asset {id:?}")))?);
                    }
                }
                ItemKind::Value(_) => {}
            }
        }
        let origin = (origin != DVec3::ZERO).then(|| origin.into());
        self.document.node(&Node { children: &children, origin, ..Node::named(name) })
    }

    fn batch(&mut self, batch: &'a Batch) -> Result<Vec<usize>> {
        let (mesh, origin) = (self.asset(batch)?, self.options.origin);
        match mesh {
            Some(mesh) if !self.options.plain_nodes => self.document.instanced(batch, mesh, origin),
            _ => Ok(vec![self.document.plain_nodes(batch, mesh, origin)?]),
        }
    }

    fn asset(&mut self, batch: &'a Batch) -> Result<Option<usize>> {
        let (id, multiplies) = (batch.asset_id(), !self.options.plain_nodes);
        let is_white = multiplies && is_tinted(batch) && !self.options.assets.contains_key(id);
        if let Some(&mesh) = self.assets.get(&(id, is_white)) {
            return Ok(mesh);
        }
        let prototype = self.options.prototype(batch, multiplies);
        let mesh = self.document.prototype(id, prototype, self.files)?;
        self.assets.insert((id, is_white), mesh);
        Ok(mesh)
    }
}
