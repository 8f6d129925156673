//! Every built-in node type, far out and in several frames.

use std::collections::BTreeSet;

use glam::DVec3;
use pcg_kernels::geometry::{Frame, Type};
use pcg_kernels::hash::{combine, unit};

use crate::graph::CellSpace;
use crate::{Cooked, Domain, Engine, Geometry, Graph, Item, ItemKind, Param};

/// A whole number of every spacing that the cases use.
const FAR: DVec3 = DVec3::new(6_000_000.0, 3_000_000.0, -4_500_000.0);

/// How a node's result far out compares with its result at the world's origin.
#[derive(Clone, Copy, PartialEq)]
enum Behaviour {
    /// It is the same, moved.
    Moves,
    /// It is drawn from where it is, so it is only in the same neighbourhood.
    Differs,
}
use Behaviour::{Differs, Moves};

/// A node type, what is on its pins, its params, and how it behaves. A `+` before a vector marks a place.
type Case = (&'static str, &'static str, &'static str, Behaviour);

const BOX: &str = r#""boundsMin": +[-3, -2, -3], "boundsMax": +[9, 4, 9]"#;

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("pointGrid", "", r#""origin": +[0.1, 0.2, 0.3], "spacing": [0.3, 1, 0.7]"#, Moves),
    ("pointLine", "", r#""start": +[0.1, 0, 0], "end": +[7, 3, 1.3]"#, Moves),
    ("pointList", "", r#""positions": +[0.1, 0.2, 0.3]"#, Moves),
    ("pointScatterInBounds", "", BOX, Moves),
    ("pointScatterInWorld", "", r#"BOX, "density": 1, "cellSize": 2, "latticeMode": "xyz""#, Differs),
    ("valueConstant", "", "", Moves),
    ("dataInput", "", "", Moves),
    ("transformPoints", "in:dots", r#""translate": [0.3, 900.1, 2000.7]"#, Moves),
    ("jitterPoints", "in:dots", "", Differs),
    ("projectToPlane", "in:dots", r#""origin": +[0.1, 0.2, 0.3], "normal": [1, 2, 3]"#, Moves),
    ("orientAlongVector", "in:dots", r#""direction": [1, 2, 3]"#, Moves),
    ("setBounds", "in:dots", "", Moves),
    ("spawnInstances", "in:dots", "", Moves),
    ("copyToPoints", "source:shape target:dots", "", Moves),
    ("repeatPoints", "in:dots", "", Moves),
    ("mergePoints", "in:dots in:path", "", Moves),
    ("mergePrimitives", "in:mesh in:path", "", Moves),
    ("filterByDensity", "in:dots", r#""mode": "probabilistic""#, Differs),
    ("filterByBounds", "in:dots", r#""boundsMin": +[1.1, -2, 1.1], "boundsMax": +[5.3, 4, 5.3]"#, Moves),
    ("filterByAttribute", "in:dots", r#""value": 0.5"#, Moves),
    ("filterByExpression", "in:dots", r#""predicate": "fract(@P.x) > 0.3""#, Moves),
    ("filterPrimitivesByBounds", "in:mesh", r#""boundsMin": +[1, -9, -1], "boundsMax": +[30, 9, 30]"#, Moves),
    ("filterPrimitivesByAttribute", "in:mesh", r#""attribute": "kind""#, Moves),
    ("partitionByAttribute", "in:dots", r#""name": "parent""#, Moves),
    ("selfPrune", "in:dots", "", Differs),
    ("spaceEvenly", "in:dots", "", Differs),
    ("setAttribute", "in:dots", r#""name": "P", "tupleSize": 3, "value": "@P + sin(fract(@P))""#, Moves),
    ("removeAttribute", "in:dots", r#""names": ["density"]"#, Moves),
    ("promoteAttribute", "in:mesh", r#""name": "P""#, Moves),
    ("attributeReduce", "in:dots", r#""name": "P""#, Moves),
    ("attributeRemap", "in:dots", "", Moves),
    ("pointNeighborhood", "in:dots", r#""radius": 2, "averageAttr": "P", "averageOutAttr": "P""#, Moves),
    ("sampleNearestPoint", "in:dots source:path", r#""attribute": "P""#, Moves),
    ("transferAttribute", "in:dots source:mesh", r#""name": "P", "mapping": "raycast""#, Moves),
    ("transferByIndex", "in:shape source:path", r#""attributes": ["P"], "index": "index()""#, Moves),
    ("quotaRebalance", "in:dots", r#""min": [0, 0.5], "max": [1, 1]"#, Differs),
    ("sampleImage", "in:dots", r#"BOX, "path": "IMAGE", "rawWidth": 4, "setHeight": true, "normalAttr": "n""#, Moves),
    ("sampleNearestPath", "in:dots source:path", r#""positionAttr": "P", "arcAttr": "arc""#, Moves),
    ("samplePolygon", "in:dots source:ring", "", Moves),
    ("pressGround", "in:dots source:path", "", Moves),
    ("assignId", "in:dots", "", Differs),
    ("applyEdits", "in:named edits:edits", BOX, Differs),
    ("pointsToPath", "in:dots", "", Moves),
    ("pathResample", "in:path", "", Moves),
    ("splineSample", "in:path", "", Moves),
    ("pathSmooth", "in:path", "", Moves),
    ("pathOffset", "in:ring", "", Moves),
    ("pathClip", "in:path", r#""field": "@density - 0.4""#, Moves),
    ("pathSegments", "in:path", "", Moves),
    ("pathPointAt", "in:path", "", Moves),
    ("pathShift", "in:path", r#""attributes": ["density"], "outNames": ["next"]"#, Moves),
    ("pointScatterOnPath", "path:path", "", Moves),
    ("transferAlongPath", "path:path at:shape", r#""arcAttr": "density", "attributes": ["P"]"#, Moves),
    ("arcTile", "path:path ranges:shape", r#""startAttr": "parent", "lengthAttr": "density""#, Moves),
    ("pathScan", "in:path", "", Moves),
    ("pathRuns", "in:path", r#""boundary": "parent""#, Moves),
    ("runFit", "in:path", r#""gap": 100"#, Moves),
    ("writeTangents", "in:path", "", Moves),
    ("writeCurveFrame", "in:path", "", Moves),
    ("roadSurface", "in:path", r#""width": 1"#, Moves),
    ("meshPrimitive", "", r#""center": +[0.1, 0.2, 0.3], "shape": "cylinder""#, Moves),
    ("meshFromField", "", r#"BOX, "field": "perlinNoise({ frequency: 0.3 })", "cellSize": 1.5"#, Differs),
    ("terrainTile", "", r#""boundsMin": +[0, -3000000, 0], "boundsMax": +[3, 0, 3], "spacing": 0.3"#, Differs),
    ("surfaceSample", "in:mesh", "", Moves),
    ("volumeSample", "in:dots", r#""jitter": 0.5"#, Moves),
    ("smoothNormals", "in:mesh", "", Moves),
    ("sweepProfile", "in:path", "", Moves),
    ("extrudePolygon", "in:ring", "", Moves),
    ("bridgePaths", "from:path to:path", "", Moves),
    ("connectPoints", "in:dots", r#""radius": 2"#, Moves),
    ("connectByIndex", "in:dots", r#""index": "@parent", "outOfRange": "skip""#, Moves),
    ("voronoiCells", "in:dots", r#""radius": 6"#, Differs),
    ("segmentCrossings", "in:cross", "", Moves),
    ("pathCoverage", "path:path boxes:dots", "", Moves),
    ("occlusionCull", "in:dots sight:path", r#""pushMax": 2"#, Moves),
    ("polygonBoolean", "in:ring", r#""operation": "union""#, Moves),
    ("splitPolygons", "in:ring cutters:cross", "", Moves),
    ("polygonsToMesh", "in:ring", r#""spacing": 3"#, Moves),
    ("roofPolygon", "in:ring", r#""style": "gabled", "overhang": 0.3"#, Moves),
    ("splitLots", "in:ring", r#""width": 3, "variation": 0.5"#, Differs),
    ("splitBox", "in:boxes", "", Moves),
    ("shellSplit", "in:boxes", r#""thickness": [0.1]"#, Moves),
    ("placeBox", "in:boxes", "", Moves),
    ("offsetBox", "in:boxes", r#""margin": [0.1, 0.1, 0.1]"#, Moves),
    ("transformBox", "in:boxes", r#""scale": [2, 1, 1]"#, Moves),
    ("pivotBox", "in:boxes", r#""pivot": [0.3, 0.3, 0.3]"#, Moves),
    ("boxContact", "in:boxes targets:boxes", "", Moves),
    ("boxesToMesh", "in:boxes", "", Moves),
    ("packBricks", "in:boxes", r#""origin": +[0, 0, 0], "pitch": [1, 1, 1]"#, Moves),
    ("brickConnectivity", "in:boxes", r#""origin": +[0, 0, 0], "pitch": [1, 1, 1]"#, Moves),
];

/// An input of one of the kinds that the cases name. Its coordinates are exact in every frame.
fn input(kind: &str, shift: DVec3) -> Geometry {
    let draw = |point: u32, salt| (unit(combine(&[point, salt])) * 512.0).floor() / 64.0;
    let places: Vec<[f64; 3]> = match kind {
        "dots" | "named" => {
            (0..60).map(|it| [draw(it, 0), draw(it, 1) / 4.0, draw(it, 2)]).collect()
        }
        "shape" => vec![[0.0; 3], [0.5, 0.25, 0.0], [0.0, 1.0, 0.125]],
        "path" => vec![[0.0; 3], [3.0, 0.5, 1.0], [5.0, 1.0, 4.5], [9.0, 0.0, 5.0]],
        "ring" | "mesh" => vec![[0.0; 3], [0.5, 0.0, 7.0], [8.0, 0.0, 8.25], [10.0, 0.0, -1.0]],
        "cross" => vec![[-2.0, 0.0, 1.0], [12.0, 0.0, 6.0], [3.0, 0.0, -3.0], [5.0, 0.0, 11.0]],
        _ => vec![[0.0; 3], [1.0, 2.0, 1.0]],
    };
    let (len, shift) = (places.len(), if kind == "shape" { DVec3::ZERO } else { shift });
    let points =
        Geometry::precise_builder(places.iter().map(|&it| (DVec3::from(it) + shift).into()));
    if kind == "edits" {
        return points.text_attribute(Domain::Point, "op", ["add"; 2]).build().unwrap();
    }
    let points = (points.standard_attributes())
        .attribute(Domain::Point, "density", (0..len).map(|it| (draw(it as u32, 3) / 8.0) as f32))
        .attribute(Domain::Point, "parent", (0..len).map(|it| it as i32 / 2));
    let built = match kind {
        "path" => points.polylines([[0, 1, 2, 3]]),
        "ring" => points.polylines([[0, 1, 2, 3, 0]]),
        "cross" => points.polylines([[0, 1], [2, 3]]),
        "mesh" => {
            points.polygons([[0, 1, 2], [2, 3, 0]]).attribute(Domain::Primitive, "kind", [1, -1])
        }
        "boxes" => points.attribute(Domain::Point, "boundsMax", [[3.0_f32, 2.0, 4.0]; 2]),
        _ => points,
    };
    built.build().unwrap()
}

fn graph(&(ty, pins, params, _): &Case, shift: DVec3, image: &str) -> Graph {
    let params = params.replace("BOX", BOX).replace("\"IMAGE\"", &format!("{image:?}"));
    let mut parts = params.split("+[");
    let mut params = parts.next().unwrap().to_owned();
    for (place, rest) in parts.map(|part| part.split_once(']').unwrap()) {
        let place: Vec<f64> = place.split(", ").map(|it| it.parse().unwrap()).collect();
        params += &format!("{:?}{rest}", (DVec3::from_slice(&place) + shift).to_array());
    }
    let node = format!(r#"{{"id": "node", "type": "{ty}", "params": {{{params}}}}}"#);
    let text = format!(
        r#"{{"formatVersion": 1, "seed": 3, "nodes": [{node}], "connections": [], "outputs": []}}"#
    );
    let mut graph = Graph::from_json(&text).unwrap_or_else(|error| panic!("{ty}: {error}"));
    for (pin, kind) in pins.split_whitespace().map(|it| it.split_once(':').unwrap()) {
        let mut id = format!("input{}", graph.nodes.len());
        graph.add_node(&id, "dataInput").unwrap();
        graph.set(&format!("{id}.items"), Param::Items(vec![input(kind, shift).into()])).unwrap();
        if kind == "named" {
            graph.add_node("ids", "assignId").unwrap();
            graph.connect((&id, "out"), ("ids", "in")).unwrap();
            id = "ids".to_owned();
        }
        graph.connect((&id, "out"), ("node", pin)).unwrap();
    }
    for pin in graph.nodes[0].outputs().to_vec() {
        graph.add_output(pin.name(), ("node", pin.name())).unwrap();
    }
    graph
}

/// Cooks as a cell at `centre` would, but measures from [`FAR`]. Without one, no bind reaches any node.
fn cook_far(mut graph: Graph, centre: Option<DVec3>) -> crate::Result<Cooked> {
    let shared = Frame { axes: [true; 3], ..Frame::WORLD };
    let cell = Frame { snaps: true, ..shared }.centred(centre.unwrap_or(FAR), 64.0);
    let placed = ["ids", "node"].into_iter().filter(|_| centre.is_some()).map(Into::into).collect();
    graph.space = Some(CellSpace { cell, shared, origin: Some(FAR), placed }.into());
    Engine::builder().threads(1).build().cook(&graph)
}

/// Every float of every output, but for the `uv` that some nodes take from the world's coordinates.
fn floats(cooked: &Cooked, only: Option<&str>) -> Vec<f64> {
    let sets = |item: &Item| match item.kind() {
        ItemKind::Geometry(it) => Domain::ALL.map(|domain| it.planar()[domain].clone()).to_vec(),
        ItemKind::Instances(batches) => batches.iter().map(|it| it.pose.clone()).collect(),
        ItemKind::Value(_) => Vec::new(),
    };
    let mut floats = Vec::new();
    for set in cooked.outputs().flat_map(|it| it.1).flat_map(sets) {
        let is_wanted = |name| only.map_or(name != "uv", |only| name == only);
        let columns = set.columns().iter().filter(|it| it.ty() == Type::F32);
        for column in columns.filter(|it| is_wanted(it.name())) {
            let numbers = (0..column.width()).map(|component| column.numbers(component));
            floats
                .extend(numbers.flat_map(|it| (0..set.len()).map(move |element| it.get(element))));
        }
    }
    floats
}

#[test]
fn every_node_type_says_how_it_behaves_in_cell_space() {
    let listed: BTreeSet<_> = CASES.iter().map(|case| case.0.to_owned()).collect();
    assert_eq!(listed, crate::nodes::built_in().map(|it| it.name).collect());
}

#[test]
fn every_node_gives_the_same_far_out_and_in_any_frame() {
    let image = std::env::temp_dir().join(format!("pcg-cell-space-{}.r8", std::process::id()));
    std::fs::write(&image, Vec::from_iter((0..16_u8).map(|it| it.wrapping_mul(83)))).unwrap();
    let check = |case: &Case| -> Result<(), Box<dyn std::error::Error>> {
        let [near, far] = [DVec3::ZERO, FAR].map(|it| graph(case, it, image.to_str().unwrap()));
        let near = Engine::builder().threads(1).build().cook(&near)?;
        let [own, beside, shared] = [Some(FAR), Some(FAR + DVec3::new(-128.0, 64.0, 192.0)), None]
            .map(|centre| cook_far(far.clone(), centre));
        let (own, beside, shared) = (own?, beside?, shared?);
        if own.digest() != beside.digest() {
            return Err("two frames disagree".into());
        }
        for cooked in [own, shared] {
            let (found, wanted) = (floats(&cooked, None), floats(&near, None));
            let is_close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 2e-3;
            let is_here = |it: &f64| it.abs() < 20.0 || case.0 == "terrainTile" && *it == -FAR.y;
            let holds = match case.3 {
                Moves => found.len() == wanted.len() && found.iter().zip(&wanted).all(is_close),
                Differs => !found.is_empty() && floats(&cooked, Some("P")).iter().all(is_here),
            };
            if !holds {
                return Err("it is not where it should be".into());
            }
        }
        Ok(())
    };
    let cases = CASES.iter().filter(|case| cfg!(feature = "io") || !case.2.contains("IMAGE"));
    let faults = cases.filter_map(|case| Some(format!("{}: {}", case.0, check(case).err()?)));
    let faults: Vec<_> = faults.collect();
    std::fs::remove_file(image).unwrap();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn what_would_take_an_offset_for_a_place_is_refused_or_warned_of() {
    let cook = |case: Case| cook_far(graph(&case, FAR, ""), Some(FAR));
    for (ty, pins, params, words) in [
        ("attributeRemap", "in:dots", r#""name": "P""#, r#"param "name" cannot name "P""#),
        (
            "spawnInstances",
            "in:dots",
            r#""instanceAttrs": ["P"]"#,
            r#""instanceAttrs" cannot name"#,
        ),
        ("promoteAttribute", "in:mesh", r#""name": "P", "mode": "sum""#, r#"cannot name "P""#),
        ("setAttribute", "in:dots", r#""name": "P""#, "must be f32x3, not f32"),
        ("copyToPoints", "source:dots target:dots", "", "a shape around the world's origin"),
    ] {
        let error = cook((ty, pins, params, Moves)).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains(ty), "{error}");
    }
    let near = r#""name": "at", "tupleSize": 3, "value": "@P - [6000000, 3000000, -4500000]""#;
    assert_eq!(cook(("setAttribute", "in:dots", near, Moves)).unwrap().warnings(), []);
    for (ty, pins, params) in [
        ("setAttribute", "in:dots", r#""name": "at", "tupleSize": 3, "value": "@P""#),
        ("sampleNearestPath", "in:dots source:path", r#""positionAttr": "at""#),
        ("sampleNearestPoint", "in:dots source:path", r#""attribute": "P", "outAttribute": "at""#),
        ("pointNeighborhood", "in:dots", r#""averageAttr": "P", "averageOutAttr": "at""#),
        ("attributeReduce", "in:dots", r#""name": "P", "outName": "at""#),
    ] {
        let cooked = cook((ty, pins, params, Moves)).unwrap();
        assert_eq!(Vec::from_iter(cooked.warnings().iter().map(|it| it.code())), ["coarse-place"]);
        let places = floats(&cooked, Some("at"));
        assert!(
            (places[0] - FAR.x).abs() < 10.0 && (places[places.len() - 1] - FAR.z).abs() < 10.0
        );
    }
}
