//! Files and other data on levels in cell space.

use glam::DVec3;

use super::space::{FAR, cook, in_cells, places, rows};
use super::{OWN, SCATTER, blueprint, chain, engine, haloed};
use crate::world::{Bind, Blueprint, CellSet, Coord, Level, LevelBuilder, Space};
use crate::{Cooked, Geometry, Graph};

const CELL: [i64; 2] = [375_000, 0];
const DRAWS: [(&str, &str); 3] =
    [("given:dataInput", ""), ("name:assignId", ""), ("shake:jitterPoints", "")];

/// Some points of [`CELL`], and then some `more`.
fn table(more: &[[f64; 3]]) -> Bind {
    let own = (1..9).map(f64::from).map(|it| [FAR + 4.123 + it / 7.0, 0.0, 1.3 * it + 2.0]);
    let points = Geometry::precise_builder(own.chain(more.iter().copied()));
    Bind::items([points.build().unwrap()])
}

fn clipped(nodes: &[(&str, &str)]) -> LevelBuilder {
    let level = Level::xz("cells", chain(&[nodes, &[OWN]].concat()), 16.0);
    in_cells(level.bind("own.boundsMin", Bind::min()).bind("own.boundsMax", Bind::max()))
}

fn plan(nodes: &[(&str, &str)], data: Bind) -> LevelBuilder {
    Level::unbounded("plan", chain(nodes)).space(Space::Cell).bind("given.items", data)
}

fn alone(level: LevelBuilder) -> Cooked {
    let world = blueprint([level]);
    let coord: Coord = world.levels()[0].first_cell();
    cook(&engine(1), &world, coord)
}

fn codes(cooked: &Cooked) -> Vec<&str> {
    cooked.warnings().iter().map(|it| it.code()).collect()
}

#[test]
fn a_rows_id_and_place_depend_on_no_reach_and_on_no_other_row() {
    let found = |above: Option<LevelBuilder>, data: Bind| {
        let levels = above.into_iter().chain([clipped(&DRAWS).bind("given.items", data)]);
        rows(&cook(&engine(1), &blueprint(levels), CELL))
    };
    let wanted = found(None, table(&[]).reach(4.0));
    assert_eq!(wanted.len(), 8);
    for more in [&[][..], &[[FAR + 9000.0, 0.0, 7.0]], &[[0.0; 3]]] {
        assert!(found(None, table(more)) == wanted, "{more:?}");
        let above = plan(&DRAWS[..1], table(more));
        assert!(found(Some(above), Bind::parent("points")) == wanted, "{more:?}");
    }
}

#[test]
#[cfg(feature = "io")]
fn a_wide_file_that_a_node_names_is_fine_in_every_cell() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("wide.csv");
    std::fs::write(&file, "x,z\n0.125,1\n6000010.125,1\n6000010.25,1\n").unwrap();
    let path = format!(r#""path": {:?}"#, file.to_str().unwrap());
    let world = blueprint([clipped(&[("given:dataInput", &path), ("set:setAttribute", "")])]);
    let engine = engine(1);
    let mut cells = CellSet::new(&engine, &world);
    cells.cook([(0, [0, 0].into()), (0, CELL.into())]).unwrap();
    let found = cells.of(&world.levels()[0]).values().flat_map(places).map(|it| it.x);
    assert_eq!(Vec::from_iter(found), [0.125, FAR + 10.125, FAR + 10.25]);
}

#[test]
fn data_that_is_only_a_shape_is_not_snapped() {
    let tiny = || Bind::items([Geometry::slice_builder(&[[1e-5; 3], [3e-5; 3]]).build().unwrap()]);
    let mut level = haloed(&[SCATTER, OWN], 0.0).bind("shape.items", tiny());
    let graph: &mut Graph = &mut level.graph;
    for (id, ty) in [("shape", "dataInput"), ("set", "setAttribute"), ("copies", "copyToPoints")] {
        graph.add_node(id, ty).unwrap();
    }
    graph.connect(("shape", "out"), ("set", "in")).unwrap();
    graph.connect(("set", "out"), ("copies", "source")).unwrap();
    graph.connect(("own", "out"), ("copies", "target")).unwrap();
    graph.add_output("copies", ("copies", "out")).unwrap();
    graph.add_output("tuft", ("set", "out")).unwrap();
    graph.set_asset_output("tuft", true).unwrap();
    let [world, cell] = [Space::World, Space::Cell]
        .map(|space| cook(&engine(1), &blueprint([level.clone().space(space)]), CELL));
    let key = |cooked: &Cooked| cooked.output("tuft").unwrap()[0].content_key();
    assert_eq!(key(&cell), key(&world));
}

#[test]
fn a_tile_that_is_given_can_be_moved_to_its_cell() {
    let corners = [[0.0; 3], [0.3, 1.0, 0.7], [16.0, 0.0, 16.0]];
    let tile = Bind::items([Geometry::precise_builder(corners).build().unwrap()]);
    let nodes = [DRAWS[0], ("set:setAttribute", ""), ("move:transformPoints", "")];
    let level = Level::xz("tiles", chain(&nodes), 16.0).bind("move.translate", Bind::min());
    let cooked = cook(&engine(1), &blueprint([in_cells(level.bind("given.items", tile))]), CELL);
    for (found, wanted) in places(&cooked).into_iter().zip(corners) {
        assert!(found.distance(DVec3::from(wanted) + DVec3::X * FAR) < 1e-4, "{found}");
    }
}

#[test]
fn an_origin_keeps_an_unbounded_levels_rows_as_they_are() {
    let origin = [FAR + 1000.0, 0.0, 500.0];
    let pinned = |more| alone(plan(&DRAWS, table(more)).origin(origin));
    let (before, after) = (pinned(&[]), pinned(&[[FAR + 9000.0, 0.0, -7000.0]]));
    assert_eq!((after.origin(), after.warnings()), (origin, &[][..]));
    assert!(rows(&before) == rows(&after)[..8]);

    let loose = alone(plan(&DRAWS, table(&[])));
    assert_eq!(codes(&loose), ["unpinned-origin"]);
    assert!(loose.warnings()[0].fix().ends_with(r#""origin": [6000128, 0, 0]"#));
    let near = Bind::items([Geometry::precise_builder([[9000.1, 0.0, 0.0]]).build().unwrap()]);
    let near = alone(plan(&DRAWS, near));
    assert_eq!((near.origin(), near.warnings()), ([0.0; 3], &[][..]));

    for level in [clipped(&DRAWS).origin(origin), plan(&DRAWS, table(&[])).origin([f64::NAN; 3])] {
        assert!(Blueprint::new(1, [level]).unwrap_err().to_string().contains(r#""origin""#));
    }
}

#[test]
fn what_is_far_from_an_unbounded_levels_origin_is_warned_of() {
    let wide = |nodes| plan(nodes, table(&[[0.0; 3]])).origin([0.0; 3]);
    let handed_down = |nodes| alone(wide(nodes).bake_outputs([""; 0]));
    assert_eq!(codes(&handed_down(&DRAWS[..2])), ["coarse-offsets"]);
    assert_eq!(codes(&alone(wide(&DRAWS[..1]))), ["coarse-offsets"]);
    assert_eq!(handed_down(&DRAWS[..1]).warnings(), []);

    let mut graph = chain(&[("near:pointList", r#""positions": [5000, 0, 0]"#)]);
    graph.add_node("far", "pointList").unwrap();
    graph.set("far.positions", [FAR, 0.0, FAR]).unwrap();
    graph.add_node("rocks", "spawnInstances").unwrap();
    graph.connect(("far", "out"), ("rocks", "in")).unwrap();
    graph.add_output("rocks", ("rocks", "instances")).unwrap();
    let cooked = alone(Level::unbounded("plan", graph).space(Space::Cell));
    assert_eq!(codes(&cooked), ["coarse-offsets"]);
}

#[test]
fn a_difference_is_no_coarse_place_on_either_axis() {
    for (corner, is_coarse) in [("[6000000, 0, 0]", false), ("[0, 0, 0]", true)] {
        let value = format!(r#""tupleSize": 3, "value": "@P - {corner}""#);
        let level = in_cells(haloed(&[SCATTER, ("set:setAttribute", &value), OWN], 0.0));
        let cooked = cook(&engine(1), &blueprint([level]), CELL);
        assert_eq!(codes(&cooked).contains(&"coarse-place"), is_coarse);
    }
}

#[test]
fn bricks_of_any_pitch_are_laid_far_out_and_refusals_name_places() {
    let cook = |pitch: f64, x: f64| {
        let lattice = format!(r#""pitch": [{pitch}, {pitch}, {pitch}], "origin": [{FAR}, 0, 0]"#);
        let nodes =
            [DRAWS[0], ("pack:packBricks", &*lattice), ("hold:brickConnectivity", &lattice)];
        let boxes = Geometry::precise_builder([[FAR + x, 0.0, 7.0 * pitch]]).standard_attributes();
        let boxes = boxes.attribute(crate::Domain::Point, "boundsMax", [[5.0 * pitch as f32; 3]]);
        let level = clipped(&nodes).bind("given.items", Bind::items([boxes.build().unwrap()]));
        let (engine, world) = (engine(1), blueprint([level]));
        CellSet::new(&engine, &world).cook([(0, CELL.into())]).map(drop)
    };
    for pitch in [0.8, 0.3, 0.2] {
        cook(pitch, 3.0 * pitch).unwrap();
    }
    let error = cook(0.8, 0.5).unwrap_err().to_string();
    assert!(error.contains("x = 6000000.5,") && error.contains("(6000000)"), "{error}");
}

#[test]
fn a_road_that_is_too_narrow_for_the_grid_is_told_the_least_width() {
    let nodes = [DRAWS[0], ("line:pointsToPath", ""), ("road:roadSurface", r#""width": 0.001"#)];
    let world = blueprint([clipped(&nodes).bind("given.items", table(&[]))]);
    let error = CellSet::new(&engine(1), &world).cook([(0, CELL.into())]).unwrap_err().to_string();
    assert!(error.contains("needs one of 0.01") && !error.contains("from the origin"), "{error}");
}
