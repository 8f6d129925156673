//! One job of a run: its steps as one pipeline, or in pieces where that cannot be.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use pcg_kernels::geometry::{Frame, Plane};
use pcg_kernels::{Exec, Fault};
use web_time::Instant;

use super::pipeline::{self, Link, Spawner, Stage};
use super::run::{Made, Pass, Retained, Run};
use super::{apply_rules, for_each, repeat_until, space, stale_normals, with_normals};
use crate::gpu::{NodePaths, Offload};
use crate::graph::Wrapper;
use crate::lower::Runner;
use crate::nodes::{Context, Operator, Outputs, PinSet};
use crate::plan::{Action, Wire};
use crate::warning::Warnings;
use crate::{Error, Item, Result, Warning};

/// A list of no more items than this is not worth checking.
const FEW_ITEMS: f64 = 4096.0;
/// An item's place in a list, and in the copies that a step makes of that.
const PLACE_BYTES: f64 = 32.0;

/// A step's result, until its last reader has taken it.
struct Slot {
    made: Made,
    readers: usize,
    is_begun: bool,
}

/// A run under way.
pub(super) struct Running<'a> {
    run: &'a Run<'a>,
    seeds: Vec<u32>,
    homes: Vec<&'a Frame>,
    slots: Vec<Mutex<Slot>>,
}

/// How much of a job still fuses. Each failure takes it a step down, until one node is left to say why.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fusing {
    All,
    /// All but the next step, a lookup that has declined.
    AfterNext,
    NoLookups,
    Nothing,
}

impl<'a> Running<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        let slot = |readers| Mutex::new(Slot { made: Made::default(), readers, is_begun: false });
        let slots = run.plan.layout.steps.iter().map(|step| slot(step.readers)).collect();
        Self { run, seeds: run.plan.seeds(run.seed), homes: space::homes(run.plan), slots }
    }

    pub fn into_retained(self) -> Retained {
        Retained(self.slots.into_iter().map(|slot| slot.into_inner().made).collect())
    }

    /// Whether the job that starts with this step is part of the run's pass, and has not begun.
    pub fn is_due(&self, first: usize) -> bool {
        let varying = self.run.plan.layout.steps[first].varying;
        let is_in_pass = match self.run.pass {
            Pass::All => true,
            Pass::Invariant => !varying,
            Pass::Varying(_) => varying,
            Pass::Marked(marked, _) => marked[first],
        };
        is_in_pass && !self.slots[first].lock().is_begun
    }

    pub fn span(&self, steps: &[usize]) -> tracing::Span {
        let path = |&step: &usize| self.run.plan.path(step).join("/");
        let name = || steps.iter().map(path).collect::<Vec<_>>().join(" -> ");
        tracing::debug_span!("job", name = %name())
    }

    /// Runs one job. An error comes with the step at fault.
    pub async fn job(
        &self,
        runner: &Runner<'_>,
        mut steps: &[usize],
    ) -> Result<(), (usize, Error)> {
        let (Run { plan, memo, .. }, mut fusing) = (*self.run, Fusing::All);
        self.slots[steps[0]].lock().is_begun = true;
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
            let made = self.framed(runner, steps, &inputs, &mut fusing).await;
            let made = made.map_err(|error| (first, error))?;
            let done;
            (done, steps) = steps.split_at(made.len());
            done[1..].iter().for_each(|&step| self.release(step, 1..usize::MAX));
            self.record(done, inputs, made, began);
        }
        Ok(())
    }

    /// [`chain`](Self::chain). In cell space that gets the steps that share the frame of the first, and
    /// their inputs in that.
    async fn framed(
        &self,
        runner: &Runner<'_>,
        steps: &[usize],
        inputs: &[Vec<Item>],
        fusing: &mut Fusing,
    ) -> Result<Vec<Made>> {
        let plan = self.run.plan;
        let Some((mut framing, steps)) = space::frame(runner, plan, &self.homes, steps, inputs)?
        else {
            return self.chain(runner, steps, inputs, fusing).await;
        };
        loop {
            let mut made =
                self.chain(&framing.runner(runner), steps, &framing.inputs, fusing).await?;
            if framing.settles(runner, plan, steps, &mut made)? {
                return Ok(made);
            }
        }
    }

    /// Runs as many of `steps` as it can as one pipeline, or else only the first.
    async fn chain(
        &self,
        runner: &Runner<'_>,
        steps: &[usize],
        inputs: &[Vec<Item>],
        fusing: &mut Fusing,
    ) -> Result<Vec<Made>> {
        let looks_up = |&step: &usize| self.run.plan.looks_up(step);
        loop {
            let steps = match *fusing {
                Fusing::All => steps,
                Fusing::NoLookups => &steps[..steps.iter().take_while(|it| !looks_up(it)).count()],
                Fusing::AfterNext | Fusing::Nothing => &[],
            };
            let has_lookups = steps.iter().any(looks_up);
            if steps.len() < 2 && !has_lookups {
                break;
            }
            let paths = || self.paths(steps);
            match self.fused(&named(runner, &paths), steps, inputs).await {
                Some(made) if made.is_empty() => break,
                Some(made) => {
                    if made.len() < steps.len() {
                        *fusing = Fusing::AfterNext;
                    }
                    return Ok(made);
                }
                None => runner.exec.check()?,
            }
            let reruns =
                if has_lookups { &runner.reruns.by_kernels } else { &runner.reruns.by_nodes };
            reruns.fetch_add(1, Ordering::Relaxed);
            *fusing = if has_lookups { Fusing::NoLookups } else { Fusing::Nothing };
        }
        if *fusing == Fusing::AfterNext {
            *fusing = Fusing::All;
        }
        let paths = || self.paths(&steps[..1]);
        Ok(vec![self.cook(&named(runner, &paths), steps[0], inputs, None).await?])
    }

    fn paths(&self, steps: &[usize]) -> Vec<Vec<String>> {
        let path = |&step: &usize| self.run.plan.path(step).into_iter().map(String::from).collect();
        steps.iter().map(path).collect()
    }

    fn take_inputs(&self, exec: &Exec, step: usize) -> Result<Vec<Vec<Item>>, Fault> {
        let wires = &self.run.plan.layout.steps[step].inputs;
        let inputs = wires.iter().map(|wires| self.join(exec, wires)).collect();
        self.release(step, 0..wires.len());
        inputs
    }

    /// The items on some wires.
    fn join(&self, exec: &Exec, wires: &[Wire]) -> Result<Vec<Item>, Fault> {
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
                    add(self.slots[step].lock().made.outputs.as_ref().map_or(&[], |it| &it[pin]))?;
                }
                (given, _) => add(given.unwrap_or_default())?,
            }
        }
        Ok(items)
    }

    /// Notes that a step has read some of its pins, and drops the results that nothing else will.
    fn release(&self, reader: usize, pins: Range<usize>) {
        let steps = &self.run.plan.layout.steps;
        let wires = steps[reader].inputs.iter().take(pins.end).skip(pins.start).flatten();
        for step in wires.filter(|&&it| self.run.given(it).is_none()).filter_map(|it| it.step()) {
            let mut slot = self.slots[step].lock();
            slot.readers -= 1;
            if slot.readers == 0 && !steps[step].retained {
                slot.made.outputs = None;
            }
        }
    }

    /// The inputs of a step that continues a pipeline. The points of `in` are on the tape.
    fn sources(&self, exec: &Exec, step: usize) -> Result<Vec<Vec<Item>>, Fault> {
        let wires = &self.run.plan.layout.steps[step].inputs;
        let source = |wires: &Vec<Wire>| {
            let items = self.join(exec, wires)?;
            match exec.frame.filter(|frame| !items.iter().all(|it| it.is_at(frame.origin))) {
                Some(frame) => items.iter().map(|item| item.moved(exec, frame)).collect(),
                None => Ok(items),
            }
        };
        match wires.len() {
            ..=1 => Ok(Vec::new()),
            _ => std::iter::once(Ok(Vec::new())).chain(wires[1..].iter().map(source)).collect(),
        }
    }

    /// What the steps of a chain made, up to a lookup that declines. Only outputs that anything else will
    /// read are there. It is `None` if anything failed.
    async fn fused(
        &self,
        runner: &Runner<'_>,
        steps: &[usize],
        inputs: &[Vec<Item>],
    ) -> Option<Vec<Made>> {
        let (plan, last) = (self.run.plan, *steps.last()?);
        let spawns = plan.tasks[last].spawner();
        let chain = &steps[..steps.len() - usize::from(spawns.is_some())];
        let sources = chain[1..].iter().map(|&step| self.sources(&runner.exec, step));
        let sources = sources.collect::<Result<Vec<_>, _>>().ok()?;
        let raised = Vec::from_iter(chain.iter().map(|_| Mutex::default()));
        let given = std::iter::once(inputs).chain(sources.iter().map(Vec::as_slice));
        let stages = chain.iter().zip(given).zip(&raised).map(|((&index, inputs), raised)| {
            let (step, task) = (&plan.layout.steps[index], &plan.tasks[index]);
            Some(Stage {
                link: task
                    .pointwise()
                    .map(Link::Pointwise)
                    .or_else(|| task.lookup().map(Link::Lookup))?,
                node: &task.node,
                cx: self.context(runner, index, inputs, raised),
                stored: step.retained || (Some(&index) == chain.last() && step.readers > 0),
            })
        });
        let stages = stages.collect::<Option<Vec<_>>>()?;
        let is_sole_reader = !plan.layout.steps[*chain.last()?].retained
            && !plan.layout.steps[last].read.goes_past_first();
        let spawner = spawns.map(|node| Spawner { node, is_sole_reader });
        let pipeline::Ran { mut outputs, transforms } =
            pipeline::run(&stages, spawner).await.ok()?;
        outputs.iter_mut().flatten().try_for_each(|it| adopt(runner, it)).ok()?;

        let (mut made, count) = (Vec::with_capacity(steps.len()), outputs.len());
        for (place, Stage { node, cx, .. }) in stages.iter().enumerate().take(count) {
            let before = place.checked_sub(1).and_then(|it| outputs[it].as_ref());
            let stale = match (before, cx.inputs.get(1..).unwrap_or_default()) {
                (None, _) => stale_normals::check(runner, node, cx.inputs),
                (Some(before), sources) => {
                    stale_normals::check(runner, node, &[before, sources].concat())
                }
            };
            let mut warnings = std::mem::take(&mut *cx.warnings.lock());
            warnings.splice(0..0, stale.ok()?);
            made.push(Made { outputs: None, warnings: Warnings::distinct(&warnings) });
        }
        for (place, outputs) in outputs.into_iter().enumerate() {
            made[place].outputs = outputs.filter(|_| stages[place].stored || place + 1 == count);
        }
        if spawner.is_some() && count == chain.len() {
            let points = made.last()?.outputs.as_ref()?;
            made.push(self.cook(runner, last, points, transforms.as_ref()).await.ok()?);
        }
        Some(made)
    }

    /// Runs one step by itself, charges what it made, and gathers its warnings.
    async fn cook(
        &self,
        runner: &Runner<'_>,
        step: usize,
        inputs: &[Vec<Item>],
        transforms: Option<&Plane>,
    ) -> Result<Made> {
        let stale = stale_normals::check(runner, &self.run.plan.tasks[step].node, inputs)?;
        let raised = Mutex::new(Vec::from_iter(stale));
        let cx = Context { transforms, ..self.context(runner, step, inputs, &raised) };
        let mut outputs = self.step(&cx, step).await?;
        adopt(runner, &mut outputs)?;
        Ok(Made { outputs: Some(outputs), warnings: Warnings::distinct(&raised.into_inner()) })
    }

    async fn step(&self, cx: &Context<'_>, step: usize) -> Result<Outputs> {
        let task = &self.run.plan.tasks[step];
        if task.node.is_unbound() {
            cx.warn(task.node.unbound_warning());
        }
        match &task.action {
            Action::Run(Operator::Kernel(node)) => {
                if let Some(cooking) = node.cook_in_place(cx)
                    && let Some(outputs) = cooking.await?
                {
                    return Ok(outputs);
                }
                cx.runner.await_inputs(cx.inputs).await?;
                Ok(node.cook(cx)?)
            }
            Action::Run(Operator::Pointwise(node)) if cx.read.goes_past_first() => {
                cx.runner.await_inputs(cx.inputs).await?;
                Ok(node.cook_every_output(cx)?)
            }
            Action::Run(Operator::Pointwise(node)) => {
                let stage = [Stage {
                    link: Link::Pointwise(&**node),
                    node: &task.node,
                    cx: *cx,
                    stored: true,
                }];
                Ok(pipeline::run(&stage, None)
                    .await?
                    .outputs
                    .into_iter()
                    .flatten()
                    .flatten()
                    .collect())
            }
            Action::Loop(repeated) => {
                cx.runner.await_inputs(cx.inputs).await?;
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

    fn context<'c>(
        &'c self,
        runner: &'c Runner,
        step: usize,
        inputs: &'c [Vec<Item>],
        warnings: &'c Mutex<Vec<Warning>>,
    ) -> Context<'c> {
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
