//! Choosing where work runs, and running it on a GPU.
//!
//! Every tape goes through an [`Offload`], whose `running` hands it to the engine's `accelerator` or to
//! the CPU, as the [`Backend`] and the `policy` say. What the device stores stays there as `remote`
//! planes, until a CPU job or the host needs it.
//!
//! A world's cells go one `leg` at a time, to the side that its `pace` favours. On the device they cook
//! in a `cohort`, whose `orders` share their dispatches. Without the feature `gpu`, `absent` stands in
//! for all that.

#[cfg(not(feature = "gpu"))]
mod absent;
#[cfg(feature = "gpu")]
mod accelerator;
mod backend;
#[cfg(feature = "gpu")]
mod cohort;
#[cfg(feature = "gpu")]
mod crew;
#[cfg(feature = "gpu")]
mod host;
mod leg;
mod offload;
#[cfg(feature = "gpu")]
mod orders;
#[cfg(feature = "gpu")]
mod pace;
#[cfg(feature = "gpu")]
mod policy;
#[cfg(feature = "gpu")]
mod remote;
mod report;
#[cfg(feature = "gpu")]
mod running;
#[cfg(all(test, feature = "gpu"))]
mod tests;

#[cfg(not(feature = "gpu"))]
pub(crate) use absent::{Accelerator, Mailbox};
#[cfg(feature = "gpu")]
pub(crate) use accelerator::Accelerator;
pub use backend::Backend;
pub(crate) use backend::Settings;
#[cfg(feature = "gpu")]
pub(crate) use cohort::Mailbox;
#[cfg(feature = "gpu")]
pub use host::{AttributeBuffer, GPU_FEATURES, GpuAdapter, GpuShader, InstanceBuffer};
pub(crate) use leg::{Leg, LevelKey};
pub(crate) use offload::{
    Code, NodePaths, Offload, Pausing, Reader, Share, Work, at_once, remote_planes,
};
pub(crate) use report::Log;
pub use report::{GpuJob, GpuReport};
