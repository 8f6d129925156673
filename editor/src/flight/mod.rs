//! Flying through a world, without its widgets.

mod pilot;
mod stream;
#[cfg(test)]
mod tests;

use pcg_engine::glam::DVec3;
use pcg_engine::world::{Blueprint, CellMode, Coord, Level};

pub use pilot::Pilot;
pub use stream::{Resident, Stream};

/// The levels that have something to draw. The others only hand outputs down.
pub fn drawn_levels(blueprint: &Blueprint) -> impl Iterator<Item = &Level> {
    blueprint.levels().iter().filter(|level| level.baked_outputs().next().is_some())
}

/// The square or the cube that holds a place, or else the one cell of an unbounded level.
pub fn cell_holding(level: &Level, place: DVec3) -> Coord {
    let [x, y, z] = (place / level.cell_size()).floor().as_i64vec3().to_array();
    match level.mode() {
        CellMode::Xz => [x, z].into(),
        CellMode::Xyz => [x, y, z].into(),
        _ => [0, 0].into(),
    }
}
