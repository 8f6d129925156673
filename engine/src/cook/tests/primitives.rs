//! `place/stand-on-slope` and `write/pick-species`, and the warnings that lead to them.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::{Cooked, Domain, Engine, Geometry, Graph, Item, Result};

const STAND: &str = "place/stand-on-slope";
const PICK: &str = "write/pick-species";
const YAW: &str = "write/random-yaw";
const ALIGN: &str = "place/align-to-surface";

fn slope_normal() -> Vec3 {
    Vec3::new(-1.0, 2.0, 0.0).normalize()
}

/// 2,000 points above a mesh that rises along X, through a chain of nodes or primitives. Those that
/// take a mesh are given it.
fn chain(steps: &[(&str, Value)]) -> Graph {
    let cloud = json!({ "count": 2000, "boundsMin": [1, 50, 1], "boundsMax": [39, 50, 39] });
    let mut nodes = vec![
        json!({ "id": "mesh", "type": "dataInput" }),
        json!({ "id": "n0", "type": "pointScatterInBounds", "params": cloud }),
    ];
    let mut connections = Vec::new();
    for (place, (name, params)) in steps.iter().enumerate() {
        let (before, id) = (format!("n{place}"), format!("n{}", place + 1));
        nodes.push(match name.contains('/') {
            true => {
                json!({ "id": id, "type": "subgraph", "ref": { "name": name }, "params": params })
            }
            false => json!({ "id": id, "type": name, "params": params }),
        });
        let (pin, mesh) = match *name {
            ALIGN => ("points", Some("surface")),
            "transferAttribute" => ("in", Some("source")),
            _ => ("in", None),
        };
        connections.push(json!({ "from": [before, "out"], "to": [id, pin] }));
        connections.extend(mesh.map(|pin| json!({ "from": ["mesh", "out"], "to": [id, pin] })));
    }
    let pin =
        if steps.last().unwrap().0.to_lowercase().contains("instances") { "points" } else { "out" };
    let outputs = [json!({ "id": format!("n{}", steps.len()), "pin": pin, "name": "out" })];
    let document = json!({
        "formatVersion": 1, "seed": 3, "nodes": nodes, "connections": connections, "outputs": outputs
    });
    let mut graph = Graph::from_json(&document.to_string()).unwrap();
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 99.0], [99.0, 49.5, 0.0]].map(Vec3::from);
    let mesh = Geometry::builder(corners).polygons([[0, 1, 2]]);
    let mesh = mesh.attribute(Domain::Point, "normal", [slope_normal(); 3]).build().unwrap();
    graph.set("mesh.items", Item::from(mesh)).unwrap();
    graph
}

fn cook(steps: &[(&str, Value)]) -> Result<Cooked> {
    Engine::builder().threads(1).build().cook(&chain(steps))
}

/// Where each point's local +Y and +Z point.
fn poses(steps: &[(&str, Value)]) -> Vec<[Vec3; 2]> {
    let cooked = cook(steps).unwrap();
    assert_eq!(cooked.warnings(), []);
    let points = cooked.geometry("out").unwrap().points();
    assert!(points.all().all(|it| !it.name().starts_with("stand")));
    let pose = |rot: [f32; 4]| [Vec3::Y, Vec3::Z].map(|axis| Quat::from_array(rot) * axis);
    points.iter("rot").unwrap().map(pose).collect()
}

fn heading(front: Vec3) -> f64 {
    pcg_kernels::math::atan2(front.x.into(), front.z.into()).to_degrees().rem_euclid(360.0)
}

fn degrees_between(a: Vec3, b: Vec3) -> f64 {
    pcg_kernels::math::atan2(a.cross(b).length().into(), a.dot(b).into()).to_degrees()
}

#[test]
fn things_stand_on_a_meshs_slope_at_any_heading() {
    let transfer = ("transferAttribute", json!({ "name": "normal", "mapping": "raycast" }));
    let stood = |params| poses(&[transfer.clone(), (STAND, params)]);
    let mut sectors = [0; 8];
    for [up, front] in stood(json!({})) {
        assert!(up.abs_diff_eq(slope_normal(), 1e-5), "{up}");
        sectors[heading(front) as usize / 45 % 8] += 1;
    }
    assert!(sectors.iter().all(|count| (200..300).contains(count)), "{sectors:?}");
    assert_ne!(stood(json!({})), stood(json!({ "seed": 1 })));
}

#[test]
fn strength_shares_the_angle_and_the_heading_holds_on_any_slope() {
    for normal in [[0.0, 3.0, 0.0], [1.0, 2.0, -3.0], [-5.0, 0.1, 1.0], [1.0, -1.0, 0.5]] {
        for (strength, degrees) in [(0.0, 10.0), (0.25, 135.0), (1.0, 200.0), (1.0, 290.0)] {
            let params = json!({ "normal": normal, "strength": strength, "heading": degrees });
            let ([up, front], normal) = (poses(&[(STAND, params)])[0], Vec3::from(normal));
            let slope = degrees_between(Vec3::Y, normal);
            assert!((degrees_between(Vec3::Y, up) - slope * strength).abs() < 1e-3);
            assert!((degrees_between(up, normal) - slope * (1.0 - strength)).abs() < 1e-3);
            assert!((heading(front) - degrees).abs() < 1e-2, "{normal} {front}");
        }
    }
}

#[test]
fn a_zero_sideways_or_downward_normal_gives_a_rotation() {
    for (normal, expected) in [
        ("vec(0, 0, 0)", Vec3::Y),
        ("vec(0, 0, 0) * -1", Vec3::Y),
        ("vec(0, 0, 2)", Vec3::Z),
        ("vec(1, 0, 0)", Vec3::X),
        ("vec(0, -1, 0)", Vec3::NEG_Y),
    ] {
        let params = json!({ "normal": normal, "heading": "floor(randomField() * 8) * 45" });
        for [up, front] in poses(&[(STAND, params)]) {
            assert!(up.abs_diff_eq(expected, 1e-5) && front.is_normalized(), "{normal}: {up}");
        }
    }
}

#[test]
fn a_missing_normal_and_weights_of_zero_are_refused_plainly() {
    let refusal = |step| cook(&[step]).map(drop).unwrap_err().to_string();
    let missing = refusal((STAND, json!({})));
    assert!(missing.contains(r#""value" in $normal, at character 1 of its text: no"#), "{missing}");
    assert!(missing.contains("withNormals"), "{missing}");
    let zero = refusal((PICK, json!({ "species": ["fir"], "weights": [0] })));
    assert!(zero.ends_with("above 0, not 0.0"), "{zero}");
}

#[test]
fn tilt_leans_every_way_up_to_its_angle() {
    let poses = poses(&[(STAND, json!({ "normal": [-1, 2, 0], "tilt": 10, "heading": 70 }))]);
    let most = poses.iter().map(|[up, _]| degrees_between(*up, slope_normal())).fold(0.0, f64::max);
    assert!((9.9..10.001).contains(&most), "{most}");
    assert!(degrees_between(poses.iter().map(|[up, _]| *up).sum(), slope_normal()) < 0.4);
    assert!(poses.iter().all(|[_, front]| (heading(*front) - 70.0).abs() < 1e-2));
}

/// Each point's place along X, and its pick.
fn picks(params: Value) -> Result<Vec<(f64, String)>> {
    let cooked = cook(&[(PICK, params)])?;
    let points = cooked.geometry("out")?.points();
    let (places, species) = (points.get("P")?.numbers(0), points.get("species")?);
    Ok(places.enumerate().map(|(it, x)| (x, species.text(it, 0).unwrap().to_owned())).collect())
}

#[test]
fn species_are_picked_by_weight_from_a_list_of_any_length() {
    let species = ["a", "b", "c", "d", "e", "f", "g"];
    let weights = [0.0, 0.5, 0.125, 0.0, 0.25, 0.125, 0.0];
    let picked = |weights: Value| picks(json!({ "species": species, "weights": weights })).unwrap();
    for (picked, shares) in [(picked(json!(weights)), weights), (picked(json!([])), [1.0 / 7.0; 7])]
    {
        for (name, share) in species.into_iter().zip(shares) {
            let found = picked.iter().filter(|(_, pick)| pick == name).count() as f64 / 2000.0;
            assert!((found - share).abs() <= share * 0.2, "{name}: {found}");
        }
    }
    assert_eq!(picked(json!("vec(0, 4, 1, -3, 2, 1, 0)")), picked(json!(weights)));
}

#[test]
fn a_field_of_weights_gives_each_place_its_own_mix() {
    let params = json!({ "species": ["fir", "palm"], "weights": "vec(10 - @P.x, @P.x - 30)" });
    for (x, pick) in picks(params).unwrap() {
        assert_eq!(pick, ["fir", "", "palm"][usize::from(x >= 10.0) + usize::from(x > 30.0)]);
    }
}

#[test]
fn the_species_are_known_as_assets_without_cooking() {
    let spawn = ("spawnInstances", json!({ "assetAttr": "species" }));
    let graph = chain(&[(PICK, json!({ "species": ["fir", "oak"] })), (STAND, json!({})), spawn]);
    let spawner = graph.spawners().unwrap().remove(0);
    assert_eq!(Vec::from_iter(spawner.ids().map(|(id, _)| id)), ["fir", "oak"]);
    assert_eq!(spawner.unknown_ids(), []);
}

#[test]
fn weights_that_cannot_be_meant_are_refused() {
    for (weights, cause) in [
        (json!([1, 2]), "2 weights for 3 names"),
        (json!("@density"), "1 weights for 3 names"),
        (json!([1, -2, 3]), "one is -2"),
        (json!([0, 0, 0]), "above 0"),
        (json!("vec(1, 1, sqrt(0 - @P.x))"), "NaN"),
    ] {
        let refusal = picks(json!({ "weights": weights })).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn the_portable_form_writes_them_out_with_plain_defaults() {
    let transfer = ("transferAttribute", json!({ "name": "normal", "mapping": "raycast" }));
    let mut graph = chain(&[transfer, (STAND, json!({ "tilt": 5 }))]);
    let mesh = graph.node("mesh").unwrap().param("items").unwrap().clone();
    let engine = Engine::builder().threads(1).build();
    let digest = engine.cook(&graph).unwrap().digest();
    graph.set("mesh.items", crate::Param::Items(vec![])).unwrap();
    let text = graph.to_portable_json().unwrap();
    let document: Value = serde_json::from_str(&text).unwrap();
    let params = document["nodes"][3]["subgraph"]["params"].as_array().unwrap();
    assert!(params.iter().all(|it| it["default"].is_number() || it["default"].is_array()));
    let mut portable = Graph::from_json(&text).unwrap();
    portable.set("mesh.items", mesh).unwrap();
    assert_eq!(engine.cook(&portable).unwrap().digest(), digest);

    let refusal = chain(&[(PICK, json!({}))]).to_portable_json().unwrap_err().to_string();
    assert!(refusal.contains(r#"sets "shares""#), "{refusal}");
}

fn codes(graph: &Graph) -> Vec<String> {
    let cooked = Engine::builder().threads(1).build().cook(graph).unwrap();
    assert_eq!(cooked.warnings(), graph.warnings());
    cooked.warnings().iter().map(|it| format!("{} {}", it.node().unwrap(), it.code())).collect()
}

#[test]
fn a_yaw_and_an_alignment_that_undo_each_other_are_warned_of() {
    let [yaw, align] = [YAW, ALIGN].map(|name| (name, json!({})));
    for steps in [[yaw.clone(), align.clone()], [align.clone(), yaw]] {
        let mut graph = chain(&steps);
        assert_eq!(codes(&graph), ["n2 overwritten-rotation"]);
        graph.add_output("first", ("n1", "out")).unwrap();
        assert!(codes(&graph).is_empty());
    }
    assert!(codes(&chain(&[align, (YAW, json!({ "up": "@normal" }))])).is_empty());
}

#[test]
fn other_than_four_assets_are_warned_of() {
    let with = |assets: &[&str]| {
        codes(&chain(&[("write/instances-by-species", json!({ "assets": assets }))]))
    };
    assert_eq!(with(&["a", "b", "c"]), ["n1 species-count"]);
    assert_eq!(with(&["a", "b", "c", "d", "e"]), ["n1 species-count"]);
    assert!(with(&["a", "b", "c", "d"]).is_empty() && with(&["a"]).is_empty());
}
