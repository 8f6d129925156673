//! Pictures of cooked items: a top-down SVG, and a shaded PNG.

pub mod coloring;
pub mod png;
pub mod svg;

use pcg_engine::{Attribute, AttributeType, Geometry, Item};

/// A geometry and its `P`, if that can be drawn.
pub fn drawable(item: &Item) -> Option<(&Geometry, Attribute<'_>)> {
    let geometry = item.as_geometry()?;
    let places = geometry.points().get("P").ok()?;
    (places.ty() != AttributeType::String && places.tuple_size() >= 2).then_some((geometry, places))
}

/// How many marks of each kind.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub points: usize,
    pub primitives: usize,
    pub instances: usize,
}

impl Counts {
    pub fn of(items: &[Item]) -> Self {
        let geometries = || items.iter().filter_map(drawable).map(|(geometry, _)| geometry);
        let batches = items.iter().filter_map(Item::as_instances).flatten();
        Self {
            points: geometries().map(|geometry| geometry.points().len()).sum(),
            primitives: geometries().map(|geometry| geometry.primitives().len()).sum(),
            instances: batches.map(|batch| batch.len()).sum(),
        }
    }
}
