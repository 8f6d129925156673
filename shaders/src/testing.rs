//! Devices for tests, here and in the crates above.

use std::io::Write;
use std::sync::LazyLock;

use pollster::block_on;

use crate::pipelines::Parse;
use crate::{Error, FEATURES, Gpu, Mended, Result, adapter, fence, mend};

/// If this variable is set, a test that finds no adapter fails instead of being skipped.
const REQUIRED: &str = "PCG_REQUIRE_GPU";

/// A new device with f64, with the adapter's limits as `limit` leaves them. If there is none, it
/// says that the calling test is skipped.
pub fn device(limit: impl FnOnce(&mut wgpu::Limits)) -> Option<(wgpu::Device, wgpu::Queue)> {
    request(FEATURES, limit)
}

/// A new device that was not asked for f64.
pub fn device_without_f64() -> Option<(wgpu::Device, wgpu::Queue)> {
    request(wgpu::Features::empty(), |_| ())
}

/// A way in which a driver's arithmetic may fall short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looseness {
    /// It multiplies by reciprocals, as Mesa does for AMD and Intel, and flushes f32 subnormals.
    Reciprocal,
    /// Its f64 quotients and roots are only as good as f32, which it rounds toward zero.
    Single,
    /// It misrounds only the f64 quotients and roots that are nearly ties.
    NearTies,
    /// It misrounds only subnormal f64 quotients.
    Subnormal,
}

/// A new device whose driver is made loose, by rewriting each shader after it has been mended.
///
/// # Panics
///
/// If it does not pass the self-test.
pub fn loose_gpu(looseness: Looseness) -> Option<Gpu> {
    let parse: Parse = match looseness {
        Looseness::Reciprocal => |a, b| loosened(include_str!("wgsl/loose/reciprocal.wgsl"), a, b),
        Looseness::Single => |a, b| loosened(include_str!("wgsl/loose/single.wgsl"), a, b),
        Looseness::NearTies => |a, b| loosened(include_str!("wgsl/loose/near_ties.wgsl"), a, b),
        Looseness::Subnormal => |a, b| loosened(include_str!("wgsl/loose/subnormal.wgsl"), a, b),
    };
    let (device, queue) = device(|_| ())?;
    Some(Gpu::adopt_with(device, queue, parse).expect("a loose driver can be mended"))
}

fn loosened(driver: &str, source: &str, mended: Mended) -> Result<naga::Module> {
    let mut module = mended.parse(&format!("{driver}{}", mend::vector_forms("loose")), source)?;
    mend::substitute(&mut module, "loose", &["add", "multiply", "divide", "sqrt", "inverse_sqrt"])?;
    fence::fenced(module)
}

fn request(
    required_features: wgpu::Features,
    limit: impl FnOnce(&mut wgpu::Limits),
) -> Option<(wgpu::Device, wgpu::Queue)> {
    static ADAPTER: LazyLock<Option<wgpu::Adapter>> = LazyLock::new(|| {
        adapter::adapters().into_iter().find(|adapter| adapter.features().contains(FEATURES))
    });
    let opened = ADAPTER.as_ref().ok_or(Error::Unfit("no adapter has f64".to_owned()));
    let opened = opened.and_then(|adapter| {
        let mut required_limits = adapter.limits();
        limit(&mut required_limits);
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        block_on(adapter.request_device(&descriptor)).map_err(Error::device)
    });
    let skip = |reason: &Error| {
        assert!(std::env::var_os(REQUIRED).is_none(), "{REQUIRED} is set, but {reason}");
        let thread = std::thread::current();
        // Unlike `eprintln!`, this is not captured by the test harness.
        _ = writeln!(std::io::stderr(), "skipped {}: {reason}", thread.name().unwrap_or("a test"));
    };
    opened.inspect_err(skip).ok()
}
