//! Adapters, shaders and device buffers, as the public API shows them.

use glam::Mat4;
use pcg_shaders::{Mended, Resident, Shader, wgpu};

use super::remote::DevicePlane;
use crate::{Attribute, AttributeType, Batch};

/// The features that a device passed to [`EngineBuilder::device`](crate::EngineBuilder::device) must have been requested with.
pub const GPU_FEATURES: wgpu::Features = pcg_shaders::FEATURES;

/// Instance transforms on the device: column-major 4×4 matrices of f32, tightly packed.
///
/// Keep it, or its batch, until the last draw that reads it has been submitted. Then its memory is
/// reused by later cooks, or freed by [`Engine::release_memory`](crate::Engine::release_memory). Cloning shares it.
#[derive(Clone, Debug)]
pub struct InstanceBuffer {
    transforms: Resident,
}

impl InstanceBuffer {
    /// The matrices, to bind as a vertex or storage buffer or to copy from. Do not write to them.
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.transforms.slices().next().expect("an instance buffer is one piece")
    }

    /// One `u32` on the device that holds [`instances`](Self::instances), to copy into the arguments of
    /// an indirect draw or to read in a shader that writes them.
    pub fn count(&self) -> wgpu::BufferSlice<'_> {
        self.transforms.count().expect("an instance buffer has a count")
    }

    /// How many matrices come before it in its slice's whole buffer. Cells that cooked together share
    /// one, so a renderer can bind that once and draw each from its own first instance.
    pub fn first_instance(&self) -> u32 {
        (self.slice().offset() / size_of::<Mat4>() as u64) as u32
    }

    /// How many instances it holds. It is never 0.
    pub fn instances(&self) -> u32 {
        (self.transforms.words() * size_of::<u32>() / size_of::<Mat4>()) as u32
    }
}

impl Batch {
    /// The transforms on the device, in order: one buffer, unless they outgrow the device's largest.
    ///
    /// It is `None` if the engine is not [`resident`](crate::EngineBuilder::resident), or if the CPU made
    /// them, as [`Backend::Auto`](crate::Backend::Auto) does without a fit device. Upload
    /// [`transforms`](Self::transforms) then.
    pub fn buffers(&self) -> Option<Vec<InstanceBuffer>> {
        let (words, _) = DevicePlane::of(&self.transforms)?.resident()?;
        Some(words.pieces().map(|transforms| InstanceBuffer { transforms }).collect())
    }
}

/// One component of an attribute on the device: a 32-bit word for each element, tightly packed.
///
/// It lives as an [`InstanceBuffer`] does. Cloning shares it.
#[derive(Clone, Debug)]
pub struct AttributeBuffer {
    words: Resident,
}

impl AttributeBuffer {
    /// The words in order, to bind as vertex buffers or to copy from. Do not write to them.
    ///
    /// They may be cut at other elements than another component's, or than a batch's transforms.
    pub fn slices(&self) -> impl ExactSizeIterator<Item = wgpu::BufferSlice<'_>> {
        self.words.slices()
    }
}

impl Attribute<'_> {
    /// One component of an `f32`, `i32` or `u32` attribute, where it is on the device.
    ///
    /// It is `None` for other types. It is also `None` if the host has the values, as when the CPU
    /// made them or they are all the same: upload [`numbers`](Self::numbers) then.
    pub fn buffer(self, component: usize) -> Option<AttributeBuffer> {
        use AttributeType::{F32, I32, U32};
        let plane = self.column.planes().get(component)?;
        let (words, _) = DevicePlane::of(plane)?.resident()?;
        matches!(self.ty(), F32 | I32 | U32).then_some(AttributeBuffer { words })
    }
}

/// An adapter of this machine, and whether the engine can use it.
#[derive(Clone, Debug)]
pub struct GpuAdapter {
    info: wgpu::AdapterInfo,
    problem: Option<String>,
    mended: Vec<&'static str>,
}

impl GpuAdapter {
    /// Opens and self-tests every adapter, which can take seconds. The preferred one comes first.
    pub fn all() -> Vec<Self> {
        let adapter = |(info, verdict): (_, pcg_shaders::Result<Mended>)| Self {
            info,
            mended: verdict.as_ref().map(|it| it.names()).unwrap_or_default(),
            problem: verdict.err().map(|error| error.to_string()),
        };
        pcg_shaders::survey().into_iter().map(adapter).collect()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Its driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info)
    }

    /// Whether it only imitates a GPU, so that [`Backend::Auto`](crate::Backend::Auto) leaves it alone.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The operations, in words, that its driver rounds loosely, and that shaders do by exact steps instead.
    pub fn mended(&self) -> impl ExactSizeIterator<Item = &str> {
        self.mended.iter().copied()
    }

    /// Why it cannot be used, or `None` if it passed the self-test.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }
}

/// The shader of one job, to read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GpuShader {
    nodes: Vec<Vec<String>>,
    source: String,
    f64_operations: Vec<u32>,
}

impl GpuShader {
    pub(super) fn of(nodes: Vec<Vec<String>>, shader: &Shader) -> Self {
        Self {
            nodes,
            source: shader.source(),
            f64_operations: shader.f64_operations().unwrap_or_default(),
        }
    }

    /// About how many f64 operations an element takes before the first filter, and then after each. A
    /// search counts as one turn of each of its loops.
    pub fn f64_operations(&self) -> &[u32] {
        &self.f64_operations
    }

    /// The fused nodes, as [`GpuJob::nodes`](crate::GpuJob::nodes) gives them.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &[String]> {
        self.nodes.iter().map(Vec::as_slice)
    }

    /// The WGSL. Its text and its bindings may change in any release.
    pub fn source(&self) -> &str {
        &self.source
    }
}
