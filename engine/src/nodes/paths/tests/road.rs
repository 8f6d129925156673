//! `roadSurface`.

use std::collections::BTreeMap;

use pcg_kernels::math::{sin, sin_cos};

use super::*;

/// Roads of one width each, with their numbers as `road`.
fn roads(lines: &[Vec<Vec3>], widths: &[f32]) -> Trial {
    let points = |line: &Vec<Vec3>| line.len() - usize::from(line.first() == line.last());
    let widths = lines.iter().zip(widths).flat_map(|(line, &width)| vec![width; points(line)]);
    let input = paths(lines).attribute(Domain::Point, "width", widths.collect::<Vec<_>>());
    on("roadSurface", input.attribute(Domain::Primitive, "road", 0..lines.len() as i32))
        .field("width", "@width")
}

/// A surface that has been checked to be sound.
struct Paved {
    surface: Geometry,
    /// Each ends where it starts.
    triangles: Vec<Vec<Vec3>>,
    edges: Vec<Vec<Vec3>>,
}

impl Paved {
    /// With every triangle facing up and no edge used twice one way, a place is covered as often as
    /// the border winds round it.
    #[track_caller]
    fn of(trial: &Trial) -> Self {
        let cooked = trial.cook().unwrap();
        assert_eq!(cooked.warnings(), []);
        let [surface, edges] = ["out", "edges"].map(|pin| cooked.geometry(pin).unwrap().clone());
        let mut triangles = runs(&surface);
        for triangle in &mut triangles {
            let [a, b, c] = [0, 1, 2].map(|corner| plan(triangle[corner]));
            assert!((b - a).perp_dot(c - a) > 0.0, "{triangle:?}");
            triangle.push(triangle[0]);
        }
        let mut sides = BTreeMap::new();
        for corners in surface.primitives() {
            (0..3).for_each(|it| {
                assert!(sides.insert([corners[it], corners[(it + 1) % 3]], ()).is_none())
            });
        }
        let open = sides.keys().filter(|[from, to]| !sides.contains_key(&[*to, *from])).count();
        assert_eq!(open, edges.points().len());
        let edges = runs(&edges);
        assert!((enclosed(&triangles) - enclosed(&edges)).abs() < 1e-3);
        Self { surface, triangles, edges }
    }

    /// The height of each triangle over a place.
    fn heights(&self, point: DVec2) -> Vec<f64> {
        let height = |triangle: &Vec<Vec3>| {
            let weights = [1, 2, 0]
                .map(|it| (plan(triangle[it]) - point).perp_dot(plan(triangle[it + 1]) - point));
            let sum: f64 = (0..3).map(|it| weights[it] * f64::from(triangle[it].y)).sum();
            weights.iter().all(|&it| it > 0.0).then(|| sum / weights.iter().sum::<f64>())
        };
        self.triangles.iter().filter_map(height).collect()
    }

    fn area(&self) -> f64 {
        enclosed(&self.triangles)
    }
}

#[test]
fn a_crossing_a_tee_and_a_corner_have_the_area_of_their_union_and_fillets() {
    let main = ground([[-50, 0], [50, 0]]);
    let fillet = 9.0 * (1.0 - std::f64::consts::FRAC_PI_4);
    let cases = [
        (ground([[0, -50], [0, 50]]), 800.0 + 736.0, 4.0),
        (ground([[0, 0], [0, 50]]), 800.0 + 368.0, 2.0),
        (ground([[0, 50], [0, 3]]), 800.0 + 368.0, 2.0),
        (ground([[50, 0], [50, 50]]), 1200.0 - 16.0 + 4.0 * std::f64::consts::PI, 1.0),
        (ground([[90, 0], [51, 0]]), 1120.0, 0.0),
    ];
    for (other, area, corners) in cases {
        for (radius, area) in [(0, area), (3, area + corners * fillet)] {
            let paved = Paved::of(
                &roads(&[main.clone(), other.clone()], &[8.0; 2]).param("cornerRadius", radius),
            );
            assert!((paved.area() - area).abs() < 0.2, "{} for {area}", paved.area());
            assert_eq!(paved.edges.len(), 1);
        }
    }
}

#[test]
fn triangles_know_their_road_their_junction_and_their_place_along_it() {
    let paved =
        Paved::of(&roads(&[ground([[-50, 0], [50, 0]]), ground([[0, 0], [0, 50]])], &[8.0, 4.0]));
    let roads = values_on::<i32>(&paved.surface, Domain::Primitive, "road");
    let junctions = values_on::<bool>(&paved.surface, Domain::Primitive, "junction");
    let uvs = values_on::<[f32; 2]>(&paved.surface, Domain::Vertex, "uv");
    for (number, triangle) in paved.triangles.iter().enumerate() {
        let centre = triangle[..3].iter().sum::<Vec3>() / 3.0;
        assert!(centre.z > 0.0 && centre.z < 4.0 || roads[number] == i32::from(centre.z > 0.0));
        assert!(
            (5.0..20.0).contains(&centre.length()) || junctions[number] == (centre.length() < 5.0)
        );
        for (uv, Vec3 { x, z, .. }) in uvs[3 * number..].iter().zip(triangle[..3].iter().copied()) {
            let expected = [[0.5 + z / 8.0, x + 50.0], [0.5 - x / 4.0, z]][roads[number] as usize];
            assert!(
                glam::Vec2::from(*uv).abs_diff_eq(expected.into(), 1e-4),
                "{uv:?} {expected:?}"
            );
        }
    }
    assert!(vectors(&paved.surface, "normal").iter().all(|it| *it == [0.0, 1.0, 0.0]));
}

#[test]
fn a_road_passes_over_one_that_is_far_enough_below() {
    let crossing = |height| {
        let bridge = vec![Vec3::new(0.0, height, -50.0), Vec3::new(0.0, height, 50.0)];
        Paved::of(
            &roads(&[ground([[-50, 0], [50, 0]]), bridge], &[8.0; 2]).param("cornerRadius", 3),
        )
    };
    let point = DVec2::new(0.3, 0.1);
    assert_eq!((crossing(5.0).heights(point).len(), crossing(5.0).area()), (2, 1600.0));
    assert!(matches!(crossing(1.0).heights(point)[..], [height] if (0.1..0.9).contains(&height)));

    let ramp =
        [[-30.0, 0.0, 0.0], [6.0, 0.0, 0.0], [6.0, 5.0, 6.0], [0.0, 12.0, 6.0], [0.0, 12.0, -30.0]];
    let cooked = roads(&[ramp.map(Vec3::from).into()], &[8.0]).cook().unwrap();
    assert_eq!(cooked.warnings()[0].code(), "joined-overpass");
}

#[test]
fn the_surface_follows_a_hilly_loop_and_stays_near_both_roads_in_a_junction() {
    let hill = |x: f64, z: f64| DVec3::new(x, 5.0 * sin(x / 50.0) + 0.05 * z, z).as_vec3();
    let circle = |step| sin_cos(std::f64::consts::TAU * f64::from(step % 400) / 400.0);
    let ring: Vec<_> = (0..=400).map(circle).map(|(z, x)| hill(60.0 * x, 60.0 * z)).collect();
    let spur: Vec<_> = (0..50).map(|step| hill(0.0, f64::from(60 + step))).collect();
    let paved =
        Paved::of(&roads(&[ring.clone(), spur.clone()], &[8.0, 6.0]).param("cornerRadius", 4));
    assert_eq!(paved.edges.len(), 2);
    let mut draw = draws(1);
    for _ in 0..600 {
        let (z, x) = circle((400.0 * draw()) as u32);
        let point = DVec2::new(x, z) * (56.1 + 7.8 * draw()) + 0.05 * draw();
        let limit = if nearest(&spur, point).0 > 12.0 { 0.005 } else { 0.2 };
        assert!((paved.heights(point)[0] - nearest(&ring, point).1).abs() < limit, "{point}");
    }
    let along = values_on::<[f32; 2]>(&paved.surface, Domain::Vertex, "uv");
    assert!(
        along
            .chunks(3)
            .all(|it| (it[0][1] - it[1][1]).abs().max((it[0][1] - it[2][1]).abs()) < 8.0)
    );
}

/// Roads that cross, end on each other, double back and close. Some are on a grid, where much coincides.
fn tangle(round: u32) -> (Vec<Vec<Vec3>>, Vec<f32>) {
    let (mut draw, mut lines) = (draws(round), Vec::<Vec<Vec3>>::new());
    let origin = Vec3::X * [0.0, 3900.0][(round / 3 % 2) as usize];
    for _ in 0..2 + round % 5 {
        let start = match lines.last().filter(|_| draw() < 0.6) {
            Some(line) => line[(draw() * draw() * line.len() as f64) as usize],
            None => origin + (DVec3::new(draw(), 0.0, draw()) * 10.0).round().as_vec3() * 4.0,
        };
        let (mut heading, bend, mut line) = (6.3 * draw(), draw() - 0.5, vec![start]);
        let (steps, stride, wobble) =
            [(4, 24.0, 5.0), (5, 20.0, 6.0), (40, 2.0, 0.3)][round as usize % 3];
        for _ in 0..steps {
            heading += 0.5 * bend + (draw() - 0.5) * wobble;
            let (sin, cos) = sin_cos(heading);
            let step = (DVec3::new(cos, 0.0, sin) * stride * (0.15 + draw())).as_vec3();
            line.push(
                line[line.len() - 1]
                    + if round.is_multiple_of(3) { (step / 4.0).round() * 4.0 } else { step },
            );
        }
        line.extend((draw() < 0.2).then_some(start));
        line.iter_mut().for_each(|point| point.y = 0.05 * point.z);
        lines.push(line);
    }
    let widths = lines.iter().map(|_| [8.0, 8.0, 4.0, 5.5][(4.0 * draw()) as usize]).collect();
    (lines, widths)
}

#[test]
fn any_network_is_covered_once_where_its_ribbons_are_and_nowhere_far_from_them() {
    for round in 0..rounds() * 4 {
        let ((lines, widths), mut draw) = (tangle(round), draws(!round));
        let radius = [0.0, 3.0][round as usize / 6 % 2];
        println!("round {round}");
        let paved = Paved::of(&roads(&lines, &widths).param("cornerRadius", radius));
        let ends = lines.iter().filter(|line| line.first() != line.last());
        let ends: Vec<_> =
            ends.flat_map(|line| [line[0], line[line.len() - 1]]).map(plan).collect();
        // How far outside the nearest road a place is. Ends are square or joined, and not judged.
        let outside = |point: DVec2| {
            let gaps = lines
                .iter()
                .zip(&widths)
                .map(|(line, &width)| nearest(line, point).0 - f64::from(width) / 2.0);
            ends.iter()
                .all(|end| end.distance(point) > 8.0)
                .then(|| gaps.fold(f64::INFINITY, f64::min))
        };
        for _ in 0..150 {
            let line = &lines[(draw() * lines.len() as f64) as usize];
            let point = plan(line[(draw() * line.len() as f64) as usize])
                + DVec2::new(draw(), draw()) * 16.0
                - 8.0;
            let layers = paved.heights(point).len();
            match outside(point) {
                Some(..-0.03) => assert_eq!(layers, 1, "{point}"),
                Some(gap) if gap > 0.07 + radius => assert_eq!(layers, 0, "{point}"),
                _ => assert!(layers <= 1, "{point}"),
            }
        }
        // A crack or a T-vertex would put some of the border within a road.
        for side in paved.edges.iter().flat_map(|ring| ring.windows(2)) {
            let middle = plan(side[0].midpoint(side[1]));
            assert!(outside(middle).is_none_or(|gap| gap > -0.03), "{middle}");
        }
    }
}

#[test]
fn roads_that_overlap_for_a_long_way_take_little_work() {
    let lines = [ground([[0, 0], [0, 8000]]), ground([[3, 0], [3, 8000]])];
    let trial = roads(&lines, &[8.0; 2]).limits(crate::Limits::default().with_work(600_000));
    assert_eq!(Paved::of(&trial).edges.len(), 1);
}

#[test]
fn bad_widths_and_points_are_refused_and_a_road_of_no_length_is_nothing() {
    assert_refused(on("roadSurface", elbow()).param("width", 0), "above 0");
    assert_refused(roads(&[vec![Vec3::ZERO, Vec3::NAN]], &[8.0]), "not finite");
    assert_refused(roads(&[ground([[9_000_000, 0], [9_000_000, 50]])], &[8.0]), "lost to rounding");
    assert_eq!(Paved::of(&roads(&[vec![Vec3::ZERO, Vec3::Y]], &[8.0])).area(), 0.0);
}
