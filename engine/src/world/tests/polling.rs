//! The update that never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock};

use super::*;
use crate::Error;

/// Holds every cell inside its bind while it is shut, and notes those that got that far.
#[derive(Default)]
struct Gate {
    shut: RwLock<()>,
    entered: Mutex<Vec<Coord>>,
}

impl Gate {
    fn world(self: &Arc<Self>) -> World {
        let gate = Arc::clone(self);
        let wait = Bind::with(move |cell| {
            gate.entered.lock().push(cell.coord());
            drop(gate.shut.read());
            Ok(0)
        });
        World::new(&engine(1), blueprint([tiles("tiles", 10.0, 12.0).bind("dots.seed", wait)]))
    }

    fn poll_until_entered(&self, world: &mut World, view: &View) {
        while self.entered.lock().is_empty() {
            assert_eq!(world.poll(view).unwrap().cooked, 0);
            std::thread::yield_now();
        }
    }
}

#[test]
fn it_settles_on_the_blocking_updates_cells_with_parents_first() {
    let levels = || [tiles("a", 40.0, 60.0), children("b", 20.0, 30.0), children("c", 10.0, 12.0)];
    let (mut blocking, mut polled) = (world(levels()), world(levels()));
    blocking.update(&at(3.0, 3.0)).unwrap();
    let (update, events) = settle(&mut polled, &at(3.0, 3.0).max_cooks(2));
    assert_eq!((update.pending, digests(&polled)), (0, digests(&blocking)));
    let mut ready = Vec::new();
    for event in events {
        let Event::Ready(cell, _) = event else { panic!("nothing is out of range") };
        assert!(cell.parent().is_none_or(|it| ready.contains(&(cell.level_index() - 1, it))));
        ready.push((cell.level_index(), cell.coord()));
    }
    assert_eq!(ready.len(), digests(&blocking).len());
}

#[test]
fn it_returns_while_cells_cook_and_cancels_those_no_longer_wanted() {
    let gate = Arc::<Gate>::default();
    let (mut world, shut) = (gate.world(), gate.shut.write());
    gate.poll_until_entered(&mut world, &at(1.0, 1.0));
    let update = world.poll(&at(1001.0, 1.0)).unwrap();
    assert_eq!((update.pending, update.settled), (4, false));
    drop(shut);
    let (_, events) = settle(&mut world, &at(1001.0, 1.0));
    assert!(events.iter().all(|it| matches!(it, Event::Ready(cell, _) if cell.coord()[0] > 90)));
    // The nearest had started. The other three never did.
    let entered = gate.entered.lock();
    assert_eq!((&*entered[0], entered.len()), (&[0, 0][..], 5));
}

#[test]
fn a_result_made_stale_in_flight_is_discarded() {
    let gate = Arc::<Gate>::default();
    let (mut world, shut) = (gate.world(), gate.shut.write());
    gate.poll_until_entered(&mut world, &at(0.0, 0.0));
    world.edit("tiles", |graph| graph.set("dots.count", 7)).unwrap();
    drop(shut);
    let count = |event: &Event| match event {
        Event::Ready(_, cooked) => cooked.geometry("points").unwrap().points().len(),
        _ => 0,
    };
    assert_eq!(settle(&mut world, &at(0.0, 0.0)).1.iter().map(count).collect::<Vec<_>>(), [7; 4]);
}

#[test]
fn a_child_started_from_an_old_parent_is_discarded() {
    let gate = Arc::<Gate>::default();
    let (held, shut) = (Arc::clone(&gate), gate.shut.write());
    let wait = Bind::with(move |cell| {
        held.entered.lock().push(cell.coord());
        drop(held.shut.read());
        Ok(0)
    });
    let moss = children("moss", 10.0, 1.0).bind("shake.seed", wait);
    let (mut world, view) = (world([Level::unbounded("all", dots()), moss]), at(5.0, 5.0));
    world.update(&view.clone().max_cooks(1)).unwrap();
    gate.poll_until_entered(&mut world, &view);
    world.edit("all", |graph| graph.set("dots.count", 7)).unwrap();
    drop(shut);
    let (_, events) = settle(&mut world, &view);
    let [_, Event::Ready(_, child)] = &events[..] else { panic!("{events:?}") };
    assert_eq!(child.geometry("points").unwrap().points().len(), 7);
}

#[test]
fn a_cap_below_the_wanted_count_still_settles() {
    let capped = blueprint([tiles("tiles", 10.0, 12.0)]).with_max_cells_per_level(3).unwrap();
    let mut world = World::new(&engine(2), capped);
    let (update, events) = settle(&mut world, &at(1.0, 1.0));
    assert_eq!((update.pending, events.len()), (1, 3));
    assert!(world.cell("tiles", [-1, -1]).unwrap().is_none());
}

#[test]
fn a_failed_cell_is_reported_once_until_it_is_invalidated() {
    static TRIES: AtomicUsize = AtomicUsize::new(0);
    let count = Bind::with(|cell| match *cell.coord() {
        [0, 0] if TRIES.fetch_add(1, Ordering::Relaxed) == 0 => Err(Error::invalid("no")),
        _ => Ok(3),
    });
    let mut world = world([tiles("tiles", 10.0, 12.0).bind("dots.count", count)]);
    while world.poll(&at(0.0, 0.0)).is_ok() {
        std::thread::yield_now();
    }
    assert_eq!(settle(&mut world, &at(0.0, 0.0)).0.pending, 1);
    world.invalidate_cell("tiles", [0, 0]).unwrap();
    assert_eq!(settle(&mut world, &at(0.0, 0.0)).0.pending, 0);
}
