//! What the blocking update cooks and evicts, and in what order.

use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::hash::combine;

use super::*;
use crate::world::Cell;
use crate::{Cancel, Cooked, Error, ErrorKind};

const AROUND_ORIGIN: &str = "+-1,-1 +-1,0 +0,-1 +0,0";

#[test]
fn cells_cook_nearest_first_and_are_evicted_in_storage_order() {
    let mut world = world([tiles("tiles", 10.0, 12.0)]);
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), AROUND_ORIGIN);
    assert_eq!(updated(&mut world, &at(10.0, 0.0)), "+1,-1 +1,0 --1,-1 --1,0");
    assert_eq!(updated(&mut world, &at(25.0, 5.0)), "+2,0 +2,-1 +2,1 +3,0 -0,-1 -0,0");
    assert_eq!(updated(&mut world, &at(25.0, 5.0)), "");
    assert_eq!((world.total_cooked(), world.total_evicted()), (10, 4));
}

#[test]
fn the_cap_evicts_the_least_recently_used_even_if_wanted() {
    let capped = blueprint([tiles("tiles", 10.0, 12.0)]).with_max_cells_per_level(3).unwrap();
    let mut world = World::new(&engine(2), capped);
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), format!("{AROUND_ORIGIN} --1,-1"));
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), "+-1,-1 -0,-1");
}

#[test]
fn budgets_leave_cells_pending() {
    let mut world = world([Level::unbounded("all", dots()), tiles("tiles", 10.0, 12.0)]);
    let update = world.update(&at(0.0, 0.0).budget(Duration::ZERO)).unwrap();
    assert_eq!((update.cooked, update.pending), (0, 5));
    let update = world.update(&at(0.0, 0.0).max_cooks(3)).unwrap();
    assert_eq!((update.pending, update.settled), (2, false));
    assert_eq!(events(&mut world), "+0,0 +-1,-1 +-1,0");
}

#[test]
fn a_child_waits_for_a_parent_that_is_not_wanted() {
    let mut world = world([tiles("coarse", 40.0, 12.0), tiles("fine", 10.0, 12.0)]);
    let update = world.update(&at(0.0, 0.0)).unwrap();
    assert_eq!((update.cooked, update.pending, update.settled), (0, 4, true));
}

#[test]
fn both_halves_of_an_arc_window_fill_at_the_same_rate() {
    let cooked = |level: &LevelBuilder, anchor, ahead, behind| {
        let mut world = world([level.clone().arc_window(ahead, behind)]);
        updated(&mut world, &View::default().anchor("track", anchor))
    };
    let closed = Level::closed_path("track", dots(), 10.0, 100.0);
    let open = Level::open_path("track", dots(), 10.0, 100.0);
    assert_eq!(cooked(&closed, 95.0, 30.0, 10.0), "+9 +0 +1 +8 +2");
    assert_eq!(cooked(&closed, -105.0, 30.0, 10.0), "+9 +0 +1 +8 +2");
    assert_eq!(cooked(&open, 95.0, 30.0, 10.0), "+9 +8");
    assert_eq!(cooked(&open, 1e300, 30.0, 10.0), "");
    assert_eq!(cooked(&closed, 20.0, 20.0, 10.0), "+1 +2 +3 +4");
    assert_eq!(cooked(&closed, 20.0, 20.0, 0.0), "+2 +3 +4");
    assert_eq!(cooked(&closed, 25.0, 0.0, 0.0), "+2");
    assert_eq!(cooked(&closed, 25.0, 1e9, 1e9).split(' ').count(), 10);
}

#[test]
fn sectors_behind_the_retain_window_are_dropped() {
    let mut world = world([Level::closed_path("track", dots(), 10.0, 100.0).arc_window(10.0, 4.0)]);
    assert_eq!(updated(&mut world, &View::default().along(95.0)), "+9 +0");
    assert_eq!(updated(&mut world, &View::default().along(104.5)), "+1");
    assert_eq!(updated(&mut world, &View::default().along(105.0)), "-9");
}

#[test]
fn cubes_follow_the_viewpoints_height() {
    let mut world = world([Level::xyz("cubes", dots(), 10.0).generation_radius(6.0)]);
    assert_eq!(updated(&mut world, &View::at([5.0, -10.0, 5.0])), "+0,-2,0 +0,-1,0");
}

#[test]
fn a_recooked_parent_makes_its_descendants_stale_if_it_has_changed() {
    let (seed, bind) = fickle();
    let top = tiles("a", 40.0, 60.0).bind("dots.seed", bind);
    let mut world = world([top, children("b", 20.0, 30.0), children("c", 10.0, 12.0)]);
    world.update(&at(0.0, 0.0)).unwrap();
    let before = digests(&world);
    world.invalidate_cell("a", [-1, 0]).unwrap();
    assert_eq!((updated(&mut world, &at(0.0, 0.0)), digests(&world)), ("+-1,0".into(), before));
    seed.store(1, Ordering::Relaxed);
    world.invalidate_cell("a", [-1, 0]).unwrap();
    assert_eq!(updated(&mut world, &at(0.0, 0.0).max_cooks(1)), "+-1,0");
    let (child, _) = world.cell("b", [-1, 0]).unwrap().unwrap();
    assert!(child.is_stale() && child.parent() == Some([-1, 0].into()));
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), "+-1,0 +-1,0");
}

#[test]
fn an_edit_recooks_its_level_and_a_refused_one_changes_nothing() {
    let mut world = world([tiles("tiles", 10.0, 12.0)]);
    world.update(&at(0.0, 0.0)).unwrap();
    world.edit("tiles", |graph| graph.remove_node("dots")).unwrap_err();
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), "");
    world.edit("tiles", |graph| graph.set("dots.count", 7)).unwrap();
    assert_eq!(updated(&mut world, &at(0.0, 0.0)), AROUND_ORIGIN);
    let (_, cooked) = world.cell("tiles", [0, 0]).unwrap().unwrap();
    assert_eq!(cooked.geometry("points").unwrap().points().len(), 7);
}

#[test]
fn a_failure_keeps_the_cells_before_it_and_skips_eviction() {
    let count = Bind::with(|cell| match *cell.coord() {
        [0, -1] => Err(Error::invalid("no")),
        [5, 5] => panic!("oh"),
        _ => Ok(3),
    });
    let mut world = world([tiles("tiles", 10.0, 12.0).bind("dots.count", count)]);
    world.update(&at(-100.0, 0.0)).unwrap();
    let error = world.update(&at(0.0, 0.0)).unwrap_err();
    assert_eq!(error.to_string(), r#"level "tiles": cell [0, -1]: bind "dots.count": no"#);
    assert_eq!(events(&mut world), "+-1,-1 +-1,0");
    assert_eq!(world.update(&at(55.0, 55.0)).unwrap_err().kind(), ErrorKind::Panic);
    assert_eq!(world.update(&at(-100.0, 0.0)).unwrap().evicted, 2);
}

#[test]
fn a_hosts_components_outlive_a_recook_and_go_with_the_cell() {
    let (mut world, mesh) = (world([tiles("tiles", 10.0, 12.0)]), Arc::new(()));
    world.update(&at(0.0, 0.0)).unwrap();
    let entity = world.cell("tiles", [0, 0]).unwrap().unwrap().0.entity();
    world.attach(entity, mesh.clone()).unwrap();
    assert!(world.detach::<Cooked>(entity).is_none());
    world.invalidate();
    world.update(&at(0.0, 0.0)).unwrap();
    let mut query = world.entities().query::<(&Cell, &Arc<()>)>();
    assert_eq!(query.iter().map(|(cell, _)| cell.cooked_at()).collect::<Vec<_>>(), [8]);
    drop(query);
    world.update(&at(500.0, 0.0)).unwrap();
    assert_eq!(Arc::strong_count(&mesh), 1);
    world.attach(entity, 0_u8).unwrap_err();
}

#[test]
fn routes_budgets_threads_and_cancellations_give_the_same_cells() {
    let levels = |cancel: Option<Arc<Mutex<Cancel>>>| {
        // Some cells cancel their own update, partway through a level.
        let interrupt = Bind::with(move |cell| {
            cancel.iter().filter(|_| cell.seed() % 5 == 0).for_each(|it| it.lock().cancel());
            Ok(cell.seed())
        });
        let rocks = haloed(&[SCATTER, CROWD, OWN], 2.0).generation_radius(30.0);
        blueprint([rocks, children("moss", 7.0, 12.0).bind("shake.seed", interrupt)])
    };
    let mut direct = World::new(&engine(1), levels(None));
    direct.update(&at(-3.0, 5.0)).unwrap();
    let expected = digests(&direct);
    assert_eq!(expected.values().collect::<std::collections::HashSet<_>>().len(), expected.len());

    let mut cancellations = 0;
    for route in 0..8 {
        let cancel = Arc::<Mutex<Cancel>>::default();
        let mut world = World::new(&engine(1 + route as usize % 4), levels(Some(cancel.clone())));
        for step in 0..16 {
            let draw = |salt, below: u32| combine(&[route, step, salt]) % below;
            let switch = Cancel::new();
            *cancel.lock() = switch.clone();
            let view = at(f64::from(draw(0, 60)) - 30.0, f64::from(draw(1, 60)) - 30.0);
            let outcome = match draw(2, 4) {
                0 => world.poll(&view),
                1 => world.update(&view.max_cooks(draw(3, 9) as usize)),
                2 => world.update(&view.budget(Duration::from_micros(draw(3, 3000).into()))),
                _ => world.update(&view.cancel(&switch)),
            };
            if let Err(error) = outcome {
                assert_eq!(error.kind(), ErrorKind::Cancelled);
                cancellations += 1;
            }
        }
        match route % 2 {
            0 => drop(settle(&mut world, &at(-3.0, 5.0))),
            _ => drop(world.update(&at(-3.0, 5.0)).unwrap()),
        }
        let found = digests(&world);
        assert!(expected.iter().all(|(cell, digest)| found.get(cell) == Some(digest)), "{route}");
    }
    assert!(cancellations > 0);
}
