//! What is known of the data on one wire.

use std::rc::Rc;

/// How much of the world's content a cell holds on a wire, and how much of that is still right.
#[derive(Clone, Debug, Default)]
pub(super) struct Flow {
    /// `None` if every cell holds all of it.
    pub part: Option<Part>,
    /// Whether cells hold some of the same elements.
    pub overlaps: bool,
    /// The node that first made it differ from cell to cell, and how.
    pub local: Option<(Rc<str>, Locality)>,
    /// A host's bind is upstream, so nothing is known.
    pub opaque: bool,
    /// The widest halo that the chain so far needs.
    pub needs: f64,
}

/// A cell's share of the content: right for `ring - spent` beyond the cell.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub origin: Origin,
    pub ring: f64,
    /// The widths and moves since it was cut out.
    pub spent: f64,
    /// What `spent` was at the last warning, so that one shortfall is reported once.
    pub reported: f64,
}

/// What cut a part out, which decides how to get a wider one.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    Halo,
    /// This node, with the cell's own box or arc.
    Cell(Rc<str>),
    Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Locality {
    Seed,
    Placement,
}

impl Part {
    pub fn new(origin: Origin, ring: f64) -> Self {
        Self { origin, ring, spent: 0.0, reported: f64::NEG_INFINITY }
    }

    pub fn margin(&self) -> f64 {
        self.ring - self.spent
    }
}

impl Flow {
    /// The same in every cell.
    pub fn whole() -> Self {
        Self { overlaps: true, ..Self::default() }
    }

    /// Several collections on one pin, or on pins that a node treats alike.
    pub fn joined<'a>(flows: impl IntoIterator<Item = &'a Self>) -> Self {
        let join = |all: Self, flow: Self| Self {
            overlaps: all.overlaps || flow.overlaps,
            ..all.having_read(flow)
        };
        flows.into_iter().cloned().reduce(join).unwrap_or_else(Self::whole)
    }

    /// The same elements, with values that are only as right as `other` is.
    pub fn having_read(self, other: Self) -> Self {
        let parts = self.part.into_iter().chain(other.part);
        Self {
            part: parts.min_by(|a, b| a.margin().total_cmp(&b.margin())),
            overlaps: self.overlaps,
            local: self.local.or(other.local),
            opaque: self.opaque || other.opaque,
            needs: self.needs.max(other.needs),
        }
    }

    pub fn spend(&mut self, width: f64) {
        self.part.iter_mut().for_each(|part| part.spent += width);
    }

    pub fn margin(&self) -> f64 {
        self.part.as_ref().map_or(f64::INFINITY, Part::margin)
    }

    pub fn halo_needed(&self) -> Option<f64> {
        (self.needs.is_finite() && !self.opaque).then_some(self.needs)
    }
}
