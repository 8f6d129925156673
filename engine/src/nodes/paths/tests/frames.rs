//! `writeTangents` and `writeCurveFrame`.

use pcg_kernels::math::{cos, sin};

use super::*;

#[test]
fn a_tangent_runs_from_one_neighbour_to_the_other() {
    let open = vectors(&on("writeTangents", elbow()).geometry(), "tangent");
    assert_eq!(open, [[1.0, 0.0, 0.0], [0.6, 0.0, 0.8], [0.0, 0.0, 1.0]]);
    let closed = vectors(&on("writeTangents", square()).geometry(), "tangent");
    assert_eq!(closed[0], [0.5_f32.sqrt(), 0.0, -0.5_f32.sqrt()]);
}

#[test]
fn a_hairpin_looks_ahead_and_a_visit_with_no_direction_writes_nothing() {
    let input = row(&[0.0, 1.0, 0.0, 1.0, 9.0]).polylines([vec![0, 1, 2], vec![1, 3]]);
    let tangents = vectors(&on("writeTangents", input).geometry(), "tangent");
    assert_eq!(
        tangents.iter().map(|tangent| tangent[0]).collect::<Vec<_>>(),
        [1.0, -1.0, -1.0, 0.0, 0.0]
    );
}

/// An open path of `len` points round a circle of radius 4, rising by `pitch` a step.
fn coil(len: u32, pitch: f32) -> GeometryBuilder {
    let point = |step: u32| {
        let angle = f64::from(step) * 0.05;
        [4.0 * cos(angle) as f32, step as f32 * pitch, 4.0 * sin(angle) as f32]
    };
    cloud(&(0..len).map(point).collect::<Vec<_>>()).polylines([(0..len).collect::<Vec<_>>()])
}

#[test]
fn frames_are_orthonormal_and_do_not_twist() {
    let output = on("writeCurveFrame", coil(300, 0.1)).geometry();
    let [tangents, normals, binormals] =
        ["tangent", "curveNormal", "curveBinormal"].map(|name| values::<Vec3>(&output, name));
    for step in 1..300 {
        let (tangent, normal, binormal) = (tangents[step], normals[step], binormals[step]);
        assert!(normal.is_normalized() && normal.dot(tangent).abs() < 1e-6);
        assert!(binormal.abs_diff_eq(tangent.cross(normal), 1e-6));
        let twist = (normal - normals[step - 1]).dot(binormal + binormals[step - 1]) / 2.0;
        assert!(twist.abs() < 2e-4, "a twist of {twist} at {step}");
    }
}

#[test]
fn the_first_normal_is_the_axis_least_along_the_path() {
    let output = on("writeCurveFrame", elbow()).geometry();
    assert_eq!(vectors(&output, "curveNormal"), [[0.0, 1.0, 0.0]; 3]);
    assert_eq!(vectors(&output, "curveBinormal")[0], [0.0, 0.0, 1.0]);
}

#[test]
fn curvature_is_one_over_the_radius_towards_the_centre_even_at_the_ends() {
    let output = on("writeCurveFrame", coil(20, 0.0)).param("curvatureName", "bend").geometry();
    for (bend, position) in
        values::<Vec3>(&output, "bend").into_iter().zip(values::<Vec3>(&output, "P"))
    {
        assert!((bend.length() - 0.25).abs() < 1e-3, "{bend}");
        assert!(bend.normalize().dot(position.normalize()) < -0.999, "{bend} at {position}");
    }
    let ring = on("writeCurveFrame", square()).param("curvatureName", "bend").geometry();
    assert_eq!(vectors(&ring, "bend")[0], [0.125_f32.sqrt(), 0.0, 0.125_f32.sqrt()]);
}

#[test]
fn frame_names_must_be_distinct_and_free() {
    assert_refused(on("writeTangents", elbow()).param("name", "P"), "cannot be \"P\"");
    assert_refused(on("writeTangents", elbow()).param("name", "color"), "exists as f32x4");
    assert_refused(on("writeCurveFrame", elbow()).param("normalName", ""), "is empty");
    assert_refused(on("writeCurveFrame", elbow()).param("curvatureName", "tangent"), "both");
}

/// A loop of uneven steps whose frames are far from meeting.
fn knot() -> Vec<Vec3> {
    let point = |step: u32| {
        let angle = std::f64::consts::TAU * f64::from(step) / 200.0;
        let angle = angle + 0.3 * sin(angle);
        let radius = 20.0 + 10.0 * cos(3.0 * angle);
        DVec3::new(radius * cos(2.0 * angle), 10.0 * sin(3.0 * angle), radius * sin(2.0 * angle))
    };
    (0..200).map(|step| point(step).as_vec3()).collect()
}

#[test]
fn a_closed_twist_is_spread_by_arc_length_and_only_an_unspread_one_warns_when_swept() {
    let points = knot();
    let frames = |closed, closes| {
        on("writeCurveFrame", path(&points, closed)).param("closeTwist", closes).geometry()
    };
    let twists = |output: &Geometry| {
        let [normals, binormals] =
            ["curveNormal", "curveBinormal"].map(|name| values::<Vec3>(output, name));
        let twist = |(from, to): (usize, usize)| {
            (normals[to] - normals[from]).dot(binormals[to] + binormals[from]) / 2.0
        };
        (0..200).map(|step| twist((step, (step + 1) % 200))).collect::<Vec<_>>()
    };
    let unspread = values::<Vec3>(&frames(true, false), "curveNormal");
    assert!(unspread[199].dot(unspread[0]) < 0.0);
    let spread = twists(&frames(true, true));
    let lengths: Vec<_> =
        (0..200).map(|step| points[step].distance(points[(step + 1) % 200])).collect();
    let rate = spread.iter().sum::<f32>() / lengths.iter().sum::<f32>();
    for (twist, length) in spread.iter().zip(lengths) {
        assert!((twist / (rate * length) - 1.0).abs() < 0.05, "{twist} over {length}");
    }
    let [open, left] = [true, false].map(|closes| vectors(&frames(false, closes), "curveNormal"));
    assert_eq!(open, left);

    let warnings = |closed, closes, frame: &str| {
        let sweep = Trial::of("sweepProfile").input("in", frames(closed, closes));
        let cooked = sweep.param("frame", frame).cook().unwrap();
        cooked.warnings().iter().map(|it| it.code().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(warnings(true, false, "curveFrame"), ["twisted-seam"]);
    for (closed, closes, frame) in
        [(true, true, "curveFrame"), (false, false, "curveFrame"), (true, false, "upHint")]
    {
        assert_eq!(warnings(closed, closes, frame), [""; 0]);
    }
}

#[test]
fn no_points_get_empty_frames() {
    let output =
        on("writeCurveFrame", row(&[])).param("closeTwist", true).param("curvatureName", "bend");
    assert_eq!(vectors(&output.geometry(), "curveNormal").len(), 0);
}
