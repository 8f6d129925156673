//! Which earlier levels a level reads, and how their cells come to be cooked.

use smol_str::SmolStr;

use super::bind::Source;
use super::{Blueprint, Level, LevelBuilder, refusal};
use crate::{Error, Result};

/// An earlier level that a bind reads. Each cell reads the one cell of it that holds its centre.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceLevel {
    index: usize,
    name: SmolStr,
}

impl LevelBuilder {
    /// Coarse to fine. A bind that names no earlier level is refused when it is checked.
    pub(super) fn sources(&self, earlier: &[Level]) -> Vec<SourceLevel> {
        let read = self.binds.values().filter_map(|bind| match &bind.0 {
            Source::Host(_) => earlier.last(),
            other => other.output_among(earlier)?.ok().map(|(level, _)| level),
        });
        let source = |it: &Level| SourceLevel { index: it.index, name: it.options.name.clone() };
        let mut sources: Vec<_> = read.map(source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}

impl Level {
    /// The names of the earlier levels that its binds read, coarse to fine.
    pub fn reads(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.sources.iter().map(|source| source.name.as_str())
    }

    /// The places of those levels. A cell is cooked from one cell of each, given in this order.
    pub(crate) fn sources(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.sources.iter().map(|source| source.index)
    }

    /// The levels whose cells one of its own waits for in a world.
    pub(super) fn awaited(&self) -> impl Iterator<Item = usize> {
        let is_unread = self.goes_by_radius && self.sources.is_empty();
        self.sources().chain(self.index.checked_sub(1).filter(|_| is_unread))
    }

    /// The one of `earlier` that has this name.
    pub(super) fn named<'a>(earlier: &'a [Self], name: &str) -> Result<&'a Self> {
        let found = earlier.iter().find(|level| level.name() == name);
        found.ok_or_else(|| match earlier {
            [] => refusal("the first level has no earlier one to read; put that one before it"),
            _ => Error::unknown("earlier level", name, earlier.iter().map(Self::name)),
        })
    }

    pub(super) fn check_output(&self, output: &str) -> Result<()> {
        if self.outputs().any(|name| name == output) {
            return Ok(());
        }
        Err(Error::unknown(&format!("output of level {:?}:", self.name()), output, self.outputs()))
    }
}

impl Blueprint {
    /// Decides which levels [go by radius](Level::goes_by_radius): those that are finer than a level
    /// above that has a window, name no level in a bind, and are not cooked on demand for another.
    /// That is every level of a world that uses none of these things, and such worlds depend on it.
    ///
    /// A fault comes with the place of its level.
    pub(super) fn link(&mut self) -> Result<(), (usize, Error)> {
        let mut is_demanded = vec![false; self.levels.len()];
        for index in (0..self.levels.len()).rev() {
            let level = &self.levels[index];
            if !level.has_window() && !is_demanded[index] {
                let fault =
                    "a bounded level needs a generationRadius, unless a later level reads it";
                return Err((index, level.blame(refusal(fault))));
            }
            let is_under =
                |above: &Level| above.has_window() && level.cell_size() < above.cell_size();
            let mut binds = level.options.binds.values();
            let goes_by_radius = !is_demanded[index]
                && self.above(index).is_none_or(is_under)
                && !binds.any(|bind| matches!(bind.0, Source::Level(..)));
            level.sources().for_each(|source| is_demanded[source] |= !goes_by_radius);
            self.levels[index].goes_by_radius = goes_by_radius;
        }
        Ok(())
    }

    /// The levels that read the one at `index`.
    pub(crate) fn readers(&self, index: usize) -> impl Iterator<Item = &Level> {
        self.levels[index + 1..].iter().filter(move |it| it.sources().any(|it| it == index))
    }
}
