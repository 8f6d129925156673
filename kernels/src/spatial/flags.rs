//! Sets of slots.

use super::sieve::set_bits;
use crate::memory::Buffer;
use crate::{Exec, Result};

/// One bit for each place, read and set a window at a time.
pub(super) struct Flags(Vec<u32>);

impl Flags {
    pub fn new(exec: &Exec, len: usize) -> Result<Self> {
        exec.admit_bytes(len as f64 / 8.0)?;
        Ok(Self(vec![0; len / 32 + 2]))
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> bool {
        self.0[place / 32] >> (place % 32) & 1 != 0
    }

    /// The bits from `start` on.
    #[inline(always)]
    pub fn window(&self, start: usize) -> u32 {
        let words = &self.0[start / 32..][..2];
        ((u64::from(words[1]) << 32 | u64::from(words[0])) >> (start % 32)) as u32
    }

    /// Sets the given bits from `start` on.
    #[inline(always)]
    pub fn set(&mut self, start: usize, bits: u32) {
        let (words, bits) = (&mut self.0[start / 32..][..2], u64::from(bits) << (start % 32));
        words[0] |= bits as u32;
        words[1] |= (bits >> 32) as u32;
    }

    #[inline(always)]
    pub fn insert(&mut self, place: usize) {
        self.0[place / 32] |= 1 << (place % 32);
    }

    /// The places below `len` that are not set, ascending.
    pub fn unset_below(&self, len: usize) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate();
        let unset =
            words.flat_map(|(index, word)| set_bits(!word).map(move |bit| index * 32 + bit));
        unset.take_while(move |&place| place < len)
    }

    /// The places that are set, ascending.
    pub fn list(&self, exec: &Exec) -> Result<Buffer<u32>> {
        let mut places = exec.buffer(self.0.iter().map(|word| word.count_ones() as usize).sum())?;
        let (slots, mut count) = (&mut *places, 0);
        for (index, &word) in self.0.iter().enumerate() {
            for bit in set_bits(word) {
                slots[count] = (index * 32 + bit) as u32;
                count += 1;
            }
        }
        Ok(places)
    }
}
