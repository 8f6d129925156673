//! Numbering a ragged output: so many elements for each polyline, range or target.

use std::ops::Range;

use bytemuck::Pod;

use crate::geometry::{Plane, Word};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, split_by};

/// Elements in a morsel of a loop that takes a square root or two for each.
const HEAVY_MORSEL: usize = MORSEL / 2;

/// Writes the sizes of the blocks from one on, and returns their sum.
type Sizes<'a> = dyn Fn(usize, &mut [u32]) -> Result<f64> + Sync + 'a;

/// Consecutive blocks of elements, some of which may be empty. An element's place within its block
/// is its *rank*.
#[derive(Debug)]
pub struct Blocks {
    /// Each block's first element, and then the total.
    bounds: Buffer<u32>,
}

impl Blocks {
    /// `len` blocks of `size(block)` elements. The total is checked against the limits as so many
    /// `what` of `bytes_each`, and the refusal of the lowest block is the one reported.
    pub fn new(
        exec: &Exec,
        len: usize,
        bytes_each: usize,
        what: &str,
        size: impl Fn(usize) -> Result<f64> + Sync,
    ) -> Result<Self> {
        Self::sized(exec, len, (bytes_each, what), &|start, part| {
            let mut total = 0.0;
            for (offset, slot) in part.iter_mut().enumerate() {
                let size = size(start + offset)?;
                *slot = size as u32;
                total += size;
            }
            Ok(total)
        })
    }

    fn sized(
        exec: &Exec,
        len: usize,
        (bytes_each, what): (usize, &str),
        sizes: &Sizes,
    ) -> Result<Self> {
        let mut bounds: Buffer<u32> = exec.buffer(len + 1)?;
        let morsels = bounds[..len].chunks_mut(MORSEL).zip((0..).step_by(MORSEL));
        let totals = exec.workers.map(morsels, |(part, start)| sizes(start, part))?;
        exec.admit(totals.iter().sum(), bytes_each, what)?;
        bounds[len] = 0;
        let mut next = 0;
        for bound in bounds.iter_mut() {
            next += std::mem::replace(bound, next);
        }
        Ok(Self { bounds })
    }

    /// Blocks that begin at the ascending `starts`, the first of which is 0, and end at `total`.
    pub fn starting_at(exec: &Exec, starts: &[u32], total: usize) -> Result<Self> {
        Ok(Self { bounds: exec.concat(&[starts, &[total as u32]])? })
    }

    /// The same blocks over a list of their elements, which ascends and may repeat or omit some.
    pub fn over(&self, exec: &Exec, elements: &[u32]) -> Result<Self> {
        let (mut bounds, mut before) = (exec.buffer(self.bounds.len())?, 0);
        for (bound, &old) in bounds.iter_mut().zip(self.bounds.iter()) {
            before += elements[before..].iter().take_while(|&&element| element < old).count();
            *bound = before as u32;
        }
        Ok(Self { bounds })
    }

    /// The same elements in larger blocks, where each of the `groups` is a run of these blocks.
    pub fn grouped(&self, exec: &Exec, groups: &Self) -> Result<Self> {
        let (bounds, groups) = (&*self.bounds, &*groups.bounds);
        Ok(Self { bounds: exec.collect(groups.len(), |group| bounds[groups[group] as usize])? })
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no blocks.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of elements in all blocks.
    pub fn total(&self) -> usize {
        self.bounds[self.len()] as usize
    }

    /// The elements of one block.
    #[inline]
    pub fn range(&self, block: usize) -> Range<usize> {
        let bounds = &*self.bounds;
        bounds[block] as usize..bounds[block + 1] as usize
    }

    /// The block that holds an element.
    #[inline]
    pub fn owner(&self, element: usize) -> usize {
        self.bounds[1..].partition_point(|&end| end as usize <= element)
    }

    /// Each block that holds some of `elements`, with their ranks in it.
    pub fn spans(&self, elements: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = self.owner(elements.start);
        let bounds = self.bounds[first..].windows(2).map(|b| (b[0] as usize, b[1] as usize));
        let spans = bounds.take_while(move |&(start, _)| start < elements.end);
        let ranks = spans.map(move |(start, end)| {
            elements.start.saturating_sub(start)..end.min(elements.end) - start
        });
        (first..).zip(ranks).filter(|(_, ranks)| !ranks.is_empty())
    }

    /// `N` values for each element, computed in parallel. `block` gives a function of the rank, which
    /// is called for ascending ranks, though a long block is shared among several such functions.
    pub fn fill<T: Pod + Send, const N: usize, F: FnMut(usize) -> [T; N]>(
        &self,
        exec: &Exec,
        block: impl Fn(usize) -> F + Sync,
    ) -> Result<[Buffer<T>; N]> {
        let total = self.total();
        exec.written(total, HEAVY_MORSEL, &|start, parts: [&mut [T]; N]| {
            let mut offset = 0;
            for (index, ranks) in self.spans(start..total.min(start + HEAVY_MORSEL)) {
                let mut element = block(index);
                for rank in ranks {
                    let values = element(rank);
                    for component in 0..N {
                        parts[component][offset] = values[component];
                    }
                    offset += 1;
                }
            }
        })
    }

    /// `value(block, rank)` for each element.
    pub fn collect<T: Pod + Send>(
        &self,
        exec: &Exec,
        value: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let value = &value;
        let [values] = self.fill(exec, |block| move |rank| [value(block, rank)])?;
        Ok(values)
    }

    /// A plane that gives each element the word of `source(block)` in `plane`.
    pub fn spread(
        &self,
        exec: &Exec,
        plane: &Plane,
        source: impl Fn(usize) -> usize + Sync,
    ) -> Result<Plane> {
        let words = plane.words();
        match (words.dense(), self.len()) {
            (None, _) => Ok(plane.clone()),
            (_, 1) => Ok(Plane::Uniform(words.get(source(0)))),
            _ => Ok(self.repeat(exec, |block| words.get(source(block)))?.into()),
        }
    }

    /// `value(block)` for each element.
    pub fn repeat<T: Pod + Send>(
        &self,
        exec: &Exec,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let mut values = exec.buffer(self.total())?;
        exec.workers.chunks(&mut values, 4 * MORSEL, |start, mut rest| {
            for (block, ranks) in self.spans(start..start + rest.len()) {
                let (part, later) = rest.split_at_mut(ranks.len());
                part.fill(value(block));
                rest = later;
            }
            Ok::<_, Fault>(())
        })?;
        Ok(values)
    }

    /// Runs `task` on each whole block of `data`, for work that must go through a block in order.
    pub fn for_each<T: Send>(
        &self,
        exec: &Exec,
        data: &mut [T],
        task: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let (bounds, groups) = (&*self.bounds, self.groups());
        let size = |blocks: Range<usize>| (bounds[blocks.end] - bounds[blocks.start]) as usize;
        let parts = split_by(data, groups.iter().cloned().map(size));
        let done = exec.workers.map(groups.iter().cloned().zip(parts), |(group, part)| {
            let blocks = split_by(part, group.clone().map(|block| size(block..block + 1)));
            group.zip(blocks).try_for_each(|(block, elements)| task(block, elements))
        });
        done.map(drop)
    }

    /// `task(block)` for each block, for work that takes as long as the block is large.
    pub fn map<T: Pod + Send>(
        &self,
        exec: &Exec,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Buffer<T>> {
        let (groups, mut results) = (self.groups(), exec.buffer(self.len())?);
        let parts = split_by(&mut results, groups.iter().map(Range::len));
        exec.workers.map(groups.iter().cloned().zip(parts), |(group, part)| {
            group.zip(part).try_for_each(|(block, slot)| task(block).map(|result| *slot = result))
        })?;
        Ok(results)
    }

    /// Runs of whole blocks that each hold about a morsel of elements, or one larger block.
    fn groups(&self) -> Vec<Range<usize>> {
        let (starts, mut groups, mut first) = (&self.bounds[..self.len()], Vec::new(), 0);
        while first < starts.len() {
            let enough = starts[first] as usize + HEAVY_MORSEL;
            let end = first + starts[first..].partition_point(|&start| (start as usize) < enough);
            groups.push(first..end);
            first = end;
        }
        groups
    }
}

/// A plane of these values that is uniform if they all have the same bits, as a flat path's heights
/// do. Later nodes then skip it.
pub fn settle<T: Word>(values: Buffer<T>) -> Plane {
    let words: &[u32] = bytemuck::cast_slice(&values);
    let first = words.first().copied().unwrap_or(0);
    let same =
        |part: &[u32]| part.iter().fold(0, |differing, word| differing | (word ^ first)) == 0;
    if words.chunks(256).all(same) { Plane::Uniform(first) } else { values.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morsels_cut_across_long_blocks_and_pass_over_empty_ones() {
        let (exec, sizes) = (Exec::inline(), [0, 3, 5 * MORSEL + 1, 0, 0, MORSEL - 4, 2, 0]);
        let blocks = Blocks::new(&exec, sizes.len(), 4, "things", |b| Ok(sizes[b] as f64)).unwrap();
        let expected: Vec<[usize; 2]> =
            (0..sizes.len()).flat_map(|b| (0..sizes[b]).map(move |rank| [b, rank])).collect();
        assert_eq!(*blocks.collect(&exec, |block, rank| [block, rank]).unwrap(), *expected);
        let owners = blocks.repeat(&exec, |block| block).unwrap();
        assert!(owners.iter().eq(expected.iter().map(|[block, _]| block)));

        let mut walked = vec![[0; 2]; blocks.total()];
        let number = |block, part: &mut [[usize; 2]]| {
            part.iter_mut().enumerate().for_each(|(rank, slot)| *slot = [block, rank]);
            Ok(())
        };
        blocks.for_each(&exec, &mut walked, number).unwrap();
        assert_eq!(walked, expected);
    }

    #[test]
    fn a_total_over_the_limit_is_refused_before_it_can_overflow() {
        let blocks = Blocks::new(&Exec::inline(), 3, 4, "things", |_| Ok(4e9));
        assert!(matches!(blocks, Err(Fault::OverLimit(_))));
    }
}
