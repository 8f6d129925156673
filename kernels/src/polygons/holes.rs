//! Reading which rings are holes, and of which outlines.

use crate::geometry::{Domain, Geometry, HOLE_OF, Numbers};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::{Exec, Result, ensure, refuse};

/// A geometry's `holeOf`.
#[derive(Clone, Copy)]
pub(super) struct HoleMarks<'a> {
    values: Numbers<'a>,
    primitives: usize,
}

impl<'a> HoleMarks<'a> {
    pub fn of(geometry: &'a Geometry) -> Result<Self> {
        let primitives = &geometry[Domain::Primitive];
        let values = match primitives.get(HOLE_OF) {
            Some(_) => primitives.require_scalar(HOLE_OF)?.numbers(0),
            None => Numbers::Constant(-1.0),
        };
        Ok(Self { values, primitives: primitives.len() })
    }

    /// The primitive that a ring is a hole of, if it is one.
    pub fn outline(&self, primitive: u32) -> Result<Option<u32>> {
        let (value, len) = (self.values.get(primitive as usize), self.primitives);
        if value < 0.0 || value.is_nan() {
            return Ok(None);
        }
        ensure!(
            value < len as f64 && value == value.trunc() && value != f64::from(primitive),
            "{HOLE_OF:?} is {value} on primitive {primitive}, but must be the index of another of \
             the {len} primitives, or -1 on an outline"
        );
        Ok(Some(value as u32))
    }
}

/// The holes of each outline. Rings are numbered by their place in a list of primitives.
#[derive(Debug)]
pub(crate) struct Holes {
    /// For each ring, its outline, which an outline is itself.
    outlines: Buffer<u32>,
    blocks: Blocks,
    holes: Buffer<u32>,
}

impl Holes {
    /// The holes among `rings`, which are ascending primitives, unless there is none.
    pub fn of(exec: &Exec, geometry: &Geometry, rings: &[u32]) -> Result<Option<Self>> {
        let marks = HoleMarks::of(geometry)?;
        if marks.values.as_constant().is_some_and(|value| value < 0.0) {
            return Ok(None);
        }
        let mut outlines = exec.collect(rings.len(), |ring| ring as u32)?;
        let mut counts = exec.filled(rings.len(), 0_u32)?;
        for (slot, &hole) in outlines.iter_mut().zip(rings) {
            let Some(outline) = marks.outline(hole)? else { continue };
            let Ok(ring) = rings.binary_search(&outline) else {
                refuse!(
                    "{HOLE_OF:?} makes primitive {hole} a hole of primitive {outline}, which is no ring; name an outline"
                );
            };
            ensure!(
                marks.outline(outline)?.is_none(),
                "{HOLE_OF:?} makes primitive {hole} a hole of primitive {outline}, which is a hole \
                 itself; an island in a hole is an outline, with -1"
            );
            *slot = ring as u32;
            counts[ring] += 1;
        }
        let blocks = Blocks::new(exec, rings.len(), 4, "holes", |ring| Ok(counts[ring].into()))?;
        let mut holes = exec.buffer(blocks.total())?;
        for (ring, &outline) in
            outlines.iter().enumerate().filter(|&(ring, &it)| ring != it as usize)
        {
            let left = &mut counts[outline as usize];
            holes[blocks.range(outline as usize).end - *left as usize] = ring as u32;
            *left -= 1;
        }
        Ok((!holes.is_empty()).then_some(Self { outlines, blocks, holes }))
    }

    pub fn is_hole(&self, ring: usize) -> bool {
        self.outline(ring) != ring
    }

    /// The outline of a hole. An outline is its own.
    pub fn outline(&self, ring: usize) -> usize {
        self.outlines[ring] as usize
    }

    /// The holes of an outline, ascending.
    pub fn within(&self, outline: usize) -> &[u32] {
        &self.holes[self.blocks.range(outline)]
    }
}
