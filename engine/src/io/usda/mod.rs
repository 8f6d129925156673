//! USD as text. Each output is an `Xform` under `/World`, whose children are its items.

mod extent;
mod geometry;
mod instancer;
mod material;
mod prototypes;
mod text;
mod textures;

use std::io::{self, Write};

use self::text::Layer;
pub(super) use self::textures::{Textures, unreadable_textures};
use super::Exporter;
use super::names::Names;
use super::surface::Surface;
use crate::file::cannot_write;
use crate::{Cooked, Item, ItemKind, Result};

const HEADER: &str = r#"#usda 1.0
(
    defaultPrim = "World"
    metersPerUnit = 1
    upAxis = "Y"
)
"#;

pub(super) fn write(
    cooked: &Cooked,
    options: &Exporter,
    textures: &mut Textures,
    out: &mut dyn Write,
) -> Result<()> {
    let mut layer = Layer::new(out);
    layer.line(HEADER).map_err(cannot_write)?;
    layer.open("Xform", "World", &mut Names::default()).map_err(cannot_write)?;
    let mut names = Names::default();
    for (name, items) in cooked.drawn() {
        layer.open("Xform", name, &mut names).map_err(cannot_write)?;
        layer.translate(cooked.origin_of(name)).map_err(cannot_write)?;
        output(&mut layer, items, options, textures)
            .map_err(|it| it.within(format_args!("output {name:?}")))?;
        layer.close().map_err(cannot_write)?;
    }
    layer.close().and_then(|()| layer.flush()).map_err(cannot_write)
}

fn output(
    layer: &mut Layer,
    items: &[Item],
    options: &Exporter,
    textures: &mut Textures,
) -> Result<()> {
    let names = &mut Names::default();
    for item in items {
        let written: io::Result<()> = match item.kind() {
            ItemKind::Geometry(geometry) => {
                Surface::of(geometry)?.map_or(Ok(()), |surface| layer.surface(&surface, names))
            }
            ItemKind::Instances(batches) => layer.instancer(batches, options, textures, names),
            ItemKind::Value(_) => Ok(()),
        };
        written.map_err(cannot_write)?;
    }
    Ok(())
}
