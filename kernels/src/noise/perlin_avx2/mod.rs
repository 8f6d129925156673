//! Perlin noise on AVX2, which lacks the masks that make choosing a gradient's terms cheap.
//!
//! Here the dot product is taken in full. One load from a table gives a component of four lanes'
//! gradients, and leaves the vector units to the arithmetic. `hashes` and `rows` find the table's
//! rows, and `blend` uses them.

mod blend;
mod hashes;
mod rows;

use self::hashes::PartialHashes;
use self::rows::Rows;
use super::cubic::{Lattice, Span};
use super::points::{Points, Remoteness};
use crate::isa::{LANES, one_group_at_a_time};

/// Groups that go through each pass together, so that a pass never waits for the one before.
const BATCH: usize = 2;

#[repr(C, align(64))]
#[derive(Default)]
struct Group {
    spans: [Span; 3],
    partial: [PartialHashes; 2],
    rows: Rows,
}

/// If `FLAT`, the points lie in a plane of the lattice. Returns whether any point was remote.
#[target_feature(enable = "avx2,fma")]
pub fn sample<const FLAT: bool>(points: &Points, lattice: Lattice, out: &mut [f32]) -> bool {
    let (mut groups, mut remoteness) = (<[Group; BATCH]>::default(), Remoteness::default());
    for (batch, out) in out.as_chunks_mut::<LANES>().0.chunks_mut(BATCH).enumerate() {
        let groups = &mut groups[..out.len()];
        for axis in (0..3).filter(|&axis| !FLAT || axis != 1) {
            for (group, Group { spans, .. }) in (batch * BATCH..).zip(&mut *groups) {
                one_group_at_a_time();
                spans[axis] = Span::new(points, group, axis, &mut remoteness);
            }
        }
        for Group { spans, partial, .. } in &mut *groups {
            for (eight, partial) in partial.iter_mut().enumerate() {
                let cells = |axis: usize| spans[axis].cell.as_chunks().0[eight];
                partial.find::<FLAT>(lattice, [cells(0), cells(1), cells(2)]);
            }
        }
        for Group { partial, rows, .. } in &mut *groups {
            rows.find::<FLAT>(partial);
        }
        for (group, out) in groups.iter().zip(out) {
            *out = blend::cubes::<FLAT>(group);
        }
    }
    remoteness.any()
}
