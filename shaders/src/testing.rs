//! Devices for tests, here and in the crates above.

use std::io::Write;
use std::sync::LazyLock;

use pollster::block_on;

use crate::{Error, FEATURES, adapter};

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
