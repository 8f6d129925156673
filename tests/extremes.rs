//! Valid graphs that are as awkward as they may be. Each cooks or is refused, and never panics.

use pcg_engine::hash::combine;
use pcg_engine::{
    Category, Engine, ErrorKind, Field, Graph, Item, Limits, NodeType, Param, ParamSchema,
    ParamType, Registry,
};
use serde_json::{Value, json};

#[rustfmt::skip]
const EXTREME: [f64; 14] = [
    0.0, -0.0, 1e-320, 1e-40, 1e-9, -1.0, 255.0, 16777217.0, 4294967296.0, -3e9, 1e19, 3e38, 1e300, -1.7e308,
];
const ORDINARY: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 3.0, 7.0];
#[rustfmt::skip]
const NAMES: [&str; 16] = [
    "", "P", "P", "rot", "scale", "seed", "density", "density", "a", "a", "b", "uv", "primtype", "station",
    "runStart", "runSpan",
];
#[rustfmt::skip]
const FIELDS: [&str; 10] = [
    "index()", "fraction() * 3", "randomField() * 4 - 1", "floor(randomField(1) * 3)", "position()",
    "length(position()) - 2", "1 / (index() - 1)", "pow(10, randomField() * 76 - 38)", "attribute('a')",
    "position() * pow(10, step(0.9, randomField()) * 37)",
];

struct Random(u32);

impl Random {
    fn below(&mut self, sides: usize) -> usize {
        self.0 += 1;
        combine(&[self.0]) as usize % sides
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn number(&mut self) -> f64 {
        if self.below(3) == 0 { *self.pick(&EXTREME) } else { *self.pick(&ORDINARY) }
    }

    fn list<T>(&mut self, entry: fn(&mut Self) -> T) -> Vec<T> {
        (0..self.below(3)).map(|_| entry(self)).collect()
    }

    fn value(&mut self, schema: &ParamSchema) -> Param {
        if schema.accepts_field() && self.below(3) == 0 {
            return self.pick(&FIELDS).parse::<Field>().unwrap().into();
        }
        match schema.param_type() {
            ParamType::F32 => self.number().into(),
            ParamType::I32 | ParamType::U32 => self.number().ceil().into(),
            ParamType::Vec3 => [(); 3].map(|()| self.number()).into(),
            ParamType::Bool => (self.below(2) == 0).into(),
            ParamType::Enum => self.pick(schema.choices()).as_str().into(),
            ParamType::String => (*self.pick(&NAMES)).into(),
            ParamType::StringList => self.list(|random| *random.pick(&NAMES)).into(),
            ParamType::NumberList => self.list(Self::number).into(),
            _ => schema.default().clone(),
        }
    }

    /// One node with some params changed, fed from what earlier ones made.
    fn graph(&mut self, node_type: &NodeType, made: &[Item]) -> Graph {
        let mut graph = Graph::new(self.0);
        graph.add_node("node", node_type.name()).unwrap();
        let odds = 1 + self.below(4);
        for schema in node_type.params() {
            if self.below(odds) == 0 {
                // A value outside the param's range leaves the default.
                graph.set(&format!("node.{}", schema.name()), self.value(schema)).ok();
            }
        }
        for pin in node_type.inputs().iter().filter(|_| !made.is_empty()) {
            let items = (0..1 + usize::from(pin.is_multi())).map(|_| self.pick(made).clone());
            graph.add_node(pin.name(), "dataInput").unwrap();
            graph.set(&format!("{}.items", pin.name()), items.collect::<Vec<_>>()).unwrap();
            graph.connect((pin.name(), "out"), ("node", pin.name())).unwrap();
        }
        for pin in node_type.outputs() {
            graph.add_output(pin.name(), ("node", pin.name())).unwrap();
        }
        graph
    }
}

/// Set `PCG_FUZZ_ROUNDS` for a longer search.
#[test]
fn random_nodes_with_extreme_params_cook_or_are_refused() {
    let rounds = std::env::var("PCG_FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap());
    let limits = Limits::default().with_elements(3000).with_work(300_000);
    let (engine, registry) = (Engine::builder().limits(limits).build(), Registry::builtin());
    let types: Vec<_> =
        registry.node_types().filter(|each| each.category() != Category::Composite).collect();
    let (mut cooked, mut panics) = (0, Vec::new());
    for round in 0..rounds {
        let (mut random, mut made) = (Random(round << 16), Vec::new());
        for _ in 0..600 {
            let node_type = *random.pick(&types);
            let graph = random.graph(node_type, &made);
            match engine.cook(&graph) {
                Ok(outputs) => {
                    cooked += 1;
                    let items = outputs.outputs().flat_map(|(_, items)| items.iter().take(2));
                    made.extend(items.filter(|item| item.as_geometry().is_some()).cloned());
                    // Reading every element finds a column that is shorter than its domain.
                    outputs.digest();
                }
                Err(error) if error.kind() == ErrorKind::Panic => {
                    let params: Vec<_> =
                        graph.node("node").unwrap().params().map(|(_, value)| value).collect();
                    panics.push(format!("round {round}: {error}, with {params:?}"));
                }
                Err(_) => {}
            }
        }
    }
    assert!(panics.is_empty(), "{}", panics.join("\n"));
    assert!(cooked > rounds * 150, "only {cooked} cooked");
}

/// A wrapper `depth` deep around one `transformPoints`, as text: a JSON tree so deep would not drop.
fn nested(kind: &str, pin: &str, depth: usize) -> String {
    let innermost =
        json!({ "id": "n", "type": "transformPoints", "params": { "translate": [1, 0, 0] } });
    (0..depth).fold(innermost.to_string(), |inner, level| {
        let body = json!({ "formatVersion": 1, "seed": 0, "nodes": ["INNER"] });
        let inputs = json!([{ "name": pin, "node": "n", "pin": if level == 0 { "in" } else { pin } }]);
        let payload = json!({ "graph": body, "inputs": inputs, "outputs": [{ "name": "out", "node": "n", "pin": "out" }] });
        json!({ "id": "n", "type": kind, "subgraph": payload }).to_string().replace("\"INNER\"", &inner)
    })
}

fn cook_after_a_line(node: &str, pin: &str) -> Vec<[f32; 3]> {
    let line: Value = json!({ "id": "line", "type": "pointLine", "params": { "count": 2 } });
    let document = json!({
        "formatVersion": 1, "seed": 0, "nodes": [line, "NODE"],
        "connections": [{ "from": ["line", "out"], "to": ["n", pin] }],
        "outputs": [{ "id": "n", "pin": "out", "name": "out" }],
    });
    let graph = Graph::from_json(&document.to_string().replace("\"NODE\"", node)).unwrap();
    let mut session = Engine::new().session(graph);
    let cooked = session.cook().unwrap();
    let geometries = cooked.output("out").unwrap().iter().filter_map(Item::as_geometry);
    geometries.flat_map(|geometry| geometry.points().iter("P").unwrap()).collect()
}

#[test]
fn the_deepest_wrappers_and_expressions_cook() {
    let moved = [[1.0, 0.0, 0.0], [11.0, 0.0, 0.0]];
    assert_eq!(cook_after_a_line(&nested("subgraph", "in", 256), "in"), moved);
    assert_eq!(cook_after_a_line(&nested("forEach", "eachPoint", 256), "eachPoint"), moved);

    let sum = (0..256).fold("[0,0,0]".to_owned(), |inner, _| {
        format!(r#"{{"fn":"add","args":[{inner},[0.00390625,0,0]]}}"#)
    });
    let node = format!(r#"{{"id":"n","type":"transformPoints","params":{{"translate":{sum}}}}}"#);
    assert_eq!(cook_after_a_line(&node, "in"), moved);
}
