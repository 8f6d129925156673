//! The one set of size ceilings.

use crate::{Fault, Result};

/// How much one node may make and do. Each is checked before the memory or time is spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    elements: u64,
    bytes: u64,
    work: u64,
}

impl Default for Limits {
    /// 2^27 (134 million) elements, 16 GiB and 2^34 steps of work.
    fn default() -> Self {
        Self { elements: 1 << 27, bytes: 1 << 34, work: 1 << 34 }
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
