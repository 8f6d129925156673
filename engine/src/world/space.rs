//! The grid of a level in cell space, and the frame of each of its cells.

use pcg_kernels::geometry::Frame;
use smol_str::SmolStr;

use super::bind::{Key, Source};
use super::{Bind, CellContext, CellMode, Level, LevelBuilder, Space, refusal};
use crate::graph::CellSpace;
use crate::{Graph, Result};

/// Past these, a cell's offsets or its step would leave the normal range of f32.
const SPANS: std::ops::RangeInclusive<f64> = 1e-20..=1e30;

impl LevelBuilder {
    /// Its frame at the world's origin, if it is in cell space.
    pub(super) fn shared_frame(&self, earlier: &[Level]) -> Result<Option<Frame>> {
        let span = self.cell_size + 2.0 * self.halo.unwrap_or(0.0);
        let axes = match (self.space, self.mode) {
            (Space::World, _) => return Ok(None),
            (_, CellMode::Unbounded) => return Ok(Some(CellSpace::unbounded().shared)),
            (_, CellMode::Path) => {
                return Err(refusal(
                    "a path level's cells have no corner to measure from, so it cannot be in cell \
                     space; remove \"space\"",
                ));
            }
            _ if !SPANS.contains(&span) => {
                return Err(refusal(format!(
                    "in cell space, a cell with its halo must be from 1e-20 to 1e30 across, not {span:e}"
                )));
            }
            (_, mode) => [true, mode == CellMode::Xyz, true],
        };
        // Levels of detail share a grid, so that they have the same borders, identities and draws.
        let coarse = earlier.iter().find(|level| Some(level.name()) == self.replaces.as_deref());
        let least = coarse.and_then(|level| level.shared_frame).map_or(0.0, |it| it.step);
        Ok(Some(Frame { axes, step: Frame::step_for(span).max(least), ..Frame::WORLD }))
    }
}

impl Level {
    /// A frame that snaps to its grid, if it is in cell space.
    pub(crate) fn grid_frame(&self) -> Option<Frame> {
        self.shared_frame.map(|shared| Frame { snaps: true, ..shared })
    }
}

impl Bind {
    /// Whether what it gives can say where the cell is.
    fn locates(&self, earlier: &[Level]) -> bool {
        match (&self.0, self.0.output_among(earlier)) {
            _ if self.1.is_some() => true,
            (_, Some(read)) => read.is_ok_and(|(level, _)| level.mode() != CellMode::Unbounded),
            (
                Source::Key(Key::PathLength | Key::Closed) | Source::Seed(..) | Source::Items(_),
                _,
            ) => false,
            _ => true,
        }
    }
}

impl CellContext<'_> {
    /// Puts a level's graph in the level's space, as this cell has it.
    pub(super) fn enter_space(&self, graph: &mut Graph, earlier: &[Level]) -> Result<()> {
        let level = self.level();
        graph.space = None;
        let Some(shared) = level.shared_frame else { return Ok(()) };
        let (mut placed, is_bounded) = (Vec::<SmolStr>::new(), level.mode() != CellMode::Unbounded);
        for (address, bind) in &level.options.binds {
            if is_bounded && bind.locates(earlier) {
                let reached = graph.nodes_reached(address)?;
                placed.extend(reached.into_iter().map(|node| graph.nodes[node].id.clone()));
            }
        }
        placed.sort_unstable();
        let space = CellSpace { cell: shared, shared, origin: None, placed: placed.into() };
        graph.space = Some(space.into());
        self.move_space(graph);
        Ok(())
    }

    /// Takes a graph that is in the space of one of the level's cells to that of this one.
    pub(super) fn move_space(&self, graph: &mut Graph) {
        let Some(space) =
            graph.space.as_ref().filter(|_| self.level().mode() != CellMode::Unbounded)
        else {
            return;
        };
        let grid = Frame { snaps: true, ..space.shared };
        let [low, high] = [self.min(), self.max()].map(|corner| grid.on_axes(corner));
        let cell = grid.centred((low + high) * 0.5, grid.width() / 16.0);
        let origin = Some(low.map(|it| grid.steps(it) * grid.step));
        graph.space = Some(CellSpace { cell, origin, ..CellSpace::clone(space) }.into());
    }
}
