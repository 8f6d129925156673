//! What a graph knows of its cell, on a level in cell space.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::geometry::Frame;
use smol_str::SmolStr;

use super::{Graph, Kind, Node, Port};
use crate::ceilings::deeper;
use crate::nodes::Apart;

/// It travels with a cell's graph, so that any cook of that graph gives the cell's bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CellSpace {
    /// The frame of the steps that depend on where the cell is, or on data that lies in the world.
    pub cell: Frame,
    /// The frame of the others, which all cells share.
    pub shared: Frame,
    /// What the outputs are measured from. Without one, they decide that themselves.
    pub origin: Option<DVec3>,
    /// The ids of the nodes at which those steps begin, in order.
    pub placed: Arc<[SmolStr]>,
}

impl CellSpace {
    /// That of a cook that has no cell, and finds its origin from its data.
    pub fn unbounded() -> Self {
        let shared = Frame { axes: [true; 3], ..Frame::WORLD };
        Self { cell: shared, shared, origin: None, placed: Arc::default() }
    }
}

impl Graph {
    /// The nodes that bring in data which lies in the world, given those that items are `bound` to. Data
    /// that only ends up as a shape to copy, or as an asset's mesh, does not.
    pub(crate) fn bringing_places(&self, bound: &[usize]) -> Vec<usize> {
        let outputs = self.outputs.iter().filter(|output| !output.is_asset);
        self.bringing_places_to(outputs.map(|output| output.port), bound)
    }

    fn bringing_places_to(&self, ends: impl Iterator<Item = Port>, bound: &[usize]) -> Vec<usize> {
        let mut sources = vec![Vec::new(); self.nodes.len()];
        self.connections.iter().for_each(|it| sources[it.to.node].push(it));
        let (mut waiting, mut found) = (Vec::from_iter(ends.map(|port| port.node)), Vec::new());
        let mut is_seen = vec![false; self.nodes.len()];
        while let Some(index) = waiting.pop() {
            if std::mem::replace(&mut is_seen[index], true) {
                continue;
            }
            let node = &self.nodes[index];
            found.extend((bound.contains(&index) || node.brings_places()).then_some(index));
            let shape = node.prototype_pin();
            let places = sources[index].iter().filter(|it| Some(it.to.pin) != shape);
            waiting.extend(places.map(|it| it.from.node));
        }
        found
    }
}

impl Node {
    fn brings_places(&self) -> bool {
        match &self.kind {
            Kind::Wrapper(_, payload) => {
                let ends = payload.outputs.iter().map(|it| it.port);
                !deeper(|| payload.body.bringing_places_to(ends, &[])).is_empty()
            }
            _ if self.is_inlet() => self.holds_items() || self.path() != Some(""),
            _ => self.is_data_input(),
        }
    }

    fn prototype_pin(&self) -> Option<usize> {
        let Kind::Standard(node_type) = &self.kind else { return None };
        let apart = node_type.operator(&self.values).placing().apart;
        let (name, _) = apart.filter(|it| it.1 == Apart::Prototype)?;
        self.inputs().iter().position(|pin| pin.name() == name)
    }
}
