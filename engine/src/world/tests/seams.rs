//! The halo check, and the warnings about seams.

use super::*;
use crate::world::Seams;

const JITTER: (&str, &str) = ("shake:jitterPoints", r#""amount": [0.5, 40, 1]"#);
const THIN: (&str, &str) = ("thin:filterByDensity", r#""mode": "probabilistic""#);
const AGAIN: (&str, &str) = ("again:pointNeighborhood", r#""radius": 1.5"#);

fn analysed(level: LevelBuilder) -> Seams {
    blueprint([level]).seams().remove(0)
}

#[track_caller]
fn assert_warns(level: LevelBuilder, node: &str, words: &str) {
    let warnings = analysed(level).warnings;
    let [warning] = &warnings[..] else { panic!("{warnings:#?}") };
    assert!(warning.node == node && warning.to_string().contains(words), "{warning}");
}

#[track_caller]
fn assert_needs(level: LevelBuilder, halo: f64) {
    let seams = analysed(level);
    assert_eq!((seams.warnings, seams.reaches), (vec![], vec![("points".to_owned(), Some(halo))]));
}

/// `CROWD` inside a subgraph, with its radius exposed.
fn wrapped(radius: f64) -> LevelBuilder {
    let mut level = haloed(&[SCATTER, OWN], 2.0);
    level.graph = Graph::from_json(&format!(
        r#"{{"formatVersion": 1, "seed": 1, "nodes": [
            {{"id": "scatter", "type": "pointScatterInWorld"}}, {{"id": "own", "type": "filterByBounds"}},
            {{"id": "wrap", "type": "subgraph", "params": {{"far": {radius}}}, "subgraph": {{
              "graph": {{"formatVersion": 1, "seed": 0, "nodes": [{{"id": "crowd", "type": "pointNeighborhood"}}]}},
              "inputs": [{{"name": "in", "node": "crowd", "pin": "in"}}],
              "outputs": [{{"name": "out", "node": "crowd", "pin": "out"}}],
              "params": [{{"name": "far", "default": 1, "description": "A radius.",
                           "targets": [{{"node": "crowd", "param": "radius"}}]}}]}}}}],
          "connections": [{{"from": ["scatter", "out"], "to": ["wrap", "in"]}},
                          {{"from": ["wrap", "out"], "to": ["own", "in"]}}],
          "outputs": [{{"id": "own", "pin": "out", "name": "points"}}]}}"#
    ))
    .unwrap();
    level
}

#[test]
fn a_literal_reach_past_the_halo_is_refused_and_an_unknown_one_passes() {
    let refusal = |level| Blueprint::new(1, [level]).err().map(|error| error.to_string());
    let with = |node, params| refusal(haloed(&[SCATTER, (node, params), OWN], 2.0));
    let names = |refusal: Option<String>, words| refusal.is_some_and(|it| it.contains(words));
    assert!(names(refusal(haloed(&[SCATTER, AGAIN, CROWD, OWN], 0.0)), r#""crowd" looks 2 away"#));
    assert!(names(refusal(wrapped(2.5)), r#""wrap/crowd" looks 2.5 away"#));
    assert!(names(
        with("a:connectPoints", r#""radius": {"fn": "constant", "value": 3}"#),
        "3 away"
    ));
    assert!(names(with("a:sampleNearestPoint", r#""maxDistance": 3"#), "maxDistance"));
    assert!(names(with("a:selfPrune", r#""minDistance": 0.1"#), "localMaximum"));
    assert!(names(with("a:occlusionCull", r#""pushClearance": {"fn": "index"}"#), "pushClearance"));
    for (node, params) in [
        ("a:selfPrune", r#""minDistance": 0"#),
        ("a:selfPrune", r#""mode": "localMaximum", "minDistance": 2"#),
        ("a:pointNeighborhood", r#""radius": {"fn": "add", "args": [5, 5]}"#),
        ("a:voronoiCells", r#""radius": 2"#),
        ("a:transferAttribute", r#""maxDistance": 9"#),
        ("a:sampleNearestPoint", ""),
    ] {
        assert_eq!(with(node, params), None);
    }
}

#[test]
fn widths_and_moves_before_the_clip_add_up() {
    assert_needs(haloed(&[SCATTER, THIN, CROWD, OWN, JITTER], 2.0), 2.0);
    assert_needs(haloed(&[SCATTER, CROWD, AGAIN, JITTER, OWN], 5.0), 4.5);
    assert_needs(wrapped(1.5), 1.5);
    assert_warns(haloed(&[SCATTER, CROWD, AGAIN, OWN], 2.0), "again", "from 2 to 3.5");
    assert_warns(haloed(&[SCATTER, CROWD, JITTER, OWN], 2.0), "own", "from 2 to 3");
    assert_warns(haloed(&[SCATTER, OWN, CROWD], 2.0), "crowd", r#""own" keeps only"#);
    let turned = ("turn:transformPoints", r#""rotateEuler": [0, 5, 0]"#);
    assert_warns(haloed(&[SCATTER, turned, OWN], 2.0), "own", "does not bound");
}

#[test]
fn a_field_radius_is_bounded_where_its_expression_allows() {
    let with = |radius: &str| {
        let mut level = haloed(&[SCATTER, CROWD, OWN], 3.0);
        level.graph.set_text("crowd.radius", radius).unwrap();
        level
    };
    assert_needs(with("1 + 1.5 * randomField()"), 2.5);
    assert_warns(with("4 * randomField()"), "crowd", "from 3 to 4");
    assert_warns(with(r#"attribute("density")"#), "crowd", "clamp its field");
}

#[test]
fn what_no_halo_repairs_is_named() {
    let rank = ("rank:setAttribute", r#""value": {"fn": "fraction"}"#);
    assert_warns(haloed(&[SCATTER, OWN, rank], 2.0), "rank", "index or fraction");
    assert_warns(haloed(&[SCATTER, ("top:attributeReduce", ""), OWN], 2.0), "top", "coarser");
    let rocks = || haloed(&[SCATTER, THIN, CROWD, OWN], 2.0);
    assert_warns(rocks().bind("thin.seed", Bind::cell_seed(1)), "thin", "worldSeed");
    assert_warns(rocks().bind("seed", Bind::cell_seed(None)), "thin", r#""crowd" then looks"#);
    let in_box = ("scatter:pointScatterInBounds", "");
    assert_warns(haloed(&[in_box, CROWD, OWN], 2.0), "scatter", "pointScatterInWorld");
    let mut greedy = haloed(&[SCATTER, ("prune:selfPrune", ""), OWN], 2.0);
    greedy.halo = None;
    assert_eq!(analysed(greedy.clone()).reaches[0].1, None);
    assert_warns(greedy, "prune", "use spaceEvenly, or set mode to localMaximum");
}

#[test]
fn ownership_must_be_exact() {
    let mut unclipped = haloed(&[SCATTER, CROWD], 2.0);
    unclipped.binds.retain(|address, _| address.starts_with("scatter"));
    assert_warns(unclipped, "crowd", "other cells have too");
    let inclusive = (OWN.0, r#""boundary": "inclusive""#);
    assert_warns(haloed(&[SCATTER, inclusive], 2.0), "own", "halfOpen");
}

#[test]
fn a_cells_own_content_and_a_whole_parents_may_be_read_whole() {
    let rank = ("rank:setAttribute", r#""value": {"fn": "index"}"#);
    let own = Level::xz("own", chain(&[("dots:pointScatterInBounds", ""), rank]), 9.0);
    assert_needs(own.generation_radius(9.0).bind("dots.seed", Bind::cell_seed(1)), 0.0);

    let mut child = haloed(&[("above:dataInput", ""), rank, CROWD, OWN], 2.0);
    child.binds.retain(|address, _| address.starts_with("own"));
    let under = |parent| {
        let child = child.clone().bind("above.items", Bind::parent("points"));
        blueprint([parent, child]).seams().remove(1).warnings
    };
    assert_eq!(under(Level::unbounded("all", dots())), []);
    assert!(under(tiles("coarse", 64.0, 99.0))[0].fix.contains("parent cell"));
}

/// Haloed `scatter` goes through `search`, from its pin `own` to the clip. Its pin `other` gets the
/// last of `sources`, which are a chain.
fn searching(search: &str, [own, other]: [&str; 2], sources: &[(&str, &str)]) -> LevelBuilder {
    let (ty, params) = search.split_once(' ').unwrap_or((search, ""));
    let read = |graph: Graph| {
        serde_json::from_str::<serde_json::Value>(&graph.to_json().unwrap()).unwrap()
    };
    let mut json = read(chain(sources));
    for part in [&[SCATTER][..], &[(&format!("search:{ty}"), params)], &[OWN]] {
        json["nodes"].as_array_mut().unwrap().push(read(chain(part))["nodes"][0].take());
    }
    let last = json["outputs"][0]["id"].take();
    json["outputs"][0]["id"] = "own".into();
    json["connections"].as_array_mut().unwrap().extend([
        serde_json::json!({"from": ["scatter", "out"], "to": ["search", own]}),
        serde_json::json!({"from": [last, "out"], "to": ["search", other]}),
        serde_json::json!({"from": ["search", "out"], "to": ["own", "in"]}),
    ]);
    let mut level = haloed(&[SCATTER, OWN], 2.0);
    level.graph = Graph::from_json(&json.to_string()).unwrap();
    level
}

const FAR: &str = r#"sampleNearestPoint "maxDistance": 50"#;
const SOURCE: [&str; 2] = ["in", "source"];
const GIVEN: (&str, &str) = ("given:dataInput", "");
const SITES: (&str, &str) = ("sites:pointScatterInWorld", "");

fn in_halo(level: LevelBuilder, node: &str) -> LevelBuilder {
    let level = level.bind(format!("{node}.boundsMin"), Bind::halo_min());
    level.bind(format!("{node}.boundsMax"), Bind::halo_max())
}

#[track_caller]
fn assert_refused(levels: impl IntoIterator<Item = LevelBuilder>, words: &str) {
    let refusal = Blueprint::new(1, levels).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn a_search_of_what_every_cell_shares_needs_no_halo() {
    let wide = ("wide:pointNeighborhood", r#""radius": 70"#);
    for (search, pins) in [
        (FAR, SOURCE),
        (r#"sampleNearestPoint "indexAttr": "which""#, SOURCE),
        (
            r#"transferAttribute "mapping": "raycast", "direction": [1, 0, 0], "maxDistance": 9"#,
            SOURCE,
        ),
        ("transferAttribute", SOURCE),
        (r#"pathCoverage "boxSize": {"fn": "index"}"#, ["path", "boxes"]),
        (r#"occlusionCull "lookAhead": {"fn": "fraction"}"#, ["in", "sight"]),
    ] {
        assert_needs(searching(search, pins, &[GIVEN]), 0.0);
        assert_needs(searching(search, pins, &[SITES, wide, ("even:selfPrune", "")]), 0.0);
        let child = searching(search, pins, &[GIVEN]).bind("given.items", Bind::parent("points"));
        let unbound = Level::xz("same", dots(), 64.0).generation_radius(99.0);
        for parent in [Level::unbounded("all", dots()), unbound] {
            assert_eq!(blueprint([parent, child.clone()]).seams()[1].warnings, []);
        }
    }
}

#[test]
fn a_search_of_what_differs_between_cells_is_still_held_to_the_halo() {
    let far = |sources: &[(&str, &str)]| searching(FAR, SOURCE, sources);
    let cut = ("cut:filterByBounds", "");
    for level in [
        in_halo(far(&[SITES]), "sites"),
        in_halo(far(&[GIVEN, cut]), "cut"),
        far(&[SITES]).bind("sites.seed", Bind::cell_seed(1)),
        far(&[GIVEN, JITTER]).bind("seed", Bind::cell_seed(None)),
        far(&[SITES]).bind("sites.density", Bind::with(|_| Ok(1.0))),
    ] {
        assert_refused([level], "raise the halo to 50");
    }
    let child = far(&[GIVEN]).bind("given.items", Bind::parent("points"));
    assert_refused([tiles("coarse", 64.0, 99.0), child.clone()], "parent cell does not hold");
    let parent = |halo| {
        let level = Level::xz("coarse", chain(&[SITES]), 64.0).generation_radius(99.0);
        in_halo(level.halo(halo), "sites")
    };
    assert_refused([parent(49.0), child.clone()], "parent cell does not hold");
    assert_eq!(blueprint([parent(50.0), child]).seams()[1].warnings, []);

    let counting = r#"sampleNearestPoint "maxDistance": 1, "indexAttr": "which""#;
    assert_warns(in_halo(searching(counting, SOURCE, &[SITES]), "sites"), "search", "indexAttr");
    let missing = r#"transferAttribute "missCountAttr": "misses""#;
    assert_warns(searching(missing, SOURCE, &[GIVEN]), "search", "missCountAttr");
}

#[test]
fn a_reach_without_bound_is_blamed_on_its_real_cause() {
    let haloed_sites = |search, pins| in_halo(searching(search, pins, &[SITES]), "sites");
    assert_warns(haloed_sites("sampleNearestPoint", SOURCE), "search", "maxDistance can be 0");
    assert_warns(
        haloed_sites("pathCoverage", ["path", "boxes"]),
        "search",
        r#"sizes of its "boxes""#,
    );

    let near = r#"sampleNearestPoint "maxDistance": 1"#;
    let turn = ("turn:transformPoints", r#""rotateEuler": [0, 5, 0]"#);
    let mut moved = in_halo(searching(near, SOURCE, &[SITES, turn]), "sites");
    assert_warns(moved.clone(), "search", r#"node "turn" moves"#);
    moved.graph.disconnect(("scatter", "out"), ("search", "in")).unwrap();
    moved.graph.connect(("turn", "out"), ("search", "in")).unwrap();
    assert_warns(moved, "search", r#"node "turn" moves"#);

    let child = searching("sampleNearestPoint", SOURCE, &[GIVEN]);
    let child = child.bind("given.items", Bind::parent("points"));
    let warnings = blueprint([tiles("coarse", 64.0, 99.0), child]).seams().remove(1).warnings;
    assert!(
        matches!(&warnings[..], [it] if it.node == "search" && it.cause.contains("parent cell"))
    );
}

#[test]
fn a_segment_can_be_near_although_its_points_are_not() {
    let cut = |params| ("cut:filterPrimitivesByBounds", params);
    let (any, touching) = (cut(r#""vertex": "any""#), cut(r#""vertex": "boundingBox""#));
    for search in [
        r#"sampleNearestPath "maxDistance": 2"#,
        r#"pressGround "width": 1, "margin": 1, "shoulder": 0.5"#,
    ] {
        let clipped = |sources: &[(&str, &str)]| in_halo(searching(search, SOURCE, sources), "cut");
        assert_needs(searching(search, SOURCE, &[GIVEN]), 0.0);
        assert_warns(clipped(&[GIVEN, any]), "search", "down whole from an unbounded level");
        assert_needs(clipped(&[GIVEN, touching, ("mark:setAttribute", "")]), 2.0);
        assert_warns(clipped(&[GIVEN, touching]).halo(1.0), "search", "from 1 to 2");
        let thinned = clipped(&[GIVEN, touching, ("few:filterByDensity", "")]);
        assert_warns(thinned, "search", "sizes of its");
    }
}

#[test]
fn a_node_that_a_body_never_runs_refuses_nothing() {
    let mut level = wrapped(1.0);
    let mut json: serde_json::Value =
        serde_json::from_str(&level.graph.to_json().unwrap()).unwrap();
    let unused = serde_json::json!(
        {"id": "unused", "type": "sampleNearestPoint", "params": {"maxDistance": 50}}
    );
    json["nodes"][2]["subgraph"]["graph"]["nodes"].as_array_mut().unwrap().push(unused);
    level.graph = Graph::from_json(&json.to_string()).unwrap();
    assert_needs(level, 1.0);
}

#[test]
fn a_fix_is_one_that_works() {
    let mut no_halo = haloed(&[SCATTER, CROWD, OWN], 0.0);
    no_halo.halo = None;
    assert_warns(no_halo, "crowd", "raise the halo from 0 to 2");
    let outlines = ("outlines:voronoiCells", r#""radius": 4"#);
    assert_refused([haloed(&[SCATTER, outlines, OWN], 2.0)], "raise the halo to 6");
    // Threading points draws nothing, so the cell's seed does not reach it.
    let threaded = searching(FAR, SOURCE, &[GIVEN, ("thread:pointsToPath", "")]);
    assert_needs(threaded.bind("seed", Bind::cell_seed(None)), 0.0);
}

/// A grammar whose one rule is the node `rule`, between the scatter and the clip.
fn rewritten(rule: (&str, &str), parent_attr: &str) -> LevelBuilder {
    let label = r#""name": "piece", "type": "string", "stringValue": "a""#;
    let mut level = haloed(&[SCATTER, ("label:setAttribute", label), OWN], 2.0);
    let (id, _) = rule.0.split_once(':').unwrap();
    let payload = format!(
        r#"{{"graph": {}, "inputs": [{{"name": "a", "node": "{id}", "pin": "in"}}],
            "outputs": [{{"name": "a", "node": "{id}", "pin": "out"}}]}}"#,
        chain(&[rule]).to_json().unwrap()
    );
    let graph = &mut level.graph;
    graph.add_rules("grammar", &payload).unwrap();
    graph.set("grammar.parentAttr", parent_attr).unwrap();
    graph.disconnect(("label", "out"), ("own", "in")).unwrap();
    graph.connect(("label", "out"), ("grammar", "in")).unwrap();
    graph.connect(("grammar", "out"), ("own", "in")).unwrap();
    level
}

#[test]
fn a_grammar_reaches_as_far_as_its_rules_do_in_any_number_of_rounds() {
    assert_needs(rewritten(THIN, ""), 0.0);
    assert_warns(rewritten(THIN, "ruleParent"), "grammar", "writes parentAttr");
    for rule in [JITTER, CROWD] {
        let seams = analysed(rewritten(rule, ""));
        assert_eq!(seams.reaches, [("points".to_owned(), None)], "{:?}", seams.warnings);
        assert!(!seams.warnings.is_empty());
    }
}

#[test]
fn the_pairs_of_a_contact_are_numbered_by_the_cell_but_its_hits_are_not() {
    let mut level = haloed(&[SCATTER, ("meet:boxContact", ""), OWN], 2.0);
    level.graph.add_node("fixed", "pointList").unwrap();
    level.graph.connect(("fixed", "out"), ("meet", "targets")).unwrap();
    assert_needs(level.clone(), 0.0);
    level.graph.disconnect(("meet", "out"), ("own", "in")).unwrap();
    level.graph.connect(("meet", "pairs"), ("own", "in")).unwrap();
    assert_warns(level, "meet", r#"numbers and seeds "pairs""#);
}
