use super::*;

/// A path along +X, so that upward fans stand along Z.
fn road(points: u32) -> GeometryBuilder {
    let vertices: Vec<u32> = (0..points).collect();
    Geometry::builder(vertices.iter().map(|&x| Vec3::new(x as f32 / 2.0, 0.0, 15.0)))
        .polylines([&vertices])
}

fn cover(path: GeometryBuilder, boxes: GeometryBuilder) -> Trial {
    let trial = Trial::of("pathCoverage").param("hitsAttr", "hits");
    trial.input("path", path.build().unwrap()).input("boxes", boxes.build().unwrap())
}

fn hits(trial: Trial) -> Vec<u32> {
    values(&trial.geometry(), Domain::Point, "hits")
}

#[test]
fn hits_are_those_of_brute_force() {
    let crates = Crate::scatter(150, 30.0);
    for rays in [1, 6, 40] {
        let offset = |ray: i32| {
            if rays == 1 { 0.0 } else { f64::from(ray) * 8.0 / f64::from(rays - 1) - 4.0 }
        };
        let count = |x: i32| {
            let is_hit = |&ray: &i32| {
                let ends =
                    [3.0, 1.0].map(|y| DVec3::new(f64::from(x) / 2.0, y, 15.0 + offset(ray)));
                crates.iter().any(|known| known.meets(known.centre.as_dvec3(), ends))
            };
            (0..rays).filter(is_hit).count() as u32
        };
        let trial =
            cover(road(60), Crate::cloud(&crates)).param("rayCount", rays).param("minHits", 1);
        let found = hits(trial.param("spread", 4).param("near", 3).param("far", 1));
        assert_eq!(found, (0..60).map(count).collect::<Vec<_>>());
        assert!(found.iter().min() < found.iter().max());
    }
}

#[test]
fn a_point_is_covered_by_enough_hits_and_touching_counts() {
    let roof = || Geometry::builder([Vec3::new(0.0, 10.5, 16.0)]);
    let measured = cover(road(3), roof()).param("boxSize", [1.0, 1.0, 2.0]).geometry();
    assert_eq!(values::<u32>(&measured, Domain::Point, "hits"), [3, 3, 0]);
    assert_eq!(values::<bool>(&measured, Domain::Point, "covered"), [true, true, false]);
    assert_eq!(measured.vertex_points(), [0, 1, 2]);
    assert_eq!(hits(cover(road(3), Geometry::builder([])).param("direction", [0.0; 3])), [0; 3]);
}

#[test]
fn an_attribute_may_give_the_line_of_the_fan() {
    let sides = [Vec3::new(1.0, 7.0, 0.0), Vec3::Z, Vec3::Y];
    let points = Geometry::builder([Vec3::ZERO; 3]).attribute(Domain::Point, "side", sides);
    let trial = cover(points, Geometry::builder([Vec3::Y * 5.0])).param("boxSize", [9.0, 1.0, 1.0]);
    assert_eq!(hits(trial.param("acrossAttr", "side")), [6, 2, 6]);
}

#[test]
fn a_box_at_no_position_covers_everything_only_if_it_is_large() {
    for (size, expected) in [(1.0, 0), (99.0, 6)] {
        let boxes = Geometry::builder([Vec3::NAN, Vec3::ZERO, Vec3::ZERO]);
        let boxes =
            boxes.attribute(Domain::Point, "scale", [Vec3::splat(size), Vec3::ONE, Vec3::ONE]);
        assert_eq!(hits(cover(road(2), boxes)), [expected; 2]);
    }
}

#[test]
fn params_that_cannot_measure_anything_are_refused() {
    let trial = || cover(road(2), Geometry::builder([Vec3::ZERO]));
    assert_refuses(trial().param("hitsAttr", "").param("coveredAttr", ""), "both empty");
    assert_refuses(trial().param("hitsAttr", "covered"), "its own name");
    assert_refuses(trial().param("hitsAttr", "P"), "\"P\"");
    assert_refuses(trial().param("minHits", 7), "\"minHits\" is 7");
    assert_refuses(trial().param("acrossAttr", "side"), "\"side\"");
    assert_refuses(trial().param("direction", [0.0; 3]), "no length");
    assert_refuses(trial().param("rayCount", 1e15), "over the limit");
    assert_refuses(cover(Geometry::builder([Vec3::ZERO]), Geometry::builder([])), "no polyline");
}
