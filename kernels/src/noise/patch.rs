//! The gradients of a small box of the lattice, hashed once for all the points that lie in it.

use super::gradient::Gradients;
use super::points::Lanes;
use crate::hash::{absorb, finish, scramble};
use crate::isa::{BLOCK, LANES, one_group_at_a_time};

/// With fewer points than this, finding their box costs more than a patch saves.
const MIN_POINTS: usize = 8 * LANES;

/// A box of at most [`BLOCK`] lattice points, numbered along x, then z, then y.
#[derive(Clone, Copy)]
pub struct Patch {
    low: [u32; 3],
    row: u32,
    layer: u32,
    length: u32,
}

impl Patch {
    /// The box around some groups of cells, unless it has more lattice points than they have lanes.
    /// A `FLAT` one is the single layer at `level`.
    #[inline(always)]
    pub fn around<'a, const FLAT: bool>(
        groups: impl ExactSizeIterator<Item = &'a [Lanes<u32>; 3]> + Clone,
        level: u32,
    ) -> Option<Self> {
        let points = groups.len() * LANES;
        if points < MIN_POINTS {
            return None;
        }
        let (x, z) = (extent(groups.clone(), 0), extent(groups.clone(), 2));
        let y = if FLAT { (level, 1) } else { extent(groups, 1) };
        let layer = x.1.saturating_mul(z.1);
        let length = layer.saturating_mul(y.1);
        (length as usize <= points).then_some(Self {
            low: [x.0, y.0, z.0],
            row: x.1,
            layer,
            length,
        })
    }

    /// The [`Gradients`] of each cell by its number, from the hash state that has taken the seed.
    #[inline(always)]
    pub fn gradients<const FLAT: bool>(self, seeded: u32) -> [u32; BLOCK] {
        let length = (self.length as usize).next_multiple_of(LANES).min(BLOCK);
        // Exact for numbers this small, and there is no vector division.
        let (per_layer, per_row) = (65536_u32.div_ceil(self.layer), 65536_u32.div_ceil(self.row));
        let mut gradients = [0; 2 * BLOCK];
        for (group, gradients) in
            gradients[..length].as_chunks_mut::<LANES>().0.iter_mut().enumerate()
        {
            for (lane, gradient) in gradients.iter_mut().enumerate() {
                let index = (group * LANES + lane) as u32;
                let y = if FLAT { 0 } else { index.wrapping_mul(per_layer) >> 16 };
                let within = index.wrapping_sub(y.wrapping_mul(self.layer));
                let z = within.wrapping_mul(per_row) >> 16;
                let x = within.wrapping_sub(z.wrapping_mul(self.row));
                let take = |state, axis: usize, step| {
                    absorb(state, scramble(self.low[axis].wrapping_add(step)))
                };
                *gradient =
                    Gradients::pick(finish(take(take(take(seeded, 0, x), 1, y), 2, z)), 0).0;
            }
        }
        let mut packed = [0; BLOCK];
        for (group, packed) in packed[..length].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            one_group_at_a_time();
            for corner in 0..if FLAT { 4 } else { 8 } {
                let step = (corner & 1) + (corner >> 1 & 1) * self.row + (corner >> 2) * self.layer;
                let gradients = &gradients[group * LANES + step as usize..][..LANES];
                for lane in 0..LANES {
                    packed[lane] |= gradients[lane] << (4 * corner);
                }
            }
        }
        packed
    }

    /// The numbers of some cells of the box.
    #[inline(always)]
    pub fn number<const FLAT: bool>(self, cells: &[Lanes<u32>; 3]) -> Lanes<u32> {
        let mut numbers = [0; LANES];
        for (lane, number) in numbers.iter_mut().enumerate() {
            let along = |axis: usize, stride: u32| {
                cells[axis][lane].wrapping_sub(self.low[axis]).wrapping_mul(stride)
            };
            let y = if FLAT { 0 } else { along(1, self.layer) };
            *number = along(0, 1).wrapping_add(along(2, self.row)).wrapping_add(y);
        }
        numbers
    }
}

/// The first lattice point of the cells along an axis, and how many they span.
#[inline(always)]
fn extent<'a>(groups: impl Iterator<Item = &'a [Lanes<u32>; 3]>, axis: usize) -> (u32, u32) {
    let (mut lows, mut highs) = ([i32::MAX; LANES], [i32::MIN; LANES]);
    for cells in groups {
        one_group_at_a_time();
        for lane in 0..LANES {
            lows[lane] = lows[lane].min(cells[axis][lane] as i32);
            highs[lane] = highs[lane].max(cells[axis][lane] as i32);
        }
    }
    let (low, high) =
        (lows.into_iter().fold(i32::MAX, i32::min), highs.into_iter().fold(i32::MIN, i32::max));
    (low as u32, high.abs_diff(low).saturating_add(2))
}
