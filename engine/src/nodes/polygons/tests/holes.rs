use super::*;

fn volume(mesh: &Geometry) -> f32 {
    let positions = positions(mesh);
    let corners = |points: &[u32]| [0, 1, 2].map(|corner| positions[points[corner] as usize]);
    mesh.primitives().map(corners).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() / 6.0
}

#[test]
fn a_prism_with_a_hole_faces_outward_however_its_rings_wind_and_stand() {
    let (outer, inner) = ("0,0 4,0 4,2 6,2 6,4 0,4", "1,1 3,1 3,3 1,3");
    for way in 0..16 {
        let mut rings = parse(&format!("{outer};{inner}"));
        (0..2).filter(|ring| way >> ring & 1 == 1).for_each(|ring| rings[ring].reverse());
        rings.rotate_left(way >> 2 & 1);
        let input = with_column(&rings, "holeOf", [[-1, 0], [1, -1]][way >> 2 & 1]);
        let prism = extrude(input).param("distance", [2, -2][way >> 3]).geometry();
        assert_eq!((prism.points().len(), prism.primitives().len()), (60, 40));
        assert_eq!(volume(&prism), 32.0, "{way}");
        let normals: Vec<Vec3> = prism.points().iter("normal").unwrap().collect();
        for points in prism.primitives() {
            let [a, b, c] = [0, 1, 2].map(|corner| positions(&prism)[points[corner] as usize]);
            assert!((b - a).cross(c - a).dot(normals[points[0] as usize]) > 0.0, "{way}");
        }
    }
}

#[test]
fn caps_follow_their_outline_s_walls_and_carry_its_attributes() {
    let prism = extrude(frame()).geometry();
    assert_eq!(column::<i32>(&prism, "holeOf"), [vec![-1; 8 + 16], vec![0; 8]].concat());
}

#[test]
fn a_convex_outline_keeps_its_fan_and_a_concave_one_uses_every_corner() {
    let fan = top_cap(outlines(&parse("0,0 1,0 2,0 2,2 0,2")));
    assert_eq!(fan.vertex_points(), [0, 1, 2, 0, 2, 3, 0, 3, 4]);
    let comb = top_cap(outlines(&parse("0,0 5,0 5,3 4,3 4,1 3,1 3,3 2,3 2,1 1,1 1,3 0,3")));
    assert_eq!((comb.primitives().len(), area(&comb)), (10, 11.0));
    assert!(rings(&comb).iter().all(|triangle| ring_area(triangle) > 0.0));
}

#[test]
fn a_dent_behind_a_tiny_edge_of_a_boolean_s_result_gets_no_fan() {
    let dented = parse("900,0 904,0 904,4 902.0001,0.5001 901.9999,0.5001 900,1");
    let dented = dissolve(outlines(&dented)).geometry();
    assert!(rings(&top_cap(dented)).iter().all(|triangle| ring_area(triangle) > 0.0));
}

#[test]
fn a_hole_of_no_area_gets_only_walls() {
    let slit = with_column(&parse("0,0 4,0 4,4 0,4; 1,1 2,2 3,3"), "holeOf", [-1, 0]);
    let prism = extrude(slit).geometry();
    assert_eq!((prism.points().len(), prism.primitives().len()), (24 + 12, 12 + 6));
}

#[test]
fn a_hole_that_touches_its_outline_after_a_wide_snap_is_taken() {
    let [plot, notch] =
        ["0,0 40,0 40,40 0,40", "20,-0.0005 30,10 10,10"].map(|it| outlines(&parse(it)));
    let notched = combine(plot, "difference", notch).param("snapDistance", 1).geometry();
    assert_eq!(column::<i32>(&notched, "holeOf"), [-1, 0]);
    assert!((area(&top_cap(notched)) - 1500.0).abs() < 0.1);
}

#[test]
fn a_tangled_outline_still_gets_a_cap() {
    let corner =
        |at: u32| [0, 1].map(|axis| (pcg_kernels::hash::combine(&[at, axis]) % 999) as f32);
    for corners in [5, 12, 30, 400] {
        assert_ne!(top_cap(outlines(&[(0..corners).map(corner).collect()])).primitives().len(), 0);
    }
}

#[test]
fn holes_that_make_no_sense_are_refused() {
    let rings = parse("0,0 4,0 4,2 2,2 2,4 0,4; 1,1 3,1 3,3");
    let stray = extrude(with_column(&rings, "holeOf", [-1, 0])).param("caps", "none");
    assert_refuses(stray, "corner outside");
    assert_refuses(extrude(with_column(&rings, "holeOf", [-1.0_f32, 0.0])), "must be i32");
    assert_refuses(extrude(with_column(&rings, "holeOf", [1, 0])), "a hole itself");
    assert_refuses(extrude(with_column(&rings, "holeOf", [-1, 2])), "index of another");
}
