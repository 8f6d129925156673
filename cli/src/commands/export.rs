//! `pcg export`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use pcg_engine::{CookOptions, Cooked, Engine, Graph};
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags};
use crate::exit::misuse;
use crate::files;
use crate::subject::SubjectFlags;

#[derive(Args)]
pub struct Export {
    /// A graph file, a world file with --level and --cell, or a .pcg file to write in another format.
    graph: PathBuf,
    /// The file to write: .glb, .usda, .tscn, .obj, .parquet, .csv, .png, .r16, .tif, .exr, .json or .pcg.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write only this output. May be repeated.
    #[arg(long = "output", value_name = "NAME", conflicts_with = "node")]
    outputs: Vec<String>,
    /// In Parquet and CSV, write this table, such as `trees.instances` or `ground.vertices`.
    #[cfg(feature = "io")]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// In an image, write this attribute of a grid, as [OUTPUT.]ATTRIBUTE[=MIN,MAX] [default: height].
    #[cfg(feature = "io")]
    #[arg(long, value_name = "RASTER")]
    raster: Option<pcg_engine::io::Raster>,
    #[cfg(feature = "io")]
    #[command(flatten)]
    scene: crate::exporting::SceneFlags,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Export {
    pub fn run(&self, json: bool) -> Result<String> {
        let inputs = self.edits.changes.files.iter().map(|(_, file)| file);
        inputs.chain([&self.graph]).try_for_each(|source| files::spare(source, &self.out))?;
        let engine = self.engine.engine()?;
        let (warnings, notes) = self.write(&engine)?;
        Ok(match json {
            true => {
                let out = self.out.to_string_lossy();
                format!("{:#}\n", json!({ "out": out, "notes": notes, "warnings": warnings }))
            }
            false => {
                let notes: String = notes.iter().map(|note| format!("note: {note}\n")).collect();
                format!("wrote {}\n{notes}", self.out.display())
            }
        })
    }

    /// With the graph, unless the file is cooked already.
    fn cook(&self, engine: &Engine) -> Result<(Cooked, Option<Graph>)> {
        if self.graph.extension().is_some_and(|it| it.eq_ignore_ascii_case("pcg")) {
            return Ok((self.load(engine)?, None));
        }
        let options = match &self.outputs[..] {
            [] => CookOptions::new(),
            names => CookOptions::new().outputs(names),
        };
        let subject = self.subject.load(&self.graph, &self.edits, engine)?;
        subject.spare(&self.out)?;
        Ok((engine.cook_with(&subject.graph, &options.check_connections())?, Some(subject.graph)))
    }

    fn load(&self, engine: &Engine) -> Result<Cooked> {
        if !(self.outputs.is_empty() && self.subject.is_empty() && self.edits.is_empty()) {
            return Err(misuse(
                "a .pcg file is already cooked, so --output, --node, --level, --cell, --seed, \
                 --set, --input and --map-origin do not apply",
            ));
        }
        let load = || -> Result<Cooked> {
            let bytes = std::fs::read(&self.graph).context("cannot read the file")?;
            Ok(engine.load_cooked(&bytes)?)
        };
        load().with_context(|| self.graph.display().to_string())
    }

    /// Returns the warnings, and notes on what the file leaves out.
    #[cfg(feature = "io")]
    fn write(&self, engine: &Engine) -> Result<(Vec<Value>, Vec<String>)> {
        use pcg_engine::io::{Exporter, Format, Table};

        let format = Format::of_path(&self.out).map_err(misuse)?;
        self.scene.check_apply_to(format)?;
        if self.table.is_some() && !format.is_table() {
            return Err(misuse(format!("--table does not apply to a .{format} file")));
        }
        if self.raster.is_some() && !format.is_raster() {
            return Err(misuse(format!("--raster does not apply to a .{format} file")));
        }
        self.scene.assets.iter().try_for_each(|(_, model)| files::spare(model, &self.out))?;
        let exporter = self.scene.exporter(&self.edits.changes.importer(engine))?;
        let exporter = self.table.iter().fold(exporter, |it, name| it.table(name));
        let exporter = exporter.raster(self.raster.clone().unwrap_or_default());
        let (cooked, graph) = self.cook(engine)?;
        let exporter = graph.iter().try_fold(exporter, Exporter::on_map_of)?;
        if format.is_table() && self.table.is_none() && cooked.outputs().len() > 1 {
            let names: Vec<_> = Table::all(&cooked).map(|table| table.name()).collect();
            let names = names.join(", ");
            return Err(misuse(format!(
                "a .{format} file holds one table; add --table with one of: {names}"
            )));
        }
        let of_file = exporter.warnings(&cooked, format);
        let warnings = self.engine.warnings.heed(cooked.warnings().iter().chain(&of_file))?;
        exporter.save(&cooked, &self.out)?;

        let items = cooked.outputs().flat_map(|(_, items)| items);
        let batches: Vec<_> = items.filter_map(|item| item.as_instances()).flatten().collect();
        let named = self.scene.asset_names.iter().map(|(id, _)| id);
        let assets = self.scene.assets.iter().map(|(id, _)| id).chain(named);
        let unused = assets.filter(|&id| batches.iter().all(|batch| batch.asset_id() != id));
        let mut notes: Vec<_> = unused.map(|id| format!("no instance uses asset {id:?}")).collect();
        if format == Format::Obj && !batches.is_empty() {
            notes.push("OBJ cannot hold instances, so they were left out".to_owned());
        }
        if format.is_raster() {
            let pixels = exporter.pixels(&cooked)?;
            let ([width, height], [first, last]) = (pixels.size(), pixels.corners());
            notes.push(format!("{width} × {height} pixels, from {first:?} to {last:?}"));
            let ([min, max], has_steps) =
                (pixels.range(), matches!(format, Format::Png | Format::R16));
            notes.extend(has_steps.then(|| format!("0 stands for {min}, and 65535 for {max}")));
        }
        Ok((warnings, notes))
    }

    #[cfg(not(feature = "io"))]
    fn write(&self, engine: &Engine) -> Result<(Vec<Value>, Vec<String>)> {
        if !self.out.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
            return Err(misuse("this build lacks the cargo feature \"io\", and writes only .json"));
        }
        let (cooked, mut dump) = (self.cook(engine)?.0, Vec::new());
        let warnings = self.engine.warnings.heed(cooked.warnings())?;
        cooked.write_json(&mut dump)?;
        files::write(&self.out, &dump).map(|()| (warnings, Vec::new()))
    }
}
