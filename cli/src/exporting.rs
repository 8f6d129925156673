//! The flags of every command that writes scenes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::io::{Axes, Exporter, Format, Importer, Models};

use crate::cooking::named_file;
use crate::exit::misuse;

/// How scenes and tables are written.
#[derive(Args)]
pub struct SceneFlags {
    /// Draw an asset id with the model in a .glb, .gltf or .obj file. May be repeated.
    #[arg(long = "asset", value_name = "ID=FILE", value_parser = named_file)]
    pub assets: Vec<(String, PathBuf)>,
    /// Write an engine's own name or path for an asset id, and no model. May be repeated.
    #[arg(long = "asset-name", value_name = "ID=NAME", value_parser = asset_name)]
    pub asset_names: Vec<(String, String)>,
    /// Where models go: embed (in each file, the default), shared (once, in the folder `assets`)
    /// or names (nowhere).
    #[arg(long, value_name = "WHERE")]
    models: Option<Models>,
    /// In GLB, write a node for each instance. Godot and Bevy need this.
    #[arg(long)]
    pub plain_nodes: bool,
    /// In GLB, give vertices this attribute too, or with '*' all of them. May be repeated.
    #[arg(long = "attribute", value_name = "NAME")]
    attributes: Vec<String>,
    /// In GLB and 3D Tiles, round to about a millimetre and compress with EXT_meshopt_compression.
    #[arg(long)]
    meshopt: bool,
    /// Write in the axes and unit of unreal, unity or blender, or in axes such as x,-z,y.
    #[arg(long, value_name = "AXES")]
    axes: Option<Axes>,
    /// Write lengths in mm, cm, m, km, in or ft, or in a unit of so many metres.
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    unit: Option<f64>,
}

fn asset_name(text: &str) -> Result<(String, String)> {
    let parts = text.split_once('=').filter(|(_, name)| !name.is_empty());
    let (id, name) = parts.context("expected an id, an equals sign and a name")?;
    Ok((id.to_owned(), name.to_owned()))
}

/// In metres.
fn unit(text: &str) -> Result<f64> {
    const UNITS: [(&str, f64); 6] =
        [("mm", 0.001), ("cm", 0.01), ("m", 1.0), ("km", 1000.0), ("in", 0.0254), ("ft", 0.3048)];
    let named = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|it| it.1);
    let metres = named.or(text.parse().ok());
    let metres = metres.context("expected mm, cm, m, km, in, ft or a number of metres")?;
    Ok(Axes::default().with_unit(metres)?.unit())
}

impl SceneFlags {
    /// The ids of its arguments.
    pub const IDS: [&str; 8] =
        ["assets", "asset_names", "models", "plain_nodes", "attributes", "meshopt", "axes", "unit"];

    /// Refuses a flag that would have no effect on this format.
    pub fn check_apply_to(&self, format: Format) -> Result<()> {
        let (is_glb, models) = (format == Format::Glb, self.models.unwrap_or_default());
        let is_scene = matches!(format, Format::Glb | Format::Usda | Format::Tscn);
        let names_assets = is_scene || format.is_table();
        let turns = !matches!(format, Format::Tscn | Format::Pcg);
        let flags = [
            ("--plain-nodes", self.plain_nodes, is_glb),
            ("--attribute", !self.attributes.is_empty(), is_glb),
            ("--meshopt", self.meshopt, is_glb),
            ("--models", self.models.is_some(), names_assets),
            ("--asset-name", !self.asset_names.is_empty(), names_assets),
            ("--asset", !self.assets.is_empty(), is_scene || models == Models::Shared),
            ("--axes", self.axes.is_some_and(|axes| axes != Axes::default()), turns),
            ("--unit", self.unit.is_some_and(|unit| unit != 1.0), turns),
        ];
        if let Some((flag, ..)) = flags.iter().find(|(_, is_given, applies)| *is_given && !applies)
        {
            let is_near = *flag == "--asset" && format.is_table();
            let hint = if is_near { ", unless with --models shared" } else { "" };
            return Err(misuse(format!("{flag} does not apply to a .{format} file{hint}")));
        }
        let is_named = |id: &&String| {
            models == Models::Names || self.asset_names.iter().any(|it| it.0 == **id)
        };
        match self.assets.iter().map(|(id, _)| id).find(is_named) {
            Some(id) => Err(misuse(format!(
                "--asset gives {id:?} a model, but it is written as a name alone"
            ))),
            None => Ok(()),
        }
    }

    /// Loads the models.
    pub fn exporter(&self, importer: &Importer) -> Result<Exporter> {
        let axes = self.axes.unwrap_or_default();
        let mut exporter = Exporter::new()
            .plain_nodes(self.plain_nodes)
            .models(self.models.unwrap_or_default())
            .meshopt(self.meshopt)
            .axes(axes.with_unit(self.unit.unwrap_or(axes.unit()))?);
        exporter = self.attributes.iter().fold(exporter, Exporter::attribute);
        exporter = self.asset_names.iter().fold(exporter, |it, (id, name)| it.asset_name(id, name));
        self.assets.iter().try_fold(exporter, |exporter, (id, file)| {
            Ok(exporter.asset(id, importer.model(file).with_context(|| format!("--asset {id}"))?))
        })
    }
}
