//! Hand edits across cells.

use glam::Vec3;

use super::*;
use crate::{Domain, Geometry, Id, Item, Warning};

/// An op, an id, and x and z.
type Row = (&'static str, Id, [f32; 2]);

const NOWHERE: [f32; 2] = [f32::NAN; 2];

fn graph(rows: &[Row]) -> Graph {
    let size = ("size:setAttribute", r#""value": {"fn": "randomField"}"#);
    let edit = ("edit:applyEdits", r#""inheritDistance": 3"#);
    let mut graph = chain(&[SCATTER, ("name:assignId", ""), size, edit]);
    let table = Geometry::builder(rows.iter().map(|&(.., [x, z])| Vec3::new(x, f32::NAN, z)))
        .text_attribute(Domain::Point, "op", rows.iter().map(|row| row.0))
        .text_attribute(Domain::Point, "id", rows.iter().map(|row| row.1.to_string()));
    graph.add_node("table", "dataInput").unwrap();
    graph.set("table.items", Item::from(table.build().unwrap())).unwrap();
    graph.connect(("table", "out"), ("edit", "edits")).unwrap();
    graph
}

fn unclipped(graph: Graph) -> LevelBuilder {
    Level::xz("trees", graph, 16.0)
        .generation_radius(12.0)
        .halo(3.0)
        .bind("scatter.boundsMin", Bind::halo_min())
        .bind("scatter.boundsMax", Bind::halo_max())
}

fn level(graph: Graph) -> LevelBuilder {
    unclipped(graph).bind("edit.boundsMin", Bind::min()).bind("edit.boundsMax", Bind::max())
}

/// The four cells around (16, 16): their things, and their warnings.
fn cooked(rows: &[Row]) -> (Vec<(Id, Vec3, f32)>, Vec<String>) {
    let mut world = world([level(graph(rows))]);
    world.update(&at(16.0, 16.0)).unwrap();
    let (mut things, mut warnings) = (Vec::new(), Vec::new());
    for (_, cooked) in world.cells("trees").unwrap() {
        let points = cooked.geometry("points").unwrap().points();
        let values = points.iter("P").unwrap().zip(points.iter("value").unwrap());
        things.extend(points.ids().unwrap().zip(values).map(|(id, (at, size))| (id, at, size)));
        warnings.extend(cooked.warnings().iter().map(Warning::to_string));
    }
    (things, warnings)
}

/// The thing nearest to a place.
fn near(x: f32, z: f32) -> (Id, Vec3, f32) {
    let distance = |at: Vec3| at.distance(Vec3::new(x, 0.0, z));
    cooked(&[]).0.into_iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).unwrap()
}

/// Only the last two match nothing.
fn removals() -> [Row; 4] {
    let [(placed, at, _), (unplaced, ..)] = [near(15.0, 15.0), near(30.0, 3.0)];
    [(placed, [at.x, at.z]), (unplaced, NOWHERE), (1.into(), [17.0, 15.0]), (2.into(), NOWHERE)]
        .map(|(id, at)| ("remove", id, at))
}

#[test]
fn a_moved_thing_is_in_one_cell_and_keeps_its_attributes_within_reach() {
    let [(close, from, size), (far, ..)] = [near(15.0, 8.0), near(2.0, 2.0)];
    let across = Vec3::new(if from.x < 16.0 { 16.0 } else { 15.5 }, 0.0, from.z);
    let (things, warnings) =
        cooked(&[("move", close, [across.x, across.z]), ("move", far, [30.0; 2])]);
    let with =
        |id| things.iter().filter(|it| it.0 == id).map(|it| (it.1, it.2)).collect::<Vec<_>>();
    assert_eq!(with(close), [(across, size)]);
    assert_eq!(with(far), [(Vec3::new(30.0, 0.0, 30.0), 0.0)]);
    assert!(warnings.len() == 1 && warnings[0].ends_with("[distant-move]"), "{warnings:?}");
}

#[test]
fn only_the_cell_that_owns_a_rows_position_says_that_it_matches_nothing() {
    let (_, warnings) = cooked(&removals());
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(warning.contains("row 3 (id_0000000000000001) matches nothing;"), "{warning}");
}

#[test]
fn the_analysis_wants_a_bound_box_and_a_bounded_inheritance() {
    let warnings = |level| {
        Vec::from_iter(
            blueprint([level]).seams().remove(0).warnings.iter().map(ToString::to_string),
        )
    };
    assert_eq!(warnings(level(graph(&[]))), [""; 0]);
    assert_eq!(blueprint([level(graph(&[]))]).seams()[0].reaches[0].1, Some(3.0));
    assert!(warnings(unclipped(graph(&[])))[0].contains("every cell all the moved and added"));
    let haloed = unclipped(graph(&[])).bind("edit.boundsMin", Bind::halo_min());
    assert!(
        warnings(haloed.bind("edit.boundsMax", Bind::halo_max()))[0]
            .contains("other cells have too")
    );

    let mut endless = graph(&[]);
    endless.set("edit.inheritDistance", 1e30).unwrap();
    assert!(warnings(level(endless))[0].contains("inheritDistance is without limit"));
}

#[cfg(feature = "io")]
#[test]
fn a_bake_judges_rows_over_all_its_cells_unless_it_skips_some() {
    use crate::bake::{Bake, Region};

    let mut rows = removals().to_vec();
    // One is not where its row says, and one is outside the region.
    rows.extend([("remove", near(3.0, 30.0).0, [30.0; 2]), ("remove", 3.into(), [99.0; 2])]);
    let (world, folder) = (blueprint([level(graph(&rows))]), tempfile::tempdir().unwrap());
    let bake = |side: f64| Bake::new(&world, Region::xz([0.0; 2], [side; 2]).unwrap());
    let report = bake(32.0).run(&engine(2), &folder).unwrap();
    let [warning] = report.warnings() else { panic!("{:?}", report.warnings()) };
    let named =
        "rows 3 (id_0000000000000001), 4 (id_0000000000000002) match nothing in the baked region";
    assert!(warning.message().contains(named), "{warning}");
    assert_eq!(bake(32.0).check(&engine(1)).unwrap(), report.warnings());
    assert!(
        bake(32.0)
            .deny_warnings(true)
            .run(&engine(2), &folder)
            .unwrap_err()
            .to_string()
            .contains(named)
    );
    assert_eq!(bake(48.0).run(&engine(2), &folder).unwrap().warnings(), []);
}
