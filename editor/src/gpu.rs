//! The one device that the window, the 3D view and the engine share.

use anyhow::{Result, anyhow};
use pcg_engine::{Backend, Engine, GPU_FEATURES};

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// Asks for what the engine needs where the adapter has it. Without it, the editor still draws.
pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_features: adapter.features() & GPU_FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// An engine on the shared device. Only `gpu` leaves its results there. Under `auto` a world's cells cook
/// on the CPU, and uploading their matrices is quicker than a dispatch for each batch.
pub fn engine(gpu: Option<&Gpu>, backend: Backend, threads: usize) -> Engine {
    let builder =
        Engine::builder().backend(backend).threads(threads).resident(backend == Backend::Gpu);
    match gpu {
        Some(gpu) => builder.device(gpu.device.clone(), gpu.queue.clone()).build(),
        None => builder.build(),
    }
}

impl Gpu {
    /// One with no window, on the best adapter that the engine can cook on, and that adapter's name.
    pub fn headless() -> Option<(Self, String)> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        let fit = adapters.iter().filter(|it| it.features().contains(GPU_FEATURES));
        let adapter = fit.min_by_key(|it| it.get_info().device_type == wgpu::DeviceType::Cpu)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor(adapter))).ok()?;
        Some((Self { device, queue }, adapter.get_info().name))
    }

    /// The bytes of every buffer on the device, the engine's included.
    pub fn buffer_bytes(&self) -> u64 {
        self.device.get_internal_counters().hal.buffer_memory.read().max(0) as u64
    }

    pub fn upload<T: bytemuck::Pod>(
        &self,
        values: &[T],
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let buffer = self.allocate(size_of_val(values) as u64, usage)?;
        self.guarded(|| self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values)))?;
        Ok(buffer)
    }

    pub fn allocate(&self, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.guarded(|| self.device.create_buffer(&descriptor))
    }

    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [outer, inner] = filters.map(|filter| self.device.push_error_scope(filter));
        let made = work();
        let errors = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
        match errors.into_iter().flatten().next() {
            Some(error) => Err(anyhow!("the device cannot hold this to draw it: {error}")),
            None => Ok(made),
        }
    }
}
