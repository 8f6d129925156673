//! Turning planar lanes into whole matrices.

use glam::{Mat4, Vec4};

use super::alloc::Step;
use super::registers::{Register, Registers, first};
use super::sink::Sink;
use crate::isa::{Isa, LANES};

/// Evaluates [`Op::StoreTransform`](super::Op::StoreTransform) for a block of `out.len()` elements.
pub(super) fn store(isa: Isa, registers: &Registers, step: &Step, sink: &Sink, out: &mut [Mat4]) {
    let (words, operands) = (&*registers.words, first::<12>(&step.words));
    let (whole, tail) = out.as_chunks_mut::<LANES>();
    match sink.streams() {
        true => transpose(isa, words, operands, 0, whole, |to, column| sink.stream(to, column)),
        false => transpose(isa, words, operands, 0, whole, assign),
    }
    if !tail.is_empty() {
        let mut padded = [[Mat4::ZERO; LANES]];
        transpose(isa, words, operands, whole.len(), &mut padded, assign);
        tail.copy_from_slice(&padded[0][..tail.len()]);
    }
}

fn assign(target: &mut Vec4, column: Vec4) {
    *target = column;
}

/// The entries are read in place. A copy on the stack can straddle two pages, and such a store
/// among streaming ones makes this four times slower.
#[allow(clippy::needless_range_loop)]
fn transpose(
    isa: Isa,
    words: &[[u32; LANES]],
    operands: [Register; 12],
    first_chunk: usize,
    out: &mut [[Mat4; LANES]],
    put: impl Fn(&mut Vec4, Vec4),
) {
    let out: &mut [[[Vec4; 4]; LANES]] = bytemuck::cast_slice_mut(out);
    isa.run(
        #[inline(always)]
        move || {
            for chunk in 0..out.len() {
                let mut entries = [&[[0.0_f32; 4]; LANES / 4]; 12];
                for k in 0..12 {
                    entries[k] = bytemuck::cast_ref(&words[operands[k].chunk(first_chunk + chunk)]);
                }
                for four in 0..LANES / 4 {
                    // Transposing one column's entries for four elements gives that column of each.
                    let mut columns = [[Vec4::ZERO; 4]; 4];
                    for k in 0..4 {
                        let row = |row: usize| Vec4::from(entries[3 * k + row][four]);
                        let last = if k == 3 { Vec4::ONE } else { Vec4::ZERO };
                        let rows = Mat4::from_cols(row(0), row(1), row(2), last);
                        columns[k] = bytemuck::cast(rows.transpose());
                    }
                    for i in 0..4 {
                        for k in 0..4 {
                            put(&mut out[chunk][4 * four + i][k], columns[k][i]);
                        }
                    }
                }
            }
        },
    );
}
