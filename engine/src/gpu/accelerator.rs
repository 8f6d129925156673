//! An engine's device, and what it is given.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pcg_kernels::geometry::Derived;
use pcg_kernels::spatial::Crowd;
use pcg_kernels::{Exec, Fault, MORSEL, Result};
use pcg_shaders::{Cost, Error, Gpu, Shader, Software};

use super::pace::Paces;
use super::policy::{Estimate, FEWEST_ELEMENTS, Policy, Readiness};
use super::remote::DevicePlane;
use super::{Backend, Code, GpuReport, Leg, LevelKey, Log, Reader, Settings, Share, Work};

/// The device of an engine and its clones, opened when first wanted.
#[derive(Debug)]
pub(crate) struct Accelerator {
    pub(super) settings: Settings,
    /// Opening starts no parallel work, so a thread that waits here cannot deadlock.
    gpu: OnceLock<Result<Arc<Gpu>, Error>>,
    share: Share,
    pub(super) policy: Mutex<Policy>,
    pub(super) paces: Mutex<Paces>,
    crowds: Derived,
    pub(super) log: Log,
}

impl Accelerator {
    pub fn new(settings: Settings) -> Self {
        let share = match settings.backend {
            Backend::Auto => Share::WhatPays,
            Backend::Cpu => Share::Nothing,
            Backend::Gpu => Share::All,
        };
        Self {
            settings,
            gpu: OnceLock::new(),
            share,
            policy: Mutex::default(),
            paces: Mutex::default(),
            crowds: Derived::default(),
            log: Log::default(),
        }
    }

    /// `auto`, if it had chosen this device for every job.
    #[cfg(test)]
    pub(super) fn eager(settings: Settings, gpu: Gpu) -> Self {
        Self { gpu: OnceLock::from(Ok(Arc::new(gpu))), share: Share::All, ..Self::new(settings) }
    }

    pub fn report(&self) -> GpuReport {
        self.log.report()
    }

    pub fn release_memory(&self) {
        self.opened().inspect(|gpu| gpu.release_memory());
    }

    /// What it takes of a cook.
    pub fn share(&self) -> Share {
        self.share
    }

    pub(super) fn opened(&self) -> Option<&Arc<Gpu>> {
        self.gpu.get()?.as_ref().ok()
    }

    pub(super) fn open(&self) -> Result<&Arc<Gpu>, Error> {
        let software = if self.is_required() { Software::Accepted } else { Software::Refused };
        let open = || match self.settings.device.clone() {
            None => Gpu::open(software),
            Some((device, queue)) => software
                .admit(&device.adapter_info())
                .and_then(|()| Gpu::adopt(device, queue))
                .map_err(|reason| Error::Unfit(format!("the host's device is not fit: {reason}"))),
        };
        self.gpu.get_or_init(|| open().map(Arc::new)).as_ref().map_err(Error::clone)
    }

    pub(super) fn is_required(&self) -> bool {
        self.settings.backend == Backend::Gpu
    }

    /// Whether matrices belong on the device whatever they cost, for a host to draw from.
    fn draws(&self) -> bool {
        self.settings.resident && self.settings.device.is_some() && self.share != Share::Nothing
    }

    /// The reason to give for falling back on the CPU, unless the error must end the cook.
    pub(super) fn excuse(&self, error: Error) -> Result<String> {
        match error {
            Error::Fault(fault) => Err(fault),
            Error::Unfit(reason) if self.is_required() => {
                Err(Fault::Gpu(format!("cannot use a GPU: {reason}")))
            }
            Error::Device(reason) if self.is_required() => {
                Err(Fault::Gpu(format!("the GPU failed: {reason}")))
            }
            Error::Unfit(reason) | Error::Device(reason) => {
                self.policy.lock().failed();
                Ok(reason)
            }
        }
    }

    /// How the next of a level's `cells` are to cook. A caller that `may_try` can spare the time that
    /// it takes to try the device out, and passes the leg to [`finish_leg`](Self::finish_leg).
    pub fn next_leg(&self, level: LevelKey, cells: usize, threads: usize, may_try: bool) -> Leg {
        let on_host = self.draws().then_some(Share::Nothing);
        let is_unfit =
            || self.gpu.get().is_some_and(Result::is_err) || self.policy.lock().has_given_up();
        match self.share {
            Share::All => return Leg::whole(level, cells, Some(Share::All)),
            Share::WhatPays if !is_unfit() => {}
            _ => return Leg::whole(level, cells, on_host),
        }
        let (count, on_device) = self.paces.lock().of(level, cells).next(cells, threads, may_try);
        let cohorts = if on_device && self.open().is_ok() { Some(Share::All) } else { on_host };
        Leg { cells: count, compiled: self.compiled(), ..Leg::whole(level, cells, cohorts) }
    }

    /// Notes how long a leg took, of which so many `cells` were cooked.
    pub fn finish_leg(&self, leg: Leg, cells: usize) {
        if self.share == Share::WhatPays && cells > 0 && leg.compiled == self.compiled() {
            let (seconds, on_device) =
                (leg.began.elapsed().as_secs_f64(), leg.cohorts == Some(Share::All));
            self.paces.lock().of(leg.level, leg.due).timed(on_device, cells, seconds);
        }
    }

    fn compiled(&self) -> usize {
        self.opened().map_or(0, |gpu| gpu.compiled())
    }

    /// The host makes matrices faster than it can read them back.
    fn shader(&self, work: &Work) -> Result<Arc<Shader>> {
        match &work.code {
            Code::Tape(tape) if self.settings.resident => {
                tape.derived().get(true, || Ok(Shader::new(tape)))
            }
            Code::Tape(tape) => tape.derived().get(false, || Ok(Shader::without_transforms(tape))),
            &Code::Crowd(crowd) => {
                let is_given = !work.bindings.uniforms.is_empty();
                self.crowds.get((crowd, is_given), || Ok(Shader::of_crowd(crowd, is_given)))
            }
        }
    }

    /// Whether some work is meant for the device. It then has a shader and a cost, unless only the CPU
    /// can answer one of its lookups.
    pub(super) fn choose(
        &self,
        exec: &Exec,
        share: Share,
        work: &Work,
        reader: Reader,
    ) -> Result<Choice> {
        let (len, tape) = (work.len, work.tape());
        let is_drawn = self.draws() && tape.is_some_and(|it| it.stores_transforms());
        let fewest = match share {
            _ if is_drawn => 1,
            Share::All => 1,
            Share::WhatPays => FEWEST_ELEMENTS,
            Share::Nothing => usize::MAX,
        };
        if len < fewest || tape.is_some_and(|it| it.is_uniform()) {
            return Ok(Choice::Cpu);
        }
        if !work.is_portable() {
            return Ok(if share == Share::WhatPays { Choice::Cpu } else { Choice::Unportable });
        }
        if fewest == 1 {
            return Ok(Choice::Device(self.shader(work)?, None));
        }
        let estimate = self.estimate(exec, work, reader);
        // Most jobs stay on the CPU, and should not pay for their shader to be written.
        let Some(saving) = self.policy.lock().saving(&estimate) else { return Ok(Choice::Cpu) };
        let shader = LazyCell::new(|| self.shader(work));
        let readiness = match self.opened() {
            None => Readiness::Closed,
            Some(gpu) if shader.as_ref().is_ok_and(|it| gpu.has_compiled(it)) => {
                Readiness::Compiled
            }
            Some(_) => Readiness::Open,
        };
        let repays = self.policy.lock().repays(saving, readiness);
        Ok(if repays { Choice::Device(shader.clone()?, Some(estimate)) } else { Choice::Cpu })
    }

    fn estimate(&self, exec: &Exec, work: &Work, reader: Reader) -> Estimate {
        let (len, resident) = (work.len as f64, self.settings.resident);
        let bytes = |counted: fn(Option<&DevicePlane>) -> bool| {
            let planes = work.bindings.planes.iter().filter(|it| it.as_uniform().is_none());
            planes.filter(|&plane| counted(DevicePlane::of(plane))).count() as f64 * len * 4.0
        };
        let cost = match &work.code {
            Code::Tape(tape) => Cost::of(tape),
            Code::Crowd(Crowd::Count { .. }) => Cost::of_search(30.0),
            Code::Crowd(Crowd::Space { .. }) => Cost::of_search(80.0),
        };
        let stays = resident && reader == Reader::Later;
        let read_back = if stays { 0.0 } else { cost.bytes_stored * len };
        let left_to_host = if resident { 0.0 } else { cost.matrix_nanoseconds };
        Estimate {
            work: (cost.cpu_nanoseconds - left_to_host) * len * 1e-9,
            threads: exec.workers.threads().min(work.len.div_ceil(MORSEL)),
            bytes_if_gpu: read_back + bytes(|it| it.and_then(DevicePlane::resident).is_none()),
            bytes_stored: cost.bytes_stored * len,
            bytes_if_cpu: bytes(|it| it.is_some_and(|plane| !plane.is_on_host())),
        }
    }
}

/// Where some work runs.
pub(super) enum Choice {
    Cpu,
    Unportable,
    /// With the estimate that chose it, if one did.
    Device(Arc<Shader>, Option<Estimate>),
}

impl Work {
    pub(super) fn tape(&self) -> Option<&pcg_kernels::tape::Tape> {
        if let Code::Tape(tape) = &self.code { Some(tape) } else { None }
    }

    pub(super) fn is_portable(&self) -> bool {
        self.bindings.lookups.iter().all(|lookup| lookup.serial().is_some())
    }
}
