//! Turning planar lanes into whole matrices.

use glam::{Mat4, Vec4};

use super::alloc::Step;
use super::registers::Registers;
use crate::isa::{Isa, LANES};

/// Evaluates [`Op::StoreTransform`](super::Op::StoreTransform) for a block of `out.len()` elements.
#[allow(clippy::needless_range_loop)]
pub(super) fn store(isa: Isa, registers: &Registers, step: &Step, out: &mut [Mat4]) {
    let (words, operands) = (&*registers.words, &step.words[..12]);
    isa.run(
        #[inline(always)]
        move || {
            for (chunk, out) in out.chunks_mut(LANES).enumerate() {
                let mut entries = [[Vec4::ZERO; LANES / 4]; 12];
                for k in 0..12 {
                    entries[k] = bytemuck::cast(words[operands[k].chunk(chunk)]);
                }
                for (four, out) in out.chunks_mut(4).enumerate() {
                    // Transposing one column's entries for four elements gives that column of each.
                    let [x, y, z, w] = [(0, 0.0), (3, 0.0), (6, 0.0), (9, 1.0)].map(
                        #[inline(always)]
                        |(k, last)| {
                            let rows =
                                (entries[k][four], entries[k + 1][four], entries[k + 2][four]);
                            Mat4::from_cols(rows.0, rows.1, rows.2, Vec4::splat(last)).transpose()
                        },
                    );
                    for i in 0..4 {
                        if let Some(matrix) = out.get_mut(i) {
                            *matrix = Mat4::from_cols(x.col(i), y.col(i), z.col(i), w.col(i));
                        }
                    }
                }
            }
        },
    );
}
