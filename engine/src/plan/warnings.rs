//! The warnings that need no cook.

use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;

use super::{Action, Loop, Plan, Request};
use crate::ceilings::deeper;
use crate::field::Binding;
use crate::graph::{Node, Port};
use crate::{Error, Graph, Warning};

impl Graph {
    /// What is probably not meant, as far as the document alone tells. It covers the nodes that no
    /// output needs too. `pcg validate` shows these.
    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings_as(false)
    }

    /// A graph of its own may be waiting for the host's items. A level's has had all that it will get.
    pub(crate) fn warnings_as(&self, is_level: bool) -> Vec<Warning> {
        let _mode = FloatMode::standard();
        let nodes = (0..self.nodes.len()).filter(|&node| !self.nodes[node].outputs().is_empty());
        let declared = self.outputs.iter().map(|output| output.port);
        let needed =
            Plan::compile(self, &declared.clone().collect::<Vec<_>>(), &Request::default());
        let unconnected = needed.unconnected().map(|(step, pin)| {
            let cause = format!("input {pin:?} has no connection, so the graph cannot cook");
            needed
                .attribute(step, Warning::new("unconnected-input", cause, "connect it").about(pin))
        });
        let roots: Vec<_> = declared.chain(nodes.map(|node| Port { node, pin: 0 })).collect();
        let mut warnings: Vec<_> = unconnected.collect();
        warnings.extend(needed.lacks(self, is_level));
        warnings.extend(Plan::compile(self, &roots, &Request::default()).mistakes(true));
        warnings.extend(self.unused_assets(self.asset_outputs()));
        warnings
    }
}

impl Plan {
    /// The inputs, files and named values that its steps will look for and not find.
    fn lacks(&self, graph: &Graph, is_level: bool) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (step, task) in self.tasks.iter().enumerate() {
            let node = &task.node;
            let mut found = match &task.action {
                Action::Loop(Loop { body: Ok(body), .. }) => deeper(|| body.lacks(graph, is_level)),
                Action::Run(_) => Vec::from_iter(unknown_name(node, graph)),
                _ => Vec::new(),
            };
            if node.is_unbound() && (is_level || node.is_inlet()) {
                found.push(node.unbound_warning());
            }
            let path = node.path().filter(|path| !path.is_empty() && !node.holds_items());
            if let Some(file) = path.and_then(|path| graph.files.missing(path)) {
                let cause = format!("there is no file {}", file.display());
                found.push(Warning::new("missing-file", cause, r#"mend its "path""#));
            }
            warnings.extend(found.into_iter().map(|warning| self.attribute(step, warning)));
        }
        warnings
    }
}

/// A field that a wrapper was given is bound into those that read it, so each is followed there.
fn unknown_name(node: &Node, graph: &Graph) -> Option<Warning> {
    let mut waiting = Vec::from_iter(node.values.iter().filter_map(|value| value.field()));
    let mut seen = FxHashSet::default();
    while let Some(field) = waiting.pop() {
        for (place, (name, binding)) in field.references().iter().enumerate() {
            match binding {
                Binding::Field(inner) if seen.insert(inner.references().as_ptr()) => {
                    waiting.push(inner)
                }
                Binding::Field(_) | Binding::Literal(_) => {}
                Binding::Unbound => {
                    let at =
                        field.reader_of(place).map(|term| format!("at {}: ", field.path(term)));
                    let cause = Error::unknown("graph param", name, graph.params.keys());
                    let cause = format!("{}{cause}", at.unwrap_or_default());
                    let fix =
                        r#"declare it in "params", or cook this graph in a world that has it"#;
                    return Some(Warning::new("unknown-name", cause, fix).about(name));
                }
            }
        }
    }
    None
}
