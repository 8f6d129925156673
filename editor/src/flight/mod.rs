//! Flying through a world, without its widgets.

mod pilot;
mod stream;
#[cfg(test)]
mod tests;

use pcg_engine::world::{Blueprint, Level};

pub use pilot::Pilot;
pub use stream::{Resident, Stream};

/// The levels that have something to draw. The others only hand outputs down.
pub fn drawn_levels(blueprint: &Blueprint) -> impl Iterator<Item = &Level> {
    blueprint.levels().iter().filter(|level| level.baked_outputs().next().is_some())
}
