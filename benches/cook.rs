//! Whole cooks, plan compilation, and a recook after an edit.
//!
//! It uses the system allocator, as an embedder might. Set `PCG_BENCH_GRAPHS` to a folder to time
//! its graphs in place of the built-in three: a thinned scatter, a chain of noises, and one of maths.
#![allow(missing_docs)]

use std::path::Path;

use criterion::{Criterion, criterion_group, criterion_main};
use pcg_engine::{Backend, Engine, Field, Graph};

fn shipped(name: &str) -> Graph {
    Graph::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("../graphs").join(name)).unwrap()
}

/// A million points in a box, then each node with one field, then a spawner.
fn chain(nodes: &[(&str, &str, &str)]) -> Graph {
    let mut graph = Graph::new(1);
    graph.add_node("0", "pointScatterInBounds").unwrap();
    graph.set("0.count", 1e6).unwrap();
    graph.set("0.boundsMax", [90.0, 30.0, 90.0]).unwrap();
    let ids: Vec<_> = (0..nodes.len() + 2).map(|place| place.to_string()).collect();
    for (id, (type_name, param, field)) in ids[1..].iter().zip(nodes) {
        graph.add_node(id, type_name).unwrap();
        graph.set(&format!("{id}.{param}"), field.parse::<Field>().unwrap()).unwrap();
    }
    graph.add_node(&ids[ids.len() - 1], "spawnInstances").unwrap();
    ids.windows(2).for_each(|pair| graph.connect((&pair[0], "out"), (&pair[1], "in")).unwrap());
    graph.add_output("instances", (&ids[ids.len() - 1], "instances")).unwrap();
    graph
}

fn graphs() -> Vec<(String, Graph)> {
    if let Some(folder) = std::env::var_os("PCG_BENCH_GRAPHS") {
        let paths = Path::new(&folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let load = |path: std::path::PathBuf| {
            Some((path.file_stem()?.to_str()?.to_owned(), Graph::load(&path).ok()?))
        };
        return paths.filter_map(load).collect();
    }
    let noises = chain(&[
        ("jitterPoints", "amount", "fbm(perlinNoise, { frequency: 0.04, octaves: 3 })"),
        ("setAttribute", "value", "fbm(simplexNoise, { frequency: 0.07, octaves: 5 })"),
        (
            "transformPoints",
            "scale",
            "attribute('value') + worleyNoise({ frequency: 0.1, output: 'f2-f1' })",
        ),
    ]);
    let maths = chain(&[
        (
            "setAttribute",
            "value",
            "cos(atan2(component(position(), 2), component(position(), 0)) * 5)",
        ),
        ("jitterPoints", "amount", "sin(length(position()) * 0.2) * attribute('value')"),
        ("transformPoints", "rotateEuler", "vec(0, randomField() * 360, 0)"),
    ]);
    [("scatter", shipped("million.json")), ("noise-chain", noises), ("math-chain", maths)]
        .map(|(name, graph)| (name.to_owned(), graph))
        .into()
}

fn cooks(criterion: &mut Criterion) {
    let engine = Engine::builder().backend(Backend::Cpu).build();
    for (name, graph) in graphs() {
        criterion.bench_function(&format!("cook/{name}"), |bencher| {
            bencher.iter(|| engine.cook(&graph).unwrap())
        });
        criterion.bench_function(&format!("plan/{name}"), |bencher| {
            bencher.iter(|| engine.explain(&graph))
        });

        // Switch the last node that has a number or a name to turn between two values.
        let mut session = engine.session(graph.clone());
        let cooked = session.cook().unwrap();
        let last = graph.node(cooked.nodes()[cooked.nodes().len() - 1].id()).unwrap();
        let edit = last.params().find_map(|(schema, value)| {
            let other = match value {
                pcg_engine::Param::Number(number) => (number + 1.0).into(),
                pcg_engine::Param::Text(text) if schema.choices().is_empty() => {
                    format!("{text}2").into()
                }
                _ => return None,
            };
            let (address, mut trial) = (format!("{}.{}", last.id(), schema.name()), graph.clone());
            let values: [pcg_engine::Param; 2] = [other, value.clone()];
            trial
                .set(&address, values[0].clone())
                .and_then(|()| engine.cook(&trial))
                .ok()
                .map(|_| (address, values))
        });
        let Some((address, values)) = edit else { continue };
        let mut values = values.iter().cycle();
        criterion.bench_function(&format!("recook/{name}/{address}"), |bencher| {
            bencher.iter(|| {
                session.graph_mut().set(&address, values.next().unwrap().clone()).unwrap();
                session.cook().unwrap()
            });
        });
    }
}

criterion_group!(benches, cooks);
criterion_main!(benches);
