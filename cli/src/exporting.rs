//! The flags of every command that writes scenes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::io::{Exporter, Model};

use crate::cooking::named_file;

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
    /// Loads the models.
    pub fn exporter(&self) -> Result<Exporter> {
        let exporter = Exporter::new().plain_nodes(self.plain_nodes);
        self.assets.iter().try_fold(exporter, |exporter, (id, file)| {
            Ok(exporter.asset(id, Model::load(file).with_context(|| format!("--asset {id}"))?))
        })
    }
}
