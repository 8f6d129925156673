//! Looking at any one node, even inside a wrapper.

use std::sync::Arc;

use super::{Graph, Kind, Port, Wrapper};
use crate::ceilings::deeper;
use crate::{Error, Result};

impl Graph {
    /// A copy to cook, whose only output is one pin of one node, by default its first. That output is
    /// named `node.pin`.
    ///
    /// `wrapper/inner` names a node in the body of a `subgraph` or a `withNormals`, or of a `forEach`, whose iterations
    /// are then joined. Such a copy cannot be saved.
    pub fn probe(&self, node: &str, pin: Option<&str>) -> Result<Self> {
        let mut probe = self.clone();
        let (port, pin) = probe.lead_out(node, pin)?;
        probe.clear_outputs();
        probe.push_output(&format!("{node}.{pin}"), port)?;
        Ok(probe)
    }

    pub(super) fn clear_outputs(&mut self) {
        self.outputs.clear();
        Arc::make_mut(&mut self.index).outputs.clear();
    }

    /// Makes each wrapper on the way give that pin on all of its outputs, so that the rest of its body
    /// neither cooks nor fails. Returns the port that gives it here, and the pin's name.
    fn lead_out(&mut self, path: &str, pin: Option<&str>) -> Result<(Port, String)> {
        // An id may hold slashes.
        let outer = path.match_indices('/').find_map(|(end, _)| {
            let node = *self.index.nodes.get(&path[..end])?;
            self.nodes[node].payload().map(|_| (node, &path[end + 1..]))
        });
        let Some((place, inner)) = outer.filter(|_| !self.index.nodes.contains_key(path)) else {
            let first = self.nodes[self.node_index(path)?].outputs().first().map(|it| it.name());
            let none = || Error::invalid(format!("node {path:?} has no output pins"));
            let pin = pin.or(first).ok_or_else(none)?;
            return Ok((self.output_port((path, pin))?, pin.to_owned()));
        };
        let node = Arc::make_mut(&mut self.nodes[place]);
        let outcome = match &mut node.kind {
            Kind::Wrapper(Wrapper::Subgraph | Wrapper::ForEach | Wrapper::WithNormals, payload)
                if !payload.outputs.is_empty() =>
            {
                let payload = Arc::make_mut(payload);
                deeper(|| payload.body.lead_out(inner, pin)).map(|(port, pin)| {
                    payload.body.clear_outputs();
                    payload.outputs.iter_mut().for_each(|output| output.port = port);
                    payload.is_probed = true;
                    (Port { node: place, pin: 0 }, pin)
                })
            }
            _ => Err(Error::invalid(
                "only the body of a subgraph, a withNormals or a forEach with outputs can be looked into",
            )),
        };
        outcome.map_err(|error| node.blame(error))
    }
}
