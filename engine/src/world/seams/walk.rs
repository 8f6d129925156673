//! Following each chain of a level's graph from its sources to its outputs.

use rustc_hash::FxHashMap;

use super::SeamWarning;
use super::crops::{Reading, survey};
use super::flow::{Flow, HaloUse, Locality, Origin, Part};
use super::margin::across_borders;
use super::marks::{Mark, Marks, path_of, plan};
use crate::Category;
use crate::ceilings::deeper;
use crate::graph::{Kind, Node, Port, Wrapper};
use crate::nodes::{Reach, Sight, Width};
use crate::plan::{Action, Loop, Plan, Step, Wire};
use crate::world::{Blueprint, CellMode, Level};

const PASS_DOWN: &str = "do it on a coarser or unbounded level and pass the result down";

/// The flow on each output of a level, by its name.
pub(super) type Outputs = Vec<(String, Flow)>;

/// Whether a cell holds all that a node's search could find, whatever its halo.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Searched {
    Held,
    /// No, since its parent does not.
    BeyondParent,
    /// No, or it is not known.
    BeyondCell,
}

#[derive(Default)]
pub(super) struct Findings {
    pub outputs: Outputs,
    pub warnings: Vec<SeamWarning>,
    /// By the path of each node that searches.
    pub searches: FxHashMap<String, Searched>,
    pub readings: Vec<Reading>,
}

/// The outputs and the warnings of each of the first `count` levels.
pub(super) fn levels(blueprint: &Blueprint, count: usize) -> (Vec<Outputs>, Vec<Vec<SeamWarning>>) {
    let (mut outputs, mut warnings) = (Vec::new(), Vec::new());
    for next in &blueprint.levels()[..count] {
        let found = level(blueprint, next, &outputs, &[]);
        outputs.push(found.outputs);
        warnings.push(found.warnings);
    }
    (outputs, warnings)
}

/// Follows the chains to a level's outputs, and to any `other` pins. `earlier` has the outputs of
/// each level before it.
pub(super) fn level(
    blueprint: &Blueprint,
    level: &Level,
    earlier: &[Outputs],
    other: &[Port],
) -> Findings {
    let named = |flows: Vec<Flow>| level.outputs().map(String::from).zip(flows).collect();
    let graph = blueprint.sample_graph(level).ok().filter(|_| level.mode() != CellMode::Unbounded);
    let Some(graph) = graph else {
        let outputs = named(vec![Flow::whole(); level.outputs().len()]);
        return Findings { outputs, ..Findings::default() };
    };
    let roots = [&level.outputs.1[..], other].concat();
    let marks = Marks::find(blueprint, level, &graph, &roots);
    let mut walk = Walk {
        level,
        levels: blueprint.levels(),
        earlier,
        marks: &marks,
        found: Findings::default(),
    };
    let plan = plan(&graph, &roots);
    let mut flows = walk.plan(&plan, "", &[], marks.graph_seed.as_ref());
    survey(&mut walk, &plan, &mut flows);
    for ((name, port), flow) in level.outputs().zip(&level.outputs.1).zip(&mut flows) {
        if level.halo().is_some() && level.covers_ground(name, *port) {
            walk.check_seamless(name, &graph.nodes[port.node].id, flow);
        }
    }
    Findings { outputs: named(flows), ..walk.found }
}

/// Whether a node leaves every element in its place, and reads no other.
fn only_annotates(node: &Node, reach: Reach) -> bool {
    matches!(&node.kind, Kind::Standard(it) if it.category == Category::Attribute)
        && matches!(reach.sight, Sight::Own)
        && reach.moves == [0.0; 3]
}

pub(super) struct Walk<'a> {
    pub level: &'a Level,
    levels: &'a [Level],
    earlier: &'a [Outputs],
    pub marks: &'a Marks,
    pub found: Findings,
}

impl Walk<'_> {
    /// The flows on a plan's outputs. `seed` is what its graph seed follows, if that is the cell.
    fn plan(&mut self, plan: &Plan, loops: &str, given: &[Flow], seed: Option<&Mark>) -> Vec<Flow> {
        // Each step's flow, and any output that has another.
        type Made = (Flow, Option<(usize, Flow)>);
        let mut made: Vec<Made> = Vec::new();
        let on_wire = |made: &[Made], wire: &Wire| match *wire {
            Wire::Step { step, pin } => match &made[step] {
                (_, Some((apart, flow))) if *apart == pin => flow.clone(),
                (flow, _) => flow.clone(),
            },
            Wire::Input(input) => given[input].clone(),
        };
        for (index, (step, task)) in plan.layout.steps.iter().zip(&plan.tasks).enumerate() {
            let path = path_of(plan, index, loops);
            let on_pin = |wires: &Vec<Wire>| {
                Flow::joined(&wires.iter().map(|wire| on_wire(&made, wire)).collect::<Vec<_>>())
            };
            let inputs: Vec<_> = step.inputs.iter().map(on_pin).collect();
            made.push(match &task.action {
                Action::Run(operator) => {
                    if step.inputs.iter().any(Vec::is_empty) {
                        self.note_search(&path, Searched::BeyondCell);
                    }
                    let numbered =
                        self.numbered(&path, &task.node, step, operator.reach(), &inputs, seed);
                    (self.node(&path, &task.node, operator.reach(), inputs, seed), numbered)
                }
                Action::Loop(repeated) => {
                    (self.repeat(&path, &task.node, repeated, inputs, seed), None)
                }
                Action::Boundary | Action::Fail(_) => {
                    (Flow { opaque: true, ..Flow::whole() }, None)
                }
            });
        }
        plan.layout.outputs.iter().map(|wire| on_wire(&made, wire)).collect()
    }

    /// The place and flow of a node's [numbered output](Reach::numbered_output), if that is read.
    fn numbered(
        &mut self,
        path: &str,
        node: &Node,
        step: &Step,
        reach: Reach,
        inputs: &[Flow],
        seed: Option<&Mark>,
    ) -> Option<(usize, Flow)> {
        let name = reach.numbered_output?;
        let pin = node.outputs().iter().position(|pin| pin.name == name);
        let pin = pin.filter(|&pin| step.read.contains(pin))?;
        let mut flow = self.node(path, node, Reach::OWN.seeded(true), inputs.to_vec(), seed);
        let cause = format!("numbers and seeds {name:?} by the elements that the cell holds");
        self.reads_all(path, &mut flow, &cause, PASS_DOWN);
        Some((pin, flow))
    }

    fn node(
        &mut self,
        path: &str,
        node: &Node,
        reach: Reach,
        mut inputs: Vec<Flow>,
        seed: Option<&Mark>,
    ) -> Flow {
        if let Some(table) = node.inputs().iter().position(|it| Some(&*it.name) == reach.pinned_by)
        {
            let table = inputs.remove(table);
            return self.pins(path, reach, Flow::joined(&inputs), table);
        }
        // An input that is only consulted, as against the one whose elements come out.
        let mut consulted = match reach.sight {
            Sight::Near { pin, .. } | Sight::Whole(Some(pin)) if inputs.len() > 1 => {
                node.inputs().iter().position(|it| it.name == pin).map(|pin| inputs.remove(pin))
            }
            _ => None,
        };
        let mut flow = Flow::joined(&inputs);
        let has_shapes = match flow.part {
            None => reach.keeps_shapes,
            Some(ref part) => part.has_shapes && only_annotates(node, reach),
        };
        let fields = || {
            let params = node.schemas().iter().zip(node.values.iter());
            params.filter_map(|(schema, value)| Some((schema.name(), value.field()?)))
        };
        for (param, _) in fields().filter(|(_, field)| field.counts_elements()) {
            let counted = consulted.as_mut().filter(|_| reach.of_consulted.contains(&param));
            let cause = "reads index or fraction, which count only the elements in the cell";
            let fix = "key on position or randomField instead";
            self.reads_all(path, counted.unwrap_or(&mut flow), cause, fix);
        }
        let seeded = reach.seeded || fields().any(|(_, field)| field.is_seeded());
        let marks: Vec<_> = self.marks.on(path).iter().chain(seed.filter(|_| seeded)).collect();
        self.bind(path, node, reach, &marks, &mut flow);
        if let Some(param) = reach.numbering {
            let counted = consulted.as_mut().filter(|_| reach.of_consulted.contains(&param));
            let cause = format!("writes {param}, which counts only the elements in the cell");
            self.reads_all(path, counted.unwrap_or(&mut flow), &cause, "leave it empty");
        }

        let mut seen = consulted.clone().unwrap_or_else(|| flow.clone());
        match reach.sight {
            Sight::Own | Sight::Window => {}
            Sight::Whole(pin) => {
                let pin = pin.map(|pin| format!(" {pin:?}")).unwrap_or_default();
                let cause =
                    format!("depends on all of its input{pin}, of which a cell holds only a part");
                self.reads_all(path, &mut seen, &cause, PASS_DOWN);
            }
            Sight::Chained(fix) => {
                let is_shared = seen.is_shared();
                self.note_search(
                    path,
                    if is_shared { Searched::Held } else { Searched::BeyondCell },
                );
                if seen.part.is_some() && !seen.opaque {
                    seen.needs = f64::INFINITY;
                    let cause = "reads its neighbours' answers, which no halo is wide enough for";
                    self.warn(path, cause, fix);
                }
            }
            Sight::Near { pin, param, width } => {
                if consulted.is_some() {
                    seen.look_from(&flow);
                }
                let may_miss = reach.seeks_shapes && !seen.has_shapes();
                let width = if may_miss { Width::UNKNOWN } else { width };
                self.looks(path, (pin, param), width, &mut seen);
            }
        }
        flow = if consulted.is_some() { flow.having_read(seen) } else { seen };
        flow.part.iter_mut().for_each(|part| part.has_shapes = has_shapes);
        // A sector owns by a stored arc position, which no move changes.
        if self.level.mode() != CellMode::Path {
            flow.spend(across_borders(self.level, reach.moves), HaloUse::Move(path.into()));
        }
        flow
    }

    /// What the cell's own values do to a node's result.
    fn bind(&mut self, path: &str, node: &Node, reach: Reach, marks: &[&Mark], flow: &mut Flow) {
        let filters = matches!(&node.kind, Kind::Standard(it) if it.category == Category::Filter);
        let selects = match reach.sight {
            Sight::Window => true,
            Sight::Own => filters && reach.moves == [0.0; 3],
            _ => false,
        };
        let halo = self.level.halo().unwrap_or(0.0);
        for &mark in marks {
            match mark {
                Mark::Host => flow.opaque = true,
                Mark::Part(_) => {}
                Mark::Output(source, output) => *flow = self.handed_down(*source, output),
                Mark::Halo if selects && halo > 0.0 && !marks.contains(&&Mark::Cell) => {
                    if flow.margin() > halo {
                        flow.part = Some(Part::new(Origin::Halo, halo));
                    }
                }
                Mark::Halo if selects && !marks.contains(&&Mark::Cell) => {
                    self.clip(path, reach, Origin::Halo, flow);
                }
                Mark::Halo | Mark::Cell if selects => {
                    self.clip(path, reach, Origin::Cell(path.into()), flow);
                }
                Mark::Seed | Mark::Iteration | Mark::Halo | Mark::Cell | Mark::Coord => {
                    let how = match mark {
                        Mark::Seed => Locality::Seed,
                        Mark::Iteration => Locality::Iteration,
                        _ => Locality::Placement,
                    };
                    flow.local.get_or_insert((path.into(), how));
                    if flow.part.is_none() {
                        (flow.part, flow.overlaps) =
                            (Some(Part::new(Origin::Cell(path.into()), 0.0)), false);
                    }
                }
            }
        }
    }

    pub fn clip(&mut self, path: &str, reach: Reach, origin: Origin, flow: &mut Flow) {
        if flow.local.is_none() {
            self.check_margin(path, "clip", flow);
        }
        if let Some(fix) = reach.shares_faces {
            self.warn(path, "does not give each element exactly one owner", fix);
        }
        (flow.part, flow.overlaps) = (Some(Part::new(origin, 0.0)), false);
    }

    fn handed_down(&self, source: usize, output: &str) -> Flow {
        let flow = self.earlier[source].iter().find(|(name, _)| name == output).map(|(_, it)| it);
        let Some(flow) = flow.filter(|flow| flow.part.is_some()) else {
            return Flow { opaque: flow.is_some_and(|flow| flow.opaque), ..Flow::whole() };
        };
        let source = &self.levels[source];
        let part = Part::new(Origin::Parent, flow.margin().max(0.0) - self.level.overhang(source));
        // Otherwise several cells read the same one.
        let is_twin =
            (source.mode(), source.cell_size()) == (self.level.mode(), self.level.cell_size());
        let overlaps = flow.overlaps || !is_twin;
        Flow { part: Some(part), opaque: flow.opaque, overlaps, ..Flow::whole() }
    }

    /// How far outside the cell the elements of an earlier level's output can be.
    pub fn extent_of(&self, source: usize, output: &str) -> f64 {
        let flow = self.earlier[source].iter().find(|(name, _)| name == output);
        let ring =
            flow.and_then(|(_, flow)| flow.part.as_ref()).map_or(f64::INFINITY, |it| it.ring);
        let source = &self.levels[source];
        ring.max(0.0) + source.cell_size() - self.level.cell_size() + self.level.overhang(source)
    }

    /// Warns if what is read whole is a share of something that spans cells. A cell's own content,
    /// or all of its parent's, is complete as it is.
    pub fn reads_all(&mut self, path: &str, flow: &mut Flow, cause: &str, fix: &str) {
        let is_share = flow.part.as_ref().is_some_and(|part| part.origin != Origin::Parent);
        flow.is_per_source |= flow.part.is_some() && !is_share;
        if is_share && flow.local.is_none() && !flow.opaque {
            flow.needs = f64::INFINITY;
            self.warn(path, cause, fix);
        }
    }

    fn repeat(
        &mut self,
        path: &str,
        node: &Node,
        repeated: &Loop,
        mut inputs: Vec<Flow>,
        seed: Option<&Mark>,
    ) -> Flow {
        let Ok(body) = &repeated.body else { return Flow { opaque: true, ..Flow::whole() } };
        if repeated.wrapper == Wrapper::ApplyRules {
            return self.rewrite(path, node, body, inputs, seed);
        }
        if repeated.wrapper == Wrapper::WithNormals {
            // The points beside its own look that much further into the other inputs.
            for (_, other) in inputs.iter_mut().enumerate().filter(|it| it.0 != repeated.driver) {
                other.spend(node.normal_step(), HaloUse::Move(path.into()));
            }
            return Flow::joined(&deeper(|| self.plan(body, &format!("{path}/"), &inputs, seed)));
        }
        let mut driver = inputs[repeated.driver].clone();
        let by_point = node.inputs()[repeated.driver].name == "eachPoint";
        let mut seed = seed;
        if by_point {
            // An iteration sees one point, which is the same in any cell that has it.
            inputs[repeated.driver] = Flow::whole();
        } else if repeated.wrapper == Wrapper::RepeatUntil {
            let cause = "repeats until all of its input settles, of which a cell holds only a part";
            self.reads_all(path, &mut driver, cause, PASS_DOWN);
        } else if driver.part.is_some() {
            // An iteration's seed comes from all the points of its item.
            seed = seed.or(Some(&Mark::Iteration));
        }
        let outputs = deeper(|| self.plan(body, &format!("{path}/"), &inputs, seed));
        let mut made = Flow::joined(&outputs);
        if repeated.wrapper == Wrapper::RepeatUntil && driver.is_shared() && !made.is_shared() {
            // From the second round on, it carries what the cell has made of it.
            inputs[repeated.driver] = made;
            made = Flow::joined(&deeper(|| self.plan(body, &format!("{path}/"), &inputs, seed)));
        }
        if !by_point {
            return Flow { needs: made.needs.max(driver.needs), ..made };
        }
        driver.spend(f64::INFINITY, HaloUse::Move(path.into()));
        Flow { overlaps: driver.overlaps && made.overlaps, ..driver.having_read(made) }
    }

    /// A grammar treats each point of `in` alone if its rules do.
    fn rewrite(
        &mut self,
        path: &str,
        node: &Node,
        body: &Plan,
        mut inputs: Vec<Flow>,
        seed: Option<&Mark>,
    ) -> Flow {
        let (grammar, Some(payload)) = (node.grammar(), node.payload()) else {
            unreachable!("a loop is a wrapper")
        };
        let own =
            Reach::OWN.seeded(!grammar.roll.is_empty()).numbering("parentAttr", grammar.parent);
        let cells = self.node(path, node, own, vec![inputs.remove(0)], seed);
        let mut round = |cells: &Flow| {
            let mut given = vec![cells.clone(); payload.inputs.len()];
            payload.outer_inputs().zip(&inputs).for_each(|(it, flow)| given[it] = flow.clone());
            let made = deeper(|| self.plan(body, &format!("{path}/"), &given, seed));
            Flow::joined(made.iter().chain([cells]))
        };
        let mut made = round(&cells);
        if made.margin() >= cells.margin() {
            return made;
        }
        // What one round takes of the margin, every further round may take again.
        if cells.part.is_some() {
            made.spend(f64::INFINITY, HaloUse::Move(path.into()));
        }
        round(&made)
    }

    /// On a level that claims to be seamless, an output must be one set, shared out among the cells.
    fn check_seamless(&mut self, output: &str, node: &str, flow: &mut Flow) {
        match flow.local.clone() {
            _ if flow.opaque => {}
            Some((source, how)) => {
                flow.needs = f64::INFINITY;
                if !self.found.warnings.iter().any(|warning| *warning.node == *source) {
                    let cause =
                        format!("{}, so cells cannot agree on output {output:?}", how.cause());
                    self.warn(&source, &cause, how.fix());
                }
            }
            // What is only handed down may hold its halo on purpose.
            None if flow.overlaps && self.level.bakes(output) => {
                let cause = format!("gives output {output:?} elements that other cells have too");
                self.warn(node, &cause, "clip with a filterByBounds that is bound to min and max");
            }
            None => {}
        }
    }

    /// A node in a loop may be met twice, and the worse finding stands.
    pub fn note_search(&mut self, path: &str, searched: Searched) {
        let noted = self.found.searches.entry(path.to_owned()).or_insert(searched);
        *noted = searched.max(*noted);
    }

    pub fn warn(&mut self, node: &str, cause: &str, fix: &str) {
        let warning = SeamWarning { node: node.into(), cause: cause.into(), fix: fix.into() };
        if !self.found.warnings.contains(&warning) {
            self.found.warnings.push(warning);
        }
    }
}
