//! The editor's benchmark: a world's frames, and the drag of each point of its roads. It opens no window.

use std::io::{Write, stdout};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pcg_engine::glam::{DVec3, dvec3, uvec2};
use pcg_engine::world::{Blueprint, CellMode, View};

use crate::app::Settings;
use crate::document::{Command, Content, Document, LineEdit};
use crate::flight::{Resident, Stream, cell_holding};
use crate::gpu::{self, Gpu};
use crate::scene::{Camera, DrawCounts, Lens, RenderSettings, Renderer, Shading, Sky};

/// The world is polled as a window would poll it.
const FRAME: Duration = Duration::from_micros(16_667);
/// How far a point is dragged, and where it is seen from.
const DRAG: DVec3 = dvec3(60.0, 0.0, 0.0);
const EYE: DVec3 = dvec3(-300.0, 400.0, 400.0);
const FRAMES: usize = 60;
const STAGES: [&str; 5] = [
    "the frame's thread has edited and loaded",
    "the road is drawn",
    "the cells under the point are",
    "every cell that shows is",
    "hidden cells are too",
];

pub fn run(mut document: Document, settings: &Settings) -> Result<()> {
    let (gpu, adapter) = Gpu::headless().unzip();
    let engine = gpu::engine(gpu.as_ref(), settings.backend, settings.threads);
    let (assets, wake) = (Arc::clone(&settings.assets), Arc::new(|| ()));
    let mut stream = Stream::new(&engine, world(&document)?, gpu.clone(), assets, wake);
    let roads =
        document.inputs().lines.first().cloned().context("the world has no table of lines")?;
    let points = roads.lines(&document.table(&roads)?).concat();
    let adapter = adapter.as_deref().unwrap_or("none, so nothing is uploaded");
    writeln!(stdout(), "adapter: {adapter}")?;

    let (mut times, mut cells) = (Vec::new(), 0);
    for &(row, at) in &points {
        let view = View::at(at + EYE);
        settle(&mut stream, &view, gpu.as_ref())?;
        let (began, before) = (Instant::now(), stream.world().total_cooked());
        let edit = LineEdit::Move { rows: vec![row], to: at + DRAG };
        document.apply(&Command::Line(roads.clone(), edit))?;
        stream.reload(world(&document)?);
        let loaded = Instant::now();
        let arrivals = settle(&mut stream, &view, gpu.as_ref())?;
        let levels = stream.world().blueprint().levels();
        let is_road = |cell: &Resident| levels[cell.level].mode() == CellMode::Unbounded;
        let is_under = |cell: &Resident| {
            [at, at + DRAG].iter().any(|&it| cell.coord == cell_holding(&levels[cell.level], it))
        };
        let drawn = stream.to_draw(stream.residents().iter());
        let is_drawn =
            |cell: &Resident| drawn.iter().any(|it| Arc::ptr_eq(&it.drawing, &cell.drawing));
        let last = |counts: &dyn Fn(&Resident) -> bool| {
            arrivals.iter().rfind(|it| is_drawn(&it.0) && counts(&it.0)).map_or(loaded, |it| it.1)
        };
        let ends = [loaded, last(&is_road), last(&is_under), last(&|_| true), Instant::now()];
        times.push(ends.map(|end| milliseconds(end - began)));
        cells += stream.world().total_cooked() - before;
        document.undo()?;
        stream.reload(world(&document)?);
    }
    writeln!(stdout(), "{} points dragged, {cells} cells cooked", points.len())?;
    for (stage, what) in STAGES.into_iter().enumerate() {
        let times = Vec::from_iter(times.iter().map(|it| it[stage]));
        let within = times.iter().filter(|&&it| it <= 250.0).count();
        report(&format!("until {what} ({within} within 250 ms)"), times)?;
    }

    let Some(gpu) = gpu else { return Ok(()) };
    let middle = points.iter().map(|it| it.1).sum::<DVec3>() / points.len() as f64;
    settle(&mut stream, &View::at(middle + EYE), Some(&gpu))?;
    frames(&gpu, &stream, Camera::looking(middle + EYE, middle))
}

fn world(document: &Document) -> Result<Blueprint> {
    let Content::World(world, _) = document.content() else {
        bail!("only a world can be measured")
    };
    Ok(world.clone())
}

/// Returns each cell that got a new drawing, and when.
fn settle(stream: &mut Stream, view: &View, gpu: Option<&Gpu>) -> Result<Vec<(Resident, Instant)>> {
    let (mut known, mut arrivals) = (stream.residents(), Vec::new());
    loop {
        let began = Instant::now();
        if let Some(error) =
            stream.poll(view).pop().or(stream.failures().first().map(|it| it.error.clone().into()))
        {
            return Err(error);
        }
        // A window submits in each frame, which frees the memory that uploads passed through.
        gpu.inspect(|gpu| _ = gpu.queue.submit([]));
        let before = std::mem::replace(&mut known, stream.residents());
        let is_new =
            |cell: &&Resident| !before.iter().any(|it| Arc::ptr_eq(&it.drawing, &cell.drawing));
        arrivals.extend(known.iter().filter(is_new).map(|cell| (cell.clone(), Instant::now())));
        if stream.is_settled() {
            return Ok(arrivals);
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
}

/// Turns once round, and waits for the device after each frame.
fn frames(gpu: &Gpu, stream: &Stream, mut camera: Camera) -> Result<()> {
    let drawings =
        Vec::from_iter(stream.to_draw(stream.residents().iter()).into_iter().map(|it| it.drawing));
    let counts: DrawCounts = drawings.iter().map(|it| it.counts).sum();
    let DrawCounts { instances, triangles, .. } = counts;
    writeln!(stdout(), "{} cells, {instances} instances, {triangles} triangles", drawings.len())?;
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
    report("a frame of 1920 by 1080", times.split_off(1))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn report(what: &str, mut times: Vec<f64>) -> Result<()> {
    times.sort_by(f64::total_cmp);
    let worst = times.last().context("the world's first table of lines is empty")?;
    Ok(writeln!(stdout(), "{what}: median {:.1} ms, worst {worst:.1}", times[times.len() / 2])?)
}
