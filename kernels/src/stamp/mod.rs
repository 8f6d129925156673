//! Stamping copies of one geometry onto the points of another.
//!
//! A [`Stamp`] says which source points each target gets. From that, `pose` makes the copies' point
//! attributes and `topology` their primitives. Both leave normals and the like to `directions`.
//! [`Repeats`] copies points where they stand.

mod directions;
mod pose;
mod repeat;
mod topology;

use rustc_hash::FxHashMap;

use crate::geometry::{Column, Geometry, Numbers};
use crate::groups::{Groups, require_whole};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::{Exec, Result, ensure};

pub use directions::Directions;
pub use repeat::Repeats;

/// The group of a target whose key no source point has.
const NO_GROUP: u32 = u32::MAX;

/// A block of copies of source points for each target point.
#[derive(Debug)]
pub struct Stamp<'a> {
    source: &'a Geometry,
    target: &'a Geometry,
    selection: Option<Selection>,
    copies: Blocks,
    directions: Directions<'a>,
}

/// The source points by key, and the group that each target wants.
#[derive(Debug)]
struct Selection {
    groups: Groups,
    wanted: Buffer<u32>,
}

impl Selection {
    fn new(exec: &Exec, keys: [(&Column, usize); 2]) -> Result<Self> {
        let [(source, sources), (target, targets)] = keys;
        ensure!(
            source.strings().is_some() == target.strings().is_some(),
            "source attribute {:?} is {} and target attribute {:?} is {}, but keys must be both \
             strings or both numbers",
            source.name(),
            source.ty(),
            target.name(),
            target.ty()
        );
        require_whole(target, targets)?;
        let groups = Groups::by(exec, sources, source)?;
        let wanted = if let Some(table) = target.strings() {
            let by_text: FxHashMap<_, _> =
                groups.firsts().map(|first| source.text(first, 0)).zip(0..).collect();
            let group = |text| by_text.get(text).copied().unwrap_or(NO_GROUP);
            let by_number = table.map(exec, target.words(targets), group)?;
            let (group, numbers) = (by_number.reader(), target.planes()[0].words());
            exec.collect(targets, |point| group(numbers.get(point)))?
        } else {
            let (have, want): (Numbers, Numbers) = (source.numbers(0), target.numbers(0));
            let keys =
                exec.collect(groups.len(), |group| have.get(groups.members(group)[0] as usize))?;
            let keys = &*keys;
            exec.collect(targets, |point| {
                let group = keys.partition_point(|&key| key < want.get(point));
                if keys.get(group) == Some(&want.get(point)) { group as u32 } else { NO_GROUP }
            })?
        };
        Ok(Self { groups, wanted })
    }

    #[inline]
    fn members(&self, target: usize) -> &[u32] {
        match self.wanted[target] {
            NO_GROUP => &[],
            group => self.groups.members(group as usize),
        }
    }
}

impl<'a> Stamp<'a> {
    /// Gives each target every source point or, with `keys` (the source's and the target's column),
    /// those whose key equals its own.
    pub fn new(
        exec: &Exec,
        source: &'a Geometry,
        target: &'a Geometry,
        keys: Option<[&Column; 2]>,
        directions: Directions<'a>,
    ) -> Result<Self> {
        let (sources, targets) = (source.points().len(), target.points().len());
        let select =
            |[have, want]: [&Column; 2]| Selection::new(exec, [(have, sources), (want, targets)]);
        let selection = keys.map(select).transpose()?;
        let size =
            |target| Ok(selection.as_ref().map_or(sources, |s| s.members(target).len()) as f64);
        // A position and a seed are always dense.
        let bytes_each = source.points().bytes_each().max(4 * size_of::<u32>());
        let copies = Blocks::new(exec, targets, bytes_each, "copies", size)?;
        Ok(Self { source, target, selection, copies, directions })
    }

    /// The copies on each target.
    pub fn copies(&self) -> &Blocks {
        &self.copies
    }

    /// Gives the source point of each rank in a target's block.
    #[inline]
    fn sources(&self, target: usize) -> impl Fn(usize) -> usize {
        let members = self.selection.as_ref().map(|selection| selection.members(target));
        move |rank| members.map_or(rank, |members| members[rank] as usize)
    }
}
