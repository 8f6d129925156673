//! Levels whose inputs have a reach: their bytes, their warnings, and what a verifier makes of them.

use glam::Vec3;

use super::parts::{Dice, lines};
use super::*;
use crate::nodes::trial::rounds;
use crate::verify::{CheckKind, Outcome, Verifier};
use crate::world::CellSet;
use crate::{Backend, Cooked, Domain, Geometry, Item, Warning};

type Nodes<'a> = &'a [(&'a str, &'a str)];

/// `look` searches `roads` from scattered points, once the `treated` nodes have had the roads.
fn searching(before: Nodes, look: (&str, &str), after: Nodes, treated: Nodes) -> LevelBuilder {
    let mut graph = chain(&[&[SCATTER], before, &[look], after].concat());
    graph.add_node("roads", "dataInput").unwrap();
    let mut last = "roads";
    for (node, param) in treated {
        let (id, ty) = node.split_once(':').unwrap();
        graph.add_node(id, ty).unwrap();
        if let Some((name, value)) = param.split_once('=') {
            graph.set(&format!("{id}.{name}"), [0.0, value.parse().unwrap(), 0.0]).unwrap();
        }
        graph.connect((last, "out"), (id, "in")).unwrap();
        last = id;
    }
    graph.connect((last, "out"), ("look", "source")).unwrap();
    let level = Level::xz("rocks", graph, 16.0).generation_radius(30.0).halo(3.0);
    let level = level.bind("scatter.boundsMin", Bind::halo_min());
    let level = level.bind("scatter.boundsMax", Bind::halo_max());
    match [before, after].concat().contains(&OWN) {
        true => level.bind("own.boundsMin", Bind::min()).bind("own.boundsMax", Bind::max()),
        false => level,
    }
}

fn cells(blueprint: &Blueprint) -> Vec<Cooked> {
    let (engine, level) = (engine(2), blueprint.levels().last().unwrap());
    let mut cells = CellSet::new(&engine, blueprint);
    cells.cook((0..25).map(|it| (level.index(), [it / 5 - 2, it % 5 - 2].into()))).unwrap();
    cells.of(level).values().cloned().collect()
}

fn warnings(blueprint: &Blueprint) -> Vec<String> {
    blueprint.seams().iter().flat_map(|it| &it.warnings).map(ToString::to_string).collect()
}

#[track_caller]
fn assert_same_as_whole(cropped: &Blueprint, what: &str) {
    assert_eq!(warnings(cropped), [""; 0], "{what}");
    let whole = cropped.without_reaches(cropped.levels().last().unwrap()).unwrap();
    for (cell, (found, expected)) in cells(cropped).iter().zip(cells(&whole)).enumerate() {
        assert_eq!(found.digest(), expected.digest(), "{what}, cell {cell}");
        let is_new = |warning: &&Warning| !expected.warnings().contains(warning);
        assert_eq!(found.warnings().iter().find(is_new), None, "{what}, cell {cell}");
    }
}

const NEAREST: (&str, &str) = (
    "look:sampleNearestPath",
    r#""maxDistance": 5, "arcAttr": "arc", "sideAttr": "side", "tangentAttr": "way", "attributes": ["width", "name"]"#,
);
const PRESS: (&str, &str) = ("look:pressGround", r#""width": "@width", "shoulder": 3"#);
const INSIDE: (&str, &str) = ("look:samplePolygon", r#""maxDistance": 5, "attributes": ["name"]"#);

#[test]
fn a_search_gives_the_same_bytes_from_a_part_as_from_the_whole() {
    let pads = ("look:pressGround", r#""width": 2, "margin": 1, "shoulder": 3, "closedAs": "pad""#);
    for round in 0..rounds() {
        let roads = Bind::items([lines(&Dice(round).shapes(12), &[])]);
        let (whole_loops, cut_loops) = (roads.clone().reach(5.0), roads.reach_cutting_loops(5.0));
        let cases = [NEAREST, PRESS, INSIDE, pads].map(|look| (look, &whole_loops));
        for (look, bind) in cases.into_iter().chain([(NEAREST, &cut_loops), (PRESS, &cut_loops)]) {
            let level = searching(&[], look, &[OWN], &[]).bind("roads.items", bind.clone());
            assert_same_as_whole(&blueprint([level]), &format!("round {round}, {}", look.0));
        }
    }
}

fn road() -> Item {
    let corners = (-20..20).map(|step| Vec3::new(203.0, 0.0, step as f32 * 2.0));
    lines(&[corners.collect()], &[])
}

#[test]
fn only_a_level_that_reads_arcs_is_handed_them() {
    let keeps_arcs = |look| {
        let bind = Bind::items([road()]).reach(5.0);
        let blueprint = blueprint([searching(&[], look, &[OWN], &[]).bind("roads.items", bind)]);
        let graph = blueprint.cell_graph(&engine(1), "rocks", [12, 0]).unwrap();
        let crate::Param::Items(items) = graph.get("roads.items").unwrap() else { panic!() };
        items[0].as_geometry().unwrap().planar()[Domain::Primitive].get("runArc").is_some()
    };
    assert_eq!([NEAREST, PRESS].map(keeps_arcs), [true, false]);
}

#[test]
fn the_need_counts_the_halo_the_moves_and_the_search() {
    let shift = ("shift:transformPoints", r#""translate": [1, 0, 0]"#);
    let cases: [(Nodes, (&str, &str), Nodes, f64); 7] = [
        (&[], NEAREST, &[OWN], 5.0),
        (&[OWN, shift], INSIDE, &[], 6.0),
        (&[], NEAREST, &[shift, OWN], 6.0),
        (&[], INSIDE, &[CROWD, OWN], 7.0),
        (&[], NEAREST, &[], 8.0),
        (&[OWN], PRESS, &[], 4.5),
        (&[OWN], ("look:sampleNearestPoint", r#""maxDistance": 9"#), &[], 9.0),
    ];
    for (before, look, after, needed) in cases {
        let about_reach = |reach| {
            let bind = Bind::items([road()]).reach(reach);
            let level = searching(before, look, after, &[]).bind("roads.items", bind);
            Vec::from_iter(
                warnings(&blueprint([level])).into_iter().filter(|it| it.contains("reach")),
            )
        };
        let expected = format!(
            "node \"look\" depends on input \"roads\" up to {needed} outside the cell, past its reach; \
             raise the reach from 4 to {needed}"
        );
        assert_eq!([about_reach(4.0), about_reach(needed)], [vec![expected], vec![]]);
    }
}

#[test]
fn what_no_reach_repairs_is_warned_about() {
    let cases: [((&str, &str), Nodes, &str); 7] = [
        (NEAREST, &[("smooth:pathSmooth", "")], r#""smooth" depends on all of input "roads""#),
        (NEAREST, &[("even:pathResample", "")], r#""even" depends on all of input "roads""#),
        (NEAREST, &[("lift:transformPoints", "translate=2")], "moved after they were cut"),
        (PRESS, &[("some:filterPrimitivesByBounds", "")], r#""some" takes each polyline"#),
        (("look:sampleNearestPath", ""), &[], "has no bound on how far it looks into input"),
        (
            ("look:sampleNearestPoint", r#""maxDistance": 1, "indexAttr": "k""#),
            &[],
            "in its indexAttr",
        ),
        (INSIDE, &[], "for areas, but they are cut"),
    ];
    for (look, treated, expected) in cases {
        let bind = Bind::items([road()]).reach_cutting_loops(50.0);
        let level = searching(&[], look, &[OWN], treated).bind("roads.items", bind);
        let found = warnings(&blueprint([level]));
        assert!(found.len() == 1 && found[0].contains(expected), "{expected}: {found:?}");
    }
}

#[test]
fn a_width_that_only_cooked_data_shows_is_told_by_the_cells_that_it_harms() {
    let road = lines(&[vec![Vec3::new(20.0, 1.0, 8.0), Vec3::new(20.0, 1.0, 9.0)]], &[]);
    let plan = Level::unbounded("plan", chain(&[("in:dataInput", "")]));
    let (plan, handed) =
        (plan.bind("in.items", Bind::items([road.clone()])), Bind::parent("points"));
    for bind in [handed, Bind::supply(move |_| Ok(vec![road.clone()]))] {
        let world = |reach| {
            let level = searching(&[], PRESS, &[OWN], &[]);
            blueprint([plan.clone(), level.bind("roads.items", bind.clone().reach(reach))])
        };
        assert_same_as_whole(&world(4.5), "enough");
        assert_eq!(warnings(&world(3.5)), [""; 0]);
        assert!(warnings(&world(2.0))[0].ends_with("from 2 to 3"));
        let found = Vec::from_iter(cells(&world(3.5)).iter().flat_map(|it| it.warnings().to_vec()));
        assert!(found.len() == 1 && found[0].code() == "short-reach", "{found:?}");
        assert_eq!(found[0].fix(), "raise the reach from 3.5 to 4.5");
    }
}

#[test]
fn a_verifier_finds_a_short_reach_far_from_the_origin() {
    let outcome = |reach| {
        let bind = Bind::items([road()]).reach(reach);
        let look = ("look:sampleNearestPath", r#""maxDistance": 7"#);
        let level = searching(&[], look, &[OWN], &[]).bind("roads.items", bind);
        let checks = Verifier::new(&engine(2)).backend(Backend::Cpu).world(&blueprint([level]));
        checks.unwrap().into_iter().find(|it| it.kind == CheckKind::Reach).unwrap().outcome
    };
    assert!(matches!(outcome(7.0), Outcome::Passed(_)));
    assert!(
        matches!(outcome(4.0), Outcome::Failed(it) if it.attribute.as_deref() == Some("pathDist"))
    );
}

#[test]
fn a_part_that_is_an_output_is_neither_stacked_nor_compared_with_the_whole() {
    let level = Level::xz("roads", chain(&[("in:dataInput", "")]), 16.0).generation_radius(9.0);
    let world = blueprint([level.bind("in.items", Bind::items([road()]).reach(0.0))]);
    assert!(world.warnings().is_empty() && warnings(&world).is_empty(), "{:?}", world.warnings());
    let checks = Verifier::new(&engine(2)).backend(Backend::Cpu).world(&world).unwrap();
    assert!(checks.iter().all(|check| check.mismatch().is_none()));
}

/// A level of things with ids, which `rows` of an op, an id, x and z, and an `age` edit.
fn edited(rows: &[(&str, String, [f32; 2], f32)]) -> Blueprint {
    let edit = ("edit:applyEdits", r#""inheritDistance": 0"#);
    let mut graph = chain(&[SCATTER, ("name:assignId", ""), edit]);
    graph.add_node("table", "dataInput").unwrap();
    graph.connect(("table", "out"), ("edit", "edits")).unwrap();
    let table = Geometry::builder(rows.iter().map(|&(_, _, [x, z], _)| Vec3::new(x, f32::NAN, z)))
        .text_attribute(Domain::Point, "op", rows.iter().map(|row| row.0))
        .text_attribute(Domain::Point, "id", rows.iter().map(|row| &row.1))
        .attribute(Domain::Point, "age", rows.iter().map(|row| row.3));
    let level = Level::xz("trees", graph, 16.0).generation_radius(12.0).halo(0.0);
    let level = level.bind("table.items", Bind::items([table.build().unwrap()]).reach(0.0));
    let corners = ["scatter", "edit"].into_iter().fold(level, |level, node| {
        let level = level.bind(format!("{node}.boundsMin"), Bind::min());
        level.bind(format!("{node}.boundsMax"), Bind::max())
    });
    blueprint([corners])
}

#[test]
fn each_cell_gets_the_edits_of_the_things_that_are_or_were_in_it() {
    let before = cells(&edited(&[]));
    let thing = |cell: usize| {
        let points = before[cell].geometry("points").unwrap().points();
        let at: Vec3 = points.iter("P").unwrap().next().unwrap();
        (points.ids().unwrap().next().unwrap().to_string(), [at.x, at.z])
    };
    let (none, nowhere) = (f32::NAN, [f32::NAN; 2]);
    let mut rows = vec![
        ("remove", thing(0).0, thing(0).1, none),
        ("remove", thing(1).0, nowhere, none),
        ("move", thing(2).0, [30.0, 30.0], none),
        ("replace", thing(3).0, thing(3).1, 7.0),
        ("move", thing(3).0, [20.0, -20.0], none),
        ("replace", thing(3).0, nowhere, 8.0),
        ("add", String::new(), [1.0, 1.0], none),
        ("add", String::new(), [1.0, 1.0], none),
    ];
    assert_same_as_whole(&edited(&rows), "edits");
    let graph = edited(&rows).cell_graph(&engine(1), "trees", [9, 9]).unwrap();
    let crate::Param::Items(items) = graph.get("table.items").unwrap() else { panic!() };
    assert_eq!(items[0].as_geometry().unwrap().points().len(), 2);

    rows.push(("remove", "id_0000000000000001".into(), [5.0, 5.0], none));
    let found = Vec::from_iter(cells(&edited(&rows)).iter().flat_map(|it| it.warnings().to_vec()));
    assert!(found.len() == 1 && found[0].message().contains("row 9 "), "{found:?}");
}

#[test]
#[cfg(feature = "io")]
fn a_bake_hears_of_each_unmatched_edit_once() {
    use crate::world::{Basis, CellCooker};
    let row = |id: u8, place| ("remove", format!("id_{id:016x}"), [place; 2], f32::NAN);
    let (world, cancel) = (edited(&[row(1, 5.0), row(2, f32::NAN)]), crate::Cancel::new());
    let cooker = CellCooker::prepare(&engine(1), &world, Basis::new(&world, 0).into(), &cancel);
    let cooker = cooker.unwrap().leaving_tallies();
    let cells = [0, 1].map(|x| cooker.cook([x, 0].into(), &[], &cancel).unwrap());
    let all = crate::warning::Warnings::distinct(cells.iter().flat_map(Cooked::warnings));
    let found = Vec::from_iter(all.into_iter().filter_map(Warning::verdict_of_bake));
    let names = |row: &str| found.iter().filter(|it| it.message().contains(row)).count();
    assert_eq!([found.len(), names("row 1 "), names("row 2 ")], [2, 1, 1], "{found:?}");
}

#[test]
fn a_tile_needs_its_margin_and_the_probes_of_its_normals() {
    let body = r#"{"formatVersion": 1, "seed": 1,
        "nodes": [{"id": "press", "type": "pressGround", "params": {"width": 4, "shoulder": 1}}],
        "connections": []}"#;
    let graph = Graph::from_json(&format!(
        r#"{{"formatVersion": 1, "seed": 1, "nodes": [
            {{"id": "tile", "type": "terrainTile"}}, {{"id": "roads", "type": "dataInput"}},
            {{"id": "ground", "type": "withNormals", "params": {{"normalStep": 0.5}}, "subgraph": {{"graph": {body},
                "inputs": [{{"name": "in", "node": "press", "pin": "in"}}, {{"name": "roads", "node": "press", "pin": "source"}}],
                "outputs": [{{"name": "out", "node": "press", "pin": "out"}}]}}}}],
            "connections": [{{"from": ["tile", "out"], "to": ["ground", "in"]}}, {{"from": ["roads", "out"], "to": ["ground", "roads"]}}],
            "outputs": [{{"id": "ground", "pin": "out", "name": "ground"}}]}}"#
    ));
    let level = Level::xz("tiles", graph.unwrap(), 16.0).generation_radius(9.0);
    let level = level.bind("tile.boundsMin", Bind::min()).bind("tile.boundsMax", Bind::max());
    let found = warnings(&blueprint([level.bind("roads.items", Bind::items([road()]).reach(6.0))]));
    assert!(found.len() == 1 && found[0].starts_with(r#"node "ground/press""#), "{found:?}");
    assert!(found[0].ends_with("from 6 to 6.5"), "{found:?}");
}

fn raised(cooked: &Cooked) -> Vec<String> {
    cooked.warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn every_cell_and_its_graph_tell_once_of_a_reach_that_the_graph_looks_past() {
    let bind = Bind::items([road()]).reach(4.0);
    let world = blueprint([searching(&[], NEAREST, &[OWN], &[]).bind("roads.items", bind)]);
    let (engine, expected) = (engine(1), format!("{} [short-reach]", warnings(&world)[0]));
    let graph = world.cell_graph(&engine, "rocks", [12, 0]).unwrap();
    for cooked in cells(&world).iter().chain([&engine.cook(&graph).unwrap()]) {
        let found = raised(cooked);
        assert!(found.len() == 1 && found[0].ends_with(&expected), "{found:?}");
    }
    assert!(engine.cook(&graph.probe("scatter", None).unwrap()).unwrap().warnings().is_empty());
    assert!(world.warnings().is_empty(), "{:?}", world.warnings());
}

/// What is said of a reach of 5, for a chain whose `look` nodes search the road.
fn about_chain(nodes: Nodes, binds: &[(&str, Bind)]) -> Vec<String> {
    let mut graph = chain(nodes);
    graph.add_node("roads", "dataInput").unwrap();
    for (node, _) in nodes.iter().filter(|it| it.0.starts_with("look")) {
        graph.connect(("roads", "out"), (node.split_once(':').unwrap().0, "source")).unwrap();
    }
    let level = Level::xz("rocks", graph, 16.0).generation_radius(9.0);
    let level = binds.iter().fold(level, |level, (address, it)| level.bind(*address, it.clone()));
    warnings(&blueprint([level.bind("roads.items", Bind::items([road()]).reach(5.0))]))
}

#[test]
fn a_corner_that_is_only_read_leaves_the_points_where_they_were() {
    let jitter = ("jitter:jitterPoints", r#""amount": [10, 0, 10]"#);
    let note = (
        "note:setAttribute",
        r#""name": "offset", "tupleSize": 3, "value": "@P - param('corner', {value: [0, 0, 0]})""#,
    );
    let binds = [
        ("scatter.boundsMin", Bind::min()),
        ("scatter.boundsMax", Bind::max()),
        ("note.value.corner", Bind::min()),
    ];
    let found = about_chain(&[SCATTER, jitter, note, NEAREST], &binds);
    assert!(found.len() == 1 && found[0].ends_with("from 5 to 15"), "{found:?}");
}

#[test]
fn a_shape_that_is_put_in_its_cell_needs_its_overhang() {
    let cases = [
        (8, "move.translate", Bind::min(), None),
        (0, "move.translate", Bind::min(), Some("from 5 to 13")),
        (-8, "move.translate", Bind::max(), None),
        (0, "tile.center", Bind::min(), Some("from 5 to 13")),
    ];
    for (middle, address, bind, expected) in cases {
        let tile = format!(r#""size": [16, 0, 16], "center": [{middle}, 0, {middle}]"#);
        let nodes = [("tile:meshPrimitive", &*tile), ("move:transformPoints", ""), NEAREST];
        let found = about_chain(&nodes, &[(address, bind)]);
        let fixes = Vec::from_iter(found.iter().map(|it| it.rsplit("reach ").next().unwrap()));
        assert_eq!(fixes, expected.as_slice(), "{middle}, {address}");
    }
}

#[test]
fn only_the_widest_need_of_an_input_is_named() {
    let binds = [("scatter.boundsMin", Bind::min()), ("scatter.boundsMax", Bind::max())];
    let near = ("look1:sampleNearestPath", r#""maxDistance": 6"#);
    let far = ("look2:sampleNearestPath", r#""maxDistance": 9"#);
    let found = about_chain(&[SCATTER, near, far], &binds);
    assert!(found.len() == 1 && found[0].ends_with("from 5 to 9"), "{found:?}");

    let turn = ("turn:transformPoints", r#""rotateEuler": [0, 9, 0]"#);
    let found = about_chain(&[SCATTER, turn, near, far], &binds);
    assert!(found.len() == 1 && found[0].starts_with(r#"node "look1""#), "{found:?}");
    assert!(found[0].contains(r#"after node "turn" moves"#), "{found:?}");
}

#[test]
fn a_refusal_names_a_short_reach_as_its_likely_cause() {
    let posts = Geometry::builder([Vec3::new(8.0, 0.0, 8.0), Vec3::new(99.0, 0.0, 8.0)]);
    let bind = Bind::items([posts.build().unwrap()]).reach(5.0);
    let level = searching(&[], NEAREST, &[OWN], &[("join:pointsToPath", "")]);
    let (world, engine) = (blueprint([level.bind("roads.items", bind)]), engine(1));
    let graph = world.cell_graph(&engine, "rocks", [0, 0]).unwrap();
    let of_cell = CellSet::new(&engine, &world).cook([(0, [0, 0].into())]).unwrap_err();
    for error in [of_cell, engine.cook(&graph).unwrap_err()] {
        let cause = r#"likely cause: node "join" depends on all of input "roads""#;
        assert!(error.to_string().contains(cause), "{error}");
    }
}
