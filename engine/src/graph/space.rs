//! What a graph knows of its cell, on a level in cell space.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::geometry::Frame;
use smol_str::SmolStr;

/// It travels with a cell's graph, so that any cook of that graph gives the cell's bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CellSpace {
    /// The frame of the steps that depend on where the cell is.
    pub cell: Frame,
    /// The frame of the others, which all cells share.
    pub shared: Frame,
    /// What the outputs are measured from. An unbounded level's outputs decide that themselves.
    pub origin: Option<DVec3>,
    /// The ids of the nodes that a bind tells where the cell is, in order.
    pub placed: Arc<[SmolStr]>,
}

impl CellSpace {
    /// That of a cook that has no cell, and finds its origin from its data.
    pub fn unbounded() -> Self {
        let shared = Frame { axes: [true; 3], ..Frame::WORLD };
        Self { cell: shared, shared, origin: None, placed: Arc::default() }
    }
}
