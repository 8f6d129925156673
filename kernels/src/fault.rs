//! Why a kernel gave no result.

use pcg_scheduler::Cancelled;

/// Why a kernel gave no result. The engine adds the node's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The input or a param is not acceptable.
    #[error("{0}")]
    Refused(String),
    /// The result would be larger than the [`Limits`](crate::Limits) allow.
    #[error("{0}")]
    OverLimit(String),
    /// The allocator gave no memory.
    #[error("out of memory: could not allocate {0} bytes")]
    OutOfMemory(usize),
    /// A GPU was asked for, and there is none or it failed.
    #[error("{0}")]
    Gpu(String),
    /// The result is no longer wanted.
    #[error("cancelled")]
    Cancelled,
}

/// A kernel's result.
pub type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    /// Says which input a refusal is about.
    #[must_use]
    pub fn on_input(self, pin: &str) -> Self {
        match self {
            Self::Refused(reason) => Self::Refused(format!("input {pin:?}: {reason}")),
            other => other,
        }
    }
}

impl From<Cancelled> for Fault {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Returns a [`Fault::Refused`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Fault::Refused(format!($($message)+)))
    };
}

/// Refuses unless the condition holds. A comparison with NaN is false, and so refuses.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => $crate::refuse!($($message)+),
        }
    };
}

/// The valid choices, as an error message lists them.
pub fn choices<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> =
        names.into_iter().map(|name| format!("{:?}", name.as_ref())).collect();
    if quoted.is_empty() { "(none)".to_owned() } else { quoted.join(", ") }
}
