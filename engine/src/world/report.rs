//! What an update did.

use std::time::Duration;

use super::Cell;
use crate::Cooked;

/// Something that happened to a cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// It was cooked or recooked, and has these outputs. The same update may have evicted it since.
    Ready(Cell, Cooked),
    /// It was dropped, with its entity and whatever the host had attached.
    Evicted(Cell),
}

/// The totals of one [`update`](super::World::update) or [`poll`](super::World::poll).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// How many cells became ready.
    pub cooked: usize,
    /// How many cells were dropped.
    pub evicted: usize,
    /// How many wanted cells are still missing or stale.
    pub pending: usize,
    /// Whether more calls with this view would cook nothing more. Cells can still be pending then:
    /// those whose parent is not wanted, those past the cap or the budget and, when polling, those that
    /// failed.
    pub settled: bool,
    /// How long the call took.
    pub elapsed: Duration,
}
