use super::*;
use crate::Fault;
use crate::geometry::{Numbers, identity};
use crate::spatial::{Neighbourhood, PointIndex};

#[test]
fn a_radius_search_finds_exactly_the_points_within() {
    for (name, points) in awkward_clouds(1, 600).into_iter().chain(awkward_clouds(1, 1)) {
        let (places, vectors) = (positions(&points), points.get("P").unwrap().vectors());
        for reach in [0.0, 2.0, f64::INFINITY] {
            let index = PointIndex::new(&Exec::inline(), vectors, places.len(), reach).unwrap();
            let search = index.search();
            let radii = [0.0, 1e-300, 3e-23, 1e-44, 1.0, 2.0, 30.0, 2e38, 1e300, f64::INFINITY];
            for (k, radius) in radii.into_iter().cycle().take(60).enumerate() {
                let centre = places[k % places.len()] + (k % 3) as f64 * 0.1;
                let mut found = Vec::new();
                search.within(centre, radius, |slot, _| found.push(search.points()[slot] as usize));
                found.sort_unstable();
                let is_near = |&point: &usize| {
                    let is_finite = centre.is_finite() && places[point].is_finite();
                    is_finite && (places[point] - centre).length_squared() <= radius * radius
                };
                let expected: Vec<_> = (0..places.len()).filter(is_near).collect();
                assert_eq!(found, expected, "{name}, reach {reach}, radius {radius}");
            }
        }
    }
}

/// Each point's count, and the bits of its mean of `values`.
fn brute_force(points: &Attributes, rule: &Neighbourhood, values: Numbers) -> Vec<[u32; 2]> {
    let (places, identities) =
        (positions(points), identity::points(&Exec::inline(), points).unwrap());
    let gather = |point: usize| {
        let radius = rule.radii.get(point);
        let squared = |other: usize| (places[other] - places[point]).length_squared();
        let mut near: Vec<_> = (0..places.len())
            .filter(|&other| radius > 0.0 && places[point].is_finite() && places[other].is_finite())
            .filter(|&other| {
                squared(other) <= radius * radius && (rule.include_self || other != point)
            })
            .collect();
        near.sort_by_key(|&other| (squared(other).to_bits(), identities[other]));
        near.truncate(rule.most.unwrap_or(usize::MAX));
        near.sort_by_key(|&other| (identities[other], other));
        let sum = near.iter().fold(0.0, |sum, &other| sum + values.get(other));
        let mean = if near.is_empty() { values.get(point) } else { sum / near.len() as f64 };
        [near.len() as u32, (mean as f32).to_bits()]
    };
    (0..places.len()).map(gather).collect()
}

#[test]
fn counts_and_means_match_brute_force() {
    const LEN: usize = 150;
    let choices = [1.0, 2.0, 0.5, 0.0, -1.0, f32::NAN, 4.0, f32::INFINITY];
    let varied: Vec<f32> = (0..LEN).map(|point| choices[point % 8]).collect();
    let wide = |point| [((draw(9, point, 0) - 0.5) * libm::exp2(draw(9, point, 1) * 80.0)) as f32];
    let values = Column::from_fn(&Exec::inline(), "value", LEN, wide).unwrap();
    let rules = [
        (Numbers::Constant(2.0), None, false),
        (Numbers::Constant(64.0), Some(5), false),
        (Numbers::F32(&varied), None, true),
        (Numbers::F32(&varied), Some(2), true),
    ];
    for (name, points) in awkward_clouds(2, LEN) {
        for (radii, most, include_self) in rules {
            let rule = Neighbourhood { radii, most, include_self };
            let expected = brute_force(&points, &rule, values.numbers(0));
            on_every_machine(|exec| {
                let counted = rule.gather(exec, &points, None).unwrap();
                let averaged = rule.gather(exec, &points, Some(&values)).unwrap();
                for (point, &[count, mean]) in expected.iter().enumerate() {
                    let found = [&counted.counts, &averaged.counts, &averaged.means[0]];
                    let found = found.map(|plane| plane.words().get(point));
                    assert_eq!(found, [count, count, mean], "{name}, point {point}, most {most:?}");
                }
            });
        }
    }
}

#[test]
fn the_nearest_few_match_brute_force_where_density_varies() {
    const LEN: usize = 600;
    let wide = |point| [((draw(9, point, 0) - 0.5) * libm::exp2(draw(9, point, 1) * 80.0)) as f32];
    let values = Column::from_fn(&Exec::inline(), "value", LEN, wide).unwrap();
    let thinning = |point| scatter(6, point) * (scatter(6, point) + 0.3) * 20.0;
    let clouds = [
        cloud(LEN, |point| thinning(point).with_y(3.0)),
        cloud(LEN, |point| thinning(point).with_y(0.0).round()),
        cloud(LEN, |point| thinning(point) * 0.4),
    ];
    for (case, points) in clouds.iter().enumerate() {
        for (radius, most, include_self) in [(1.5, 6, false), (3.0, 1, true), (9.0, 23, false)] {
            let rule =
                Neighbourhood { radii: Numbers::Constant(radius), most: Some(most), include_self };
            let found = rule.gather(&Exec::inline(), points, Some(&values)).unwrap();
            let found = (0..LEN)
                .map(|p| [&found.counts, &found.means[0]].map(|plane| plane.words().get(p)));
            assert!(
                found.eq(brute_force(points, &rule, values.numbers(0))),
                "{most} in cloud {case}"
            );
        }
    }
}

#[test]
fn too_many_pairs_are_refused_unless_only_the_nearest_are_wanted() {
    let points = cloud(20_000, |point| scatter(3, point));
    let all = Neighbourhood { radii: Numbers::Constant(5.0), most: None, include_self: false };
    let exec = with_work(50_000_000);
    assert!(matches!(all.gather(&exec, &points, points.get("P")), Err(Fault::OverLimit(_))));
    let few = Neighbourhood { most: Some(4), ..all }.gather(&exec, &points, None).unwrap();
    assert!((0..points.len()).all(|point| few.counts.words().get(point) == 4));
}

#[test]
fn piles_match_brute_force() {
    const LEN: usize = 330;
    // Two piles, one of them on both zeros, and some loose points around.
    let points = cloud(LEN, |point| match point % 6 {
        0 => scatter(4, point) * 2.0,
        1 | 2 => DVec3::X,
        3 => -DVec3::ZERO,
        _ => DVec3::ZERO,
    });
    let choices = [1.0, 0.5, 0.0, 0.999, 2.0, f32::NAN, f32::INFINITY];
    let varied: Vec<f32> = (0..LEN).map(|point| choices[point % 7]).collect();
    let columns = [0.0, 80.0].map(|octaves| {
        let value = |p| [((draw(9, p, 0) - 0.5) * libm::exp2(draw(9, p, 1) * octaves)) as f32];
        Column::from_fn(&Exec::inline(), "value", LEN, value).unwrap()
    });
    let rules = [Numbers::Constant(1.0), Numbers::F32(&varied)].into_iter().flat_map(|radii| {
        let cases =
            [(None, false), (None, true), (Some(3), false), (Some(3), true), (Some(170), false)];
        cases.map(|(most, include_self)| Neighbourhood { radii, most, include_self })
    });
    for (case, rule) in rules.enumerate() {
        for values in &columns {
            let found = rule.gather(&Exec::inline(), &points, Some(values)).unwrap();
            let found = (0..LEN)
                .map(|p| [&found.counts, &found.means[0]].map(|plane| plane.words().get(p)));
            assert!(found.eq(brute_force(&points, &rule, values.numbers(0))), "rule {case}");
        }
    }
}

#[test]
fn wide_counts_match_brute_force() {
    const LEN: usize = 4500;
    let points = cloud(LEN, |point| (scatter(5, point) * 12.0).floor());
    let (places, radii) = (positions(&points), Numbers::Constant(15.0));
    let rule = Neighbourhood { radii, most: None, include_self: true };
    let counts = rule.gather(&with_work(600 * LEN as u64), &points, None).unwrap().counts;
    for point in (0..LEN).step_by(45) {
        let near =
            places.iter().filter(|&&other| (other - places[point]).length_squared() <= 225.0);
        assert_eq!(counts.words().get(point), near.count() as u32);
    }
}
