//! Which of a world's cells are checked.

use glam::DVec3;

use crate::Result;
use crate::world::{Block, Blueprint, Coord, Level};

/// Where blocks are taken unless the caller says, in cells: around the origin, where coordinates
/// change sign, and on either side of it.
const PLACES: [DVec3; 3] = [DVec3::ZERO, DVec3::new(3.0, 0.0, 2.0), DVec3::new(-7.0, 0.0, 11.0)];

/// The blocks of one level.
pub(super) struct Sample {
    /// Those for every check.
    pub blocks: Vec<Block>,
    /// Those across the borders of the levels that it reads, directly or not.
    pub straddling: Vec<Block>,
}

impl Sample {
    /// One for each level.
    pub fn of(blueprint: &Blueprint, positions: &[DVec3]) -> Result<Vec<Self>> {
        // For each level, corners between its cells, with those nearest to its sources' among them.
        let (mut samples, mut corners) = (Vec::new(), Vec::<Vec<DVec3>>::new());
        for level in blueprint.levels() {
            let usual = PLACES.map(|place| place * level.cell_size());
            let own = if positions.is_empty() { &usual } else { positions };
            let inherited: Vec<_> = level.sources().flat_map(|it| corners[it].clone()).collect();
            let around = |position| Block::around(level, position);
            let mut found = Vec::new();
            for &position in own.iter().chain(&inherited) {
                let block = around(position)?;
                let corner = block.inner_corner(level, position);
                found.extend((!block.is_one_cell() && !found.contains(&corner)).then_some(corner));
            }
            corners.push(found);
            samples.push(Self {
                blocks: distinct(own, |it| Block::within_sources(blueprint, level, it))?,
                straddling: distinct(&inherited, around)?,
            });
        }
        Ok(samples)
    }
}

/// The cells of some blocks, each with the place of its level.
pub(super) fn cells(level: &Level, blocks: &[Block]) -> impl Iterator<Item = (usize, Coord)> {
    blocks.iter().flat_map(|block| block.cells(level)).map(|cell| (level.index(), cell))
}

fn distinct(positions: &[DVec3], block: impl Fn(DVec3) -> Result<Block>) -> Result<Vec<Block>> {
    let blocks: Result<indexmap::IndexSet<_>> = positions.iter().map(|&it| block(it)).collect();
    Ok(Vec::from_iter(blocks?))
}
