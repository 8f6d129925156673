//! `pcg bake`.

use std::io::{IsTerminal, stderr, stdin};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pcg_engine::bake::{self, Progress, Region, Removal, Report, Shard};
use pcg_engine::glam::DVec3;
use pcg_engine::io::{Format, Raster};
use pcg_engine::preview::{Canvas, View};
use pcg_engine::world::{Blueprint, Space};
use pcg_engine::{Cancel, Engine, ErrorKind};
use serde_json::json;

use crate::cooking::{EngineFlags, GraphFlags};
use crate::drawing::png;
use crate::exit::say;
use crate::exporting::SceneFlags;
use crate::number::whole;
use crate::region::Area;
use crate::report::{self, count};
use crate::{files, watching};

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
/// A bake removes this many cells without a word, if they are no more than half of the folder's.
const FEW_CELLS: usize = 16;

const TILES: &str = "3dtiles";
const FORMATS: [&str; 12] =
    ["glb", TILES, "usda", "tscn", "parquet", "csv", "json", "pcg", "png", "r16", "tif", "exr"];

#[derive(Args)]
#[command(mut_arg("seed", |seed| seed.help("Replace the world's seed")))]
#[command(mut_arg("deny_warnings", |deny| deny.help("Fail at the first cell with a warning; cells that are up to date are cooked too")))]
pub struct Bake {
    /// The world file.
    #[arg(required_unless_present = "merge")]
    world: Option<PathBuf>,
    /// The half-open region. xyz levels take X0,Y0,Z0,X1,Y1,Z1, and path levels an arc, S0,S1.
    #[arg(long, value_name = "X0,Z0,X1,Z1", required_unless_present_any = ["merge", "only"])]
    region: Option<Area>,
    /// Update only the cells that overlap this part of the folder's bake, and keep the rest as they are.
    #[arg(long, value_name = "REGION", conflicts_with_all = ["merge", "shard", "cook_only", "picture"])]
    only: Option<Area>,
    /// List the cells that would be cooked, and why, and change nothing.
    #[arg(long, conflicts_with_all = ["merge", "cook_only", "picture", "deny_warnings"])]
    dry_run: bool,
    /// Bake again whenever one of the world's files changes, until Ctrl-C.
    #[arg(long, conflicts_with_all = ["merge", "shard"])]
    watch: bool,
    /// Do not ask before removing many cells of an earlier bake.
    #[arg(long, short)]
    yes: bool,
    /// The folder to bring up to date. An earlier bake's cells outside the region are removed.
    #[arg(long, value_name = "DIR", required_unless_present_any = ["merge", "cook_only"])]
    out: Option<PathBuf>,
    /// What to write for each cell. 3dtiles is GLB with a tileset.json, and the last four are rasters alone.
    #[arg(long, default_value = "glb", ignore_case = true, value_parser = PossibleValuesParser::new(FORMATS))]
    format: String,
    /// Write an attribute of each cell's grid as an image. Its height takes the place of its mesh.
    /// [OUTPUT.]ATTRIBUTE[.png|.r16|.tif|.exr][=MIN,MAX]. May be repeated.
    #[arg(long = "raster", value_name = "RASTER", conflicts_with_all = ["merge", "cook_only"])]
    rasters: Vec<Raster>,
    /// Bake only part I, counted from 0, of N.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Join the shards' manifests in a folder, and name any missing cell.
    #[arg(long, value_name = "DIR")]
    #[arg(conflicts_with_all = ["world", "region", "out", "format", "shard", "picture", "seed", "settings", "files"], conflicts_with_all = SceneFlags::IDS)]
    merge: Option<PathBuf>,
    /// Also draw what was baked, as a PNG.
    #[arg(long, value_name = "FILE.png", value_parser = png_file)]
    picture: Option<PathBuf>,
    /// The picture's width.
    #[arg(long, value_name = "PX", requires = "picture", default_value_t = 1600)]
    #[arg(value_parser = whole::<u32>(1..=View::MAX_SIDE.into()))]
    picture_width: u32,
    /// Cook every cell and write nothing, to check or time a region.
    #[arg(long, conflicts_with_all = ["out", "merge", "format", "picture"], conflicts_with_all = SceneFlags::IDS)]
    cook_only: bool,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

fn png_file(text: &str) -> Result<PathBuf> {
    ensure!(text.to_ascii_lowercase().ends_with(".png"), "expected a file that ends in .png");
    Ok(text.into())
}

impl Bake {
    pub fn run(&self, json: bool) -> Result<String> {
        let (began, engine) = (Instant::now(), self.engine.engine()?);
        if let Some(folder) = &self.merge {
            let consent = |removal| self.may_remove(removal);
            return self.describe(&bake::merge_confirming(&engine, folder, consent)?, began, json);
        }
        let (world, cancel) = (self.world.as_ref().context("no world")?, cancel_on_signal()?);
        self.scene.check_apply_to(self.format()?)?;
        let load = || self.edits.load_world(world, &engine);
        let bake = |world: &Blueprint, began| self.bake(&engine, world, &cancel, began, json);
        if !self.watch {
            return bake(&load()?, began);
        }
        let named = self.edits.changes.files.iter().chain(&self.scene.assets);
        watching::repeat(
            named.map(|(_, it)| it).chain([world]).cloned().collect(),
            &cancel,
            load,
            bake,
        )
    }

    fn is_tileset(&self) -> bool {
        self.format.eq_ignore_ascii_case(TILES)
    }

    fn format(&self) -> Result<Format> {
        Ok(if self.is_tileset() { Format::Glb } else { self.format.parse()? })
    }

    fn describe(&self, baked: &Report, began: Instant, json: bool) -> Result<String> {
        let (warnings, picture) =
            (self.engine.warnings.heed(baked.warnings())?, self.picture.as_deref());
        Ok(match json {
            true => report::bake::json(baked, picture, &warnings, began.elapsed()),
            false => report::bake::text(baked, picture, began.elapsed()),
        })
    }

    fn bake(
        &self,
        engine: &Engine,
        blueprint: &Blueprint,
        cancel: &Cancel,
        began: Instant,
        json: bool,
    ) -> Result<String> {
        let region = match self.region {
            Some(area) => area.region,
            None => Region::of_bake(self.out.as_ref().context("no region")?)
                .context("without --region, --only needs the folder's own")?,
        };
        let bar = progress_bar()?;
        let mut bake = bake::Bake::new(blueprint, region)
            .format(self.format()?)
            .tileset(self.is_tileset())
            .skip_empty(self.format()? == Format::Csv)
            .exporter(self.scene.exporter(&self.edits.changes.importer(engine))?)
            .shard(self.shard.unwrap_or(Shard::WHOLE))
            .deny_warnings(self.engine.warnings.deny_warnings)
            .cancel(cancel)
            .confirm_removal(|removal| self.may_remove(removal))
            .progress(|progress| show(&bar, progress));
        bake = self.rasters.iter().cloned().fold(bake, bake::Bake::raster);
        if let Some(part) = self.only {
            bake = bake.only(part.region);
        }
        let Some(out) = &self.out else {
            let warnings = bake.check(engine)?;
            let (cells, elapsed) = (bar.position() as usize, began.elapsed());
            bar.finish_and_clear();
            let warnings = self.engine.warnings.heed(&warnings)?;
            return Ok(match json {
                true => report::pretty(
                    &json!({ "cells": cells, "elapsedMs": report::milliseconds(elapsed), "warnings": warnings }),
                ),
                false => format!("cooked {} in {}\n", count(cells, "cell"), report::time(elapsed)),
            });
        };
        if self.dry_run {
            let forecast = bake.dry_run(engine, out)?;
            return Ok(match json {
                true => report::bake::forecast_json(&forecast),
                false => report::bake::forecast_text(&forecast),
            });
        }
        let baked = bake.run(engine, out).map_err(resumable)?;
        if let Some(file) = &self.picture {
            bar.reset();
            bar.set_prefix("drawing");
            files::write(file, &self.draw(engine, blueprint, &bake, &baked)?)?;
        }
        bar.finish_and_clear();
        self.describe(&baked, began, json)
    }

    /// The frame is known only once the bake is over, so the cells are cooked again.
    fn draw(
        &self,
        engine: &Engine,
        world: &Blueprint,
        bake: &bake::Bake,
        baked: &Report,
    ) -> Result<Vec<u8>> {
        let extent = baked.extent().unwrap_or_default();
        let has_origins = world.levels().iter().any(|level| level.space() == Space::Cell);
        let origin = if has_origins { extent[0] } else { DVec3::ZERO };
        let [min, max] = extent.map(|corner| (corner - origin).as_vec3());
        let (width, height) = (self.picture_width, (self.picture_width * 5).div_ceil(8));
        let canvas = Canvas::new(engine, &View::new(width, height), min, max)?;
        let drawn = bake.for_each_cell(engine, |level, _, cooked| match world.is_replaced(level) {
            true => Ok(()),
            false => cooked
                .relative_to(origin.into())?
                .scene()?
                .try_for_each(|(_, items)| canvas.draw(items)),
        });
        drawn.map_err(resumable)?;
        png::encode(width, height, &canvas.to_rgba()?)
    }

    /// Says what is about to be removed, if that is much, and asks if there is someone to answer.
    fn may_remove(&self, removal: Removal) -> bool {
        if removal.cells <= FEW_CELLS && removal.cells <= removal.of / 2 {
            return true;
        }
        say(&format!("about to remove {}", report::bake::removed(removal)));
        if self.yes || !stdin().is_terminal() || !stderr().is_terminal() {
            return true;
        }
        say("go on? [y/N]  (--only updates a part and keeps the rest)");
        let answer = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        ["y", "yes"].contains(&&*answer.trim().to_lowercase())
    }
}

/// The first Ctrl-C lets files that are being written finish, and a second does not.
fn cancel_on_signal() -> Result<Cancel> {
    let cancel = Cancel::new();
    let switch = cancel.clone();
    ctrlc::set_handler(move || match switch.is_cancelled() {
        true => std::process::exit(INTERRUPTED),
        false => switch.cancel(),
    })?;
    Ok(cancel)
}

fn resumable(error: pcg_engine::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Cancelled => anyhow!("interrupted; run the same command again to resume"),
        _ => error.into(),
    }
}

/// It is drawn only on a terminal.
fn progress_bar() -> Result<ProgressBar> {
    let template = "{prefix} {wide_bar} {human_pos}/{human_len} cells, {per_sec:0}, {eta} left";
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?);
    Ok(bar.with_prefix("baking").with_finish(ProgressFinish::AndClear))
}

fn show(bar: &ProgressBar, progress: Progress) {
    if progress.is_waiting && bar.length().is_none() {
        eprintln!("waiting for another bake of the same cells in this folder to finish");
    }
    if progress.done == 0 {
        bar.set_length(progress.total as u64);
    }
    bar.set_position(progress.done as u64);
}
