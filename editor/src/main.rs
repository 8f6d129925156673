//! `pcg-editor`: a node editor over a live 3D view, for graphs and worlds.
//!
//! `document`, `cooking`, `flight`, `baking` and `scene` do the work, and know nothing of a window. `ui` has
//! the widgets, and `app` puts them together. All of it uses only the engine's public API.

mod advice;
mod app;
mod baking;
mod cooking;
mod document;
mod examples;
mod flight;
mod gpu;
mod importing;
mod json;
mod measuring;
mod scene;
#[cfg(test)]
mod testing;
mod ui;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use eframe::egui::ViewportBuilder;
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use pcg_engine::Backend;

use app::{App, Settings};
use document::Document;
use examples::Examples;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Edits a graph or a world over a live 3D view.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A graph or world file [default: the forest example].
    #[arg(value_name = "GRAPH | WORLD")]
    file: Option<PathBuf>,
    /// Draw an asset id with the model in a .glb, .gltf or .obj file. May be repeated.
    #[arg(long = "asset", value_name = "ID=FILE", value_parser = named_file)]
    assets: Vec<(String, PathBuf)>,
    /// Let a model name buffers, textures and materials outside its own folder.
    #[arg(long)]
    allow_outside_files: bool,
    /// Where per-point work runs at first: auto, cpu or gpu.
    #[arg(long, default_value_t)]
    backend: Backend,
    /// How many threads cook [default: one for each core].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Open no window. Time a world's frames, and the drag of each point of its roads.
    #[arg(long, hide = true)]
    measure: bool,
}

fn named_file(text: &str) -> Result<(String, PathBuf)> {
    let (id, file) = text.split_once('=').context("expected an asset id, then =, then a file")?;
    Ok((id.to_owned(), file.into()))
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let Arguments { file, assets, allow_outside_files, backend, threads, measure } = arguments;
    if allow_outside_files {
        importing::allow_outside_files();
    }
    let mut examples = Examples::new();
    let document = match file {
        Some(file) => Document::open(&file)?,
        None => examples.open("forest.json".as_ref())?,
    };
    let model = |(id, file): (String, PathBuf)| {
        Ok((
            id.clone(),
            importing::importer().model(file).with_context(|| format!("--asset {id}"))?,
        ))
    };
    let assets = Arc::new(assets.into_iter().map(model).collect::<Result<_>>()?);
    let settings = Settings { assets, backend, threads: threads.unwrap_or(0).into() };
    if measure {
        return measuring::run(document, &settings);
    }

    let window = ViewportBuilder::default().with_app_id("pcg-editor");
    let mut options = eframe::NativeOptions {
        viewport: window.with_inner_size([1600.0, 960.0]).with_min_inner_size([720.0, 480.0]),
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(gpu::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    });
    let start = |window: &eframe::CreationContext| {
        let state = window.wgpu_render_state.clone();
        Ok(Box::new(App::new(&window.egui_ctx, state, settings, examples, document)) as _)
    };
    eframe::run_native("pcg-editor", options, Box::new(start))
        .map_err(|error| anyhow!("cannot open a window: {error}"))
}
