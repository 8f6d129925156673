//! Levels in cell space, far from the origin.

use std::collections::BTreeSet;

use glam::DVec3;
use pcg_kernels::hash::combine;

use super::{CROWD, OWN, SCATTER, blueprint, chain, engine, haloed};
use crate::nodes::trial::rounds;
use crate::world::{Bind, Block, Blueprint, CellSet, Coord, Level, LevelBuilder, Space};
use crate::{Category, Cooked, Engine, Geometry, Graph, Item, NodeType, PinKind, Registry};

pub(super) const FAR: f64 = 6_000_000.0;

/// A cell of the last level.
pub(super) fn cook(engine: &Engine, world: &Blueprint, coord: impl Into<Coord>) -> Cooked {
    let (level, coord) = (world.levels().last().unwrap(), coord.into());
    let mut cells = CellSet::new(engine, world);
    cells.cook([(level.index(), coord)]).unwrap();
    assert_eq!(engine.pipeline_reruns(), 0);
    cells.of(level)[&coord].clone()
}

pub(super) fn places(cooked: &Cooked) -> Vec<DVec3> {
    let points = cooked.geometry("points").unwrap().planar().points();
    let offsets = points.require("P").unwrap().vectors();
    (0..points.len()).map(|point| offsets.get(point) + cooked.origin).collect()
}

/// The bits of each point's place in the world, and of its other attributes.
pub(super) fn rows(cooked: &Cooked) -> Vec<Vec<u64>> {
    let columns = cooked.geometry("points").unwrap().planar().points().columns();
    let planes = || columns.iter().filter(|it| it.name() != "P").flat_map(|it| it.planes());
    let row = |(point, place): (usize, DVec3)| {
        let words = planes().map(|plane| u64::from(plane.words().get(point)));
        place.to_array().map(f64::to_bits).into_iter().chain(words).collect()
    };
    places(cooked).into_iter().enumerate().map(row).collect()
}

pub(super) fn in_cells(level: LevelBuilder) -> LevelBuilder {
    level.space(Space::Cell).generation_radius(50.0)
}

/// Draws, moves, searches and ids, before a clip.
fn woods(size: f64) -> LevelBuilder {
    let nodes = [
        SCATTER,
        ("shake:jitterPoints", r#""amount": [0.5, 0, 0.5]"#),
        ("lift:transformPoints", r#""translate": "vec(0, perlinNoise({ frequency: 0.3 }), 0)""#),
        ("apart:spaceEvenly", r#""minDistance": 0.7, "rounds": 2"#),
        CROWD,
        ("luck:setAttribute", r#""value": "randomField(1) + randomFrom(@P.x * 3)""#),
        ("name:assignId", ""),
        OWN,
    ];
    in_cells(haloed(&nodes, 5.0).cell_size(size))
}

/// A mesh that is made at the origin, moved to its cell, and then raised.
fn ground() -> LevelBuilder {
    let graph = chain(&[
        (
            "mesh:meshPrimitive",
            r#""size": [16, 0, 16], "center": [8, 0, 8], "subdivisions": [20, 1, 20]"#,
        ),
        ("move:transformPoints", ""),
        (
            "raise:setAttribute",
            r#""name": "P", "tupleSize": 3, "value": "vec(@P.x, perlinNoise({ frequency: 0.4 }), @P.z)""#,
        ),
    ]);
    in_cells(Level::xz("ground", graph, 16.0).bind("move.translate", Bind::min()))
}

fn assert_seamless(world: &Blueprint, around: DVec3) {
    let (engine, level) = (engine(1), world.levels().last().unwrap());
    let (block, mut cells) = (Block::around(level, around).unwrap(), CellSet::new(&engine, world));
    cells.cook(block.cells(level).into_iter().map(|coord| (level.index(), coord))).unwrap();
    let sources = level.sources().map(|it| cells.of(&world.levels()[it]).values().next().unwrap());
    let whole = block.cook_as_one(cells.cooker(level), &Vec::from_iter(sources)).unwrap();
    let parts: BTreeSet<_> = cells.of(level).values().flat_map(rows).collect();
    assert!(parts.len() > 20 && parts == BTreeSet::from_iter(rows(&whole)), "around {around}");
}

#[test]
fn neighbours_agree_exactly_whatever_the_size_and_the_place() {
    for round in 0..2 * rounds() {
        let draw = |salt| f64::from(combine(&[round, salt]).cast_signed()) / 100.0;
        let around = DVec3::new(draw(0), 0.0, draw(1)) * f64::from(round.min(1));
        assert_seamless(&blueprint([woods([16.0, 12.3, 7.0][round as usize % 3])]), around);
    }
}

#[test]
fn cubes_agree_on_all_three_axes() {
    let graph = chain(&[("rock:meshFromField", r#""field": "perlinNoise({ frequency: 0.4 })""#)]);
    let cubes = Level::xyz("rock", graph, 4.0).halo(0.0);
    let cubes = cubes.bind("rock.boundsMin", Bind::min()).bind("rock.boundsMax", Bind::max());
    assert_seamless(&blueprint([in_cells(cubes)]), DVec3::new(FAR, -FAR, FAR / 3.0));
}

#[test]
fn a_mesh_that_is_moved_far_out_keeps_its_shape_and_meets_its_neighbour() {
    let (engine, world) = (engine(1), blueprint([ground()]));
    let [west, east] = [375_000, 375_001].map(|x| cook(&engine, &world, [x, -375_000]));
    assert_eq!(west.origin(), [FAR, 0.0, -FAR]);
    let mut heights = Vec::new();
    for (point, place) in places(&west).into_iter().enumerate() {
        let wanted = DVec3::new((point % 21) as f64, 0.0, (point / 21) as f64) * 0.8;
        assert!((place.with_y(0.0) - west.origin - wanted).length() < 1e-4, "{point}");
        heights.push(place.y);
    }
    assert!(heights.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(heights.iter().any(|&it| it > 0.3) && heights.iter().any(|&it| it < -0.3));
    let border = |cell| Vec::from_iter(places(cell).into_iter().filter(|it| it.x == FAR + 16.0));
    assert!(border(&west).len() == 21 && border(&west) == border(&east));
}

#[test]
fn fields_far_out_match_f64_arithmetic() {
    let value = r#""value": "sin((@P.x - 6000000.123) * 3) + length(@P - [6000000.1, 0, -5999999.9]) + mod(@P.z, 0.7)""#;
    let world = blueprint([in_cells(haloed(&[SCATTER, ("set:setAttribute", value), OWN], 0.0))]);
    let cooked = cook(&engine(1), &world, [375_000, -375_000]);
    let found = cooked.geometry("points").unwrap().planar().points().require("value").unwrap();
    assert!(places(&cooked).len() > 50);
    for (point, at) in places(&cooked).into_iter().enumerate() {
        let far = at.distance(DVec3::new(6000000.1, 0.0, -5999999.9));
        let wanted = libm::sin((at.x - 6000000.123) * 3.0) + far + at.z.rem_euclid(0.7);
        assert!((found.numbers(0).get(point) - wanted).abs() < 1e-5, "{point}");
    }
}

#[test]
fn fusion_the_back_end_and_the_cells_own_graph_change_no_byte() {
    #[cfg_attr(not(feature = "gpu"), expect(unused_mut))]
    let mut engines = vec![engine(3), engine(1).unfused()];
    #[cfg(feature = "gpu")]
    engines.extend(pcg_shaders::testing::device(|_| ()).map(|(device, queue)| {
        Engine::builder().backend(crate::Backend::Gpu).device(device, queue).build()
    }));
    for level in [woods(12.3), ground()] {
        let world = blueprint([level]);
        for coord in [[0, -1], [375_000, -487_805]] {
            let wanted = cook(&engine(1), &world, coord);
            let loaded = Cooked::from_bytes(&wanted.to_bytes()).unwrap();
            assert_eq!(loaded.digest(), wanted.digest());
            for engine in &engines {
                let cooked = cook(engine, &world, coord);
                assert_eq!(cooked.digest(), wanted.digest());
                assert!(cooked.gpu_report().jobs().iter().all(|job| job.fallback().is_none()));
                let graph = world.cell_graph(engine, world.levels()[0].name(), coord).unwrap();
                assert_eq!(engine.session(graph).cook().unwrap().digest(), wanted.digest());
            }
        }
    }
}

#[test]
fn no_cell_compiles_a_tape_of_its_own() {
    let (engine, world) = (engine(1), blueprint([woods(16.0)]));
    let mut cells = CellSet::new(&engine, &world);
    let counts = [5, 375_000, -99_999].map(|x| {
        cells.cook([(0, [x, x].into())]).unwrap();
        cells.cooker(&world.levels()[0]).tapes.compiled()
    });
    assert_eq!(counts, [counts[0]; 3]);
}

/// A level that passes on what it is given.
fn relay(name: &str) -> LevelBuilder {
    Level::unbounded(name, chain(&[("given:dataInput", ""), ("same:mergePrimitives", "")]))
}

#[test]
fn places_are_handed_down_between_either_space() {
    let given = [[FAR + 0.123, 1.0, 0.456 - FAR], [FAR + 90.001, 2.0, 70.7 - FAR]];
    let items = || Bind::items([Geometry::precise_builder(given).build().unwrap()]);
    for (above, below) in
        [Space::World, Space::Cell].map(|it| [(it, Space::World), (it, Space::Cell)]).concat()
    {
        let plan = relay("plan").space(above).bind("given.items", items());
        let graph = relay("").graph;
        let cells = Level::xz("cells", graph, 16.0).generation_radius(9.0).space(below);
        let world = blueprint([plan, cells.bind("given.items", Bind::parent("points"))]);
        let found = places(&cook(&engine(1), &world, [375_000, -375_000]));
        let error = found.iter().zip(given).map(|(a, b)| a.distance(b.into())).fold(0.0, f64::max);
        let is_precise = (above, below) == (Space::Cell, Space::Cell);
        assert!(found.len() == 2 && error < if is_precise { 2e-4 } else { 0.4 }, "{error}");
    }
}

#[test]
fn searches_in_a_far_plan_agree_across_cells() {
    let bends =
        (0..9).map(|it| [FAR - 200.0 + 50.3 * f64::from(it), 0.0, FAR + 3.1 * f64::from(it % 3)]);
    let road = Geometry::precise_builder(bends).polylines([Vec::from_iter(0..9)]).build().unwrap();
    let plan = chain(&[("given:dataInput", ""), ("curve:pathSmooth", "")]);
    let plan = Level::unbounded("plan", plan)
        .space(Space::Cell)
        .bind("given.items", Bind::items([road.clone()]));
    let search = ("road:sampleNearestPath", r#""arcAttr": "arc", "positionAttr": "P""#);
    let mut cells = in_cells(haloed(&[SCATTER, OWN, search], 0.0));
    cells.graph.add_node("roads", "dataInput").unwrap();
    cells.graph.connect(("roads", "out"), ("road", "source")).unwrap();
    let world =
        blueprint([plan.clone(), cells.clone().bind("roads.items", Bind::parent("points"))]);
    assert_seamless(&world, DVec3::new(FAR, 0.0, FAR));

    let cells = cells.set("road.maxDistance", 9.0);
    for source in [Bind::parent("points"), Bind::items([road])] {
        let [whole, part] = [source.clone(), source.reach(9.0)].map(|bind| {
            let world = blueprint([plan.clone(), cells.clone().bind("roads.items", bind)]);
            cook(&engine(1), &world, [375_002, 375_000])
        });
        assert!(rows(&whole) == rows(&part) && places(&part).iter().any(|it| it.z < FAR + 7.0));
    }
}

#[test]
fn a_prototype_stays_at_the_worlds_origin_even_with_a_cells_seed() {
    let mut level = haloed(&[SCATTER, OWN], 0.0).bind("shape.seed", Bind::cell_seed(None));
    let graph = &mut level.graph;
    graph.add_node("shape", "pointScatterInBounds").unwrap();
    graph.set("shape.boundsMax", [1e-4; 3]).unwrap();
    graph.add_output("tuft", ("shape", "out")).unwrap();
    graph.add_output("loose", ("shape", "out")).unwrap();
    graph.set_asset_output("tuft", true).unwrap();
    let [world, cell] = [Space::World, Space::Cell]
        .map(|space| cook(&engine(1), &blueprint([level.clone().space(space)]), [375_000, 9]));
    let key = |cooked: &Cooked| cooked.output("tuft").unwrap()[0].content_key();
    assert_eq!(key(&cell), key(&world));
    let loaded = Cooked::from_bytes(&cell.to_bytes()).unwrap();
    let [exact, kept] = [&world, &loaded].map(|it| it.geometry("loose").unwrap().places().unwrap());
    assert!((0..100).all(|point| exact(point) == kept(point)));
}

#[test]
fn loops_work_in_the_frame_of_their_cell() {
    let body = |ty: &str, pins: [&str; 2], node: &str| {
        format!(
            r#"{{"id": "loop", "type": "{ty}", "params": {{}}, "subgraph": {{
                "graph": {{"formatVersion": 1, "seed": 0, "nodes": [{{"id": "a", {node}}}], "connections": [], "outputs": []}},
                "inputs": [{{"name": "{}", "node": "a", "pin": "in"}}],
                "outputs": [{{"name": "{}", "node": "a", "pin": "out"}}]}}}}"#,
            pins[0], pins[1]
        )
    };
    let shake = r#""type": "jitterPoints", "params": {}"#;
    let raise = r#""type": "transformPoints", "params": {"translate": "vec(0, sin(@P.x), 0)"}"#;
    for (ty, pins, node) in
        [("forEach", ["eachPoint", "out"], shake), ("withNormals", ["surface", "surface"], raise)]
    {
        let graph = Graph::from_json(&format!(
            r#"{{"formatVersion": 1, "seed": 5, "nodes": [
                {{"id": "scatter", "type": "pointScatterInWorld", "params": {{"density": 0.1}}}}, {},
                {{"id": "all", "type": "mergePoints", "params": {{}}}}],
            "connections": [{{"from": ["scatter", "out"], "to": ["loop", "{}"]}}, {{"from": ["loop", "{}"], "to": ["all", "in"]}}],
            "outputs": [{{"id": "all", "pin": "out", "name": "points"}}]}}"#,
            body(ty, pins, node),
            pins[0],
            pins[1]
        ));
        let level = Level::xz("dots", graph.unwrap(), 40.0).halo(0.0);
        let level =
            level.bind("scatter.boundsMin", Bind::min()).bind("scatter.boundsMax", Bind::max());
        let world = blueprint([in_cells(level)]);
        assert_seamless(&world, DVec3::new(-FAR, 0.0, FAR));
        let cooked = cook(&engine(1), &world, [-150_000, 150_000]);
        assert!(places(&cooked).iter().all(|it| it.distance(cooked.origin) < 60.0), "{ty}");
    }
}

#[test]
fn a_hosts_node_must_say_that_it_knows_of_origins() {
    let world = |knows: bool| {
        let ty = NodeType::builder("mark", Category::Source, "").output("out", PinKind::Geometry);
        let ty = if knows { ty.works_in_cell_space() } else { ty }.build(|cx| {
            let offset = DVec3::new(FAR + 0.25, 1.0, 0.5) - DVec3::from(cx.origin());
            Ok(vec![vec![Item::from(Geometry::builder([offset.as_vec3()]).build()?)]])
        });
        let mut registry = Registry::builtin().clone();
        registry.add_node_type(ty.unwrap()).unwrap();
        let mut graph = registry.graph(1);
        graph.add_node("mark", "mark").unwrap();
        graph.add_output("points", ("mark", "out")).unwrap();
        blueprint([in_cells(Level::xz("marks", graph, 16.0).bind("seed", Bind::with(|_| Ok(1.0))))])
    };
    let cooked = cook(&engine(1), &world(true), [375_000, 0]);
    assert_eq!(places(&cooked), [DVec3::new(FAR + 0.25, 1.0, 0.5)]);
    let error = CellSet::new(&engine(1), &world(false)).cook([(0, [0, 0].into())]).unwrap_err();
    assert!(error.to_string().contains("works_in_cell_space"), "{error}");
}

#[test]
fn a_path_level_is_refused() {
    let level = Level::open_path("road", super::dots(), 10.0, 100.0);
    let error = Blueprint::new(1, [in_cells(level)]).unwrap_err().to_string();
    assert!(error.contains("cannot be in cell space"), "{error}");
}
