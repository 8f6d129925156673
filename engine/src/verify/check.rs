//! What was checked, and how it came out.

use std::fmt;

use crate::warning::Warnings;
use crate::{Cooked, Warning};

/// One comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// The level that it was made on, for a world.
    pub level: Option<String>,
    /// What was compared.
    pub kind: CheckKind,
    /// How it came out.
    pub outcome: Outcome,
    /// Those of the cooks that were compared, each once. Only a [`CheckKind::Repeat`] has them.
    pub warnings: Vec<Warning>,
}

/// What a [`Check`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckKind {
    /// Two cooks that share no plan, tape or result. A world's cells go in opposite orders.
    Repeat,
    /// One thread against many.
    Threads,
    /// The CPU against the GPU.
    Gpu,
    /// Another seed, which should give something else.
    Seed,
    /// A block of cells or sectors against one cook of the whole block.
    Seams,
    /// A level's meshes against those of the level that it replaces, along their borders.
    Detail,
    /// Cells that get their inputs within a reach against the same cells given the whole.
    Reach,
}

/// How a [`Check`] came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It passed. The text says on what.
    Passed(String),
    /// It found nothing wrong, but something worth knowing.
    Noted(String),
    /// It was not made, for this reason.
    Skipped(String),
    /// The results differ.
    Failed(Mismatch),
}

/// The first place where two results differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The output's name.
    pub output: String,
    /// The attribute's name, unless the difference lies elsewhere.
    pub attribute: Option<String>,
    /// What differs, and where.
    pub detail: String,
}

impl CheckKind {
    /// Its name in one word, such as `threads`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Repeat => "repeat",
            Self::Threads => "threads",
            Self::Gpu => "gpu",
            Self::Seed => "seed",
            Self::Seams => "seams",
            Self::Detail => "detail",
            Self::Reach => "reach",
        }
    }
}

impl Check {
    /// `reference` is the cooks that every check compares with.
    pub(super) fn new<'a>(
        level: Option<&str>,
        kind: CheckKind,
        outcome: Outcome,
        reference: impl IntoIterator<Item = &'a Cooked>,
    ) -> Self {
        let cooks = reference.into_iter().filter(|_| kind == CheckKind::Repeat);
        let warnings = Warnings::distinct(cooks.flat_map(Cooked::warnings));
        Self { level: level.map(String::from), kind, outcome, warnings }
    }

    /// Where the results differ, if it failed.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Outcome::Failed(mismatch) = &self.outcome { Some(mismatch) } else { None }
    }
}

impl Mismatch {
    pub(super) fn located(self, place: impl fmt::Display) -> Self {
        Self { detail: format!("{}, in {place}", self.detail), ..self }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "output {:?}", self.output)?;
        self.attribute.iter().try_for_each(|name| write!(f, ", attribute {name:?}"))?;
        write!(f, ": {}", self.detail)
    }
}
