//! What an update did.

use std::time::Duration;

use super::{Cell, Coord};
use crate::{Cooked, Error};

/// Something that happened to a cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// It was cooked, recooked or loaded, or has lost an instance, and now has these outputs. The same
    /// update may have evicted it since.
    Ready(Cell, Cooked),
    /// It was dropped, with its entity and whatever the host had attached.
    Evicted(Cell),
    /// It could not be cooked, and keeps any outputs that it had. This comes in place of an error, when
    /// the view [keeps going](super::View::keep_going).
    Failed(Failure),
}

/// A cell that could not be cooked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// Its level's name.
    pub level: String,
    /// Its place in the level. There is none if what failed is something that all its cells share.
    pub coord: Option<Coord>,
    /// Why.
    pub error: Error,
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
