//! One run of a plan.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pcg_kernels::geometry::Frame;
use pcg_kernels::{Exec, Fault};
use pcg_scheduler::{Cancelled, Failure, Start};

use super::memo::Memo;
use super::reports::NodeReports;
use super::space::{self, Framing};
use super::{apply_rules, for_each, pipeline, repeat_until, stale_normals, with_normals};
use crate::ceilings::deeper;
use crate::gpu::{NodePaths, Offload};
use crate::graph::Wrapper;
use crate::lower::Runner;
use crate::named_files::NamedFiles;
use crate::nodes::{Context, Operator, Outputs, PinSet};
use crate::plan::{Action, Plan, Step, Wire};
use crate::warning::Warnings;
use crate::{Error, Item, Result, Warning};

/// A list of no more items than this is not worth checking.
const FEW_ITEMS: f64 = 4096.0;
/// An item's place in a list, and in the copies that a step makes of that.
const PLACE_BYTES: f64 = 32.0;

/// Which of a plan's jobs to run.
#[derive(Clone, Copy)]
pub(crate) enum Pass<'a> {
    All,
    /// Only those that no bind or carry reaches. There are no outputs yet.
    Invariant,
    /// Only the others, given what an earlier run under the same seed retained.
    Varying(&'a Retained),
    /// Only the marked steps, given the others that they read: see [`Retained::steps_for`].
    Marked(&'a [bool], &'a Retained),
}

/// The results that a run kept, by step.
pub(crate) struct Retained(Vec<Made>);

/// What one step gave.
#[derive(Clone, Default)]
pub(super) struct Made {
    /// `None` if nothing reads them, or once the last reader has.
    pub outputs: Option<Outputs>,
    warnings: Vec<Warning>,
}

/// A plan, and everything about one run of it that the plan does not hold.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub plan: &'a Plan,
    /// The graph seed.
    pub seed: u32,
    pub pass: Pass<'a>,
    /// The collection on each exposed input of a loop's body.
    pub inputs: &'a [&'a [Item]],
    /// How many times the loops around it run it, to hold nested loops to the work limit.
    pub repeats: f64,
    pub(super) files: &'a NamedFiles,
    pub(super) memo: Option<&'a Memo>,
    pub(super) reports: Option<&'a NodeReports<'a>>,
}

/// A step's result, until its last reader has taken it.
struct Slot {
    made: Made,
    readers: usize,
}

/// A run under way.
struct Running<'a> {
    run: &'a Run<'a>,
    seeds: Vec<u32>,
    homes: Vec<&'a Frame>,
    slots: Vec<Mutex<Slot>>,
}

impl<'a> Run<'a> {
    pub fn new(plan: &'a Plan, seed: u32) -> Self {
        Self {
            plan,
            seed,
            pass: Pass::All,
            inputs: &[],
            repeats: 1.0,
            files: &plan.files,
            memo: None,
            reports: None,
        }
    }

    pub fn with_pass(self, pass: Pass<'a>) -> Self {
        Self { pass, ..self }
    }

    pub fn with_files(self, files: &'a NamedFiles) -> Self {
        Self { files, ..self }
    }

    /// Runs the jobs, and fails as the earliest failing node in visit order does.
    pub fn execute(&self, runner: &Runner) -> Result<Retained> {
        runner.gpu.check()?;
        let layout = &self.plan.layout;
        let slots = layout
            .steps
            .iter()
            .map(|step| Mutex::new(Slot { made: Made::default(), readers: step.readers }));
        let running = Running {
            run: self,
            seeds: self.plan.seeds(self.seed),
            homes: space::homes(self.plan),
            slots: slots.collect(),
        };
        let outcome = layout.jobs.run(runner.exec.workers, Start::Inline, |job, workers| {
            let runner = Runner { exec: Exec { workers, ..runner.exec }, ..*runner };
            let failed =
                |(step, error)| (step, self.plan.blame(step, self.plan.with_unbound(step, error)));
            deeper(|| running.job(&runner, &layout.groups[job].steps)).map_err(failed)
        });
        outcome.map_err(|failure| match failure {
            Failure::Job(error) => error,
            Failure::Cancelled => Cancelled.into(),
            Failure::Panic(job, panic) => {
                self.plan.blame(layout.groups[job].steps[0], panic.into())
            }
        })?;
        let retained =
            Retained(running.slots.into_iter().map(|slot| slot.into_inner().made).collect());
        let outputs = layout.outputs.iter().flat_map(|&wire| self.collection(&retained, wire));
        runner.gpu.deliver(&runner.exec, outputs.flat_map(Item::planes))?;
        Ok(retained)
    }

    /// The collection on each of the plan's outputs, from what [`execute`](Self::execute) returned.
    pub fn outputs(&self, retained: &Retained) -> Outputs {
        let outputs = self.plan.layout.outputs.iter();
        outputs.map(|&wire| self.collection(retained, wire).to_vec()).collect()
    }

    /// The warnings of every step in visit order, with those of the earlier run that it builds on.
    pub fn warnings(&self, retained: &Retained) -> Vec<Warning> {
        let of_step = |(index, step): (usize, &Step)| {
            let made = match self.pass {
                Pass::Varying(earlier) if !step.varying => &earlier.0[index],
                _ => &retained.0[index],
            };
            made.warnings.iter().map(move |it| self.plan.attribute(index, it.clone()))
        };
        self.plan.layout.steps.iter().enumerate().flat_map(of_step).collect()
    }

    fn collection<'r>(&'r self, retained: &'r Retained, wire: Wire) -> &'r [Item] {
        self.given(wire).unwrap_or_else(|| retained.get(wire))
    }

    /// The collection on a wire, if it was known before the run began.
    fn given(&self, wire: Wire) -> Option<&'a [Item]> {
        match (wire, self.pass) {
            (Wire::Input(input), _) => Some(self.inputs[input]),
            (Wire::Step { step, .. }, Pass::Varying(earlier))
                if !self.plan.layout.steps[step].varying =>
            {
                Some(earlier.get(wire))
            }
            (Wire::Step { step, .. }, Pass::Marked(marked, earlier)) if !marked[step] => {
                Some(earlier.get(wire))
            }
            _ => None,
        }
    }

    /// Refuses to run a loop's body `times` times if, with the loops around it, that is too much.
    pub(super) fn admit_repeats(&self, exec: &Exec, body: &Plan, times: usize) -> Result<f64> {
        /// The work of running a node at all, in the unit of comparing two points.
        const STEP_WORK: f64 = 256.0;
        let repeats = self.repeats * times as f64;
        exec.admit_work(repeats * (body.tasks.len() + 1) as f64 * STEP_WORK, "steps of loop work")?;
        Ok(repeats)
    }
}

impl Retained {
    pub(super) fn nothing(plan: &Plan) -> Self {
        Self(vec![Made::default(); plan.tasks.len()])
    }

    /// Marks the steps that some of a plan's outputs need, but for those whose results it holds.
    pub(super) fn steps_for(&self, plan: &Plan, outputs: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.0.len()];
        let mut waiting: Vec<_> = outputs.filter_map(|it| plan.layout.outputs[it].step()).collect();
        while let Some(step) = waiting.pop() {
            if self.0[step].outputs.is_none() && !std::mem::replace(&mut marked[step], true) {
                waiting.extend(plan.layout.steps[step].sources());
            }
        }
        marked
    }

    /// Takes those results of another run that are the same in every run.
    pub(super) fn add_invariant(&mut self, plan: &Plan, run: Self) {
        for ((held, made), step) in self.0.iter_mut().zip(run.0).zip(&plan.layout.steps) {
            if !step.varying && made.outputs.is_some() {
                *held = made;
            }
        }
    }

    fn get(&self, wire: Wire) -> &[Item] {
        let Wire::Step { step, pin } = wire else { return &[] };
        self.0[step].outputs.as_ref().map_or(&[], |outputs| &outputs[pin])
    }
}

impl Running<'_> {
    /// Runs one job. An error comes with the step at fault.
    fn job(&self, runner: &Runner, mut steps: &[usize]) -> Result<(), (usize, Error)> {
        let Run { plan, pass, memo, .. } = *self.run;
        let varying = plan.layout.steps[steps[0]].varying;
        let is_due = match pass {
            Pass::All => true,
            Pass::Invariant => !varying,
            Pass::Varying(_) => varying,
            Pass::Marked(marked, _) => marked[steps[0]],
        };
        if !is_due {
            return Ok(());
        }
        let path = |&step: &usize| plan.path(step).join("/");
        let name = || steps.iter().map(path).collect::<Vec<_>>().join(" -> ");
        let _span = tracing::debug_span!("job", name = %name()).entered();
        let mut one_by_one = false;
        while let Some(&first) = steps.first() {
            runner.exec.check().map_err(|fault| (first, fault.into()))?;
            let began = Instant::now();
            let inputs = self.take_inputs(&runner.exec, first).map_err(|it| (first, it.into()))?;
            if let Some(made) =
                memo.and_then(|memo| memo.recall(plan, first, self.seeds[first], &inputs))
            {
                self.finish(first, made, None);
                steps = &steps[1..];
                continue;
            }
            let made = match runner.frames.is_none() && self.homes.is_empty() {
                true => self.chain(runner, steps, &inputs, &mut one_by_one),
                false => self.framed_chain(runner, steps, &inputs, &mut one_by_one),
            }
            .map_err(|error| (first, error))?;
            let done;
            (done, steps) = steps.split_at(made.len());
            self.record(done, inputs, made, began);
        }
        Ok(())
    }

    /// Runs all of `steps` as one pipeline, or else only the first.
    fn chain(
        &self,
        runner: &Runner,
        steps: &[usize],
        inputs: &[Vec<Item>],
        one_by_one: &mut bool,
    ) -> Result<Vec<Made>> {
        if !*one_by_one && steps.len() > 1 {
            if let Some(made) = self.fused(&named(runner, &|| self.paths(steps)), steps, inputs) {
                return Ok(made);
            }
            // Something in the chain failed. Going node by node finds which, and why.
            runner.exec.check()?;
            runner.reruns.fetch_add(1, Ordering::Relaxed);
            *one_by_one = true;
        }
        let (first, paths) = (steps[0], || self.paths(&steps[..1]));
        Ok(vec![self.cook(&named(runner, &paths), first, inputs, |cx| self.step(cx, first))?])
    }

    /// [`chain`](Self::chain) in cell space, for as many steps as share the frame of the first.
    fn framed_chain(
        &self,
        runner: &Runner,
        steps: &[usize],
        inputs: &[Vec<Item>],
        one_by_one: &mut bool,
    ) -> Result<Vec<Made>> {
        let plan = self.run.plan;
        let home = |step: usize| runner.frames.map_or_else(|| self.homes[step], |it| it.home);
        let mut framing = Framing::of(runner, plan, steps[0], home, inputs)?;
        let steps = &steps[..framing.chain(plan, steps, home)];
        loop {
            let mut made =
                self.chain(&framing.runner(runner), steps, &framing.inputs, one_by_one)?;
            if !made[0].outputs.as_ref().map_or(Ok(false), |it| framing.follow(runner, it))? {
                for (made, &step) in made.iter_mut().zip(steps) {
                    made.warnings.extend(framing.warning(&plan.tasks[step]));
                }
                return Ok(made);
            }
        }
    }

    fn paths(&self, steps: &[usize]) -> Vec<Vec<String>> {
        let path = |&step: &usize| self.run.plan.path(step).into_iter().map(String::from).collect();
        steps.iter().map(path).collect()
    }

    fn take_inputs(&self, exec: &Exec, step: usize) -> Result<Vec<Vec<Item>>, Fault> {
        let steps = &self.run.plan.layout.steps;
        let join = |wires: &Vec<Wire>| {
            let mut items = Vec::new();
            // Joining a list with itself again and again makes no new item, only more places.
            let mut add = |more: &[Item]| {
                let places = (items.len() + more.len()) as f64;
                if places > FEW_ITEMS {
                    exec.admit(places, 0, "items")?;
                    exec.admit_bytes(places * PLACE_BYTES)?;
                }
                items.extend_from_slice(more);
                Ok::<_, Fault>(())
            };
            for &wire in wires {
                match (self.run.given(wire), wire) {
                    (None, Wire::Step { step, pin }) => {
                        let mut slot = self.slots[step].lock();
                        add(slot.made.outputs.as_ref().map_or(&[], |outputs| &outputs[pin]))?;
                        slot.readers -= 1;
                        if slot.readers == 0 && !steps[step].retained {
                            slot.made.outputs = None;
                        }
                    }
                    (given, _) => add(given.unwrap_or_default())?,
                }
            }
            Ok(items)
        };
        steps[step].inputs.iter().map(join).collect()
    }

    /// The outputs of those steps of a chain that anything else will read.
    fn fused(&self, runner: &Runner, steps: &[usize], inputs: &[Vec<Item>]) -> Option<Vec<Made>> {
        let plan = self.run.plan;
        let (chain, spawner) = match steps.split_last()? {
            (&last, chain) if plan.tasks[last].pointwise().is_none() => (chain, Some(last)),
            _ => (steps, None),
        };
        let stage = |index: &usize| {
            let step = &plan.layout.steps[*index];
            let stored = step.retained || (Some(index) == chain.last() && step.readers > 0);
            Some(pipeline::Stage {
                node: plan.tasks[*index].pointwise()?,
                origin: (&plan.tasks[*index].node, plan.owner_id(*index)),
                seed: self.seeds[*index],
                stored,
            })
        };
        let stages: Vec<_> = chain.iter().map(stage).collect::<Option<_>>()?;
        let silent = Mutex::default();
        let cx = self.context(runner, steps[0], inputs, &silent);
        let (mut outputs, transforms) = pipeline::run(&cx, &stages, spawner.is_some()).ok()?;
        outputs.iter_mut().flatten().try_for_each(|it| adopt(runner, it)).ok()?;
        let given = std::iter::once(Some(inputs)).chain(outputs.iter().map(Option::as_deref));
        let warnings = stages.iter().zip(given).map(|(stage, given)| match given {
            Some(given) => stale_normals::check(runner, stage.origin.0, given),
            None => Ok(None),
        });
        let warnings: Vec<_> = warnings.collect::<Result<_, _>>().ok()?;
        let made =
            outputs.into_iter().zip(warnings).zip(&stages).map(|((outputs, warning), stage)| {
                Made {
                    outputs: outputs.filter(|_| stage.stored),
                    warnings: Vec::from_iter(warning),
                }
            });
        let mut made: Vec<_> = made.collect();
        if let Some(step) = spawner {
            let Action::Run(Operator::Kernel(node)) = &plan.tasks[step].action else { return None };
            let spawn =
                |cx: &Context| Ok(node.cook(&Context { transforms: Some(&transforms), ..*cx })?);
            made.push(self.cook(runner, step, made.last()?.outputs.as_ref()?, spawn).ok()?);
        }
        Some(made)
    }

    /// Runs one step's work in its context, charges what it made, and gathers its warnings.
    fn cook(
        &self,
        runner: &Runner,
        step: usize,
        inputs: &[Vec<Item>],
        work: impl FnOnce(&Context) -> Result<Outputs>,
    ) -> Result<Made> {
        let stale = stale_normals::check(runner, &self.run.plan.tasks[step].node, inputs)?;
        let raised = Mutex::new(Vec::from_iter(stale));
        let mut outputs = work(&self.context(runner, step, inputs, &raised))?;
        adopt(runner, &mut outputs)?;
        Ok(Made { outputs: Some(outputs), warnings: Warnings::distinct(&raised.into_inner()) })
    }

    fn step(&self, cx: &Context, step: usize) -> Result<Outputs> {
        let task = &self.run.plan.tasks[step];
        if task.reads_planes() {
            cx.runner.fetch(cx.inputs)?;
        }
        if task.node.is_unbound() {
            cx.warn(task.node.unbound_warning());
        }
        match &task.action {
            Action::Run(Operator::Kernel(node)) => Ok(node.cook(cx)?),
            Action::Run(Operator::Pointwise(node)) if cx.read.goes_past_first() => {
                cx.runner.fetch(cx.inputs)?;
                Ok(node.cook_every_output(cx)?)
            }
            Action::Run(Operator::Pointwise(node)) => {
                let origin = (&*task.node, cx.node_id);
                let stage = pipeline::Stage { node: &**node, origin, seed: cx.seed, stored: true };
                Ok(pipeline::run(cx, &[stage], false)?.0.into_iter().flatten().flatten().collect())
            }
            Action::Loop(repeated) => {
                let run = match repeated.wrapper {
                    Wrapper::ForEach => for_each::run,
                    Wrapper::RepeatUntil => repeat_until::run,
                    Wrapper::ApplyRules => apply_rules::run,
                    Wrapper::WithNormals => with_normals::run,
                    Wrapper::Subgraph => unreachable!("a subgraph is inlined"),
                };
                run(self.run, cx, &task.node, repeated)
            }
            Action::Boundary => Ok(Vec::new()),
            Action::Fail(error) => Err(error.clone()),
        }
    }

    fn context<'a>(
        &'a self,
        runner: &'a Runner,
        step: usize,
        inputs: &'a [Vec<Item>],
        warnings: &'a Mutex<Vec<Warning>>,
    ) -> Context<'a> {
        let node = &self.run.plan.tasks[step].node;
        let (mut wired, wires) = (PinSet::default(), &self.run.plan.layout.steps[step].inputs);
        (0..wires.len()).filter(|&pin| !wires[pin].is_empty()).for_each(|pin| wired.insert(pin));
        Context {
            runner,
            exec: &runner.exec,
            seed: self.seeds[step],
            node_id: self.run.plan.owner_id(step),
            files: self.run.files,
            pins: node.inputs(),
            inputs,
            wired,
            output_pins: node.outputs(),
            read: self.run.plan.layout.steps[step].read,
            transforms: None,
            warnings,
        }
    }

    /// Publishes what consecutive steps of one job made, sharing the time out evenly.
    fn record(&self, steps: &[usize], mut inputs: Vec<Vec<Item>>, made: Vec<Made>, began: Instant) {
        let share = began.elapsed() / steps.len() as u32;
        for (&step, made) in steps.iter().zip(made) {
            if let (Some(memo), Some(outputs)) = (self.run.memo, &made.outputs) {
                memo.remember(self.run.plan, step, self.seeds[step], &inputs, &made);
                inputs.clone_from(outputs);
            }
            self.finish(step, made, Some(share));
        }
    }

    /// `spent` is `None` for a result that came from the cache.
    fn finish(&self, step: usize, made: Made, spent: Option<Duration>) {
        self.slots[step].lock().made = made;
        if let Some(reports) = self.run.reports {
            reports.finish(step, spent);
        }
    }
}

/// A runner whose GPU reports name these nodes.
fn named<'r>(runner: &Runner<'r>, nodes: &'r NodePaths<'r>) -> Runner<'r> {
    Runner { gpu: Offload { nodes: Some(nodes), ..runner.gpu }, ..*runner }
}

/// Gives a step's outputs their origin, and puts them on the budget. Inputs get there as the outputs
/// of a `dataInput`.
fn adopt(runner: &Runner, outputs: &mut Outputs) -> Result<(), Fault> {
    space::mark(runner, outputs)?;
    outputs.iter().flatten().try_for_each(|item| item.charge(&runner.exec))
}
