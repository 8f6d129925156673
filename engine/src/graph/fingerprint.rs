//! A digest of all that a graph's results depend on.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Graph, Kind};
use crate::ceilings::deeper;
use crate::{Digest, NodeType, Param, Registry};

impl Graph {
    /// Covers its document, the items bound to it and its images, but not `meta` or descriptions.
    /// Unlike saving, it refuses no value.
    pub(crate) fn fingerprint(&self) -> Digest {
        self.files.refresh();
        let mut hasher = Xxh3Default::new();
        hasher.update(&self.inputs_digest().0.to_le_bytes());
        self.digest_after(hasher)
    }

    /// The same without its items and files.
    pub(crate) fn document_digest(&self) -> Digest {
        self.digest_after(Xxh3Default::new())
    }

    fn digest_after(&self, mut hasher: Xxh3Default) -> Digest {
        self.describe(&mut |text| hasher.update((text + "\n").as_bytes()));
        Digest(hasher.digest128())
    }

    /// The type of each node, here or in a body, that the host registered.
    pub(crate) fn host_types(&self) -> Vec<&Arc<NodeType>> {
        let (built_in, mut types) = (Registry::builtin(), Vec::new());
        for node in &self.nodes {
            match &node.kind {
                Kind::Wrapper(_, payload) => types.extend(deeper(|| payload.body.host_types())),
                Kind::Standard(it) if built_in.node_type(node.type_name()).is_err() => {
                    types.push(it)
                }
                Kind::Standard(_) => {}
            }
        }
        types
    }

    fn describe(&self, line: &mut impl FnMut(String)) {
        line(format!("graph {} {:?} {:?}", self.seed, self.connections, self.outputs));
        self.space.iter().for_each(|space| line(format!("{space:?}")));
        self.map_origin().iter().for_each(|map| line(format!("{map:?}")));
        for ((name, param), value) in self.params.iter().zip(self.param_values.iter()) {
            line(format!("param {name:?} {:?} {}", param.targets, exactly(value)));
        }
        for node in &self.nodes {
            line(format!("node {:?} {}", node.id, node.type_name()));
            for (schema, value) in node.schemas().iter().zip(&node.values) {
                if !schema.is_added {
                    line(exactly(value));
                } else if !schema.omits(value) {
                    line(format!("added {:?} {}", schema.name, exactly(value)));
                }
            }
            if let Some(payload) = node.payload() {
                line(format!("pins {:?} {:?}", payload.inputs, payload.outputs));
                for (name, param) in &payload.params {
                    line(format!("exposed {name:?} {:?}", param.targets));
                }
                deeper(|| payload.body.describe(line));
            }
        }
        line("end".to_owned());
    }
}

/// JSON alone would lose −0 and the infinities.
fn exactly(value: &Param) -> String {
    format!("{} {:?}", value.to_json(), value.numbers())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_added_param_leaves_no_trace_until_it_is_set() {
        let mut graph = Graph::new(3);
        graph.add_node("map", "sampleImage").unwrap();
        let mut lines = 0;
        graph.describe(&mut |_| lines += 1);
        // The graph, the node, the 13 params that it was released with, and the end.
        assert_eq!(lines, 16);
        assert!(!graph.to_json().unwrap().contains("fillValue"));

        let mut seen = vec![graph.fingerprint()];
        for (address, value) in [("map.fillValue", -0.0), ("map.fillValue", 1.0), ("map.band", 1.0)]
        {
            let mut edited = graph.clone();
            edited.set(address, value).unwrap();
            assert!(!seen.contains(&edited.fingerprint()), "{address}");
            seen.push(edited.fingerprint());
        }
        graph.set("map.fillValue", 1.0).unwrap();
        assert_eq!(Graph::from_json(&graph.to_json().unwrap()).unwrap().fingerprint(), seen[2]);
    }

    /// A graph param's targets are described by their places.
    #[test]
    fn added_params_come_last() {
        for node_type in Registry::builtin().node_types() {
            assert!(node_type.params.is_sorted_by_key(|param| param.is_added), "{node_type:?}");
        }
    }
}
