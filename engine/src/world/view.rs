//! What one update is asked for.

use std::time::Duration;

use glam::DVec3;
use pcg_scheduler::{Cancel, Cancelled};
use smol_str::SmolStr;
use web_time::Instant;

use super::level::Layout;
use super::{Blueprint, CellMode, refusal};
use crate::Result;

/// Where the viewers are, and how much work an update may start.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    earlier: Vec<Viewer>,
    last: Viewer,
    budget: Option<Duration>,
    pub(super) max_cooks: Option<usize>,
    pub(super) cancel: Cancel,
    pub(super) keeps_going: bool,
}

/// Where one viewer is.
#[derive(Clone, Debug, Default)]
pub(super) struct Viewer {
    pub viewpoint: DVec3,
    anchors: Vec<(SmolStr, f64)>,
    shared_anchor: Option<f64>,
}

impl View {
    /// A viewer at this position. Path levels ignore it.
    pub fn at(viewpoint: impl Into<DVec3>) -> Self {
        let last = Viewer { viewpoint: viewpoint.into(), ..Viewer::default() };
        Self { last, ..Self::default() }
    }

    /// Puts the latest viewer at this arc position on every path level that has no
    /// [anchor](Self::anchor).
    pub fn along(mut self, arc: f64) -> Self {
        self.last.shared_anchor = Some(arc);
        self
    }

    /// Gives the latest viewer an arc position on one path level.
    pub fn anchor(mut self, level: &str, arc: f64) -> Self {
        self.last.anchors.retain(|(name, _)| name != level);
        self.last.anchors.push((level.into(), arc));
        self
    }

    /// Adds the viewers of `other`, and none of its other settings.
    ///
    /// A cell is wanted or retained if any viewer wants or retains it, and is cooked once, in the turn
    /// that its nearest viewer gives it. The cap on a level's cells holds for each viewer.
    pub fn and(mut self, other: Self) -> Self {
        self.earlier.push(std::mem::replace(&mut self.last, other.last));
        self.earlier.extend(other.earlier);
        self
    }

    /// Starts no further cell once this much time has passed. A running cell finishes.
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// Starts at most this many cells, over all levels.
    pub fn max_cooks(self, cells: usize) -> Self {
        Self { max_cooks: Some(cells), ..self }
    }

    /// Ends the update with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) once `cancel` is
    /// thrown.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Reports each cell that fails as an [`Event::Failed`](super::Event::Failed), once, and goes on
    /// with the others. Otherwise a failure is the update's or the poll's error.
    pub fn keep_going(self) -> Self {
        Self { keeps_going: true, ..self }
    }

    pub(super) fn viewers(&self) -> impl Iterator<Item = &Viewer> {
        self.earlier.iter().chain([&self.last])
    }

    /// Its viewer, unless it has several.
    pub(super) fn only_viewer(&self) -> Option<&Viewer> {
        self.earlier.is_empty().then_some(&self.last)
    }

    pub(super) fn has_time(&self, began: Instant) -> bool {
        self.budget.is_none_or(|budget| began.elapsed() < budget)
    }

    pub(super) fn check_not_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Cancelled.into()) } else { Ok(()) }
    }

    pub(super) fn check(&self, blueprint: &Blueprint) -> Result<()> {
        for (viewer, number) in self.viewers().zip(1..) {
            viewer.check(blueprint).map_err(|error| match self.only_viewer() {
                Some(_) => error,
                None => error.within(format_args!("viewer {number}")),
            })?;
        }
        self.check_not_cancelled()
    }
}

impl Viewer {
    pub fn anchor_of(&self, level: &str) -> Option<f64> {
        let own = self.anchors.iter().find(|(name, _)| name == level);
        own.map(|&(_, arc)| arc).or(self.shared_anchor)
    }

    fn check(&self, blueprint: &Blueprint) -> Result<()> {
        if !self.viewpoint.is_finite() {
            return Err(refusal(format!("the viewpoint must be finite, not {}", self.viewpoint)));
        }
        for (name, _) in &self.anchors {
            let level = blueprint.level(name)?;
            if level.mode() != CellMode::Path {
                return Err(level.blame(refusal("only a path level takes an anchor; remove it")));
            }
        }
        for level in blueprint.levels() {
            let checked = match (level.layout, self.anchor_of(level.name())) {
                (Layout::Grid(grid), _) => grid.check_within_reach(self.viewpoint),
                (Layout::Sectors(_), None) if level.has_window() => {
                    Err(refusal("a path level needs an anchor, the viewer's arc position"))
                }
                (Layout::Sectors(_), Some(arc)) if !arc.is_finite() => {
                    Err(refusal(format!("its anchor must be finite, not {arc}")))
                }
                _ => Ok(()),
            };
            checked.map_err(|error| level.blame(error))?;
        }
        Ok(())
    }
}
