//! Simplex noise, which sums the four corners of a tetrahedron.

use super::Noise;
use super::gradient::Gradients;
use super::points::{Cell, Groups, Lanes, Points, Remoteness, store};
use crate::hash::{absorb, finish, scramble, start};
use crate::isa::{Isa, LANES};

const SKEW: f64 = 1.0 / 3.0;
const UNSKEW: f64 = 1.0 / 6.0;

#[repr(align(64))]
#[derive(Default)]
struct Simplices {
    cell: [Lanes<u32>; 3],
    /// From the first corner to the point.
    offset: [Lanes<f64>; 3],
    /// The [`Order`] of the offset's components, a bit for each comparison.
    order: Lanes<u32>,
}

/// Whether x ≥ y, y ≥ z and x ≥ z, which picks one of a skewed cube's six tetrahedra.
#[derive(Clone, Copy)]
struct Order([bool; 3]);

impl Order {
    #[inline(always)]
    fn of([x, y, z]: [f64; 3]) -> Self {
        Self([x >= y, y >= z, x >= z])
    }

    #[inline(always)]
    fn pack(self) -> u32 {
        u32::from(self.0[0]) | u32::from(self.0[1]) << 1 | u32::from(self.0[2]) << 2
    }

    #[inline(always)]
    fn unpack(bits: u32) -> Self {
        Self([bits & 1 != 0, bits & 2 != 0, bits & 4 != 0])
    }

    /// The axes along which each corner has stepped: none, the greatest, all but the least, all.
    #[inline(always)]
    fn steps(self) -> [[bool; 3]; 4] {
        let [xy, yz, xz] = self.0;
        [[false; 3], [xy & xz, !xy & yz, !(xz | yz)], [xy | xz, !xy | yz, !(xz & yz)], [true; 3]]
    }
}

pub fn sample(isa: Isa, points: &Points, out: &mut [f32]) {
    let remote = isa.run(
        #[inline(always)]
        || {
            let out = out.as_chunks_mut().0;
            let (mut simplices, mut gradients) = (Groups::new(), Groups::new());
            let mut remoteness = Remoteness::default();
            for group in 0..out.len() {
                simplices.push(locate(points, group, &mut remoteness));
            }
            for simplices in &simplices {
                gradients.push(hash_corners(points.sampling.seed, simplices));
            }
            for ((simplices, gradients), out) in simplices.iter().zip(&gradients).zip(out) {
                store(
                    out,
                    #[inline(always)]
                    |lane| sum_corners(simplices, gradients[lane], lane),
                );
            }
            remoteness.any()
        },
    );
    if remote {
        points.redo_remote(Noise::Simplex, out);
    }
}

#[inline(always)]
fn locate(points: &Points, group: usize, remoteness: &mut Remoteness) -> Simplices {
    let [x, y, z] = points.group(group);
    let mut simplices = Simplices::default();
    for lane in 0..LANES {
        let point = [x[lane], y[lane], z[lane]];
        let skew = (point[0] + point[1] + point[2]) * SKEW;
        let cell =
            [Cell::of(point[0] + skew), Cell::of(point[1] + skew), Cell::of(point[2] + skew)];
        let unskew = (cell[0].floor + cell[1].floor + cell[2].floor) * UNSKEW;
        let mut offset = [0.0; 3];
        for axis in 0..3 {
            remoteness.note(lane, cell[axis]);
            offset[axis] = point[axis] - (cell[axis].floor - unskew);
            simplices.cell[axis][lane] = cell[axis].index();
            simplices.offset[axis][lane] = offset[axis];
        }
        simplices.order[lane] = Order::of(offset).pack();
    }
    simplices
}

#[inline(always)]
fn hash_corners(seed: u32, simplices: &Simplices) -> Lanes<Gradients> {
    let seeded = absorb(start(4), scramble(seed));
    let mut gradients = [Gradients::default(); LANES];
    for lane in 0..LANES {
        let ends = |axis: usize| {
            let cell = simplices.cell[axis][lane];
            [scramble(cell), scramble(cell.wrapping_add(1))]
        };
        let (x, y, z) = (ends(0), ends(1), ends(2));
        let x = [absorb(seeded, x[0]), absorb(seeded, x[1])];
        let end = |[low, high]: [u32; 2], stepped| if stepped { high } else { low };
        let steps = Order::unpack(simplices.order[lane]).steps();
        // A step at a time for all corners, so that the processor finds work that need not wait.
        let mut states = [0; 4];
        for corner in 0..4 {
            states[corner] = absorb(end(x, steps[corner][0]), end(y, steps[corner][1]));
        }
        for corner in 0..4 {
            states[corner] = absorb(states[corner], end(z, steps[corner][2]));
        }
        for corner in 0..4 {
            states[corner] = finish(states[corner]);
        }
        gradients[lane] = Gradients::of(&states);
    }
    gradients
}

#[inline(always)]
fn sum_corners(simplices: &Simplices, gradients: Gradients, lane: usize) -> f64 {
    let [x, y, z] = &simplices.offset;
    let offset = [x[lane], y[lane], z[lane]];
    let steps = Order::of(offset).steps();
    // Starting from +0 keeps the sum from being −0, which it never is with the zero terms in.
    let mut sum = 0.0 + contribution(gradients, 0, offset);
    for corner in 1..4 {
        let along = |axis: usize| {
            let stepped = if steps[corner][axis] { offset[axis] - 1.0 } else { offset[axis] };
            stepped + corner as f64 * UNSKEW
        };
        sum += contribution(gradients, corner, [along(0), along(1), along(2)]);
    }
    72.0 * sum
}

#[inline(always)]
fn contribution(gradients: Gradients, corner: usize, offset @ [x, y, z]: [f64; 3]) -> f64 {
    let reach = 0.5 - x * x - y * y - z * z;
    let reach = if reach > 0.0 { reach } else { 0.0 };
    (reach * reach) * (reach * reach) * gradients.dot(corner, offset)
}
