//! The frame that a step works in.

use glam::DVec3;
use pcg_kernels::geometry::{Domain, Frame};
use pcg_kernels::{Exec, Result};

use super::{checks, input, main_input, placing};
use crate::cook::run::Made;
use crate::data::extent;
use crate::lower::{Frames, Runner};
use crate::nodes::{Apart, Outputs};
use crate::plan::{Plan, Task, Wire};
use crate::{Item, ItemKind, Warning};

/// A result that is measured in a frame far from it is coarse, so finding its own can take a few tries.
const MOST_TRIES: usize = 4;

/// One step's frames, and its inputs in them.
pub(in crate::cook) struct Framing<'a> {
    task: &'a Task,
    home: &'a Frame,
    given: &'a [Vec<Item>],
    /// That of the inputs.
    frame: Frame,
    destination: Frame,
    /// Its points may end up far from where they began. It then runs alone, and its result is measured.
    leaps: bool,
    tries: usize,
    pub inputs: Vec<Vec<Item>>,
    /// What to say if they were rounded coarsely on the way.
    loss: Option<Warning>,
}

impl<'a> Framing<'a> {
    /// `home` gives each step's, as [`homes`](super::homes) does.
    pub fn of(
        runner: &Runner,
        plan: &'a Plan,
        step: usize,
        home: impl Fn(usize) -> &'a Frame,
        given: &'a [Vec<Item>],
    ) -> Result<Self> {
        let task = &*plan.tasks[step];
        // Where two steps could have been fused, the second goes on in the frame of the first.
        let continues = task.keeps_frame()
            && matches!(plan.layout.steps[step].inputs.first().map(Vec::as_slice),
                Some(&[Wire::Step { step: before, .. }])
                    if plan.tasks[before].pointwise().is_some() && home(before) == home(step));
        let (home, first) = (home(step), given.first().and_then(|items| items.first()));
        let frame = match (first.and_then(Item::origin).filter(|_| continues), main_input(task)) {
            (Some(origin), _) => Frame { origin, ..*home },
            (None, Some(main)) => working_frame(runner, task, home, given, main)?,
            (None, None) => *home,
        };
        checks::admit(task, &frame)?;
        let (inputs, leaps) = (Vec::new(), may_leap(task, &frame));
        let mut framing = Self {
            task,
            home,
            given,
            frame,
            destination: frame,
            leaps,
            tries: 1,
            inputs,
            loss: None,
        };
        // The tape reads such an input where it is, so that a shape is snapped only once it is in place.
        if let Some(geometry) = first.and_then(Item::as_geometry)
            && placing(task).moves_points
            && geometry.origin() != frame.origin
            && geometry.is_at(frame.on_axes(geometry.origin()))
        {
            (framing.frame.origin, framing.leaps) = (geometry.origin(), true);
        }
        if framing.leaps && home.snaps && placing(task).moves_points {
            framing.destination = *home;
        }
        framing.move_inputs(runner).map(|()| framing)
    }

    fn move_inputs(&mut self, runner: &Runner) -> Result<()> {
        let (placing, main) = (placing(self.task), main_input(self.task));
        (self.inputs, self.loss) = (self.given.to_vec(), None);
        for (pin, items) in self.inputs.iter_mut().enumerate() {
            let frame = match placing.apart.filter(|it| input(self.task, it.0) == Some(pin)) {
                _ if placing.passes && main != Some(pin) => continue,
                None => self.frame,
                Some((_, Apart::Measured)) => {
                    frame_around(runner, self.home, items)?.unwrap_or(self.frame)
                }
                Some((name, Apart::Prototype)) => {
                    runner.fetch(std::slice::from_ref(items))?;
                    let admit = |extent| checks::admit_prototype(name, self.home, extent);
                    extent(&runner.exec, items)?.map(admit).transpose()?;
                    Frame::WORLD
                }
            };
            if !items.iter().all(|item| item.is_at(frame.origin)) {
                runner.fetch(std::slice::from_ref(items))?;
                if !frame.snaps && self.loss.is_none() {
                    let what = || format!("input {:?}", self.task.node.inputs()[pin].name());
                    self.loss = checks::coarse_offsets(&runner.exec, &frame, items, what)?;
                }
                for item in items {
                    *item = item.moved(&runner.exec, &frame)?;
                }
            }
        }
        Ok(())
    }

    /// How many of a job's `steps`, of which this is the first, share its frame and so can fuse.
    pub fn chain(&self, plan: &Plan, steps: &[usize], home: impl Fn(usize) -> &'a Frame) -> usize {
        // Any other step chooses its own frame, which is its home if its points are there.
        let is_home = self.home.snaps && self.frame == *self.home;
        let shares = |pair: &&[usize]| {
            let (step, task) = (pair[1], &plan.tasks[pair[1]]);
            !self.leaps
                && (is_home || (task.keeps_frame() && plan.tasks[pair[0]].pointwise().is_some()))
                && home(step) == self.home
                && !may_leap(task, &self.frame)
                && checks::admit(task, &self.frame).is_ok()
        };
        1 + steps.windows(2).take_while(shares).count()
    }

    pub fn runner<'r>(&'r self, runner: &Runner<'r>) -> Runner<'r> {
        let destination = (!placing(self.task).passes).then_some(&self.destination);
        Runner {
            exec: Exec { frame: Some(&self.frame), ..runner.exec },
            frames: Some(Frames { home: self.home, destination }),
            ..*runner
        }
    }

    /// Whether what a chain made can stand, in which case it gets its warnings. If not, the chain must run again.
    pub fn settles(
        &mut self,
        runner: &Runner,
        plan: &Plan,
        steps: &[usize],
        made: &mut [Made],
    ) -> Result<bool> {
        if made[0].outputs.as_ref().map_or(Ok(false), |it| self.follow(runner, it))? {
            return Ok(false);
        }
        made[0].warnings.extend(self.loss.take());
        for (made, &step) in made.iter_mut().zip(steps) {
            made.warnings
                .extend(checks::coarseness(&plan.tasks[step], [self.home, &self.destination]));
        }
        Ok(true)
    }

    /// Whether the step must run again, as it has put its points where its frame does not suit them.
    fn follow(&mut self, runner: &Runner, outputs: &Outputs) -> Result<bool> {
        if !self.leaps || self.tries == MOST_TRIES {
            return Ok(false);
        }
        runner.fetch(outputs)?;
        let found = extent(&runner.exec, &outputs.concat())?;
        let suited = found.map(|it| self.home.suiting(self.destination.origin, it));
        let Some(suited) = suited.filter(|&it| it != self.destination) else { return Ok(false) };
        (self.destination, self.tries) = (suited, self.tries + 1);
        if !placing(self.task).moves_points {
            self.frame = self.destination;
            checks::admit(self.task, &self.frame)?;
            self.move_inputs(runner)?;
        }
        Ok(true)
    }
}

/// The frame of the main input, or failing that of the node's own box or of another input.
fn working_frame(
    runner: &Runner,
    task: &Task,
    home: &Frame,
    given: &[Vec<Item>],
    main: usize,
) -> Result<Frame> {
    let placing = placing(task);
    let apart = placing.apart.and_then(|(name, _)| input(task, name));
    let others = (0..given.len()).filter(|&pin| pin != main && Some(pin) != apart);
    for pin in std::iter::once(main).chain(others.filter(|_| !placing.passes)) {
        if let Some(frame) = frame_around(runner, home, given.get(pin).map_or(&[], |it| it))? {
            return Ok(frame);
        }
    }
    Ok(placing.extent.map_or(*home, |extent| home.suiting(home.origin, extent)))
}

/// A frame like `home` that suits some items, unless they have no position.
fn frame_around(runner: &Runner, home: &Frame, items: &[Item]) -> Result<Option<Frame>> {
    let mut geometries = items.iter().filter_map(Item::as_geometry);
    if home.snaps && geometries.clone().any(|it| it.is_at(home.origin)) {
        return Ok(Some(*home));
    }
    runner.fetch(&[items.to_vec()])?;
    let Some(extent) = extent(&runner.exec, items)? else { return Ok(None) };
    // Off the grid, a move to another origin rounds, so a geometry keeps one that suits it.
    let own = geometries.find(|it| !it.points().is_empty()).map_or(DVec3::ZERO, |it| it.origin());
    Ok(Some(if home.snaps { home.around(extent) } else { home.suiting(home.on_axes(own), extent) }))
}

fn may_leap(task: &Task, frame: &Frame) -> bool {
    match task.pointwise() {
        Some(node) if node.placing().moves_points => {
            let moves = frame.on_axes(node.reach().moves.into());
            !moves.cmple(DVec3::splat(frame.width() / 8.0)).all()
        }
        Some(_) => false,
        None => checks::naming_position(task).next().is_some(),
    }
}

/// Gives what a step has made the origin of its destination.
pub(in crate::cook) fn mark(runner: &Runner, outputs: &mut Outputs) -> Result<()> {
    let destination = runner.frames.and_then(|it| it.destination);
    let Some((frame, destination)) = runner.exec.frame.zip(destination) else { return Ok(()) };
    for item in outputs.iter_mut().flatten() {
        *item = match item.as_geometry().filter(|_| frame.origin != destination.origin) {
            // The tape has moved the points, but not a `P` on any other domain.
            Some(geometry) => {
                let geometry = geometry.clone().at(frame.origin);
                let moved = geometry.moved(&runner.exec, destination, &Domain::ALL[1..])?;
                Item::new(ItemKind::Geometry(moved), item.tags())
            }
            None => item.at(destination.origin),
        };
    }
    Ok(())
}
