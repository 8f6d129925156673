//! Dividing a world's cells among several copies of it, where threads cannot share memory.

use rustc_hash::FxHashSet;

use super::{Cell, Coord, World, refusal};
use crate::Result;

/// One of `count` equal parts of every level.
#[derive(Clone, Copy)]
pub(super) struct Share {
    index: u32,
    count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Shares lie in diagonal stripes, so the cells nearest to a viewer are spread over all of them.
    fn has(self, level: usize, coord: Coord) -> bool {
        let stripe = coord.iter().fold(level as i64, |sum, &place| sum.wrapping_add(place));
        stripe.rem_euclid(self.count.into()) == i64::from(self.index)
    }
}

impl World {
    /// Makes it share number `index`, from 0, of `count` copies of one world, such as one for each Web
    /// Worker or process. Given the same views and edits, the cells that they [own](Self::owns)
    /// are together the cells that one world would want.
    ///
    /// It cooks only its own cells and those that they read. Nothing passes between the copies, so a
    /// cell that several read is cooked by each. A [budget](Self::set_budget) holds for each alone.
    pub fn with_share(mut self, index: u32, count: u32) -> Result<Self> {
        if index >= count {
            return Err(refusal(format!(
                "there is no share {index} among {count}; they count from 0"
            )));
        }
        self.share = Share { index, count };
        Ok(self)
    }

    /// Whether a cell is in its [share](Self::with_share), and is not only there to be read.
    pub fn owns(&self, cell: &Cell) -> bool {
        self.share.has(cell.level_index(), cell.coord())
    }

    /// Leaves the wanted cells to other shares, unless they are its own or its own wait for them.
    pub(super) fn want_only_share(&mut self) {
        if self.share.count == 1 {
            return;
        }
        let levels = self.blueprint.levels();
        let mut awaited = FxHashSet::default();
        for (level, demand) in levels.iter().zip(&mut self.demands).rev() {
            demand.wanted.retain(|&(_, coord)| {
                self.share.has(level.index, coord) || awaited.contains(&(level.index, coord))
            });
            for source in level.awaited() {
                let read = demand.wanted.iter().map(|it| level.parent_of(it.1, &levels[source]));
                awaited.extend(read.map(|coord| (source, coord)));
            }
        }
    }
}
