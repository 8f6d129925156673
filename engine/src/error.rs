//! The one error type.

use std::fmt;

use pcg_kernels::Fault;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A document, an edit or an argument is not valid, or names something that does not exist.
    Invalid,
    /// A node refused its input or its params while cooking.
    Refused,
    /// The work is larger than a limit allows.
    Limit,
    /// The system gave no memory.
    OutOfMemory,
    /// The work was cancelled.
    Cancelled,
    /// A job panicked. The engine is still usable.
    Panic,
}

/// What went wrong, and where. Its text names the cause and lists the valid choices.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: ErrorKind,
    message: String,
    node: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), node: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Puts where it happened in front of the message.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if self.0.kind != ErrorKind::Cancelled {
            self.0.message = format!("{place}: {}", self.0.message);
        }
        self
    }

    /// Blames a node. The outermost call decides [`node`](Self::node).
    pub(crate) fn in_node(mut self, id: &str, type_name: &str) -> Self {
        self.0.node = (self.0.kind != ErrorKind::Cancelled).then(|| id.to_owned());
        self.within(format_args!("node {id:?} ({type_name})"))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The id of the node at fault. For a fault inside a wrapper's body, it is the wrapper's.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let kind = match fault {
            Fault::Refused(_) => ErrorKind::Refused,
            Fault::OverLimit(_) => ErrorKind::Limit,
            Fault::OutOfMemory(_) => ErrorKind::OutOfMemory,
            Fault::Cancelled => ErrorKind::Cancelled,
        };
        Self::new(kind, fault.to_string())
    }
}

#[doc(hidden)]
impl From<pcg_scheduler::Cancelled> for Error {
    fn from(cancelled: pcg_scheduler::Cancelled) -> Self {
        Fault::from(cancelled).into()
    }
}
