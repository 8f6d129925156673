use super::*;
use crate::{Graph, Limits, Param};

const TEN: Corners = [[0.0; 3], [10.0, 2.0, 3.0]];

fn segments(trial: Trial, sizes: &[f64], units: &[&str]) -> Trial {
    let labels = &["a", "b", "c", "d"][..sizes.len()];
    trial.param("labels", labels).param("sizes", sizes).param("units", units)
}

fn split(whole: Corners, sizes: &[f64], units: &[&str]) -> Trial {
    segments(on("splitBox", boxes(&[whole])), sizes, units)
}

#[test]
fn gaps_leave_holes_in_the_numbering_and_cuts_snap_from_either_end() {
    let trial = split(TEN, &[1.0, 0.5, 2.5], &["absolute", "absolute", "repeat"])
        .param("labels", ["a", "", "b"])
        .param("snap", [1, 1, 1])
        .param("countAttr", "slots");
    let cut = trial.geometry();
    assert_eq!(names(&cut)[4..], ["piece", "pieceIndex", "slots"]);
    assert_eq!(spans(&cut, 0), [[0.0, 1.0], [2.0, 4.0], [4.0, 7.0], [7.0, 10.0]]);
    assert_eq!(spans(&cut, 2), [[0.0, 3.0]; 4]);
    assert_eq!(texts(&cut, "piece"), ["a", "b", "b", "b"]);
    assert_eq!(values::<i32>(&cut, "pieceIndex"), [0, 2, 3, 4]);
    assert_eq!(values::<i32>(&cut, "slots"), [5; 4]);
    assert_eq!(values::<u32>(&cut, "seed"), [3098584255, 3927246872, 1460190262, 1720558409]);
    let backward = trial.param("direction", -1).geometry();
    assert_eq!(spans(&backward, 0), [[9.0, 10.0], [6.0, 9.0], [3.0, 6.0], [0.0, 3.0]]);
}

#[test]
fn lengths_that_do_not_fit_are_refused_clipped_or_scaled() {
    let fitted = |sizes: [f64; 2], fit| split(TEN, &sizes, &["absolute"; 2]).param("fit", fit);
    assert_refuses(fitted([8.0, 12.0], "error"), "add up to 20, but the box of point 0 is 10 long");
    assert_refuses(fitted([1.0, 3.0], "error"), "add a relative or repeat segment");
    let cut = |sizes, fit| spans(&fitted(sizes, fit).geometry(), 0);
    assert_eq!(cut([8.0, 12.0], "clip"), [[0.0, 8.0], [8.0, 10.0]]);
    assert_eq!(cut([12.0, 8.0], "clip"), [[0.0, 10.0]]);
    assert_eq!(cut([8.0, 12.0], "scale"), [[0.0, 4.0], [4.0, 10.0]]);
    assert_eq!(cut([1.0, 3.0], "clip"), [[0.0, 1.0], [1.0, 4.0]]);
    assert_eq!(cut([1.0, 3.0], "scale"), [[0.0, 2.5], [2.5, 10.0]]);
    assert!(cut([0.0, -1.0], "scale").is_empty());
}

#[test]
fn rounding_to_f32_costs_no_repeat_and_leaves_no_sliver() {
    let count = |length: f32, size, rounding| {
        let trial = split([[0.0; 3], [length; 3]], &[size], &["repeat"]);
        trial.param("repeatRound", rounding).geometry().points().len()
    };
    assert_eq!(["floor", "round", "ceil"].map(|it| count(0.9, 0.3, it)), [3; 3]);
    assert_eq!(["floor", "round", "ceil"].map(|it| count(10.0, 4.0, it)), [2, 3, 3]);
    assert_eq!(count(1.0, 4.0, "floor"), 1);
    let units = ["absolute", "relative", "absolute"];
    let cut = split([[0.0; 3], [0.3; 3]], &[0.1, 1.0, 0.2], &units).geometry();
    assert_eq!(spans(&cut, 0), [[0.0, 0.1], [0.1, 0.3]]);
}

#[test]
fn the_longest_axis_gives_way_to_one_that_divides() {
    let longest =
        |high: [f32; 3]| on("splitBox", boxes(&[[[0.0; 3], high]])).param("axis", "longest");
    let first = |trial: Trial| corners(&trial.geometry())[0][1];
    assert_eq!(first(longest([2.0, 6.0, 4.0])), [2.0, 3.0, 4.0]);
    assert_eq!(first(longest([2.0, 6.0, 4.0]).param("longestOf", "xz")), [2.0, 6.0, 2.0]);
    assert_eq!(first(longest([4.0, 1.0, 4_f32.next_up()]))[0], 2.0);
    assert_eq!(first(longest([2.0, 6.0, 4.0]).param("snap", [0, 8, 0])), [2.0, 6.0, 2.0]);
    assert_eq!(first(longest([2.0, 6.0, 4.0]).param("snap", [8, 8, 8])), [2.0, 6.0, 4.0]);
    let narrow = longest([2.0, 6.0, 1.0]).param("snap", [0, 8, 0]);
    assert_eq!(first(segments(narrow, &[3.0, 1.0], &["absolute", "relative"])), [2.0, 6.0, 1.0]);
}

#[test]
fn fields_give_each_box_its_axis_and_sizes_and_pass_some_on_unchecked() {
    let inverted = [[1.0; 3], [0.0; 3]];
    let input = boxes(&[TEN, inverted, TEN])
        .text_attribute(Domain::Point, "piece", ["x", "kept", "y"])
        .attribute(Domain::Detail, "total", [3_u32]);
    let trial = on("splitBox", input).param("axis", "perCell").field("axisIndex", "index()");
    assert_refuses(trial.clone(), "the box of point 1 runs from 1 to 0 on y");
    let cut = trial.field("where", "index() - 1").field("sizes", "vec(1, 4 - index())").geometry();
    let low = [[0.0; 3], [2.0, 0.0, 0.0], [1.0; 3], [0.0; 3], [0.0, 0.0, 1.0]];
    let high = [[2.0, 2.0, 3.0], TEN[1], [0.0; 3], [10.0, 2.0, 1.0], TEN[1]];
    assert_eq!(corners(&cut), low.into_iter().zip(high).map(Corners::from).collect::<Vec<_>>());
    assert_eq!(texts(&cut, "piece"), ["a", "b", "kept", "a", "b"]);
    assert_eq!(values::<i32>(&cut, "pieceIndex"), [0, 1, -1, 0, 1]);
    assert_eq!(values::<u32>(&cut, "seed")[2], 5);
    assert!(cut.attributes(Domain::Detail).get("total").is_ok());
}

#[test]
fn planes_that_are_not_cut_stay_uniform() {
    let cut = on("splitBox", boxes(&[TEN]).standard_attributes()).geometry();
    let rot = cut.planar().points().get("rot").unwrap();
    assert!(rot.planes().iter().all(|plane| plane.as_uniform().is_some()));
}

#[test]
fn pieces_tile_their_box() {
    let mut random = Random(1);
    for round in 0..40 {
        let wholes = random.boxes(if round == 0 { 6000 } else { 30 }, 0.01, 12.0);
        let units = random.pick(&[
            ["absolute", "repeat", "absolute"],
            ["relative", "absolute", "relative"],
            ["absolute"; 3],
        ]);
        let step = random.pick(&[0.0, 0.3, 1.0]);
        let trial = segments(Trial::of("splitBox"), &[1.0; 3], &units)
            .field("sizes", "vec(randomField(\"a\") * 3, 0.3 + fraction(), 0.7)")
            .param("axis", random.pick(&["x", "y", "z", "longest"]))
            .param("fit", "scale")
            .param("snap", [step; 3])
            .param("snapMode", random.pick(&["floor", "round", "ceil"]))
            .param("repeatRound", random.pick(&["floor", "round", "ceil"]))
            .param("direction", random.pick(&[1, -1]));
        assert_each_is_tiled(trial, &wholes);
    }
}

#[test]
fn bad_segments_and_slots_are_refused() {
    let plain = || on("splitBox", boxes(&[TEN]));
    assert_refuses(split(TEN, &[], &[]), "\"labels\" is empty");
    assert_refuses(plain().param("units", ["relative"]), "has 1 entries, but there are 2 labels");
    assert_refuses(plain().field("sizes", "index()"), "has 1 numbers, but there are 2 labels");
    assert_refuses(plain().param("sizes", [1.0, 1e39]), "too large for f32");
    assert_refuses(plain().param("units", ["relative", "fixed"]), "has \"fixed\", but");
    assert_refuses(plain().param("units", ["relative", "repeat"]), "must be \"absolute\"");
    assert_refuses(split(TEN, &[0.0], &["repeat"]), "not above 0 at point 0");
    assert_refuses(plain().param("axis", "perCell").field("axisIndex", "index() + 3"), "is 3 at");
    assert_refuses(plain().param("indexAttr", "density"), "a standard attribute");
    assert_refuses(plain().param("countAttr", "piece"), "are both \"piece\"");
    let taken = boxes(&[TEN]).attribute(Domain::Point, "piece", [1_f32]);
    assert_refuses(on("splitBox", taken), "it exists as f32");
    let seeded = boxes(&[TEN]).attribute(Domain::Point, "seed", [1_f32]);
    assert_refuses(on("splitBox", seeded), "\"seed\" is f32, but must be u32");
    assert_refuses(on("splitBox", Geometry::builder([])), "give boxes with setBounds");
}

#[test]
fn repeats_are_held_to_the_limits_even_as_gaps() {
    assert_refuses(split(TEN, &[1e-30], &["repeat"]).param("labels", [""]), "over the limit");
    let two = segments(on("splitBox", boxes(&[TEN; 2])), &[0.125], &["repeat"]);
    assert_refuses(
        two.limits(Limits::default().with_elements(100)),
        "160 places for pieces is over",
    );
}

#[test]
fn a_list_of_sizes_takes_a_field_in_files_and_through_exposed_and_graph_params() {
    let text = r#"{"formatVersion": 1, "seed": 1,
        "params": [{"name": "bays", "value": [1, 3], "targets": [{"node": "own", "param": "sizes"}]}],
        "nodes": [
            {"id": "one", "type": "pointGrid", "params": {"countX": 1, "countY": 1, "countZ": 1}},
            {"id": "box", "type": "setBounds", "params": {"boundsMin": [0, 0, 0], "boundsMax": [8, 1, 1]}},
            {"id": "own", "type": "splitBox"},
            {"id": "wrap", "type": "subgraph", "params": {"parts": {"fn": "constant", "value": [3, 1]}},
             "subgraph": {
                "graph": {"formatVersion": 1, "seed": 1, "nodes": [{"id": "cut", "type": "splitBox"}]},
                "inputs": [{"name": "in", "node": "cut", "pin": "in"}],
                "outputs": [{"name": "out", "node": "cut", "pin": "out"}],
                "params": [{"name": "parts", "description": "Sizes.",
                            "targets": [{"node": "cut", "param": "sizes"}]}]}}],
        "connections": [
            {"from": ["one", "out"], "to": ["box", "in"]},
            {"from": ["box", "out"], "to": ["own", "in"]},
            {"from": ["own", "out"], "to": ["wrap", "in"]}],
        "outputs": [{"id": "wrap", "pin": "out", "name": "out"}]}"#;
    let mut graph = Graph::from_json(&Graph::from_json(text).unwrap().to_json().unwrap()).unwrap();
    let ends = |graph: &Graph| {
        let cooked = crate::Engine::new().cook(graph).unwrap();
        spans(cooked.geometry("out").unwrap(), 0).iter().map(|span| span[1]).collect::<Vec<_>>()
    };
    assert_eq!(ends(&graph), [1.5, 2.0, 6.5, 8.0]);
    graph.set_text("$bays", "[1, 1]").unwrap();
    graph.set_text("wrap.parts", "vec(1, 1 + 2 * index())").unwrap();
    assert_eq!(ends(&graph), [2.0, 4.0, 5.0, 8.0]);
    graph.set("wrap.parts", 2).unwrap();
    assert_eq!(graph.get("wrap.parts").unwrap(), Param::from([2]));
    assert!(
        Graph::from_json(&text.replace(r#"{"fn": "constant", "value": [3, 1]}"#, "2")).is_err()
    );
}
