//! Normals that follow a transform, and the warnings for those that do not.

use glam::{Quat, Vec3};
use serde_json::{Value as Json, json};

use super::chain;
use crate::nodes::trial::Trial;
use crate::{Domain, Engine, Geometry, Graph, Item, Param};

const BUMPS: &str = "vec(0, sin(@P.x), 0)";

fn plane() -> Json {
    json!(["mesh", "meshPrimitive", { "size": [8, 0, 8], "subdivisions": [8, 1, 8], "normals": true }])
}

fn transform(id: &str, params: Json) -> Json {
    json!([id, "transformPoints", params])
}

fn reader() -> Json {
    json!(["read", "setAttribute", { "name": "level", "value": "@normal.y" }])
}

/// Each stale normal's reader and cause, which must not depend on how the graph is cooked.
fn warned(graph: &Graph) -> Vec<String> {
    let engine = Engine::builder().threads(1).build();
    let (cooked, mut session) = (engine.cook(graph).unwrap(), engine.session(graph.clone()));
    let others = [
        engine.clone().unfused().cook(graph),
        Engine::builder().threads(3).build().cook(graph),
        session.cook(),
        session.cook(),
    ];
    for other in others.map(Result::unwrap) {
        assert_eq!((other.digest(), other.warnings()), (cooked.digest(), cooked.warnings()));
    }
    assert_eq!(engine.pipeline_reruns(), 0);
    assert!(cooked.warnings().iter().all(|it| it.code() == "stale-normal"));
    cooked.warnings().iter().map(|it| it.message().to_owned()).collect()
}

/// The same for a chain that ends by reading them.
fn warned_after(steps: &[Json]) -> Vec<String> {
    warned(&chain(steps.iter().cloned().chain([reader()]).collect(), &["read.out"]))
}

#[test]
fn props_stand_square_on_a_turned_terrain_once_its_normals_turn_too() {
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 40.0], [40.0, 20.0, 0.0]].map(Vec3::from);
    let slope = Geometry::builder(corners).polygons([[0, 1, 2]]);
    let slope =
        slope.attribute(Domain::Point, "normal", [Vec3::new(-1.0, 2.0, 0.0).normalize(); 3]);
    let nodes = json!([
        ["mesh", "dataInput", {}],
        transform("turn", json!({ "rotateEuler": [0, 90, 0] })),
        ["spots", "surfaceSample", {}],
        transform("lift", json!({ "translate": [0, 1, 0] })),
    ]);
    let mut graph = chain(nodes, &[]);
    graph.set("mesh.items", Item::from(slope.build().unwrap())).unwrap();
    graph.add_primitive("align", "place/align-to-surface").unwrap();
    graph.connect(("lift", "out"), ("align", "points")).unwrap();
    graph.connect(("turn", "out"), ("align", "surface")).unwrap();
    graph.add_output("props", ("align", "out")).unwrap();
    let [warning] = &warned(&graph)[..] else { panic!("{:?}", warned(&graph)) };
    assert!(warning.contains(r#"37 degrees off, as node "turn" moved"#), "{warning}");

    graph.set("turn.rotateAttrs", Param::Texts(vec!["normal".into()])).unwrap();
    assert_eq!(warned(&graph), [""; 0]);
    let cooked = Engine::new().cook(&graph).unwrap();
    for rot in cooked.geometry("props").unwrap().points().iter::<Quat>("rot").unwrap() {
        assert!((rot * Vec3::Y).abs_diff_eq(Vec3::new(0.0, 2.0, 1.0).normalize(), 1e-5));
    }
}

#[test]
fn normals_stay_square_to_a_stretched_face_and_tangents_stay_in_it() {
    let corners = [Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0];
    let (edge, normal) = (corners[1] - corners[0], Vec3::new(6.0, 3.0, 2.0));
    let face = Geometry::builder(corners)
        .polygons([[0, 1, 2]])
        .attribute(Domain::Point, "tangent", [edge, edge, Vec3::ZERO])
        .attribute(Domain::Point, "normal", [normal; 3])
        .attribute(Domain::Vertex, "normal", [normal; 3])
        .attribute(Domain::Primitive, "normal", [normal]);
    let trial = Trial::of("transformPoints").input("in", face.build().unwrap());
    let listing = |names: &[&str]| {
        trial
            .clone()
            .param("rotateAttrs", Param::Texts(names.iter().map(|&it| it.into()).collect()))
    };
    let trial = listing(&["normal", "tangent"]).param("rotateEuler", [20.0, 70.0, -35.0]);
    for scale in [[1.0, 1.0, 1.0], [3.0, 0.5, 2.0], [-2.0, 1.0, 4.0], [1.0, 0.0, 2.0]] {
        let moved = trial.clone().param("scale", scale).geometry();
        let values =
            |domain, name| Vec::<Vec3>::from_iter(moved.attributes(domain).iter(name).unwrap());
        let [a, b, c] = values(Domain::Point, "P")[..] else { panic!() };
        let outward = (b - a).cross(c - a).normalize() * f64::signum(scale[0]) as f32;
        for domain in [Domain::Point, Domain::Vertex, Domain::Primitive] {
            assert!(values(domain, "normal")[0].abs_diff_eq(outward, 1e-5), "{scale:?} {domain}");
        }
        let tangents = values(Domain::Point, "tangent");
        assert!(tangents[0].abs_diff_eq((b - a).normalize() * edge.length(), 1e-5));
        assert_eq!(tangents[2], Vec3::ZERO);
    }
    assert!(trial.field("scale", "@P").refusal().contains("promote it to the points"));
    assert!(listing(&["up"]).refusal().contains("not on the points"));
    assert!(listing(&["P"]).refusal().contains("not a direction"));
}

#[test]
fn each_move_that_leaves_normals_behind_is_named_where_they_are_read() {
    for mover in [
        transform("move", json!({ "rotateEuler": [30, 0, 0] })),
        transform("move", json!({ "rotateEuler": [180, 0, 0] })),
        transform("move", json!({ "translate": BUMPS, "rotateAttrs": ["normal"] })),
        json!(["move", "setAttribute", { "name": "P", "tupleSize": 3, "value": format!("@P + {BUMPS}") }]),
        json!(["move", "jitterPoints", { "amount": [0, 0.5, 0] }]),
        json!(["move", "projectToPlane", { "normal": [1, 2, 0] }]),
    ] {
        let between = json!(["merge", "mergePrimitives", {}]);
        for steps in [vec![plane(), mover.clone()], vec![plane(), mover.clone(), between]] {
            let [warning] = &warned_after(&steps)[..] else { panic!("{steps:?}") };
            assert!(warning.starts_with(r#"node "read""#) && warning.contains(r#""move" moved"#));
        }
        for mend in [
            json!(["mend", "smoothNormals", {}]),
            json!(["mend", "setAttribute", { "name": "normal", "tupleSize": 3, "value": "0 - @normal" }]),
        ] {
            assert_eq!(warned_after(&[plane(), mover.clone(), mend]), [""; 0]);
        }
    }
}

#[test]
fn harmless_moves_raise_no_alarm() {
    let drum = json!(["mesh", "meshPrimitive", { "shape": "cylinder", "normals": true }]);
    let turn = |id, degrees| transform(id, json!({ "rotateEuler": degrees }));
    let layer = |id| transform(id, json!({ "translate": "@normal * sin(@P.x)" }));
    for steps in [
        vec![
            drum.clone(),
            transform("move", json!({ "translate": [1, 2, 3], "scale": [2, 2, 2] })),
        ],
        vec![drum.clone(), json!(["move", "jitterPoints", { "amount": [0.001, 0.001, 0.001] }])],
        vec![drum, turn("there", [0, 0, 40]), turn("back", [0, 0, -40])],
        vec![plane(), turn("move", [0, 40, 0])],
        vec![plane(), transform("move", json!({ "scale": [-3, 1, 2] }))],
        vec![plane(), json!(["move", "jitterPoints", { "amount": [0.2, 0, 0.2] }])],
        vec![plane(), layer("broad"), layer("fine"), json!(["mend", "smoothNormals", {}])],
        vec![
            plane(),
            turn("move", [40, 0, 0]),
            json!(["spots", "surfaceSample", { "densityField": "@normal.y" }]),
        ],
    ] {
        assert_eq!(warned_after(&steps), [""; 0], "{steps:?}");
    }
}

#[test]
fn a_small_turn_of_a_coarse_smooth_mesh_is_found() {
    let cube = json!(["mesh", "meshPrimitive", { "shape": "box" }]);
    let smooth = json!(["smooth", "smoothNormals", { "angle": 180 }]);
    let moved = |params| warned_after(&[cube.clone(), smooth.clone(), transform("move", params)]);
    assert_eq!(moved(json!({ "rotateEuler": [0, 25, 0] })).len(), 1);
    assert_eq!(moved(json!({ "scale": [1, 1.05, 1] })).len(), 0);
}

#[test]
fn for_bare_points_only_a_turn_that_would_change_them_counts() {
    let thin = json!(["thin", "filterByExpression", { "predicate": "randomField() < 0.5" }]);
    let spots = json!(["spots", "surfaceSample", {}]);
    for (params, warnings) in [
        (json!({ "translate": BUMPS, "scale": [1, 2, 3] }), 0),
        (json!({ "rotateEuler": "vec(0, randomField() * 360, 0)" }), 0),
        (json!({ "rotateEuler": "vec(randomField() * 360, 0, 0)" }), 1),
        (json!({ "rotateEuler": [0, 0, 30] }), 1),
        (json!({ "rotateEuler": [0, 0, 30], "rotateAttrs": ["normal"] }), 0),
    ] {
        let steps = [plane(), spots.clone(), transform("move", params), thin.clone()];
        assert_eq!(warned_after(&steps).len(), warnings, "{steps:?}");
    }
}

#[test]
fn copies_that_turn_leave_their_normals_behind() {
    for (degrees, listed, warnings) in
        [([50, 0, 0], json!([]), 1), ([0, 50, 0], json!([]), 0), ([50, 0, 0], json!(["normal"]), 0)]
    {
        for topology in ["keep", "drop"] {
            let sites = json!(["sites", "pointScatterInBounds", {}]);
            let turn = transform("turn", json!({ "rotateEuler": degrees }));
            let mut document = super::chain_document(json!([sites, turn]));
            let copy =
                json!(["copy", "copyToPoints", { "topology": topology, "rotateAttrs": listed }]);
            for more in [json!([plane()]), json!([copy, reader()])].map(super::chain_document) {
                for list in ["nodes", "connections"] {
                    document[list]
                        .as_array_mut()
                        .unwrap()
                        .extend_from_slice(more[list].as_array().unwrap());
                }
            }
            let mut graph = Graph::from_json(&document.to_string()).unwrap();
            graph.connect(("mesh", "out"), ("copy", "source")).unwrap();
            graph.connect(("turn", "out"), ("copy", "target")).unwrap();
            graph.add_output("out", ("read", "out")).unwrap();
            assert_eq!(warned(&graph).len(), warnings, "{degrees:?} {listed} {topology}");
        }
    }
}

/// The count of warnings for a node that is given turned normals on `in`, and others on `pin`.
fn warned_with_unturned(source: &[Json], node: Json, pin: &str) -> usize {
    let turn = transform("turn", json!({ "rotateEuler": [90, 0, 0] }));
    let steps = source.iter().cloned().chain([turn, node, reader()]);
    let mut graph = chain(steps.collect(), &["read.out"]);
    graph.connect((source[source.len() - 1][0].as_str().unwrap(), "out"), ("both", pin)).unwrap();
    warned(&graph).len()
}

#[test]
fn normals_that_are_all_overwritten_are_fresh() {
    let spots = [plane(), json!(["spots", "surfaceSample", {}])];
    for (reach, warnings) in [(100.0, 0), (1.0, 1)] {
        let params = json!({ "attribute": "normal", "maxDistance": reach });
        let sampler = json!(["both", "sampleNearestPoint", params]);
        assert_eq!(warned_with_unturned(&spots, sampler, "source"), warnings);
    }
}

#[test]
fn one_parts_turn_is_held_against_a_merge_only_if_it_has_faces() {
    let spots = [plane(), json!(["spots", "surfaceSample", {}])];
    let merge = |name| json!(["both", name, {}]);
    for name in ["mergePoints", "mergePrimitives"] {
        assert_eq!(warned_with_unturned(&spots, merge(name), "in"), 0);
    }
    assert_eq!(warned_with_unturned(&[plane()], merge("mergePrimitives"), "in"), 1);
}

#[cfg(feature = "io")]
mod files {
    use super::*;
    use crate::bake::{Bake, Region};
    use crate::io::{Exporter, Format};
    use crate::world::{Bind, Blueprint, Level};

    #[test]
    fn every_format_warns_of_the_stale_normals_that_it_holds() {
        let nodes = json!([plane(), transform("bump", json!({ "translate": BUMPS }))]);
        let mut graph = chain(nodes, &["bump.out"]);
        let warnings = |graph: &Graph, format| {
            let cooked = Engine::new().cook(graph).unwrap();
            Exporter::new().warnings(&cooked, format)
        };
        for &format in Format::ALL {
            let [warning] = &warnings(&graph, format)[..] else { panic!("{format}") };
            assert!(warning.code() == "stale-normal" && warning.message().contains("bump.out"));
        }
        let cooked = Engine::new().cook(&graph).unwrap();
        let of_raster = |name: &str| {
            Exporter::new().raster(name.parse().unwrap()).warnings(&cooked, Format::Exr).len()
        };
        assert_eq!(["height", "normal", "normal_y"].map(of_raster), [0, 1, 1]);
        graph.add_output("flat", ("mesh", "out")).unwrap();
        graph.set_asset_output("bump.out", true).unwrap();
        assert_eq!([Format::Glb, Format::Obj].map(|it| warnings(&graph, it).len()), [1, 0]);
    }

    /// The codes that a bake of four tiles gives, each a `mesh` that is raised by a field.
    fn baked(mesh: Json, raise: &str, format: Format) -> Vec<String> {
        let nodes = json!([
            ["mesh", "meshPrimitive", mesh],
            transform("place", json!({})),
            transform("raise", json!({ "translate": raise })),
        ]);
        let level = Level::xz("land", chain(nodes, &["raise.out"]), 8.0).generation_radius(8.0);
        let world = Blueprint::new(1, [level.bind("place.translate", Bind::min())]).unwrap();
        let bake = Bake::new(&world, Region::xz([0.0; 2], [16.0; 2]).unwrap()).format(format);
        let (engine, folder) = (Engine::new(), tempfile::tempdir().unwrap());
        let warnings = bake.run(&engine, folder.path()).unwrap().warnings().to_vec();
        assert_eq!(warnings, bake.check(&engine).unwrap());
        warnings.iter().map(|it| it.code().to_owned()).collect()
    }

    #[test]
    fn a_bake_warns_once_of_tiles_that_would_shade_apart() {
        let tile = |shape, side: f64, normals| {
            json!({
                "shape": shape, "size": [side, side, side], "center": [4, 0, 4],
                "subdivisions": [4, 4, 4], "normals": normals,
            })
        };
        for format in [Format::Glb, Format::Usda, Format::Obj] {
            assert_eq!(baked(tile("plane", 8.0, false), BUMPS, format), ["tile-normals"]);
        }
        assert_eq!(baked(tile("plane", 8.0, true), BUMPS, Format::Csv), ["stale-normal"]);
        for (mesh, raise, format) in [
            (tile("plane", 8.0, false), BUMPS, Format::Csv),
            (tile("plane", 8.0, false), "vec(0, @P.x, 0)", Format::Glb),
            (tile("plane", 6.0, false), BUMPS, Format::Glb),
            (tile("box", 8.0, false), BUMPS, Format::Glb),
        ] {
            assert_eq!(baked(mesh.clone(), raise, format), [""; 0], "{mesh} {raise} {format}");
        }
    }
}
