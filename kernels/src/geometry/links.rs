//! Columns that hold the numbers of other primitives, and follow them when they are renumbered.
//!
//! A column of *links* is one i32: the index of an element of its own domain, or negative for none.
//! Being one is a mark that its maker sets, and that anything which makes new values of it drops. So
//! a user's own column of the same name stays plain numbers.

use super::{Attributes, Column, Shape};
use crate::paths::{Blocks, settle};
use crate::{Exec, Result};

/// The primitive attribute that gives a hole its outline, and is negative on an outline.
pub const HOLE_OF: &str = "holeOf";

const NO_LINK: i32 = -1;

impl Column {
    /// The same column, marked as links if that is what its `len` values can be.
    #[must_use]
    pub fn into_links(mut self, len: usize) -> Self {
        self.is_links = self.shape() == Shape::I32
            && self.words(len).all(|word| i64::from(word.cast_signed()) < len as i64);
        self
    }

    /// Whether it is marked as links.
    pub fn is_links(&self) -> bool {
        self.is_links
    }

    fn link(&self, element: usize) -> i32 {
        self.planes()[0].words().get(element).cast_signed()
    }

    /// A column like this one, with `link(block, rank)` for each element of `blocks`.
    fn relinked(
        &self,
        exec: &Exec,
        blocks: &Blocks,
        link: impl Fn(usize, usize) -> i32 + Sync,
    ) -> Result<Self> {
        Ok(self.with_planes([settle(blocks.collect(exec, link)?)]).into_links(blocks.total()))
    }
}

impl Attributes {
    /// [`gather`](Self::gather)s the `survivors` (ascending). Links follow their targets, and one
    /// whose target is gone becomes -1.
    pub fn keep(&self, exec: &Exec, survivors: &[u32]) -> Result<Self> {
        let mut kept = self.gather(exec, survivors)?;
        let whole = Blocks::starting_at(exec, &[0], survivors.len())?;
        kept.follow_links(exec, self, survivors, &whole).map(|()| kept)
    }

    /// Renumbers the links of these copies of the `sources` among the `originals`. The sources
    /// ascend within each block of `copies`, and links stay within their block.
    pub(crate) fn follow_links(
        &mut self,
        exec: &Exec,
        originals: &Self,
        sources: &[u32],
        copies: &Blocks,
    ) -> Result<()> {
        for links in originals.columns().iter().filter(|column| column.is_links) {
            self.set(links.relinked(exec, copies, |copy, rank| {
                let copy = copies.range(copy);
                let link = links.link(sources[copy.start + rank] as usize);
                let Ok(target) = u32::try_from(link) else { return link };
                let rank = sources[copy.clone()].binary_search(&target);
                rank.map_or(NO_LINK, |rank| (copy.start + rank) as i32)
            })?);
        }
        Ok(())
    }

    /// Renumbers the links of the `parts` that these were [`join`](Self::join)ed from. A part that
    /// lacks the column gets -1, and one where it is plain numbers keeps them.
    pub(super) fn relink_parts(&mut self, exec: &Exec, parts: &[&Self]) -> Result<()> {
        let marked = parts.iter().flat_map(|part| part.columns()).filter(|column| column.is_links);
        let mut names: Vec<&str> = marked.map(Column::name).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let size = |part: usize| Ok(parts[part].len() as f64);
            let blocks = Blocks::new(exec, parts.len(), 4, "merged elements", size)?;
            let columns: Vec<_> = parts.iter().map(|part| part.get(name)).collect();
            let link = |part: usize, rank| match columns[part] {
                Some(own) if own.is_links && own.link(rank) >= 0 => {
                    own.link(rank) + blocks.range(part).start as i32
                }
                Some(own) => own.link(rank),
                None => NO_LINK,
            };
            self.set(self.require(name)?.relinked(exec, &blocks, link)?);
        }
        Ok(())
    }
}
