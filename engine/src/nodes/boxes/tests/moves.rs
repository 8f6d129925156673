//! `transformBox` and `pivotBox`, and fusing the nodes that keep their points.

use pcg_kernels::boxes::Placements;

use super::*;
use crate::{Engine, Graph, Param};

const PAIR: [Corners; 2] = [[[1.0; 3], [2.0; 3]], [[4.0; 3], [9.0; 3]]];

#[test]
fn a_box_scales_about_the_origin_itself_or_the_union() {
    let about = |pivot_in, pivot: f64| {
        let trial = on("transformBox", boxes(&PAIR)).param("scale", [-2, 1, 1]);
        trial.param("pivotIn", pivot_in).param("pivot", [pivot; 3]).param("translate", [1, 0, 0])
    };
    assert_eq!(spans(&about("origin", 1.0).geometry(), 0), [[0.0, 2.0], [-14.0, -4.0]]);
    assert_eq!(spans(&about("cell", 1.0).geometry(), 0), [[3.0, 5.0], [10.0, 20.0]]);
    assert_eq!(spans(&about("union", 0.5).geometry(), 0), [[12.0, 14.0], [-2.0, 8.0]]);
    let second = about("union", 1.0).field("where", "index()");
    assert_eq!(spans(&second.geometry(), 0), [[1.0, 2.0], [10.0, 20.0]]);
    assert_eq!(corners(&about("union", 1.0).param("where", 0).geometry()), PAIR);
}

#[test]
fn a_union_needs_one_frame_and_results_must_fit_f32() {
    let apart = boxes(&PAIR).attribute(Domain::Point, "P", [Vec3::ZERO, -Vec3::ZERO]);
    let union = on("transformBox", apart).param("pivotIn", "union");
    assert_refuses(union, "points 0 and 1 differ in \"P\"");
    for pivot_in in ["origin", "union"] {
        let scaled = |by| {
            on("transformBox", boxes(&PAIR)).param("pivotIn", pivot_in).param("scale", [by; 3])
        };
        assert_refuses(scaled(1e38), "the new box of point 1 is beyond");
        assert_refuses(scaled(1e39), "too large for f32");
        assert_refuses(scaled(1e-60), "too small for f32");
    }
}

#[test]
fn a_pivot_moves_its_point_to_the_very_place_that_a_mesh_would_have() {
    let mut random = Random(5);
    let wholes = random.boxes(500, 0.0, 4.0);
    let input = random.placed(&wholes).build().unwrap();
    let trial = Trial::of("pivotBox").input("in", input.clone()).param("pivot", [0.0, 1.0, 0.25]);
    let (moved, placements) = (trial.geometry(), Placements::of(input.planar().points()).unwrap());
    let (positions, found) = (values::<Vec3>(&moved, "P"), corners(&moved));
    for (point, &[low, high]) in wholes.iter().enumerate() {
        let depth = 0.75 * f64::from(low[2]) + 0.25 * f64::from(high[2]);
        let pivot = Vec3::new(low[0], high[1], depth as f32);
        assert_eq!(positions[point], placements.get(point).unwrap().world(pivot.as_dvec3()));
        assert_eq!(found[point], [low, high].map(|corner| (Vec3::from(corner) - pivot).to_array()));
    }
}

#[test]
fn a_pivot_needs_a_finite_placement_where_it_works() {
    let input = boxes(&PAIR).attribute(Domain::Point, "rot", [Vec4::ZERO, Vec4::NAN]);
    let trial = on("pivotBox", input);
    assert_refuses(trial.clone(), "point 1 has a");
    let first = trial.field("where", "1 - index()").geometry();
    assert_eq!(values::<Vec3>(&first, "P"), [Vec3::splat(1.5), Vec3::ZERO]);
    let flat = boxes(&PAIR).attribute(Domain::Point, "scale", [1_f32; 2]);
    assert_refuses(on("pivotBox", flat), "is f32, but must be f32x3");
}

#[test]
fn a_chain_fuses_and_a_guard_in_it_names_its_node_and_element() {
    let mut graph = Graph::new(1);
    let chain = ["dataInput", "offsetBox", "transformBox", "placeBox", "pivotBox"];
    for (place, name) in chain.into_iter().enumerate() {
        graph.add_node(name, name).unwrap();
        if place > 0 {
            graph.connect((chain[place - 1], "out"), (name, "in")).unwrap();
        }
    }
    graph.set("dataInput.items", Param::Items(vec![boxes(&PAIR).build().unwrap().into()])).unwrap();
    graph.add_output("out", ("pivotBox", "out")).unwrap();
    let engine = Engine::new();
    let cooked = engine.cook(&graph).unwrap();
    assert_eq!(spans(cooked.geometry("out").unwrap(), 0), [[-0.5, 0.5]; 2]);
    assert_eq!(engine.pipeline_reruns(), 0);
    graph.set_text("placeBox.size", "1 + 5 * index()").unwrap();
    let message = engine.cook(&graph).map(drop).unwrap_err().to_string();
    assert!(message.contains("placeBox") && message.contains("point 1 runs from 3.5"), "{message}");
    assert_eq!(engine.pipeline_reruns(), 1);
}

#[test]
fn the_tape_finds_the_gap_between_f32_at_any_magnitude() {
    use pcg_kernels::tape::{TapeCache, Trace};
    let powers = (-160..1024).step_by(7).map(|power| pcg_kernels::math::exp2(power.into()));
    let near = powers.flat_map(|x| [x, -x.next_down(), x.next_up(), x * 1.7]);
    let tapes = TapeCache::default();
    for x in near.chain([0.0, f64::MAX, f64::NAN, f64::NEG_INFINITY]) {
        let trace = Trace::new();
        trace.require(trace.uniform(x).ulp().eq(trace.uniform(pcg_kernels::boxes::ulp(x))));
        let (program, bindings) = trace.finish();
        let results = tapes.get(program).run(&pcg_kernels::Exec::inline(), 1, &bindings);
        assert!(results.unwrap().is_some(), "{x:e}");
    }
}

#[test]
fn a_pivot_in_the_face_frame_turns_the_point_to_its_face_and_leaves_the_box_in_place() {
    let mut random = Random(40);
    let rooms = random.boxes(12, 3.0, 6.0);
    let walls = on("shellSplit", random.placed(&rooms)).geometry();
    let trial = Trial::of("pivotBox").input("in", walls.clone()).param("frame", "face");
    let turned = trial.param("pivot", [0.0, 0.25, 1.0]).field("where", "index() > 0").geometry();
    let placed = |cells: &Geometry, cell: usize, at: Vec3| {
        let rotation = Quat::from_vec4(values::<Vec4>(cells, "rot")[cell]).normalize();
        let [position, scale] = ["P", "scale"].map(|name| values::<Vec3>(cells, name)[cell]);
        let [low, high] = corners(cells)[cell].map(Vec3::from);
        position + rotation * (scale * (low + at * (high - low)))
    };
    assert_eq!(corners(&turned)[0], corners(&walls)[0]);
    for cell in 1..walls.points().len() {
        let [axis, sign] = ["alongAxis", "alongSign"].map(|it| values::<i32>(&walls, it)[cell]);
        let along = Vec3::AXES[axis as usize] * sign as f32;
        let out = values::<Vec3>(&walls, "outward")[cell];
        let in_box =
            |at: Vec3| glam::Mat3::from_cols(along, out.cross(along), out) * (at - 0.5) + 0.5;
        for at in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z] {
            assert!(placed(&turned, cell, at).distance(placed(&walls, cell, in_box(at))) < 1e-4);
        }
        let origin = placed(&turned, cell, Vec3::new(0.0, 0.25, 1.0));
        assert!(origin.distance(values::<Vec3>(&turned, "P")[cell]) < 1e-4);
    }
    assert!(values::<Vec3>(&turned, "outward")[1..].iter().all(|&out| out == Vec3::Z));
    assert!(values::<i32>(&turned, "alongAxis")[1..].iter().all(|&axis| axis == 0));
}
