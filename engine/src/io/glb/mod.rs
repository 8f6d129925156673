//! Binary glTF. Each output is a node, whose children are its geometries and batches.

mod document;
mod instances;
mod meshes;

use std::io::Write;

use glam::DVec3;
use rustc_hash::FxHashMap;

use self::document::{Document, Node};
use super::{Exporter, Model};
use crate::placeholder::Placeholder;
use crate::{Batch, Cooked, Item, ItemKind, Result};

/// A position and a colour, which is what a standard point adds to a file.
const POINT_BYTES: usize = 7 * size_of::<f32>();

pub(super) fn write(cooked: &Cooked, options: &Exporter, out: &mut dyn Write) -> Result<()> {
    let items = || cooked.drawn().flat_map(|(_, items)| items);
    let points = items().filter_map(Item::as_geometry).map(|it| it.points().len()).sum::<usize>();
    let instances = items().filter_map(Item::as_instances).flatten().map(Batch::len).sum::<usize>();
    let document = Document::with_room(
        instances.saturating_mul(instances::LEAST_BYTES),
        points.saturating_mul(POINT_BYTES),
    )?;
    let mut scene = Scene { document, options, assets: FxHashMap::default() };
    let outputs = cooked.drawn().map(|(name, items)| {
        scene
            .output(name, items, cooked.origin_of(name))
            .map_err(|error| error.within(format_args!("output {name:?}")))
    });
    let roots = outputs.collect::<Result<Vec<_>>>()?;
    scene.document.write(&roots, out)
}

/// A file of one mesh and no nodes.
pub(super) fn write_model(model: &Model, out: &mut dyn Write) -> Result<()> {
    let mut document = Document::default();
    document.model("", model)?;
    document.write(&[], out)
}

struct Scene<'a> {
    document: Document,
    options: &'a Exporter,
    /// The mesh of each asset that has been written, and whether it is a whitened placeholder.
    assets: FxHashMap<(&'a str, bool), Option<usize>>,
}

impl<'a> Scene<'a> {
    fn output(&mut self, name: &str, items: &'a [Item], origin: DVec3) -> Result<usize> {
        let mut children = Vec::new();
        for item in items {
            match item.kind() {
                ItemKind::Geometry(geometry) => {
                    let mesh = self.document.geometry(name, geometry)?;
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
        let (id, model) = (batch.asset_id(), self.options.assets.get(batch.asset_id()));
        // An instance's colour replaces a placeholder's, but a renderer multiplies the two.
        let is_white =
            model.is_none() && !self.options.plain_nodes && batch.channels.get("color").is_some();
        if let Some(&mesh) = self.assets.get(&(id, is_white)) {
            return Ok(mesh);
        }
        let model = match model {
            Some(model) => model.clone(),
            None if is_white => Model::of_placeholder(&Placeholder::of(id).whitened()),
            None => Model::placeholder(id),
        };
        let mesh = self.document.model(id, &model)?;
        self.assets.insert((id, is_white), mesh);
        Ok(mesh)
    }
}
