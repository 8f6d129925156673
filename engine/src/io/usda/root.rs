//! The layer that opens a whole bake.

use std::io::{self, Write};

use super::text::Layer;
use crate::Result;
use crate::file::cannot_write;
use crate::io::names::Names;
use crate::io::{Axes, SceneGroup};

/// How it starts.
pub(crate) const ROOT_OPENING: &str =
    "#usda 1.0\n# pcg bake replaces this file. Refer to it from a layer of your own.\n";

/// A prim for each group, with a payload for each of its scenes.
pub(crate) fn write_root(groups: &[SceneGroup], axes: Axes, out: &mut dyn Write) -> Result<()> {
    let write = |mut layer: Layer| -> io::Result<()> {
        layer.begin(ROOT_OPENING, "World", axes)?;
        let mut names = Names::default();
        for SceneGroup { name: level, shows, scenes } in groups {
            layer.open_with(
                "Xform",
                level,
                &mut names,
                if *shows { "" } else { "active = false" },
            )?;
            for (name, path) in scenes {
                let payload = format!("prepend payload = @./{path}@");
                layer.open_with("Xform", name, &mut Names::default(), &payload)?;
                layer.close()?;
            }
            layer.close()?;
        }
        layer.end()
    };
    write(Layer::new(out)).map_err(cannot_write)
}
