//! Taking connections, outputs and nodes out of a graph.

use std::sync::Arc;

use super::wiring::Wiring;
use super::{Connection, Graph, NodePin};
use crate::{Error, ParamSchema, Result};

impl Graph {
    /// Removes the first connection from an output to an input, and says whether there was one.
    pub fn disconnect(&mut self, from: NodePin, to: NodePin) -> Result<bool> {
        let connection = Connection { from: self.output_port(from)?, to: self.input_port(to)? };
        let Some(place) = self.connections.iter().position(|it| *it == connection) else {
            return Ok(false);
        };
        self.connections.remove(place);
        Arc::make_mut(&mut self.index).wiring = Wiring::of(&self.connections);
        self.edits += 1;
        Ok(true)
    }

    /// Removes a declared output. Its node stays.
    pub fn remove_output(&mut self, name: &str) -> Result<()> {
        if !Arc::make_mut(&mut self.index).outputs.remove(name) {
            return Err(Error::unknown("output", name, self.outputs.iter().map(|it| &it.name)));
        }
        self.outputs.retain(|output| output.name != name);
        self.edits += 1;
        Ok(())
    }

    /// Removes a node, with its connections and the outputs that are declared on it.
    ///
    /// Graph params lose it as a target. One that then has none, and that fields could not read
    /// either, goes too.
    pub fn remove_node(&mut self, id: &str) -> Result<()> {
        let place = self.node_index(id)?;
        let mut edited = self.clone();
        edited.release_targets(place)?;
        *self = edited;

        let close_gap = |node: &mut usize| {
            let stays = *node != place;
            *node -= usize::from(*node > place);
            stays
        };
        let removed = self.nodes.remove(place);
        self.connections
            .retain_mut(|it| close_gap(&mut it.from.node) && close_gap(&mut it.to.node));
        self.outputs.retain_mut(|output| close_gap(&mut output.port.node));
        for param in Arc::make_mut(&mut self.params).values_mut() {
            param.targets.retain_mut(|slot| close_gap(&mut slot.node));
        }
        let index = Arc::make_mut(&mut self.index);
        index.nodes.retain(|_, node| close_gap(node));
        index.outputs = self.outputs.iter().map(|output| output.name.clone()).collect();
        index.wiring = Wiring::of(&self.connections);
        index.expanded -= removed.expanded();
        self.edits += 1;
        Ok(())
    }

    /// Gives each graph param that drives a node the schema that it would load with if it did not.
    fn release_targets(&mut self, node: usize) -> Result<()> {
        for place in (0..self.params.len()).rev() {
            let (param, value) = (&self.params[place], &self.param_values[place]);
            let others: Vec<_> =
                param.targets.iter().copied().filter(|it| it.node != node).collect();
            if others.len() == param.targets.len() {
                continue;
            }
            let ParamSchema { name, description, .. } = param.schema.clone();
            let merged = self.merged_schema(&name, &others, param.bounds)?;
            match merged
                .map_or_else(|| ParamSchema::shaped_like(&name, value.clone(), param.bounds), Ok)
            {
                Ok(schema) => {
                    Arc::make_mut(&mut self.params)[place].schema =
                        ParamSchema { description, ..schema };
                }
                Err(_) if self.slots().any(|(_, held)| held.reads(&name)) => {
                    let why = format!(
                        "it is the last target of graph param {name:?}, which a field reads"
                    );
                    return Err(self.nodes[node].blame(Error::invalid(why)));
                }
                Err(_) => {
                    Arc::make_mut(&mut self.params).shift_remove_index(place);
                    Arc::make_mut(&mut self.param_values).remove(place);
                }
            }
        }
        Ok(())
    }
}
