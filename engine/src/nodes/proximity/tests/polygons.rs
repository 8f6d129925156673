use super::*;
use crate::{Domain, Limits};

const SQUARE_IN_SQUARE: &str = "0,0 10,0 10,10 0,10; 4,4 6,4 6,6 4,6";

fn sample(points: &str, source: GeometryBuilder) -> Trial {
    trial("samplePolygon", &parse(points)[0], source)
}

fn distances(trial: Trial) -> Vec<f32> {
    read(&trial.geometry(), "polygonDist")
}

fn edges(ring: &[Vec3]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|at| [at, (at + 1) % ring.len()].map(|at| plan(ring[at])))
}

fn winding(ring: &[Vec3], point: DVec2) -> i32 {
    let crossing = |[from, to]: [DVec2; 2]| {
        let rise = i32::from(to.y > point.y) - i32::from(from.y > point.y);
        if f64::from(rise) * (to - from).perp_dot(point - from) > 0.0 { rise } else { 0 }
    };
    edges(ring).map(crossing).sum()
}

/// Those stretches of the edges, between crossings, that have the area on just one side.
fn boundary(rings: &[Vec<Vec3>], is_inside: impl Fn(DVec2) -> bool) -> Vec<[DVec3; 2]> {
    let all: Vec<_> = rings.iter().flat_map(|ring| edges(ring)).collect();
    let mut stretches = Vec::new();
    for &[from, to] in &all {
        let cut = |&[a, b]: &[DVec2; 2]| (a - from).perp_dot(b - a) / (to - from).perp_dot(b - a);
        let cuts = all.iter().map(cut).filter(|share| (0.0..1.0).contains(share));
        let mut cuts: Vec<_> = cuts.chain([0.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        for ends in cuts.windows(2).map(|it| [it[0], it[1]].map(|share| from.lerp(to, share))) {
            let (middle, aside) = (ends[0].midpoint(ends[1]), (to - from).perp() * 1e-9);
            if ends[0].distance(ends[1]) > 1e-6
                && is_inside(middle + aside) != is_inside(middle - aside)
            {
                stretches.push(ends.map(|end| end.extend(0.0)));
            }
        }
    }
    stretches
}

#[test]
fn signed_distances_and_holders_are_those_of_brute_force_in_any_company() {
    for (round, mut dice) in Dice::rounds(6) {
        let ring = |dice: &mut Dice| {
            let (centre, size) = (dice.within(40.0), dice.between(5.0, 40.0));
            let count = if dice.below(5) == 0 { 20 } else { 3 + dice.below(3) };
            (0..count).map(|_| centre + dice.within(size)).collect()
        };
        let rings: Vec<Vec<Vec3>> = (0..1 + dice.below(4)).map(|_| ring(&mut dice)).collect();
        let has_hole = rings.len() > 1 && round % 4 == 2;
        let marks = (0..rings.len()).map(|ring| if has_hole && ring == 1 { 0 } else { -1 });
        let (is_even_odd, limit) = (round % 4 == 3, [0.0, 3.0, 15.0][round as usize % 3]);
        let holds = |ring: usize, point| {
            let is_holed = has_hole && ring < 2 && winding(&rings[1], point) != 0;
            winding(&rings[ring], point) != 0 && !is_holed
        };
        let is_inside = |point| match is_even_odd {
            true => rings.iter().map(|ring| winding(ring, point)).sum::<i32>() % 2 != 0,
            false => (0..rings.len()).any(|ring| holds(ring, point)),
        };
        let cook = |points: &[Vec3]| {
            let source = if round % 2 == 0 { faces(&rings) } else { lines(&rings, true) }
                .attribute(Domain::Primitive, "holeOf", marks.clone())
                .attribute(Domain::Primitive, "zone", 1..=rings.len() as u32);
            let output = trial("samplePolygon", points, source)
                .param("nested", if is_even_odd { "holes" } else { "union" })
                .param("maxDistance", limit)
                .param("attributes", ["zone"])
                .geometry();
            (read::<f32>(&output, "polygonDist"), read::<u32>(&output, "zone"))
        };
        let points: Vec<_> = (0..300).map(|_| dice.within(60.0)).collect();
        let ((distances, zones), boundary) = (cook(&points), boundary(&rings, is_inside));
        for ((point, &found), &zone) in
            points.iter().map(|&it| plan(it)).zip(&distances).zip(&zones)
        {
            let all = boundary.iter().map(|it| segment_distance(it[0], it[1], point.extend(0.0)));
            let least = all.fold(f64::INFINITY, f64::min);
            assert_eq!(found < 0.0, is_inside(point), "round {round}");
            match found.is_finite() {
                true => assert!((f64::from(found.abs()) - least).abs() < 1e-3, "round {round}"),
                false => assert!(limit > 0.0 && least > limit - 1e-3, "round {round}"),
            }
            if found < 0.0 {
                let holder = (0..rings.len()).rfind(|&ring| holds(ring, point));
                assert_eq!(Some(zone as usize - 1), holder, "round {round}");
            }
        }
        assert_eq!(cook(&points[..1]), (distances[..1].to_vec(), zones[..1].to_vec()));
    }
}

#[test]
fn a_concave_outline_holds_only_what_is_in_it() {
    let centre = |k: u32| Vec3::new((k % 30) as f32 + 0.5, 5.0, (k / 30) as f32 + 0.5);
    let outline = lines(&parse("0,0 30,0 30,30 22,30 22,9 8,9 8,30 0,30"), true);
    let found = distances(trial("samplePolygon", &Vec::from_iter((0..900).map(centre)), outline));
    assert_eq!(found.iter().filter(|&&distance| distance < 0.0).count(), 606);
}

#[test]
fn inner_edges_are_no_boundary() {
    let halves = faces(&parse("0,0 10,0 10,10; 0,0 0,10 10,10"));
    assert_eq!(distances(sample("5,5 5,0", halves)), [-5.0, 0.0]);
    // Far from the origin, rounding takes the corner that the two lots share off the third's edge.
    let lots = "8000,8000 8030,8000 8030,8010; 8000,8000 8010,8003.3337 8010,8020 8000,8020; \
                8010,8003.3337 8030,8010 8030,8020 8010,8020";
    assert_eq!(distances(sample("8020,8007", faces(&parse(lots)))), [-7.0]);
}

#[test]
fn a_ring_in_another_is_a_hole_if_marked_or_asked_for() {
    let rings = || lines(&parse(SQUARE_IN_SQUARE), true);
    assert_eq!(distances(sample("5,5 3,5", rings())), [-5.0, -3.0]);
    assert_eq!(distances(sample("5,5 3,5", rings()).param("nested", "holes")), [1.0, -1.0]);
    let marked = rings().attribute(Domain::Primitive, "holeOf", [-1, 0]);
    let output = sample("5,5 3,5", marked.attribute(Domain::Primitive, "zone", [7, 8]));
    let output = output.param("attributes", ["zone"]).geometry();
    assert_eq!(read::<f32>(&output, "polygonDist"), [1.0, -1.0]);
    assert_eq!(read::<i32>(&output, "zone"), [7, 7]);
}

#[test]
fn outside_the_nearest_polygon_in_reach_gives_the_attributes() {
    let zones = faces(&parse("0,0 10,0 10,10 0,10; 14,0 20,0 20,10 14,10"));
    let trial = sample("5,5 11,5 12,5 40,5", zones.attribute(Domain::Primitive, "zone", [7, 8]));
    let output = trial.param("attributes", ["zone"]).param("maxDistance", 3).geometry();
    assert_eq!(read::<f32>(&output, "polygonDist"), [f32::NEG_INFINITY, 1.0, 2.0, f32::INFINITY]);
    assert_eq!(read::<i32>(&output, "zone"), [7, 7, 8, 0]);
}

#[test]
fn a_polyline_is_closed_if_it_comes_back_to_its_start() {
    let returning = sample("1,1", lines(&parse("0,0 9,0 0,9 0,0"), false));
    assert!(warnings(&returning).is_empty());
    assert_eq!(distances(returning), [-1.0]);
    let open = sample("1,1", lines(&parse("0,0 9,0 0,9"), false));
    assert_eq!(warnings(&open), ["no-outlines"]);
    assert_eq!(distances(open), [f32::INFINITY]);
    assert_eq!(warnings(&sample("1,1", faces(&parse("0,0,0 9,0,0 0,9,0")))), ["no-outlines"]);
}

#[test]
fn one_huge_slanted_comb_takes_few_steps() {
    const TEETH: usize = 1500;
    let tooth = |k: usize| [Vec3::X * (2 * k) as f32, Vec3::new((2 * k) as f32 + 5001.0, 0.0, 5e3)];
    let back = [Vec3::X * (2 * TEETH) as f32, Vec3::new(0.0, 0.0, -9.0)];
    let comb: Vec<_> = (0..TEETH).flat_map(tooth).chain(back).collect();
    let points: Vec<_> =
        (0..2 * TEETH).map(|k| Vec3::new(k as f32 + 2500.0, 0.0, 2500.0)).collect();
    let trial = trial("samplePolygon", &points, faces(&[comb]));
    let found = distances(trial.limits(Limits::default().with_work(600 * TEETH as u64)));
    assert!(found.iter().enumerate().all(|(k, &distance)| (distance < 0.0) == (k % 2 == 1)));
}
