//! Streams a world around a moving camera. A frame never waits for a cell.

use std::time::Duration;

use pcg_engine::world::{Bind, Blueprint, Event, Level, View, World};
use pcg_engine::{Engine, Graph};

/// Stands for what a renderer would keep for a cell. It goes when the cell is evicted.
struct Uploaded {
    instances: usize,
}

fn main() -> pcg_engine::Result<()> {
    let mut graph = Graph::new(0);
    graph.add_node("scatter", "pointScatterInWorld")?;
    graph.set("scatter.density", 0.2)?;
    graph.add_node("spawn", "spawnInstances")?;
    graph.connect(("scatter", "out"), ("spawn", "in"))?;
    graph.add_output("trees", ("spawn", "instances"))?;
    let trees = Level::xz("trees", graph, 64.0)
        .generation_radius(200.0)
        .bind("scatter.boundsMin", Bind::min())
        .bind("scatter.boundsMax", Bind::max())
        .bind("scatter.seed", Bind::world_seed(1));
    let mut world = World::new(&Engine::new(), Blueprint::new(7, [trees])?);

    for frame in 0..60 {
        let update = world.poll(&View::at([f64::from(frame) * 8.0, 0.0, 0.0]))?;
        for event in world.take_events() {
            // The same poll may have evicted a cell that became ready.
            if let Event::Ready(cell, cooked) = event
                && world.entities().contains(cell.entity())
            {
                let instances =
                    cooked.instances("trees")?.map(|batch| batch.transforms().len()).sum();
                world.attach(cell.entity(), Uploaded { instances })?;
            }
        }
        if frame % 10 == 9 {
            let drawn: usize =
                world.entities().query::<&Uploaded>().iter().map(|cell| cell.instances).sum();
            println!("frame {frame}: {drawn} trees drawn, {} cells pending", update.pending);
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}
