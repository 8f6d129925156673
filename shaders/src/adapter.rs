//! Finding an adapter that gives exact results.

use pollster::block_on;
use wgpu::{Adapter, AdapterInfo, DeviceType};

use crate::{Error, Gpu, Mended, Result};

/// What a device must have been created with. WGSL reaches an f64's bits only as a u64.
pub const FEATURES: wgpu::Features = wgpu::Features::SHADER_F64.union(wgpu::Features::SHADER_INT64);

/// Whether an adapter that only imitates a GPU will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Software {
    Accepted,
    Refused,
}

impl Software {
    /// Fails for an adapter that will not do.
    pub fn admit(self, adapter: &AdapterInfo) -> Result<()> {
        match self == Self::Refused && adapter.device_type == DeviceType::Cpu {
            true => Err(Error::Unfit("it is a software adapter".to_owned())),
            false => Ok(()),
        }
    }
}

/// Every adapter, the likeliest to be fast first.
pub(crate) fn adapters() -> Vec<Adapter> {
    // Of wgpu's back ends only Vulkan has f64, and Apple's platforms do not have Vulkan.
    if !wgpu::Instance::enabled_backend_features().contains(wgpu::Backends::VULKAN) {
        return Vec::new();
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

fn open(adapter: &Adapter) -> Result<Gpu> {
    let request = adapter.request_device(&wgpu::DeviceDescriptor {
        label: Some("pcg"),
        required_features: adapter.features() & FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    });
    let (device, queue) = block_on(request).map_err(Error::device)?;
    Gpu::adopt(device, queue)
}

/// Every adapter, with what must be mended to use it, or why it cannot be used.
pub fn survey() -> Vec<(AdapterInfo, Result<Mended>)> {
    let test = |adapter: &Adapter| (adapter.get_info(), open(adapter).map(|gpu| gpu.mended()));
    adapters().iter().map(test).collect()
}

impl Gpu {
    /// Opens the best adapter that passes the self-test.
    pub fn open(software: Software) -> Result<Self> {
        let mut reasons = Vec::new();
        for adapter in adapters() {
            let info = adapter.get_info();
            match software.admit(&info).and_then(|()| open(&adapter)) {
                Ok(gpu) => return Ok(gpu),
                Err(error) => reasons.push(format!("{}: {error}", info.name)),
            }
        }
        Err(Error::Unfit(match reasons.is_empty() {
            true => "no Vulkan adapter was found; install a Vulkan driver".to_owned(),
            false => format!("no adapter is fit ({})", reasons.join("; ")),
        }))
    }
}
