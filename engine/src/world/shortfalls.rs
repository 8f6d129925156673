//! Warnings that a world will not hold all the cells that it wants.

use std::f64::consts::PI;

use glam::DVec3;

use super::level::Layout;
use super::sectors::Window;
use super::{Blueprint, Level, View};
use crate::Warning;

impl Blueprint {
    /// Those that a level's window shows, wherever the viewer goes.
    pub(super) fn shortfalls(&self, level: &Level) -> impl Iterator<Item = Warning> {
        let [step, middle] = match level.layout {
            Layout::Sectors(it) => [it.width, (it.count / 2) as f64 * it.width],
            Layout::Grid(grid) => [grid.size, 0.0],
            Layout::Unbounded => [0.0; 2],
        };
        // On a corner and at a centre.
        let views = [0.0, step / 2.0].map(|it| View::at(DVec3::splat(it)).along(middle + it));
        let wanted = views.iter().flat_map(View::viewers).map(|it| level.wanted(it).len()).max();
        let over = wanted.filter(|&wanted| wanted > self.max_cells_per_level());
        over.map(|wanted| self.over_cap(level, wanted)).into_iter().chain(self.starvation(level))
    }

    pub(super) fn over_cap(&self, level: &Level, wanted: usize) -> Warning {
        let cap = self.max_cells_per_level();
        let message =
            format!("it wants {wanted} cells, over the cap of {cap}, so some of them are missing");
        let enough = most_within(level, self.demanded_windows()[level.index]).max(wanted);
        let fix = format!("raise maxCellsPerLevel to {enough}, or narrow the level's window");
        Warning::new("cell-cap", message, fix).in_level(level.name())
    }

    /// The warning for a level that can want a cell whose parent nothing wants.
    pub(super) fn starvation(&self, level: &Level) -> Option<Warning> {
        let above = self.above(level.index).filter(|_| level.goes_by_radius)?;
        let (has, needs) = (above.generation, window_over(level, level.generation, above));
        let is_covered = match above.layout {
            Layout::Unbounded => true,
            Layout::Sectors(sectors) if sectors.count == 1 => true,
            Layout::Sectors(it) if it.closed && has.ahead + has.behind >= it.length => true,
            Layout::Sectors(it) => {
                has.ahead >= needs.ahead.min(it.length) && has.behind >= needs.behind.min(it.length)
            }
            Layout::Grid(_) => has.ahead >= needs.ahead,
        };
        if is_covered {
            return None;
        }
        let [ahead, behind] = [needs.ahead.max(has.ahead), needs.behind.max(has.behind)]
            .map(|length| (length * 100.0).ceil() / 100.0);
        let (parent, window) = match above.generation_radius() {
            Some(_) => (above.name(), format!("a generationRadius of {}", ahead.max(behind))),
            None => (above.name(), format!("an aheadArc of {ahead} and a behindArc of {behind}")),
        };
        let message = format!(
            "some of its cells wait for a cell of {parent:?} that is too far away to be wanted, and are never cooked"
        );
        let fix = match level.sources().len() {
            0 => format!("give {parent:?} {window}"),
            _ => format!(r#"give {parent:?} {window}, or read it with "from": "level""#),
        };
        Some(Warning::new("starved-level", message, fix).in_level(level.name()))
    }

    /// For each level, a window around its own and all that later levels ask of it.
    fn demanded_windows(&self) -> Vec<Window> {
        let mut windows: Vec<_> = self.levels().iter().map(|level| level.generation).collect();
        for level in self.levels().iter().rev().filter(|level| !level.goes_by_radius) {
            for source in level.sources() {
                let asked = window_over(level, windows[level.index], &self.levels()[source]);
                let own = &mut windows[source];
                (own.ahead, own.behind) =
                    (own.ahead.max(asked.ahead), own.behind.max(asked.behind));
            }
        }
        windows
    }
}

/// The window that `source` needs, to want every cell that is read from a level's `window`.
fn window_over(level: &Level, window: Window, source: &Level) -> Window {
    let extra = match source.layout {
        Layout::Unbounded => 0.0,
        Layout::Sectors(_) => level.overhang(source),
        // From a centre to that of the cell that holds it.
        Layout::Grid(grid) => {
            let axes: f64 = if grid.spatial { 3.0 } else { 2.0 };
            ((grid.size - level.cell_size()) / 2.0 + level.overhang(source)) * axes.sqrt()
        }
    };
    Window { ahead: window.ahead + extra, behind: window.behind + extra }
}

/// No viewpoint has more of a level's cells in this window.
fn most_within(level: &Level, window: Window) -> usize {
    let most = match level.layout {
        Layout::Unbounded => 1.0,
        Layout::Sectors(it) => {
            ((window.ahead + window.behind) / it.width + 2.0).min(it.count as f64)
        }
        // They fit in the window once that is widened by half a cell on each axis.
        Layout::Grid(grid) => match window.ahead / grid.size {
            r if grid.spatial => (4.0 / 3.0 * r + 3.0) * PI * r * r + 6.0 * r + 1.0,
            r => PI * r * r + 4.0 * r + 1.0,
        },
    };
    most as usize
}
