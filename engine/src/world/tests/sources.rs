//! Levels that read any earlier level, and the cells that are cooked for them.

use pcg_kernels::hash::combine;

use super::*;

/// A level of squares that no viewer wants for its own sake.
fn plan(size: f64) -> LevelBuilder {
    Level::xz("plan", dots(), size).bind("dots.seed", Bind::cell_seed(1))
}

fn reader(name: &str, size: f64, radius: f64, source: &str) -> LevelBuilder {
    children(name, size, radius).bind("above.items", Bind::level(source, "points"))
}

fn coords(world: &World, level: &str) -> Vec<Coord> {
    let mut coords: Vec<_> = world.cells(level).unwrap().map(|(cell, _)| cell.coord()).collect();
    coords.sort_unstable();
    coords
}

#[test]
fn what_a_cell_reads_is_cooked_for_it_and_dropped_with_it() {
    let mut world = world([plan(100.0), reader("trees", 10.0, 1.0, "plan")]);
    assert_eq!(updated(&mut world, &at(95.0, 5.0)), "+0,0 +9,0");
    assert_eq!(updated(&mut world, &at(85.0, 5.0)), "+8,0 -9,0");
    assert_eq!(updated(&mut world, &at(105.0, 5.0)), "+1,0 +10,0 -0,0 -8,0");
    assert_eq!(updated(&mut world, &at(105.0, 5.0)), "");
}

#[test]
fn a_source_stays_while_a_reader_is_retained() {
    let mut world = world([plan(100.0), reader("trees", 10.0, 1.0, "plan").retain_radius(15.0)]);
    for x in [95.0, 105.0, 95.0, 105.0] {
        world.update(&at(x, 5.0)).unwrap();
    }
    assert_eq!((world.total_cooked(), world.total_evicted()), (4, 0));
}

#[test]
fn a_cell_reads_the_holder_of_its_own_centre_and_waits_for_no_level_between() {
    // Cell 2 has its centre at 25, under "plan" 1, though its parent's is at 22.5, under "plan" 0.
    let levels = [plan(24.0), tiles("between", 15.0, 0.1), reader("trees", 10.0, 1.0, "plan")];
    let mut world = world(levels);
    assert_eq!(updated(&mut world, &at(25.0, 5.0)), "+1,0 +2,0");
    assert_eq!(coords(&world, "plan"), [[1, 0].into()]);
}

#[test]
fn levels_of_one_size_need_only_what_they_bind() {
    let levels =
        [tiles("ground", 10.0, 0.1), tiles("rocks", 10.0, 6.0), children("moss", 10.0, 11.0)];
    let mut world = world(levels);
    let update = world.update(&at(5.5, 5.0)).unwrap();
    assert_eq!((update.pending, coords(&world, "ground").len()), (0, 0));
    assert_eq!((coords(&world, "rocks").len(), coords(&world, "moss").len()), (5, 5));
}

#[test]
fn a_recooked_source_makes_just_its_readers_stale() {
    let (seed, bind) = fickle();
    let levels = [
        plan(20.0).bind("dots.seed", bind),
        tiles("rocks", 20.0, 30.0),
        reader("trees", 10.0, 12.0, "plan"),
        reader("moss", 10.0, 12.0, "trees"),
    ];
    let mut world = world(levels);
    world.update(&at(0.0, 0.0)).unwrap();
    seed.store(1, Ordering::Relaxed);
    world.invalidate_cell("plan", [0, -1]).unwrap();
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), "+0,-1 +0,-1 +0,-1");
}

#[test]
fn at_the_cap_a_world_settles_keeps_what_is_read_and_says_so_once() {
    let levels = [plan(10.0).generation_radius(40.0), reader("trees", 10.0, 25.0, "plan")];
    let capped = blueprint(levels).with_max_cells_per_level(5).unwrap();
    for polls in [false, true] {
        let mut world = World::new(&engine(2), capped.clone());
        let mut run = || match polls {
            true => settle(&mut world, &at(0.0, 0.0)).0,
            false => world.update(&at(0.0, 0.0)).unwrap(),
        };
        assert_eq!([run().pending, run().pending], [(52 - 5) + (16 - 5); 2]);
        assert_eq!((world.total_cooked(), world.total_evicted()), (10, 0));
        assert_eq!(coords(&world, "plan"), coords(&world, "trees"));
        let warnings = world.take_warnings();
        let named = warnings.iter().map(|it| (it.code(), it.level().unwrap()));
        assert!(named.eq([("cell-cap", "trees"), ("cell-cap", "plan")]), "{warnings:?}");
        assert!(warnings[0].message().contains("wants 16 cells, over the cap of 5"));
    }
}

#[test]
fn the_cap_that_a_warning_asks_for_is_enough_from_any_viewpoint() {
    let cubes = Level::xyz("cubes", dots(), 10.0).generation_radius(21.0);
    let track = Level::closed_path("track", dots(), 10.0, 1000.0).arc_window(55.0, 20.0);
    for level in [tiles("tiles", 10.0, 33.0), cubes, track] {
        let level = level.bind("dots.seed", Bind::cell_seed(1));
        let capped = blueprint([level]).with_max_cells_per_level(4).unwrap();
        let mut world = World::new(&engine(2), capped.clone());
        world.update(&at(0.0, 0.0).along(0.0)).unwrap();
        let ([running], [known]) = (&world.take_warnings()[..], &capped.warnings()[..]) else {
            panic!("one warning from each")
        };
        assert_eq!((running.code(), running.fix()), ("cell-cap", known.fix()));
        let enough: usize = known.fix().split([' ', ',']).nth(3).unwrap().parse().unwrap();
        let view = |k: u32| {
            let place = [0, 1, 2].map(|axis| f64::from(combine(&[k, axis]) % 100) / 10.0);
            View::at(place).along(place[0])
        };
        let most = (0..200)
            .map(|k| capped.levels()[0].wanted(view(k).only_viewer().unwrap()).len())
            .max()
            .unwrap();
        assert!(most <= enough && enough < 3 * most, "{most} and {enough}");
        assert_eq!(capped.with_max_cells_per_level(enough).unwrap().warnings(), []);
    }
}

#[test]
fn the_radius_that_a_starved_level_asks_of_its_parent_is_enough() {
    for size in [40.0, 35.0] {
        let levels =
            |radius| blueprint([tiles("coarse", size, radius), children("fine", 10.0, 12.0)]);
        let [warning] = &levels(12.0).warnings()[..] else { panic!("one warning") };
        let mut starved = World::new(&engine(1), levels(12.0));
        (0..2).for_each(|_| assert_eq!(starved.poll(&at(0.0, 0.0)).unwrap().pending, 4));
        starved.update(&at(0.0, 0.0)).unwrap();
        assert_eq!(starved.take_warnings(), std::slice::from_ref(warning));

        let radius = warning.fix().split([' ', ',']).nth(5).unwrap().parse().unwrap();
        assert_eq!(levels(radius).warnings(), []);
        let mut fed = World::new(&engine(1), levels(radius));
        for step in 0..40 {
            let place = f64::from(step) * 1.7;
            assert_eq!(fed.update(&at(place, place)).unwrap().pending, 0);
        }
    }
}

#[test]
fn a_bind_to_no_earlier_level_or_output_is_refused() {
    let read =
        |level, output| children("a", 10.0, 1.0).bind("above.items", Bind::level(level, output));
    for (levels, cause) in [
        (vec![read("a", "points")], "the first level has no earlier one"),
        (vec![plan(10.0), read("plna", "points")], r#"did you mean "plan""#),
        (vec![plan(10.0), read("a", "points")], r#"unknown earlier level "a"; valid: "plan""#),
        (vec![plan(10.0), read("plan", "roads")], r#"valid: "points""#),
        (vec![plan(10.0), tiles("a", 5.0, 1.0)], "unless a later level reads it"),
        (vec![plan(10.0).retain_radius(9.0), read("plan", "points")], "needs a generationRadius"),
        (vec![tiles("a", 5.0, 1.0).bake_outputs(["pints"])], r#"did you mean "points""#),
    ] {
        let error = Blueprint::new(1, levels).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_cells_graph_declares_only_the_cooked_outputs_of_a_cell_that_exists() {
    let mut graph = dots();
    graph.add_output("spare", ("dots", "out")).unwrap();
    let road = Level::open_path("road", graph, 10.0, 30.0).generation_radius(1.0);
    let path = blueprint([Level::unbounded("all", dots()), road.cook_outputs(["points"])]);
    assert_eq!(path.cell_graph(&engine(1), "road", [2]).unwrap().outputs().len(), 1);
    let squares = blueprint([tiles("tiles", 1.0, 1.0)]);
    for (world, level, coord, cause) in [
        (&path, "road", Coord::from([3]), "from 0 to 2"),
        (&path, "road", [-1].into(), "from 0 to 2"),
        (&path, "road", [0, 0].into(), "have 1 numbers"),
        (&path, "all", [1, 0].into(), "its one cell is [0, 0]"),
        (&squares, "tiles", [0, i64::MIN].into(), "2^51 cells"),
    ] {
        let error = world.cell_graph(&engine(1), level, coord).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Two to five levels, of which each may read two earlier ones. Sizes seldom divide.
fn random_stack(seed: u32) -> Blueprint {
    let graph = Graph::from_json(
        r#"{"formatVersion": 1, "seed": 1,
            "nodes": [{"id": "dots", "type": "pointScatterInBounds", "params": {"count": 1}},
                      {"id": "a", "type": "dataInput"}, {"id": "b", "type": "dataInput"},
                      {"id": "all", "type": "mergePoints"}],
            "connections": [{"from": ["dots", "out"], "to": ["all", "in"]},
                            {"from": ["a", "out"], "to": ["all", "in"]},
                            {"from": ["b", "out"], "to": ["all", "in"]}],
            "outputs": [{"id": "all", "pin": "out", "name": "points"}]}"#,
    )
    .unwrap();
    let draw = |level: u32, salt: u32, below: u32| combine(&[seed, level, salt]) % below;
    let (count, unbounded, mut size) = (2 + draw(9, 0, 4), draw(9, 1, 3), 40.0);
    let reads = |level: u32, input: u32| {
        (level > 0 && draw(level, input, 4) > 0).then(|| draw(level, 2 + input, level))
    };
    blueprint((0..count).map(|index| {
        let (name, graph) = (&format!("l{index}"), graph.clone());
        size *= [1.0, 0.5, 0.7, 0.83][draw(index, 4, 4) as usize];
        let mut level = match seed % 3 {
            _ if index < unbounded && index + 1 < count => Level::unbounded(name, graph),
            0 => Level::closed_path(name, graph, size, 300.0),
            1 if index + 1 == count => Level::xyz(name, graph, size),
            _ => Level::xz(name, graph, size),
        };
        for input in 0..2 {
            let address = ["a.items", "b.items"][input as usize];
            level = match reads(index, input) {
                Some(source) if source + 1 == index && draw(index, 5, 2) == 0 => {
                    level.bind(address, Bind::parent("points"))
                }
                Some(source) => level.bind(address, Bind::level(&format!("l{source}"), "points")),
                None => level,
            };
        }
        let is_read =
            (index + 1..count).any(|it| (0..2).any(|input| reads(it, input) == Some(index)));
        if !is_read || draw(index, 6, 2) == 0 {
            level = level.generation_radius(size * f64::from(8 + draw(index, 7, 9)) / 10.0);
        }
        if is_read && draw(index, 8, 3) == 0 {
            level = level.bake_outputs([""; 0]);
        }
        level.bind("dots.seed", Bind::cell_seed(None))
    }))
}

#[test]
fn an_update_a_poll_and_a_cells_graph_agree_on_random_stacks() {
    let engine = engine(2);
    for seed in 0..60 {
        let cap = [256, 3][seed as usize % 2];
        let stack = random_stack(seed).with_max_cells_per_level(cap).unwrap();
        let [mut blocking, mut polled] = [0; 2].map(|_| World::new(&engine, stack.clone()));
        let view = |x: f64| View::at([x, 3.0, -x]).along(x);
        for x in [-40.0, 11.0, 17.0] {
            blocking.update(&view(x)).unwrap();
            polled.poll(&view(x)).unwrap();
        }
        let (update, _) = settle(&mut polled, &view(17.0));
        assert_eq!(settle(&mut polled, &view(17.0)).1.len(), 0, "{seed}");
        let is_starved = stack.warnings().iter().any(|it| it.code() == "starved-level");
        assert!(update.pending == 0 || is_starved || cap == 3, "{seed}");
        for level in stack.levels().iter().filter(|it| !it.goes_by_radius && cap > 3) {
            let is_stored = |(_, coord)| blocking.cell(level.name(), coord).unwrap().is_some();
            assert!(
                level.wanted(view(17.0).only_viewer().unwrap()).into_iter().all(is_stored),
                "{seed}"
            );
        }
        for ((level, coord), digest) in digests(&blocking).into_iter().chain(digests(&polled)) {
            let graph = stack.cell_graph(&engine, stack.levels()[level].name(), coord).unwrap();
            assert_eq!(engine.cook(&graph).unwrap().digest(), digest, "{seed}");
        }
    }
}

#[cfg(feature = "io")]
#[test]
fn a_bake_of_a_random_stack_cooks_each_cell_once_to_its_graphs_digest_in_any_shards() {
    use std::sync::Arc;

    use parking_lot::Mutex;

    use crate::bake::{Bake, Region};
    use crate::world::CellMode;

    let engine = engine(2);
    for seed in 0..45 {
        let (stack, cooks) = (random_stack(seed), Arc::new(Mutex::new(Vec::new())));
        let region = match stack.levels().last().unwrap().mode() {
            CellMode::Path => Region::arc(250.0, 370.0),
            _ => Region::xyz([-23.0, 0.0, 5.0], [19.0, 9.0, 47.0]),
        };
        let bake = |stack: &Blueprint, shards: &[&str]| {
            let cells = Mutex::new(BTreeMap::new());
            for shard in shards {
                let bake = Bake::new(stack, region.clone().unwrap()).shard(shard.parse().unwrap());
                let each = |level: &Level, coord, cooked: &crate::Cooked| {
                    assert!(level.is_baked());
                    assert_eq!(cells.lock().insert((level.index(), coord), cooked.digest()), None);
                    Ok(())
                };
                bake.for_each_cell(&engine, each).unwrap();
            }
            cells.into_inner()
        };
        let whole = bake(&stack, &["0/1"]);
        assert_eq!(bake(&stack, &["0/3", "1/3", "2/3"]), whole, "{seed}");
        for (&(level, coord), digest) in whole.iter().step_by(3) {
            let graph = stack.cell_graph(&engine, stack.levels()[level].name(), coord).unwrap();
            assert_eq!(engine.cook(&graph).unwrap().digest(), *digest, "{seed}");
        }

        let counted = stack.levels().iter().map(|level| {
            let cooks = Arc::clone(&cooks);
            let count = Bind::with(move |cell| {
                cooks.lock().push((cell.level().index(), cell.coord()));
                Ok(cell.seed())
            });
            level.to_builder().bind("dots.seed", count)
        });
        assert_eq!(bake(&blueprint(counted), &["0/1"]), whole, "{seed}");
        let cooks = cooks.lock();
        assert_eq!(std::collections::BTreeSet::from_iter(&*cooks).len(), cooks.len(), "{seed}");
    }
}

#[cfg(feature = "io")]
#[test]
fn a_key_covers_every_level_that_is_read_however_indirectly() {
    let levels = |count: u32, name: &str| {
        let plan = LevelBuilder { name: name.into(), ..plan(40.0) }.set("dots.count", count);
        let readers = [reader("trees", 20.0, 1.0, name), reader("moss", 10.0, 1.0, "trees")];
        [plan, tiles("rocks", 40.0, 1.0)].into_iter().chain(readers).collect::<Vec<_>>()
    };
    let keys = |count, name| blueprint(levels(count, name)).fingerprints().unwrap();
    assert_eq!(keys(3, "plan"), keys(3, "renamed"));
    let kept = keys(3, "plan").into_iter().zip(keys(4, "plan")).map(|(a, b)| a == b);
    assert!(kept.eq([false, true, false, false]));

    let mut hosted = levels(3, "plan");
    hosted[0] = hosted[0].clone().bind("dots.seed", Bind::with(|_| Ok(1)));
    assert_eq!(blueprint(hosted).keyed_levels(), [false, true, false, false]);
}
