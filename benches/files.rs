//! Encoding one cell's instances in each format, and sampling a heightmap, on one thread.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pcg_engine::io::{Exporter, Format};
use pcg_engine::{Engine, Graph, Image};

const INSTANCES: u64 = 2000;
const SAMPLES: u64 = 1_000_000;
const SIDE: usize = 8193;

/// `count` scattered points through one more node, whose `pin` is the output.
fn scattered(count: u64, node_type: &str, pin: &str) -> Graph {
    let mut graph = Graph::new(1);
    graph.add_node("scatter", "pointScatterInBounds").unwrap();
    graph.add_node("node", node_type).unwrap();
    graph.connect(("scatter", "out"), ("node", "in")).unwrap();
    graph.add_output("out", ("node", pin)).unwrap();
    graph.set("scatter.count", count).unwrap();
    graph
}

fn encode(criterion: &mut Criterion) {
    let cell = Engine::new().cook(&scattered(INSTANCES, "spawnInstances", "instances")).unwrap();
    let (mut group, mut bytes) = (criterion.benchmark_group("encode"), Vec::new());
    group.throughput(Throughput::Elements(INSTANCES));
    let formats = Format::ALL.iter().filter(|&&format| format != Format::Obj);
    let cases = formats.map(|&format| (format.extension(), format, false));
    for (name, format, plain_nodes) in cases.chain([("glb-plain-nodes", Format::Glb, true)]) {
        let exporter = Exporter::new().plain_nodes(plain_nodes);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                bytes.clear();
                exporter.write(&cell, format, &mut bytes).unwrap();
            });
        });
    }
}

fn sample_image(criterion: &mut Criterion) {
    let mut graph = scattered(SAMPLES, "sampleImage", "out");
    let heights = (0..SIDE * SIDE).map(|pixel| pixel as u16).collect();
    graph.set_image("map", Image::from_u16(SIDE, SIDE, heights).unwrap());
    graph.set("node.path", "map").unwrap();
    graph.set("node.setHeight", true).unwrap();
    let engine = Engine::builder().threads(1).build();
    let mut group = criterion.benchmark_group("sampleImage");
    group.sample_size(10).throughput(Throughput::Elements(SAMPLES));
    for (name, normals) in [("height", ""), ("height-and-normal", "normal")] {
        graph.set("node.normalAttr", normals).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| engine.cook(&graph).unwrap()));
    }
}

criterion_group!(benches, encode, sample_image);
criterion_main!(benches);
