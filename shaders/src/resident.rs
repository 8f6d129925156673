//! Results that are still on the device.

use std::ops::Range;
use std::sync::Arc;

use crate::pool::Lease;

/// The size of a word.
pub(crate) const WORD: u64 = 4;

/// A sequence of words on the device, in as many pieces as it took. Cloning shares them.
#[derive(Clone, Debug, Default)]
pub struct Resident {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    buffer: Arc<Lease>,
    words: Range<usize>,
}

impl Resident {
    pub(crate) fn push(&mut self, buffer: &Arc<Lease>, start: usize, len: usize) {
        if len > 0 {
            self.pieces.push(Piece { buffer: Arc::clone(buffer), words: start..start + len });
        }
    }

    /// How many words there are.
    pub fn words(&self) -> usize {
        self.pieces.iter().map(|piece| piece.words.len()).sum()
    }

    /// Each piece by itself, in order. None is empty.
    pub fn pieces(&self) -> impl Iterator<Item = Self> {
        self.pieces.iter().map(|piece| Self { pieces: vec![piece.clone()] })
    }

    /// Where each piece is.
    pub fn slices(&self) -> impl ExactSizeIterator<Item = wgpu::BufferSlice<'_>> {
        self.pieces.iter().map(|Piece { buffer, words }| {
            buffer.slice(words.start as u64 * WORD..words.end as u64 * WORD)
        })
    }

    /// Records the copying of a range of the words to `target`, from its word `at` on.
    pub(crate) fn copy(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        range: Range<usize>,
        target: &wgpu::Buffer,
        at: usize,
    ) {
        let mut passed = 0;
        for Piece { buffer, words } in &self.pieces {
            let (start, end) = (range.start.max(passed), range.end.min(passed + words.len()));
            if start < end {
                let [from, to, bytes] =
                    [words.start + start - passed, at + start - range.start, end - start]
                        .map(|words| words as u64 * WORD);
                encoder.copy_buffer_to_buffer(buffer, from, target, to, bytes);
            }
            passed += words.len();
        }
    }
}
