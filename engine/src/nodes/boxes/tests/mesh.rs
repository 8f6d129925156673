use glam::Vec2;

use super::*;
use crate::Limits;

const SLAB: Corners = [[0.0; 3], [4.0, 2.0, 1.0]];

#[test]
fn a_face_is_a_grid_with_uv_along_and_up_it() {
    let trial = on("boxesToMesh", boxes(&[SLAB]).standard_attributes()).param("faces", ["south"]);
    let mesh = trial.param("subdivisions", [2, 1, 7]).param("cellAttr", "cell").geometry();
    let carried = ["density", "boundsMin", "boundsMax", "color", "seed"];
    assert_eq!(names(&mesh), [&["P"][..], &carried, &["uv", "boxSide", "cell"]].concat());
    let grid = [[0.0, 0.0], [2.0, 0.0], [4.0, 0.0], [0.0, 2.0], [2.0, 2.0], [4.0, 2.0]];
    assert_eq!(values::<Vec3>(&mesh, "P"), grid.map(|[x, y]| Vec3::new(x, y, 0.0)));
    assert_eq!(values::<Vec2>(&mesh, "uv"), grid.map(|[x, y]| Vec2::new(1.0 - x / 4.0, y / 2.0)));
    assert_eq!(mesh.vertex_points(), [0, 3, 1, 1, 3, 4, 1, 4, 2, 2, 4, 5]);
    assert_eq!(values::<i32>(&mesh, "boxSide"), [1; 6]);
}

#[test]
fn a_quarter_turn_is_exact() {
    let input = boxes(&[SLAB]).attribute(Domain::Point, "rot", [Vec4::new(0.0, 3.0, 0.0, 3.0)]);
    let mesh = on("boxesToMesh", input).param("faces", ["east"]).geometry();
    let expected = [[0.0, 0.0, -4.0], [0.0, 2.0, -4.0], [1.0, 0.0, -4.0], [1.0, 2.0, -4.0]];
    assert_eq!(values::<Vec3>(&mesh, "P"), expected.map(Vec3::from));
}

#[test]
fn triangles_normals_and_uv_agree_however_a_box_is_turned_mirrored_or_flipped() {
    let mut random = Random(3);
    let wholes = random.boxes(900, 1.0, 4.0);
    let input = random.placed(&wholes).build().unwrap();
    let scales = values::<Vec3>(&input, "scale");
    for (flip, sign) in [(false, 1.0), (true, -1.0)] {
        let trial = Trial::of("boxesToMesh").input("in", input.clone()).param("flip", flip);
        let trial = trial.field("subdivisions", "vec(1, 1 + floor(fraction() * 3), 1)");
        let mesh = trial.param("normals", true).param("cellAttr", "cell").geometry();
        let [positions, normals] = ["P", "normal"].map(|name| values::<Vec3>(&mesh, name));
        let (uvs, cells) = (values::<Vec2>(&mesh, "uv"), values::<i32>(&mesh, "cell"));
        let (carried, mut volumes) = (corners(&mesh), vec![0.0; wholes.len()]);
        for triangle in mesh.primitives() {
            let points = [0, 1, 2].map(|k| triangle[k] as usize);
            let ([a, b, c], [s, t, u]) = (points.map(|p| positions[p]), points.map(|p| uvs[p]));
            assert!((b - a).cross(c - a).normalize().abs_diff_eq(normals[points[0]], 1e-3));
            assert!((t - s).perp_dot(u - s) > 0.0);
            let cell = cells[points[0]] as usize;
            assert_eq!(carried[points[2]], wholes[cell]);
            volumes[cell] += a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0;
        }
        for ((&[low, high], scale), volume) in wholes.iter().zip(&scales).zip(volumes) {
            let size = (Vec3::from(high) - Vec3::from(low)) * scale.abs();
            assert!((volume / f64::from(size.element_product()) - sign).abs() < 1e-3);
        }
    }
}

#[test]
fn no_boxes_give_the_same_columns() {
    let mesh = on("boxesToMesh", boxes(&[])).geometry();
    assert_eq!(names(&mesh), ["P", "boundsMin", "boundsMax", "seed", "uv", "boxSide"]);
    assert!(mesh.attributes(Domain::Primitive).get("primtype").is_ok());
}

#[test]
fn bad_names_counts_and_placements_are_refused() {
    let slab = || on("boxesToMesh", boxes(&[SLAB]));
    assert_refuses(slab().param("faceAttr", "rot"), "\"faceAttr\" is \"rot\"");
    assert_refuses(slab().param("cellAttr", "boxSide"), "\"cellAttr\" is \"boxSide\"");
    assert_refuses(slab().param("cellAttr", "seed"), "but the input has one");
    assert_refuses(slab().param("subdivisions", [1.0, 1.5, 1.0]), "must be whole numbers");
    assert_refuses(slab().param("subdivisions", [1e9; 3]), "over the limit");
    assert_refuses(slab().limits(Limits::default().with_elements(20)), "24 mesh points");
    let with = |name, value: Vec3| {
        on("boxesToMesh", boxes(&[SLAB]).attribute(Domain::Point, name, [value]))
    };
    assert_refuses(with("rot", Vec3::ONE), "is f32x3, but must be f32x4");
    assert_refuses(with("scale", Vec3::NAN), "point 0 has a");
}
