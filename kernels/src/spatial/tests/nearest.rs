use super::*;
use crate::Fault;
use crate::geometry::{Geometry, Numbers};
use crate::spatial::{MISS, NearestPoints, OrientedBox, nearest};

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
    let queries = (queries.get("P").unwrap().vectors(), queries.len());
    nearest(exec, &Geometry::cloud(sources.clone()), queries, limits).map(|found| found.to_vec())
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
fn a_block_gets_the_same_answers_however_near_it_is() {
    let road = |point: usize| {
        let along = (point / 2) as f64;
        DVec3::new(along, 0.0, 40.0 * libm::sin(along / 50.0)).round()
    };
    let mut clouds = awkward_clouds(6, 1500);
    clouds.extend([("road", cloud(1500, road)), ("few", cloud(50, |point| road(30 * point)))]);
    let (mut hits, mut misses) = (0, 0);
    for (name, sources) in clouds {
        let (sites, source) = (positions(&sources), Geometry::cloud(sources));
        let index = NearestPoints::of(&Exec::inline(), &source).unwrap();
        for block in 0..12 {
            let corner = (sites[4 * block + 3] + DVec3::Z * (block * block) as f64).floor();
            let place = |query| match query {
                5 => DVec3::NAN,
                6 => DVec3::INFINITY,
                _ => corner + (scatter(9, query) * DVec3::new(20.0, 2.0, 20.0)).floor() * 0.5,
            };
            let queries = Vec::from_iter((0..37).map(|query| place(query).as_vec3()));
            let limits = Vec::from_iter((0..37).map(|query| (query % 6 + block % 3) as f64));
            let each = queries.iter().zip(&limits);
            let expected =
                Vec::from_iter(each.map(|(at, &limit)| brute_force(&sites, at.as_dvec3(), limit)));
            let axes = [0, 1, 2].map(|axis| Vec::from_iter(queries.iter().map(|at| at[axis])));
            let mut found = [0; 37];
            if index.answer(Isa::best(), axes.each_ref().map(|it| &it[..]), &limits, &mut found) {
                assert_eq!(found[..], expected, "block {block} in {name}");
                misses += found.iter().filter(|&&point| point == MISS).count();
                hits += found.iter().filter(|&&point| point != MISS).count();
            } else {
                assert!(!["road", "few"].contains(&name), "block {block} in {name}");
            }
        }
    }
    assert!(hits > 1000 && misses > 1000, "{hits} hits, {misses} misses");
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
fn queries_in_a_gap_are_answered_however_few_they_are() {
    // An even cloud has only a grid at first, and a wide gap in it is too much for that.
    let place = |point| scatter(10, point) * DVec3::new(200.0, 0.0, 200.0);
    let is_gap = |point| place(point).distance(DVec3::new(100.0, 0.0, 100.0)) < 40.0;
    let sources = cloud(20_000, |point| if is_gap(point) { DVec3::INFINITY } else { place(point) });
    let sites = positions(&sources);
    for count in [1, 16, 17] {
        let queries = cloud(count, |query| DVec3::new(95.0 + query as f64, 0.0, 100.0));
        let expected = positions(&queries).into_iter().map(|at| brute_force(&sites, at, 0.0));
        let found = run(&Exec::inline(), &sources, &queries, Numbers::Constant(0.0));
        assert_eq!(found.unwrap(), Vec::from_iter(expected));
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
