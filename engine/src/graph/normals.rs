//! What a `withNormals` has that a `subgraph` does not.

use std::sync::Arc;

use super::{ExposedPin, Graph, Kind, Node, Payload, Wrapper};
use crate::{Error, Param, Result};

impl Graph {
    /// Turns a `subgraph` node into a `withNormals` of the same body, values and wires.
    pub fn derive_normals(&mut self, id: &str) -> Result<()> {
        let place = self.node_index(id)?;
        let mut node = Node::clone(&self.nodes[place]);
        let payload = match &node.kind {
            Kind::Wrapper(Wrapper::Subgraph, payload) => payload.with_normals(),
            _ => Err(Error::invalid("only a subgraph can become a withNormals")),
        };
        let payload = payload.map_err(|error| node.blame(error))?;
        node.values.extend(Wrapper::WithNormals.own_params().into_iter().map(|it| it.default));
        node.kind = Kind::Wrapper(Wrapper::WithNormals, Arc::new(payload));
        self.nodes[place] = Arc::new(node);
        self.edits += 1;
        Ok(())
    }
}

impl Node {
    /// The own param of a `withNormals`.
    pub fn normal_step(&self) -> f64 {
        let Some(Param::Number(step)) = self.values.last() else {
            unreachable!("a withNormals ends with its own param")
        };
        *step
    }
}

fn named_or_first(pins: &[ExposedPin], name: &str) -> usize {
    pins.iter().position(|pin| pin.name == name).unwrap_or(0)
}

impl Payload {
    /// The input whose points the body moves.
    pub(super) fn surface_input(&self) -> usize {
        named_or_first(&self.inputs, "in")
    }

    /// The output that gets their normals.
    pub fn surface_output(&self) -> usize {
        named_or_first(&self.outputs, "out")
    }

    /// A subgraph's payload as that of a `withNormals`.
    pub(super) fn with_normals(&self) -> Result<Self> {
        let mut payload =
            Self { wrapper: Wrapper::WithNormals, params: <_>::default(), ..self.clone() };
        payload.wrapper.check_pins(&self.inputs, &self.outputs)?;
        self.params.keys().try_for_each(|name| payload.admit_param(name))?;
        payload.params.clone_from(&self.params);
        payload.schemas.extend(payload.wrapper.own_params());
        Ok(payload)
    }
}
