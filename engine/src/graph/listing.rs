//! Every address of a graph, for tools that show its knobs.

use rustc_hash::FxHashMap;

use super::{Graph, Slot};
use crate::{Field, Param, ParamSchema, ParamType};

/// A value that [`Graph::set`] can name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Address {
    /// The address itself.
    pub key: String,
    /// What it names.
    pub scope: Scope,
    /// What it accepts.
    pub schema: ParamSchema,
    /// What it holds.
    pub value: Param,
    /// Whether the author meant it to be turned: a graph param, an exposed param or an inline value.
    pub exposed: bool,
}

/// What an [`Address`] names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// A graph param.
    #[non_exhaustive]
    Graph {
        /// Its name, without the `$`.
        name: String,
        /// The node id and param of each slot that it writes.
        targets: Vec<(String, String)>,
        /// The address of each target, and then of each slot whose field reads it.
        readers: Vec<String>,
        /// The number of its targets and of the references to it.
        readings: usize,
    },
    /// A node's param.
    #[non_exhaustive]
    Node {
        /// The node's id.
        node: String,
        /// The param's name.
        param: String,
        /// The name of the graph param that writes it, if one does.
        driver: Option<String>,
    },
    /// An inline value of the field in a node's param.
    #[non_exhaustive]
    Inline {
        /// The node's id.
        node: String,
        /// The param's name.
        param: String,
        /// The value's name.
        name: String,
    },
}

impl Graph {
    /// The graph params, then each node's params, each followed by its inline values.
    ///
    /// It leaves out `seed`, params that hold items, and inline tuples that are not 3 or 4 wide.
    pub fn addresses(&self) -> Vec<Address> {
        let mut addresses = self.graph_param_addresses();
        let driven = self
            .params
            .iter()
            .flat_map(|(name, it)| it.targets.iter().map(move |&slot| (slot, name)));
        let drivers: FxHashMap<Slot, _> = driven.collect();
        for (slot, value) in self.slots() {
            let ((node, param), key) = (self.names_of(slot), self.address_of(slot));
            let driver = drivers.get(&slot).map(ToString::to_string);
            addresses.push(Address {
                key: key.clone(),
                scope: Scope::Node { node: node.clone(), param: param.clone(), driver },
                schema: self.schema_at(slot).clone(),
                value: value.clone(),
                exposed: self.nodes[slot.node]
                    .payload()
                    .is_some_and(|it| slot.param < it.params.len()),
            });
            for (name, (reference, value)) in
                value.field().map(Field::inline_values).unwrap_or_default()
            {
                let Ok(schema) = ParamSchema::shaped_like(name, value.clone(), reference.bounds)
                else {
                    continue;
                };
                let description = reference.description.as_deref().unwrap_or_default().to_owned();
                addresses.push(Address {
                    key: format!("{key}.{name}"),
                    scope: Scope::Inline {
                        node: node.clone(),
                        param: param.clone(),
                        name: name.into(),
                    },
                    schema: ParamSchema { description, ..schema },
                    value,
                    exposed: true,
                });
            }
        }
        addresses.retain(|address| address.schema.ty != ParamType::Items);
        addresses
    }

    fn graph_param_addresses(&self) -> Vec<Address> {
        let mut readers: Vec<_> = self
            .params
            .values()
            .map(|param| (param.targets.clone(), param.targets.len()))
            .collect();
        for (slot, value) in self.slots() {
            for reference in value.field().into_iter().flat_map(|field| &field.expr().references) {
                if let Some(place) = self.params.get_index_of(&reference.name) {
                    readers[place].0.push(slot);
                    readers[place].1 += reference.count;
                }
            }
        }
        let params = self.params.iter().zip(self.param_values.iter()).zip(readers);
        let addresses = params.map(|(((name, param), value), (readers, readings))| Address {
            key: format!("${name}"),
            scope: Scope::Graph {
                name: name.to_string(),
                targets: param.targets.iter().map(|&slot| self.names_of(slot)).collect(),
                readers: readers.into_iter().map(|slot| self.address_of(slot)).collect(),
                readings,
            },
            schema: ParamSchema {
                default: value.clone(),
                note: param.note.clone(),
                ..param.schema.clone()
            },
            value: value.clone(),
            exposed: true,
        });
        addresses.collect()
    }

    fn names_of(&self, slot: Slot) -> (String, String) {
        (self.nodes[slot.node].id.to_string(), self.schema_at(slot).name.clone())
    }
}
