//! Listing the steps in visit order, with subgraph bodies inlined.

use std::sync::Arc;

use pcg_kernels::hash;

use super::Plan;
use super::compiled::Request;
use super::primitive_mistakes::mistake_in;
use super::step::{Action, Loop, Scope, Step, Task, Wire};
use crate::ceilings::deeper;
use crate::graph::{ExposedPin, Kind, Node, Payload, Port, Wrapper};
use crate::nodes::PinSet;
use crate::{Graph, Warning};

/// A graph's structure with the nodes that fill it, which in a body have the wrapper's values.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub graph: &'a Graph,
    pub nodes: &'a [Arc<Node>],
    /// What arrives from outside, after each pin's own connections.
    pub exposed: &'a [(Port, Vec<Wire>)],
    /// A body's exposed outputs.
    pub handed_out: &'a [ExposedPin],
}

pub(super) struct Flattener<'a> {
    request: &'a Request<'a>,
    pub steps: Vec<Step>,
    pub tasks: Vec<Arc<Task>>,
    pub scopes: Vec<Scope>,
    /// The top-level nodes, in visit order.
    pub visited: Vec<usize>,
    /// What is wrong with an inlined primitive, by its last step.
    pub mistakes: Vec<(usize, Warning)>,
}

impl<'a> Flattener<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self {
            request,
            steps: Vec::new(),
            tasks: Vec::new(),
            scopes: Vec::new(),
            visited: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// Adds the steps that `roots` need, and returns the wire of each root.
    pub fn flatten(&mut self, level: Level, roots: &[Port], scope: Option<usize>) -> Vec<Wire> {
        let mut incoming = vec![Vec::new(); level.nodes.len()];
        for connection in &level.graph.connections {
            incoming[connection.to.node].push(connection);
        }
        let mut outputs: Vec<Option<Made>> = level.nodes.iter().map(|_| None).collect();
        let wire = |outputs: &[Option<Made>], port: Port| {
            outputs[port.node].as_ref().expect("sources are visited first").wire(port.pin)
        };
        // Depth first without recursion, as a chain may be thousands of nodes long.
        let mut path: Vec<(usize, usize)> = roots.iter().rev().map(|root| (root.node, 0)).collect();
        while let Some((index, next)) = path.pop() {
            if outputs[index].is_some() {
                continue;
            }
            if let Some(connection) = incoming[index].get(next) {
                path.extend([(index, next + 1), (connection.from.node, 0)]);
                continue;
            }
            let node = &level.nodes[index];
            let mut inputs = vec![Vec::new(); node.inputs().len()];
            for connection in &incoming[index] {
                inputs[connection.to.pin].push(wire(&outputs, connection.from));
            }
            for (port, wires) in level.exposed.iter().filter(|(port, _)| port.node == index) {
                inputs[port.pin].extend(wires);
            }
            if scope.is_none() {
                self.visited.push(index);
            }
            outputs[index] = Some(deeper(|| self.add(node, inputs, scope)));
            if let Some(Made::Inlined(_)) = outputs[index] {
                self.mistakes.extend(mistake_in(level, index).map(|it| (self.steps.len() - 1, it)));
            }
        }
        roots.iter().map(|&root| wire(&outputs, root)).collect()
    }

    fn add(&mut self, node: &Arc<Node>, inputs: Vec<Vec<Wire>>, scope: Option<usize>) -> Made {
        if node.is_inlet() && inputs[0].len() == 1 {
            return Made::Inlined(inputs[0].clone());
        }
        let action = match &node.kind {
            Kind::Standard(node_type) => Action::Run(node_type.operator(&node.values)),
            Kind::Wrapper(Wrapper::Subgraph, payload) => match payload.bind(&node.values) {
                Ok(nodes) => return self.inline(node, payload, &nodes, inputs, scope),
                Err(error) => Action::Fail(error),
            },
            Kind::Wrapper(wrapper, payload) => {
                let varying = payload.looped_inputs();
                let driver = if *wrapper == Wrapper::ApplyRules { 0 } else { varying[0] };
                // A file's `dataInput` that is not fed acts as it does in that file alone.
                let pins = payload.outer_inputs().zip(&inputs[wrapper.own_inputs().len()..]);
                let absent = pins.filter(|(input, wires)| {
                    let is_refilled = varying.contains(input) && *wrapper != Wrapper::WithNormals;
                    node.file().is_some() && wires.is_empty() && !is_refilled
                });
                let absent: Vec<_> = absent.map(|(input, _)| input).collect();
                let request = Request {
                    varying_inputs: &varying,
                    unfused: self.request.unfused,
                    ..Request::default()
                };
                let body = payload
                    .bind(&node.values)
                    .map(|nodes| Plan::of_body(payload, &nodes, &absent, &request));
                Action::Loop(Loop { wrapper: *wrapper, body, driver })
            }
        };
        Made::Step(self.push(node, action, inputs, scope))
    }

    fn inline(
        &mut self,
        wrapper: &Arc<Node>,
        payload: &Payload,
        nodes: &[Arc<Node>],
        inputs: Vec<Vec<Wire>>,
        outer: Option<usize>,
    ) -> Made {
        if self.request.retain_all && outer.is_none() {
            self.push(wrapper, Action::Boundary, inputs.clone(), outer);
        }
        self.scopes.push(Scope { outer, wrapper: Arc::clone(wrapper) });
        Made::Inlined(self.body(payload, nodes, inputs, Some(self.scopes.len() - 1)))
    }

    /// Adds a body's steps, and returns the wire of each exposed output. Its own declared outputs
    /// come first: nothing reads them, but they can fail. Those of a grammar are never cooked.
    pub fn body(
        &mut self,
        payload: &Payload,
        nodes: &[Arc<Node>],
        inputs: Vec<Vec<Wire>>,
        scope: Option<usize>,
    ) -> Vec<Wire> {
        let exposed: Vec<_> = payload.inputs.iter().map(|pin| pin.port).zip(inputs).collect();
        let own = payload.body.outputs.iter().filter(|_| payload.wrapper != Wrapper::ApplyRules);
        let own = own.map(|output| output.port);
        let roots: Vec<_> = own.chain(payload.outputs.iter().map(|pin| pin.port)).collect();
        let level =
            Level { graph: &payload.body, nodes, exposed: &exposed, handed_out: &payload.outputs };
        let mut wires = self.flatten(level, &roots, scope);
        wires.split_off(wires.len() - payload.outputs.len())
    }

    pub fn note_read(&mut self, wire: Wire) {
        if let Wire::Step { step, pin } = wire {
            self.steps[step].read.insert(pin);
        }
    }

    fn push(
        &mut self,
        node: &Arc<Node>,
        action: Action,
        inputs: Vec<Vec<Wire>>,
        scope: Option<usize>,
    ) -> usize {
        let owner = self.visited.len() - 1;
        let varies = |wire: &Wire| match *wire {
            Wire::Step { step, .. } => self.steps[step].varying,
            Wire::Input(input) => self.request.varying_inputs.contains(&input),
        };
        let varying = self.request.varying_nodes.contains(&self.visited[owner])
            || inputs.iter().flatten().any(varies);
        let retained = self.request.retain_all;
        let step = Step {
            scope,
            id_hash: hash::string(&node.id),
            owner,
            inputs,
            readers: 0,
            read: PinSet::default(),
            retained,
            varying,
        };
        for source in step.sources() {
            let source = &mut self.steps[source];
            source.readers += 1;
            source.retained |= varying && !source.varying;
        }
        step.inputs.iter().flatten().for_each(|&wire| self.note_read(wire));
        self.steps.push(step);
        self.tasks.push(Arc::new(Task { node: Arc::clone(node), action }));
        self.steps.len() - 1
    }
}

/// What a visited node became.
enum Made {
    Step(usize),
    Inlined(Vec<Wire>),
}

impl Made {
    fn wire(&self, pin: usize) -> Wire {
        match self {
            Self::Step(step) => Wire::Step { step: *step, pin },
            Self::Inlined(wires) => wires[pin],
        }
    }
}
