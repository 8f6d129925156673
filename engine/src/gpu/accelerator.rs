//! An engine's device, and sending tapes to it.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::{Bindings, Results, Tape};
use pcg_kernels::{Exec, Fault, MORSEL, Result};
use pcg_shaders::{Cost, Error, Gpu, Input, Outcome, Shader, Software, Traffic};

use super::policy::{Estimate, FEWEST_ELEMENTS, Policy, Readiness};
use super::remote::{DevicePlane, Origin};
use super::{Backend, GpuJob, GpuReport, GpuShader, Log, Offload, Reader, Settings};

/// A plane on the device keeps the inputs of its run alive, and they theirs. A longer chain than
/// this is ended by reading back, so that a loop's memory stays bounded.
const LONGEST_CHAIN: usize = 8;

/// The device of an engine and its clones, opened when first wanted.
#[derive(Debug)]
pub(crate) struct Accelerator {
    settings: Settings,
    /// Opening starts no parallel work, so a thread that waits here cannot deadlock.
    gpu: OnceLock<Result<Arc<Gpu>, Error>>,
    /// Whether every tape goes to the device, whatever the policy says.
    takes_all: bool,
    policy: Mutex<Policy>,
    log: Log,
}

impl Accelerator {
    pub fn new(settings: Settings) -> Self {
        let takes_all = settings.backend == Backend::Gpu;
        Self {
            settings,
            gpu: OnceLock::new(),
            takes_all,
            policy: Mutex::default(),
            log: Log::default(),
        }
    }

    /// `auto`, if it had chosen this device for every job.
    #[cfg(test)]
    pub(super) fn eager(settings: Settings, gpu: Gpu) -> Self {
        Self { gpu: OnceLock::from(Ok(Arc::new(gpu))), takes_all: true, ..Self::new(settings) }
    }

    pub fn report(&self) -> GpuReport {
        self.log.report()
    }

    pub fn release_memory(&self) {
        self.opened().inspect(|gpu| gpu.release_memory());
    }

    pub(super) fn opened(&self) -> Option<&Arc<Gpu>> {
        self.gpu.get()?.as_ref().ok()
    }

    fn open(&self) -> Result<&Arc<Gpu>, Error> {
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

    fn is_required(&self) -> bool {
        self.settings.backend == Backend::Gpu
    }

    /// Whether matrices belong on the device whatever they cost, for a host to draw from.
    fn draws(&self) -> bool {
        self.settings.resident && self.settings.device.is_some()
    }

    /// The reason to give for falling back on the CPU, unless the error must end the cook.
    fn excuse(&self, error: Error) -> Result<String> {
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

    /// A tape's shader and its cost, if it is to run on the device.
    fn choose(
        &self,
        exec: &Exec,
        tape: &Tape,
        len: usize,
        bindings: &Bindings,
        reader: Reader,
    ) -> Option<(Shader, Estimate)> {
        let drawn = self.draws() && tape.stores_transforms();
        let wanted = self.takes_all || drawn;
        let fewest = if wanted { 1 } else { FEWEST_ELEMENTS };
        if self.settings.backend == Backend::Cpu || len < fewest || tape.is_uniform() {
            return None;
        }
        let bytes = |counted: fn(Option<&DevicePlane>) -> bool| {
            let planes = bindings.planes.iter().map(DevicePlane::of);
            (planes.filter(|&plane| counted(plane)).count() * len * size_of::<u32>()) as f64
        };
        let cost = Cost::of(tape);
        let stays = self.settings.resident && (reader == Reader::Later || tape.stores_transforms());
        let read_back = if stays { 0.0 } else { cost.bytes_stored * len as f64 };
        let estimate = Estimate {
            work: cost.cpu_nanoseconds * len as f64 * 1e-9,
            threads: exec.workers.threads().min(len.div_ceil(MORSEL)),
            bytes_if_gpu: read_back + bytes(|it| it.and_then(DevicePlane::resident).is_none()),
            bytes_if_cpu: bytes(|it| it.is_some_and(|plane| !plane.is_on_host())),
        };
        // Most jobs stay on the CPU, and should not pay for their shader to be written.
        let shader = LazyCell::new(|| Shader::new(tape));
        if !wanted {
            let saving = self.policy.lock().saving(&estimate)?;
            let readiness = match self.opened() {
                None => Readiness::Closed,
                Some(gpu) if gpu.has_compiled(&shader) => Readiness::Compiled,
                Some(_) => Readiness::Open,
            };
            self.policy.lock().repays(saving, readiness).then_some(())?;
        }
        Some((shader.clone(), estimate))
    }
}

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

    /// [`Tape::run`], on whichever processor.
    pub fn run(
        &self,
        exec: &Exec,
        tape: Arc<Tape>,
        len: usize,
        bindings: Bindings,
        reader: Reader,
    ) -> Result<Option<Results>> {
        self.list_shader(&tape);
        let accelerator = self.accelerator;
        if let Some((shader, estimate)) = accelerator.choose(exec, &tape, len, &bindings, reader) {
            let (began, mut traffic) = (Instant::now(), Traffic::default());
            let outcome = accelerator.open().and_then(|gpu| {
                Ok((gpu, dispatch(gpu, exec, (&tape, &shader), len, &bindings, &mut traffic)?))
            });
            let fallback = match outcome {
                Ok((gpu, Outcome::Done(output))) => {
                    accelerator.policy.lock().succeeded(&estimate, began.elapsed().as_secs_f64());
                    self.record(traffic, Some(self.job(len, None)));
                    let origin = Origin::new(gpu, exec, tape, len, bindings);
                    let stays = reader == Reader::Later && origin.depth < LONGEST_CHAIN;
                    return self.settle(exec, origin.results(output), stays).map(Some);
                }
                Ok((_, Outcome::Unmet)) => return Ok(None),
                Ok((_, Outcome::HandedBack)) => {
                    "an angle is above 1.6e6 radians, which only the CPU reduces".to_owned()
                }
                Err(error) => accelerator.excuse(error)?,
            };
            self.record(traffic, Some(self.job(len, Some(fallback))));
        }
        self.fetch(exec, &bindings.planes)?;
        tape.run(exec, len, &bindings)
    }

    /// Reads back those of a run's results that are not to stay on the device.
    fn settle(&self, exec: &Exec, results: Results, planes_stay: bool) -> Result<Results> {
        let planes = results.planes.iter().filter(|_| !planes_stay);
        let transforms = (!self.accelerator.settings.resident).then_some(&results.transforms);
        self.withdraw(exec, planes.chain(transforms))?;
        Ok(results)
    }

    /// Brings to the host whichever of these planes are only on the device.
    pub fn fetch<'p>(
        &self,
        exec: &Exec,
        planes: impl IntoIterator<Item = &'p Plane>,
    ) -> Result<()> {
        self.read(exec, planes).map(drop)
    }

    /// Makes the planes of a cook's outputs what the host asked for.
    pub fn deliver<'p>(
        &self,
        exec: &Exec,
        planes: impl IntoIterator<Item = &'p Plane>,
    ) -> Result<()> {
        if self.accelerator.settings.resident { Ok(()) } else { self.withdraw(exec, planes) }
    }

    /// [`fetch`](Self::fetch), and frees the device's copies.
    fn withdraw<'p>(&self, exec: &Exec, planes: impl IntoIterator<Item = &'p Plane>) -> Result<()> {
        self.read(exec, planes)?.into_iter().for_each(DevicePlane::release);
        Ok(())
    }

    fn read<'p>(
        &self,
        exec: &Exec,
        planes: impl IntoIterator<Item = &'p Plane>,
    ) -> Result<Vec<&'p DevicePlane>> {
        if self.accelerator.opened().is_none() {
            return Ok(Vec::new());
        }
        let mut planes: Vec<_> = planes.into_iter().filter_map(DevicePlane::of).collect();
        planes.sort_unstable_by_key(|&plane| std::ptr::from_ref(plane));
        planes.dedup_by_key(|plane| std::ptr::from_ref(*plane));
        let mut traffic = Traffic::default();
        match DevicePlane::read_all(exec, &planes, &mut traffic) {
            Ok(()) if traffic.downloaded == 0 => {}
            Ok(()) => self.record(traffic, None),
            Err(error) => {
                let reason = format!("reading back failed: {}", self.accelerator.excuse(error)?);
                self.record(Traffic::default(), Some(self.job(0, Some(reason))));
                DevicePlane::remake_all(exec, &planes)?;
            }
        }
        Ok(planes)
    }

    fn nodes(&self) -> Vec<Vec<String>> {
        self.nodes.map(|paths| paths()).unwrap_or_default()
    }

    fn job(&self, len: usize, fallback: Option<String>) -> GpuJob {
        GpuJob { nodes: self.nodes(), elements: len as u64, dispatches: 0, fallback }
    }

    fn record(&self, traffic: Traffic, job: Option<GpuJob>) {
        let Traffic { dispatches, uploaded, downloaded } = traffic;
        let adapter = self.accelerator.opened().map(|gpu| gpu.name().to_owned());
        let jobs = job.into_iter().map(|job| GpuJob { dispatches, ..job }).collect();
        let report = GpuReport { adapter, jobs, uploaded, downloaded };
        self.log.into_iter().chain([&self.accelerator.log]).for_each(|log| log.add(&report));
    }

    fn list_shader(&self, tape: &Tape) {
        if let Some(shaders) = self.log.and_then(|log| log.shaders.as_ref())
            && !tape.is_uniform()
        {
            let shader = GpuShader { nodes: self.nodes(), source: Shader::new(tape).source() };
            let mut shaders = shaders.lock();
            if !shaders.contains(&shader) {
                shaders.push(shader);
            }
        }
    }
}

/// Runs a shader, uploading only those inputs that are not on this device already.
fn dispatch(
    gpu: &Arc<Gpu>,
    exec: &Exec,
    code: (&Tape, &Shader),
    len: usize,
    bindings: &Bindings,
    traffic: &mut Traffic,
) -> Result<Outcome, Error> {
    let here = |plane| {
        let (words, owner) = DevicePlane::of(plane)?.resident()?;
        Arc::ptr_eq(&owner, gpu).then_some(words)
    };
    let resident: Vec<_> = bindings.planes.iter().map(here).collect();
    let input = |plane: usize| match &resident[plane] {
        Some(words) => Input::Device(words),
        None => Input::Host(bindings.planes[plane].words().dense().unwrap_or_default()),
    };
    gpu.run(exec, code, len, bindings, input, traffic)
}
