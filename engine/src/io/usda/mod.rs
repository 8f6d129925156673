//! USD as text. Each output is an `Xform` under `/World`, whose children are its items.

mod geometry;
mod instancer;
mod material;
mod prototypes;
mod root;
mod text;

use std::io::Write;

use self::prototypes::Prototype;
pub(crate) use self::root::{ROOT_OPENING, write_root};
use self::text::Layer;
pub(super) use self::text::up_axis;
use super::names::Names;
use super::surface::Surface;
use super::{Exporter, SharedFiles};
use crate::file::cannot_write;
use crate::{Cooked, Item, ItemKind, Result};

const OPENING: &str = "#usda 1.0\n";

pub(super) fn write(
    cooked: &Cooked,
    options: &Exporter,
    files: &mut SharedFiles,
    out: &mut dyn Write,
) -> Result<()> {
    let mut layer = Layer::new(out);
    layer.begin(OPENING, "World", options.axes).map_err(cannot_write)?;
    let mut names = Names::default();
    for (name, items) in cooked.drawn() {
        layer.open("Xform", name, &mut names).map_err(cannot_write)?;
        layer.translate(cooked.origin_of(name)).map_err(cannot_write)?;
        output(&mut layer, items, options, files)
            .map_err(|it| it.within(format_args!("output {name:?}")))?;
        layer.close().map_err(cannot_write)?;
    }
    layer.end().map_err(cannot_write)
}

fn output(
    layer: &mut Layer,
    items: &[Item],
    options: &Exporter,
    files: &mut SharedFiles,
) -> Result<()> {
    let names = &mut Names::default();
    for item in items {
        match item.kind() {
            ItemKind::Geometry(geometry) => {
                let surface = Surface::of(geometry)?;
                surface.map_or(Ok(()), |it| layer.surface(&it, names)).map_err(cannot_write)?;
            }
            ItemKind::Instances(batches) => {
                let prototype = |batch| Prototype::of(batch, options, files);
                let prototypes = batches.iter().map(prototype).collect::<Result<Vec<_>>>()?;
                layer.instancer(&prototypes, options, files, names).map_err(cannot_write)?;
            }
            ItemKind::Value(_) => {}
        }
    }
    Ok(())
}
