//! The part of a bake that [`Bake::only`] updates.

use super::block::{Block, place};
use super::earlier::Earlier;
use super::header::Header;
use super::walk::{Visit, Walk};
use super::{Bake, Region, Shard};
use crate::world::{Blueprint, CellMode};
use crate::{Error, Result};

impl Bake<'_> {
    /// Whether a cell is among those to update.
    pub(super) fn part(
        &self,
        walk: &Walk,
        header: &Header,
        earlier: &Earlier,
    ) -> Result<impl Fn(&Visit) -> bool + use<>> {
        let blocks = match self.only {
            None => None,
            Some(_) if self.shard != Shard::WHOLE => {
                return Err(Error::invalid("a part of a bake cannot be updated in shards"));
            }
            Some(part) => Some(part.blocks_within(self.blueprint, &walk.wanted)?),
        };
        let is_alike = |old: &Header| old.has_cells_of(header) && old.options == header.options;
        if blocks.is_some() && !earlier.whole().is_some_and(is_alike) {
            return Err(Error::invalid(match earlier.whole() {
                Some(old) if old.format != header.format => format!(
                    "its bake is in {}, so a part cannot be updated in {}; give that format",
                    old.format, header.format
                ),
                Some(old) if old.options != header.options => format!(
                    "its bake has the options {}, so a part cannot be updated with {}; give the same, or bake all of it",
                    old.options.to_json(),
                    header.options.to_json()
                ),
                Some(_) => "its bake has another region, or other levels or cell sizes, so a part \
                            cannot be updated; bake all of it"
                    .to_owned(),
                None => "it has no finished bake to update a part of; bake all of it".to_owned(),
            }));
        }
        Ok(move |visit: &Visit| {
            let holds = |block: &Block| block.contains(place(&visit.coord));
            blocks.as_ref().is_none_or(|blocks| blocks[visit.level].iter().any(holds))
        })
    }
}

impl Region {
    /// Each level's cells that overlap it. It refuses to have none of the `wanted` cells of bounded levels.
    fn blocks_within(
        &self,
        blueprint: &Blueprint,
        wanted: &[Vec<Block>],
    ) -> Result<Vec<Vec<Block>>> {
        let (mut all, mut meetings) = (Vec::new(), Vec::new());
        for (level, wanted) in blueprint.levels().iter().zip(wanted) {
            let blocks =
                all.push_mut(if wanted.is_empty() { Vec::new() } else { self.blocks(level)? });
            if level.mode() != CellMode::Unbounded {
                meetings
                    .extend(wanted.iter().map(|block| blocks.iter().any(|it| it.meets(*block))));
            }
        }
        match meetings.is_empty() || meetings.contains(&true) {
            true => Ok(all),
            false => Err(Error::invalid("the part to update lies outside its bake's region")),
        }
    }
}
