//! Turning planar lanes into whole matrices.

use glam::{Mat4, Vec4};

use super::alloc::Step;
use super::registers::Registers;
use super::sink::Sink;
use crate::isa::{Isa, LANES};

/// Evaluates [`Op::StoreTransform`](super::Op::StoreTransform) for a block of `out.len()` elements.
#[allow(clippy::needless_range_loop)]
pub(super) fn store(isa: Isa, registers: &Registers, step: &Step, sink: &Sink, out: &mut [Mat4]) {
    let (words, operands) = (&*registers.words, &step.words[..12]);
    let (out, _) = bytemuck::cast_slice_mut::<_, Vec4>(out).as_chunks_mut::<4>();
    isa.run(
        #[inline(always)]
        move || {
            for (chunk, out) in out.chunks_mut(LANES).enumerate() {
                let mut entries = [[Vec4::ZERO; LANES / 4]; 12];
                for k in 0..12 {
                    entries[k] = bytemuck::cast(words[operands[k].chunk(chunk)]);
                }
                for (four, out) in out.chunks_mut(4).enumerate().take(LANES / 4) {
                    // Transposing one column's entries for four elements gives that column of each.
                    let mut columns = [[Vec4::ZERO; 4]; 4];
                    for k in 0..4 {
                        let rows = (
                            entries[3 * k][four],
                            entries[3 * k + 1][four],
                            entries[3 * k + 2][four],
                        );
                        let last = if k == 3 { Vec4::ONE } else { Vec4::ZERO };
                        columns[k] = bytemuck::cast(
                            Mat4::from_cols(rows.0, rows.1, rows.2, last).transpose(),
                        );
                    }
                    for i in 0..4 {
                        if let Some(matrix) = out.get_mut(i) {
                            for k in 0..4 {
                                sink.put(&mut matrix[k], columns[k][i]);
                            }
                        }
                    }
                }
            }
        },
    );
}
