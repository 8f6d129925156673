//! A graph of one node with its inputs already cooked.

use pcg_engine::{Engine, Field, Graph, Item, Param};

pub struct Setup {
    pub graph: Graph,
    inputs: usize,
}

impl Setup {
    pub fn of(type_name: &str) -> Self {
        let mut graph = Graph::new(1);
        graph.add_node("node", type_name).unwrap();
        Self::around(graph)
    }

    /// A graph whose node is called `node`.
    pub fn around(mut graph: Graph) -> Self {
        let pin =
            if graph.node("node").unwrap().type_name() == "splitLots" { "lots" } else { "out" };
        graph.add_output("out", ("node", pin)).unwrap();
        Self { graph, inputs: 0 }
    }

    /// `count` random points on a square, one for each unit of area.
    pub fn scatter(count: usize) -> Self {
        let side = (count as f64).sqrt();
        Self::of("pointScatterInBounds")
            .param("count", count as f64)
            .param("boundsMax", [side, 0.0, side])
    }

    pub fn param(mut self, name: &str, value: impl Into<Param>) -> Self {
        self.graph.set(&format!("node.{name}"), value).unwrap();
        self
    }

    /// Sets a param to a field, written as text.
    pub fn field(self, name: &str, text: &str) -> Self {
        self.param(name, text.parse::<Field>().unwrap())
    }

    /// Cooks `source` now, and connects its result to `pin`.
    pub fn input(mut self, pin: &str, source: Self) -> Self {
        let items: Vec<Item> =
            Engine::new().cook(&source.graph).unwrap().output("out").unwrap().to_vec();
        let id = format!("input{}", self.inputs);
        self.inputs += 1;
        self.graph.add_node(&id, "dataInput").unwrap();
        self.graph.set(&format!("{id}.items"), items).unwrap();
        self.graph.connect((&id, "out"), ("node", pin)).unwrap();
        self
    }

    /// A node of another type, with this one's result on its `in`.
    pub fn then(self, type_name: &str) -> Self {
        Self::of(type_name).input("in", self)
    }
}
