//! `pathOffset`.

use pcg_kernels::math::sin_cos;

use super::*;

fn offset(input: &[Vec<Vec3>], distance: f64) -> Trial {
    on("pathOffset", paths(input)).param("distance", distance)
}

fn rectangle(low: i32, [x, z]: [i32; 2]) -> Vec<Vec3> {
    ground([[low, low], [x, low], [x, z], [low, z], [low, low]])
}

#[test]
fn a_mitered_rectangle_keeps_four_corners_whichever_way_it_runs_and_wherever_it_is() {
    let mut lot = ground([[0, 0], [7, 0], [20, 0], [20, 12], [0, 12], [0, 0]]);
    for _ in 0..2 {
        let inset = runs(&offset(&[lot.clone()], -2.0).geometry());
        assert_eq!(inset, [ground([[2, 10], [18, 10], [18, 2], [2, 2], [2, 10]])]);
        assert_eq!(enclosed(&runs(&offset(&[lot.clone()], 1.0).geometry())), 22.0 * 14.0);
        assert_eq!(offset(&[lot.clone()], -6.0).geometry().points().len(), 0);
        lot.reverse();
    }
    for round in 0..rounds() * 10 {
        let mut draw = draws(round);
        let turn = glam::Quat::from_rotation_y(6.0 * draw() as f32);
        let turned = lot.iter().map(|&it| turn * it + Vec3::new(3900.0, 80.0, -2500.0)).collect();
        let output = offset(&[turned], 4.0 - 9.9 * draw()).geometry();
        assert_eq!(output.points().len(), 4, "round {round}");
    }
}

#[test]
fn outlines_split_and_holes_close_or_break_out_and_keep_their_attributes() {
    let dumbbell =
        ground([[0, 0], [30, 0], [30, 10], [20, 10], [20, 2], [10, 2], [10, 10], [0, 10], [0, 0]]);
    let input = || {
        let rings = paths(&[dumbbell.clone(), rectangle(50, [70, 70]), rectangle(56, [60, 60])]);
        rings.attribute(Domain::Primitive, "holeOf", [-1, -1, 1]).attribute(
            Domain::Primitive,
            "lot",
            [7, 8, 9],
        )
    };
    let cases: [(f64, &[i32], &[i32]); 3] = [
        (-2.0, &[7, 7, 8, 8], &[-1, -1, -1, 2]),
        (-4.0, &[7, 7, 8], &[-1; 3]),
        (2.5, &[7, 8], &[-1; 2]),
    ];
    for (distance, lots, holes) in cases {
        let output = on("pathOffset", input()).param("distance", distance).geometry();
        assert_eq!(values_on::<i32>(&output, Domain::Primitive, "lot"), lots);
        assert_eq!(values_on::<i32>(&output, Domain::Primitive, "holeOf"), holes);
    }
}

#[test]
fn a_face_is_an_outline_and_keeps_a_corner_that_bends_only_in_height() {
    let corners =
        [[0.0, 1.0, 0.0], [5.0, 3.0, 0.0], [10.0, 1.0, 0.0], [10.0, 1.0, 8.0], [0.0, 1.0, 8.0]];
    let face = cloud(&corners).polylines([[0, 1, 2, 3, 4]]).text_attribute(
        Domain::Primitive,
        "primtype",
        ["poly"],
    );
    let output = on("pathOffset", face).param("distance", -1).geometry();
    assert_eq!(
        vectors(&output, "P"),
        [[1.0, 1.0, 7.0], [9.0, 1.0, 7.0], [9.0, 1.0, 1.0], [5.0, 3.0, 1.0], [1.0, 1.0, 1.0]]
    );
}

#[test]
fn an_open_path_moves_to_its_right_by_its_own_distances_and_keeps_its_heights() {
    let input = || {
        let ramp = cloud(&[[0.0; 3], [4.0, 1.0, 0.0], [8.0, 5.0, 0.0]]).polylines([[0, 1, 1, 2]]);
        ramp.attribute(Domain::Point, "shift", [2.0_f32, 0.0, -1.0])
    };
    let output = on("pathOffset", input()).field("distance", "@shift").geometry();
    assert_eq!(vectors(&output, "P"), [[0.0, 0.0, 2.0], [4.0, 1.0, 0.0], [8.0, 5.0, -1.0]]);
    assert_eq!(floats(&output, "shift"), [2.0, 0.0, -1.0]);
    assert_eq!(xs(&on("pathOffset", input()).param("distance", 0).geometry()), [0.0, 4.0, 8.0]);

    let bend = [ground([[0, 0], [9, 0], [10, 0], [10, 1], [10, 10]])];
    assert_eq!(runs(&offset(&bend, 3.0).geometry()), [ground([[0, 3], [7, 3], [7, 10]])]);
    let squared = runs(&offset(&bend, -3.0).param("miterLimit", 1).geometry());
    assert_eq!(squared[0].len(), 6);
}

#[test]
fn a_round_offset_of_an_outline_holds_just_what_is_within_the_distance() {
    for round in 0..rounds() * 10 {
        let mut draw = draws(round);
        let len = 5 + round % 40;
        let mut star: Vec<Vec3> = (0..len)
            .map(|corner| {
                let (sin, cos) =
                    sin_cos(std::f64::consts::TAU * f64::from(corner) / f64::from(len));
                (DVec3::new(cos, 0.0, sin) * (4.0 + 16.0 * draw())).as_vec3()
            })
            .collect();
        star.push(star[0]);
        let (distance, star) = (10.0 * draw() - 5.0, [star]);
        let made = runs(&offset(&star, distance).param("join", "round").geometry());
        for _ in 0..400 {
            let point = DVec2::new(draw(), draw()) * 50.0 - 25.0;
            let signed =
                nearest(&star[0], point).0 * if encloses(&star, point) { -1.0 } else { 1.0 };
            let is_clear = (signed - distance).abs() > 0.006 * distance.abs();
            assert!(!is_clear || encloses(&made, point) == (signed < distance), "round {round}");
        }
    }
}

#[test]
fn a_round_offset_of_a_path_is_all_of_its_side_that_is_at_the_distance() {
    for round in 0..rounds() * 10 {
        let mut draw = draws(round);
        let (mut heading, mut walk) = (0.0, vec![Vec3::ZERO]);
        for _ in 0..40 {
            heading += (draw() - 0.5) * [0.3, 1.5, 4.0][round as usize % 3];
            let (sin, cos) = sin_cos(heading);
            walk.push(walk[walk.len() - 1] + (DVec3::new(cos, 0.1, sin) * 4.0 * draw()).as_vec3());
        }
        let distance = 8.0 * draw() - 4.0;
        let made = runs(&offset(&[walk.clone()], distance).param("join", "round").geometry());
        for side in made.iter().flat_map(|run| run.windows(2)) {
            let apart = nearest(&walk, plan(side[0].midpoint(side[1]))).0;
            assert!(
                (apart / distance.abs() - 1.0).abs() < 0.006,
                "round {round}: {apart} for {distance}"
            );
        }
        for pair in walk.windows(2) {
            let (from, to) = (plan(pair[0]), plan(pair[1]));
            let point = from.midpoint(to) - (to - from).perp().normalize() * distance;
            let far = |run: &[Vec3]| run.len() < 2 || nearest(run, point).0 > 1.01 * distance.abs();
            let place = walk.iter().position(|it| *it == pair[0]).unwrap();
            if far(&walk[..=place]) && far(&walk[place + 1..]) {
                assert!(made.iter().any(|run| nearest(run, point).0 < 1e-3), "round {round}");
            }
        }
    }
}

#[test]
fn a_ring_that_crosses_itself_or_a_point_that_is_not_finite_is_refused() {
    assert_refused(
        offset(&[ground([[0, 0], [9, 9], [9, 0], [0, 9], [0, 0]])], 1.0),
        "crosses itself",
    );
    assert_refused(offset(&[vec![Vec3::ZERO, Vec3::NAN]], 1.0), "not finite");
}
