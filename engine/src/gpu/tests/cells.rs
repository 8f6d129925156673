//! Worlds whose cells cook in cohorts.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use pcg_shaders::testing::{self, Looseness};
use pcg_shaders::wgpu;

use super::{Accelerator, Settings, cpu, eager_auto, fallbacks, on_device, read_back};
use crate::cook::tests::lookups::{lookups, whole};
use crate::world::{Bind, Blueprint, Coord, Level, View, World};
use crate::{Backend, Cooked, Domain, Engine, Geometry, Graph, Param};

/// An image, a path, a polygon and a press, and then ids, species, spacing, edits and instances.
fn plants() -> Graph {
    let mut graph = lookups([5, 5], &[1, 2, 3]);
    let nodes = [
        ("name", "assignId"),
        ("species", "setAttribute"),
        ("space", "spaceEvenly"),
        ("crowd", "pointNeighborhood"),
        ("own", "applyEdits"),
        ("spawn", "spawnInstances"),
    ];
    let mut before = "n3";
    for (id, type_name) in nodes {
        graph.add_node(id, type_name).unwrap();
        graph.connect((std::mem::replace(&mut before, id), "out"), (id, "in")).unwrap();
    }
    let params = [
        ("scatter.density", "0.5"),
        ("species.name", "species"),
        ("species.type", "string"),
        ("species.values", r#"["oak", "", "fir", "asset"]"#),
        ("species.value", "floor(randomField() * 4)"),
        ("space.minDistance", "byAttribute('species', { oak: 2 }, 1)"),
        ("own.inheritDistance", "0"),
        ("spawn.assetAttr", "species"),
        ("spawn.instanceAttrs", r#"["nbrCount", "pathDist", "polygonDist"]"#),
    ];
    params.iter().for_each(|(address, text)| graph.set_text(address, text).unwrap());
    graph.remove_output("n3.out").unwrap();
    graph.add_output("plants", ("spawn", "instances")).unwrap();
    graph
}

fn blueprint(graph: Graph) -> Blueprint {
    let level = Level::xz("plants", graph, 16.0)
        .generation_radius(50.0)
        .halo(20.0)
        .bind("scatter.boundsMin", Bind::halo_min())
        .bind("scatter.boundsMax", Bind::halo_max())
        .bind("own.boundsMin", Bind::min())
        .bind("own.boundsMax", Bind::max());
    Blueprint::new(5, [level]).unwrap()
}

fn view() -> View {
    View::at([30.0, 0.0, 30.0])
}

fn stored(world: &World) -> BTreeMap<Coord, Cooked> {
    world.cells("plants").unwrap().map(|(cell, cooked)| (cell.coord(), cooked)).collect()
}

fn updated(engine: &Engine, graph: Graph) -> BTreeMap<Coord, Cooked> {
    let mut world = World::new(engine, blueprint(graph));
    world.update(&view()).unwrap();
    stored(&world)
}

/// The bytes of a cell include its footprint.
#[track_caller]
fn assert_as_by_kernels(found: BTreeMap<Coord, Cooked>, graph: Graph) {
    let expected = updated(&cpu().unfused(), graph);
    assert!(expected.len() > 25 && found.keys().eq(expected.keys()));
    for ((coord, found), expected) in found.into_iter().zip(expected.into_values()) {
        assert!(whole(Ok(found)) == whole(Ok(expected)), "cell {coord}");
    }
}

#[test]
fn whole_cells_stay_on_the_device_and_share_their_dispatches() {
    let Some((device, queue)) = testing::device(|_| ()) else { return };
    let builder = Engine::builder().backend(Backend::Gpu).device(device.clone(), queue.clone());
    let engine = builder.threads(2).resident(true).build();
    let (cells, report) = (updated(&engine, plants()), engine.gpu_report());
    assert_eq!([report.bytes_uploaded(), report.bytes_downloaded()], [0, 0]);
    let counted: u64 = cells.values().map(|it| it.gpu_report().dispatches()).sum();
    assert!(report.dispatches() * 10 < counted, "{} of {counted}", report.dispatches());

    for cooked in cells.values() {
        assert_eq!(fallbacks(cooked), [""; 0]);
        assert_eq!(cooked.instances("plants").unwrap().count(), 3);
        for batch in cooked.instances("plants").unwrap() {
            let [buffer] = &batch.buffers().unwrap()[..] else { panic!("a batch is in pieces") };
            let count = read_back(&device, &queue, [buffer.count()]);
            assert_eq!(count, (batch.len() as u32).to_ne_bytes());
            let (all, first) =
                (buffer.slice().buffer().clone(), u64::from(buffer.first_instance()) * 64);
            let matrices: wgpu::BufferSlice = all.slice(first..first + batch.len() as u64 * 64);
            assert!(
                read_back(&device, &queue, [matrices])
                    == bytemuck::cast_slice::<_, u8>(batch.transforms())
            );
        }
    }
    assert_as_by_kernels(cells, plants());
}

/// Rows for things of the cells that the world has without any edits.
fn edited() -> Graph {
    let cells = updated(&cpu(), plants());
    let batches = cells.values().step_by(5).filter_map(|it| it.instances("plants").unwrap().next());
    let mut ids =
        Vec::from_iter(batches.take(4).map(|it| it.ids().unwrap().next().unwrap().to_string()));
    ids.push("id_0000000000000001".to_owned());
    let table = Geometry::builder([Vec3::new(20.0, 0.0, 40.0); 5])
        .text_attribute(Domain::Point, "op", ["remove", "replace", "move", "replace", "remove"])
        .text_attribute(Domain::Point, "id", ids)
        .text_attribute(Domain::Point, "species", ["", "elm", "elm", "fir", ""]);
    let mut graph = plants();
    graph.add_node("edits", "dataInput").unwrap();
    graph.set("edits.items", Param::Items(vec![table.build().unwrap().into()])).unwrap();
    graph.connect(("edits", "out"), ("own", "edits")).unwrap();
    graph
}

#[test]
fn hundreds_of_cells_are_taken_on_by_their_drivers() {
    let Some((builder, _)) = on_device(|_| ()) else { return };
    let mut graph = Graph::new(0);
    graph.add_node("scatter", "pointScatterInWorld").unwrap();
    graph.set("scatter.density", 0.1).unwrap();
    graph.add_output("points", ("scatter", "out")).unwrap();
    let level = Level::xz("plants", graph, 16.0)
        .generation_radius(170.0)
        .bind("scatter.boundsMin", Bind::min())
        .bind("scatter.boundsMax", Bind::max());
    let blueprint = Blueprint::new(5, [level]).unwrap();
    let [found, expected] = [builder.threads(2).build(), cpu()].map(|engine| {
        let mut world = World::new(&engine, blueprint.clone());
        world.update(&view()).unwrap();
        let digests = stored(&world).into_iter().map(|(coord, cooked)| (coord, cooked.digest()));
        (Vec::from_iter(digests), engine.gpu_report().dispatches())
    });
    assert!(expected.0.len() >= 256 && (1..30).contains(&found.1), "{} dispatches", found.1);
    assert_eq!(found.0, expected.0);
}

#[test]
fn edits_in_a_pipeline_are_those_of_the_kernel() {
    let (engine, graph) = (cpu(), edited());
    assert_as_by_kernels(updated(&engine, graph.clone()), graph);
    assert_eq!([engine.lookup_reruns(), engine.pipeline_reruns()], [0, 0]);
}

#[test]
fn polled_cells_are_read_back_from_a_driver_that_divides_loosely() {
    let Some(gpu) = testing::loose_gpu(Looseness::Reciprocal) else { return };
    let mut engine = Engine::builder().threads(2).build();
    engine.accelerator = Arc::new(Accelerator::eager(Settings::default(), gpu));
    let mut world = World::new(&engine, blueprint(edited()));
    while !world.poll(&view()).unwrap().settled {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let cells = stored(&world);
    assert!(cells.values().all(|it| it.gpu_report().dispatches() > 0 && fallbacks(it).is_empty()));
    assert_as_by_kernels(cells, edited());
}

#[test]
fn a_cell_that_fails_in_a_cohort_reads_as_on_the_cpu() {
    let Some((builder, _)) = on_device(|_| ()) else { return };
    let mut graph = plants();
    graph.set_text("space.priority", "1 / (@P.x < 85)").unwrap();
    let [found, expected] = [builder.build(), cpu()].map(|engine| {
        let mut world = World::new(&engine, blueprint(graph.clone()));
        (world.update(&view()).unwrap_err(), stored(&world).len())
    });
    assert!(expected.1 > 0);
    assert_eq!(found, expected);
}

#[test]
fn resident_cells_are_made_again_after_the_device_is_lost() {
    let Some((engine, device)) = eager_auto(true) else { return };
    let cells = updated(&engine, plants());
    device.destroy();
    assert_as_by_kernels(cells, plants());
    assert_as_by_kernels(updated(&engine, plants()), plants());
}

#[cfg(feature = "io")]
#[test]
fn a_bake_in_cohorts_has_the_files_of_the_cpu() {
    use crate::bake::{Bake, Region};
    let Some((builder, _)) = on_device(|_| ()) else { return };
    let mut graph = edited();
    graph.set_text("spawn.instanceAttrs", "[]").unwrap();
    let (engine, world) = (builder.build(), blueprint(graph));
    let [found, expected] = [&engine, &cpu().unfused()].map(|engine| {
        let (folder, region) =
            (tempfile::tempdir().unwrap(), Region::xz([0.0; 2], [96.0; 2]).unwrap());
        Bake::new(&world, region).run(engine, folder.path()).unwrap();
        std::fs::read_to_string(folder.path().join("manifest.json")).unwrap()
    });
    assert!(found == expected && found.contains("plants/5_5"));
    assert!((1..36 * 10).contains(&engine.gpu_report().dispatches()));
}
