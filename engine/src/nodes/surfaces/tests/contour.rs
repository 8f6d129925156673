use super::*;

fn ball(cell_size: f64) -> Trial {
    Trial::of("meshFromField").field("field", "length(position()) - 5").param("cellSize", cell_size)
}

#[test]
fn a_distance_field_gives_a_closed_ball_with_outward_normals() {
    // Nodes such as (3, 4, 0) lie on the surface, so some triangles collapse and are dropped.
    let mesh = ball(0.25).geometry();
    assert_eq!(names(&mesh, Domain::Point), ["P", "normal"]);
    assert!((volume(&mesh) / 523.6 - 1.0).abs() < 0.003, "{}", volume(&mesh));
    for (at, normal) in values::<Vec3>(&mesh, "P").into_iter().zip(values::<Vec3>(&mesh, "normal"))
    {
        assert!((at.length() - 5.0).abs() < 0.01 && normal.abs_diff_eq(at / 5.0, 0.01), "{at}");
    }
    assert!(triangles(&mesh, "P").iter().all(|[a, b, c]| a != b && b != c && a != c));
    assert_normals_follow_windings(&mesh);
}

#[test]
fn inside_above_turns_the_surface_over() {
    let mesh = ball(1.0).param("isoValue", -2.1).param("inside", "above").geometry();
    assert!((-102.2..-93.0).contains(&volume(&mesh)), "{}", volume(&mesh));
    assert_normals_follow_windings(&mesh);
}

#[test]
fn boxes_that_meet_on_the_lattice_share_out_the_triangles() {
    let rough = || ball(1.0).field("field", "length(position()) - 5 + randomField()");
    let low = triangles(&rough().param("boundsMax", [8.0, 8.0, -1.0]).geometry(), "normal");
    let high = triangles(&rough().param("boundsMin", [-8.0, -8.0, -1.0]).geometry(), "normal");
    assert!(!low.is_empty() && !high.is_empty());
    assert_eq!([low, high].concat(), triangles(&rough().geometry(), "normal"));
}

#[test]
fn where_the_gradient_vanishes_triangles_take_their_own_normal() {
    let mesh = ball(1.0).field("field", "mod(component(position(), 0), 2) - 0.5").geometry();
    assert!(values::<Vec3>(&mesh, "normal").iter().all(|normal| normal.abs() == Vec3::X));
    assert_eq!(mesh.primitives().len(), 8 * 16 * 16 * 16);
}

#[test]
fn a_plain_field_or_a_flat_box_gives_the_columns_and_no_triangle() {
    for trial in [Trial::of("meshFromField"), ball(1.0).param("boundsMax", [8.0, -8.0, 8.0])] {
        let mesh = trial.geometry();
        assert_eq!(names(&mesh, Domain::Point), ["P", "normal"]);
        assert_eq!(names(&mesh, Domain::Primitive), ["primtype"]);
        assert!(mesh.points().is_empty());
    }
}

#[test]
fn fields_that_see_the_lattice_and_unusable_cells_are_refused() {
    let empty = |field| ball(1.0).param("boundsMax", [-8.0; 3]).field("field", field);
    assert_refuses(empty("1 + index()"), "`index`");
    assert_refuses(empty("fraction()"), "`fraction`");
    assert_refuses(empty("attribute('density')"), "`attribute`");
    assert_refuses(ball(0.0), "above 0");
    assert_refuses(ball(1e-3), "over the limit");
    assert_refuses(ball(5e-324).param("boundsMin", [1.0; 3]), "over the limit");
    assert_refuses(ball(1.0).field("field", "1 / (component(position(), 0) - 9)"), "\"field\"");
}
