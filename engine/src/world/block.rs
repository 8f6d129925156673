//! A few neighbouring cells, which can also be cooked as one.

use glam::DVec3;
use pcg_scheduler::Cancel;

use super::bind::{Key, SeedScope, Source};
use super::level::Layout;
use super::{Blueprint, CellCooker, Coord, Level};
use crate::{Cooked, Result};

/// Two cells in a row share a larger one sooner or later.
const LONGEST_SEARCH: i64 = 1 << 16;

/// A box of a grid's cells, a run of a path's sectors, or an unbounded level's one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub first: Coord,
    pub last: Coord,
}

impl Block {
    /// Two cells on each axis around the corner nearest to `position`, or on a path, around the
    /// border nearest to the arc of its X.
    pub fn around(level: &Level, position: DVec3) -> Result<Self> {
        let last = match level.layout {
            Layout::Unbounded => return Ok(Self::at(level.first_cell())),
            Layout::Sectors(sectors) if sectors.count == 1 => return Ok(Self::at([0].into())),
            Layout::Sectors(sectors) => {
                let border = first_past(position.x.rem_euclid(sectors.length), sectors.width);
                [border.clamp(1, sectors.count - 1)].into()
            }
            Layout::Grid(grid) => {
                grid.check_within_reach(position).map_err(|error| level.blame(error))?;
                grid.coord(position.to_array().map(|it| first_past(it, grid.size)))
            }
        };
        Ok(Self { first: last.offset(-1), last })
    }

    /// The first block from there on that lies under one cell of each larger level that it reads.
    pub fn within_sources(blueprint: &Blueprint, level: &Level, position: DVec3) -> Result<Self> {
        let nearest = Self::around(level, position)?;
        let Layout::Grid(grid) = level.layout else { return Ok(nearest) };
        let sources = level.sources().map(|source| &blueprint.levels()[source]);
        let larger = sources.filter(|source| source.cell_size() > level.cell_size());
        let first = grid.coord([0, 1, 2].map(|axis| {
            let holder = |source, place| {
                let mut places = [0; 3];
                places[axis] = place;
                level.parent_of(grid.coord(places), source)
            };
            let shares = |&at: &i64| larger.clone().all(|it| holder(it, at) == holder(it, at + 1));
            let start = grid.places(nearest.first)[axis];
            (start..start + LONGEST_SEARCH).find(shares).unwrap_or(start)
        }));
        Ok(Self { first, last: first.offset(1) })
    }

    /// All the sectors of a closed path. No shorter arc has both sides of its start line.
    pub fn lap(level: &Level) -> Option<Self> {
        let sectors = level.sectors().filter(|sectors| sectors.closed)?;
        Some(Self { first: [0].into(), last: [sectors.count - 1].into() })
    }

    fn at(cell: Coord) -> Self {
        Self { first: cell, last: cell }
    }

    /// `position`, moved on each axis that the level cuts to where the last cell starts.
    pub fn inner_corner(self, level: &Level, position: DVec3) -> DVec3 {
        match level.layout {
            Layout::Unbounded => position,
            Layout::Sectors(sectors) => position.with_x(sectors.arc(self.last[0])[0]),
            Layout::Grid(grid) => {
                let [corner, _] = grid.bounds(self.last);
                DVec3::select(corner.is_finite_mask(), corner, position)
            }
        }
    }

    /// The cells of `source` that these read.
    pub fn in_source(self, level: &Level, source: &Level) -> Self {
        let [first, last] = [self.first, self.last].map(|cell| level.parent_of(cell, source));
        Self { first, last }
    }

    pub fn is_one_cell(self) -> bool {
        self.first == self.last
    }

    /// From the lowest to the highest.
    pub fn cells(self, level: &Level) -> Vec<Coord> {
        match level.layout {
            Layout::Unbounded => vec![self.first],
            Layout::Sectors(_) => (self.first[0]..=self.last[0]).map(|it| [it].into()).collect(),
            Layout::Grid(grid) => {
                let [first, last] = [self.first, self.last].map(|cell| grid.places(cell));
                grid.block(|axis| first[axis]..last[axis] + 1).collect()
            }
        }
    }

    /// Cooks its first cell with a box or an arc that spans the whole block.
    pub fn cook_as_one(self, cooker: &CellCooker, sources: &[&Cooked]) -> Result<Cooked> {
        cooker.cook_in(&cooker.context(self.first, sources).through(self.last), &Cancel::new())
    }
}

/// The first cell whose centre is not below `position`.
fn first_past(position: f64, width: f64) -> i64 {
    (position / width - 0.5).ceil() as i64
}

impl Level {
    /// Why it does not claim that its cells together equal one cook of them all, if it does not.
    pub(crate) fn why_not_seamless(&self) -> Option<&'static str> {
        let binds = |is: fn(&Source) -> bool| self.options.binds.values().any(|bind| is(&bind.0));
        Some(match self.layout {
            Layout::Unbounded | Layout::Grid(_) if self.halo().is_none() => "has no halo",
            Layout::Unbounded | Layout::Grid(_) => return None,
            Layout::Sectors(sectors) if sectors.count == 1 => "has only one sector",
            _ if binds(|it| matches!(it, Source::Seed(SeedScope::Cell, _))) => {
                "binds each sector's own seed"
            }
            _ if binds(|it| matches!(it, Source::Key(Key::Coord))) => "binds each sector's number",
            _ if binds(|it| matches!(it, Source::Host(_))) => "has a bind of the host's own",
            _ if !binds(|it| matches!(it, Source::Key(Key::ArcMin | Key::ArcMax))) => {
                "binds neither sMin nor sMax"
            }
            Layout::Sectors(_) => return None,
        })
    }
}
