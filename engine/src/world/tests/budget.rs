//! Holding a world to a size in bytes.

use std::collections::BTreeSet;

use super::*;
use crate::Error;
use crate::nodes::trial::rounds;
use crate::world::CellContext;

type Place = (usize, Coord);

/// Cells of 1 to 400 points, most of them small.
fn uneven(level: LevelBuilder) -> LevelBuilder {
    let count = |cell: &CellContext| [1, 2].map(|it| draw(&[cell.seed(), it], 1.0, 20.0) as u32);
    level.bind("dots.count", Bind::with(move |cell| Ok(count(cell).iter().product::<u32>())))
}

fn even() -> LevelBuilder {
    tiles("tiles", 10.0, 60.0).set("dots.count", 100)
}

fn run(world: &mut World, view: &View, polls: bool, fits: impl Fn(&World)) -> Vec<Place> {
    let mut cooked = Vec::new();
    loop {
        let update = if polls { world.poll(view) } else { world.update(view) }.unwrap();
        fits(world);
        for event in world.take_events() {
            if let Event::Ready(cell, _) = event {
                cooked.push((cell.level_index(), cell.coord()));
            }
        }
        if update.settled {
            return cooked;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[test]
fn a_world_fits_its_budget_and_settles_wherever_its_viewers_go() {
    for round in 0..rounds() * 6 {
        let reader = children("c", 10.0, 22.0).bind("above.items", Bind::level("a", "points"));
        let path = |name, size| Level::closed_path(name, dots(), size, 400.0);
        let levels = match round / 2 % 3 {
            0 => vec![uneven(tiles("a", 20.0, 45.0)), children("b", 10.0, 25.0)],
            1 => vec![uneven(Level::xz("a", dots(), 20.0)), uneven(tiles("b", 20.0, 50.0)), reader],
            _ => vec![Level::unbounded("a", dots()), uneven(path("b", 5.0).arc_window(90.0, 30.0))],
        };
        let blueprint = blueprint(levels).with_seed(round);
        let view = |x: f64, z: f64| match round % 5 {
            0 => at(x, z).along(x).and(at(-x, 50.0).along(-x)),
            _ => at(x, z).along(x),
        };
        let [mut free, mut world] = [1, 2].map(|it| World::new(&engine(it), blueprint.clone()));
        free.update(&view(0.0, 0.0)).unwrap();
        let budget = (free.size_in_bytes() as f64 * draw(&[round], 0.0, 1.1)) as usize;
        world.set_budget(Some(budget));
        let fits = |world: &World| {
            let cells = (0..world.work.len())
                .map(|level| world.store.coords_of(level).map(move |it| (level, it)));
            let stored = BTreeSet::from_iter(cells.flatten());
            assert!(world.size_in_bytes() <= budget || stored.len() <= 2, "{round}");
            for &(level, coord) in stored.iter().filter(|it| it.0 == 2) {
                let mut read = blueprint.source_cells(&blueprint.levels()[level], coord);
                assert!(read.all(|it| stored.contains(&it)), "{round}");
            }
        };
        let (polls, mut x) = (round % 2 == 1, 0.0);
        for step in 0..4 {
            x += draw(&[round, step], -15.0, 40.0).round();
            let cooked = run(&mut world, &view(x, 0.0), polls, fits);
            let distinct = BTreeSet::from_iter(&cooked).len();
            assert!(cooked.len() <= distinct + 2, "{round}: {cooked:?}");
            assert_eq!(run(&mut world, &view(x, 0.0), polls, fits), [], "{round}");
            assert!(world.size_in_bytes() > 0);

            let mut sway = |side: f64| run(&mut world, &view(x + side, side), polls, fits).len();
            let cooks = [0.01, -0.01].repeat(4).into_iter().map(&mut sway).collect::<Vec<_>>();
            assert_eq!(cooks[4..], [0; 4], "{round}: {cooks:?}");
        }
    }
}

#[test]
fn the_nearest_cells_are_kept_with_little_overshoot_and_one_warning() {
    let [mut free, mut world] = [(); 2].map(|()| world([even()]));
    let view = at(1.0, 2.5);
    let wanted = free.update(&view).unwrap().cooked;
    let each = free.size_in_bytes() / wanted;
    world.set_budget(Some(20 * each + each / 2));
    let update = world.update(&view).unwrap();
    assert_eq!((update.cooked, update.pending, update.settled), (20, wanted - 20, true));
    let coords =
        |world: &World| Vec::from_iter(world.cells("tiles").unwrap().map(|it| it.0.coord()));
    assert_eq!(coords(&world), coords(&free)[..20]);

    world.set_budget(Some(0));
    assert_eq!(world.update(&view).unwrap().pending, wanted - 1);
    assert_eq!(coords(&world), coords(&free)[..1]);
    assert_eq!(Vec::from_iter(world.take_warnings().iter().map(|it| it.code())), ["world-budget"]);
    world.set_budget(None);
    world.update(&view).unwrap();
    assert_eq!(digests(&world), digests(&free));
}

#[test]
fn retained_cells_go_first_and_then_all_levels_shrink_together() {
    let levels = || [tiles("far", 40.0, 200.0), tiles("near", 10.0, 50.0).retain_radius(150.0)];
    let [mut fresh, mut world] = [(); 2].map(|()| world(levels()));
    fresh.update(&at(120.0, 0.0)).unwrap();
    world.update(&at(0.0, 0.0)).unwrap();
    world.update(&at(120.0, 0.0)).unwrap();
    world.set_budget(Some(fresh.size_in_bytes()));
    world.update(&at(120.0, 0.0)).unwrap();
    assert_eq!((digests(&world), world.take_warnings()), (digests(&fresh), vec![]));

    world.set_budget(Some(fresh.size_in_bytes() / 2));
    world.update(&at(120.0, 0.0)).unwrap();
    let [far, near] = ["far", "near"].map(|it| world.cells(it).unwrap().len());
    assert!(far.abs_diff(near) <= 8 && far > 30, "{far} {near}");
}

#[test]
fn a_cell_that_fails_or_is_huge_does_not_keep_the_others_out() {
    let count = |cell: &CellContext| match *cell.coord() {
        [0, 0] => Err(Error::invalid("no")),
        [-1, 0] => Ok(10_000),
        _ => Ok(1),
    };
    let mut world = world([tiles("tiles", 10.0, 12.0).bind("dots.count", Bind::with(count))]);
    let mut huge = dots();
    huge.set("dots.count", 10_000).unwrap();
    world.set_budget(Some(engine(1).cook(&huge).unwrap().size_in_bytes() * 3 / 2));
    while !world.poll(&at(0.5, 1.0)).is_ok_and(|it| it.settled) {
        std::thread::yield_now();
    }
    assert_eq!(world.cells("tiles").unwrap().len(), 3);
}

#[test]
fn an_edit_lets_cells_that_did_not_fit_be_tried_again() {
    let mut world = world([tiles("tiles", 10.0, 30.0)]);
    let wanted = world.update(&at(0.0, 0.0)).unwrap().cooked;
    world.set_budget(Some(world.size_in_bytes()));
    for (count, is_whole) in [(1000, false), (3, true)] {
        world.edit("tiles", |graph| graph.set("dots.count", count)).unwrap();
        world.update(&at(0.0, 0.0)).unwrap();
        assert_eq!(world.cells("tiles").unwrap().len() == wanted, is_whole);
    }
}

#[test]
fn only_an_input_that_a_cell_can_see_gives_it_another_try() {
    let points = |count: u32| {
        let params = format!(r#""count": {count}, "boundsMin": [1, 0, 1], "boundsMax": [9, 0, 9]"#);
        let cooked = engine(1).cook(&chain(&[("dots:pointScatterInBounds", &params)])).unwrap();
        cooked.output("points").unwrap().to_vec()
    };
    let level = Level::xz("tiles", chain(&[("given:dataInput", "")]), 10.0).generation_radius(20.0);
    let mut world = world([level.bind("given.items", Bind::items(points(9000)).reach(0.0))]);
    world.set_budget(Some(100_000));
    let view = at(-3.0, -4.0);
    let pending = world.update(&view).unwrap().pending;
    for (count, cooked, left) in [(9000, 0, pending), (3, pending, 0)] {
        world.set_input("tiles", "given", points(count)).unwrap();
        let update = world.update(&view).unwrap();
        assert_eq!((update.cooked, update.pending, pending > 1), (cooked, left, true));
    }
}

#[test]
fn releasing_cells_makes_room_for_the_rest() {
    let mut free = world([even()]);
    let wanted = free.update(&at(0.0, 0.0)).unwrap().cooked;
    let mut world = world([even()]);
    world.set_budget(Some(free.size_in_bytes() / 2));
    while world.update(&at(0.0, 0.0)).unwrap().cooked > 0 {
        let cells = Vec::from_iter(world.cells("tiles").unwrap());
        cells.iter().for_each(|(cell, _)| world.release(cell.entity()).unwrap());
    }
    assert_eq!((world.total_cooked(), world.total_evicted()), (wanted as u64, 0));
}
