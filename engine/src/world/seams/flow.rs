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
    /// A node took in all that a source's cell holds, so it is a result for that cell alone.
    pub is_per_source: bool,
    /// On an output: it has the elements of an input as a reach cut them out.
    pub is_cropped: bool,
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
    /// It has every primitive that touches the ring, even one with no point in it.
    pub has_shapes: bool,
    /// What made `spent` infinite.
    pub exhausted_by: Option<HaloUse>,
}

/// What a node spends of a part's ring.
#[derive(Clone, Debug)]
pub(super) enum HaloUse {
    Move(Rc<str>),
    Search(Rc<str>),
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
    /// It draws from the seed of a loop's iteration, which comes from all the points of an item.
    Iteration,
}

impl Locality {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Seed => "draws from a seed that differs in each cell",
            Self::Placement => "makes its result relative to the cell",
            Self::Iteration => {
                "draws from its iteration's seed, which comes from the points that the cell holds"
            }
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::Seed => "bind worldSeed or levelSeed instead",
            Self::Placement => "start from pointScatterInWorld, whose box only selects",
            Self::Iteration => "do that outside the forEach, or loop with eachPoint",
        }
    }
}

impl Part {
    pub fn new(origin: Origin, ring: f64) -> Self {
        let reported = f64::NEG_INFINITY;
        Self { origin, ring, spent: 0.0, reported, has_shapes: false, exhausted_by: None }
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
        let has_shapes = self.has_shapes() && other.has_shapes();
        let parts = self.part.into_iter().chain(other.part).map(|it| Part { has_shapes, ..it });
        Self {
            part: parts.min_by(|a, b| a.margin().total_cmp(&b.margin())),
            overlaps: self.overlaps,
            local: self.local.or(other.local),
            opaque: self.opaque || other.opaque,
            is_per_source: self.is_per_source || other.is_per_source,
            is_cropped: self.is_cropped,
            needs: self.needs.max(other.needs),
        }
    }

    /// Whether every cell is known to hold the same on it.
    pub fn is_shared(&self) -> bool {
        self.part.is_none() && self.local.is_none() && !self.opaque
    }

    pub fn has_shapes(&self) -> bool {
        self.part.as_ref().is_none_or(|part| part.has_shapes)
    }

    pub fn spend(&mut self, width: f64, expense: HaloUse) {
        if let Some(part) = &mut self.part {
            part.spent += width;
            if width.is_infinite() {
                part.exhausted_by.get_or_insert(expense);
            }
        }
    }

    /// Elements that have left their cell look from where they now are.
    pub fn look_from(&mut self, seekers: &Self) {
        // A chain that no halo repairs has had its warning.
        if let Some(part) = seekers.part.as_ref().filter(|_| seekers.needs.is_finite()) {
            match part.exhausted_by.clone() {
                Some(expense) => self.spend(f64::INFINITY, expense),
                None => self.part.iter_mut().for_each(|it| it.spent -= part.margin().min(0.0)),
            }
        }
    }

    pub fn margin(&self) -> f64 {
        self.part.as_ref().map_or(f64::INFINITY, Part::margin)
    }

    pub fn halo_needed(&self) -> Option<f64> {
        (self.needs.is_finite() && !self.opaque).then_some(self.needs)
    }
}
