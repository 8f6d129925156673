//! Refuting a region by counting modulo 2.
//!
//! A cover has every site in exactly one option, so the row of all ones is then a sum of the
//! options' rows. Gaussian elimination shows when it is not.

use std::ops::Range;

use super::Cost;
use super::options::{Choice, Options};
use crate::Result;
use crate::meter::Tally;

/// Rows of one bit for each cell, no two of which have the same lowest bit.
struct Basis {
    /// Where in `words` the row with each lowest bit is, from its first word that is not 0 to its last.
    kept: Vec<Range<u32>>,
    words: Vec<u32>,
    /// The row that is being reduced, which is 0 outside `span`.
    row: Vec<u32>,
    span: Range<usize>,
}

enum Remainder {
    Zero,
    LowestBit(usize),
    /// The cost went over its limit.
    Unknown,
}

/// Whether the region surely has no cover.
pub(super) fn refutes(options: &Options, cost: &mut Cost, tally: &mut Tally) -> Result<bool> {
    let len = options.cells.len();
    let row = vec![0; len.div_ceil(32)];
    let mut basis = Basis { kept: vec![0..0; len], words: Vec::new(), row, span: 0..0 };
    let (mut rank, mut end) = (0, options.shapes.len());
    for alike in options.shapes.chunk_by(|a, b| a.area() == b.area()).rev() {
        let shapes = (end - alike.len()) as u32..end as u32;
        end -= alike.len();
        let all = (0..len as u32)
            .flat_map(|anchor| shapes.clone().map(move |shape| Choice { anchor, shape }));
        for choice in all.filter(|&choice| options.contains(choice)) {
            if cost.is_over() {
                return Ok(false);
            }
            let before = cost.spent;
            cost.spent += alike[0].area();
            let first = basis.load(options.rows(choice));
            match basis.reduce(cost) {
                Remainder::Zero => {}
                Remainder::LowestBit(bit) => {
                    cost.spent += (basis.keep(bit) - first) as u64;
                    rank += 1;
                }
                Remainder::Unknown => return Ok(false),
            }
            if rank == len {
                return Ok(false);
            }
            tally.add((cost.spent - before) as usize + basis.span.end - first)?;
        }
    }
    basis.load(std::iter::once(0..len));
    Ok(matches!(basis.reduce(cost), Remainder::LowestBit(_)))
}

impl Basis {
    /// Sets these ascending bits in the row, which is 0. Returns the first word that has one.
    fn load(&mut self, ranges: impl Iterator<Item = Range<usize>>) -> usize {
        let (mut first, mut last) = (usize::MAX, 0);
        for range in ranges {
            (first, last) = (first.min(range.start), range.end - 1);
            range.for_each(|bit| self.row[bit / 32] |= 1 << (bit % 32));
        }
        self.span = first / 32..last / 32 + 1;
        self.span.start
    }

    fn reduce(&mut self, cost: &mut Cost) -> Remainder {
        let Self { kept, words, row, span } = self;
        while span.start < span.end {
            if row[span.start] == 0 {
                span.start += 1;
                continue;
            }
            let bit = 32 * span.start + row[span.start].trailing_zeros() as usize;
            let other = &words[kept[bit].start as usize..kept[bit].end as usize];
            if other.is_empty() {
                return Remainder::LowestBit(bit);
            }
            row[span.start..].iter_mut().zip(other).for_each(|(word, other)| *word ^= other);
            span.end = span.end.max(span.start + other.len());
            cost.spent += other.len() as u64;
            if cost.is_over() {
                return Remainder::Unknown;
            }
        }
        Remainder::Zero
    }

    /// Moves the reduced row into the basis. Returns where its words that are not 0 end.
    fn keep(&mut self, lowest_bit: usize) -> usize {
        let row = &mut self.row[self.span.clone()];
        let len = row.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        self.kept[lowest_bit] = self.words.len() as u32..(self.words.len() + len) as u32;
        self.words.extend(&row[..len]);
        row.fill(0);
        self.span.start + len
    }
}
