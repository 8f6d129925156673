//! World params, a level's settings, and addresses.

use super::*;
use crate::world::WorldParam;
use crate::{ErrorKind, Field, Param};

/// `dots` has the graph param `count`, and `mark` reads `lift`, which the graph does not declare.
pub(super) fn knobs() -> Graph {
    Graph::from_json(
        r#"{"formatVersion": 1, "seed": 1,
            "params": [{"name": "count", "value": 2, "targets": [{"node": "dots", "param": "count"}]}],
            "nodes": [{"id": "dots", "type": "pointScatterInBounds"},
                      {"id": "mark", "type": "setAttribute",
                       "params": {"name": "lift", "value": {"fn": "param", "name": "lift"}}}],
            "connections": [{"from": ["dots", "out"], "to": ["mark", "in"]}],
            "outputs": [{"id": "mark", "pin": "out", "name": "points"}]}"#,
    )
    .unwrap()
}

fn level(name: &str) -> LevelBuilder {
    Level::unbounded(name, knobs())
}

fn read(name: &str) -> Field {
    Field::from_json(&format!(r#"{{"fn": "param", "name": "{name}"}}"#)).unwrap()
}

fn with_params(levels: impl IntoIterator<Item = LevelBuilder>) -> Blueprint {
    let params = [
        WorldParam::new("count", 5).with_bounds(1.0, 9.0),
        WorldParam::new("lift", 0.5),
        WorldParam::new("other", 8),
    ];
    Blueprint::with_params(1, params, levels).unwrap()
}

/// Each level's number of points, and their `lift`.
fn marks(blueprint: &Blueprint) -> Vec<(usize, f64)> {
    let mut world = World::new(&engine(1), blueprint.clone());
    world.update(&at(0.0, 0.0)).unwrap();
    let mark = |level: &Level| {
        let (_, cooked) = world.cell(level.name(), [0, 0]).unwrap().unwrap();
        let points = cooked.geometry("points").unwrap().points();
        (points.len(), points.get("lift").unwrap().number(0, 0).unwrap())
    };
    blueprint.levels().iter().map(mark).collect()
}

#[test]
fn a_world_param_beats_the_graph_a_setting_beats_both_and_a_bind_beats_all() {
    let world = with_params([
        level("plain"),
        level("param").set("$count", 7).set("$lift", 2),
        level("slot").set("dots.count", 3).set("mark.value", read("other")),
        level("bound").bind("$count", Bind::with(|_| Ok(4))),
    ]);
    assert_eq!(marks(&world), [(5, 0.5), (7, 2.0), (3, 8.0), (4, 0.5)]);
    let turned = world.with_setting("$count", "6").unwrap().with_value("$other", 9).unwrap();
    assert_eq!(marks(&turned), [(6, 0.5), (7, 2.0), (3, 9.0), (4, 0.5)]);
    assert_eq!(turned.params()[0].value(), &Param::from(6));
}

#[test]
fn an_address_reaches_one_level_or_every_level_where_no_bind_overwrites_it() {
    let bound = level("c").bind("$count", Bind::with(|_| Ok(4)));
    let world = with_params([level("a"), level("a:b").set("dots.count", 3), bound]);
    let set = |address, text| marks(&world.clone().with_setting(address, text).unwrap());
    assert_eq!(set("dots.count", "1"), [(1, 0.5), (1, 0.5), (4, 0.5)]);
    assert_eq!(set("a:b:dots.count", "1"), [(5, 0.5), (1, 0.5), (4, 0.5)]);
    assert_eq!(set("a:mark.value", "1 + 2"), [(5, 3.0), (3, 0.5), (4, 0.5)]);
    assert_eq!(set("c:$lift", "6"), [(5, 0.5), (3, 0.5), (4, 6.0)]);
    assert_eq!(world.clone().with_setting("seed", "77").unwrap().seed(), 77);

    for (address, text, cause) in [
        ("$count", "10", r#"world param "count": 10 is above the maximum of 9"#),
        ("$count", "1.5", "a whole number"),
        ("$lift", "true", "expected a number"),
        ("$lfit", "1", r#"did you mean "lift""#),
        ("dot.count", "1", r#"did you mean "dots""#),
        ("dots.cuont", "1", r#"did you mean "count""#),
        ("d:dots.count", "1", r#"unknown level "d""#),
        ("count", "1", "LEVEL:ADDRESS"),
        ("a:dot.count", "1", r#"level "a": unknown node"#),
        ("c:dots.count", "1", "a bind would overwrite"),
        ("seed", "many", "not valid JSON"),
    ] {
        let error = world.clone().with_setting(address, text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.kind(), ErrorKind::World, "{error}");
    }
}

#[test]
fn a_string_param_takes_bare_text() {
    let graph = Graph::from_json(
        r#"{"formatVersion": 1, "seed": 1, "nodes": [{"id": "spawn", "type": "spawnInstances"}],
            "params": [{"name": "tree", "value": "oak", "targets": [{"node": "spawn", "param": "assetId"}]}]}"#,
    );
    let levels = [Level::unbounded("all", graph.unwrap())];
    let world = Blueprint::with_params(1, [WorldParam::new("tree", "pine")], levels).unwrap();
    let id = |world: &Blueprint| world.levels()[0].graph().get("spawn.assetId").unwrap();
    assert_eq!(id(&world), "pine".into());
    assert_eq!(id(&world.with_setting("$tree", "silver birch").unwrap()), "silver birch".into());
}

#[test]
fn params_and_settings_that_cannot_work_are_refused() {
    let lift = || WorldParam::new("lift", 1);
    let bound = |address| level("a").bind(address, Bind::cell_seed(None));
    for (params, level, cause) in [
        (vec![lift(), lift()], level("a"), "declared twice"),
        (vec![WorldParam::new("$lift", 1)], level("a"), "may not start"),
        (vec![WorldParam::new("lift", f64::NAN)], level("a"), "finite"),
        (vec![lift().with_bounds(2.0, None)], level("a"), "below the minimum"),
        (vec![WorldParam::new("on", true).with_bounds(0.0, 1.0)], level("a"), "only numbers"),
        (vec![WorldParam::new("lift", read("x"))], level("a"), "plain value"),
        (vec![WorldParam::new("lift", "high")], level("a"), "expected a number"),
        (vec![WorldParam::new("count", "six")], level("a"), r#"level "a": world param "count""#),
        (vec![], level("a").set("dots.cuont", 1), r#"set "dots.cuont""#),
        (vec![], bound("dots.seed").set("dots.seed", 1), "would overwrite"),
        (vec![], bound("$count").set("dots.count", 1), r#"the bind to "$count""#),
    ] {
        let error = Blueprint::with_params(1, params, [level]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_param_that_reaches_nothing_is_warned_of() {
    let unused = |world: Blueprint| {
        let warnings = world.warnings().into_iter().filter(|it| it.code() == "unused-param");
        Vec::from_iter(warnings.map(|it| it.message().split('"').nth(1).unwrap().to_owned()))
    };
    assert_eq!(unused(with_params([level("a")])), ["other"]);
    let overridden = level("a").set("dots.count", 1).set("mark.value", read("other"));
    assert_eq!(unused(with_params([overridden])), ["count", "lift"]);
}

#[test]
fn turning_a_param_recooks_the_levels_that_use_it_and_their_readers() {
    let reader = chain(&[("above:dataInput", "")]);
    let levels = || {
        [
            level("uses"),
            level("own").set("$lift", 3),
            Level::unbounded("reads", reader.clone())
                .bind("above.items", Bind::level("uses", "points")),
            Level::unbounded("apart", dots()),
        ]
    };
    let mut world = World::new(&engine(2), with_params(levels()));
    world.update(&at(0.0, 0.0)).unwrap();
    let stale = |world: &World| {
        let levels = world.blueprint().levels().iter().map(Level::name);
        let is_stale = |name: &&str| world.cells(name).unwrap().any(|(cell, _)| cell.is_stale());
        levels.filter(is_stale).collect::<Vec<_>>().join(" ")
    };
    world.set_param("lift", 0.5).unwrap();
    world.set_param("other", 1).unwrap();
    world.set_param("count", 99).unwrap_err();
    assert_eq!(world.set_param("lfit", 1).unwrap_err().suggestion(), Some("lift"));
    assert_eq!(stale(&world), "");
    world.set_param("lift", 4).unwrap();
    assert_eq!(stale(&world), "uses");
    world.update(&at(0.0, 0.0).max_cooks(1)).unwrap();
    assert_eq!(stale(&world), "reads");
    assert_eq!(world.update(&at(0.0, 0.0)).unwrap().cooked, 1);

    let mut fresh = World::new(&engine(1), with_params(levels()).with_value("$lift", 4).unwrap());
    fresh.update(&at(0.0, 0.0)).unwrap();
    assert_eq!(digests(&world), digests(&fresh));
}

#[test]
fn an_edit_outlasts_the_params_and_settings_that_it_goes_over() {
    let mut world = World::new(&engine(1), with_params([level("a"), level("b").set("$count", 7)]));
    world.edit("a", |graph| graph.set("dots.count", 1)).unwrap();
    world.edit("b", |graph| graph.set("$count", 2)).unwrap();
    world.edit("b", |graph| graph.set("mark.value", read("other"))).unwrap();
    world.set_param("count", 9).unwrap();
    world.set_param("lift", 3).unwrap();
    assert_eq!(marks(world.blueprint()), [(1, 3.0), (2, 8.0)]);
}

#[cfg(feature = "io")]
#[test]
fn a_key_covers_the_params_that_its_level_uses_and_nothing_else() {
    let levels = [
        level("uses"),
        level("own").set("$lift", 3).set("dots.count", 1),
        Level::unbounded("apart", dots()),
    ];
    let world = with_params(levels.clone());
    let keys = world.fingerprints().unwrap();
    let kept = |other: Blueprint| {
        Vec::from_iter(other.fingerprints().unwrap().iter().zip(&keys).map(|(a, b)| a == b))
    };
    assert_eq!(kept(world.clone().with_value("$lift", 1).unwrap()), [false, true, true]);
    assert_eq!(kept(world.clone().with_value("$count", 1).unwrap()), [false, true, true]);
    assert_eq!(kept(world.with_value("$other", 1).unwrap()), [true; 3]);
    assert_eq!(kept(with_params(levels.map(|it| it.note("Why.")))), [true; 3]);
    assert_eq!(blueprint([Level::unbounded("apart", dots())]).fingerprints().unwrap()[0], keys[2]);
}
