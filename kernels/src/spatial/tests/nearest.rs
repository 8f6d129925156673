use super::*;
use crate::Fault;
use crate::geometry::Numbers;
use crate::spatial::{MISS, OrientedBox, nearest};

fn brute_force(sources: &[DVec3], query: DVec3, limit: f64) -> u32 {
    let limit = if limit > 0.0 { limit * limit } else { f64::INFINITY };
    let finite =
        sources.iter().zip(0..).filter(|(source, _)| source.is_finite() && query.is_finite());
    let rated = finite.map(|(&source, index)| ((source - query).length_squared(), index));
    let best = rated.filter(|rated| rated.0 <= limit).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(MISS, |(_, index)| index)
}

fn run(
    exec: &Exec,
    sources: &Attributes,
    queries: &Attributes,
    limits: Numbers,
) -> crate::Result<Vec<u32>> {
    let [sources, queries] = [sources, queries].map(|c| (c.get("P").unwrap().vectors(), c.len()));
    nearest(exec, sources, queries, limits).map(|found| found.to_vec())
}

#[test]
fn every_cloud_finds_its_nearest_in_every_other() {
    let varied: Vec<f32> = (0..48).map(|query| (query % 4) as f32 - 1.0).collect();
    for len in [0, 1, 9, 400] {
        for (source_name, sources) in awkward_clouds(1, len) {
            let sites = positions(&sources);
            for (query_name, queries) in awkward_clouds(2, varied.len()) {
                for limits in [Numbers::Constant(0.0), Numbers::F32(&varied)] {
                    let expected = positions(&queries).into_iter().enumerate();
                    let expected: Vec<_> =
                        expected.map(|(i, q)| brute_force(&sites, q, limits.get(i))).collect();
                    let found = run(&Exec::inline(), &sources, &queries, limits).unwrap();
                    assert_eq!(found, expected, "{query_name} in {len} {source_name}");
                }
            }
        }
    }
}

#[test]
fn the_nearest_is_the_same_on_every_machine() {
    for ((name, sources), (_, queries)) in
        awkward_clouds(3, 1000).iter().zip(awkward_clouds(4, 1100))
    {
        let sites = positions(sources);
        let expected: Vec<_> =
            positions(&queries).iter().map(|&q| brute_force(&sites, q, 0.0)).collect();
        on_every_machine(|exec| {
            let found = run(exec, sources, &queries, Numbers::Constant(0.0));
            assert_eq!(found.unwrap(), expected, "{name}");
        });
    }
}

#[test]
fn large_clouds_agree_with_the_tree() {
    let place = |seed| move |point| scatter(seed, point) * DVec3::new(9000.0, 0.0, 40.0);
    let (sources, queries) = (cloud(140_000, place(5)), cloud(40_000, place(6)));
    let limits: Vec<f32> = (0..queries.len()).map(|query| (query % 3) as f32).collect();
    let far = |point| if point < 140_000 { place(5)(point) } else { DVec3::splat(1e12) };
    let by_tree = run(&Exec::inline(), &cloud(140_001, far), &queries, Numbers::F32(&limits));
    on_three_threads(|exec| {
        assert!(run(exec, &sources, &queries, Numbers::F32(&limits)) == by_tree)
    });
}

#[test]
fn queries_equally_far_from_every_source_meet_the_work_limit() {
    let sphere = cloud(4000, |point| (scatter(7, point) - 0.5).normalize());
    let middle = cloud(1000, |point| scatter(8, point) * 1e-9);
    let found = run(&with_work(100_000), &sphere, &middle, Numbers::Constant(0.0));
    assert!(matches!(found, Err(Fault::OverLimit(_))), "{found:?}");
}

#[test]
fn a_few_queries_scan_a_cloud_of_any_size() {
    for len in [crate::MORSEL, crate::MORSEL + 1] {
        let sources = cloud(len, |point| DVec3::ONE * point as f64);
        for count in [1, 16, 17] {
            let queries = cloud(count, |query| DVec3::X * 30.0 * (query + 1) as f64);
            let found = run(&Exec::inline(), &sources, &queries, Numbers::Constant(0.0));
            assert_eq!(found.unwrap(), Vec::from_iter((1..=count as u32).map(|query| 10 * query)));
        }
    }
}

#[test]
fn an_oriented_box_is_never_further_than_a_point_in_it() {
    for (name, points) in awkward_clouds(5, 90) {
        let places: Vec<_> = positions(&points).into_iter().filter(|p| p.is_finite()).collect();
        for some in [1, 2, 3, 30].into_iter().flat_map(|len| places.chunks(len)) {
            let around = OrientedBox::around(some.iter().copied());
            for query in [some[0], places[7], places[7] * 1e9, some[0] + DVec3::Y * 1e-7] {
                let floor = around.distance_squared(query);
                assert!(some.iter().all(|&p| floor <= (p - query).length_squared()), "{name}");
            }
        }
    }
}
