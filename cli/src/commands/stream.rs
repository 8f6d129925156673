//! `pcg stream`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use pcg_engine::world::{Blueprint, CellMode, Update, View, World};
use serde_json::{Value, json};

use crate::cooking::{EngineFlags, GraphFlags};
use crate::exit::misuse;
use crate::number::{Number, whole};
use crate::report::{self, count, fixed, milliseconds, table, time};
use crate::route::Route;

const MOST_FRAMES: u64 = 10_000_000;

#[derive(Args)]
pub struct Stream {
    /// The world file.
    world: PathBuf,
    /// The places to fly through, with colons between them: each X,Y,Z or X,Z, or for path levels an
    /// arc position. May be repeated.
    #[arg(long, value_name = "PLACE:PLACE", required = true)]
    path: Vec<Route>,
    /// How many frames the flight takes.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = whole::<u64>(1..=MOST_FRAMES))]
    frames: u64,
    /// Fly this many units a second, however many frames that takes.
    #[arg(long, value_name = "UNITS", conflicts_with = "frames")]
    speed: Option<Number>,
    /// Frames a second.
    #[arg(long, value_name = "HZ", default_value_t = 60, value_parser = whole::<u32>(1..=100_000))]
    rate: u32,
    /// Wait for each frame's cells and go straight on, to measure how fast cells can come.
    #[arg(long)]
    blocking: bool,
    /// Load cells from a bake in the pcg format, and cook only those that it lacks or has out of date.
    #[arg(long, value_name = "DIR")]
    bake: Option<PathBuf>,
    #[command(flatten)]
    edits: GraphFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

/// What a flight took.
struct StreamReport {
    /// Of each update, from the quickest to the slowest.
    latencies: Vec<Duration>,
    elapsed: Duration,
    most_live: u32,
    pending: usize,
    warnings: Vec<Value>,
}

impl Stream {
    pub fn run(&self, json: bool) -> Result<String> {
        let engine = self.engine.engine()?;
        let blueprint = self.edits.load_world(&self.world, &engine)?;
        let route = self.route(&blueprint)?;
        let mut world = World::new(&engine, blueprint);
        self.bake.iter().try_for_each(|folder| world.stream_from(folder))?;
        let flight = self.fly(&mut world, &route)?;
        let live = world
            .blueprint()
            .levels()
            .iter()
            .map(|it| Ok((it.name(), world.cells(it.name())?.len())));
        let live = live.collect::<Result<Vec<_>>>()?;
        let rate = world.total_cooked() as f64 / flight.elapsed.as_secs_f64();
        let [median, p99, most] = [0.5, 0.99, 1.0].map(|share| milliseconds(flight.latency(share)));
        if json {
            let level = |&(name, cells)| json!({ "name": name, "cells": cells });
            return Ok(report::pretty(&json!({
                "path": self.world.to_string_lossy(),
                "blocking": self.blocking,
                "updates": flight.latencies.len(),
                "cooked": world.total_cooked(),
                "loaded": world.total_loaded(),
                "evicted": world.total_evicted(),
                "pending": flight.pending,
                "mostLive": flight.most_live,
                "levels": Value::from_iter(live.iter().map(level)),
                "elapsedMs": milliseconds(flight.elapsed),
                "cellsPerSecond": rate,
                "latency": { "medianMs": median, "p99Ms": p99, "maxMs": most },
                "warnings": flight.warnings,
            })));
        }
        let pace =
            if self.blocking { "blocking".to_owned() } else { format!("at {} Hz", self.rate) };
        let [median, p99, most] = [median, p99, most].map(|ms| fixed(ms, 3));
        let live =
            live.iter().map(|(name, cells)| format!("{cells} of {name:?}")).collect::<Vec<_>>();
        let mut rows = vec![
            [
                "cooked".to_owned(),
                format!(
                    "{}, {} a second",
                    count(world.total_cooked() as usize, "cell"),
                    fixed(rate, 0)
                ),
            ],
            ["evicted".to_owned(), count(world.total_evicted() as usize, "cell")],
            [
                "live".to_owned(),
                format!("{} at most, and at the end {}", flight.most_live, live.join(", ")),
            ],
            ["latency".to_owned(), format!("median {median} ms  p99 {p99} ms  max {most} ms")],
        ];
        if self.bake.is_some() {
            rows.insert(1, ["loaded".to_owned(), count(world.total_loaded() as usize, "cell")]);
        }
        if flight.pending > 0 {
            let cause = "never cooked; raise maxCellsPerLevel, or the window of the level above";
            rows.push(["pending".to_owned(), format!("{} {cause}", count(flight.pending, "cell"))]);
        }
        let (path, updates) = (self.world.display(), count(flight.latencies.len(), "update"));
        Ok(format!("{path}  {updates} {pace}  {}\n{}", time(flight.elapsed), table(2, rows)))
    }

    /// The whole route, if its places are of the kind that the world's levels follow.
    fn route(&self, blueprint: &Blueprint) -> Result<Route> {
        let route = Route(self.path.iter().flat_map(|part| part.0.clone()).collect());
        let on_path = blueprint.levels().iter().any(|level| level.mode() == CellMode::Path);
        match (route.0.iter().all(|place| place.is_arc == on_path), on_path) {
            (true, _) if route.length().is_finite() => Ok(route),
            (true, _) => Err(misuse("--path is too long to measure")),
            (false, true) => Err(misuse(
                "this world has path levels, so --path takes arc positions, as in 0:500",
            )),
            (false, false) => Err(misuse(
                "this world has no path level, so --path takes X,Y,Z or X,Z, as in 0,0:500,0",
            )),
        }
    }

    fn frames(&self, route: &Route) -> Result<u64> {
        let Some(speed) = self.speed else { return Ok(self.frames) };
        let seconds = route.length() / speed.such_that("--speed", "above 0", |it| it > 0.0)?;
        match (seconds * f64::from(self.rate)).ceil() + 1.0 {
            frames if frames <= MOST_FRAMES as f64 => Ok(frames as u64),
            _ => Err(misuse(format!(
                "the flight is over the limit of {MOST_FRAMES} frames; raise --speed"
            ))),
        }
    }

    /// Flies the route, and then waits at its end until the world settles.
    fn fly(&self, world: &mut World, route: &Route) -> Result<StreamReport> {
        let (frames, length) = (self.frames(route)?, route.length());
        let (began, mut latencies, mut most_live) = (Instant::now(), Vec::new(), 0);
        let (mut last, mut warnings) = (Update::default(), Vec::new());
        while !last.settled || (latencies.len() as u64) < frames {
            let frame = latencies.len() as f64;
            let position = route.position_at(length * frame / (frames - 1).max(1) as f64);
            let view = View::at(position).along(position.x);
            if !self.blocking {
                let due = Duration::from_secs_f64(frame / f64::from(self.rate));
                std::thread::sleep(due.saturating_sub(began.elapsed()));
            }
            last = if self.blocking { world.update(&view) } else { world.poll(&view) }?;
            warnings.extend(self.engine.warnings.heed(&world.take_warnings())?);
            latencies.push(last.elapsed);
            most_live = most_live.max(world.entities().len());
        }
        latencies.sort_unstable();
        Ok(StreamReport {
            latencies,
            elapsed: began.elapsed(),
            most_live,
            pending: last.pending,
            warnings,
        })
    }
}

impl StreamReport {
    /// The latency that this share of the updates kept within.
    fn latency(&self, share: f64) -> Duration {
        self.latencies[(self.latencies.len() as f64 * share).ceil() as usize - 1]
    }
}
