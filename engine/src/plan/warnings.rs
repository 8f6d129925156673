//! The warnings that need no cook.

use pcg_scheduler::FloatMode;

use super::{Plan, Request};
use crate::graph::Port;
use crate::{Graph, Warning};

impl Graph {
    /// What is probably not meant, as far as the document alone tells. It covers the nodes that no
    /// output needs too. `pcg validate` shows these.
    pub fn warnings(&self) -> Vec<Warning> {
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
        warnings.extend(Plan::compile(self, &roots, &Request::default()).box_mistakes(true));
        warnings.extend(self.unused_assets(self.asset_outputs()));
        warnings
    }
}
