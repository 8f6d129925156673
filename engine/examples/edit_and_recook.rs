//! Turns a knob on a live graph. Only the nodes that it reaches cook again.

use pcg_engine::{Engine, Graph};

fn main() -> pcg_engine::Result<()> {
    let mut graph = Graph::new(7);
    graph.add_node("scatter", "pointScatterInBounds")?;
    graph.set("scatter.count", 50_000)?;
    graph.set("scatter.boundsMax", [300.0, 0.0, 300.0])?;
    graph.add_node("space", "selfPrune")?;
    graph.connect(("scatter", "out"), ("space", "in"))?;
    graph.add_output("points", ("space", "out"))?;

    let mut session = Engine::new().session(graph);
    for distance in [1.0, 2.0, 2.0, 4.0] {
        session.graph_mut().set("space.minDistance", distance)?;
        let cooked = session.cook()?;
        let points = cooked.geometry("points")?.points().len();
        let (ran, reused) = (cooked.nodes_cooked(), cooked.nodes_cached());
        println!("{distance} apart: {points} points, {ran} nodes cooked, {reused} cached");
    }
    Ok(())
}
