//! The corners and point attributes that `pathResample` and `pathSegments` keep.

use super::*;

#[test]
fn a_fence_has_a_post_on_every_corner_and_need_not_have_one_where_it_starts() {
    let yard = [[7.0, 0.0], [25.0, 0.0], [25.0, 13.0], [0.0, 13.0], [0.0, 0.0]]
        .map(|[x, z]| Vec3::new(x, 0.0, z));
    let fence = on("pathResample", path(&yard, true)).param("mode", "spacing").param("spacing", 3);
    let output =
        fence.param("fit", "ceil").param("cornerAngle", 30).param("stepAttr", "step").geometry();
    let posts = values::<Vec3>(&output, "P");
    assert_eq!(posts.len(), 28);
    assert_eq!([0, 5, 14, 19].map(|post| posts[post]), yard[1..]);
    assert!(!posts.contains(&yard[0]));
    assert_eq!(values_on::<f32>(&output, Domain::Primitive, "step"), [25.0 / 9.0]);
}

#[test]
fn each_stretch_is_sampled_as_a_polyline_of_its_own_would_be() {
    for round in 0..rounds() * 10 {
        let mut draw = draws(round);
        let given: Vec<_> = (0..9)
            .map(|it| DVec3::new(f64::from(it) * 5.0, draw(), 9.0 * draw()).as_vec3())
            .collect();
        let (closed, corners) =
            (round % 2 == 0, [1 + (draw() * 3.0) as usize, 4 + (draw() * 4.0) as usize]);
        let resample = |input| {
            let trial = on("pathResample", input).param("spacing", 1.7).param("count", 4);
            match round % 5 {
                0 => trial,
                1 => trial.param("mode", "spacing").param("align", "center"),
                fit => trial
                    .param("mode", "spacing")
                    .param("fit", ["exact", "ceil", "floor"][fit as usize - 2]),
            }
        };
        let ends = if closed {
            vec![corners[0], corners[1], corners[0] + 9]
        } else {
            vec![0, corners[0], corners[1], 8]
        };
        let mut expected = Vec::new();
        for stretch in ends.windows(2) {
            let points: Vec<_> = (stretch[0]..=stretch[1]).map(|it| given[it % 9]).collect();
            expected.extend(corners.contains(&stretch[0]).then_some(points[0]));
            expected.extend(values::<Vec3>(&resample(path(&points, false)).geometry(), "P"));
        }
        expected.dedup_by(|a, b| a.distance(*b) < 1e-4);
        if closed {
            expected.pop_if(|last| last.distance(given[corners[0]]) < 1e-4);
        }
        let input = path(&given, closed).attribute(
            Domain::Point,
            "mark",
            (0..9).map(|it| corners.contains(&it)),
        );
        let made = values::<Vec3>(&resample(input).field("corner", "@mark").geometry(), "P");
        assert_eq!(made.len(), expected.len(), "round {round}");
        assert!(
            made.iter().zip(expected).all(|(made, it)| made.distance(it) < 1e-4),
            "round {round}"
        );
        assert!(corners.iter().all(|&corner| made.contains(&given[corner])));
    }
}

#[test]
fn a_stretch_shorter_than_the_spacing_is_one_step() {
    let trial = on("pathResample", elbow()).param("mode", "spacing").param("spacing", 50);
    assert_eq!(
        xs(&trial.param("fit", "floor").param("cornerAngle", 1).geometry()),
        [0.0, 3.0, 3.0]
    );
}

#[test]
fn named_point_attributes_are_carried() {
    let input = || {
        let road = row(&[0.0, 4.0, 4.0, 8.0]).polylines([[0, 1, 2, 3]]);
        road.attribute(Domain::Point, "width", [2.0_f32, 6.0, 6.0, 4.0]).text_attribute(
            Domain::Point,
            "kind",
            ["a", "b", "c", "d"],
        )
    };
    let carry = |node| on(node, input()).param("pointAttrs", list(["width", "kind"]));
    for trial in [carry("pathResample"), carry("pathResample").param("cornerAngle", 10)] {
        let output = trial.param("count", 9).geometry();
        assert_eq!(floats(&output, "width"), [2.0, 3.0, 4.0, 5.0, 6.0, 5.5, 5.0, 4.5, 4.0]);
        assert_eq!(texts(&output, Domain::Point, "kind").concat(), "aaabcccdd");
    }
    let output = carry("pathSegments").geometry();
    assert_eq!(floats(&output, "width"), [4.0, 5.0]);
    assert_eq!(texts(&output, Domain::Point, "kind"), ["a", "c"]);
    assert_refused(
        on("pathSegments", input()).param("pointAttrs", list(["scale"])),
        "writes itself",
    );
    assert_refused(on("pathResample", input()).param("pointAttrs", list(["wide"])), "\"wide\"");
}
