//! Choosing where tapes run, and running them on a GPU.
//!
//! Every tape goes through an [`Offload`], which hands it to the engine's `accelerator` or to the
//! CPU, as the [`Backend`] and the `policy` say. What the device stores stays there as `remote`
//! planes, until a CPU job or the host needs it. Without the feature `gpu`, `absent` stands in for
//! all that.

#[cfg(not(feature = "gpu"))]
mod absent;
#[cfg(feature = "gpu")]
mod accelerator;
mod backend;
#[cfg(feature = "gpu")]
mod host;
mod offload;
#[cfg(feature = "gpu")]
mod policy;
#[cfg(feature = "gpu")]
mod remote;
mod report;
#[cfg(all(test, feature = "gpu"))]
mod tests;

#[cfg(not(feature = "gpu"))]
pub(crate) use absent::Accelerator;
#[cfg(feature = "gpu")]
pub(crate) use accelerator::Accelerator;
pub use backend::Backend;
pub(crate) use backend::Settings;
#[cfg(feature = "gpu")]
pub use host::{AttributeBuffer, GPU_FEATURES, GpuAdapter, GpuShader, InstanceBuffer};
pub(crate) use offload::{NodePaths, Offload, Reader};
pub(crate) use report::Log;
pub use report::{GpuJob, GpuReport};
