//! Small worlds for the tests to share.

mod budget;
mod coarse;
mod detail;
mod edits;
#[cfg(feature = "io")]
mod far;
mod files;
#[cfg(feature = "io")]
mod fingerprints;
mod geometry;
mod instances;
#[cfg(feature = "io")]
mod living;
mod mutations;
mod order;
mod packed;
mod parts;
mod polling;
mod reaches;
#[cfg(feature = "io")]
mod rebakes;
mod refusals;
mod seams;
mod settings;
mod sharing;
mod shutdown;
#[cfg(feature = "io")]
mod site;
mod sources;
mod space;
mod spacing;
mod verification;
mod viewers;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::{Bind, Blueprint, Coord, Event, Level, LevelBuilder, Update, View, World};
use crate::{Digest, Engine, Graph};

/// A graph of `id:type` nodes, each with its params as the inside of a JSON object and each feeding
/// the next. The last one's `out` is the output `points`.
fn chain(nodes: &[(&str, &str)]) -> Graph {
    let mut text = (Vec::new(), Vec::new(), "");
    for (node, params) in nodes {
        let (id, ty) = node.split_once(':').unwrap();
        text.0.push(format!(r#"{{"id": "{id}", "type": "{ty}", "params": {{{params}}}}}"#));
        if !text.2.is_empty() {
            text.1.push(format!(r#"{{"from": ["{}", "out"], "to": ["{id}", "in"]}}"#, text.2));
        }
        text.2 = id;
    }
    let (nodes, connections, last) = (text.0.join(","), text.1.join(","), text.2);
    Graph::from_json(&format!(
        r#"{{"formatVersion": 1, "seed": 5, "nodes": [{nodes}], "connections": [{connections}],
            "outputs": [{{"id": "{last}", "pin": "out", "name": "points"}}]}}"#
    ))
    .unwrap()
}

/// Three random points.
fn dots() -> Graph {
    chain(&[("dots:pointScatterInBounds", r#""count": 3"#)])
}

/// A level of squares whose every cell has other points.
fn tiles(name: &str, size: f64, radius: f64) -> LevelBuilder {
    Level::xz(name, dots(), size).generation_radius(radius).bind("dots.seed", Bind::cell_seed(1))
}

/// A seed that the test changes behind the world's back, for cells that it then invalidates.
fn fickle() -> (Arc<AtomicU32>, Bind) {
    let seed = Arc::<AtomicU32>::default();
    (Arc::clone(&seed), Bind::with(move |_| Ok(seed.load(Ordering::Relaxed))))
}

/// A level that jitters its parent's points.
fn children(name: &str, size: f64, radius: f64) -> LevelBuilder {
    let graph = chain(&[("above:dataInput", ""), ("shake:jitterPoints", "")]);
    let level = Level::xz(name, graph, size).generation_radius(radius);
    level.bind("above.items", Bind::parent("points")).bind("seed", Bind::cell_seed(None))
}

const SCATTER: (&str, &str) = ("scatter:pointScatterInWorld", r#""density": 0.5, "cellSize": 4"#);
const CROWD: (&str, &str) = ("crowd:pointNeighborhood", r#""radius": 2, "countAttr": "near""#);
const OWN: (&str, &str) =
    ("own:filterByBounds", r#""boundsMin": [0, -99, 0], "boundsMax": [1, 99, 1]"#);

/// A level that queries wide with `scatter` and clips with `own`.
fn haloed(nodes: &[(&str, &str)], halo: f64) -> LevelBuilder {
    Level::xz("rocks", chain(nodes), 16.0)
        .generation_radius(12.0)
        .halo(halo)
        .bind("scatter.boundsMin", Bind::halo_min())
        .bind("scatter.boundsMax", Bind::halo_max())
        .bind("scatter.seed", Bind::world_seed(1))
        .bind("own.boundsMin", Bind::min())
        .bind("own.boundsMax", Bind::max())
}

/// A seeded number from `low` up to `high`.
fn draw(keys: &[u32], low: f64, high: f64) -> f64 {
    low + (high - low) * crate::hash::unit(crate::hash::combine(keys))
}

fn blueprint(levels: impl IntoIterator<Item = LevelBuilder>) -> Blueprint {
    Blueprint::new(1234, levels).unwrap()
}

fn engine(threads: usize) -> Engine {
    Engine::builder().threads(threads).build()
}

fn world(levels: impl IntoIterator<Item = LevelBuilder>) -> World {
    World::new(&engine(2), blueprint(levels))
}

fn at(x: f64, z: f64) -> View {
    View::at([x, 0.0, z])
}

/// The last call's events, as in `+0,1 -2,3`.
fn events(world: &mut World) -> String {
    let text = |sign: &str, coord: Coord| {
        sign.to_owned() + &coord.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
    };
    let events = world.take_events().into_iter().map(|event| match event {
        Event::Ready(cell, _) => text("+", cell.coord()),
        Event::Evicted(cell) => text("-", cell.coord()),
        Event::Failed(failure) => failure.coord.map_or("!".into(), |coord| text("!", coord)),
    });
    events.collect::<Vec<_>>().join(" ")
}

fn updated(world: &mut World, view: &View) -> String {
    world.update(view).unwrap();
    events(world)
}

/// Polls until the world settles.
fn settle(world: &mut World, view: &View) -> (Update, Vec<Event>) {
    let mut events = Vec::new();
    loop {
        let update = world.poll(view).unwrap();
        events.extend(world.take_events());
        if update.settled {
            return (update, events);
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}

fn digests(world: &World) -> BTreeMap<(usize, Coord), Digest> {
    let cells = world.blueprint().levels().iter().flat_map(|it| world.cells(it.name()).unwrap());
    cells.map(|(cell, cooked)| ((cell.level_index(), cell.coord()), cooked.digest())).collect()
}
