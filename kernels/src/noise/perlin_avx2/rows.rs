//! From hashes to the components of their gradients.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::hashes::PartialHashes;

type Row = [f64; 4];

#[repr(align(32))]
struct Table([Row; 81]);

/// Every way for four lanes to be 0, 1 or −1. A row's number has a digit in base 3 for each.
static TABLE: Table = {
    let (mut table, mut entry) = ([[0.0; 4]; 81], 0);
    while entry < 4 * table.len() {
        let (row, lane) = (entry / 4, entry % 4);
        table[row][lane] = [0.0, 1.0, -1.0][row / 3_usize.pow(lane as u32) % 3];
        entry += 1;
    }
    Table(table)
};

/// For each axis, the digit of that component of the gradient in each of the [`sixteenths`].
const DIGITS: [[u8; 16]; 3] = {
    let (mut digits, mut sixteenth) = ([[0; 16]; 3], 0);
    while sixteenth < 16 {
        let gradient = sixteenth - (sixteenth + 1) / 4;
        let (first, second) = [(0, 1), (0, 2), (1, 2)][gradient / 4];
        digits[first][sixteenth] = 1 + (gradient as u8 & 1);
        digits[second][sixteenth] = 1 + (gradient as u8 >> 1 & 1);
        sixteenth += 1;
    }
    digits
};

/// Where a group's rows start in the [`TABLE`], in bytes: by layer of corners, axis, four lanes,
/// and corner of the layer.
#[derive(Default)]
pub struct Rows([[[[u32; 4]; 4]; 3]; 2]);

impl Rows {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn find<const FLAT: bool>(&mut self, partial: &[PartialHashes; 2]) {
        for eight in 0..2 {
            let hashes = partial[eight].finish();
            for layer in 0..if FLAT { 1 } else { 2 } {
                let [a, b, c, d] = hashes.as_chunks().0[layer];
                let gradients = _mm256_packus_epi16(sixteenths(a, b), sixteenths(c, d));
                for axis in (0..3).filter(|&axis| !FLAT || axis != 1) {
                    let digits = _mm256_shuffle_epi8(cast([DIGITS[axis]; 2]), gradients);
                    let halves = _mm256_maddubs_epi16(digits, cast([[1_u8, 3, 9, 27]; 8]));
                    let starts = _mm256_madd_epi16(halves, cast([size_of::<Row>() as u16; 16]));
                    self.0[layer][axis].as_chunks_mut::<2>().0[eight] = cast(starts);
                }
            }
        }
    }

    /// One component of a corner's gradient, for the lanes from `4 * four` on.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn component(&self, corner: usize, axis: usize, four: usize) -> __m256d {
        let start = self.0[corner / 4][axis][four][corner % 4] as usize;
        // SAFETY: a start is zero or comes from `find`, which multiplies the size of a row by a
        // number of four digits in base 3. The table has a row for every such number.
        cast(unsafe { *TABLE.0.as_ptr().byte_add(start) })
    }
}

/// For two corners' hashes, which sixteenth the fraction of `hash / 12` is in. Its error can reach
/// the next sixteenth only where no other twelfth falls.
#[inline]
#[target_feature(enable = "avx2")]
fn sixteenths(first: __m256i, second: __m256i) -> __m256i {
    // Every power of 256 is 4 modulo 12. The sums are small enough for a twelfth in 16 bits.
    let fold = |hashes| _mm256_maddubs_epi16(hashes, cast([[1_u8, 4, 4, 4]; 8]));
    let sums = _mm256_hadd_epi16(fold(first), fold(second));
    _mm256_srli_epi16(_mm256_mullo_epi16(sums, _mm256_set1_epi16(5462)), 12)
}
