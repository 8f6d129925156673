//! Running work on whichever processor, and bringing planes back.

use std::sync::Arc;

use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::Results;
use pcg_kernels::{Exec, Result};
use pcg_shaders::{Error, Gpu, Input, Outcome, Shader, Task};
use web_time::Instant;

use super::accelerator::Choice;
use super::orders::{self, Order, Served};
use super::remote::{DevicePlane, Origin};
use super::{GpuJob, GpuReport, GpuShader, Offload, Reader, Work};

/// A plane on the device remembers how it was made, and how its inputs were. A longer chain than this
/// is ended by reading back, so that a loop's memory stays bounded.
const LONGEST_CHAIN: usize = 32;

const UNPORTABLE: &str =
    "it looks for nearest points, casts rays, or reads an image or a shape that only the CPU can";

impl Offload<'_> {
    /// Fails if the GPU is required and there is none, whether or not the cook has work for it.
    pub fn check(&self) -> Result<()> {
        if self.accelerator.is_required()
            && let Err(error) = self.accelerator.open()
        {
            self.accelerator.excuse(error)?;
        }
        Ok(())
    }

    /// Whether matrices may be made on the device, and stay there.
    pub fn keeps_transforms(&self) -> bool {
        self.accelerator.settings.resident
    }

    /// Whether a plane is on the device, and has not been read back.
    pub fn holds_only(&self, plane: &Plane) -> bool {
        DevicePlane::of(plane).is_some_and(|it| !it.is_on_host())
    }

    /// The results of each, or `None` where a guard was not met. What goes to the device goes together.
    /// It makes no matrices there unless it [keeps](Self::keeps_transforms) them.
    pub async fn run_all(
        &self,
        exec: &Exec<'_>,
        all: Vec<Work>,
        reader: Reader,
    ) -> Result<Vec<Option<Results>>> {
        let (accelerator, mut choices) = (self.accelerator, Vec::with_capacity(all.len()));
        for work in &all {
            self.list_shader(work);
            choices.push(accelerator.choose(exec, self.share, work, reader)?);
        }
        let (began, mut served) = (Instant::now(), Vec::new());
        let chosen = all.iter().zip(&choices).filter_map(|(work, choice)| match choice {
            Choice::Device(shader, _) => Some((work, shader)),
            _ => None,
        });
        let chosen = Vec::from_iter(chosen);
        if !chosen.is_empty() {
            served = match accelerator.open() {
                Ok(gpu) => {
                    let orders =
                        chosen.iter().map(|(work, it)| order(gpu, exec, work, it)).collect();
                    match self.mailbox {
                        Some(mailbox) => mailbox.run(orders).await,
                        None => orders::serve(gpu, exec, orders),
                    }
                }
                Err(error) => chosen.iter().map(|_| Served::failed(error.clone())).collect(),
            };
        }

        let (mut served, mut results) = (served.into_iter(), Vec::with_capacity(all.len()));
        for (work, choice) in all.into_iter().zip(choices) {
            match choice {
                Choice::Cpu => {}
                Choice::Unportable => self.record_fallback(work.len, UNPORTABLE.to_owned()),
                Choice::Device(_, estimate) => {
                    let Some(Served { outcome, dispatches, is_first, uploaded }) = served.next()
                    else {
                        break;
                    };
                    let fallback = match (outcome, accelerator.opened()) {
                        (Ok(Outcome::Done(output)), Some(gpu)) => {
                            if let Some(estimate) = estimate {
                                accelerator
                                    .policy
                                    .lock()
                                    .succeeded(&estimate, began.elapsed().as_secs_f64());
                            }
                            let job = GpuJob { dispatches, ..self.job(work.len, None) };
                            self.record(
                                GpuReport { jobs: vec![job], uploaded, ..GpuReport::default() },
                                is_first,
                            );
                            let origin = Origin::new(gpu, exec, work);
                            let stays = reader == Reader::Later && origin.depth < LONGEST_CHAIN;
                            let made = origin.results(output);
                            if !stays {
                                self.withdraw(exec, &made.planes).await?;
                            }
                            results.push(Some(made));
                            continue;
                        }
                        (Ok(Outcome::HandedBack(reason)), _) => reason.to_owned(),
                        (Ok(_), _) => {
                            results.push(None);
                            continue;
                        }
                        (Err(error), _) => accelerator.excuse(error)?,
                    };
                    self.record_fallback(work.len, fallback);
                }
            }
            self.fetch(exec, &work.bindings.planes).await?;
            results.push(work.run(exec)?);
        }
        Ok(results)
    }

    /// Makes the planes of a cook's outputs what the host asked for.
    pub async fn deliver(&self, exec: &Exec<'_>, planes: &[Plane]) -> Result<()> {
        if self.accelerator.settings.resident { Ok(()) } else { self.withdraw(exec, planes).await }
    }

    /// [`fetch`](Self::fetch), and frees the device's copies.
    async fn withdraw(&self, exec: &Exec<'_>, planes: &[Plane]) -> Result<()> {
        self.fetch(exec, planes).await?;
        planes.iter().filter_map(DevicePlane::of).for_each(DevicePlane::release);
        Ok(())
    }

    /// Brings to the host whichever of these planes are only on the device.
    pub async fn fetch(&self, exec: &Exec<'_>, planes: &[Plane]) -> Result<()> {
        let mut unread = Vec::from_iter(planes.iter().filter(|it| self.holds_only(it)).cloned());
        if unread.is_empty() || self.accelerator.opened().is_none() {
            return Ok(());
        }
        let address =
            |plane: &Plane| DevicePlane::of(plane).map(|it| std::ptr::from_ref(it).addr());
        unread.sort_unstable_by_key(address);
        unread.dedup_by_key(|plane| address(plane));
        let downloaded = unread.iter().filter_map(DevicePlane::of).map(DevicePlane::bytes).sum();
        let read = match self.mailbox {
            Some(mailbox) => mailbox.fetch(unread.clone()).await,
            None => DevicePlane::read_all(exec, &unread),
        };
        match read {
            Ok(()) => self.record(GpuReport { downloaded, ..GpuReport::default() }, true),
            Err(error) => self.remake(exec, &unread, error)?,
        }
        Ok(())
    }

    fn remake(&self, exec: &Exec, planes: &[Plane], error: Error) -> Result<()> {
        self.record_fallback(
            0,
            format!("reading back failed: {}", self.accelerator.excuse(error)?),
        );
        DevicePlane::remake_all(exec, planes)
    }

    fn nodes(&self) -> Vec<Vec<String>> {
        self.nodes.map(|paths| paths()).unwrap_or_default()
    }

    fn job(&self, len: usize, fallback: Option<String>) -> GpuJob {
        GpuJob { nodes: self.nodes().into(), elements: len as u64, dispatches: 0, fallback }
    }

    fn record_fallback(&self, len: usize, reason: String) {
        self.record(
            GpuReport { jobs: vec![self.job(len, Some(reason))], ..GpuReport::default() },
            true,
        );
    }

    /// The engine counts a dispatch that many cells share once, for the one that `is_first`.
    fn record(&self, mut report: GpuReport, is_first: bool) {
        let adapter = self.accelerator.opened().map(|gpu| gpu.name());
        self.log.inspect(|log| log.add(adapter, [&report]));
        if !is_first {
            report.jobs.iter_mut().for_each(|job| job.dispatches = 0);
        }
        match self.mailbox {
            Some(mailbox) => mailbox.reports.lock().push(report),
            None => self.accelerator.log.add(adapter, [&report]),
        }
    }

    fn list_shader(&self, work: &Work) {
        if let Some(shaders) = self.log.and_then(|log| log.shaders.as_ref())
            && let Some(tape) = work.tape().filter(|it| !it.is_uniform() && work.is_portable())
        {
            let shader = GpuShader::of(self.nodes(), &Shader::new(tape));
            let mut shaders = shaders.lock();
            if !shaders.contains(&shader) {
                shaders.push(shader);
            }
        }
    }
}

/// Only those inputs are uploaded that are not on this device already.
fn order(gpu: &Arc<Gpu>, exec: &Exec, work: &Work, shader: &Arc<Shader>) -> Order {
    let input = |plane: &Plane| match DevicePlane::of(plane).and_then(DevicePlane::resident) {
        Some((words, owner)) if Arc::ptr_eq(&owner, gpu) => Input::Device(words),
        _ => Input::Host(plane.clone()),
    };
    let task = Task::new(exec.isa, (work.tape(), shader), work.len, &work.bindings, input);
    Order { shader: Arc::clone(shader), task }
}
