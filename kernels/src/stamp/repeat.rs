//! Copying each point several times where it stands.

use crate::geometry::{Attributes, Column, Numbers, Plane, Shape, Type, ids};
use crate::hash::combine;
use crate::math::round;
use crate::paths::Blocks;
use crate::{Exec, Result};

/// A seed, a number, a count and the point that is copied.
const COPY_BYTES: usize = 4 * size_of::<u32>();

/// A block of copies for each point.
#[derive(Debug)]
pub struct Repeats {
    /// The copies' attributes, with a seed of its own for each, and an id if its original has one.
    pub points: Attributes,
    /// Each copy's place in its block.
    pub numbers: Plane,
    copies: Blocks,
}

impl Repeats {
    /// Copies each of the `originals` as many times as its count rounds to.
    pub fn new(exec: &Exec, originals: &Attributes, counts: Numbers) -> Result<Self> {
        let blank = Column::zeroed("seed", Shape::U32);
        let seed = match originals.get("seed") {
            Some(_) => originals.require_shaped("seed", Shape::U32)?,
            None => &blank,
        };
        let size = |point| Ok(round(counts.get(point)).max(0.0));
        let bytes_each = originals.bytes_each() + COPY_BYTES;
        let copies = Blocks::new(exec, originals.len(), bytes_each, "copies", size)?;
        let [sources, numbers] =
            copies.fill(exec, |point| move |rank| [point as u32, rank as u32])?;

        let mut copied = originals.clone();
        copied.set(seed.at_default());
        let mut points = copied.gather(exec, &sources)?;
        let (own, sources, ranks) = (seed.planes()[0].words(), &*sources, &*numbers);
        let seeds = exec.collect(sources.len(), |copy| {
            combine(&[own.get(sources[copy] as usize), ranks[copy]])
        })?;
        points.set(seed.with_planes([seeds]));
        if let Some(parents) = originals.ids() {
            let id =
                |copy: usize| ids::derive(parents.get(sources[copy] as usize), ranks[copy].into());
            points.set(ids::column(exec.planes(sources.len(), |copy| ids::words(id(copy)))?));
        }
        Ok(Self { points, numbers: numbers.into(), copies })
    }

    /// A column that gives each copy the size of its block.
    pub fn counts(&self, exec: &Exec, name: &str) -> Result<Column> {
        let sizes = self.copies.repeat(exec, |point| self.copies.range(point).len() as i32)?;
        Ok(Column::new(name, Type::I32, [sizes]))
    }
}
