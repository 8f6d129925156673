use pcg_kernels::Exec;
use pcg_kernels::networks::{CrossingRule, Crossings, Endpoints};

use super::*;
use crate::{ErrorKind, Limits};

type Bar = [Vec3; 2];

/// Segments that each have points of their own.
fn apart(bars: &[Bar]) -> Geometry {
    let lines = (0..bars.len() as u32).map(|bar| [2 * bar, 2 * bar + 1]);
    Geometry::builder(bars.as_flattened().iter().copied()).polylines(lines).build().unwrap()
}

fn cross(bars: &[[[f32; 3]; 2]]) -> Trial {
    let bars = Vec::from_iter(bars.iter().map(|ends| ends.map(Vec3::from)));
    Trial::of("segmentCrossings").input("in", apart(&bars))
}

fn points<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    values(geometry, Domain::Point, name)
}

/// The pairs that cross, from the nearest places on their lines and the distances from their ends.
fn brute_force(input: &Geometry, tolerance: f64, counts_ends: bool) -> Vec<(i32, i32)> {
    let positions = points::<Vec3>(input, "P");
    let ends = |line: &[u32]| [0, 1].map(|end| positions[line[end] as usize].as_dvec3());
    let bars = Vec::from_iter(input.primitives().map(ends));
    let is_near = |place: DVec3, [from, to]: [DVec3; 2]| {
        let share = ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        from.lerp(to, share).distance(place) <= tolerance
    };
    let crosses = |a: [DVec3; 2], b: [DVec3; 2]| {
        let (one, other, offset) = (a[1] - a[0], b[1] - b[0], b[0] - a[0]);
        let normal = one.cross(other);
        let (size, lengths) = (normal.length(), [one.length(), other.length()]);
        if size <= 1e-6 * lengths[0] * lengths[1] || offset.dot(normal).abs() > tolerance * size {
            return false;
        }
        let is_within = |across: DVec3, length: f64| {
            let along = offset.cross(across).dot(normal) / (size * size) * length;
            along.min(length - along) > if counts_ends { 0.0 } else { tolerance }
        };
        let touches =
            || a.iter().any(|&end| is_near(end, b)) || b.iter().any(|&end| is_near(end, a));
        (is_within(other, lengths[0]) && is_within(one, lengths[1])) || (counts_ends && touches())
    };
    let pairs = (0..bars.len()).flat_map(|a| (a + 1..bars.len()).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| crosses(bars[a], bars[b])).map(|(a, b)| (a as i32, b as i32)).collect()
}

fn spokes(len: u32) -> impl Iterator<Item = Vec3> {
    random(5, len).map(|way| (way - 0.5).with_y(0.0).normalize() * 50.0)
}

/// Long bars that seldom cross, in the arrangements that defeat a tree of boxes.
fn long_bars(len: u32) -> Vec<Geometry> {
    let draws = || random(1, len).zip(random(2, len)).zip(0..);
    let lean = Quat::from_xyzw(0.3, 0.5, 0.1, 0.8).normalize();
    let slanted = |bar: fn(Vec3, Vec3, f32) -> Bar| {
        let bars =
            draws().map(|((a, b), i)| bar(a, b, i as f32 / len as f32).map(|end| lean * end));
        apart(&Vec::from_iter(bars))
    };
    let hub =
        Geometry::builder(spokes(len).chain([Vec3::ZERO])).polylines((0..len).map(|i| [i, len]));
    vec![
        slanted(|a, b, at| {
            [Vec3::new(-50.0 * a.x, 0.0, 100.0 * at), Vec3::new(50.0 * b.x, 0.0, 100.0 * at)]
        }),
        slanted(|a, b, at| [a, b].map(|end| (end * 100.0).with_y(100.0 * at))),
        apart(&Vec::from_iter(spokes(len).map(|end| [Vec3::ZERO, end]))),
        hub.build().unwrap(),
        apart(&Vec::from_iter(spokes(len).map(|end| [end, end.cross(Vec3::Y) + Vec3::Y * 60.0]))),
    ]
}

#[test]
fn crossings_equal_brute_force_for_short_and_long_bars() {
    let ends = || random(3, 300).zip(random(4, 300));
    let flat = Vec3::new(1.0, 0.0, 1.0);
    let mixed =
        |bar: &dyn Fn(Vec3, Vec3) -> Bar| apart(&Vec::from_iter(ends().map(|(a, b)| bar(a, b))));
    let inputs = [
        mixed(&|a, b| [a * 9.0, a * 9.0 + b - 0.5].map(|end| end * flat)),
        mixed(&|a, b| [a * 9.0, b * 9.0]),
        mixed(&|a, b| [a * flat, b * flat]),
        mixed(&|a, b| [a * 9.0, b * if a.y < 0.02 { 1e5 } else { 9.0 }]),
        mixed(&|a, b| [(a * 2.0).floor() * 9.0, b * 9.0]),
    ];
    let mut total = 0;
    for (place, input) in inputs.into_iter().chain(long_bars(300)).enumerate() {
        for (tolerance, endpoints) in [(0.013, "exclude"), (0.13, "include")] {
            let trial = Trial::of("segmentCrossings").param("tolerance", tolerance);
            let found = trial.param("endpoints", endpoints).input("in", input.clone()).geometry();
            let pairs =
                points::<i32>(&found, "primA").into_iter().zip(points::<i32>(&found, "primB"));
            let expected = brute_force(&input, tolerance, endpoints == "include");
            assert!(pairs.eq(expected.iter().copied()), "input {place}, {endpoints}");
            total += expected.len();
        }
    }
    assert!(total > 10_000);
}

#[test]
fn long_bars_that_seldom_cross_take_few_steps_each() {
    let exec = Exec { limits: Limits::default().with_work(4000 * 80), ..Exec::inline() };
    let rule = CrossingRule { tolerance: 0.001, endpoints: Endpoints::Exclude };
    for (place, input) in long_bars(4000).iter().enumerate() {
        assert!(Crossings::of(&exec, input.planar(), rule).is_ok(), "input {place}");
    }
}

#[test]
fn a_crossing_has_its_place_directions_and_seed() {
    let trial = cross(&[[[0.0; 3], [4.0, 1.0, 0.0]], [[4.0, 0.0, 0.0], [0.0, 1.0, 0.0]]]);
    let found = trial.param("normalAttr", "normal").param("distanceAttr", "gap").geometry();
    let added = found.points().all().skip(8).map(|attribute| attribute.name());
    assert!(added.eq(["primA", "primB", "bisector", "normal", "gap"]));
    assert_eq!(points::<Vec3>(&found, "P"), [Vec3::new(2.0, 0.5, 0.0)]);
    assert_eq!(points::<Vec3>(&found, "bisector"), [Vec3::X]);
    assert_eq!(points::<Vec3>(&found, "normal"), [Vec3::NEG_Z]);
    assert_eq!(points::<u32>(&found, "seed"), [combine(&[Trial::node_seed(), 0, 1])]);
}

#[test]
fn the_tolerance_bounds_the_gap() {
    let skew =
        cross(&[[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], [[0.0, -1.0, 0.0005], [0.0, 1.0, 0.0005]]]);
    let found = skew.clone().param("distanceAttr", "gap").geometry();
    assert_eq!(points::<Vec3>(&found, "P"), [Vec3::Z * 0.00025]);
    assert_eq!(points::<f32>(&found, "gap"), [0.0005]);
    assert!(points::<Vec3>(&skew.param("tolerance", 0.0001).geometry(), "bisector").is_empty());
}

#[test]
fn touches_count_only_when_included_and_parallel_bars_never() {
    let along = [[0.0; 3], [2.0, 0.0, 0.0]];
    let tee = cross(&[along, [[1.0, 0.0, 0.0], [1.0, 2.0, 0.0]]]);
    assert!(tee.geometry().points().is_empty());
    assert_eq!(points::<Vec3>(&tee.param("endpoints", "include").geometry(), "P"), [Vec3::X]);
    assert!(cross(&[along, along]).param("endpoints", "include").geometry().points().is_empty());
}

#[test]
fn only_primitives_of_two_distinct_ends_are_segments() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y, Vec3::X];
    let lines: [&[u32]; 4] = [&[0, 3, 2], &[1, 4], &[1, 2], &[0, 3]];
    let input = Geometry::builder(corners).polylines(lines).build().unwrap();
    let found =
        Trial::of("segmentCrossings").param("endpoints", "include").input("in", input).geometry();
    assert_eq!([points::<i32>(&found, "primA"), points::<i32>(&found, "primB")], [[2], [3]]);
}

#[test]
fn bad_names_ends_and_too_many_crossings_are_refused() {
    assert_refuses(cross(&[]).param("primBAttr", ""), "\"primBAttr\" is empty");
    assert_refuses(cross(&[]).param("normalAttr", "bisector"), "both \"bisector\"");
    assert_refuses(cross(&[]).param("distanceAttr", "density"), "standard attribute");
    assert_refuses(cross(&[[[0.0; 3], [f32::NAN; 3]]]), "primitive 0 has an end");
    let star = apart(&Vec::from_iter(spokes(200).map(|end| [-end, end])));
    let trial = Trial::of("segmentCrossings").input("in", star);
    let refusal = trial.limits(Limits::default().with_elements(5000)).cook().map(drop).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Limit);
}
