//! Finding the nearest of 27 cells from estimates, and knowing when the estimates cannot tell.
//!
//! An estimate is a squared distance in f32, from hashes that lack their last step. Along each axis
//! a point's three slabs of cells are taken as its own, the nearer neighbour and the farther one,
//! so that all lanes agree on which cells are unlikely, and a group can often skip one.

use smallvec::SmallVec;

use super::{Nearest, draw, seeded};
use crate::hash::{absorb, scramble, signed_top};
use crate::isa::{BLOCK, Isa, LANES};
use crate::noise::points::{Cell, Groups, Lanes, Points};

/// The indices of the points that need the full search.
pub type Doubtful = SmallVec<[usize; BLOCK]>;

/// A cell's side in the estimates' units, which are a hash's.
const SIDE: f32 = (1_u64 << 32) as f32;

/// Beyond this, feature points are rounded by more than [`with_slack`] allows for.
const MAX_COORDINATE: f64 = (1_u64 << 31) as f64;

const OWN: usize = 0;
const NEAR: usize = 1;
const FAR: usize = 2;

/// The cells that lie in no far slab. They are always visited.
const LIKELY: usize = 8;

/// The slabs of each cell along x, y and z, likeliest first.
const CELLS: [[usize; 3]; 27] = {
    let (mut cells, mut count, mut rank) = ([[0; 3]; 27], 0, 0);
    while count < 27 {
        let mut index = 0;
        while index < 27 {
            let (cell, cost) = ([index % 3, index / 3 % 3, index / 9], [0, 1, 4]);
            if cost[cell[0]] + cost[cell[1]] + cost[cell[2]] == rank {
                cells[count] = cell;
                count += 1;
            }
            index += 1;
        }
        rank += 1;
    }
    cells
};

/// An estimate whose lowest six bits have made way for its cell's slabs. It sorts as an integer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i32);

impl Candidate {
    const NONE: Self = Self(f32::MAX.to_bits() as i32);

    #[inline(always)]
    fn new(estimate: f32, [x, y, z]: [usize; 3]) -> Self {
        Self(estimate.to_bits() as i32 & !63 | (x | y << 2 | z << 4) as i32)
    }

    #[inline(always)]
    fn estimate(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    fn slab(self, axis: usize) -> i32 {
        self.0 >> (2 * axis) & 3
    }
}

/// A cell estimated above this is surely farther than the cell estimated at `estimate`.
///
/// Each component is off by under 1.6e-5 sides, and a candidate drops 2^−17 of its estimate. So
/// in sides an estimate `q` is within `5.6e-5 √q + 8e-6 q ≤ 2.8e-5 + 3.6e-5 q` of the truth, and
/// the slack is more than twice that.
#[inline(always)]
fn with_slack(estimate: f32) -> f32 {
    estimate * (1.0 + 8e-5) + 6e-5 * SIDE * SIDE
}

/// One axis of a group. Its arrays go by [`OWN`], [`NEAR`] and [`FAR`].
#[repr(align(64))]
#[derive(Default)]
struct Slabs {
    /// From the point to the middle of the slab.
    middle: [Lanes<f32>; 3],
    /// The square of the distance to the slab.
    gap: [Lanes<f32>; 3],
    scrambled: [Lanes<u32>; 3],
    own_cell: Lanes<u32>,
    /// The step to the near slab: ±1.
    toward: Lanes<i32>,
}

#[derive(Default)]
struct Group {
    axes: [Slabs; 3],
    /// The least candidates so far, ascending.
    best: [Lanes<Candidate>; 3],
    remote: Lanes<u32>,
}

/// Finds the `WANTED` nearest feature points of each point that it does not list as `doubtful`.
pub fn sift<const WANTED: usize>(
    isa: Isa,
    exact: bool,
    points: &Points,
    count: usize,
    found: &mut Groups<Nearest>,
    doubtful: &mut Doubtful,
) {
    isa.run(
        #[inline(always)]
        || {
            let seeded = seeded(points.sampling.seed);
            let mut groups = Groups::new();
            for index in 0..count {
                groups.push(Group::new(seeded, points, index));
            }
            let groups = groups.as_mut_slice();
            for (rank, &cell) in CELLS.iter().enumerate() {
                // Listing the groups first spares a branch that could not be predicted.
                let (mut listed, mut length) = ([0; BLOCK / LANES], 0);
                for (index, group) in groups.iter().enumerate() {
                    listed[length] = index;
                    length += usize::from(rank < LIKELY || group.may_reach::<WANTED>(cell));
                }
                for &index in &listed[..length] {
                    groups[index].visit::<WANTED>(cell);
                }
            }
            for (index, group) in groups.iter().enumerate() {
                found.push(group.measure::<WANTED>(seeded, &points.group(index)));
                let doubts = group.doubts::<WANTED>(exact);
                if doubts.iter().fold(0, |any, doubt| any | doubt) != 0 {
                    let lanes = (0..LANES).filter(|&lane| doubts[lane] != 0);
                    doubtful.extend(lanes.map(|lane| index * LANES + lane));
                }
            }
        },
    );
}

impl Group {
    #[inline(always)]
    fn new(seeded: u32, points: &Points, index: usize) -> Self {
        let mut group = Self { best: [[Candidate::NONE; LANES]; 3], ..Self::default() };
        for (axis, slabs) in group.axes.iter_mut().enumerate() {
            let mut to_middle = [0.0; LANES];
            for (lane, coordinate) in points.coordinates(index, axis).into_iter().enumerate() {
                let cell = Cell::of(coordinate);
                slabs.own_cell[lane] = cell.index();
                to_middle[lane] = (0.5 - (coordinate - cell.floor)) as f32 * SIDE;
                group.remote[lane] |= if coordinate.abs() < MAX_COORDINATE { 0 } else { 1 };
            }
            for (lane, to_middle) in to_middle.into_iter().enumerate() {
                let toward = if to_middle < 0.0 { 1 } else { -1 };
                slabs.toward[lane] = toward;
                for (slab, step) in [(OWN, 0), (NEAR, toward), (FAR, -toward)] {
                    let middle = to_middle + step as f32 * SIDE;
                    let gap = if slab == OWN { 0.0 } else { middle.abs() - 0.5 * SIDE };
                    slabs.middle[slab][lane] = middle;
                    slabs.gap[slab][lane] = gap * gap;
                    slabs.scrambled[slab][lane] =
                        scramble(slabs.own_cell[lane].wrapping_add_signed(step));
                }
            }
        }
        // The x slabs go one step further, since the seed is all that comes before them.
        for scrambled in group.axes[0].scrambled.as_flattened_mut() {
            *scrambled = absorb(seeded, *scrambled);
        }
        group
    }

    /// Whether the cell could hold one of any lane's nearest feature points.
    #[inline(always)]
    fn may_reach<const WANTED: usize>(&self, cell: [usize; 3]) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| &self.axes[axis].gap[cell[axis]]);
        let mut any = false;
        for lane in 0..LANES {
            any |=
                x[lane] + y[lane] + z[lane] <= with_slack(self.best[WANTED - 1][lane].estimate());
        }
        any
    }

    #[inline(always)]
    fn visit<const WANTED: usize>(&mut self, cell: [usize; 3]) {
        let [x, y, z] = [0, 1, 2].map(|axis| &self.axes[axis].scrambled[cell[axis]]);
        let middle = [0, 1, 2].map(|axis| &self.axes[axis].middle[cell[axis]]);
        for lane in 0..LANES {
            let state = absorb(absorb(x[lane], y[lane]), z[lane]);
            let square = |axis: usize| {
                let from_middle = signed_top(absorb(state, scramble(axis as u32)));
                let delta = middle[axis][lane] + from_middle as f32;
                delta * delta
            };
            let mut candidate = Candidate::new(square(0) + square(1) + square(2), cell);
            // One more than is wanted is kept, to see how close a thing it was.
            for best in &mut self.best[..=WANTED] {
                (best[lane], candidate) = (
                    Candidate(best[lane].0.min(candidate.0)),
                    Candidate(best[lane].0.max(candidate.0)),
                );
            }
        }
    }

    /// Nonzero for the lanes where a cell that was not chosen may be as near as one that was.
    #[inline(always)]
    fn doubts<const WANTED: usize>(&self, exact: bool) -> Lanes<u32> {
        let mut doubts = self.remote;
        for (lane, doubt) in doubts.iter_mut().enumerate() {
            let limit = with_slack(self.best[WANTED - 1][lane].estimate());
            let mut rivalled = self.best[WANTED][lane].estimate() <= limit;
            for slabs in &self.axes {
                let next_shell = slabs.middle[NEAR][lane].abs() + 0.5 * SIDE;
                rivalled |= exact & (next_shell * next_shell <= limit);
            }
            *doubt |= u32::from(rivalled);
        }
        doubts
    }

    /// The true distances to the chosen cells' feature points.
    #[inline(always)]
    fn measure<const WANTED: usize>(&self, seeded: u32, points: &[Lanes<f64>; 3]) -> Nearest {
        let mut nearest = Nearest::default();
        let mut distances = [[0.0; LANES]; WANTED];
        for (chosen, distances) in self.best.iter().zip(&mut distances) {
            let mut steps = [[0; LANES]; 3];
            for lane in 0..LANES {
                let mut state = seeded;
                for (axis, slabs) in self.axes.iter().enumerate() {
                    let (slab, toward) = (chosen[lane].slab(axis), slabs.toward[lane]);
                    let step = ((slab & 1) - (slab >> 1)) * toward;
                    steps[axis][lane] = step;
                    state = absorb(state, scramble(slabs.own_cell[lane].wrapping_add_signed(step)));
                }
                nearest.state[lane] = state;
            }
            for lane in 0..LANES {
                let mut square = -0.0;
                for (axis, points) in points.iter().enumerate() {
                    let floor = points[lane].floor() + f64::from(steps[axis][lane]);
                    let feature = floor + draw(nearest.state[lane], axis);
                    nearest.feature[axis][lane] = feature;
                    square += (feature - points[lane]) * (feature - points[lane]);
                }
                distances[lane] = f64::sqrt(square);
            }
        }
        // The estimates may have put two close distances in the wrong order.
        for lane in 0..LANES {
            let (one, other) = (distances[0][lane], distances[WANTED - 1][lane]);
            nearest.first[lane] = if one < other { one } else { other };
            nearest.second[lane] = if one > other { one } else { other };
        }
        nearest
    }
}
