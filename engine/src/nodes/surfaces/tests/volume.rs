use super::*;

#[test]
fn cells_fill_the_box_with_x_fastest_and_a_flat_axis_has_one() {
    let grid = Trial::of("volumeSample").param("boundsMax", [2.5, -4.0, 2.0]).geometry();
    let expected = [[0.625, 0.0, 0.5], [1.875, 0.0, 0.5], [0.625, 0.0, 1.5], [1.875, 0.0, 1.5]];
    assert_eq!(values::<[f32; 3]>(&grid, "P"), expected);
    let tenths =
        Trial::of("volumeSample").param("boundsMax", [0.3, 0.0, 0.0]).param("cellSize", 0.1);
    assert_eq!(tenths.geometry().points().len(), 3);
}

#[test]
fn jitter_stays_in_the_cell_and_a_field_is_clamped() {
    let grid = || Trial::of("volumeSample").param("boundsMax", [30.0; 3]);
    let centres = values::<Vec3>(&grid().geometry(), "P");
    let full = values::<Vec3>(&grid().param("jitter", 1).geometry(), "P");
    let strays = centres.iter().zip(&full).map(|(&centre, &at)| (at - centre).abs().max_element());
    assert!((0.499..=0.5).contains(&strays.fold(0.0, f32::max)));
    let split = grid().field("jitter", "(component(position(), 0) - 15) * 10").geometry();
    for ((at, centre), full) in values::<Vec3>(&split, "P").into_iter().zip(centres).zip(full) {
        assert_eq!(at, if centre.x < 15.0 { centre } else { full });
    }
}

#[test]
fn an_input_gives_the_bounds_of_its_finite_points() {
    let around = |points: &[Vec3]| {
        Trial::of("volumeSample").input("in", Geometry::builder(points.to_vec()).build().unwrap())
    };
    let odd = Vec3::new(90.0, f32::NAN, 0.0);
    let grid = around(&[Vec3::splat(4.0), odd, Vec3::splat(3.0)]).geometry();
    assert_eq!(values::<Vec3>(&grid, "P"), [Vec3::splat(3.5)]);
    assert_refuses(around(&[odd]), "no point with a finite position");
}

#[test]
fn a_cell_size_of_nothing_or_next_to_it_is_refused() {
    assert_refuses(Trial::of("volumeSample").param("cellSize", 0), "above 0");
    assert_refuses(Trial::of("volumeSample").param("cellSize", 1e-300), "over the limit");
}
