//! Where a folder may hold cells whose records are lost.

use super::block::{Block, Place};
use super::header::Header;
use super::names::stem;
use crate::io::Format;

/// Outside these, a file that no record names is the user's, whatever it holds.
#[derive(Default)]
pub(super) struct Gaps {
    /// Nothing says what the damaged listing covered.
    is_unbounded: bool,
    areas: Vec<Area>,
}

struct Area {
    level: String,
    block: Block,
    format: String,
}

impl Gaps {
    pub fn add_everything(&mut self) {
        self.is_unbounded = true;
    }

    pub fn add_bake(&mut self, header: &Header) {
        for level in &header.levels {
            for format in header.formats() {
                level.blocks.iter().for_each(|&block| self.add(&level.name, block, format));
            }
        }
    }

    pub fn add(&mut self, level: &str, block: Block, format: &str) {
        self.areas.push(Area { level: level.to_owned(), block, format: format.to_owned() });
    }

    pub fn is_empty(&self) -> bool {
        !self.is_unbounded && self.areas.is_empty()
    }

    /// The levels that it names.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.areas.iter().map(|area| &*area.level)
    }

    pub fn covers(&self, level: &str, place: Place, format: Format) -> bool {
        let level = stem(level);
        let covers = |area: &Area| {
            stem(&area.level) == level
                && area.block.contains(place)
                && area.format == format.extension()
        };
        self.is_unbounded || self.areas.iter().any(covers)
    }
}
