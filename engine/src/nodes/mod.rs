//! The node types.
//!
//! A node is one [`declare!`] and one of two traits. A [`Pointwise`] node lowers to the tape, and so
//! gets vector lanes, fusion and the GPU. A [`Kernel`] node sees whole geometries through a
//! [`Context`], and one that [`LooksUp`] can join a pipeline too. Adding one touches its own file and one line of its family's list.

mod attributes;
mod boxes;
mod bricks;
mod context;
mod crowd;
mod declare;
mod filters;
mod ids;
mod lookup;
mod node_type;
mod operator;
mod paths;
mod placing;
mod points;
mod polygons;
mod proximity;
mod reach;
mod sources;
mod surfaces;
#[cfg(test)]
mod tests;
mod topology;
#[cfg(test)]
pub(crate) mod trial;

pub(crate) use crate::lower::PointTopology;
use context::file_fault;
pub(crate) use context::{Context, Outputs, no_geometry, one};
pub(crate) use declare::declare;
pub(crate) use lookup::{LooksUp, Lowered, Sequel};
pub(crate) use node_type::PinSet;
pub use node_type::{Category, NodeType, Pin, PinKind};
pub(crate) use operator::{Either, Fusion, Kernel, Operator, Pointwise, Spawns};
pub(crate) use placing::{Apart, Placing};
pub(crate) use proximity::QUAD_SPAN;
pub(crate) use reach::{PartUse, Reach, Sight, Unbounded, Width};
pub(crate) use sources::inlet;

/// Every built-in node type but the wrappers.
pub(crate) fn built_in() -> impl Iterator<Item = NodeType> {
    let families = [
        sources::TYPES,
        points::TYPES,
        filters::TYPES,
        attributes::TYPES,
        proximity::TYPES,
        ids::TYPES,
        paths::TYPES,
        surfaces::TYPES,
        topology::TYPES,
        polygons::TYPES,
        boxes::TYPES,
        bricks::TYPES,
    ];
    families.into_iter().flatten().map(|node_type| node_type())
}

/// A family's node types.
type Family = &'static [fn() -> NodeType];
