//! The covered sites, numbered in scan order and joined to their neighbours.
//!
//! East is toward higher x and north toward higher z. The sites of a row are numbered from west to
//! east, so a brick's bottom layer is one range of numbers for each of its rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::NONE;
use super::cover::{Cover, Row, Span, overlaps};
use crate::memory::Buffer;
use crate::{Exec, MORSEL, Result};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Site {
    /// Its neighbours on the level, if they are of its material.
    pub north: u32,
    pub south: u32,
    /// The sites under and over it, of any material.
    pub below: u32,
    pub above: u32,
    /// How many sites of its material follow each other from it eastward, itself included.
    pub run: u32,
    /// The same upward.
    pub rise: u32,
    /// The same upward, of any material.
    pub stack: u32,
}

/// A layer of the grid that has covered sites.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Level {
    pub y: u32,
    first: u32,
    end: u32,
}

impl Level {
    pub fn sites(self) -> Range<usize> {
        self.first as usize..self.end as usize
    }
}

/// The sites of a cover, and its levels. `alike` says whether two blocks are of one material.
pub(super) fn number(
    exec: &Exec,
    cover: &Cover,
    alike: impl Fn(u32, u32) -> bool,
) -> Result<(Buffer<Site>, Vec<Level>)> {
    const ALONE: Site =
        Site { north: NONE, south: NONE, below: NONE, above: NONE, run: 1, rise: 1, stack: 1 };
    let alike = |one: &Span, other: &Span| alike(one.content.block, other.content.block);
    let (mut buffer, mut levels) = (exec.filled(cover.sites(), ALONE)?, Vec::<Level>::new());
    let (sites, mut previous, mut lower_rows) =
        (&mut *buffer, None::<Row>, cover.rows().peekable());
    for row in cover.rows() {
        exec.check()?;
        let (mut run, mut end, mut east) = (0, 0, None);
        for span in row.spans.iter().rev() {
            let goes_on = |east: &Span| east.start == span.end && alike(span, east);
            run = if east.replace(span).is_some_and(goes_on) { run } else { 0 };
            let range = row.site(span, span.start)..row.site(span, span.end);
            end = end.max(range.end as u32);
            for site in sites[range].iter_mut().rev() {
                run += 1;
                site.run = run;
            }
        }
        match levels.last_mut().filter(|level| level.y == row.y) {
            Some(level) => level.end = end,
            None => levels.push(Level { y: row.y, first: row.first as u32, end }),
        }

        if let Some(south) = previous.replace(row).filter(|it| (it.y, it.z + 1) == (row.y, row.z)) {
            for (south, north, _) in facing(south, row, &alike).filter(|pair| pair.2) {
                (sites[south].north, sites[north].south) = (north as u32, south as u32);
            }
        }
        while lower_rows.next_if(|it| (it.y + 1, it.z) < (row.y, row.z)).is_some() {}
        if let Some(lower) = lower_rows.next_if(|it| (it.y + 1, it.z) == (row.y, row.z)) {
            for (below, above, is_alike) in facing(lower, row, &alike) {
                (sites[below].above, sites[above].below) = (above as u32, below as u32);
                sites[below].rise += u32::from(is_alike);
            }
        }
    }
    // So far a rise is 2 where the material goes on upward at all.
    for site in (0..sites.len()).rev() {
        if site % MORSEL == 0 {
            exec.check()?;
        }
        if let Some(&Site { rise, stack, .. }) = sites.get(sites[site].above as usize) {
            let site = &mut sites[site];
            (site.rise, site.stack) = (if site.rise > 1 { rise + 1 } else { 1 }, stack + 1);
        }
    }
    Ok((buffer, levels))
}

/// The sites of two rows that have the same x, and whether they are of one material.
fn facing<'a>(
    one: Row<'a>,
    other: Row<'a>,
    alike: &'a impl Fn(&Span, &Span) -> bool,
) -> impl Iterator<Item = (usize, usize, bool)> {
    overlaps(one.spans, other.spans).flat_map(move |(here, there, shared)| {
        let is_alike = alike(here, there);
        shared.map(move |x| (one.site(here, x), other.site(there, x), is_alike))
    })
}

/// Whether the site numbered before this one is its western neighbour, and of its material.
#[inline]
pub(super) fn joins_west(sites: &[Site], site: usize) -> bool {
    site > 0 && sites[site - 1].run > 1
}

/// A site and those north of it, `depth` in all. They must be of one material.
#[inline]
pub(super) fn northward(sites: &[Site], site: usize, depth: u32) -> impl Iterator<Item = usize> {
    let mut next = site;
    (0..depth).map(move |_| {
        let site = next;
        next = sites[site].north as usize;
        site
    })
}
