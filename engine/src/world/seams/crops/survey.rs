//! Following each chain from the inputs that have a reach to a level's outputs.

use std::sync::Arc;

use super::search::Search;
use super::trail::Trail;
use super::{DO_UNBOUNDED, Need, Reading, input_name};
use crate::Item;
use crate::ceilings::deeper;
use crate::graph::{Node, Wrapper};
use crate::nodes::{Operator, Reach, Sight};
use crate::plan::{Action, Loop, Plan, Task, Wire};
use crate::world::SeamWarning;
use crate::world::bind::Source;
use crate::world::crop::Crop;
use crate::world::seams::flow::{Flow, Origin, Part};
use crate::world::seams::margin::across_borders;
use crate::world::seams::marks::path_of;
use crate::world::seams::walk::Walk;

/// Adds to a walk's findings, and to the `flows` on the outputs of its `plan`.
pub(in crate::world::seams) fn survey(walk: &mut Walk, plan: &Plan, flows: &mut [Flow]) {
    let (level, mut inputs, mut readings) = (walk.level, Vec::new(), Vec::new());
    for (address, bind) in &level.options.binds {
        let Some(crop) = bind.1 else { continue };
        inputs.push((crop, if let Source::Items(items) = &bind.0 { &items[..] } else { &[] }));
        readings.push(Reading { address: address.clone(), ..Reading::default() });
    }
    if inputs.is_empty() {
        return;
    }
    let mut survey = Survey { walk, inputs, readings };
    let mut trails = survey.plan(plan, "", &[]);
    trails.truncate(level.outputs().len());
    for (trail, flow) in trails.iter().zip(flows) {
        let rings = trail.parts().map(|look| survey.inputs[look.input].0.reach - look.spent);
        if let Some(ring) = rings.reduce(f64::min) {
            flow.is_cropped = true;
            flow.part.get_or_insert(Part::new(Origin::Halo, ring.max(0.0)));
        }
    }
    survey.judge(Trail::joined(trails));
}

pub(super) struct Survey<'a, 'b> {
    pub walk: &'b mut Walk<'a>,
    /// Each with its items, if those are known before anything is cooked.
    pub inputs: Vec<(Crop, &'a [Item])>,
    pub readings: Vec<Reading>,
}

impl Survey<'_, '_> {
    fn judge(mut self, outputs: Trail) {
        let level = self.walk.level;
        for (input, reading) in self.readings.iter_mut().enumerate() {
            let (crop, items) = self.inputs[input];
            let needs = outputs.looks.iter().filter(|it| it.input == input).map(|it| &it.need);
            let (of_data, of_graph): (Vec<_>, Vec<_>) =
                needs.cloned().partition(|need| need.search.is_some());
            let address = reading.address.clone();
            let shortfall = |needs: &[Need], above: f64| {
                let (need, needed) = Need::widest(needs, level, items).filter(|it| it.1 > above)?;
                Some((need.shortfall(&address, needed, crop.reach)?, needed))
            };
            let (fault, asked) = shortfall(&of_graph, 0.0).unzip();
            fault.into_iter().for_each(|fault| reading.fault(fault));
            reading.needs = of_data;
            let is_new = |node: &str| reading.faults.iter().all(|fault| fault.node != node);
            reading.needs.retain(|need| is_new(&need.node));
            reading.line_nodes.retain(|node| is_new(node));

            let wider = shortfall(&reading.needs, asked.unwrap_or(0.0)).map(|it| it.0);
            let can_be_cut = || items.iter().any(|item| item.has_lines_to_cut(crop.cuts_loops));
            let cut = reading.cut_lines().filter(|_| can_be_cut());
            for warning in reading.faults.iter().chain(&wider).chain(&cut) {
                self.walk.warn(&warning.node, &warning.cause, &warning.fix);
            }
        }
        self.walk.found.readings = self.readings;
    }

    fn plan(&mut self, plan: &Plan, loops: &str, given: &[Trail]) -> Vec<Trail> {
        let mut made: Vec<Trail> = Vec::new();
        let on_wire = |made: &[Trail], wire: &Wire| match *wire {
            Wire::Step { step, .. } => made[step].clone(),
            Wire::Input(input) => given[input].clone(),
        };
        for (index, (step, task)) in plan.layout.steps.iter().zip(&plan.tasks).enumerate() {
            let path = path_of(plan, index, loops);
            let on_pin =
                |wires: &Vec<Wire>| Trail::joined(wires.iter().map(|it| on_wire(&made, it)));
            let inputs = step.inputs.iter().map(on_pin).collect();
            made.push(match &task.action {
                Action::Run(operator) => self.node(&path, task, operator, inputs),
                Action::Loop(repeated) => self.repeat(&path, &task.node, repeated, inputs),
                Action::Boundary | Action::Fail(_) => Trail::default(),
            });
        }
        plan.layout.outputs.iter().map(|wire| on_wire(&made, wire)).collect()
    }

    fn node(
        &mut self,
        path: &str,
        task: &Task,
        operator: &Operator,
        mut inputs: Vec<Trail>,
    ) -> Trail {
        let (node, level, reach) = (&task.node, self.walk.level, operator.reach());
        let pin = match reach.sight {
            _ if reach.parts.edits.is_some() => reach.parts.edits,
            Sight::Near { pin, .. } | Sight::Whole(Some(pin)) if inputs.len() > 1 => Some(pin),
            _ => None,
        };
        let place = node.inputs().iter().position(|it| Some(&*it.name) == pin);
        let consulted = place.map(|place| inputs.remove(place));
        let mut own = Trail::joined(inputs);
        self.check_counts(path, task, reach, &own, consulted.as_ref());

        let mut table = None;
        match (reach.sight, consulted) {
            (sight, Some(edits)) if reach.parts.edits.is_some() => {
                if let Sight::Near { .. } = sight {
                    own = self.search(path, node, reach, &own, None);
                    (own.extent, own.shape) = (f64::INFINITY, None);
                }
                table = Some(edits);
            }
            (Sight::Own | Sight::Window, _) => {}
            (Sight::Near { .. }, None) => own = self.search(path, node, reach, &own, None),
            (Sight::Near { .. }, Some(seen)) => {
                let seen = self.search(path, node, reach, &own, Some(&seen));
                own = own.having_read(seen);
            }
            (Sight::Whole(_) | Sight::Chained(_), None) => self.needs_all(path, &mut own),
            (Sight::Whole(_) | Sight::Chained(_), Some(mut seen)) => {
                self.needs_all(path, &mut seen);
                own = own.having_read(seen);
            }
        }
        own.pass(task, reach);
        let is_placed = self.bind((path, node), reach, operator.placing(), &mut own);
        if let Some(mut table) = table {
            table.parts().for_each(|it| self.readings[it.input].options.is_edits = true);
            table.clip(path, own.extent);
            own = own.having_read(table);
        }
        let moves = across_borders(level, reach.moves);
        own.spend(moves);
        if own.extent.is_finite() && !is_placed {
            own.mover = moves.is_infinite().then(|| path.into());
            own.extent += moves;
        }
        own.looks.iter_mut().for_each(|look| look.has_moved |= reach.moves != [0.0; 3]);
        own
    }

    /// What the `seekers` come to depend on by searching what is `consulted`, or else each other.
    fn search(
        &mut self,
        path: &str,
        node: &Arc<Node>,
        reach: Reach,
        seekers: &Trail,
        consulted: Option<&Trail>,
    ) -> Trail {
        let (level, searched) = (self.walk.level, consulted.unwrap_or(seekers));
        let read_on =
            |param: &str| if reach.of_consulted.contains(&param) { searched } else { seekers };
        let mut seen = Trail { looks: Vec::new(), ..searched.clone() };
        for mut look in searched.looks.iter().cloned() {
            let (input, (crop, items)) = (look.input, self.inputs[look.input]);
            let search = Search::new(node, reach, Some(input), read_on);
            let is_deferred = look.is_part && look.need.search.is_none() && search.reads_input();
            let width = search.width(level, items, !is_deferred);
            if look.is_part {
                let options = &mut self.readings[input].options;
                options.keeps_joints |= reach.seeks_shapes;
                options.keeps_crossings |= reach.parts.unites;
                if reach.parts.fills_loops && crop.cuts_loops {
                    let cause =
                        "takes the closed polylines of input {} for areas, but they are cut";
                    self.warn(
                        path,
                        input,
                        cause,
                        "remove cutLoops, or bind the areas to another input",
                    );
                }
                if let (Sight::Near { param, .. }, true) = (reach.sight, width.is_infinite()) {
                    let fix = format!(
                        "bound its {param} with a number above 0 or a clamp, or {DO_UNBOUNDED}"
                    );
                    self.warn(path, input, "has no bound on how far it looks into input {}", &fix);
                    continue;
                }
                look.spent += if is_deferred { 0.0 } else { width };
                (look.need.node, look.need.distance) = (path.into(), look.spent);
                look.need.search = look.need.search.or(is_deferred.then_some(search));
            } else {
                look.spent += width;
            }
            if consulted.is_some() {
                look.narrow(path, seekers.extent);
                look.need.mover.clone_from(&seekers.mover);
            }
            seen.looks.push(look);
        }
        seen
    }

    fn repeat(
        &mut self,
        path: &str,
        node: &Node,
        repeated: &Loop,
        mut inputs: Vec<Trail>,
    ) -> Trail {
        let (Ok(body), Some(payload)) = (&repeated.body, node.payload()) else {
            return Trail::default();
        };
        let (driver, mut given) = (repeated.driver, Vec::new());
        match repeated.wrapper {
            Wrapper::WithNormals => {
                let others = inputs.iter_mut().enumerate().filter(|it| it.0 != driver);
                others.for_each(|(_, other)| other.spend(node.normal_step()));
            }
            Wrapper::RepeatUntil => self.needs_all(path, &mut inputs[driver]),
            _ => {}
        }
        let mut round = |carried: &Trail| {
            if repeated.wrapper == Wrapper::ApplyRules {
                given = vec![carried.clone(); payload.inputs.len()];
                payload
                    .outer_inputs()
                    .zip(&inputs[1..])
                    .for_each(|(it, own)| given[it] = own.clone());
            } else {
                given.clone_from(&inputs);
                given[driver] = carried.clone();
            }
            Trail::joined(deeper(|| self.plan(body, &format!("{path}/"), &given)))
        };
        let first = &inputs[if repeated.wrapper == Wrapper::ApplyRules { 0 } else { driver }];
        let made = round(first);
        if !matches!(repeated.wrapper, Wrapper::RepeatUntil | Wrapper::ApplyRules) {
            return made;
        }
        // What one round adds to the extent, every further round may add again.
        let extent = if made.extent > first.extent { f64::INFINITY } else { first.extent };
        let shape = first.shape.filter(|_| made.shape == first.shape);
        let carried = Trail { extent, shape, ..Trail::joined([first.clone(), made]) };
        Trail::joined([round(&carried), carried])
    }

    /// The `cause` has `{}` where the input's name goes.
    pub fn warn(&mut self, path: &str, input: usize, cause: &str, fix: &str) {
        let name = format!("{:?}", input_name(&self.readings[input].address));
        let (node, cause, fix) = (path.into(), cause.replace("{}", &name), fix.into());
        self.readings[input].fault(SeamWarning { node, cause, fix });
    }
}
