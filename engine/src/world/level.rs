//! One checked level, and the geometry of its cells.

use std::sync::Arc;

use glam::DVec3;
use smol_str::SmolStr;

use super::grid::Grid;
use super::sectors::{Sectors, Window};
use super::{Coord, LevelBuilder, View, refusal};
use crate::graph::Port;
use crate::{Error, Graph, Result};

/// How a level is cut into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellMode {
    /// One cell covers everything.
    Unbounded,
    /// Squares on X and Z, each covering all of Y.
    Xz,
    /// Cubes.
    Xyz,
    /// Stretches of arc length along a path.
    Path,
}

/// One level of a [`Blueprint`](super::Blueprint). Start one with [`Level::xz`] or its like.
#[derive(Clone, Debug)]
pub struct Level {
    pub(super) options: Arc<LevelBuilder>,
    pub(super) index: usize,
    pub(super) layout: Layout,
    pub(super) generation: Window,
    pub(super) retention: Window,
    /// The outputs that a cell cooks, in the order they were declared.
    pub(super) outputs: (Vec<SmolStr>, Vec<Port>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    Unbounded,
    Grid(Grid),
    Sectors(Sectors),
}

impl Level {
    /// Its name, which no other level has.
    pub fn name(&self) -> &str {
        &self.options.name
    }

    /// Its place among the levels, from 0 for the coarsest.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its graph, with nothing bound.
    pub fn graph(&self) -> &Graph {
        &self.options.graph
    }

    /// How it is cut into cells.
    pub fn mode(&self) -> CellMode {
        self.options.mode
    }

    /// A cell's edge, or the arc that a sector is meant to cover. It is infinite when unbounded.
    pub fn cell_size(&self) -> f64 {
        self.options.cell_size
    }

    /// How far away cells are wanted, unless the level is unbounded or has an arc window.
    pub fn generation_radius(&self) -> Option<f64> {
        self.options.generation_radius.filter(|_| self.mode() != CellMode::Unbounded)
    }

    /// How far outside itself a cell looks. A level that has one claims to be seamless.
    pub fn halo(&self) -> Option<f64> {
        self.options.halo
    }

    /// The length of a path level's path.
    pub fn path_length(&self) -> Option<f64> {
        self.sectors().map(|sectors| sectors.length)
    }

    /// Whether it is a path level whose last sector touches its first.
    pub fn is_closed(&self) -> bool {
        self.sectors().is_some_and(|sectors| sectors.closed)
    }

    /// The names of the outputs that each cell holds.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.outputs.0.iter().map(SmolStr::as_str)
    }

    /// Its options, to make another blueprint with some of them changed.
    pub fn to_builder(&self) -> LevelBuilder {
        LevelBuilder::clone(&self.options)
    }

    pub(super) fn sectors(&self) -> Option<Sectors> {
        if let Layout::Sectors(sectors) = self.layout { Some(sectors) } else { None }
    }

    /// The cell at the origin, or at the start of the path.
    pub(crate) fn first_cell(&self) -> Coord {
        match self.layout {
            Layout::Unbounded => [0, 0].into(),
            Layout::Grid(grid) => grid.coord([0; 3]),
            Layout::Sectors(_) => [0].into(),
        }
    }

    /// The cells that overlap a half-open box, lazily, with X changing fastest. An `xz` level
    /// ignores Y. A path level has no boxes, and refuses.
    pub(crate) fn cells_in_box(&self, min: DVec3, max: DVec3) -> Result<Cells> {
        match self.layout {
            Layout::Unbounded => Ok(Box::new(std::iter::once(self.first_cell()))),
            Layout::Grid(grid) => {
                Ok(Box::new(grid.overlapping(min, max).map_err(|error| self.blame(error))?))
            }
            Layout::Sectors(_) => Err(self.blame(refusal("its cells cover an arc, not a box"))),
        }
    }

    /// The cells that overlap a half-open stretch of arc. An `xz` or `xyz` level refuses.
    pub(crate) fn cells_in_arc(&self, start: f64, end: f64) -> Result<Cells> {
        match self.layout {
            Layout::Unbounded => Ok(Box::new(std::iter::once(self.first_cell()))),
            Layout::Grid(_) => Err(self.blame(refusal("its cells cover a box, not an arc"))),
            Layout::Sectors(_) if !(start.is_finite() && end.is_finite()) => {
                Err(self.blame(refusal(format!("the arc from {start} to {end} is not finite"))))
            }
            Layout::Sectors(sectors) => Ok(Box::new(sectors.overlapping(start, end))),
        }
    }

    /// The cell of `parent`, the level above, that a cell of this level reads.
    pub(crate) fn parent_of(&self, coord: Coord, parent: &Self) -> Coord {
        match (self.layout, parent.layout) {
            (Layout::Grid(own), Layout::Grid(parent)) => own.parent_of(coord, parent),
            (Layout::Sectors(own), Layout::Sectors(parent)) => own.parent_of(coord[0], parent),
            _ => parent.first_cell(),
        }
    }

    /// The cells that a view wants, with their ranks, in the order they are enumerated.
    pub(super) fn wanted(&self, view: &View) -> Vec<(f64, Coord)> {
        match self.layout {
            Layout::Unbounded => vec![(0.0, self.first_cell())],
            Layout::Grid(grid) => grid.wanted(view.viewpoint, self.generation.ahead),
            Layout::Sectors(sectors) => view
                .anchor_of(self.name())
                .map_or_else(Vec::new, |anchor| sectors.wanted(anchor, self.generation)),
        }
    }

    /// Whether a stored cell may stay.
    pub(super) fn retains(&self, coord: Coord, view: &View) -> bool {
        let radius = self.retention.ahead;
        match self.layout {
            Layout::Unbounded => true,
            Layout::Grid(grid) => grid.rank(coord, view.viewpoint) <= radius * radius,
            Layout::Sectors(sectors) => view
                .anchor_of(self.name())
                .is_some_and(|anchor| sectors.rank(coord[0], anchor, self.retention).is_some()),
        }
    }

    /// Refuses a coordinate of the wrong length.
    pub(crate) fn check_coord(&self, coord: Coord) -> Result<Coord> {
        let expected = self.first_cell().len();
        (coord.len() == expected).then_some(coord).ok_or_else(|| {
            self.blame(refusal(format!("its coordinates have {expected} numbers, unlike {coord}")))
        })
    }

    /// Names this level in an error.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.within(format_args!("level {:?}", self.name()))
    }
}

/// Coordinates, worked out as they are asked for.
pub(crate) type Cells = Box<dyn Iterator<Item = Coord> + Send>;
