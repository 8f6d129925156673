use glam::Vec3;
use pcg_kernels::hash::{combine, unit, wrap};

use super::{assert_refused, values, xs};
use crate::nodes::trial::Trial;

#[test]
fn a_grid_runs_along_x_then_y_then_z() {
    let counts = Trial::of("pointGrid").param("countX", 3).param("countY", 2).param("countZ", 2);
    let grid =
        counts.param("spacing", [1.0, -2.0, 4.0]).param("origin", [10.0, 0.0, 0.0]).geometry();
    let positions = values::<[f32; 3]>(&grid, "P");
    assert_eq!(
        [2, 3, 6, 11].map(|i| positions[i]),
        [[12.0, 0.0, 0.0], [10.0, -2.0, 0.0], [10.0, 0.0, 4.0], [12.0, -2.0, 4.0]]
    );
    assert_eq!(values::<u32>(&grid, "seed")[11], combine(&[Trial::node_seed(), 11]));
    assert_refused(
        Trial::of("pointGrid").param("countX", 1e300).param("countZ", 1e300),
        "--max-elements",
    );
}

#[test]
fn a_line_spans_or_steps() {
    let line = || Trial::of("pointLine").param("count", 4).param("end", [12.0, 0.0, 0.0]);
    assert_eq!(xs(&line().geometry()), [0.0, 4.0, 8.0, 12.0]);
    assert_eq!(xs(&line().param("includeEnd", false).geometry()), [0.0, 3.0, 6.0, 9.0]);
    assert_eq!(xs(&line().param("count", 1).geometry()), [0.0]);
    let stepping = || line().param("mode", "spacing");
    assert_eq!(xs(&stepping().param("spacing", 0.5).geometry()), [0.0, 0.5, 1.0, 1.5]);
    assert_refused(stepping().param("spacing", 0), "above 0");
    assert_refused(stepping().param("end", Vec3::ZERO), "direction");
    assert_refused(stepping().param("includeEnd", false), "includeEnd");
}

fn world(mode: &str, density: f64, low: Vec3, high: Vec3) -> Trial {
    let scatter =
        Trial::of("pointScatterInWorld").param("latticeMode", mode).param("density", density);
    scatter
        .param("cellSize", 2)
        .param("height", 0.1)
        .param("seed", 9)
        .param("boundsMin", low)
        .param("boundsMax", high)
}

#[test]
fn a_world_scatter_is_its_cells_candidates_that_fall_in_the_window() {
    let (low, high) = (Vec3::new(-7.3, -3.0, 1.0), Vec3::new(5.0, 2.5, 9.1));
    for (mode, density) in [("xz", 0.1), ("xz", 0.75), ("xz", 1.3), ("xyz", 0.3), ("xyz", 0.0)] {
        let (dimensions, planar) = if mode == "xz" { (2, true) } else { (3, false) };
        let expected: f64 = density * f64::from(1 << dimensions);
        let mut points = Vec::new();
        let layers = if planar { 0..1 } else { -6..6 };
        for cell in (-6..6).flat_map(|z| {
            layers.clone().flat_map(move |y| (-6..6).map(move |x| [x, y, z].map(f64::from)))
        }) {
            let hash =
                combine(&[combine(&[9, dimensions]), wrap(cell[0]), wrap(cell[1]), wrap(cell[2])]);
            for candidate in
                0..expected as u32 + u32::from(unit(combine(&[hash, 0])) < expected.fract())
            {
                let axis = |k: usize| {
                    ((cell[k] + unit(combine(&[hash, candidate, k as u32]))) * 2.0) as f32
                };
                let position = Vec3::new(axis(0), if planar { 0.1 } else { axis(1) }, axis(2));
                if position.cmpge(low).all() && position.cmplt(high).all() {
                    points.push((position, combine(&[hash, candidate, 3])));
                }
            }
        }
        let cloud = world(mode, density, low, high).geometry();
        let found: Vec<_> =
            values::<Vec3>(&cloud, "P").into_iter().zip(values::<u32>(&cloud, "seed")).collect();
        assert_eq!(found, points, "{mode} {density}");
        assert_eq!(points.is_empty(), density == 0.0);
    }
}

#[test]
fn a_world_scatter_needs_a_finite_window_on_its_live_axes() {
    let (low, high) = (Vec3::new(0.0, f32::NEG_INFINITY, 0.0), Vec3::splat(4.0));
    assert_eq!(world("xz", 1.0, low, high).geometry().points().len(), 16);
    assert_eq!(world("xz", 1.0, high, -high).geometry().points().len(), 0);
    assert_refused(world("xyz", 1.0, low, high), "must be finite");
    assert_refused(world("xz", 1.0, low, high).param("cellSize", 0), "cellSize");
    assert_refused(world("xz", 0.0, low, high * 1e30), "lattice cells");
    assert_refused(world("xz", 1e12, low, high), "candidate points");
}
