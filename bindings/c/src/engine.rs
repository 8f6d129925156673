//! The library's version, its engines, and shutting them down.

use std::ffi::c_char;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pcg_bindings::arguments;
use pcg_engine::{Backend, Engine};

use crate::error::{Outcome, PcgError, guard};
use crate::handles::{free_all, get};
use crate::pointers::{give, optional_sized};

/// Rises whenever the library gains a function or a field. It never loses one.
pub const PCG_API_VERSION: u32 = 1;

/// The GPU where it pays. The bytes are the same on any back end.
pub const PCG_BACKEND_AUTO: u32 = 0;
pub const PCG_BACKEND_CPU: u32 = 1;
pub const PCG_BACKEND_GPU: u32 = 2;

/// Threads, buffers and a memory budget. Make one and keep it. Any number of threads may cook with it.
pub struct PcgEngine(pub Arc<Running>);

/// An engine whose threads end with its last user, so that none outlives the library.
pub struct Running(pub Engine);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

/// A session or a call under way may keep an engine whose handle is gone.
static ENGINES: Mutex<Vec<Weak<Running>>> = Mutex::new(Vec::new());

/// Zero is the default for each field but `size`.
#[repr(C)]
#[derive(Default)]
pub struct PcgEngineOptions {
    pub size: usize,
    /// By default, one for each core.
    pub threads: u32,
    /// A `PCG_BACKEND_` value.
    pub backend: u32,
    /// The most elements that one node may make.
    pub max_elements: u64,
    /// The most bytes that the engine may hold.
    pub max_memory: u64,
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn pcg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The library's `PCG_API_VERSION`. It serves any header whose own is no greater.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_api_version() -> u32 {
    PCG_API_VERSION
}

fn backend(number: u32) -> Outcome<Backend> {
    let name = match number {
        PCG_BACKEND_AUTO => "auto",
        PCG_BACKEND_CPU => "cpu",
        PCG_BACKEND_GPU => "gpu",
        other => Err(format!("{other} is not a PCG_BACKEND_ value"))?,
    };
    Ok(name.parse()?)
}

/// Makes an engine. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_engine_new(
    options: *const PcgEngineOptions,
    engine: *mut *mut PcgEngine,
) -> *mut PcgError {
    guard(|| {
        give(engine, || {
            let options = optional_sized(options)?.unwrap_or_default();
            let given = |limit: u64| (limit > 0).then_some(limit);
            let limits = arguments::limits(given(options.max_elements), given(options.max_memory));
            let builder = Engine::builder().threads(options.threads as usize).limits(limits);
            let running = Arc::new(Running(builder.backend(backend(options.backend)?).build()));
            let mut engines = ENGINES.lock();
            engines.retain(|it| it.strong_count() > 0);
            engines.push(Arc::downgrade(&running));
            Ok(PcgEngine(running))
        })
    })
}

/// Frees the buffers that an engine keeps for its next cook.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_engine_release_memory(engine: *const PcgEngine) -> *mut PcgError {
    guard(|| get(engine).map(|engine| engine.0.0.release_memory()))
}

/// Cancels all work, waits for every thread of the library's to end, and frees every handle.
///
/// Once the host's own calls have returned, the library may be unloaded, or used afresh. Do not call
/// this from a callback, nor from `DllMain`, where no thread can end.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_shutdown() {
    guard(|| {
        let engines = std::mem::take(&mut *ENGINES.lock());
        engines.iter().filter_map(Weak::upgrade).for_each(|it| it.0.shut_down());
        free_all();
        Ok(())
    });
}
