//! What a node needs in order to work in cell space.
//!
//! There a kernel sees offsets in `P`, and subtracts [`Exec::origin`](pcg_kernels::Exec::origin) from
//! any param that is a place. A tape sees places of the world.

use glam::DVec3;

use crate::data::Corners;

/// How a node treats places. By default its result moves with its input, and no param is a place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placing<'a> {
    /// The input that decides its frame. It is the first unless this says.
    pub main: Option<&'static str>,
    /// An input that stays out of that frame.
    pub apart: Option<(&'static str, Apart)>,
    /// The box that it fills when it has no input.
    pub extent: Option<Corners>,
    /// It stores in `P` a place that it works out on the tape.
    pub moves_points: bool,
    /// Its outputs keep the origins that they come with.
    pub passes: bool,
    /// The params that may name `P`. Any other attribute name would take an offset for a place.
    pub naming_position: &'static [&'static str],
    /// An attribute other than `P` that it writes a place to.
    pub stores_place: Option<&'a str>,
    /// What it adds to that place. It is not finite on an axis that it does not store.
    pub place_shift: DVec3,
    /// It is the host's, and has not said that it knows of origins.
    pub needs_world: bool,
}

/// Why an input has a frame of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Apart {
    /// Its positions are a shape around the world's origin.
    Prototype,
    /// Its positions are only compared with each other.
    Measured,
}

impl<'a> Placing<'a> {
    /// A length of more than this was probably given as a place of the world.
    pub const FAR: f64 = 16384.0;

    pub fn filling(low: DVec3, high: DVec3) -> Self {
        Self { extent: Some([low, high]), ..Self::default() }
    }

    pub fn moving() -> Self {
        Self { moves_points: true, ..Self::default() }
    }

    pub fn naming(params: &'static [&'static str]) -> Self {
        Self { naming_position: params, ..Self::default() }
    }

    /// Notes the first of the copies, each a name and its new name, that takes `P` to another attribute.
    pub fn copying(self, copies: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let stores = |&(from, to): &(&str, &str)| from == "P" && !["", "P"].contains(&to);
        Self { stores_place: copies.into_iter().find(stores).map(|(_, to)| to), ..self }
    }
}
