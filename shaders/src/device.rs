//! A device that has passed the self-test, and waiting for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pcg_kernels::Exec;
use pollster::block_on;
use wgpu::{BufferAsyncError, ErrorFilter, MapMode, PollType};

use crate::pipelines::{Parse, Pipelines};
use crate::pool::{Lease, Pool};
use crate::resident::WORD;
use crate::shelf::Shelf;
use crate::{Error, FEATURES, Mended, Result, Shader, fence, self_test};

/// A short dispatch is over before a sleeping thread would wake.
const SPINNING: Duration = Duration::from_micros(300);

/// A device that gives the CPU's results, with its pipelines and buffers.
#[derive(Debug)]
pub struct Gpu {
    name: String,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    pub(crate) pipelines: Pipelines,
    pub(crate) pool: Arc<Pool>,
    pub(crate) shelf: Mutex<Shelf>,
}

/// What some work asked of the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Compute dispatches.
    pub dispatches: u64,
    /// Bytes of planes sent to the device.
    pub uploaded: u64,
    /// Bytes of results read back.
    pub downloaded: u64,
}

impl Gpu {
    /// Takes on a device, if it has f64 and passes the self-test.
    pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        Self::adopt_with(device, queue, fence::parse)
    }

    pub(crate) fn adopt_with(
        device: wgpu::Device,
        queue: wgpu::Queue,
        parse: Parse,
    ) -> Result<Self> {
        if !device.features().contains(FEATURES) {
            return Err(Error::Unfit(
                "it lacks f64 shaders (the features SHADER_F64 and SHADER_INT64)".to_owned(),
            ));
        }
        let pipelines = guarded(&device, || Ok(Pipelines::new(&device)))?;
        let pool = Arc::new(Pool::new(device.clone()));
        let (name, limits) = (device.adapter_info().name, device.limits());
        let mut gpu =
            Self { name, limits, device, queue, pipelines, pool, shelf: Mutex::default() };
        gpu.pipelines.parse = parse;
        self_test::run(&mut gpu)?;
        Ok(gpu)
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The operations that it does by our own steps.
    pub fn mended(&self) -> Mended {
        self.pipelines.mended
    }

    /// Whether a shader can run without being compiled first.
    pub fn has_compiled(&self, shader: &Shader) -> bool {
        self.pipelines.contains(shader)
    }

    /// How many shaders it has begun to compile.
    pub fn compiled(&self) -> usize {
        self.pipelines.compiled.load(Ordering::Relaxed)
    }

    /// The bytes of the buffers that hold results or are being worked on.
    pub fn bytes_in_use(&self) -> u64 {
        self.pool.bytes_lent()
    }

    /// Frees the buffers that are not in use.
    pub fn release_memory(&self) {
        self.pool.release();
        *self.shelf.lock() = Shelf::default();
    }

    /// The most words of one binding.
    pub(crate) fn binding_words(&self) -> usize {
        (self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size) / WORD)
            as usize
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("pcg") })
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        guarded(&self.device, || Ok(self.queue.submit([encoder.finish()]))).map(drop)
    }

    /// It never waits inside wgpu, which would hold up other threads' submissions.
    fn poll(&self) -> Result<()> {
        // wgpu has no error for a device that is lost while it is polled, and panics.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(PollType::Poll)));
        polled.map_err(|_| lost())?.map(drop).map_err(Error::device)
    }
}

pub(crate) fn lost() -> Error {
    Error::Device("the device was lost".to_owned())
}

/// Runs `work`, turning what wgpu would report to the device's error handler into its error.
pub(crate) fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
    let mut scopes = filters.map(|filter| device.push_error_scope(filter));
    // Scopes are popped innermost first, even in unwinding.
    scopes.reverse();
    let result = work();
    match scopes.map(|scope| block_on(scope.pop())).into_iter().flatten().next() {
        Some(error) => Err(Error::device(error)),
        None => result,
    }
}

/// A staging buffer that is being mapped. It is unmapped before it returns to the pool.
pub(crate) struct Mapping {
    lease: Arc<Lease>,
    bytes: u64,
    done: Receiver<Result<(), BufferAsyncError>>,
}

impl Mapping {
    pub fn start(lease: Arc<Lease>, mode: MapMode, bytes: u64) -> Self {
        let (sender, done) = sync_channel(1);
        lease.map_async(mode, ..bytes, move |result| _ = sender.send(result));
        Self { lease, bytes, done }
    }

    /// Waits until it is mapped. A lost device maps nothing, which is how its loss is always seen.
    /// A thread of the pool does other work meanwhile.
    pub fn finish(&self, gpu: &Gpu, exec: &Exec) -> Result<wgpu::BufferSlice<'_>> {
        let began = Instant::now();
        loop {
            gpu.poll()?;
            match self.done.try_recv() {
                Ok(Ok(())) => return Ok(self.lease.slice(..self.bytes)),
                Err(TryRecvError::Empty) if exec.workers.help() => {}
                Err(TryRecvError::Empty) if began.elapsed() < SPINNING => std::thread::yield_now(),
                Err(TryRecvError::Empty) => std::thread::sleep(Duration::from_micros(20)),
                Ok(Err(_)) | Err(TryRecvError::Disconnected) => return Err(lost()),
            }
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.lease.unmap();
    }
}
