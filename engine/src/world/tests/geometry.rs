//! Seeds, parents and the cells of a region.

use glam::DVec3;

use super::*;
use crate::world::CellContext;

#[test]
fn seeds_are_flat_hashes_and_negative_coordinates_wrap() {
    let under_global = |level| blueprint([Level::unbounded("all", dots()), level]);
    let seeds = |level: &Level, coord: Coord| {
        let cell = CellContext::new(1234, level, coord, None);
        (cell.level_seed(), cell.seed())
    };
    let squares = under_global(tiles("fine", 10.0, 1.0));
    assert_eq!(seeds(&squares.levels()[0], [0, 0].into()), (1741139686, 1741139686));
    assert_eq!(seeds(&squares.levels()[1], [0, 0].into()), (3230002716, 944907188));
    assert_eq!(seeds(&squares.levels()[1], [-1, 2].into()).1, 878452438);
    let cubes = under_global(Level::xyz("fine", dots(), 10.0).generation_radius(1.0));
    assert_eq!(seeds(&cubes.levels()[1], [-1, 0, 2].into()).1, 785671364);
    let sectors = under_global(Level::open_path("fine", dots(), 10.0, 99.0).generation_radius(1.0));
    assert_eq!(seeds(&sectors.levels()[1], [3].into()).1, 2739402270);
}

#[test]
fn a_parent_holds_its_childs_centre() {
    let cubes = Level::xyz("cubes", dots(), 4.0).generation_radius(1.0);
    let boxed = blueprint([tiles("coarse", 25.0, 1.0), tiles("fine", 10.0, 1.0), cubes]);
    let [coarse, fine, cubes] = boxed.levels() else { panic!() };
    assert_eq!(*fine.parent_of([2, -3].into(), coarse), [1, -1]);
    assert_eq!(*fine.parent_of([1, -4].into(), coarse), [0, -2]);
    assert_eq!(*cubes.parent_of([2, 77, -1].into(), fine), [1, -1]);

    let sectors = |name, size| Level::closed_path(name, dots(), size, 100.0).generation_radius(1.0);
    let track = blueprint([sectors("coarse", 30.0), sectors("fine", 10.0)]);
    let parents = (0..10).map(|k| track.levels()[1].parent_of([k].into(), &track.levels()[0])[0]);
    assert_eq!(parents.collect::<Vec<_>>(), [0, 0, 0, 1, 1, 1, 1, 2, 2, 2]);
}

#[test]
fn a_regions_cells_are_decided_by_their_own_faces() {
    let world = blueprint([tiles("tiny", 0.1, 1.0)]);
    let cells = |[x0, z0, x1, z1]: [f64; 4]| -> Vec<Coord> {
        let level = &world.levels()[0];
        level.cells_in_box(DVec3::new(x0, 0.0, z0), DVec3::new(x1, 0.0, z1)).unwrap().collect()
    };
    // 67.8 / 0.1 is just under 678, yet 67.8 is that cell's low face.
    assert_eq!(cells([67.8, -0.05, 67.85, 0.1]), [[678, -1].into(), [678, 0].into()]);
    assert_eq!(cells([67.75, 0.0, 67.8, 0.1]), [[677, 0].into()]);
    assert_eq!(cells([1.05, 0.0, 1.05, 9.0]), []);
}

#[test]
fn an_arc_runs_through_the_start_line_of_a_loop_only() {
    let sectors = |level: LevelBuilder, start, end| {
        let world = blueprint([level.generation_radius(1.0)]);
        world.levels()[0].cells_in_arc(start, end).unwrap().map(|it| it[0]).collect::<Vec<_>>()
    };
    let closed = Level::closed_path("track", dots(), 10.0, 100.0);
    assert_eq!(sectors(closed.clone(), 85.0, 110.0), [8, 9, 0]);
    assert_eq!(sectors(closed.clone(), -5.0, 10.5), [9, 0, 1]);
    assert_eq!(sectors(closed, 5.0, 1e9).len(), 10);
    assert_eq!(sectors(Level::open_path("road", dots(), 10.0, 100.0), 85.0, 110.0), [8, 9]);
}

#[test]
fn a_point_on_a_shared_face_has_one_owner() {
    let lattice =
        r#""countX": 5, "countY": 1, "countZ": 5, "spacing": [8, 1, 8], "origin": [-16, 0, -16]"#;
    let level = Level::xz("owned", chain(&[("grid:pointGrid", lattice), OWN]), 16.0);
    let level = level.bind("own.boundsMin", Bind::min()).bind("own.boundsMax", Bind::max());
    let mut world = world([level.generation_radius(40.0)]);
    world.update(&at(0.0, 0.0)).unwrap();
    let count = |(_, cooked): (_, crate::Cooked)| cooked.geometry("points").unwrap().points().len();
    assert_eq!(world.cells("owned").unwrap().map(count).sum::<usize>(), 25);
    assert_eq!(count(world.cell("owned", [-1, -1]).unwrap().unwrap()), 4);
    assert_eq!(count(world.cell("owned", [1, 1]).unwrap().unwrap()), 1);
}
