//! Why the device gave no result.

use pcg_kernels::Fault;

/// Why the device gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no adapter, or this one cannot give exact results.
    #[error("{0}")]
    Unfit(String),
    /// The device was lost, or refused an allocation or a command.
    #[error("{0}")]
    Device(String),
    /// The CPU would have failed alike.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// The result of work on a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn device(cause: impl std::fmt::Display) -> Self {
        Self::Device(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
