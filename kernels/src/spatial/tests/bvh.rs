use std::ops::ControlFlow;

use super::*;
use crate::spatial::{Aabb, Bvh, Steps};

/// Small boxes, with a huge one among them and every seventh missing.
fn sample_box(item: usize) -> Option<Aabb> {
    let min = scatter(1, item) * 20.0;
    let size = scatter(2, item) * if item == 3 { 1e12 } else { 2.0 };
    (item % 7 != 6).then_some(Aabb { min, max: min + size })
}

#[test]
fn a_visit_meets_every_overlapping_box_once() {
    for len in [0, 1, 4, 5, 333, 40_000] {
        on_three_threads(|exec| {
            let tree = Bvh::new(exec, len, sample_box).unwrap();
            for query in (0..10).map(|query| Aabb::at(scatter(3, query) * 20.0).grown(2.0)) {
                let overlaps =
                    |item: &u32| sample_box(*item as usize).is_some_and(|b| b.overlaps(&query));
                let mut found = Vec::new();
                let _: ControlFlow<()> = tree.visit(
                    |_, bounds| bounds.overlaps(&query),
                    |item| {
                        found.extend(Some(item).filter(overlaps));
                        ControlFlow::Continue(())
                    },
                );
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..len as u32).filter(overlaps)), "{len}");
            }
        });
    }
}

#[test]
fn the_cheapest_of_many_equal_items_is_the_lowest_and_is_found_at_once() {
    let tree = Bvh::new(&Exec::inline(), 10_000, |item| (item > 4).then(|| Aabb::at(DVec3::X)));
    let mut tried = 0;
    let best = tree.unwrap().cheapest(
        f64::INFINITY,
        &mut { Steps::UNLIMITED },
        |_, bounds| Some(bounds.distance_squared(DVec3::ZERO)),
        |_| {
            tried += 1;
            Some(1.0)
        },
    );
    assert_eq!(best, Some((5, 1.0)));
    assert!(tried <= 4, "{tried}");
}

#[test]
fn a_ray_enters_a_box_that_it_only_grazes() {
    let unit = Aabb { min: DVec3::ZERO, max: DVec3::ONE };
    let entry = |origin, direction| unit.entry(origin, direction, 10.0);
    assert!(entry(DVec3::new(1.0, 3.0, 0.0), DVec3::NEG_Y).is_some_and(|t| t <= 2.0 && t > 1.99));
    assert_eq!(entry(DVec3::splat(0.5), -DVec3::ZERO), Some(0.0));
    assert_eq!(entry(DVec3::new(1.01, 3.0, 0.0), DVec3::NEG_Y), None);
    assert_eq!(entry(DVec3::new(0.5, 3.0, 0.5), DVec3::Y), None);
    assert_eq!(entry(DVec3::new(0.5, 12.0, 0.5), DVec3::NEG_Y), None);
}
