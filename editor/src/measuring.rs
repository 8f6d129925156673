//! The editor's benchmark: a world's frames, and the drag of each point of its roads. It opens no window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pcg_engine::glam::{DVec3, dvec3, uvec2};
use pcg_engine::world::{Blueprint, View};

use crate::app::Settings;
use crate::document::{Command, Content, Document, LineEdit};
use crate::flight::Stream;
use crate::gpu::{self, Gpu};
use crate::scene::{Camera, DrawCounts, Lens, RenderSettings, Renderer, Shading, Sky};

/// The world is polled as a window would poll it.
const FRAME: Duration = Duration::from_micros(16_667);
/// How far a point is dragged, and where it is seen from.
const DRAG: DVec3 = dvec3(60.0, 0.0, 0.0);
const EYE: DVec3 = dvec3(-300.0, 400.0, 400.0);
const FRAMES: usize = 60;

pub fn run(mut document: Document, settings: &Settings) -> Result<()> {
    let (gpu, adapter) = Gpu::headless().unzip();
    let engine = gpu::engine(gpu.as_ref(), settings.backend, settings.threads);
    let (assets, wake) = (Arc::clone(&settings.assets), Arc::new(|| ()));
    let mut stream = Stream::new(&engine, world(&document)?, gpu.clone(), assets, wake);
    let roads =
        document.inputs().lines.first().cloned().context("the world has no table of lines")?;
    let points = roads.lines(&document.table(&roads.file)?).concat();
    println!("adapter: {}", adapter.as_deref().unwrap_or("none, so nothing is uploaded"));

    let (mut loads, mut firsts, mut lasts, mut cells) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &(row, at) in &points {
        let view = View::at(at + EYE);
        settle(&mut stream, &view)?;
        let (began, before) = (Instant::now(), stream.world().total_cooked());
        document.apply(&Command::Line(
            roads.clone(),
            LineEdit::Move { rows: vec![row], to: at + DRAG },
        ))?;
        stream.reload(world(&document)?);
        loads.push(milliseconds(began.elapsed()));
        let first = settle(&mut stream, &view)?;
        firsts.push(milliseconds(first - began));
        lasts.push(milliseconds(began.elapsed()));
        cells.push((stream.world().total_cooked() - before) as f64);
        document.undo()?;
        stream.reload(world(&document)?);
    }
    let within = lasts.iter().filter(|&&it| it <= 250.0).count();
    report("ms on the frame's thread, to edit and load", loads);
    report("ms until the first cell is drawn again", firsts);
    report("ms until every cell is", lasts);
    report("cells cooked", cells);
    println!("within 250 ms: {within} of {} points", points.len());

    let Some(gpu) = gpu else { return Ok(()) };
    let middle = points.iter().map(|it| it.1).sum::<DVec3>() / points.len() as f64;
    settle(&mut stream, &View::at(middle + EYE))?;
    frames(&gpu, &stream, Camera::looking(middle + EYE, middle))
}

fn world(document: &Document) -> Result<Blueprint> {
    let Content::World(world, _) = document.content() else {
        bail!("only a world can be measured")
    };
    Ok(world.clone())
}

/// Returns when the first cell was ready to draw.
fn settle(stream: &mut Stream, view: &View) -> Result<Instant> {
    let (before, mut first) = (stream.residents(), None);
    loop {
        let began = Instant::now();
        if let Some(error) =
            stream.poll(view).pop().or(stream.failures().first().map(|it| it.error.clone().into()))
        {
            return Err(error);
        }
        let is_old = |drawing| before.iter().any(|it| Arc::ptr_eq(&it.drawing, drawing));
        if first.is_none() && !stream.residents().iter().all(|it| is_old(&it.drawing)) {
            first = Some(Instant::now());
        }
        if stream.is_settled() {
            return Ok(first.unwrap_or_else(Instant::now));
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
}

/// Turns once round, and waits for the device after each frame.
fn frames(gpu: &Gpu, stream: &Stream, mut camera: Camera) -> Result<()> {
    let drawings =
        Vec::from_iter(stream.to_draw(stream.residents().iter()).into_iter().map(|it| it.drawing));
    let counts: DrawCounts = drawings.iter().map(|it| it.counts).sum();
    println!(
        "{} cells, {} instances, {} triangles",
        drawings.len(),
        counts.instances,
        counts.triangles
    );
    let (mut renderer, mut times) = (Renderer::new(gpu.clone()), Vec::new());
    for _ in 0..=FRAMES {
        camera.yaw += std::f32::consts::TAU / FRAMES as f32;
        let settings = RenderSettings {
            size: uvec2(1920, 1080),
            pixels_per_point: 1.0,
            camera,
            lens: Lens::new(16.0 / 9.0, 0.5),
            shading: Shading::Lit,
            sky: Sky::Day,
            shadows: (camera.ahead(1056.0), 1760.0),
            haze: None,
            grids: Vec::new(),
            shows_ground: false,
            shows_strokes: false,
        };
        let began = Instant::now();
        renderer.render(&settings, &drawings);
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        times.push(milliseconds(began.elapsed()));
    }
    // The first frame makes its targets.
    report("ms a frame, at 1920 by 1080", times.split_off(1));
    Ok(())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn report(what: &str, mut figures: Vec<f64>) {
    figures.sort_by(f64::total_cmp);
    if let Some(worst) = figures.last() {
        println!("{what}: median {:.1}, worst {worst:.1}", figures[figures.len() / 2]);
    }
}
