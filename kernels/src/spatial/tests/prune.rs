use rustc_hash::FxHashMap;

use super::*;
use crate::geometry::{Numbers, identity};
use crate::spatial::{PruneRule, prune};

/// The points from the highest rank down.
fn ranked(points: &Attributes, priorities: Numbers) -> Vec<usize> {
    let identities = identity::points(&Exec::inline(), points).unwrap();
    let priority =
        |point| Some(priorities.get(point)).filter(|p| !p.is_nan()).unwrap_or(-f64::INFINITY);
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| {
        priority(b).partial_cmp(&priority(a)).unwrap().then(identities[a].cmp(&identities[b]))
    });
    order
}

fn brute_force(
    points: &Attributes,
    radii: Numbers,
    priorities: Numbers,
    rule: PruneRule,
) -> Vec<u32> {
    let (places, order) = (positions(points), ranked(points, priorities));
    let mut kept: Vec<usize> = Vec::new();
    for (rank, &point) in order.iter().enumerate() {
        let conflicts = |&other: &usize| {
            let radius = radii.get(point).max(radii.get(other)).max(0.0);
            (places[other] - places[point]).length_squared() < radius * radius
        };
        let rivals = if rule == PruneRule::Greedy { &kept } else { &order[..rank] };
        if !rivals.iter().any(conflicts) {
            kept.push(point);
        }
    }
    kept.sort_unstable();
    kept.into_iter().map(|point| point as u32).collect()
}

#[test]
fn both_rules_match_brute_force() {
    const LEN: usize = 400;
    let pick = |choices: &[f32]| -> Vec<f32> {
        (0..LEN).map(|point| choices[(draw(1, point, 9) * choices.len() as f64) as usize]).collect()
    };
    let varied = pick(&[0.0, 0.5, 1.0, 1.0, 2.0, 5.0, -1.0, f32::NAN]);
    let similar = pick(&[0.5, 1.0, 1.5, 2.0]);
    let mut one_huge = vec![1.0; LEN];
    one_huge[LEN / 2] = f32::INFINITY;
    let tied = pick(&[0.0, -0.0, 1.0, -2.0, -3.0, f32::NAN, f32::NEG_INFINITY, f32::INFINITY, 0.5]);
    let radii = [1.0, 2.5, 2e-23, 1e-300, 1e300].map(Numbers::Constant);
    let radii =
        radii.into_iter().chain([&varied, &similar, &one_huge].map(|radii| Numbers::F32(radii)));
    for (name, points) in awkward_clouds(1, LEN) {
        for (case, radii) in radii.clone().enumerate() {
            for priorities in [Numbers::Constant(0.0), Numbers::F32(&tied)] {
                for rule in [PruneRule::Greedy, PruneRule::LocalMaximum] {
                    let found = prune(&Exec::inline(), &points, radii, priorities, rule).unwrap();
                    let expected = brute_force(&points, radii, priorities, rule);
                    assert_eq!(*found, expected, "{name}, radii {case}, {rule:?}");
                }
            }
        }
    }
}

/// The greedy rule one point at a time, with the survivors in a hash grid.
fn sequential(points: &Attributes, radius: f64, priorities: Numbers) -> Vec<u32> {
    let (places, mut kept) = (positions(points), Vec::new());
    let mut cells: FxHashMap<(i64, i64), Vec<DVec3>> = FxHashMap::default();
    for point in ranked(points, priorities) {
        let (place, cell) = (places[point], (places[point] / radius).floor().as_i64vec3());
        let around = (0..9).filter_map(|k| cells.get(&(cell.x + k % 3 - 1, cell.z + k / 3 - 1)));
        if around.flatten().all(|&other| (other - place).length_squared() >= radius * radius) {
            cells.entry((cell.x, cell.z)).or_default().push(place);
            kept.push(point as u32);
        }
    }
    kept.sort_unstable();
    kept
}

#[test]
fn stripes_give_the_sequential_answer() {
    const LEN: usize = 50_000;
    let flat = |point| scatter(2, point) * DVec3::new(200.0, 0.0, 250.0);
    let outlying = |point| flat(point) * if point == 0 { 1e9 } else { 1.0 };
    // Rank that falls across the stripes makes every point hang on the one before.
    let slope: Vec<f32> = (0..LEN).map(|point| flat(point).z as f32).collect();
    let (level, sloped) = (Numbers::Constant(0.0), Numbers::F32(&slope));
    let (even, uneven) = (cloud(LEN, flat), cloud(LEN, outlying));
    let cases =
        [(&even, 1.5, level), (&even, 1.5, sloped), (&even, 90.0, level), (&uneven, 1.5, level)];
    for (case, (points, radius, priorities)) in cases.into_iter().enumerate() {
        let expected = sequential(points, radius, priorities);
        on_three_threads(|exec| {
            let found =
                prune(exec, points, Numbers::Constant(radius), priorities, PruneRule::Greedy);
            assert!(*found.unwrap() == expected, "case {case}");
        });
    }
}

#[test]
fn stripes_of_similar_radii_agree_with_the_pass_for_any_radii() {
    const LEN: usize = 70_000;
    let flat = |point| scatter(3, point) * DVec3::new(250.0, 0.0, 280.0);
    let points = cloud(LEN, |point| if point == 0 { DVec3::NEG_X * 9.0 } else { flat(point) });
    let mut radii: Vec<f32> = (0..LEN).map(|point| 0.5 + 1.5 * draw(4, point, 0) as f32).collect();
    let run = |exec: &Exec, radii: &[f32]| {
        let (radii, level) = (Numbers::F32(radii), Numbers::Constant(0.0));
        prune(exec, &points, radii, level, PruneRule::Greedy).unwrap().to_vec()
    };
    // The first point is far from the rest, so its radius picks the algorithm and nothing else.
    radii[0] = 0.0;
    let expected = run(&Exec::inline(), &radii);
    radii[0] = 1.0;
    on_every_machine(|exec| assert!(run(exec, &radii) == expected));
}

#[test]
fn wide_radii_among_narrow_ones_match_brute_force() {
    const LEN: usize = 1500;
    let points = cloud(LEN, |point| (scatter(5, point) * DVec3::new(60.0, 0.0, 60.0)).floor());
    let radius = |point| {
        if point % 9 == 0 {
            [0.0, 1.0, 3.0, f32::NAN][point % 4]
        } else {
            40.0 + (point % 60) as f32
        }
    };
    let radii: Vec<f32> = (0..LEN).map(radius).collect();
    let narrow_first: Vec<f32> = radii.iter().map(|radius| -radius).collect();
    for priorities in [Numbers::Constant(0.0), Numbers::F32(&narrow_first)] {
        for rule in [PruneRule::Greedy, PruneRule::LocalMaximum] {
            let found = prune(
                &with_work(600 * LEN as u64),
                &points,
                Numbers::F32(&radii),
                priorities,
                rule,
            );
            assert_eq!(
                *found.unwrap(),
                brute_force(&points, Numbers::F32(&radii), priorities, rule)
            );
        }
    }
}
