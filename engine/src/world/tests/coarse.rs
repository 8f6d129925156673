//! The warning that positions have grown coarse.

use super::*;
use crate::Warning;

fn grass(density: f64) -> LevelBuilder {
    let scatter = format!(r#""density": {density}, "cellSize": 16"#);
    haloed(&[(SCATTER.0, &scatter), OWN], 0.0)
}

fn ground(spacing: f64) -> LevelBuilder {
    let graph = chain(&[("tile:terrainTile", &format!(r#""spacing": {spacing}"#))]);
    let level = Level::xz("ground", graph, 16.0).generation_radius(12.0);
    level.bind("tile.boundsMin", Bind::min()).bind("tile.boundsMax", Bind::max())
}

fn warnings(level: LevelBuilder, distance: f64) -> Vec<Warning> {
    let mut world = world([level]);
    world.update(&at(0.0, -distance)).unwrap();
    world.take_warnings()
}

#[test]
fn dense_things_warn_once_for_their_level_and_name_the_step() {
    let [warning] = &warnings(grass(8.0), 6e6)[..] else { panic!("not one warning") };
    assert_eq!((warning.code(), warning.level()), ("coarse-positions", Some("rocks")));
    assert!(warning.message().contains("steps of 0.5,") && warning.fix().contains(r#""cell""#));
}

#[test]
fn finer_content_warns_nearer_the_origin() {
    let warns = |level, distance| !warnings(level, distance).is_empty();
    assert!(warns(grass(8.0), 7e4) && !warns(grass(8.0), 3e4) && !warns(grass(0.02), 5e5));
    assert!(warns(ground(0.25), 7e4) && !warns(ground(0.25), 3e4) && !warns(ground(8.0), 5e5));
}

#[test]
fn content_that_stays_at_the_origin_never_warns() {
    let local = chain(&[("dots:pointScatterInBounds", r#""count": 3000"#)]);
    let level = Level::xz("local", local, 16.0).generation_radius(12.0);
    assert_eq!(warnings(level.bind("dots.seed", Bind::cell_seed(1)), 6e6), []);
}
