//! Levels of detail: which of the cells that show the same ground to draw.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blueprint, CellMode, Coord, Level, refusal};
use crate::Result;

impl Level {
    /// The earlier level that shows the same things as this one, in less detail.
    pub fn replaces(&self) -> Option<&str> {
        self.options.replaces.as_deref()
    }

    /// Refuses to replace a level whose cells are not each a whole number of its own.
    pub(super) fn check_replaces(&self, earlier: &[Self]) -> Result<()> {
        let Some(name) = self.replaces() else { return Ok(()) };
        let coarse = Self::named(earlier, name)?;
        let is_boxed = matches!(self.mode(), CellMode::Xz | CellMode::Xyz);
        let rival = earlier.iter().find(|level| level.replaces() == Some(name));
        Err(refusal(match rival {
            Some(rival) => format!("level {:?} replaces {name:?} already", rival.name()),
            None if !is_boxed || coarse.mode() != self.mode() => {
                format!("it and {name:?} must both be xz levels, or both xyz")
            }
            None if self.overhang(coarse) > 0.0 => {
                format!("its cellSize must divide the {} of {name:?}", coarse.cell_size())
            }
            None => return Ok(()),
        }))
    }
}

impl Blueprint {
    /// Those of the `ready` cells, each a level's index and a coordinate, that show each place once.
    ///
    /// A cell gives way when all the cells inside it, of the level that [replaces](Level::replaces)
    /// its own, are ready. Until then they are left out.
    pub fn cells_to_draw(
        &self,
        ready: impl IntoIterator<Item = (usize, Coord)>,
    ) -> impl Iterator<Item = (usize, Coord)> {
        let levels = self.levels();
        let coarser = |&(level, coord): &(usize, Coord)| {
            let level = levels.get(level)?;
            let coarse = self.level(level.replaces()?).ok()?;
            Some((coarse.index, level.parent_of(level.check_coord(coord).ok()?, coarse)))
        };
        let mut ready = Vec::from_iter(ready);
        ready.sort_unstable();
        ready.dedup();
        let mut filled = FxHashMap::<_, f64>::default();
        for cell @ &(level, coord) in &ready {
            if let Some(coarse) = coarser(cell) {
                let across = (levels[coarse.0].cell_size() / levels[level].cell_size()).round();
                let wanted = coord.iter().map(|_| across).product();
                *filled.entry(coarse).or_insert(wanted) -= 1.0;
            }
        }
        let mut drawn = FxHashSet::default();
        ready.retain(|cell| {
            let is_hidden =
                std::iter::successors(coarser(cell), coarser).any(|it| drawn.contains(&it));
            !is_hidden && filled.get(cell) != Some(&0.0) && drawn.insert(*cell)
        });
        ready.into_iter()
    }

    /// Whether a later level [replaces](Level::replaces) this one, so that a picture of a whole
    /// region has no use for it.
    pub fn is_replaced(&self, level: &Level) -> bool {
        self.levels().iter().any(|it| it.replaces() == Some(level.name()))
    }
}
