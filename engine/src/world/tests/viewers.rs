//! Several viewers in one world.

use super::*;
use crate::nodes::trial::rounds;

#[test]
fn viewers_get_what_each_would_alone_and_each_cell_is_cooked_once() {
    for round in 0..rounds() * 2 {
        let read = children("c", 10.0, 25.0).bind("above.items", Bind::level("a", "points"));
        let levels = match round % 2 {
            0 => vec![Level::xz("a", dots(), 20.0), tiles("b", 20.0, 30.0), read],
            _ => vec![Level::closed_path("a", dots(), 10.0, 300.0).arc_window(90.0, 40.0)],
        };
        let capped = blueprint(levels).with_max_cells_per_level(9).unwrap();
        let views = [0, 1, 2].map(|viewer| {
            let [x, z] = [0, 1].map(|axis| draw(&[round, viewer, axis], -40.0, 40.0));
            at(x, z).along(5.0 * x)
        });
        let (mut expected, mut warnings) = (BTreeMap::new(), Vec::new());
        for view in &views {
            let mut alone = World::new(&engine(1), capped.clone());
            settle(&mut alone, view);
            expected.extend(digests(&alone));
            warnings.extend(alone.take_warnings());
        }
        let view = views.into_iter().reduce(View::and).unwrap();
        let [mut blocking, mut polled] = [1, 2].map(|it| World::new(&engine(it), capped.clone()));
        let pending = blocking.update(&view).unwrap().pending;
        assert!(pending > 0 && settle(&mut polled, &view).0.pending == pending);
        for mut world in [blocking, polled] {
            world.update(&view).unwrap();
            assert_eq!(digests(&world), expected);
            assert_eq!((world.total_cooked(), world.total_evicted()), (expected.len() as u64, 0));
            let raised = world.take_warnings();
            assert!(!raised.is_empty() && raised.iter().all(|it| warnings.contains(it)));
        }
    }
}

#[test]
fn cells_go_by_their_nearest_viewer_and_stay_while_any_retains_them() {
    let mut world = world([tiles("tiles", 10.0, 9.0)]);
    let both = at(3.0, 5.0).and(at(108.0, 5.0));
    assert_eq!(updated(&mut world, &both), "+0,0 +10,0 +11,0 +-1,0");
    assert_eq!(updated(&mut world, &at(105.0, 5.0).and(at(5.0, 5.0))), "");
    assert_eq!(updated(&mut world, &at(105.0, 5.0)), "-0,0 --1,0");
    let error = world.update(&both.and(at(f64::NAN, 0.0))).unwrap_err().to_string();
    assert!(error.starts_with("viewer 3: the viewpoint must be finite"), "{error}");
}

#[test]
fn shares_together_own_the_worlds_cells_once_and_each_cooks_fewer() {
    let read = children("c", 10.0, 25.0).bind("above.items", Bind::level("a", "points"));
    let levels = blueprint([Level::xz("a", dots(), 20.0), tiles("b", 20.0, 50.0), read]);
    let view = at(3.0, -14.0).and(at(90.0, 5.0));
    let mut whole = World::new(&engine(1), levels.clone());
    whole.update(&view).unwrap();
    for count in [2, 3] {
        let mut owned = Vec::new();
        for index in 0..count {
            let mut share =
                World::new(&engine(2), levels.clone()).with_share(index, count).unwrap();
            match index {
                0 => assert!(share.update(&view).unwrap().settled),
                _ => _ = settle(&mut share, &view),
            }
            assert!(share.total_cooked() < whole.total_cooked() * 3 / 4);
            let cells = ["a", "b", "c"].into_iter().flat_map(|it| share.cells(it).unwrap());
            let own = cells.filter(|(cell, _)| share.owns(cell));
            owned.extend(own.map(|(cell, it)| ((cell.level_index(), cell.coord()), it.digest())));
        }
        owned.sort_by_key(|it| it.0);
        assert_eq!(owned, Vec::from_iter(digests(&whole)));
    }
    let error = whole.with_share(2, 2).unwrap_err().to_string();
    assert_eq!(error, "there is no share 2 among 2; they count from 0");
}
