//! Builds a graph and its fields in Rust, cooks it, and prints it as a graph file.

use pcg_engine::field::{Base, fbm, noise, position, vec3};
use pcg_engine::{Engine, Graph};

fn main() -> pcg_engine::Result<()> {
    let mut graph = Graph::new(7);
    graph.add_node("scatter", "pointScatterInBounds")?;
    graph.set("scatter.count", 10_000)?;
    graph.set("scatter.boundsMax", [200.0, 4.0, 200.0])?;

    graph.add_node("lift", "transformPoints")?;
    let hills = fbm(Base::Perlin, noise().frequency(0.02)) * 12.0;
    graph.set("lift.translate", vec3(0.0, position().y() * 0.5 + hills, 0.0))?;

    graph.add_node("spawn", "spawnInstances")?;
    graph.set("spawn.assetId", "rock")?;

    graph.connect(("scatter", "out"), ("lift", "in"))?;
    graph.connect(("lift", "out"), ("spawn", "in"))?;
    graph.add_output("rocks", ("spawn", "instances"))?;

    for batch in Engine::new().cook(&graph)?.instances("rocks")? {
        eprintln!(
            "{} of {}, the first at {}",
            batch.len(),
            batch.asset_id(),
            batch.transforms()[0].w_axis
        );
    }
    println!("{}", graph.to_json()?);
    Ok(())
}
