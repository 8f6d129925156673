//! How far outside its cell a wire's elements can be, once the cell's own values reach a node.

use glam::DVec3;

use super::survey::Survey;
use super::trail::{Trail, is};
use crate::Category;
use crate::graph::Node;
use crate::nodes::{Placing, Reach, Sight};
use crate::world::seams::margin::across_borders;
use crate::world::seams::marks::Mark;
use crate::world::{CellContext, Level};

impl Survey<'_, '_> {
    /// What the cell's own values do to a node's result. It says whether they put a shape in its
    /// place, so that the extent counts the node's move already.
    pub fn bind(
        &mut self,
        (path, node): (&str, &Node),
        reach: Reach,
        placing: Placing,
        own: &mut Trail,
    ) -> bool {
        let (level, marks) = (self.walk.level, self.walk.marks.on(path));
        let halo = if marks.contains(&Mark::Cell) { 0.0 } else { level.halo().unwrap_or(0.0) };
        let clips = is(node, Category::Filter) || reach.pinned_by.is_some();
        let is_source = placing.extent.is_some() || node.inputs().is_empty();
        let (mut shape, mut is_placed) = (own.shape_after(reach), false);
        if is_source {
            shape = placing.extent.map(|[a, b]| [a.min(b), a.max(b)]);
        }
        let places = shape.filter(|_| is_source || placing.moves_points);
        for mark in marks {
            match (mark, places) {
                (Mark::Seed | Mark::Iteration, _) => continue,
                (Mark::Output(source, output), _) => {
                    own.extent = self.walk.extent_of(*source, output);
                }
                (Mark::Part(input), _) => {
                    self.readings[*input].entries.push(path.into());
                    *own = Trail::of_part(path, *input, self.inputs[*input].0.reach);
                    return false;
                }
                (Mark::Cell | Mark::Halo, _) if clips => own.clip(path, halo),
                // A tile has the quads that start in its box.
                (Mark::Cell | Mark::Halo, _) if matches!(reach.sight, Sight::Window) => {
                    let overhangs =
                        |quad: &f64| level.cell_size() % quad != 0.0 || halo % quad != 0.0;
                    own.extent = halo + reach.parts.quad_size.filter(overhangs).unwrap_or(0.0);
                }
                (Mark::Cell | Mark::Halo | Mark::Coord, Some(shape)) => {
                    (own.extent, is_placed) = (overhang(level, shape), true);
                }
                (Mark::Cell | Mark::Halo, None) if is_source => own.extent = halo,
                // What is placed by a rule that cannot be seen is taken to be in the cell.
                (Mark::Coord | Mark::Host, _)
                    if own.extent.is_infinite() && (is_source || clips || placing.moves_points) =>
                {
                    own.extent = 0.0;
                }
                (Mark::Cell | Mark::Halo | Mark::Coord | Mark::Host, _) => continue,
            }
            shape = None;
        }
        own.shape = shape;
        is_placed
    }
}

impl Trail {
    fn shape_after(&self, reach: Reach) -> Option<[DVec3; 2]> {
        let ([low, high], moves) = (self.shape?, DVec3::from(reach.moves));
        Some(match reach.parts.shift {
            Some(shift) => [low + shift, high + shift],
            None => [low - moves, high + moves],
        })
    }
}

/// How far a box sticks out of the first cell, whose values the surveyed graph has.
fn overhang(level: &Level, [low, high]: [DVec3; 2]) -> f64 {
    let cell = CellContext::new(0, level, level.first_cell(), None);
    across_borders(level, (cell.min() - low).max(high - cell.max()).into()).max(0.0)
}
