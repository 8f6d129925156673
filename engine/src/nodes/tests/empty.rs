//! An empty input gives an empty result, and an empty source means that nothing is near.

use glam::Vec3;
use pcg_kernels::geometry::{self as planar, Attributes};
use serde_json::{Value as Json, json};

use crate::nodes::trial::Trial;
use crate::{Domain, Engine, Geometry, GeometryBuilder, Graph, Item, Param};

/// Standard points, with the other attributes that nodes read by default.
fn points(positions: &[Vec3]) -> GeometryBuilder {
    let builder = Geometry::builder(positions.iter().copied()).standard_attributes();
    let ones = || positions.iter().map(|_| 1.0_f32);
    let names = ["station", "boundary", "runStart", "runSpan", "width"];
    names.into_iter().fold(builder, |builder, name| builder.attribute(Domain::Point, name, ones()))
}

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Z];

#[test]
fn no_node_refuses_an_input_for_being_empty() {
    let ring = points(&CORNERS).polylines([[0, 1, 2, 0]]).build().unwrap();
    let mesh = points(&CORNERS).polygons([[0, 1, 2]]).build().unwrap();
    let empty = points(&[]).build().unwrap();
    let (mut tried, mut refusals) = (0, Vec::new());
    for node_type in crate::nodes::built_in().filter(|it| !it.inputs.is_empty()) {
        let trial = |input: &Geometry| {
            let trial = Trial::of(&node_type.name);
            node_type.inputs.iter().fold(trial, |it, pin| it.input(&pin.name, input.clone()))
        };
        if trial(&ring).cook().is_err() && trial(&mesh).cook().is_err() {
            continue;
        }
        tried += 1;
        match trial(&empty).cook() {
            Ok(cooked) => {
                let items = cooked.outputs().flat_map(|(_, items)| items);
                let mut geometries = items.filter_map(Item::as_geometry);
                assert!(geometries.all(|it| it.points().is_empty()), "{}", node_type.name);
                assert_eq!(cooked.warnings(), [], "{}", node_type.name);
            }
            Err(error) => refusals.push(error.to_string()),
        }
    }
    assert_eq!(refusals, [""; 0]);
    assert!(tried > 50, "{tried}");
}

/// No item, no points, no attribute but `P`, and no attribute at all.
fn nothings() -> [Vec<Item>; 4] {
    let blank = Geometry::new(planar::Geometry::cloud(Attributes::new(Domain::Point, 0)));
    let [usual, bare] = [points(&[]), Geometry::builder([])].map(|it| it.build().unwrap());
    [vec![], vec![usual.into()], vec![bare.into()], vec![blank.into()]]
}

/// Cooks a node or a primitive with these items on its pins.
#[track_caller]
fn cook(name: &str, params: &Json, inputs: &[(&str, Vec<Item>)]) -> crate::Result<Geometry> {
    let node = match name.contains('/') {
        true => json!({ "id": "node", "type": "subgraph", "ref": { "name": name } }),
        false => json!({ "id": "node", "type": name, "params": params }),
    };
    let document = json!({ "formatVersion": 1, "seed": 7, "nodes": [node] });
    let mut graph = Graph::from_json(&document.to_string()).unwrap();
    for (pin, items) in inputs {
        graph.add_node(pin, "dataInput").unwrap();
        graph.set(&format!("{pin}.items"), Param::Items(items.clone())).unwrap();
        graph.connect((*pin, "out"), ("node", *pin)).unwrap();
    }
    graph.add_output("out", ("node", "out")).unwrap();
    Ok(Engine::new().cook(&graph)?.geometry("out")?.clone())
}

#[test]
fn an_empty_source_means_that_nothing_is_near() {
    let (far, width) = (f32::INFINITY, json!({ "fn": "attribute", "name": "absent" }));
    let copy = json!({ "attributes": ["lanes", "width"] });
    let transfer = |mapping| json!({ "name": "lanes", "mapping": mapping, "hitAttr": "hit" });
    let (usual, none, kept) = (["in", "source"], json!({}), ("width", 1.0));
    // The points that stay, and a value that they all have.
    let cases = [
        ("sampleNearestPath", usual, none.clone(), 3, ("pathDist", far)),
        ("sampleNearestPath", usual, copy.clone(), 3, ("lanes", 0.0)),
        ("sampleNearestPath", usual, copy.clone(), 3, kept),
        ("samplePolygon", usual, none.clone(), 3, ("polygonDist", far)),
        ("samplePolygon", usual, copy.clone(), 3, ("lanes", 0.0)),
        ("pressGround", usual, json!({ "width": width, "weightAttr": "w" }), 3, ("w", 0.0)),
        ("sampleNearestPoint", usual, none.clone(), 3, ("nearDist", far)),
        ("sampleNearestPoint", usual, json!({ "attribute": "lanes" }), 3, ("lanes", 0.0)),
        ("transferAttribute", usual, transfer("nearest"), 3, ("lanes", 0.0)),
        ("transferAttribute", usual, transfer("uv"), 3, ("lanes", 0.0)),
        ("transferAttribute", usual, transfer("raycast"), 3, ("lanes", 0.0)),
        ("transferAttribute", usual, json!({ "name": "width" }), 3, kept),
        ("transferByIndex", usual, copy.clone(), 3, ("lanes", 0.0)),
        ("transferByIndex", usual, none.clone(), 3, kept),
        ("transferAlongPath", ["at", "path"], copy, 3, ("lanes", 0.0)),
        ("transferAlongPath", ["at", "path"], none.clone(), 3, kept),
        ("pathCoverage", ["path", "boxes"], json!({ "boxSize": width }), 3, kept),
        ("occlusionCull", ["in", "sight"], json!({ "lookAhead": width }), 3, kept),
        ("filter/by-distance-to", ["in", "features"], none.clone(), 3, kept),
        ("filter/by-distance-to-curve", ["in", "curve"], none.clone(), 3, kept),
        ("place/drop-to-surface", ["points", "surface"], none.clone(), 0, kept),
        ("place/align-to-surface", ["points", "surface"], none, 3, kept),
    ];
    let input = vec![Item::from(points(&CORNERS).polylines([[0, 1, 2]]).build().unwrap())];
    for (name, [main, source], params, len, (attribute, value)) in cases {
        for nothing in nothings() {
            let output = cook(name, &params, &[(main, input.clone()), (source, nothing)]);
            let output = output.unwrap_or_else(|error| panic!("{name}: {error}"));
            assert_eq!(super::values::<f32>(&output, attribute), vec![value; len], "{name}");
            assert_eq!(super::values::<Vec3>(&output, "P"), CORNERS[..len], "{name}");
        }
        if !name.contains('/') {
            let error = cook(name, &params, &[(main, input.clone())]).unwrap_err().to_string();
            assert!(
                error.ends_with(&format!("{source:?} has no geometry; connect one")),
                "{error}"
            );
        }
    }
}

#[test]
fn path_and_surface_nodes_make_nothing_of_nothing() {
    let lengths = json!({ "sampledLengthAttr": "length", "sampleArcAttr": "arc" });
    let cases = [
        ("pointsToPath", "in", json!({ "groupAttr": "absent" })),
        ("splineSample", "in", lengths),
        ("pointScatterOnPath", "path", json!({})),
        ("pathPointAt", "in", json!({})),
        ("writeTangents", "in", json!({})),
        ("sweepProfile", "in", json!({})),
        ("extrudePolygon", "in", json!({})),
        ("smoothNormals", "in", json!({})),
        ("polygonBoolean", "in", json!({})),
    ];
    for (name, pin, params) in cases {
        for nothing in nothings() {
            let output = cook(name, &params, &[(pin, nothing)]);
            let output = output.unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(output.points().is_empty(), "{name}");
        }
    }
}

#[test]
fn an_input_whose_primitives_were_filtered_out_is_empty() {
    let ring = points(&CORNERS).polylines([[0, 1, 2, 0]]).build().unwrap();
    let filter = Trial::of("filterPrimitivesByBounds").param("mode", "outside");
    let filtered = filter.input("in", ring.clone()).geometry();
    assert_eq!((filtered.points().len(), filtered.vertex_points().len()), (3, 0));
    let (mut tried, mut faults) = (0, Vec::new());
    for node_type in crate::nodes::built_in().filter(|it| !it.inputs.is_empty()) {
        let cook = |input: &Geometry| {
            let trial = Trial::of(&node_type.name);
            node_type.inputs.iter().fold(trial, |it, pin| it.input(&pin.name, input.clone())).cook()
        };
        // To `arcTile`, the points that are left are ranges on a path that is not there.
        if node_type.name != "arcTile"
            && cook(&ring).is_ok_and(|cooked| cooked.warnings().is_empty())
        {
            tried += 1;
            match cook(&filtered) {
                Ok(cooked) => faults.extend(cooked.warnings().iter().map(ToString::to_string)),
                Err(error) => faults.push(error.to_string()),
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(tried > 50, "{tried}");
    let makers = ["roadSurface", "pathOffset", "pathSmooth", "pathResample", "pathSegments"];
    for name in makers.into_iter().chain(["sweepProfile", "extrudePolygon", "roofPolygon"]) {
        let outputs = Trial::of(name).input("in", filtered.clone()).outputs();
        assert!(outputs[0][0].as_geometry().unwrap().points().is_empty(), "{name}");
    }
}

#[test]
fn what_an_empty_source_lacks_reads_as_an_empty_string() {
    let nothing = || points(&[]).build().unwrap();
    let promote = |input| Trial::of("promoteAttribute").param("name", "kind").input("in", input);
    let filter = Trial::of("filterPrimitivesByAttribute").param("attribute", "kind");
    let source = filter.input("in", promote(nothing()).geometry()).geometry();
    let line = points(&CORNERS).polylines([[0, 1, 2]]).build().unwrap();
    let inputs = [("in", vec![line.into()]), ("source", vec![source.into()])];
    let read = |input: Geometry, name: &str| {
        let text = format!("byAttribute('{name}', {{ a: 1 }}, 2) + attributeIs('{name}', '')");
        Trial::of("setAttribute").field("value", &text).input("in", input)
    };
    for (node, params) in [
        ("samplePolygon", json!({ "attributes": ["kind"] })),
        ("sampleNearestPath", json!({ "attributes": ["kind"] })),
        ("sampleNearestPoint", json!({ "attribute": "kind" })),
        ("transferAttribute", json!({ "name": "kind" })),
        ("transferByIndex", json!({ "attributes": ["kind"] })),
    ] {
        let sampled = cook(node, &params, &inputs).unwrap();
        let kept = |comparison: &str| {
            let filter = Trial::of("filterByAttribute").param("attribute", "kind");
            let filter = filter.param("comparison", comparison).param("stringValue", "a");
            filter.input("in", sampled.clone()).geometry()
        };
        assert_eq!(kept("eq").points().len(), 0, "{node}");
        assert_eq!(super::values::<f32>(&read(kept("ne"), "kind").geometry(), "value"), [3.0; 3]);
        let promoted = promote(sampled.clone()).geometry();
        read(promoted, "kind").param("domain", "primitive").geometry();
        let named = Trial::of("setAttribute").param("name", "kind").param("type", "string");
        let named = named.param("stringValue", "a").input("in", points(&CORNERS).build().unwrap());
        let merge = Trial::of("mergePoints").input("in", sampled.clone());
        read(merge.geometry(), "kind").geometry();
        let merged = read(merge.input("in", named.geometry()).geometry(), "kind").geometry();
        assert_eq!(super::values::<f32>(&merged, "value"), [3.0, 3.0, 3.0, 1.0, 1.0, 1.0]);
        let spawn = Trial::of("spawnInstances").param("assetAttr", "kind");
        spawn.input("in", sampled).cook().unwrap();
    }
    let zeros = Trial::of("setAttribute").input("in", points(&CORNERS).build().unwrap()).geometry();
    assert!(read(zeros.clone(), "value").refusal().contains("must be a string"));
    assert!(promote(zeros).refusal().contains("no point attribute"));
}
