//! The grid of a level in cell space, and the frame of each of its cells.

use glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::geometry::Frame;

use super::bind::{Key, Source};
use super::{Bind, CellContext, CellMode, Level, LevelBuilder, Space, refusal};
use crate::cook::coarse_offsets;
use crate::graph::CellSpace;
use crate::{Cooked, Graph, Result, Warning};

/// Past these, a cell's offsets or its step would leave the normal range of f32.
const SPANS: std::ops::RangeInclusive<f64> = 1e-20..=1e30;
/// Past this, f64 no longer holds a place to the millimetre.
const FARTHEST_ORIGIN: f64 = 1e12;

impl LevelBuilder {
    /// Its frame at the world's origin, if it is in cell space.
    pub(super) fn shared_frame(&self, earlier: &[Level]) -> Result<Option<Frame>> {
        self.origin.map_or(Ok(()), |origin| self.check_origin(origin))?;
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

    fn check_origin(&self, origin: [f64; 3]) -> Result<()> {
        if (self.space, self.mode) != (Space::Cell, CellMode::Unbounded) {
            return Err(refusal(
                r#"only an unbounded level with "space": "cell" has an "origin"; remove it"#,
            ));
        }
        match origin.iter().find(|it| it.is_nan() || it.abs() > FARTHEST_ORIGIN) {
            Some(it) => {
                Err(refusal(format!(r#""origin" must be within 1e12 of zero, not {it:e}"#)))
            }
            None => Ok(()),
        }
    }
}

impl Level {
    /// A frame that snaps to its grid, if it is in cell space.
    pub(crate) fn grid_frame(&self) -> Option<Frame> {
        self.shared_frame.map(|shared| Frame { snaps: true, ..shared })
    }

    /// The nodes that work in the cell's own frame, so that cells cannot share their results.
    pub(super) fn placed_nodes(&self, graph: &Graph) -> Vec<usize> {
        let space = graph.space.iter().filter(|_| self.mode() != CellMode::Unbounded);
        space.flat_map(|it| it.placed.iter()).map(|id| graph.index.nodes[id]).collect()
    }

    /// Warns of what an unbounded level bakes far from its origin. A geometry that is only handed down
    /// keeps its precise positions, and any cook warns of instances.
    pub(super) fn far_outputs(&self, exec: &Exec, cooked: &Cooked) -> Result<Vec<Warning>> {
        let shared = self.shared_frame.filter(|_| self.mode() == CellMode::Unbounded);
        let Some(shared) = shared else { return Ok(Vec::new()) };
        let (frame, mut warnings) = (Frame { origin: cooked.origin, ..shared }, Vec::new());
        for (name, items) in cooked.drawn().filter(|it| self.bakes(it.0)) {
            if items.iter().all(|item| item.as_instances().is_none()) {
                warnings
                    .extend(coarse_offsets(exec, &frame, items, || format!("output {name:?}"))?);
            }
        }
        Ok(warnings)
    }
}

/// What a bind can say of places.
#[derive(PartialEq)]
enum Tells {
    Nothing,
    /// Items that are the same for all cells. A reach only leaves some out, so it makes no difference.
    Data,
    WhereTheCellIs,
}

impl Bind {
    fn tells(&self, earlier: &[Level]) -> Tells {
        match (&self.0, self.0.output_among(earlier)) {
            (_, Some(Ok((level, _)))) if level.mode() == CellMode::Unbounded => Tells::Data,
            (Source::Items(_), _) => Tells::Data,
            (Source::Key(Key::PathLength | Key::Closed) | Source::Seed(..), _) => Tells::Nothing,
            _ => Tells::WhereTheCellIs,
        }
    }
}

impl CellContext<'_> {
    /// Puts a level's graph in the level's space, as this cell has it.
    pub(super) fn enter_space(&self, graph: &mut Graph, earlier: &[Level]) -> Result<()> {
        let level = self.level();
        graph.space = None;
        let Some(shared) = level.shared_frame else { return Ok(()) };
        let (mut placed, mut bound) = (Vec::new(), Vec::new());
        let is_bounded = level.mode() != CellMode::Unbounded;
        for (address, bind) in &level.options.binds {
            match bind.tells(earlier) {
                Tells::Nothing => {}
                Tells::WhereTheCellIs if is_bounded => placed.extend(graph.nodes_reached(address)?),
                _ => bound.extend(graph.nodes_reached(address)?),
            }
        }
        placed.extend(graph.bringing_places(&bound));
        let mut placed = Vec::from_iter(placed.into_iter().map(|it| graph.nodes[it].id.clone()));
        placed.sort_unstable();
        placed.dedup();
        let origin = level.options.origin.map(|it| DVec3::from(it) + 0.0);
        let cell = match origin {
            Some(origin) => Frame { origin, grip: Some(f64::INFINITY), ..shared },
            None if placed.is_empty() => shared,
            None => Frame { grip: Some(Frame::NEAR), ..shared },
        };
        graph.space = Some(CellSpace { cell, shared, origin, placed: placed.into() }.into());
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
