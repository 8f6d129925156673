//! Cooks a graph file and reads its outputs.
//!
//! `cargo run --example cook_file -- graphs/forest.json`

use pcg_engine::glam::Vec3;
use pcg_engine::{Engine, Graph, ItemKind};

fn main() -> pcg_engine::Result<()> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "graphs/forest.json".to_owned());
    let cooked = Engine::new().cook(&Graph::load(path)?)?;
    for (name, items) in cooked.outputs() {
        for item in items {
            match item.kind() {
                ItemKind::Geometry(geometry) => {
                    let top = geometry.points().iter::<Vec3>("P")?.map(|p| p.y).reduce(f32::max);
                    println!("{name}: {} points, the highest at {top:?}", geometry.points().len());
                }
                ItemKind::Instances(batches) => {
                    for batch in batches {
                        println!(
                            "{name}: {} matrices of {}",
                            batch.transforms().len(),
                            batch.asset_id()
                        );
                    }
                }
                other => println!("{name}: {other:?}"),
            }
        }
    }
    println!("digest {} in {:?}", cooked.digest(), cooked.elapsed());
    Ok(())
}
