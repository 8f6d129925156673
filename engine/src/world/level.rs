//! One checked level, and the geometry of its cells.

use std::sync::Arc;

use glam::DVec3;
use smol_str::SmolStr;

use super::grid::{FARTHEST_CELL, Grid};
use super::seams::Reading;
use super::sectors::{Sectors, Window};
use super::sources::SourceLevel;
use super::view::Viewer;
use super::{Coord, LevelBuilder, View, refusal};
use crate::graph::Port;
use crate::{Cooked, Error, Graph, PinKind, Result};

/// Widths such as 0.1 and 0.2 must not be found to exceed a halo of 0.3.
pub(super) const ROUNDING: f64 = 1e-9;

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

/// What a level's positions are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The world's origin, so they grow coarse far from it.
    #[default]
    World,
    /// Each cell's own [origin](Cooked::origin), so they are as fine everywhere.
    Cell,
}

/// One level of a [`Blueprint`](super::Blueprint). Start one with [`Level::xz`] or its like.
#[derive(Clone, Debug)]
pub struct Level {
    pub(super) options: Arc<LevelBuilder>,
    /// That of its options, with the world's params and its own settings.
    pub(super) graph: Graph,
    pub(super) index: usize,
    pub(super) layout: Layout,
    /// In cell space: its grid, at the world's origin.
    pub(super) shared_frame: Option<pcg_kernels::geometry::Frame>,
    pub(super) generation: Window,
    pub(super) retention: Window,
    /// The outputs that a cell cooks, in the order they were declared.
    pub(super) outputs: (Vec<SmolStr>, Vec<Port>),
    pub(super) sources: Vec<SourceLevel>,
    /// One for each bind that has a reach.
    pub(super) readings: Arc<[Reading]>,
    /// Its window alone decides which of its cells are wanted, and each waits for its parent, read or
    /// not, without making that wanted. Any other level has just what it reads cooked for it.
    pub(super) goes_by_radius: bool,
    /// Its results depend on a bind or a node type of the host's, which no stored key covers.
    pub(crate) runs_host_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// Its graph, with the world's params and its own settings, and nothing bound.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its author's note.
    pub fn note(&self) -> Option<&str> {
        self.options.note.as_deref()
    }

    /// How it is cut into cells.
    pub fn mode(&self) -> CellMode {
        self.options.mode
    }

    /// What its positions are measured from.
    pub fn space(&self) -> Space {
        self.options.space
    }

    /// A cell's edge, or the arc that a sector is meant to cover. It is infinite when unbounded.
    pub fn cell_size(&self) -> f64 {
        self.options.cell_size
    }

    /// How far away cells are wanted, unless the level is unbounded, has an arc window, or is
    /// cooked only where it is read.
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

    /// The names of the outputs that bakes write and pictures draw. Any others are only handed down.
    pub fn baked_outputs(&self) -> impl Iterator<Item = &str> + Clone {
        self.outputs().filter(|name| self.bakes(name))
    }

    /// What a bake writes of one of its cells: the [baked outputs](Self::baked_outputs), and the
    /// asset outputs that are their models.
    pub fn to_draw(&self, cooked: &Cooked) -> Cooked {
        cooked.only(|name| self.bakes(name))
    }

    pub(crate) fn bakes(&self, output: &str) -> bool {
        self.options.bake_outputs.as_ref().is_none_or(|names| names.iter().any(|it| it == output))
    }

    /// Whether one of its outputs has a place in the world, as neither a value nor an asset's mesh does.
    pub(super) fn covers_ground(&self, output: &str, port: Port) -> bool {
        self.graph.nodes[port.node].outputs()[port.pin].kind != PinKind::Value
            && self.graph.asset_outputs().all(|asset| asset != output)
    }

    /// Whether a bake has files for it.
    pub(crate) fn is_baked(&self) -> bool {
        self.options.bake_outputs.as_ref().is_none_or(|names| !names.is_empty())
    }

    /// Its options, to make another blueprint with some of them changed. The graph keeps the values
    /// that the world's params gave it.
    pub fn to_builder(&self) -> LevelBuilder {
        LevelBuilder { graph: self.graph.clone(), ..LevelBuilder::clone(&self.options) }
    }

    /// Whether a viewer wants its cells for their own sake.
    pub(super) fn has_window(&self) -> bool {
        self.mode() == CellMode::Unbounded || self.options.has_window()
    }

    /// A cell's edge, or the arc that a sector does cover.
    pub(super) fn width(&self) -> f64 {
        self.sectors().map_or(self.cell_size(), |sectors| sectors.width)
    }

    /// How far a cell can stick out of the cell of `source` that holds its centre.
    pub(super) fn overhang(&self, source: &Self) -> f64 {
        let ratio = source.width() / self.width();
        if (ratio - ratio.round()).abs() < ROUNDING { 0.0 } else { self.width() / 2.0 }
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

    /// The cell of an earlier level that holds the centre of one of this level's.
    pub(crate) fn parent_of(&self, coord: Coord, parent: &Self) -> Coord {
        match (self.layout, parent.layout) {
            (Layout::Grid(own), Layout::Grid(parent)) => own.parent_of(coord, parent),
            (Layout::Sectors(own), Layout::Sectors(parent)) => own.parent_of(coord[0], parent),
            _ => parent.first_cell(),
        }
    }

    /// The cells that a viewer wants, with their ranks, in the order they are enumerated.
    pub(super) fn wanted(&self, viewer: &Viewer) -> Vec<(f64, Coord)> {
        match self.layout {
            Layout::Unbounded => vec![(0.0, self.first_cell())],
            _ if !self.has_window() => Vec::new(),
            Layout::Grid(grid) => grid.wanted(viewer.viewpoint, self.generation.ahead),
            Layout::Sectors(sectors) => viewer
                .anchor_of(self.name())
                .map_or_else(Vec::new, |anchor| sectors.wanted(anchor, self.generation)),
        }
    }

    /// Whether a cell is among those [`wanted`](Self::wanted) by any viewer.
    pub(super) fn wants(&self, coord: Coord, view: &View) -> bool {
        view.viewers().any(|viewer| self.is_within(self.generation, coord, viewer))
    }

    /// Whether a stored cell may stay.
    pub(super) fn retains(&self, coord: Coord, view: &View) -> bool {
        view.viewers().any(|viewer| self.is_within(self.retention, coord, viewer))
    }

    fn is_within(&self, window: Window, coord: Coord, viewer: &Viewer) -> bool {
        let radius = window.ahead;
        match self.layout {
            Layout::Unbounded => true,
            _ if !self.has_window() => false,
            Layout::Grid(grid) => grid.rank(coord, viewer.viewpoint) <= radius * radius,
            Layout::Sectors(sectors) => viewer
                .anchor_of(self.name())
                .is_some_and(|anchor| sectors.rank(coord[0], anchor, window).is_some()),
        }
    }

    /// Refuses a coordinate of the wrong length.
    pub(crate) fn check_coord(&self, coord: Coord) -> Result<Coord> {
        let expected = self.first_cell().len();
        (coord.len() == expected).then_some(coord).ok_or_else(|| {
            self.blame(refusal(format!("its coordinates have {expected} numbers, unlike {coord}")))
        })
    }

    /// Refuses a coordinate that is none of its cells.
    pub(super) fn check_cell(&self, coord: Coord) -> Result<Coord> {
        let is_far = |place: &i64| place.unsigned_abs() > FARTHEST_CELL as u64;
        let fault = match (self.layout, self.check_coord(coord)?) {
            (Layout::Unbounded, _) if coord != self.first_cell() => {
                format!("it is unbounded, so its one cell is [0, 0], not {coord}")
            }
            (Layout::Sectors(Sectors { count, .. }), _) if !(0..count).contains(&coord[0]) => {
                format!("its sectors go from 0 to {}, so there is no {}", count - 1, coord[0])
            }
            _ if coord.iter().any(is_far) => {
                format!("{coord} is over the limit of 2^51 cells from the origin")
            }
            _ => return Ok(coord),
        };
        Err(self.blame(refusal(fault)))
    }

    /// Names this level in an error.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.within(format_args!("level {:?}", self.name()))
    }
}

/// Coordinates, worked out as they are asked for.
pub(crate) type Cells = Box<dyn Iterator<Item = Coord> + Send>;
