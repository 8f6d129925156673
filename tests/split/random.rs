//! Seeded graphs that are split into files, which name each other.

use pcg_engine::hash::combine;
use serde_json::{Value, json};

use super::{Folder, document, file, node};

pub struct Random(pub u32);

/// A file that has been written, with the names of its inputs.
pub struct Part {
    pub name: String,
    pub inputs: &'static [&'static str],
}

impl Random {
    pub fn below(&mut self, sides: usize) -> usize {
        self.0 += 1;
        combine(&[self.0]) as usize % sides
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// Writes some files, each of which may name those before it. The last has no inputs.
    pub fn files(&mut self, folder: &Folder) -> Vec<Part> {
        let mut parts = Vec::new();
        for place in (0..4).rev() {
            let inputs: &[&[&str]] = &[&[], &["a"], &["a"], &["a", "b"], &["each", "b"]];
            let inputs = if place == 0 { &[] } else { *self.pick(inputs) };
            let name = format!("{}/{place}.json", self.pick(&["x", "y"]));
            folder.write(&name, format!("{:#}", self.graph(inputs, &parts)));
            parts.push(Part { name, inputs });
        }
        parts
    }

    /// Its params are `$gain`, which fields may read, `$count`, which has a target, and `$idle`. Each
    /// pin carries one geometry, but for the output `many`, which carries several with tags.
    fn graph(&mut self, inputs: &[&str], parts: &[Part]) -> Value {
        let mut nodes = Vec::from_iter(inputs.iter().map(|id| node(id, "dataInput", json!({}))));
        nodes.insert(self.below(nodes.len() + 1), node("own", "pointScatterInBounds", json!({})));
        let mut single =
            Vec::from_iter(inputs.iter().chain(&["own"]).map(|id| format!("{id}.out")));
        let (mut lists, mut wires) = (Vec::new(), Vec::new());
        for step in 0..1 + self.below(6) {
            let id = format!("n{step}");
            let (mut made, pins) = self.node(&id, parts);
            for pin in pins {
                let any = [&single[..], &lists[..]].concat();
                let from = self.pick(if made["type"] == "mergePoints" { &any } else { &single });
                wires.push(format!("{from} {id}.{pin}"));
            }
            made["note"] = "A note.".into();
            lists.extend(made.get("ref").map(|_| format!("{id}.many")));
            let is_list = made["type"] == "partitionByAttribute";
            (if is_list { &mut lists } else { &mut single }).push(format!("{id}.out"));
            nodes.push(made);
        }
        let wires = Vec::from_iter(wires.iter().map(String::as_str));
        let last = if self.below(5) == 0 { self.pick(&single) } else { single.last().unwrap() };
        let mut graph = document(nodes.into(), &wires, last);
        let many =
            self.pick(if lists.is_empty() { &single } else { &lists }).split_once('.').unwrap();
        graph["outputs"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "id": many.0, "pin": many.1, "name": "many" }));
        graph["params"] = json!([
            { "name": "gain", "value": self.below(5), "note": "A note." },
            { "name": "count", "value": 1 + self.below(4), "targets": [{ "node": "own", "param": "count" }] },
            { "name": "idle", "value": [1, 2, 3] },
        ]);
        graph
    }

    /// A node, and the inputs to connect.
    fn node(&mut self, id: &str, parts: &[Part]) -> (Value, Vec<&'static str>) {
        let value =
            *self.pick(&["@P.x * $gain", "randomField() + -@P.z", "mod(index(), 2)", "0.25"]);
        match self.below(if parts.is_empty() { 4 } else { 7 }) {
            0 => {
                (node(id, "setAttribute", json!({ "name": "density", "value": value })), vec!["in"])
            }
            1 => (node(id, "jitterPoints", json!({})), vec!["in"]),
            2 => (node(id, "mergePoints", json!({})), vec!["in"; 2 + self.below(2)]),
            3 => (node(id, "partitionByAttribute", json!({ "name": "seed" })), vec!["in"]),
            _ => {
                let Part { name, inputs } = self.pick(parts);
                let params =
                    [json!({}), json!({ "gain": value }), json!({ "count": 2, "idle": [0, 0, 0] })];
                let mut wrapper = file(id, &format!("../{name}"), self.pick(&params).clone());
                if inputs.contains(&"each") {
                    wrapper["type"] = "forEach".into();
                }
                (wrapper, inputs.to_vec())
            }
        }
    }
}

/// Set `PCG_FUZZ_ROUNDS` for a longer search.
pub fn rounds() -> u32 {
    std::env::var("PCG_FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap())
}
