//! A world that is edited while it runs equals a fresh one, and cooks little.

use std::error::Error as _;

use super::site::{Edit, Site};
use super::*;
use crate::nodes::trial::rounds;
use crate::world::Cell;
use crate::{Error, ErrorKind, Id, Image, Item, Value};

fn running(site: &Site) -> (World, View) {
    let (mut world, view) = (World::new(&engine(2), site.load()), at(48.0, 48.0));
    world.update(&view).unwrap();
    (world, view)
}

fn stale(world: &World) -> Vec<String> {
    let cells = world.blueprint().levels().iter().flat_map(|it| world.cells(it.name()).unwrap());
    let stale = cells.filter(|(cell, _)| cell.is_stale());
    stale.map(|(cell, _)| format!("{} {}", cell.level(), cell.coord())).collect()
}

fn trees(world: &World) -> Vec<Id> {
    let cells = Vec::from_iter(world.cells("trees").unwrap());
    let batches = cells.iter().filter_map(|(_, cooked)| cooked.instances("trees").ok()).flatten();
    batches.flat_map(|batch| batch.ids().unwrap()).collect()
}

#[test]
fn after_any_edits_a_running_world_equals_a_fresh_one() {
    for seed in 0..2 * rounds() {
        let mut site = Site::new(seed);
        let (mut world, mut view) = running(&site);
        for step in 0..12 {
            // Some edits fall while cells are under way.
            for _ in 0..=site.below(3) {
                match site.edit() {
                    _ if site.below(6) == 0 => world.reload(site.load()),
                    Edit::Road => world.edit("plan", |_| Ok(())).unwrap(),
                    Edit::Stones => {
                        world.set_input("trees", "stones", [site.table("stones.csv")]).unwrap()
                    }
                    Edit::Pixels(at, patch) => world.patch_image("height.r8", at, &patch).unwrap(),
                    Edit::Lift => world.set_param("lift", site.lift).unwrap(),
                    Edit::Reach => world.reload(site.load()),
                }
                let ([x, z], all) = (site.place().map(f64::from), trees(&world));
                match site.below(8) {
                    0 => view = at(x, z),
                    1 => world.invalidate_region("groves", [x, 0.0, z], [x + 9.0, 0.0, z]).unwrap(),
                    2 => _ = world.remove_instances([all[site.below(all.len())]]).unwrap(),
                    3 => world
                        .set_removed_instances(world.removed_instances().into_iter().skip(1))
                        .unwrap(),
                    4 => {
                        let plan = world.cell("plan", [0, 0]).unwrap().unwrap().0;
                        world.release(plan.entity()).unwrap();
                    }
                    _ => {}
                }
                for _ in 0..site.below(3) {
                    world.poll(&view).unwrap();
                    std::thread::sleep(Duration::from_micros(site.below(3000) as u64));
                }
            }
            match site.below(2) {
                0 => _ = settle(&mut world, &view),
                _ => _ = world.update(&view).unwrap(),
            }
            let mut fresh = World::new(&engine(2), site.load());
            fresh.set_removed_instances(world.removed_instances()).unwrap();
            fresh.update(&view).unwrap();
            let ours = digests(&world);
            for (cell, digest) in digests(&fresh).into_iter().filter(|(cell, _)| cell.0 > 0) {
                assert_eq!(ours.get(&cell), Some(&digest), "seed {seed}, step {step}, {cell:?}");
            }
        }
    }
}

#[test]
fn only_the_cells_that_could_see_a_change_go_stale() {
    let mut site = Site::new(1);
    let (mut world, view) = running(&site);
    world.reload(site.load());
    world
        .edit("trees", |graph| Graph::load(site.path("trees.json")).map(|it| *graph = it))
        .unwrap();
    world.set_param("lift", 0).unwrap();
    world.set_input("trees", "stones", [site.table("stones.csv")]).unwrap();
    world.set_image("height.r8", world.image("../height.r8").unwrap()).unwrap();
    assert_eq!((stale(&world), updated(&mut world, &view)), (vec![], String::new()));

    site.stones.push([40.0, 63.0]);
    site.save();
    world.set_input("trees", "stones", [site.table("stones.csv")]).unwrap();
    assert_eq!(stale(&world), ["trees [2, 3]", "trees [2, 4]"]);
    world.update(&view).unwrap();

    let (at, patch) = ([67, 19], Image::from_u8(10, 10, vec![7; 100]).unwrap());
    world.patch_image("height.r8", at, &patch).unwrap();
    assert_eq!(stale(&world), ["groves [2, 0]", "trees [4, 1]"]);
    assert_eq!(world.update(&view).unwrap().cooked, 2);

    // A graph that is loaded again keeps the patch.
    world
        .edit("trees", |graph| Graph::load(site.path("trees.json")).map(|it| *graph = it))
        .unwrap();
    assert_eq!(stale(&world), [""; 0]);

    // It recooks to the same bytes.
    world.invalidate_level("plan").unwrap();
    assert_eq!(updated(&mut world, &view), "+0,0");

    for (refused, cause) in [
        (world.patch_image("height.r8", [128, 0], &patch), "129"),
        (world.patch_image("heigth.r8", [0, 0], &patch), "did you mean \"height.r8\""),
        (world.set_input("trees", "road", [site.table("road.csv")]), "another level"),
        (world.set_input("trees", "stone", [site.table("road.csv")]), "did you mean \"stones\""),
        (world.invalidate_region("trees", [1.0; 3], [0.0; 3]), "ends below"),
    ] {
        assert!(refused.as_ref().unwrap_err().to_string().contains(cause), "{refused:?}");
    }
    assert_eq!(stale(&world), [""; 0]);
}

#[test]
fn a_cell_that_is_edited_in_every_frame_still_delivers_and_so_do_its_readers() {
    type Change = fn(&mut World, u32);
    let changes: [Change; 3] = [
        |world, frame| world.edit("a", |graph| graph.set("dots.count", frame + 4)).unwrap(),
        |world, _| world.invalidate(),
        |world, frame| world.edit("b", |graph| graph.set("shake.seed", frame)).unwrap(),
    ];
    for (change, is_edit_first) in changes.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut world = world([tiles("a", 20.0, 15.0), children("b", 10.0, 1.0)]);
        let (view, mut delivered) = (at(5.0, 5.0), 0);
        for frame in 0.. {
            is_edit_first.then(|| change(&mut world, frame));
            world.poll(&view).unwrap();
            (!is_edit_first).then(|| change(&mut world, frame));
            let is_child = |it: &Event| matches!(it, Event::Ready(cell, _) if cell.level() == "b");
            delivered += world.take_events().into_iter().filter(is_child).count();
            if delivered >= 3 {
                break;
            }
            assert!(frame < 20_000, "only {delivered} results came");
            std::thread::sleep(Duration::from_millis(2));
        }
        settle(&mut world, &view);
        let mut fresh = World::new(&engine(1), world.blueprint().clone());
        fresh.update(&view).unwrap();
        assert_eq!((digests(&world), stale(&world)), (digests(&fresh), vec![]));
    }
}

#[test]
fn the_host_supplies_cells_and_its_errors_come_back_as_events() {
    let version = Arc::new(AtomicU32::new(0));
    let data = Arc::clone(&version);
    let supply = Bind::supply(move |cell| match (data.load(Ordering::Relaxed), &*cell.coord()) {
        (0, [0, 0]) => Err(Error::host(std::fmt::Error)),
        (version, _) => Ok(vec![Item::from(Value::Number(version.into()))]),
    });
    for is_polling in [false, true] {
        version.store(0, Ordering::Relaxed);
        let level = Level::xz("plots", chain(&[("in:dataInput", "")]), 10.0);
        let (mut world, view) = (world([level.generation_radius(12.0)]), at(0.0, 0.0).keep_going());
        world.set_bind("plots", "in.items", supply.clone().reach(1.0)).unwrap();
        let run = |world: &mut World| match is_polling {
            true => settle(world, &view),
            false => (world.update(&view).unwrap(), world.take_events()),
        };
        let (update, events) = run(&mut world);
        let failed =
            events.iter().filter_map(|it| if let Event::Failed(it) = it { Some(it) } else { None });
        let [failure] = Vec::from_iter(failed)[..] else { panic!("{events:?}") };
        assert_eq!((failure.coord, failure.error.kind()), (Some([0, 0].into()), ErrorKind::Host));
        assert!(failure.error.source().unwrap().is::<std::fmt::Error>());
        assert_eq!((events.len(), update.pending, update.settled), (4, 1, true));
        assert!(run(&mut world).1.is_empty());
        // It is tried again, and fails as before.
        world.edit("plots", |_| Ok(())).unwrap();
        assert!(run(&mut world).1.is_empty());

        version.store(1, Ordering::Relaxed);
        world.invalidate_region("plots", [0.5, 0.0, 4.0], [3.0, 0.0, 5.0]).unwrap();
        assert_eq!(stale(&world), ["plots [-1, 0]"]);
        let (update, events) = run(&mut world);
        assert_eq!((events.len(), update.pending), (2, 0));
    }
}

#[test]
fn a_removed_instance_stays_away_without_a_cook_until_it_is_put_back() {
    let site = Site::new(2);
    let (mut world, view) = running(&site);
    let (all, cooked) = (trees(&world), world.total_cooked());
    assert_eq!(
        [all[0], all[0], 7.into()].map(|id| world.remove_instances([id]).unwrap()),
        [true, false, false]
    );
    assert_eq!((world.update(&view).unwrap().cooked, world.total_cooked()), (1, cooked));
    assert_eq!(trees(&world), all[1..]);
    world.invalidate();
    world.update(&view).unwrap();
    assert_eq!(trees(&world), all[1..]);
    world.set_removed_instances([]).unwrap();
    assert_eq!((world.update(&view).unwrap().cooked, trees(&world)), (1, all));
}

#[test]
fn a_released_cell_frees_its_outputs_but_is_still_read_and_edited() {
    let site = Site::new(3);
    let (mut world, view) = running(&site);
    let (before, all) = (digests(&world), trees(&world));
    world.take_events();
    let held = world.engine.memory_held();
    let cells = Vec::from_iter(world.entities().query::<&Cell>().iter().cloned());
    cells.iter().for_each(|cell| world.release(cell.entity()).unwrap());
    assert!(world.engine.memory_held() < held && trees(&world).is_empty());
    let size =
        |cell: &Cell| world.cell(cell.level(), cell.coord()).unwrap().unwrap().0.size_in_bytes();
    assert!(
        cells.iter().filter(|it| it.level() == "trees").all(|it| 4 * size(it) < it.size_in_bytes())
    );
    assert_eq!(updated(&mut world, &view), "");

    assert!(world.remove_instances([all[0]]).unwrap());
    assert_eq!(stale(&world).len(), 1);
    world.set_removed_instances([]).unwrap();
    world.invalidate_level("trees").unwrap();
    world.update(&view).unwrap();
    assert!(digests(&world).iter().all(|(cell, digest)| cell.0 < 2 || before[cell] == *digest));
}

#[test]
fn a_reload_with_other_levels_evicts_only_those() {
    let (mut world, view) =
        (world([tiles("a", 20.0, 15.0), children("b", 10.0, 1.0)]), at(5.0, 5.0));
    world.update(&view).unwrap();
    world.reload(blueprint([
        tiles("a", 20.0, 15.0),
        children("c", 5.0, 4.0),
        tiles("d", 1.0, 0.1),
    ]));
    assert_eq!(updated(&mut world, &view), "-0,0 +0,0 +0,1 +1,0 +1,1");
    world.reload(blueprint([tiles("a", 20.0, 15.0)]));
    assert_eq!(world.update(&view).unwrap().evicted, 4);
}

#[test]
fn a_dig_is_shown_while_a_source_that_it_also_reaches_is_still_cooking() {
    let site = Site::new(4);
    let (mut world, view) = running(&site);
    let gate = Arc::new(parking_lot::RwLock::new(()));
    let held = Arc::clone(&gate);
    let wait = Bind::with(move |_| Ok(held.read()).map(|_| false));
    world.set_bind("plan", "line.closed", wait).unwrap();
    world.update(&view).unwrap();

    let shut = gate.write();
    world
        .patch_image("height.r8", [34, 34], &Image::from_u8(12, 12, vec![7; 144]).unwrap())
        .unwrap();
    assert!(stale(&world).iter().any(|cell| cell.starts_with("plan")));
    while stale(&world).contains(&"trees [2, 2]".to_owned()) {
        world.poll(&view).unwrap();
        std::thread::yield_now();
    }
    assert!(stale(&world).iter().any(|cell| cell.starts_with("plan")));
    drop(shut);
    settle(&mut world, &view);
    let mut fresh = World::new(&engine(2), world.blueprint().clone());
    fresh.update(&view).unwrap();
    assert_eq!(digests(&world), digests(&fresh));
}

#[test]
fn levels_that_share_a_graph_both_see_a_file_that_is_read_again() {
    let mut site = Site::new(5);
    let plan = Graph::load(site.path("plan.json")).unwrap();
    let mut world = world(["a", "b"].map(|name| Level::unbounded(name, plan.clone())));
    world.update(&at(0.0, 0.0)).unwrap();
    site.raise([34, 34], 12);
    world.edit("a", |_| Ok(())).unwrap();
    assert_eq!(stale(&world), ["a [0, 0]", "b [0, 0]"]);
}

#[test]
fn an_input_with_only_a_reach_cooks_as_no_points_and_hides_no_file() {
    let site = Site::new(6);
    let load = |graph: &str, node: &str| {
        let level =
            format!(r#""name": "a", "graph": "{graph}", "cellSize": 8, "generationRadius": 8"#);
        let inputs = format!(r#""inputs": {{"{node}": {{"reach": 1}}}}"#);
        let text =
            format!(r#"{{"formatVersion": 1, "seed": 1, "levels": [{{{level}, {inputs}}}]}}"#);
        std::fs::write(site.path("own.json"), text).unwrap();
        Blueprint::load(site.path("own.json"))
    };
    assert!(load("plan.json", "points").unwrap_err().to_string().contains(r#"own "road.csv""#));
    chain(&[("in:dataInput", ""), OWN]).save(site.path("clip.json")).unwrap();
    let mut world = World::new(&engine(1), load("clip.json", "in").unwrap());
    assert_eq!(world.update(&at(0.0, 0.0)).unwrap().cooked, 4);
    assert!(
        world.cells("a").unwrap().all(|(_, it)| it.geometry("points").unwrap().points().is_empty())
    );
}
