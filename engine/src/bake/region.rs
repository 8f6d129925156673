//! The part of a world to bake.

use std::path::Path;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::block::{Block, place};
use super::names::Listing;
use super::{Shard, manifest};
use crate::ceilings::BAKED_CELLS;
use crate::io::FAR;
use crate::world::{CellMode, Level};
use crate::{Error, MapOrigin, Result};

/// A half-open part of a world. A bake takes every cell that overlaps it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The kind of level that it measures.
    mode: CellMode,
    min: DVec3,
    max: DVec3,
}

impl Region {
    /// A rectangle, from `[x, z]` to `[x, z]`, for a world of `xz` levels.
    pub fn xz(min: [f64; 2], max: [f64; 2]) -> Result<Self> {
        Self::new(CellMode::Xz, [min[0], 0.0, min[1]], [max[0], 1.0, max[1]])
    }

    /// A box, for a world that has `xyz` levels. Its `xz` levels ignore Y.
    pub fn xyz(min: [f64; 3], max: [f64; 3]) -> Result<Self> {
        Self::new(CellMode::Xyz, min, max)
    }

    /// A stretch of arc, for a world of path levels. On a loop it may run through the start line.
    pub fn arc(start: f64, end: f64) -> Result<Self> {
        Self::new(CellMode::Path, [start, 0.0, 0.0], [end, 1.0, 1.0])
    }

    /// A region with just the cells of the finished bake in a folder. It refuses one of path levels.
    pub fn of_bake(folder: impl AsRef<Path>) -> Result<Self> {
        let path = folder.as_ref().join(Listing::Manifest(Shard::WHOLE).file_name());
        let header = manifest::header(&path).map_err(|error| error.in_file(&path))?;
        let (mut min, mut max) = (DVec3::NEG_INFINITY, DVec3::INFINITY);
        for level in &header.levels {
            let Some((size, block)) = level.cell_size.zip(level.blocks.first()) else { continue };
            let axes: &[usize] = match level.coord_len() {
                1 => {
                    return Err(
                        Error::invalid("its levels follow a path; give its arc").in_file(&path)
                    );
                }
                2 => &[0, 2],
                _ => &[0, 1, 2],
            };
            for &axis in axes {
                min[axis] = min[axis].max(block.first[axis] as f64 * size);
                max[axis] = max[axis].min((block.last[axis] as f64 + 1.0) * size);
            }
        }
        let mode = if min.y.is_finite() { CellMode::Xyz } else { CellMode::Xz };
        let or =
            |corner: DVec3, open| DVec3::select(corner.is_finite_mask(), corner, open).to_array();
        Self::new(mode, or(min, DVec3::ZERO), or(max, DVec3::ONE))
    }

    fn new(mode: CellMode, min: [f64; 3], max: [f64; 3]) -> Result<Self> {
        let axes = [if mode == CellMode::Path { "arc" } else { "X" }, "Y", "Z"];
        for ((axis, low), high) in axes.into_iter().zip(min).zip(max) {
            if !(low.is_finite() && high.is_finite() && low < high) {
                return Err(Error::invalid(format!(
                    "the region's {axis} runs from {low} to {high}; it must be finite, and end above its start"
                )));
            }
        }
        Ok(Self { mode, min: min.into(), max: max.into() })
    }

    /// Refuses one that was given as eastings and northings.
    pub(super) fn check_on(&self, map: &MapOrigin) -> Result<()> {
        let (origin, middle) =
            (DVec2::new(map.easting(), map.northing()), (self.min + self.max).xz() / 2.0);
        if self.mode == CellMode::Path
            || origin.length() < FAR
            || middle.distance(origin) > origin.length() / 20.0
        {
            return Ok(());
        }
        let [min, max] = [self.min, self.max].map(|corner| corner.xz() - origin);
        Err(Error::invalid(format!(
            "the region is in map coordinates, but must be measured from the map origin, with Z to the south: {},{},{},{}",
            min.x,
            0.0 - max.y,
            max.x,
            0.0 - min.y
        )))
    }

    /// A level's cells that overlap it, in order. Only a loop can give more than one block.
    pub(super) fn blocks(&self, level: &Level) -> Result<Vec<Block>> {
        use CellMode::{Path, Unbounded, Xyz, Xz};
        let needed = match (level.mode(), self.mode) {
            (Unbounded, _) | (Xz, Xz | Xyz) | (Xyz, Xyz) => return self.boxed(level),
            (Path, Path) => return self.sectors(level),
            (Xz, _) => "squares, so the region must be X0,Z0,X1,Z1",
            (Xyz, _) => "cubes, so the region must be X0,Y0,Z0,X1,Y1,Z1",
            (Path, _) => "sectors of a path, so the region must be an arc, S0,S1",
        };
        Err(level.blame(Error::invalid(format!("its cells are {needed}"))))
    }

    fn boxed(&self, level: &Level) -> Result<Vec<Block>> {
        let first = level.cells_in_box(self.min, self.max)?.next();
        let last = level.cells_in_box(self.max.map(f64::next_down), self.max)?.next();
        let ends = first.zip(last).into_iter();
        Ok(ends.map(|(first, last)| Block { first: place(&first), last: place(&last) }).collect())
    }

    fn sectors(&self, level: &Level) -> Result<Vec<Block>> {
        let mut runs: Vec<Block> = Vec::new();
        for (before, sector) in level.cells_in_arc(self.min.x, self.max.x)?.enumerate() {
            BAKED_CELLS.check(before + 1)?;
            match runs.last_mut().filter(|run| run.last[0] + 1 == sector[0]) {
                Some(run) => run.last = place(&sector),
                None => runs.push(Block::at(place(&sector))),
            }
        }
        if runs.is_empty() {
            let length = level.path_length().unwrap_or_default();
            let fault = format!("the region misses its path, which runs from 0 to {length}");
            return Err(level.blame(Error::invalid(fault)));
        }
        runs.sort_unstable();
        Ok(runs)
    }
}
