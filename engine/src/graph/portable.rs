//! The same graph in the form that pcg-ts reads: no text, notes or other files.

use std::sync::{Arc, LazyLock};

use pcg_scheduler::FloatMode;
use rustc_hash::FxHashSet;

use super::model::Origin;
use super::wiring::Wiring;
use super::{Graph, Kind, Loader, Node, Payload, Port, Purpose, Slot, Wrapper};
use crate::ceilings::deeper;
use crate::json::{self, Json};
use crate::{Error, Field, Registry, Result, primitives};

/// The built-in node types that pcg-ts lacks.
const OWN_NODE_TYPES: &[&str] = &[
    "applyEdits",
    "assignId",
    "pathOffset",
    "pathSmooth",
    "polygonsToMesh",
    "pressGround",
    "roadSurface",
    "roofPolygon",
    "sampleImage",
    "sampleNearestPath",
    "samplePolygon",
    "spaceEvenly",
    "splitLots",
    "terrainTile",
    "withNormals",
];

impl Graph {
    /// The text of a file that pcg-ts can load, and that has the same digest here.
    ///
    /// Fields are in their JSON form, notes are left out, and the bodies of other files and of the
    /// host's primitives are written out. The error names every node that pcg-ts could not run.
    pub fn to_portable_json(&self) -> Result<String> {
        let _mode = FloatMode::standard();
        let mut found = Vec::from_iter(self.map_origin().map(|_| "it has a map origin".to_owned()));
        self.find_own(&self.driven_slots(), &FxHashSet::default(), "", &mut found);
        if !found.is_empty() {
            let (count, most) = (found.len(), 100);
            found.truncate(most);
            found.extend((count > most).then(|| format!("and {} more", count - most)));
            let found = found.join("; ");
            return Err(Error::invalid(format!("pcg-ts cannot run this graph: {found}")));
        }
        let text = self.text(Purpose::Portable)?;
        // A relay takes only geometry, and so may not fit what is wired to it.
        match Self::from_json(&text) {
            Ok(_) => Ok(text),
            Err(error) => Err(error.unplaced().within("this graph has no portable form")),
        }
    }

    /// `driven` are the slots that named values write, and `fed` the pins that are fed from outside.
    fn find_own(
        &self,
        driven: &FxHashSet<Slot>,
        fed: &FxHashSet<Port>,
        wrappers: &str,
        found: &mut Vec<String>,
    ) {
        for (place, node) in self.nodes.iter().enumerate() {
            let path = format!("{wrappers}{}", node.id);
            let is_fed = |pin| {
                let port = Port { node: place, pin };
                fed.contains(&port) || self.index.wiring.is_fed(port)
            };
            let type_name = node.type_name();
            if OWN_NODE_TYPES.contains(&type_name)
                || Registry::builtin().node_type(type_name).is_err()
            {
                found.push(format!("node {path:?} is a {type_name}"));
                continue;
            }
            if let Some(payload) = node.payload() {
                let own = payload.wrapper.own_inputs().len();
                let outer =
                    payload.outer_inputs().enumerate().filter(|&(pin, _)| is_fed(own + pin));
                let inputs = outer.map(|(_, input)| input).chain(payload.looped_inputs());
                let fed = inputs.map(|input| payload.inputs[input].port).collect();
                let driven = payload.driven_slots();
                deeper(|| payload.body.find_own(&driven, &fed, &format!("{path}/"), found));
                continue;
            }
            // What is wired to a file's input takes the place of its own path.
            let is_replaced = node.is_inlet() && is_fed(0);
            for (param, (schema, value)) in node.schemas().iter().zip(&node.values).enumerate() {
                let is_set = !schema.omits(value) && !is_replaced;
                let is_driven = driven.contains(&Slot { node: place, param });
                if schema.is_own() && is_set || is_driven && (schema.is_own() || node.is_inlet()) {
                    found.push(format!("node {path:?} ({type_name}) sets {:?}", schema.name));
                }
            }
        }
    }
}

impl Node {
    /// Whether pcg-ts knows its body by name.
    pub(super) fn has_portable_name(&self) -> bool {
        matches!(&self.origin, Some(Origin::Primitive { name, .. }) if primitives::portable_names().any(|it| it == name))
    }
}

impl Payload {
    /// A payload that does the same, but keeps the rules of one that is written out. A file's is freer.
    pub(super) fn written_out(&self) -> Result<Self> {
        let mut payload = self.clone();
        for input in 0..payload.inputs.len() {
            if payload.body.nodes[payload.inputs[input].port.node].is_inlet() {
                payload.replace_inlet(input);
            }
        }
        Arc::make_mut(&mut payload.body.index).wiring = Wiring::of(&payload.body.connections);
        let read = self.readers.iter().filter_map(|&slot| self.body.value_at(slot).field());
        let read: FxHashSet<_> =
            read.flat_map(Field::references).map(|(name, _)| &**name).collect();
        for ((name, param), schema) in self.params.iter().zip(&mut payload.schemas) {
            if schema.description.trim().is_empty() {
                schema.description = format!("The value of ${name}.");
            }
            if param.targets.is_empty() && !read.contains(name.as_str()) {
                // Every param needs a reader. Nothing needs this one, so it never cooks.
                let id = payload.body.fresh_id("unused");
                payload.body.add_node(&id, "setAttribute")?;
                let spec = Json::object([("fn", "param".into()), ("name", name.as_str().into())]);
                payload.body.set(&format!("{id}.value"), Field::from_spec(&spec)?)?;
            }
        }
        Ok(payload)
    }

    /// An exposed input feeds one pin, after that pin's own connections. Where that is not what the
    /// `dataInput` did, a relay takes its place.
    fn replace_inlet(&mut self, input: usize) {
        let (body, inlet) = (&mut self.body, self.inputs[input].port.node);
        let uses: Vec<_> = (0..body.connections.len())
            .filter(|&it| body.connections[it].from.node == inlet)
            .collect();
        let is_output = self.outputs.iter().any(|output| output.port.node == inlet);
        let is_last = |place: usize| {
            let to = body.connections[place].to;
            body.connections[place + 1..].iter().all(|later| later.to != to)
                && self.inputs.iter().all(|other| other.port != to)
        };
        match uses[..] {
            // The node is then left out as it is saved.
            [only] if !is_output && is_last(only) => {
                self.inputs[input].port = body.connections.remove(only).to;
            }
            _ => {
                body.nodes[inlet] = Arc::new(Node::new(body.nodes[inlet].id.clone(), relay(), None))
            }
        }
    }
}

/// Hands on any number of geometries as they are. A copy loses its tags, and the loop puts them back.
fn relay() -> Kind {
    const PAYLOAD: &str = r#"{
        "graph": { "formatVersion": 1, "seed": 0, "nodes": [{ "id": "copy", "type": "removeAttribute" }] },
        "inputs": [{ "name": "each", "node": "copy", "pin": "in" }],
        "outputs": [{ "name": "out", "node": "copy", "pin": "out" }]
    }"#;
    static RELAY: LazyLock<Arc<Payload>> = LazyLock::new(|| {
        let read = |json: &Json| Loader::new(&Registry::builtin()).payload(json, None);
        Arc::new(json::read(PAYLOAD, read).expect("the relay is valid"))
    });
    Kind::Wrapper(Wrapper::ForEach, Arc::clone(&RELAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is added from now on must be named above, or be written out, to keep these counts.
    #[test]
    fn pcg_ts_has_80_of_the_node_types_and_37_primitives() {
        assert_eq!(Registry::builtin().node_types().len() - OWN_NODE_TYPES.len(), 80);
        assert_eq!(primitives::portable_names().count(), 37);
    }
}
