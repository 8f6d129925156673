use super::*;

/// A 1 by 3 rectangle that faces +Y.
const PLOT: [[f32; 3]; 4] = [[0.0; 3], [0.0, 0.0, 3.0], [1.0, 0.0, 3.0], [1.0, 0.0, 0.0]];

fn extrude(outline: &[[f32; 3]]) -> Trial {
    Trial::of("extrudePolygon").input("in", path(outline, true).build().unwrap())
}

#[test]
fn a_prism_faces_outward_whichever_way_it_winds_and_travels() {
    for outline in [PLOT, [3, 2, 1, 0].map(|corner| PLOT[corner])] {
        for (direction, distance) in [("+y", 2), ("+y", -2), ("polygonNormal", 2), ("vector", 2)] {
            let prism = extrude(&outline)
                .param("direction", direction)
                .param("vector", [0.0, -7.0, 0.0])
                .param("distance", distance)
                .geometry();
            assert_eq!(volume(&prism), 6.0, "{direction} by {distance}");
            assert_normals_follow_windings(&prism);
        }
    }
}

#[test]
fn walls_run_u_round_the_perimeter_and_caps_fit_the_outline() {
    let uvs = values::<[f32; 2]>(&extrude(&PLOT).geometry(), "uv");
    let wall = |from, to| [[from, 0.0], [to, 0.0], [from, 1.0], [to, 1.0]];
    let walls = [wall(0.0, 0.375), wall(0.375, 0.5), wall(0.5, 0.875), wall(0.875, 1.0)];
    assert_eq!(uvs[..16], walls.concat());
    assert_eq!(uvs[16..20], uvs[20..]);
    for (&uv, corner) in uvs[16..].iter().zip([[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]) {
        assert!(Vec2::from(uv).abs_diff_eq(corner.into(), 1e-6), "{uv:?}");
    }
}

#[test]
fn each_cap_can_be_made_alone_and_a_sloping_top_has_its_own_normal() {
    let cap = |caps| {
        let trial = extrude(&PLOT).param("sides", false).param("caps", caps);
        trial.field("distance", "1 + component(position(), 0)").geometry()
    };
    let (bottom, top) = (cap("bottom"), cap("top"));
    assert_eq!(values::<[f32; 3]>(&bottom, "P"), PLOT);
    assert_eq!(bottom.vertex_points(), [0, 2, 1, 0, 3, 2]);
    assert_eq!(top.vertex_points(), [0, 1, 2, 0, 2, 3]);
    let slope = Vec3::new(-1.0, 1.0, 0.0).normalize();
    assert!(values::<Vec3>(&top, "normal").iter().all(|normal| normal.abs_diff_eq(slope, 1e-6)));
}

#[test]
fn a_wall_of_no_width_borrows_the_normal_before_it() {
    let prism = extrude(&[0, 0, 1, 2, 2, 3].map(|corner| PLOT[corner])).param("caps", "none");
    let expected = [Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Z, Vec3::X, Vec3::NEG_Z];
    assert_eq!(values::<Vec3>(&prism.geometry(), "normal"), expected.map(|n| [n; 4]).concat());
    let collapsed = values::<Vec3>(&extrude(&[[1.0; 3]; 3]).geometry(), "normal");
    assert!(collapsed.iter().all(|normal| normal.is_normalized()));
}

#[test]
fn outlines_that_cannot_be_raised_are_refused() {
    let open = Trial::of("extrudePolygon").input("in", path(&PLOT, false).build().unwrap());
    assert_refuses(open, "open polyline");
    assert_refuses(extrude(&PLOT[..2]), "2 corners");
    assert_refuses(extrude(&PLOT).param("sides", false).param("caps", "none"), "nothing to make");
    assert_refuses(
        extrude(&PLOT).param("direction", "vector").param("vector", [0.0; 3]),
        "no length",
    );
    assert_refuses(extrude(&[[1.0; 3]; 3]).param("direction", "polygonNormal"), "no area");
}
