//! The flags of every command that writes scenes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::io::{Exporter, Format, Importer};

use crate::cooking::named_file;
use crate::exit::misuse;

/// How instances are written.
#[derive(Args)]
pub struct SceneFlags {
    /// Draw an asset id with the model in a .glb, .gltf or .obj file. May be repeated.
    #[arg(long = "asset", value_name = "ID=FILE", value_parser = named_file)]
    pub assets: Vec<(String, PathBuf)>,
    /// In GLB, write a node for each instance. Godot and Bevy need this.
    #[arg(long)]
    pub plain_nodes: bool,
}

impl SceneFlags {
    /// Refuses a flag that would have no effect on this format.
    pub fn check_apply_to(&self, format: Format) -> Result<()> {
        let flag = match format {
            Format::Glb => return Ok(()),
            _ if self.plain_nodes => "--plain-nodes",
            _ if format != Format::Usda && !self.assets.is_empty() => "--asset",
            _ => return Ok(()),
        };
        Err(misuse(format!("{flag} does not apply to a .{format} file")))
    }

    /// Loads the models.
    pub fn exporter(&self, importer: &Importer) -> Result<Exporter> {
        let exporter = Exporter::new().plain_nodes(self.plain_nodes);
        self.assets.iter().try_fold(exporter, |exporter, (id, file)| {
            Ok(exporter.asset(id, importer.model(file).with_context(|| format!("--asset {id}"))?))
        })
    }
}
