//! Compiled shaders, kept by their text.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::{BufferBindingType, ComputePipeline, Device, ShaderModule, ShaderSource};

use crate::device::guarded;
use crate::{Mended, Result, Shader, fence, library};

/// An editor makes new tapes all day. Past this many, the cache starts afresh.
const MOST_PIPELINES: usize = 512;

/// The bindings of `job.wgsl`, in order.
const BINDINGS: [BufferBindingType; 8] = {
    let (read, write) = (
        BufferBindingType::Storage { read_only: true },
        BufferBindingType::Storage { read_only: false },
    );
    [BufferBindingType::Uniform, read, read, write, write, write, write, read]
};

type Passes = Vec<ComputePipeline>;
pub type Parse = fn(&str, Mended) -> Result<naga::Module>;

#[derive(Debug)]
pub struct Pipelines {
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// `count`, `scan` and `gather`.
    pub compaction: [ComputePipeline; 3],
    /// [`fence::parse`], except in tests that imitate another driver.
    pub parse: Parse,
    pub mended: Mended,
    pub compiled: AtomicUsize,
    /// Compiling starts no parallel work, so a thread that waits in one of these cannot deadlock.
    tapes: Mutex<FxHashMap<String, Arc<OnceLock<Result<Passes>>>>>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let entries = (0..).zip(BINDINGS).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: ty == BufferBindingType::Uniform,
                min_binding_size: None,
            },
            count: None,
        });
        let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("pcg"),
            entries: &entries.collect::<Vec<_>>(),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("pcg"),
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        let module = module(device, ShaderSource::Wgsl(library::COMPACTION.concat().into()));
        let compaction =
            ["count", "scan", "gather"].map(|entry| compile(device, &layout, &module, entry));
        Self {
            bindings,
            layout,
            compaction,
            parse: fence::parse,
            mended: Mended::default(),
            compiled: AtomicUsize::new(0),
            tapes: Mutex::default(),
        }
    }

    /// Forgets what was compiled without these.
    pub fn mend(&mut self, mended: Mended) {
        self.mended = mended;
        self.tapes.get_mut().clear();
    }

    pub fn contains(&self, shader: &Shader) -> bool {
        self.tapes.lock().contains_key(&shader.entry_point)
    }

    /// One for each of its passes.
    pub fn get(&self, device: &Device, shader: &Shader) -> Result<Passes> {
        let mut tapes = self.tapes.lock();
        if tapes.len() >= MOST_PIPELINES && !tapes.contains_key(&shader.entry_point) {
            tapes.clear();
        }
        let slot = Arc::clone(tapes.entry(shader.entry_point.clone()).or_default());
        drop(tapes);
        let compiled = slot.get_or_init(|| {
            self.compiled.fetch_add(1, Ordering::Relaxed);
            let source =
                ShaderSource::Naga(Cow::Owned((self.parse)(&shader.source(), self.mended)?));
            guarded(device, || {
                let (module, mut known) = (module(device, source), FxHashMap::default());
                let pass = |&entry| {
                    known
                        .entry(entry)
                        .or_insert_with(|| compile(device, &self.layout, &module, entry))
                        .clone()
                };
                Ok(shader.passes.iter().map(pass).collect())
            })
        });
        // The cause may pass, as a lack of memory does.
        compiled.clone().inspect_err(|_| _ = self.tapes.lock().remove(&shader.entry_point))
    }
}

fn module(device: &Device, source: ShaderSource) -> ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("pcg"), source })
}

fn compile(
    device: &Device,
    layout: &wgpu::PipelineLayout,
    module: &ShaderModule,
    entry: &str,
) -> ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: Some(layout),
        module,
        entry_point: Some(entry),
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}
