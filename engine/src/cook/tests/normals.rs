//! `withNormals`.

use glam::{Vec3, vec3};
use serde_json::{Value as Json, json};

use super::chain;
use super::wrappers::{payload, wrapped};
use crate::nodes::trial::Trial;
use crate::world::{Bind, Blueprint, Level};
use crate::{Cooked, Engine, Geometry, Graph, Item};

fn through(nodes: Json, surface: Geometry) -> crate::Result<Cooked> {
    let (body, step) = (payload(nodes, "in", "out"), json!({ "normalStep": 0.01 }));
    let graph = wrapped("withNormals", step, body, vec![Item::from(surface)], &["w.out"]);
    let [one, three] =
        [1, 3].map(|threads| Engine::builder().threads(threads).build().cook(&graph));
    assert_eq!(one.as_ref().map(Cooked::digest), three.as_ref().map(Cooked::digest));
    one
}

fn places_and_normals(cooked: &Cooked, output: &str) -> Vec<(Vec3, Vec3)> {
    let points = cooked.geometry(output).unwrap().points();
    points.iter("P").unwrap().zip(points.iter("normal").unwrap()).collect()
}

fn grid() -> Geometry {
    Trial::of("terrainTile").param("boundsMax", [12, 0, 12]).geometry()
}

#[test]
fn normals_are_those_of_the_surface_that_the_body_makes_of_a_mesh_or_of_bare_points() {
    let hills = json!([
        ["waves", "transformPoints", { "translate": "vec(0, sin(@P.x) * 2, 0)" }],
        ["ramp", "transformPoints", { "translate": "vec(0, @P.z * @P.z / 8, 0)" }],
    ]);
    let scatter = Trial::of("pointScatterInBounds").param("boundsMax", [12, 3, 12]).geometry();
    for surface in [grid(), scatter] {
        let cooked = through(hills.clone(), surface).unwrap();
        assert_eq!(cooked.warnings(), []);
        for (place, normal) in places_and_normals(&cooked, "w.out") {
            let slope = 2.0 * libm::cosf(place.x);
            let right = vec3(-slope, 1.0, -place.z / 4.0).normalize();
            assert!(normal.distance(right) < 1e-3, "{normal} at {place}");
        }
    }
}

#[test]
fn normals_follow_a_turn_and_a_stretch_whichever_way_the_faces_look() {
    let turn =
        json!([["turn", "transformPoints", { "rotateEuler": [20, 70, 5], "scale": [1, 3, 0.5] }]]);
    for has_normals in [true, false] {
        let drum = Trial::of("meshPrimitive").param("shape", "box").param("normals", has_normals);
        let cooked = through(turn.clone(), drum.geometry()).unwrap();
        let points = places_and_normals(&cooked, "w.out");
        for face in cooked.geometry("w.out").unwrap().primitives() {
            let [a, b, c] = [0, 1, 2].map(|corner| points[face[corner] as usize]);
            assert!(a.1.distance((b.0 - a.0).cross(c.0 - a.0).normalize()) < 1e-3);
        }
    }
}

#[test]
fn two_cells_give_their_border_the_same_normals_and_a_subgraphs_heights() {
    let mut graph = chain(json!([["tile", "terrainTile", {}]]), &[]);
    graph.add_primitive("hills", "transform/displace-by-noise").unwrap();
    graph.connect(("tile", "out"), ("hills", "in")).unwrap();
    graph.add_output("ground", ("hills", "out")).unwrap();
    let places = |graph: &Graph| {
        let cooked = Engine::new().cook(graph).unwrap();
        Vec::<Vec3>::from_iter(cooked.geometry("ground").unwrap().points().iter("P").unwrap())
    };
    let before = places(&graph);
    graph.derive_normals("hills").unwrap();
    let graph = Graph::from_json(&graph.to_json().unwrap()).unwrap();
    assert_eq!(places(&graph), before);
    assert!(graph.to_portable_json().unwrap_err().to_string().contains("is a withNormals"));

    let level = Level::xz("land", graph, 32.0).generation_radius(32.0).halo(0.0);
    let level = level.bind("tile.boundsMin", Bind::min()).bind("tile.boundsMax", Bind::max());
    let world = Blueprint::new(1, [level]).unwrap();
    assert_eq!(world.seams()[0].warnings, []);
    let [west, east] = [-1, 0].map(|x| {
        let cell = world.cell_graph(&Engine::new(), "land", [x, 0]).unwrap();
        let mut points = places_and_normals(&Engine::new().cook(&cell).unwrap(), "ground");
        points.retain(|(place, _)| place.x == 0.0);
        points
    });
    assert_eq!((west.len(), &west), (17, &east));
    assert!(west.iter().all(|(_, normal)| *normal != Vec3::Y));
}

#[test]
fn a_body_that_makes_no_smooth_surface_of_the_same_points_is_reported() {
    let jitter = json!([["shake", "jitterPoints", { "amount": [0, 5, 0] }]]);
    assert_eq!(through(jitter, grid()).unwrap().warnings()[0].code(), "rough-surface");
    let by_attribute = json!([["lift", "transformPoints", { "translate": "vec(0, @uv.x, 0)" }]]);
    assert_eq!(through(by_attribute, grid()).unwrap().warnings()[0].code(), "rough-surface");
    let far = Trial::of("pointScatterInBounds").param("boundsMax", [1e7, 0.0, 1e7]).geometry();
    assert!(
        through(json!([["stay", "transformPoints", {}]]), far)
            .unwrap_err()
            .to_string()
            .contains("lost in rounding")
    );
    let filter = json!([["half", "filterByExpression", { "predicate": "@P.x < 5" }]]);
    let error = through(filter, grid()).unwrap_err().to_string();
    assert!(error.contains("made 21 points of 49"), "{error}");
}
