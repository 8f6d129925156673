use super::*;

/// Unit steps up a staircase in XZ, so that arc length is the vertex number.
fn stairs() -> Vec<Vec3> {
    (0..60)
        .map(|i| {
            Vec3::new(
                (i / 10 * 5 + (i % 10).min(5)) as f32,
                0.0,
                (i / 10 * 5 + (i % 10 - 5).max(0)) as f32,
            )
        })
        .collect()
}

/// Where each crate ends up under `lookAhead` 6, 3 samples, and pushes of 0.5 along X.
fn brute_force(crates: &[Crate], steps: u32, clearance: f64) -> Vec<Vec3> {
    let path: Vec<DVec3> = stairs().into_iter().map(Vec3::as_dvec3).collect();
    let eyes: Vec<DVec3> = path.iter().map(|&at| at + DVec3::Y * 1.5).collect();
    let chords = (0..path.len()).flat_map(|i| [2, 4, 6].map(|j| [eyes[i], path[(i + j).min(59)]]));
    let chords: Vec<_> = chords.collect();
    let mut settled: Vec<Option<DVec3>> = vec![None; crates.len()];
    for point in canonical_order(&crates.iter().map(|known| known.centre).collect::<Vec<_>>()) {
        let centre = crates[point].centre.as_dvec3();
        let blocks = |at: DVec3| chords.iter().any(|&chord| crates[point].meets(at, chord));
        let apart = |eye: &&DVec3| eye.distance_squared(centre).to_bits();
        let side = if centre.x < eyes.iter().min_by_key(apart).unwrap().x { -0.5 } else { 0.5 };
        let has_room =
            |at: DVec3| settled.iter().flatten().all(|other| other.distance(at) >= clearance);
        let mut tries = (1..=steps).map(|step| centre + DVec3::X * (f64::from(step) * side));
        settled[point] = match blocks(centre) {
            true => tries.find(|&at| has_room(at) && !blocks(at)),
            false => Some(centre),
        };
    }
    settled.into_iter().flatten().map(|at| at.as_vec3()).collect()
}

fn cull(boxes: GeometryBuilder, sight: GeometryBuilder) -> Trial {
    let trial = Trial::of("occlusionCull").input("in", boxes.build().unwrap());
    trial.input("sight", sight.build().unwrap())
}

#[test]
fn boxes_are_kept_pushed_and_removed_as_by_brute_force() {
    let mut crates = Crate::scatter(300, 30.0);
    // Along the path, where many are in the way.
    crates.iter_mut().for_each(|c| {
        c.centre = c.centre.with_y(c.centre.y / 4.0).with_z(c.centre.x + c.centre.z / 8.0 - 4.0)
    });
    let mut counts = Vec::new();
    for (steps, clearance) in [(0, 0.0), (9, 0.9), (9, 0.0)] {
        let kept = cull(Crate::cloud(&crates), Geometry::builder(stairs()))
            .param("lookAhead", 6)
            .param("samples", 3)
            .param("pushMax", f64::from(steps) * 0.5)
            .param("pushClearance", clearance)
            .geometry();
        assert_eq!(
            values::<Vec3>(&kept, Domain::Point, "P"),
            brute_force(&crates, steps, clearance)
        );
        counts.push(kept.points().len());
    }
    assert!(counts[0] + 64 < counts[1] && counts[1] < counts[2], "{counts:?}");
}

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::new(8.0, 0.0, 0.0), Vec3::new(8.0, 0.0, 6.0)];

/// How many of two small boxes are kept. They stand on the line from the last corner to the first.
fn kept_of_two(sight: GeometryBuilder, adjust: impl FnOnce(Trial) -> Trial) -> usize {
    let boxes = Geometry::builder([Vec3::new(4.0, 0.0, 3.0); 2]).standard_attributes();
    let trial = cull(boxes, sight).param("eyeOffset", [0.0; 3]).param("lookAhead", 6);
    adjust(trial).geometry().points().len()
}

#[test]
fn only_a_closed_path_looks_past_its_end_and_exempt_points_stay() {
    let closed = || Geometry::builder(CORNERS).polylines([[0, 1, 2, 0]]);
    assert_eq!(kept_of_two(Geometry::builder(CORNERS), |trial| trial), 2);
    assert_eq!(kept_of_two(closed(), |trial| trial), 0);
    assert_eq!(kept_of_two(closed(), |trial| trial.field("include", "index()")), 1);
    assert_eq!(kept_of_two(closed(), |trial| trial.field("lookAhead", "constant(-9)")), 2);
    assert_eq!(kept_of_two(closed(), |trial| trial.param("pushMax", 9)), 2);
    assert_eq!(
        kept_of_two(closed(), |trial| trial.param("pushMax", 9).param("pushAxis", [0.0; 3])),
        0
    );
    assert_eq!(kept_of_two(Geometry::builder([Vec3::new(4.0, 0.0, 3.0)]), |trial| trial), 2);
}

#[test]
fn a_box_with_no_finite_place_has_no_eyes_but_one_with_no_finite_turn_is_always_hit() {
    let upright = Crate { centre: Vec3::Y * 5.0, rot: Quat::IDENTITY, scale: Vec3::ONE };
    let crates = [
        Crate { centre: Vec3::NAN, ..upright },
        Crate { centre: Vec3::INFINITY, ..upright },
        Crate { scale: Vec3::NAN, ..upright },
        Crate { rot: Quat::from_array([f32::INFINITY; 4]), ..upright },
    ];
    let boxes = Crate::cloud(&crates).attribute(Domain::Point, "id", 0..4_u32);
    let kept = cull(boxes, Geometry::builder(CORNERS)).geometry();
    assert_eq!(values::<u32>(&kept, Domain::Point, "id"), [0, 1, 2]);
}

#[test]
fn unusable_steps_boxes_and_sights_are_refused() {
    let cloud = || Geometry::builder(CORNERS);
    assert_refuses(cull(cloud(), cloud()).param("pushStep", 0), "above 0");
    assert_refuses(cull(cloud(), cloud()).param("pushMax", 1e8), "200000000 places");
    assert_refuses(cull(cloud(), cloud().polygons([[0, 1, 2]])), "none is a polyline");
    for name in ["rot", "scale"] {
        assert_refuses(cull(cloud().attribute(Domain::Point, name, [1.0_f32; 3]), cloud()), name);
    }
    assert_refuses(cull(cloud().text_attribute(Domain::Point, "seed", [""; 3]), cloud()), "seed");
}
