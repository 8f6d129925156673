use super::*;

/// Triangle `t` stands at `x = t` and faces +X, with area `sizes[t]` and its number in `id`.
fn fins(sizes: &[f32]) -> GeometryBuilder {
    let fin = |(t, &size): (usize, &f32)| {
        [Vec3::ZERO, Vec3::Y * 2.0, Vec3::Z * size].map(|corner| corner + Vec3::X * t as f32)
    };
    let numbers = 0..sizes.len() as u32;
    Geometry::builder(sizes.iter().enumerate().flat_map(fin))
        .polygons(numbers.clone().map(|t| [3 * t, 3 * t + 1, 3 * t + 2]))
        .attribute(Domain::Primitive, "id", numbers)
}

fn sample(mesh: GeometryBuilder, count: i32) -> Trial {
    Trial::of("surfaceSample").param("count", count).input("in", mesh.build().unwrap())
}

#[test]
fn points_fall_on_triangles_by_area_and_take_their_normals_and_attributes() {
    let sizes = [0.0, 1.0, 0.0, 6.0, 3.0, 0.0];
    let cloud = sample(fins(&sizes), 10_000).geometry();
    assert_eq!(names(&cloud, Domain::Point)[7..], ["seed", "normal", "id"]);
    let ids = values::<u32>(&cloud, "id");
    for (at, &id) in values::<Vec3>(&cloud, "P").into_iter().zip(&ids) {
        assert_eq!(at.x, id as f32);
        assert!(at.y >= 0.0 && at.z >= 0.0 && at.y / 2.0 + at.z / sizes[id as usize] <= 1.000001);
    }
    for (id, size) in (0..).zip(sizes) {
        let count = ids.iter().filter(|&&found| found == id).count() as f32;
        assert!((count - 1000.0 * size).abs() <= 100.0 * size, "{count} on triangle {id}");
    }
    assert!(values::<Vec3>(&cloud, "normal").iter().all(|&normal| normal == Vec3::X));
}

#[test]
fn a_point_is_the_same_however_many_others_are_placed() {
    // The count decides how finely triangles are looked up, down to a plain binary search.
    let sizes: Vec<f32> = (0..3000).map(|t| if t == 77 { 900.0 } else { (t % 7) as f32 }).collect();
    let all = values::<Vec3>(&sample(fins(&sizes), 9000).geometry(), "P");
    for count in [0, 1, 3, 40, 700] {
        let some = values::<Vec3>(&sample(fins(&sizes), count).geometry(), "P");
        assert_eq!(some, all[..count as usize]);
    }
}

#[test]
fn density_thins_the_candidates_in_order() {
    let all = values::<u32>(&sample(fins(&[1.0; 4]), 400).geometry(), "id");
    let far = sample(fins(&[1.0; 4]), 400).field("densityField", "component(position(), 0) > 1");
    let expected: Vec<u32> = all.into_iter().filter(|&id| id > 1).collect();
    assert_eq!(values::<u32>(&far.geometry(), "id"), expected);
    let half = sample(fins(&[1.0]), 4000).param("densityField", 0.5).geometry();
    assert!((1850..2150).contains(&half.points().len()));
}

#[test]
fn an_area_that_is_not_finite_sends_every_point_to_the_last_triangle() {
    for odd in [f32::NAN, f32::INFINITY] {
        let cloud = sample(fins(&[1.0, odd, 1.0, 0.0]), 20).geometry();
        assert_eq!(values::<u32>(&cloud, "id"), [2; 20]);
    }
}

#[test]
fn meshes_that_cannot_be_sampled_are_refused() {
    assert_refuses(sample(fins(&[0.0]), 0), "no triangle");
    assert_refuses(sample(path(&[[0.0; 3], [1.0; 3], [1.0, 0.0, 0.0]], false), 1), "no triangle");
    let with = |name| fins(&[1.0]).attribute(Domain::Primitive, name, [1.0_f32]);
    assert_refuses(sample(with("normal"), 0), "\"normal\" cannot be carried");
    assert_refuses(sample(with("primtype"), 1), "\"primtype\" is f32");
    assert_refuses(sample(fins(&[1.0]), i32::MAX), "over the limit");
}

/// A strip along X that is black up to 1, and white from 2 to 3.
fn painted() -> GeometryBuilder {
    let xs = || (0..8).map(|point| (point / 2) as f32);
    let quad = |k: u32| [[2 * k, 2 * k + 1, 2 * k + 2], [2 * k + 2, 2 * k + 1, 2 * k + 3]];
    Geometry::builder(xs().zip(0..).map(|(x, point)| Vec3::new(x, 0.0, (point % 2) as f32)))
        .polygons((0..3).flat_map(quad))
        .attribute(
            Domain::Point,
            "color",
            xs().map(|x| Vec3::splat(f32::from(x > 1.0)).extend(1.0)),
        )
}

fn listed(names: &[&str]) -> crate::Param {
    crate::Param::Texts(names.iter().map(|&name| name.into()).collect())
}

fn codes(trial: &Trial) -> Vec<String> {
    trial.cook().unwrap().warnings().iter().map(|it| it.code().to_owned()).collect()
}

#[test]
fn a_painted_density_leaves_no_point_on_black() {
    let unaware = sample(painted(), 3000).field("densityField", "@color.x");
    assert_eq!(unaware.geometry().points().len(), 3000);
    assert_eq!(codes(&unaware), ["uncarried-attribute"]);

    let aware = unaware.param("pointAttrs", listed(&["color"]));
    assert!(codes(&aware).is_empty());
    let places = values::<Vec3>(&aware.geometry(), "P");
    assert!((1400..1600).contains(&places.len()) && places.iter().all(|place| place.x > 1.0));

    let white = fins(&[1.0]).standard_attributes();
    assert!(codes(&sample(white, 9).field("densityField", "@color.x")).is_empty());
}

#[test]
fn point_and_vertex_attributes_are_interpolated_where_each_sample_lies() {
    let mesh = fins(&[1.0, 0.0, 3.0]).build().unwrap();
    let places = values::<Vec3>(&mesh, "P");
    let mesh = mesh
        .to_builder()
        .attribute(Domain::Point, "there", places.iter().copied())
        .attribute(Domain::Vertex, "normal", places.iter().map(|&place| place + 1.0))
        .attribute(Domain::Point, "corner", (0..9_u32).map(|point| point % 3));
    let plain = sample(mesh, 500);
    let cloud =
        plain.clone().param("pointAttrs", listed(&["there", "normal", "corner"])).geometry();
    let places = values::<Vec3>(&cloud, "P");
    assert_eq!(places, values::<Vec3>(&plain.geometry(), "P"));
    let (there, normals) = (values::<Vec3>(&cloud, "there"), values::<Vec3>(&cloud, "normal"));
    for (point, corner) in values::<u32>(&cloud, "corner").into_iter().enumerate() {
        let place = places[point];
        assert!(there[point].abs_diff_eq(place, 1e-6));
        assert!(normals[point].abs_diff_eq((place + 1.0).normalize(), 1e-6));
        assert!(place.y <= 1.0 || corner == 1);
    }
    assert_refuses(
        plain.clone().field("densityField", "@corner"),
        r#"add "corner" to "pointAttrs""#,
    );
    assert_refuses(plain.param("pointAttrs", listed(&["their"])), "there are: ");
}

#[test]
fn an_empty_mesh_gives_no_points_but_bare_points_are_refused() {
    let emptied = Trial::of("filterPrimitivesByBounds").input("in", painted().build().unwrap());
    let emptied = emptied.param("boundsMin", [8.0; 3]).param("boundsMax", [9.0; 3]).geometry();
    for mesh in [Geometry::builder([]), emptied.to_builder()] {
        let trial = sample(mesh, 50).param("pointAttrs", listed(&["color"]));
        let cloud = trial.field("densityField", "@wet").geometry();
        assert_eq!((cloud.points().len(), names(&cloud, Domain::Point)[8]), (0, "normal"));
    }
    assert_refuses(sample(Geometry::builder([Vec3::ONE]), 1), "no triangle");
}
