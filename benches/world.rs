//! What streaming costs: against one cook, on two threads, per frame, and in memory.
//!
//! `cargo bench --bench world -- [cost] [threads] [latency] [memory] [FILE.json]`. A file takes the
//! place of the built-in world. It must have one `xz` level whose source fills its haloed box evenly.

use std::time::{Duration, Instant};

use pcg_engine::world::{Bind, Blueprint, Level, LevelBuilder, View, World};
use pcg_engine::{Engine, Graph, Result};

/// The allocator of the `pcg` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const ROUNDS: usize = 15;

/// A dense scatter, thinned by noise, sized by how crowded it is, and spawned.
fn scree() -> Result<Blueprint> {
    let mut graph = Graph::new(1);
    let nodes = [
        ("ground", "pointScatterInWorld"),
        ("patches", "setAttribute"),
        ("sparse", "filterByDensity"),
        ("count", "pointNeighborhood"),
        ("clip", "filterByBounds"),
        ("shrink", "setAttribute"),
        ("stones", "spawnInstances"),
    ];
    for (id, node_type) in nodes {
        graph.add_node(id, node_type)?;
    }
    for pair in nodes.windows(2) {
        graph.connect((pair[0].0, "out"), (pair[1].0, "in"))?;
    }
    graph.add_output("points", ("stones", "points"))?;
    graph.add_output("stones", ("stones", "instances"))?;
    for (address, value) in [
        ("ground.density", "1"),
        ("ground.cellSize", "8"),
        ("patches.name", "density"),
        ("patches.value", "fbm(simplexNoise, { frequency: 0.02, normalized: true })"),
        ("sparse.mode", "probabilistic"),
        ("count.radius", "3"),
        ("shrink.name", "scale"),
        ("shrink.tupleSize", "3"),
        ("shrink.value", r#"8 / (4 + attribute("nbrCount"))"#),
    ] {
        graph.set_text(address, value)?;
    }
    let level = Level::xz("scree", graph, 64.0)
        .generation_radius(256.0)
        .halo(3.0)
        .bind("ground.boundsMin", Bind::halo_min())
        .bind("ground.boundsMax", Bind::halo_max())
        .bind("clip.boundsMin", Bind::min())
        .bind("clip.boundsMax", Bind::max());
    Blueprint::new(1, [level])
}

fn world(level: LevelBuilder, threads: usize) -> Result<World> {
    let blueprint = Blueprint::new(1, [level])?.with_max_cells_per_level(2048)?;
    Ok(World::new(&Engine::builder().threads(threads).build(), blueprint))
}

/// The median seconds that each world takes to cook its cells again, and how many those are. The
/// worlds take turns, so that a disturbance falls on all alike.
fn recook<const N: usize>(mut worlds: [(World, View); N]) -> Result<[(f64, f64); N]> {
    let mut rounds = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for ((world, view), rounds) in worlds.iter_mut().zip(&mut rounds) {
            world.invalidate();
            let update = world.update(view)?;
            rounds.push((update.elapsed, update.cooked));
        }
    }
    Ok(rounds.map(|mut rounds| {
        rounds.sort_unstable();
        (rounds[ROUNDS / 2].0.as_secs_f64(), rounds[ROUNDS / 2].1 as f64)
    }))
}

/// About 200 cells, around the middle of the square that `cost` cooks as one.
fn disc(level: &Level, threads: usize) -> Result<(World, View)> {
    let middle = 7.0 * level.cell_size();
    let options = level.to_builder().generation_radius(8.0 * level.cell_size());
    Ok((world(options, threads)?, View::at([middle, 0.0, middle])))
}

fn cost(level: &Level) -> Result<()> {
    let (size, halo) = (level.cell_size(), level.halo().unwrap_or(0.0));
    for threads in [1, 2] {
        let (cells, view) = disc(level, threads)?;
        let whole =
            world(level.to_builder().cell_size(14.0 * size).generation_radius(1.0), threads)?;
        let [(by_cells, count), (as_one, _)] = recook([(cells, view.clone()), (whole, view)])?;
        let per_area = |seconds: f64, edge: f64| seconds * 1e9 / (edge + 2.0 * halo).powi(2);
        let (by_cells, as_one) = (per_area(by_cells / count, size), per_area(as_one, 14.0 * size));
        println!(
            "cost, {threads} threads: {by_cells:.1} ns a unit of area by cells, {as_one:.1} as one, ratio {:.2}",
            by_cells / as_one
        );
    }
    Ok(())
}

fn threads(level: &Level) -> Result<()> {
    let [one, two] = recook([disc(level, 1)?, disc(level, 2)?])?.map(|(time, cells)| cells / time);
    println!("threads: {one:.0} cells a second on one, {two:.0} on two, ratio {:.2}", two / one);
    Ok(())
}

/// About 1,000 wanted cells.
fn wide(level: &Level) -> Result<World> {
    world(level.to_builder().generation_radius(1150.0 / 64.0 * level.cell_size()), 0)
}

/// Starts empty, and crosses a cell every eight frames.
fn latency(level: &Level) -> Result<()> {
    let (mut world, began, mut times) = (wide(level)?, Instant::now(), Vec::new());
    for frame in 0..600 {
        std::thread::sleep((FRAME * frame).saturating_sub(began.elapsed()));
        let flown = f64::from(frame) * level.cell_size() / 8.0;
        times.push(world.poll(&View::at([flown * 0.8, 0.0, flown * 0.6]))?.elapsed);
    }
    times.sort_unstable();
    let [median, p99, most] = [299, 593, 599].map(|place| times[place]);
    println!(
        "latency: median {median:.0?}, p99 {p99:.2?} ({:.1}% of a frame), max {most:.0?}; {} cells live, {} cooked",
        100.0 * p99.div_duration_f64(FRAME),
        world.entities().len(),
        world.total_cooked()
    );
    Ok(())
}

fn memory(level: &Level) -> Result<()> {
    let (mut world, mut flown) = (wide(level)?, 0.0);
    for goal in [5_000, 25_000, 50_000, 75_000, 100_000] {
        while world.total_cooked() < goal {
            world.update(&View::at([flown * 0.8, 0.0, flown * 0.6]))?;
            flown += level.cell_size();
        }
        let resident = memory_stats::memory_stats().map_or(0, |it| it.physical_mem) >> 20;
        println!(
            "memory: {resident} MiB resident after {goal} cells, {} live",
            world.entities().len()
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let (files, chosen): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.ends_with(".json"));
    let blueprint = files.first().map_or_else(scree, Blueprint::load)?;
    type Part = fn(&Level) -> Result<()>;
    let parts: [(&str, Part); 4] =
        [("cost", cost), ("threads", threads), ("latency", latency), ("memory", memory)];
    let parts =
        parts.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|it| it == name));
    parts.into_iter().try_for_each(|(_, part)| part(&blueprint.levels()[0]))
}
