//! Locating many arc positions that come in no order.
//!
//! On a long polyline each would miss the cache several times. So they are first dealt into
//! stretches whose segments fit in it, and the answers are put back in order afterwards.

use bytemuck::Pod;

use super::{ArcTable, Blocks, Curve, Place};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The segments in a stretch, unless that would make too many.
const STRETCH_SEGMENTS: usize = 1 << 13;
/// Dealing writes to every stretch at once, so their number must suit the cache too.
const MOST_STRETCHES: usize = 1 << 9;
/// With fewer queries than one for this many segments, searching costs less than a guide.
const GUIDE_WORTHWHILE: usize = 8;

/// Arc positions in a block for each polyline, each block in an order that is quick to locate.
#[derive(Debug)]
pub(super) struct Queries {
    arcs: Buffer<f64>,
    /// Where each query went, unless none has moved.
    slots: Option<Buffer<u32>>,
}

/// Gives which of `parts` equal parts of a curve's length an arc position is in.
fn part_of(curve: &Curve, parts: usize) -> impl Fn(f64) -> usize + use<> {
    let per_arc = parts as f64 / curve.length();
    move |arc| ((arc * per_arc) as u32 as usize).min(parts - 1)
}

impl Queries {
    /// `arcs` gives a function of a query's rank in its polyline's block.
    #[inline(never)] // Its loops compile to slower code inside a caller.
    pub fn new<F: Fn(usize) -> f64>(
        exec: &Exec,
        table: &ArcTable,
        blocks: &Blocks,
        arcs: impl Fn(usize) -> F + Sync,
    ) -> Result<Self> {
        let [arcs] = blocks.fill(exec, |line| {
            let arc = arcs(line);
            move |rank| [arc(rank)]
        })?;
        let stretches = |line| {
            table.segments().range(line).len().div_ceil(STRETCH_SEGMENTS).min(MOST_STRETCHES)
        };
        if (0..blocks.len()).all(|line| stretches(line) == 1) {
            return Ok(Self { arcs, slots: None });
        }
        let (mut dealt, mut slots) = (exec.buffer(arcs.len())?, exec.buffer(arcs.len())?);
        let (mut places, dealt_arcs) = (Vec::new(), &mut *dealt);
        for line in 0..blocks.len() {
            exec.check()?;
            let (block, stretch) =
                (blocks.range(line), part_of(&table.curve(line), stretches(line)));
            let (arcs, mut next) = (&arcs[block.clone()], block.start as u32);
            places.clear();
            places.resize(stretches(line), 0);
            arcs.iter().for_each(|&arc| places[stretch(arc)] += 1);
            places.iter_mut().for_each(|place| next += std::mem::replace(place, next));
            for (&arc, slot) in arcs.iter().zip(&mut slots[block]) {
                let place = &mut places[stretch(arc)];
                (*slot, dealt_arcs[*place as usize]) = (*place, arc);
                *place += 1;
            }
        }
        Ok(Self { arcs: dealt, slots: Some(slots) })
    }

    /// `read(curve, arc, place)` for each query, in an order that [`restore`](Self::restore) undoes.
    pub fn answer<T: Pod + Send, const N: usize>(
        &self,
        exec: &Exec,
        table: &ArcTable,
        blocks: &Blocks,
        read: impl Fn(&Curve, f64, Place) -> [T; N] + Sync,
    ) -> Result<[Buffer<T>; N]> {
        let (hints, read) = (self.hints(exec, table, blocks)?, &read);
        blocks.fill(exec, |line| {
            let (curve, block) = (table.curve(line), blocks.range(line));
            let (arcs, hints) = (&self.arcs[block.clone()], &hints[block]);
            move |rank| {
                read(&curve, arcs[rank], curve.locate_near(arcs[rank], hints[rank] as usize))
            }
        })
    }

    /// Puts one value for each answer back in the order of the queries.
    pub fn restore<T: Pod + Send + Sync>(
        &self,
        exec: &Exec,
        values: Buffer<T>,
    ) -> Result<Buffer<T>> {
        let Some(slots) = self.slots.as_deref() else { return Ok(values) };
        let values = &*values;
        exec.collect(slots.len(), |query| values[slots[query] as usize])
    }

    /// A segment for each query to search from, which is nearly always the right one. The guide cuts
    /// a curve into as many equal parts as it has segments, and notes the one that each begins on.
    fn hints(&self, exec: &Exec, table: &ArcTable, blocks: &Blocks) -> Result<Buffer<u32>> {
        let segments = table.segments();
        let guide = |line| {
            let (curve, mut cursor) = (table.curve(line), 0);
            let part = curve.length() / curve.line.segments() as f64;
            move |index| [curve.advance(&mut cursor, index as f64 * part).segment as u32]
        };
        let is_worthwhile = blocks.total() >= segments.total() / GUIDE_WORTHWHILE;
        let guide = is_worthwhile.then(|| segments.fill(exec, guide)).transpose()?;
        let [hints] = blocks.fill(exec, |line| {
            let (curve, arcs) = (table.curve(line), &self.arcs[blocks.range(line)]);
            let (part, last) = (part_of(&curve, curve.line.segments()), curve.line.segments() - 1);
            let guide = guide.as_ref().map(|[firsts]| &firsts[segments.range(line)]);
            move |rank| {
                let (arc, part) = (arcs[rank], part(arcs[rank]));
                // Two steps with no branch on the data, so that cache misses overlap.
                let step = |at: usize| (at + usize::from(curve.arc(at + 1) <= arc)).min(last);
                [step(step(guide.map_or(part, |firsts| firsts[part] as usize))) as u32]
            }
        })?;
        Ok(hints)
    }
}
