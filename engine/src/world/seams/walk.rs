//! Following each chain of a level's graph from its sources to its outputs.

use super::SeamWarning;
use super::flow::{Flow, Locality, Origin, Part};
use super::marks::{Mark, Marks, path_of, plan};
use crate::ceilings::deeper;
use crate::graph::{Kind, Node, Wrapper};
use crate::nodes::{Reach, Sight};
use crate::plan::{Action, Loop, Plan, Wire};
use crate::world::{Blueprint, CellMode, Level};
use crate::{Category, Param, PinKind};

/// Widths such as 0.1 and 0.2 must not be found to exceed a halo of 0.3.
const ROUNDING: f64 = 1e-9;
const PASS_DOWN: &str = "do it on a coarser or unbounded level and pass the result down";

/// The flow on each output of a level, and the warnings. `parents` is the same for the level above.
pub(super) fn level(
    blueprint: &Blueprint,
    level: &Level,
    parents: &[(String, Flow)],
) -> (Vec<Flow>, Vec<SeamWarning>) {
    let graph = blueprint.rehearse(level).ok().filter(|_| level.mode() != CellMode::Unbounded);
    let Some(graph) = graph else { return (vec![Flow::whole(); level.outputs().len()], vec![]) };
    let marks = Marks::find(blueprint, level, &graph);
    let above = blueprint.above(level.index());
    let mut walk = Walk { level, above, parents, marks: &marks, warnings: Vec::new() };
    let mut flows = walk.plan(&plan(level, &graph), "", &[], marks.graph_seed.as_ref());
    for ((name, port), flow) in level.outputs().zip(&level.outputs.1).zip(&mut flows) {
        let node = &graph.nodes[port.node];
        if level.halo().is_some() && node.outputs()[port.pin].kind != PinKind::Value {
            walk.check_seamless(name, &node.id, flow);
        }
    }
    (flows, walk.warnings)
}

struct Walk<'a> {
    level: &'a Level,
    above: Option<&'a Level>,
    parents: &'a [(String, Flow)],
    marks: &'a Marks,
    warnings: Vec<SeamWarning>,
}

impl Walk<'_> {
    /// The flows on a plan's outputs. `seed` is what its graph seed follows, if that is the cell.
    fn plan(&mut self, plan: &Plan, loops: &str, given: &[Flow], seed: Option<&Mark>) -> Vec<Flow> {
        let mut made: Vec<Flow> = Vec::new();
        let on_wire = |made: &[Flow], wire: &Wire| match *wire {
            Wire::Step { step, .. } => made[step].clone(),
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
                    self.node(&path, &task.node, operator.reach(), inputs, seed)
                }
                Action::Loop(repeated) => self.repeat(&path, &task.node, repeated, inputs, seed),
                Action::Boundary | Action::Fail(_) => Flow { opaque: true, ..Flow::whole() },
            });
        }
        plan.layout.outputs.iter().map(|wire| on_wire(&made, wire)).collect()
    }

    fn node(
        &mut self,
        path: &str,
        node: &Node,
        reach: Reach,
        mut inputs: Vec<Flow>,
        seed: Option<&Mark>,
    ) -> Flow {
        // An input that is only consulted, as against the one whose elements come out.
        let consulted = match reach.sight {
            Sight::Near { pin, .. } | Sight::Whole(Some(pin)) if inputs.len() > 1 => {
                node.inputs().iter().position(|it| it.name == pin).map(|pin| inputs.remove(pin))
            }
            _ => None,
        };
        let mut flow = Flow::joined(&inputs);
        let fields = || node.values.iter().filter_map(Param::field);
        if fields().any(|field| field.counts_elements()) {
            let cause = "reads index or fraction, which count only the elements in the cell";
            self.reads_all(path, &mut flow, cause, "key on position or randomField instead");
        }
        let seeded = reach.seeded || fields().any(|field| field.is_seeded());
        let marks: Vec<_> = self.marks.on(path).iter().chain(seed.filter(|_| seeded)).collect();
        self.bind(path, node, reach, &marks, &mut flow);

        let mut seen = consulted.clone().unwrap_or_else(|| flow.clone());
        if let Some(param) = reach.numbering {
            let cause = format!("writes {param}, which counts only the elements in the cell");
            let mut both = flow.clone().having_read(seen.clone());
            self.reads_all(path, &mut both, &cause, "leave it empty");
            seen.needs = both.needs;
        }
        match reach.sight {
            Sight::Own | Sight::Window => {}
            Sight::Whole(_) => {
                let cause = "depends on all of its input, of which a cell holds only a part";
                self.reads_all(path, &mut seen, cause, PASS_DOWN);
            }
            Sight::Chained(fix) if seen.part.is_some() && !seen.opaque => {
                seen.needs = f64::INFINITY;
                self.warn(
                    path,
                    "reads its neighbours' answers, which no halo is wide enough for",
                    fix,
                );
            }
            Sight::Chained(_) => {}
            Sight::Near { param, width, .. } => {
                // Elements that have left their cell look from where they now are.
                let strayed = if consulted.is_some() { (-flow.margin()).max(0.0) } else { 0.0 };
                self.looks(path, param, self.across_borders(width.most) + strayed, &mut seen);
            }
        }
        flow = if consulted.is_some() { flow.having_read(seen) } else { seen };
        // A sector owns by a stored arc position, which no move changes.
        if self.level.mode() != CellMode::Path {
            flow.spend(self.across_borders(reach.moves));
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
                Mark::Parent(output) => *flow = self.parent(output),
                Mark::Halo if selects && halo > 0.0 && !marks.contains(&&Mark::Cell) => {
                    if flow.margin() > halo {
                        flow.part = Some(Part::new(Origin::Halo, halo));
                    }
                }
                Mark::Halo | Mark::Cell if selects => self.clip(path, reach, flow),
                Mark::Seed | Mark::Halo | Mark::Cell | Mark::Coord => {
                    let how =
                        if *mark == Mark::Seed { Locality::Seed } else { Locality::Placement };
                    flow.local.get_or_insert((path.into(), how));
                    if flow.part.is_none() {
                        (flow.part, flow.overlaps) =
                            (Some(Part::new(Origin::Cell(path.into()), 0.0)), false);
                    }
                }
            }
        }
    }

    fn clip(&mut self, path: &str, reach: Reach, flow: &mut Flow) {
        if flow.local.is_none() {
            self.check_margin(path, "clips elements that have come", flow);
        }
        if let Some(fix) = reach.shares_faces {
            self.warn(path, "does not give each element exactly one owner", fix);
        }
        (flow.part, flow.overlaps) = (Some(Part::new(Origin::Cell(path.into()), 0.0)), false);
    }

    fn parent(&self, output: &str) -> Flow {
        let flow = self.parents.iter().find(|(name, _)| name == output).map(|(_, flow)| flow);
        let Some((above, flow)) = self.above.zip(flow).filter(|(_, flow)| flow.part.is_some())
        else {
            return Flow::whole();
        };
        let width = |level: &Level| level.sectors().map_or(level.cell_size(), |it| it.width);
        let ratio = width(above) / width(self.level);
        // A child belongs to the parent that holds its centre, so half of it can stick out.
        let overhang =
            if (ratio - ratio.round()).abs() < ROUNDING { 0.0 } else { width(self.level) / 2.0 };
        let part = Part::new(Origin::Parent, flow.margin().max(0.0) - overhang);
        Flow { part: Some(part), opaque: flow.opaque, ..Flow::whole() }
    }

    fn looks(&mut self, path: &str, param: &str, width: f64, seen: &mut Flow) {
        seen.spend(width);
        if let Some((source, how)) = seen.local.clone().filter(|_| width > 0.0 && !seen.opaque) {
            seen.needs = f64::INFINITY;
            let cause = format!("{}, and node {path:?} then looks at neighbours", how.cause());
            self.warn(&source, &cause, how.fix());
        } else if width.is_infinite()
            && seen.part.as_ref().is_some_and(|it| it.origin != Origin::Parent)
        {
            let cause = format!("has no bound on how far it looks, as its {param} sets none");
            self.reads_all(path, seen, &cause, "give it a number, or clamp its field");
        } else if width.is_finite() {
            self.check_margin(path, "depends on elements", seen);
        }
    }

    /// Warns if the part is no longer right all over the cell.
    fn check_margin(&mut self, path: &str, action: &str, flow: &mut Flow) {
        let Some(part) = flow.part.as_mut().filter(|_| !flow.opaque) else { return };
        let was_broken = flow.needs.is_infinite();
        flow.needs = flow.needs.max(part.spent);
        if part.margin() >= -ROUNDING || part.spent <= part.reported || was_broken {
            return;
        }
        part.reported = part.spent;
        let spent = (part.spent / ROUNDING).round() / (1.0 / ROUNDING).round();
        let cause = match spent.is_finite() {
            true => format!(
                "{action} from up to {spent} outside the cell, counting the nodes before it"
            ),
            false => format!("{action} from a distance that the graph does not bound"),
        };
        let fix = match &part.origin {
            _ if spent.is_infinite() => "clip before they move, or clamp the move".to_owned(),
            Origin::Halo => format!("raise the halo from {} to {spent}", part.ring),
            Origin::Cell(clip) if self.level.mode() == CellMode::Path => {
                format!("put it before {clip:?}, which keeps only the sector's own")
            }
            Origin::Cell(clip) => format!(
                "{clip:?} keeps only the cell's own box, so bind that to haloMin and haloMax \
                 with a halo of {spent}, and clip afterwards"
            ),
            Origin::Parent => {
                "the parent cell does not hold them all, so make the cell sizes divide \
                 and look no further than it does, or pass them down from an unbounded level"
                    .to_owned()
            }
        };
        self.warn(path, &cause, &fix);
    }

    /// Warns if what is read whole is a share of something that spans cells. A cell's own content,
    /// or all of its parent's, is complete as it is.
    fn reads_all(&mut self, path: &str, flow: &mut Flow, cause: &str, fix: &str) {
        let is_share = flow.part.as_ref().is_some_and(|part| part.origin != Origin::Parent);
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
            seed = seed.or(Some(&Mark::Seed));
        }
        let outputs = deeper(|| self.plan(body, &format!("{path}/"), &inputs, seed));
        let made = Flow::joined(&outputs);
        if !by_point {
            return Flow { needs: made.needs.max(driver.needs), ..made };
        }
        driver.spend(f64::INFINITY);
        Flow { overlaps: driver.overlaps && made.overlaps, ..driver.having_read(made) }
    }

    /// On a level that claims to be seamless, an output must be one set, shared out among the cells.
    fn check_seamless(&mut self, output: &str, node: &str, flow: &mut Flow) {
        match flow.local.clone() {
            _ if flow.opaque => {}
            Some((source, how)) => {
                flow.needs = f64::INFINITY;
                if !self.warnings.iter().any(|warning| *warning.node == *source) {
                    let cause =
                        format!("{}, so cells cannot agree on output {output:?}", how.cause());
                    self.warn(&source, &cause, how.fix());
                }
            }
            None if flow.overlaps => {
                let cause = format!("gives output {output:?} elements that other cells have too");
                self.warn(node, &cause, "clip with a filterByBounds that is bound to min and max");
            }
            None => {}
        }
    }

    /// The largest of these distances on an axis that has borders.
    fn across_borders(&self, [x, y, z]: [f64; 3]) -> f64 {
        if self.level.mode() == CellMode::Xz { x.max(z) } else { x.max(y).max(z) }
    }

    fn warn(&mut self, node: &str, cause: &str, fix: &str) {
        let warning = SeamWarning { node: node.into(), cause: cause.into(), fix: fix.into() };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl Locality {
    fn cause(self) -> &'static str {
        match self {
            Self::Seed => "draws from a seed that differs in each cell",
            Self::Placement => "makes its result relative to the cell",
        }
    }

    fn fix(self) -> &'static str {
        match self {
            Self::Seed => "bind worldSeed or levelSeed instead",
            Self::Placement => "start from pointScatterInWorld, whose box only selects",
        }
    }
}
