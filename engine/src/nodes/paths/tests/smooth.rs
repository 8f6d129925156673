//! `pathSmooth`.

use super::*;

/// The Barry–Goldman pyramid, a share of the way between the middle two of four points.
fn catmull_rom(points: [DVec3; 4], share: f64) -> DVec3 {
    let mut knots = [0.0; 4];
    (1..4).for_each(|it| knots[it] = knots[it - 1] + points[it].distance(points[it - 1]).sqrt());
    let at = knots[1] + (knots[2] - knots[1]) * share;
    let mix = |a: DVec3, b, from: usize, to: usize| {
        a.lerp(b, (at - knots[from]) / (knots[to] - knots[from]))
    };
    let [a, b, c] = [0, 1, 2].map(|it| mix(points[it], points[it + 1], it, it + 1));
    mix(mix(a, b, 0, 2), mix(b, c, 1, 3), 1, 2)
}

#[test]
fn a_loop_follows_the_centripetal_spline_through_its_own_points_in_short_steps() {
    for round in 0..rounds() * 4 {
        let mut draw = draws(round);
        let mut point =
            |_| (DVec3::new(draw(), 0.2 * draw(), draw()) * 30.0 * draw() * draw()).as_vec3();
        let given: Vec<Vec3> = (0..6).map(&mut point).collect();
        let input = path(&given, true).attribute(Domain::Point, "rank", [0, 1, 2, 3, 4, 5]);
        let output = on("pathSmooth", input).param("spacing", 0.5).geometry();
        let (made, ranks) = (values::<Vec3>(&output, "P"), values::<i32>(&output, "rank"));
        let mut starts: Vec<_> =
            given.iter().map(|it| made.iter().position(|at| at == it).unwrap()).collect();
        starts.push(made.len());
        for span in 0..6 {
            assert_eq!(ranks[starts[span]], span as i32);
            let around = [5, 0, 1, 2].map(|step| given[(span + step) % 6].as_dvec3());
            let curve: Vec<_> =
                (0..=2000).map(|it| catmull_rom(around, f64::from(it) / 2000.0)).collect();
            let length: f64 = curve.windows(2).map(|it| it[0].distance(it[1])).sum();
            assert!(((starts[span + 1] - starts[span]) as f64) < length / 0.5 + 1.01);
            for step in starts[span]..starts[span + 1] {
                assert!(curve.iter().any(|it| it.distance(made[step].as_dvec3()) < 0.02));
                assert!(
                    made[step].distance(made[(step + 1) % made.len()]) < 0.501,
                    "round {round}"
                );
            }
        }
    }
}

#[test]
fn marked_and_sharp_corners_keep_their_straight_sides_even_if_doubled() {
    let straight = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [3, 3], [3, 4]]
        .map(|[x, z]| [x as f32, 0.0, z as f32]);
    let smooth = || on("pathSmooth", elbow());
    assert_ne!(vectors(&smooth().param("cornerAngle", 90).geometry(), "P"), straight);
    assert_eq!(vectors(&smooth().param("cornerAngle", 89).geometry(), "P"), straight);
    assert_eq!(vectors(&smooth().field("corner", "index() == 1").geometry(), "P"), straight);

    let doubled = on("pathSmooth", elbow().polylines([[0, 0, 1, 1, 2, 2]]))
        .param("cornerAngle", 45)
        .geometry();
    let mut made = vectors(&doubled, "P");
    made.dedup();
    assert_eq!(made, straight);
    assert!(values::<Vec3>(&doubled, "tangent").iter().all(|it| [Vec3::X, Vec3::Z].contains(it)));
}

#[test]
fn floats_are_interpolated_seeds_differ_and_primitives_keep_their_attributes() {
    let input = two_roads().attribute(Domain::Point, "width", [2.0_f32, 4.0, 0.0, 3.0]);
    let output = on("pathSmooth", input).geometry();
    assert_eq!(floats(&output, "width"), [2.0, 3.0, 4.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0]);
    assert_eq!(texts(&output, Domain::Primitive, "road"), ["a", "b"]);
    let seeds = values::<u32>(&output, "seed");
    assert!(seeds[3..].windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn bad_points_and_spacings_are_refused() {
    assert_refused(on("pathSmooth", row(&[0.0, f32::NAN]).polylines([[0, 1]])), "not finite");
    assert_refused(on("pathSmooth", elbow()).param("spacing", 0), "above 0");
    assert_refused(on("pathSmooth", elbow()).param("spacing", 1e-12), "over the limit");
    assert_eq!(xs(&on("pathSmooth", row(&[1.0, 1.0]).polylines([[0, 1]])).geometry()), [1.0; 2]);
}
