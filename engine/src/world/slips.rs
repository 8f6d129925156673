//! Warnings about what a world file probably forgot to say.

use super::{Blueprint, CellMode, Level, WorldParam};
use crate::ceilings::deeper;
use crate::graph::{Node, Slot};
use crate::{Graph, Warning};

impl Blueprint {
    /// For each file that a level's wrappers run with its own value of a world param's name. Levels
    /// that share the file would then disagree.
    pub(super) fn unpassed_params(&self, level: &Level) -> Vec<Warning> {
        let graph = level.graph();
        let driven = graph.driven_slots();
        let is_bound = |slot| level.options.binds.contains_key(&graph.address_of(slot));
        let is_set = |slot| level.options.settings.contains_key(&graph.address_of(slot));
        unpassed(graph, self.params(), &|slot| {
            driven.contains(&slot) || is_bound(slot) || is_set(slot)
        })
    }

    /// For each baked output of a bounded level that no bind reaches. With a halo, the seams say so.
    pub(super) fn stacked_outputs(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (level, outputs) in self.levels().iter().zip(self.output_traits()) {
            if level.mode() == CellMode::Unbounded || level.halo().is_some() {
                continue;
            }
            for ((name, port), traits) in level.outputs().zip(&level.outputs.1).zip(outputs) {
                if traits.is_shared && level.covers_ground(name, *port) && level.bakes(name) {
                    let cause =
                        format!("every cell has the same output {name:?}, in the same place");
                    let fix =
                        "bind the cell's min to a node before it, or make it on an unbounded level";
                    warnings.push(
                        Warning::new("stacked-cells", cause, fix)
                            .about(name)
                            .in_level(level.name()),
                    );
                }
            }
        }
        warnings
    }
}

fn unpassed(
    graph: &Graph,
    params: &[WorldParam],
    is_driven: &dyn Fn(Slot) -> bool,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (place, node) in graph.nodes.iter().enumerate() {
        let Some(payload) = node.payload().filter(|_| node.names_files() && !params.is_empty())
        else {
            continue;
        };
        let is_left = |param: &&WorldParam| {
            let slot =
                payload.params.get_index_of(param.name()).map(|param| Slot { node: place, param });
            slot.is_some_and(|slot| node.follows_its_file(slot.param) && !is_driven(slot))
        };
        let own = params.iter().filter(is_left).map(|param| warning(node, param.name()));
        let driven = payload.driven_slots();
        let inner = deeper(|| unpassed(&payload.body, params, &|slot| driven.contains(&slot)));
        warnings.extend(own.chain(inner).map(|it| it.in_node(&node.id, &node.label())));
    }
    warnings
}

fn warning(node: &Node, name: &str) -> Warning {
    let cause = format!(
        "{} keeps its own {name:?}, as the world param of that name is not handed to it",
        node.file().unwrap_or_default()
    );
    let fix = format!(r#"give the wrapper "{name}": "${name}", or a value of its own"#);
    Warning::new("unpassed-param", cause, fix).about(name)
}
