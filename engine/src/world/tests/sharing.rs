//! What the cells of a level share, and what they must not.

use super::*;
use crate::{Cooked, Field, Param};

fn cells(world: &mut World, level: &str) -> Vec<Cooked> {
    world.update(&at(0.0, 0.0)).unwrap();
    world.cells(level).unwrap().map(|(_, cooked)| cooked).collect()
}

/// How many distinct items the cells hold on an output.
fn distinct_items(cells: &[Cooked], output: &str) -> usize {
    let revisions = cells.iter().map(|cooked| cooked.output(output).unwrap()[0].revision());
    revisions.collect::<std::collections::HashSet<_>>().len()
}

fn with_fixed_branch() -> Graph {
    Graph::from_json(
        r#"{"formatVersion": 1, "seed": 1,
            "params": [{"name": "lift", "value": 0}],
            "nodes": [{"id": "fixed", "type": "pointScatterInBounds"},
                      {"id": "mark", "type": "setAttribute",
                       "params": {"name": "lift", "value": {"fn": "param", "name": "lift"}}}],
            "connections": [{"from": ["fixed", "out"], "to": ["mark", "in"]}],
            "outputs": [{"id": "fixed", "pin": "out", "name": "fixed"},
                        {"id": "mark", "pin": "out", "name": "marked"}]}"#,
    )
    .unwrap()
}

#[test]
fn a_branch_that_no_varying_bind_reaches_cooks_once() {
    let level = Level::xz("tiles", with_fixed_branch(), 10.0)
        .generation_radius(12.0)
        .bind("fixed.seed", Bind::level_seed(1))
        .bind("$lift", Bind::with(|cell| Ok(cell.min().x)));
    let shared = cells(&mut world([level.clone()]), "tiles");
    assert_eq!(distinct_items(&shared, "fixed"), 1);
    let lift =
        |it: &Cooked| it.geometry("marked").unwrap().points().get("lift").unwrap().number(0, 0);
    assert_eq!(shared.iter().flat_map(lift).collect::<Vec<_>>(), [-10.0, -10.0, 0.0, 0.0]);

    let reseeded = cells(&mut world([level.bind("seed", Bind::cell_seed(None))]), "tiles");
    assert_eq!(distinct_items(&reseeded, "fixed"), 4);
}

#[test]
fn only_the_chosen_outputs_are_cooked() {
    let level = Level::unbounded("all", with_fixed_branch()).cook_outputs(["fixed"]);
    let cooked = cells(&mut world([level]), "all");
    assert_eq!(cooked[0].outputs().map(|(name, _)| name).collect::<Vec<_>>(), ["fixed"]);
}

#[test]
fn a_parents_items_are_shared_not_copied() {
    let child = Level::xz("child", chain(&[("above:dataInput", "")]), 10.0).generation_radius(12.0);
    let child = child.bind("above.items", Bind::parent("points"));
    let mut world = world([Level::unbounded("all", dots()), child]);
    let both = [cells(&mut world, "all"), cells(&mut world, "child")].concat();
    assert_eq!((both.len(), distinct_items(&both, "points")), (5, 1));
}

#[test]
fn no_cell_after_the_first_compiles_a_tape() {
    let mut world = world([haloed(&[SCATTER, CROWD, OWN], 2.0)]);
    let compiled = |world: &World| world.work[0].cooker.as_ref().unwrap().tapes.compiled();
    world.update(&at(0.0, 0.0).max_cooks(1)).unwrap();
    let first = compiled(&world);
    for x in [0.0, -777.0, 1e5] {
        assert!(world.update(&at(x, -x)).unwrap().cooked > 0);
    }
    assert!(first > 0 && compiled(&world) == first);
}

#[test]
fn a_for_each_finishes_on_one_thread_and_takes_a_bind() {
    let graph = Graph::from_json(
        r#"{"formatVersion": 1, "seed": 1,
            "nodes": [{"id": "dots", "type": "pointScatterInBounds", "params": {"count": 6}},
              {"id": "each", "type": "forEach", "subgraph": {
                "graph": {"formatVersion": 1, "seed": 0, "nodes": [{"id": "shake", "type": "jitterPoints"}]},
                "inputs": [{"name": "eachPoint", "node": "shake", "pin": "in"}],
                "outputs": [{"name": "out", "node": "shake", "pin": "out"}],
                "params": [{"name": "salt", "default": 0, "description": "A seed.",
                            "targets": [{"node": "shake", "param": "seed"}]}]}}],
            "connections": [{"from": ["dots", "out"], "to": ["each", "eachPoint"]}],
            "outputs": [{"id": "each", "pin": "out", "name": "points"}]}"#,
    )
    .unwrap();
    let level = Level::xz("tiles", graph, 10.0).generation_radius(12.0);
    let looped = blueprint([level.bind("each.salt", Bind::cell_seed(1))]);
    let [mut blocking, mut polled, mut many] =
        [1, 1, 4].map(|threads| World::new(&engine(threads), looped.clone()));
    let cooked = cells(&mut blocking, "tiles");
    assert_eq!(cooked[0].output("points").unwrap().len(), 6);
    assert_ne!(cooked[0].digest(), cooked[1].digest());
    settle(&mut polled, &at(0.0, 0.0));
    cells(&mut many, "tiles");
    assert_eq!([digests(&polled), digests(&many)], [digests(&blocking), digests(&blocking)]);
}

/// A field with every sort of number, many of which are equal in some cell.
fn field_of(coord: Coord) -> String {
    let [x, z] = [0, 1].map(|axis| coord[axis].abs());
    format!(
        "@P.x * {x} + @P.x * {z} + randomField({x}) + randomField({z}) + lookup(@P.z, [{x}, 1]) \
         + lookup(@P.z, [{z}, 1]) + ramp(@P.y, [[0, {x}], [1, {z}]]) \
         + fbm(perlinNoise, {{ seed: {x}, frequency: {z}.5, gain: 0.{z}5, normalized: true }})"
    )
}

#[test]
fn fields_that_differ_only_in_their_numbers_share_a_tape() {
    let graph = chain(&[("dots:pointScatterInBounds", ""), ("mark:setAttribute", "")]);
    let as_field = |coord| field_of(coord).parse::<Field>().map(Param::from);
    let as_text = |coord| Ok(Param::from(field_of(coord).as_str()));
    for value in [as_field as fn(Coord) -> crate::Result<Param>, as_text] {
        let level = Level::xz("tiles", graph.clone(), 10.0).generation_radius(35.0);
        let mut world = world([level.bind("mark.value", Bind::with(move |it| value(it.coord())))]);
        let compiled = |world: &World| world.work[0].cooker.as_ref().unwrap().tapes.compiled();
        world.update(&at(5.0, 5.0).max_cooks(1)).unwrap();
        let first = compiled(&world);
        assert!(world.update(&at(5.0, 5.0)).unwrap().cooked > 30);
        assert_eq!(compiled(&world), first);
        for (cell, cooked) in world.cells("tiles").unwrap() {
            let mut plain = graph.clone();
            plain.set("mark.value", field_of(cell.coord()).as_str()).unwrap();
            assert_eq!(engine(1).cook(&plain).unwrap().digest(), cooked.digest());
        }
    }
}

#[test]
fn a_bound_field_is_refused_at_the_same_place_as_any_other() {
    let field: Field = "(1 + 1) * (1 + 1) + @lost".parse().unwrap();
    let mut graph = chain(&[("dots:pointScatterInBounds", ""), ("mark:setAttribute", "")]);
    graph.set("mark.value", field.clone()).unwrap();
    let plain = engine(1).cook(&graph).unwrap_err().to_string();
    let level =
        Level::unbounded("all", graph).bind("mark.value", Bind::with(move |_| Ok(field.clone())));
    let bound = world([level]).update(&at(0.0, 0.0)).unwrap_err().to_string();
    assert!(bound.ends_with(&plain), "{bound}\n{plain}");
}
