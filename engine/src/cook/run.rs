//! One run of a plan.

use std::future::poll_fn;
use std::pin::pin;

use pcg_kernels::Exec;
use pcg_scheduler::{Cancelled, Failure, Start};

use super::job::Running;
use super::memo::Memo;
use super::reports::NodeReports;
use crate::ceilings::deeper;
use crate::gpu::{at_once, remote_planes};
use crate::lower::Runner;
use crate::named_files::NamedFiles;
use crate::nodes::Outputs;
use crate::plan::{Plan, Step, Wire};
use crate::{Error, Item, Result, Warning};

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
pub(crate) struct Retained(pub(super) Vec<Made>);

/// What one step gave.
#[derive(Clone, Default)]
pub(super) struct Made {
    /// `None` if nothing reads them, or once the last reader has.
    pub outputs: Option<Outputs>,
    pub warnings: Vec<Warning>,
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
        let runner = &Runner { gpu: runner.gpu.unpausing(), ..*runner };
        runner.gpu.check()?;
        let (layout, running) = (&self.plan.layout, Running::new(self));
        let run = |runner: &Runner, steps: &[usize]| {
            if !running.is_due(steps[0]) {
                return Ok(());
            }
            let _span = running.span(steps).entered();
            deeper(|| at_once(running.job(runner, steps))).map_err(|(step, error)| {
                (step, (step, self.plan.blame(step, self.plan.with_unbound(step, error))))
            })
        };
        let outcome = layout.jobs.run(runner.exec.workers, Start::Inline, |job, workers| {
            run(
                &Runner { exec: Exec { workers, ..runner.exec }, ..*runner },
                &layout.groups[job].steps,
            )
        });
        outcome.map_err(|failure| match failure {
            Failure::Job(failure) => {
                // A pipeline that waits for a later source has steps which may fail earlier.
                let earlier = |failure: (usize, Error), steps: &[usize]| match &steps
                    [..steps.partition_point(|&step| step < failure.0)]
                {
                    [] => failure,
                    steps => run(runner, steps).err().map_or(failure, |it| it.1),
                };
                layout.groups.iter().map(|it| &*it.steps).fold(failure, earlier).1
            }
            Failure::Cancelled => Cancelled.into(),
            Failure::Panic(job, panic) => {
                self.plan.blame(layout.groups[job].steps[0], panic.into())
            }
        })?;
        let retained = running.into_retained();
        at_once(self.deliver(runner, &retained)).map(|()| retained)
    }

    /// Runs the jobs one after another, and pauses wherever they need the device. An error may not be
    /// the one that [`execute`](Self::execute) gives.
    pub async fn execute_in_cohort(&self, runner: &Runner<'_>) -> Result<Retained> {
        runner.gpu.check()?;
        let running = Running::new(self);
        for group in &self.plan.layout.groups {
            if running.is_due(group.steps[0]) {
                let mut job = pin!(running.job(runner, &group.steps));
                // A span for each stretch between its waits, which may be on any thread.
                let job =
                    poll_fn(|cx| running.span(&group.steps).in_scope(|| job.as_mut().poll(cx)));
                job.await.map_err(|(_, error)| error)?;
            }
        }
        let retained = running.into_retained();
        self.deliver(runner, &retained).await.map(|()| retained)
    }

    async fn deliver(&self, runner: &Runner<'_>, retained: &Retained) -> Result<()> {
        let outputs = self.plan.layout.outputs.iter();
        let planes = remote_planes(outputs.flat_map(|&wire| self.collection(retained, wire)));
        Ok(runner.gpu.deliver(&runner.exec, &planes).await?)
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
    pub(super) fn given(&self, wire: Wire) -> Option<&'a [Item]> {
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
