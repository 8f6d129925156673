//! Cooking one node on given inputs, for tests.

use crate::{CookOptions, Cooked, Engine, Field, Geometry, Graph, Item, Limits, Param, Result};

/// What a property test multiplies its count of cases by. Set `PCG_FUZZ_ROUNDS` for a longer search.
pub(crate) fn rounds() -> u32 {
    std::env::var("PCG_FUZZ_ROUNDS").map_or(3, |it| it.parse().unwrap())
}

/// A graph of one node, with id `node`, under graph seed 7.
#[derive(Clone)]
pub(crate) struct Trial {
    graph: Graph,
    limits: Limits,
}

impl Trial {
    /// The seed of the node under trial.
    pub fn node_seed() -> u32 {
        pcg_kernels::hash::combine(&[7, pcg_kernels::hash::string("node")])
    }

    pub fn of(type_name: &str) -> Self {
        let mut graph = Graph::new(7);
        graph.add_node("node", type_name).unwrap();
        let crate::graph::Kind::Standard(node_type) = graph.nodes[0].kind.clone() else {
            panic!("a wrapper")
        };
        for pin in &node_type.outputs {
            graph.add_output(&pin.name, ("node", &pin.name)).unwrap();
        }
        Self { graph, limits: Limits::default() }
    }

    #[track_caller]
    pub fn param(mut self, name: &str, value: impl Into<Param>) -> Self {
        self.graph.set(&format!("node.{name}"), value).unwrap();
        self
    }

    /// Sets a param to a field, written as text.
    #[track_caller]
    pub fn field(self, name: &str, text: &str) -> Self {
        self.param(name, text.parse::<Field>().unwrap())
    }

    /// Adds a connection that carries one item.
    #[track_caller]
    pub fn input(mut self, pin: &str, item: impl Into<Item>) -> Self {
        let id = format!("input{}", self.graph.nodes.len());
        self.graph.add_node(&id, "dataInput").unwrap();
        self.graph.set(&format!("{id}.items"), Param::Items(vec![item.into()])).unwrap();
        self.graph.connect((&id, "out"), ("node", pin)).unwrap();
        self
    }

    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Cooks on one thread and on three, which must agree. So must the first output when no other is read.
    #[track_caller]
    pub fn cook(&self) -> Result<Cooked> {
        let [one, three] = [1, 3].map(|threads| {
            let engine = Engine::builder().threads(threads).limits(self.limits).build();
            engine.cook(&self.graph).inspect(|_| assert_eq!(engine.pipeline_reruns(), 0))
        });
        assert_eq!(one.as_ref().map(Cooked::digest), three.as_ref().map(Cooked::digest));
        assert_eq!(one.as_ref().map(Cooked::warnings), three.as_ref().map(Cooked::warnings));
        if let (Ok(all), [first, _, ..]) = (&one, self.graph.nodes[0].outputs()) {
            let engine = Engine::builder().limits(self.limits).build();
            let alone = engine.cook_with(&self.graph, &CookOptions::new().outputs([&*first.name]));
            assert_eq!(alone.unwrap().digest(), crate::data::digest(all.outputs().take(1)));
        }
        one
    }

    /// The items on each output pin.
    #[track_caller]
    pub fn outputs(&self) -> Vec<Vec<Item>> {
        self.cook().unwrap().outputs().map(|(_, items)| items.to_vec()).collect()
    }

    /// The one geometry on `out`.
    #[track_caller]
    pub fn geometry(&self) -> Geometry {
        self.cook().unwrap().geometry("out").unwrap().clone()
    }

    /// The message that the cook fails with.
    #[track_caller]
    pub fn refusal(&self) -> String {
        self.cook().map(drop).unwrap_err().to_string()
    }
}
