//! Results that are still on the device.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::pool::Lease;

/// The size of a word.
pub(crate) const WORD: u64 = 4;
/// Ranges of a buffer that are fewer words apart than this are copied as one.
pub(crate) const GAP: usize = 128;

/// A sequence of words on the device, in as many pieces as it took. Cloning shares them.
#[derive(Clone, Debug, Default)]
pub struct Resident {
    pieces: SmallVec<[Piece; 1]>,
}

#[derive(Clone, Debug)]
struct Piece {
    buffer: Arc<Lease>,
    words: Range<usize>,
    /// The word of the buffer that says how many matrices these are, if they are.
    count: Option<usize>,
}

impl Resident {
    pub(crate) fn push(&mut self, buffer: &Arc<Lease>, start: usize, len: usize) {
        if len > 0 {
            self.pieces.push(Piece {
                buffer: Arc::clone(buffer),
                words: start..start + len,
                count: None,
            });
        }
    }

    pub(crate) fn push_counted(&mut self, buffer: &Arc<Lease>, words: Range<usize>, count: usize) {
        self.pieces.push(Piece { buffer: Arc::clone(buffer), words, count: Some(count) });
    }

    /// How many words there are.
    pub fn words(&self) -> usize {
        self.pieces.iter().map(|piece| piece.words.len()).sum()
    }

    /// Each piece by itself, in order. None is empty.
    pub fn pieces(&self) -> impl Iterator<Item = Self> {
        self.pieces.iter().map(|piece| Self { pieces: [piece.clone()].into() })
    }

    /// Where each piece is.
    pub fn slices(&self) -> impl ExactSizeIterator<Item = wgpu::BufferSlice<'_>> {
        self.pieces.iter().map(|Piece { buffer, words, .. }| {
            buffer.slice(words.start as u64 * WORD..words.end as u64 * WORD)
        })
    }

    /// Where the number of matrices in its first piece is, as one word.
    pub fn count(&self) -> Option<wgpu::BufferSlice<'_>> {
        let Piece { buffer, count, .. } = self.pieces.first()?;
        count.map(|count| buffer.slice(count as u64 * WORD..(count + 1) as u64 * WORD))
    }

    /// Where a range of the words is.
    fn spans(&self, range: Range<usize>) -> impl Iterator<Item = Span<'_>> {
        let mut passed = 0;
        self.pieces.iter().filter_map(move |Piece { buffer, words, .. }| {
            let before = passed;
            passed += words.len();
            let (start, end) = (range.start.max(before), range.end.min(passed));
            (start < end)
                .then(|| (&**buffer, words.start + start - before..words.start + end - before))
        })
    }
}

type Span<'a> = (&'a Lease, Range<usize>);

/// Ranges of resident words, laid out in one buffer by few copies. The cells of a batch lie side by
/// side, and a copy for each of their planes would cost more than their shaders.
pub(crate) struct Packing<'a> {
    /// Each with the word that it goes to.
    copies: Vec<(Span<'a>, usize)>,
    /// Where each range starts.
    pub starts: Vec<usize>,
    pub words: usize,
}

impl<'a> Packing<'a> {
    pub fn of(ranges: impl Iterator<Item = (&'a Resident, Range<usize>)>) -> Self {
        let (mut copies, mut starts, mut words, mut whole) =
            (Vec::new(), Vec::new(), 0, Vec::new());
        for (resident, range) in ranges {
            starts.push(words);
            match &SmallVec::<[_; 1]>::from_iter(resident.spans(range))[..] {
                [only] => whole.push((only.clone(), starts.len() - 1)),
                several => several.iter().for_each(|span| {
                    copies.push((span.clone(), words));
                    words += span.1.len();
                }),
            }
        }
        whole.sort_unstable_by_key(|((buffer, range), _)| {
            (std::ptr::from_ref(*buffer), range.start)
        });
        let cut = copies.len();
        for ((buffer, range), place) in whole {
            match copies[cut..].last_mut() {
                Some(((last, copied), to))
                    if std::ptr::eq(*last, buffer) && range.start < copied.end + GAP =>
                {
                    starts[place] = *to + range.start - copied.start;
                    copied.end = copied.end.max(range.end);
                    words = *to + copied.len();
                }
                _ => {
                    starts[place] = words;
                    words += range.len();
                    copies.push(((buffer, range), starts[place]));
                }
            }
        }
        Self { copies, starts, words }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Buffer) {
        for ((buffer, range), to) in &self.copies {
            let [from, to, bytes] =
                [range.start, *to, range.len()].map(|words| words as u64 * WORD);
            encoder.copy_buffer_to_buffer(buffer, from, target, to, bytes);
        }
    }
}
