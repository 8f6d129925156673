//! Every node on both sides of each size at which a kernel changes its ways.

use pcg_engine::{Category, ErrorKind, NodeType, Registry};

use super::*;

/// Sizes past which something changes for many nodes. Each is tried, and so is one more.
const THRESHOLDS: [usize; 14] = [
    0, 2,      // enough points for a line, and then a polygon
    4,      // a leaf of a tree over boxes
    8,      // a leaf of a tree over points
    16,     // SIMD lanes; queries too few for a tree
    32,     // moved boxes that wait outside a tree
    64,     // a pile; witnesses worth sorting; a batch to prune; spare strings
    127,    // enough elements to sample their cost; a batch of surface samples
    256,    // a block of the tape
    511,    // the radix sort
    512,    // a task of fans, boxes, cubes or edges; a grid search's steps
    1024,   // sources to scan; a task of tree searches or outlines; a wide search
    8192,   // a morsel of path elements; a stretch of segments; a band of grid cells
    16_384, // a morsel
];

/// The same for thresholds that only some nodes have.
const OWN_THRESHOLDS: [(&str, usize); 8] = [
    ("voronoiCells", 2048),            // a wide search
    ("pointNeighborhood", 4096),       // a wide search; a task of searches
    ("connectPoints", 4096),           // a band of edges
    ("selfPrune", 32_768),             // a stripe
    ("quotaRebalance", 32_767),        // the parallel sort
    ("surfaceSample", 3 * 32_768 + 2), // triangles that fit the cache
    ("mergePrimitives", 65_536),       // a morsel of copying
    ("sampleNearestPoint", 131_072),   // sources that fit the cache
];

/// More steps for each element than any of these inputs needs.
const STEPS: usize = 1500;

/// Points with every attribute that some node's defaults read, and the primitives that it needs.
fn input(node: &str, pin: &str, points: &[Vec3]) -> Geometry {
    let (len, each) = (points.len() as u32, 0..points.len());
    let is_mesh = matches!(
        (node, pin),
        ("surfaceSample" | "smoothNormals", _) | ("transferAttribute", "source")
    );
    let is_outlines = matches!(
        node,
        "segmentCrossings"
            | "splitLots"
            | "pathOffset"
            | "roadSurface"
            | "pressGround"
            | "sampleNearestPath"
    ) || node.to_lowercase().contains("polygon")
        && (node != "extrudePolygon" || len > 2000);
    let is_bricks = matches!(node, "packBricks" | "brickConnectivity");
    let corner = |point: usize| points[point / 3 * 3] + [Vec3::ZERO, Vec3::Z, Vec3::X][point % 3];
    let place = |point: usize| match () {
        () if is_mesh || is_outlines => corner(point),
        () if is_bricks => Vec3::new((point % 128) as f32, 0.0, (point / 128) as f32),
        () => points[point],
    };
    let points = &Vec::from_iter(each.clone().map(place));
    let kinds = each.clone().map(|point| ["ash", "elm", "oak"][point % 3]);
    let mut input = numbered(points).text_attribute(Domain::Point, "name", kinds);
    for name in ["density", "station", "boundary", "runStart", "runSpan"] {
        let value = |point| 0.1 + draw(name.len() as u32, point) * 0.3;
        input = input.attribute(Domain::Point, name, each.clone().map(value));
    }
    if is_bricks || node.contains("Box") || node.starts_with("box") || node == "shellSplit" {
        let size = if is_bricks { Vec3::new(1.0, 0.4, 1.0) } else { Vec3::splat(2.5) };
        input = input.attribute(Domain::Point, "boundsMax", each.clone().map(|_| size));
    }
    if pin == "edits" {
        input = input.text_attribute(Domain::Point, "op", each.clone().map(|_| "add"));
    }
    for name in ["brickId", "brickAbove"].into_iter().filter(|_| pin == "studs") {
        input = input.attribute(Domain::Point, name, each.clone().map(|_| 0));
    }
    let input = match is_mesh {
        _ if len < 3 => input,
        _ if node == "segmentCrossings" => {
            input.polylines((0..len / 3).map(|k| [3 * k + 1, 3 * k + 2 - k % 2 * 2]))
        }
        _ if is_outlines => {
            input.polylines((0..len / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2, 3 * k]))
        }
        true => input.polygons((0..len / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])),
        false => input.polylines([Vec::from_iter((0..len).chain([0]))]),
    };
    input.build().unwrap()
}

/// A node that has work to do, and makes about `len` elements if it chooses how many.
fn configured(node: &str, len: usize) -> Node {
    let (count, plain) = (len as f64, Node::of(node));
    match node {
        "pointLine"
        | "pointScatterInBounds"
        | "pointScatterOnPath"
        | "surfaceSample"
        | "splineSample" => plain.param("count", count.max(1.0)),
        "pathResample" => plain.param("count", count.max(3.0)),
        "pointGrid" => plain.param("countX", count.max(1.0)).param("countZ", 1),
        "pointScatterInWorld" => plain.param("boundsMax", [count, 1.0, 100.0]),
        "meshPrimitive" => plain.param("subdivisions", [count.max(1.0), 1.0, 1.0]),
        "volumeSample" => plain.param("jitter", 0.5).param("cellSize", 64),
        "meshFromField" => plain
            .field("field", "dot(position(), vec(0, 1, 0)) - 0.5")
            .param("boundsMin", [0.0; 3])
            .param("boundsMax", [(count / 16.0).ceil(), 1.0, 1.0]),
        "connectByIndex" => plain.field("index", "index() - 1"),
        "connectPoints" => plain.param("degreeAttr", "degree"),
        "filterPrimitivesByAttribute" => plain
            .param("attribute", "primtype")
            .param("comparison", "eq")
            .param("stringValue", "polyline"),
        "occlusionCull" => plain.param("lookAhead", 1).param("samples", 1).param("pushMax", 1),
        "pathClip" => plain.field("field", "attribute('density') - 0.25"),
        "pointList" => plain.param("positions", vec![0.5; 3 * len]),
        "boxesToMesh" => plain.param("faces", vec!["floor"]),
        "pathCoverage" => plain.param("rayCount", 1).param("minHits", 1),
        "pathOffset" => plain.param("distance", 0.1),
        "pathSmooth" => plain.param("spacing", 1e4),
        "pressGround" => plain.param("width", 0.2).param("margin", 0.1).param("shoulder", 0.2),
        "roadSurface" => plain.param("width", 0.1),
        "splitLots" => plain.param("width", 0.5).param("streetDistance", 1),
        "terrainTile" => plain.param("boundsMax", [count, 0.0, 1.0]),
        "pathShift" => plain.param("attributes", vec!["name"]).param("outNames", vec!["next"]),
        "pointsToPath" => plain.param("orderAttr", "density"),
        "quotaRebalance" => plain.param("min", vec![0.3; 3]).param("max", vec![0.4; 3]),
        "sampleNearestPoint" => plain.param("indexAttr", "nearest"),
        "sweepProfile" => plain.param("profile", "ribbon"),
        "transferAlongPath" => plain.param("attributes", vec!["P"]),
        "transferAttribute" => plain.param("mapping", "raycast"),
        "transferByIndex" => plain.field("index", "index()"),
        "voronoiCells" => plain.param("radius", 2),
        _ => plain,
    }
}

/// Checks the nodes for which brute force is plain.
fn check(node: &str, inputs: &[Vec<Vec3>], output: &Geometry, case: &str) {
    let points = &inputs[0];
    let others_within = |point: usize, is_near: fn(f64) -> bool| {
        points.iter().filter(|&&other| is_near(squared(other, points[point]))).count() as u32 - 1
    };
    match node {
        "sampleNearestPoint" => {
            let found = values::<i32>(output, "nearest");
            spot_checks(points.len())
                .for_each(|p| assert_eq!(found[p], nearest(&inputs[1], points[p]), "{case}"));
        }
        "pointNeighborhood" => {
            let found = values::<u32>(output, "nbrCount");
            spot_checks(points.len())
                .for_each(|p| assert_eq!(found[p], others_within(p, |d| d <= 1.0), "{case}"));
        }
        "connectPoints" => {
            let found = values::<u32>(output, "degree");
            spot_checks(points.len())
                .for_each(|p| assert_eq!(found[p], others_within(p, |d| d < 1.0), "{case}"));
        }
        "selfPrune" => {
            let kept = values::<u32>(output, "number");
            for point in spot_checks(points.len()) {
                let is_rival = |&other: &u32| {
                    other as usize != point && squared(points[other as usize], points[point]) < 1.0
                };
                assert_ne!(kept.contains(&(point as u32)), kept.iter().any(is_rival), "{case}");
            }
        }
        "mergePoints" | "mergePrimitives" => {
            assert!(values::<Vec3>(output, "P") == *points, "{case}")
        }
        _ => {}
    }
}

/// Cooks a node with so many points on each pin. It may refuse only what makes no path, triangle or pair.
fn cook(node_type: &NodeType, shape: Shape, lens: [usize; 2]) {
    let name = node_type.name();
    // These take too long for each outline when they are not optimised.
    let most = if matches!(name, "roadSurface" | "splitLots") { 1025 } else { usize::MAX };
    let lens = lens.map(|len| len.min(most));
    let total = lens[0] + lens[1];
    let case = format!("{name} on {lens:?} {shape:?} points");
    let (mut node, mut inputs) = (configured(name, lens[0]), Vec::new());
    for (place, pin) in node_type.inputs().iter().enumerate() {
        let shift = Vec3::new(0.3, -0.4, 0.2) * place as f32;
        let points: Vec<_> =
            shape.points(lens[place]).into_iter().map(|point| point + shift).collect();
        let mut given = input(name, pin.name(), &points);
        if (name, place) == ("applyEdits", 0) {
            given = Node::of("assignId").input("in", &given).geometry();
        }
        node = node.input(pin.name(), &given);
        inputs.push(points);
    }
    let limits = Limits::default().with_work((STEPS * (total + 1)) as u64);
    // Only these can make as much as the product of their inputs.
    let is_quadratic = name == "copyToPoints"
        || matches!(name, "connectPoints" | "roadSurface" | "splitLots")
            && shape == Shape::Coincident;
    // These fill the box around their input.
    let fills_space = matches!(name, "meshFromField" | "volumeSample") && shape != Shape::Scattered;
    match node.cook(if is_quadratic { limits.with_elements(4 * total as u64) } else { limits }) {
        Ok(cooked) => {
            // Reading every element finds a column that is shorter than its domain.
            cooked.digest();
            if let (Ok(output), false) = (cooked.geometry("out"), inputs.is_empty()) {
                check(name, &inputs, output, &case);
            }
        }
        Err(error) if error.kind() == ErrorKind::Limit && (is_quadratic || fills_space) => {}
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Refused, "{case}: {error}");
            let is_degenerate = lens.iter().any(|&len| len < 3) || shape == Shape::Coincident;
            let is_mismatched = name == "bridgePaths" && lens[0] != lens[1];
            let is_too_far = name == "splitLots" && shape == Shape::OneFarOutlier;
            assert!(is_degenerate || is_mismatched || is_too_far, "{case}: {error}");
        }
    }
}

/// Runs a check on each node that takes geometry or makes it from params alone.
fn for_each_node(check: impl Fn(&NodeType)) {
    let is_plain =
        |node: &&NodeType| node.category() != Category::Composite && node.name() != "sampleImage";
    Registry::builtin().node_types().filter(is_plain).for_each(check);
}

#[test]
fn every_node_cooks_on_both_sides_of_every_threshold() {
    for_each_node(|node| {
        let own =
            OWN_THRESHOLDS.iter().filter(|(name, _)| *name == node.name()).map(|&(_, len)| len);
        for (len, &shape) in THRESHOLDS.into_iter().chain(own).zip(Shape::ALL.iter().cycle()) {
            cook(node, if len > 16_384 { Shape::Scattered } else { shape }, [len; 2]);
            cook(node, Shape::Scattered, [len + 1; 2]);
        }
    });
}

#[test]
fn every_node_takes_every_shape() {
    for_each_node(|node| Shape::ALL.into_iter().for_each(|shape| cook(node, shape, [2500; 2])));
}

#[test]
fn every_node_with_two_inputs_takes_one_point_or_none_against_many() {
    for_each_node(|node| {
        if node.inputs().len() == 2 {
            // A path or a mesh of one point would be refused before anything is searched.
            for (lens, shape) in [([1, 100_000], Shape::Slanted), ([100_000, 1], Shape::Ring)] {
                let is_short = |pin: &pcg_engine::Pin, len| {
                    len == 1
                        && (matches!(pin.name(), "path" | "sight")
                            || node.name() == "transferAttribute")
                };
                let lens =
                    [0, 1].map(|k| if is_short(&node.inputs()[k], lens[k]) { 3 } else { lens[k] });
                cook(node, shape, lens);
            }
            for (lens, shape) in [[0, 600], [600, 0], [1, 600], [600, 1], [3, 600], [600, 3]]
                .into_iter()
                .zip(Shape::ALL)
            {
                cook(node, shape, lens);
            }
        }
    });
}
