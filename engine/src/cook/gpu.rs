//! What the feature `gpu` adds to an engine.

use std::sync::Arc;

use pcg_kernels::tape::TapeCache;
use pcg_shaders::wgpu;

use super::{CookOptions, Engine, EngineBuilder};
use crate::gpu::{Accelerator, Log, Settings};
use crate::{Backend, GpuShader, Graph, Result};

impl EngineBuilder {
    /// Cooks on the host's own device instead of opening one. It needs [`GPU_FEATURES`](crate::GPU_FEATURES), and is
    /// self-tested on first use.
    pub fn device(mut self, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        self.gpu.device = Some((device, queue));
        self
    }

    /// Leaves outputs on the device, for [`Batch::buffers`](crate::Batch::buffers). The other accessors still work: they
    /// read back what they are asked for, once.
    pub fn resident(mut self, resident: bool) -> Self {
        self.gpu.resident = resident;
        self
    }
}

impl Engine {
    /// The shaders that a cook of this graph on the GPU would run, sorted by their nodes. They depend
    /// on the shapes of the data, so it cooks the graph on the CPU to find them.
    pub fn shaders(&self, graph: &Graph) -> Result<Vec<GpuShader>> {
        let (mut engine, log) = (self.clone(), Log::listing_shaders());
        let settings = Settings { backend: Backend::Cpu, ..Settings::default() };
        engine.accelerator = Arc::new(Accelerator::new(settings));
        engine.cook_cached(graph, &CookOptions::new(), &TapeCache::default(), None, &log)?;
        let mut shaders = log.into_shaders();
        shaders.sort();
        Ok(shaders)
    }
}
