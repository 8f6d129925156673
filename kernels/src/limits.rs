//! The one set of size ceilings.

use crate::{Fault, Result, machine};

/// How much one node may make and do, and how much memory an engine may hold. Each is checked before
/// the memory or time is spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    elements: u64,
    bytes: u64,
    work: u64,
    /// `None` suits the machine.
    memory: Option<u64>,
}

impl Default for Limits {
    /// 2^27 (134 million) elements, 16 GiB and 2^34 steps of work for a node, and three quarters of
    /// the memory that the process may use.
    fn default() -> Self {
        Self { elements: 1 << 27, bytes: 1 << 34, work: 1 << 34, memory: None }
    }
}

impl Limits {
    /// Elements are numbered in 32 bits, with room for a last block's padding.
    const INDEXABLE: u64 = (1 << 32) - (1 << 16);

    /// The most points, vertices, instances, samples or iterations that one node may make.
    pub fn elements(self) -> u64 {
        self.elements
    }

    /// The most bytes that one node's result, or one of its working buffers, may take.
    pub fn bytes(self) -> u64 {
        self.bytes
    }

    /// The most steps, such as pairs of points compared, that one node may take.
    pub fn work(self) -> u64 {
        self.work
    }

    /// The most bytes that an engine may hold at once: inputs, working buffers, and every result that
    /// is still alive, in a cache, a world or the host's hands.
    pub fn memory(self) -> u64 {
        self.memory.unwrap_or_else(machine::default_budget)
    }

    pub(crate) fn has_memory_for(self, bytes: u64) -> bool {
        (self.memory.is_none() && bytes <= machine::LEAST_BUDGET) || bytes <= self.memory()
    }

    /// Sets [`memory`](Self::memory).
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Sets [`elements`](Self::elements). It cannot pass 2^32 − 2^16, as indices have 32 bits.
    #[must_use]
    pub fn with_elements(self, elements: u64) -> Self {
        Self { elements: elements.min(Self::INDEXABLE), ..self }
    }

    /// Sets [`bytes`](Self::bytes).
    #[must_use]
    pub fn with_bytes(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    /// Sets [`work`](Self::work).
    #[must_use]
    pub fn with_work(self, work: u64) -> Self {
        Self { work, ..self }
    }
}

/// Refuses an amount above its ceiling, or one that is not a number.
pub(crate) fn within(amount: f64, what: &str, ceiling: u64, limit: &str) -> Result<()> {
    if amount <= ceiling as f64 {
        return Ok(());
    }
    let amount = if amount < 1e18 { format!("{amount}") } else { format!("{amount:e}") };
    Err(Fault::OverLimit(format!(
        "{amount} {what} is over the limit of {ceiling}; \
         raise it with --max-{limit} or Limits::with_{limit}"
    )))
}
