//! Registers a node type of the host's own, and cooks it on the host's own geometry and threads.

use std::sync::Arc;

use pcg_engine::glam::Vec3;
use pcg_engine::rayon::ThreadPoolBuilder;
use pcg_engine::{
    Category, Domain, Engine, Geometry, Item, NodeContext, NodeResult, NodeType, ParamSchema,
    ParamType, PinKind, Registry,
};

/// Lowers each point to the step below it.
fn terrace(node: &NodeContext) -> NodeResult {
    let input = node.geometry("in")?;
    let steps = node.evaluate::<1>("step", input, Domain::Point)?;
    let positions = input.points().iter::<Vec3>("P")?.zip(steps);
    let lowered =
        positions.map(|(p, [step])| p.with_y(((f64::from(p.y) / step).floor() * step) as f32));
    let output = input.to_builder().attribute(Domain::Point, "P", lowered).build()?;
    Ok(vec![vec![output.into()]])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let step = ParamSchema::new("step", ParamType::F32, 1.0, "The height of a step.");
    let node_type = NodeType::builder("terrace", Category::PointOp, "Cuts slopes into steps.")
        .input("in", PinKind::Geometry)
        .output("out", PinKind::Geometry)
        .param(step.with_min(0.01).with_fields())
        .build(terrace)?;
    let mut registry = Registry::builtin();
    registry.add_node_type(node_type)?;

    let slope =
        Geometry::builder((0..6).map(|i| Vec3::new(i as f32, i as f32 * 0.7, 0.0))).build()?;
    let mut graph = registry.graph(7);
    graph.add_node("slope", "dataInput")?;
    graph.set("slope.items", Item::from(slope))?;
    graph.add_node("steps", "terrace")?;
    graph.set("steps.step", 1.5)?;
    graph.connect(("slope", "out"), ("steps", "in"))?;
    graph.add_output("steps", ("steps", "out"))?;

    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build()?);
    let cooked = Engine::builder().thread_pool(pool).build().cook(&graph)?;
    for position in cooked.geometry("steps")?.points().iter::<Vec3>("P")? {
        println!("{position}");
    }
    Ok(())
}
