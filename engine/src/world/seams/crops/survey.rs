//! Following each chain from the inputs that have a reach to a level's outputs.

use std::sync::Arc;

use super::search::Search;
use super::trail::{Trail, is};
use super::{DO_UNBOUNDED, Reading, input_name};
use crate::ceilings::deeper;
use crate::graph::{Node, Wrapper};
use crate::nodes::{Reach, Sight};
use crate::plan::{Action, Loop, Plan, Task, Wire};
use crate::world::bind::Source;
use crate::world::crop::Crop;
use crate::world::seams::flow::{Flow, Origin, Part};
use crate::world::seams::margin::across_borders;
use crate::world::seams::marks::{Mark, path_of};
use crate::world::seams::walk::Walk;
use crate::{Category, Item};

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
    walk: &'b mut Walk<'a>,
    /// Each with its items, if those are known before anything is cooked.
    inputs: Vec<(Crop, &'a [Item])>,
    pub readings: Vec<Reading>,
}

impl Survey<'_, '_> {
    fn judge(mut self, outputs: Trail) {
        let (level, mut warnings) = (self.walk.level, Vec::new());
        for look in outputs.looks {
            let ((crop, items), reading) =
                (self.inputs[look.input], &mut self.readings[look.input]);
            let needed = look.need.reach(level, items);
            warnings.extend(look.need.shortfall(&reading.address, needed, crop.reach));
            reading.needs.extend(look.need.search.is_some().then_some(look.need));
        }
        for ((crop, items), reading) in self.inputs.iter().zip(&self.readings) {
            let can_be_cut = || items.iter().any(|item| item.has_lines_to_cut(crop.cuts_loops));
            if !reading.line_nodes.is_empty() && can_be_cut() {
                warnings.extend(reading.cut_lines());
            }
        }
        warnings.iter().for_each(|it| self.walk.warn(&it.node, &it.cause, &it.fix));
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
                Action::Run(operator) => self.node(&path, task, operator.reach(), inputs),
                Action::Loop(repeated) => self.repeat(&path, &task.node, repeated, inputs),
                Action::Boundary | Action::Fail(_) => Trail::default(),
            });
        }
        plan.layout.outputs.iter().map(|wire| on_wire(&made, wire)).collect()
    }

    fn node(&mut self, path: &str, task: &Task, reach: Reach, mut inputs: Vec<Trail>) -> Trail {
        let (node, level) = (&task.node, self.walk.level);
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
                    own.extent = f64::INFINITY;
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
        self.bind(path, node, reach, &mut own);
        if let Some(mut table) = table {
            table.parts().for_each(|it| self.readings[it.input].options.is_edits = true);
            table.clip(path, own.extent);
            own = own.having_read(table);
        }
        let moves = across_borders(level, reach.moves);
        own.spend(moves);
        own.extent += moves;
        own.looks.iter_mut().for_each(|look| look.has_moved |= reach.moves != [0.0; 3]);
        own
    }

    /// What the cell's own values do to a node's result.
    fn bind(&mut self, path: &str, node: &Node, reach: Reach, own: &mut Trail) {
        let (level, marks) = (self.walk.level, self.walk.marks.on(path));
        let halo = if marks.contains(&Mark::Cell) { 0.0 } else { level.halo().unwrap_or(0.0) };
        for mark in marks {
            match mark {
                Mark::Output(source, output) => own.extent = self.walk.extent_of(*source, output),
                Mark::Cell | Mark::Halo
                    if is(node, Category::Filter) || reach.pinned_by.is_some() =>
                {
                    own.clip(path, halo);
                }
                // A tile has the quads that start in its box.
                Mark::Cell | Mark::Halo => {
                    let overhangs =
                        |quad: &f64| level.cell_size() % quad != 0.0 || halo % quad != 0.0;
                    own.extent = halo + reach.parts.quad_size.filter(overhangs).unwrap_or(0.0);
                }
                // What is placed by a rule that cannot be seen is taken to be in the cell.
                Mark::Coord | Mark::Host if own.extent.is_infinite() => own.extent = 0.0,
                Mark::Part(input) => {
                    *own = Trail::of_part(path, *input, self.inputs[*input].0.reach);
                    return;
                }
                Mark::Coord | Mark::Host | Mark::Seed | Mark::Iteration => {}
            }
        }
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
        let carried = Trail { extent, ..Trail::joined([first.clone(), made]) };
        Trail::joined([round(&carried), carried])
    }

    /// The `cause` has `{}` where the input's name goes.
    pub fn warn(&mut self, path: &str, input: usize, cause: &str, fix: &str) {
        let name = format!("{:?}", input_name(&self.readings[input].address));
        self.walk.warn(path, &cause.replace("{}", &name), fix);
    }
}
