//! Finding the nearest of 27 cells from estimates, and knowing when the estimates cannot tell.
//!
//! An estimate is a squared distance in f32, from hashes that lack their last step. Along each axis
//! a point's three slabs of cells are taken as its own, the nearer neighbour and the farther one,
//! so that all lanes agree on which cells are unlikely, and a group can often skip one.

use arrayvec::ArrayVec;

use super::{Nearest, channel_hash, seeded};
use crate::hash::{absorb, scramble, signed_top, unit};
use crate::isa::{BLOCK, Isa, LANES};
use crate::noise::points::{Cell, Groups, Lanes, Points};

/// The indices of the points that need the full search.
pub type Doubtful = ArrayVec<usize, BLOCK>;

/// A cell's side in the estimates' units, which are a hash's.
const SIDE: f32 = (1_u64 << 32) as f32;

/// Beyond this, feature points are rounded by more than [`with_slack`] allows for.
const MAX_COORDINATE: f64 = (1_u64 << 31) as f64;

/// Groups that go through each step together: enough to overlap, few enough to stay in cache.
const TILE: usize = 4;

/// Along one axis: the point's own slab of cells, the nearer neighbour and the farther one.
const OWN: usize = 0;
const NEAR: usize = 1;
const FAR: usize = 2;

/// A cell's slabs along x, y and z.
type Place = [usize; 3];

/// An estimate whose lowest six bits have made way for its cell's slabs. It sorts as an integer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i32);

impl Candidate {
    const NONE: Self = Self(f32::MAX.to_bits() as i32);

    #[inline(always)]
    fn new(estimate: f32, [x, y, z]: Place) -> Self {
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

/// One axis of a group. Its arrays go by slab.
#[derive(Default)]
struct Slabs {
    /// From the point to the middle of the slab.
    middle: [Lanes<f32>; 3],
    scrambled: [Lanes<u32>; 3],
    own_cell: Lanes<u32>,
    /// The step to the near slab: ±1.
    toward: Lanes<i32>,
}

#[repr(align(64))]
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
            let mut tile: [Group; TILE] = Default::default();
            for first in (0..count).step_by(TILE) {
                let groups = &mut tile[..TILE.min(count - first)];
                for (index, group) in (first..).zip(&mut *groups) {
                    group.locate(seeded, points, index);
                }
                sweep::<WANTED, 4>(
                    groups,
                    [[OWN, OWN, OWN], [OWN, OWN, NEAR], [OWN, NEAR, OWN], [OWN, NEAR, NEAR]],
                );
                sweep::<WANTED, 4>(
                    groups,
                    [[NEAR, OWN, OWN], [NEAR, OWN, NEAR], [NEAR, NEAR, OWN], [NEAR, NEAR, NEAR]],
                );
                sweep::<WANTED, 4>(
                    groups,
                    [[FAR, OWN, OWN], [FAR, OWN, NEAR], [FAR, NEAR, OWN], [FAR, NEAR, NEAR]],
                );
                sweep::<WANTED, 4>(
                    groups,
                    [[OWN, FAR, OWN], [OWN, FAR, NEAR], [NEAR, FAR, OWN], [NEAR, FAR, NEAR]],
                );
                sweep::<WANTED, 4>(
                    groups,
                    [[OWN, OWN, FAR], [OWN, NEAR, FAR], [NEAR, OWN, FAR], [NEAR, NEAR, FAR]],
                );
                sweep::<WANTED, 2>(groups, [[FAR, FAR, OWN], [FAR, FAR, NEAR]]);
                sweep::<WANTED, 2>(groups, [[FAR, OWN, FAR], [FAR, NEAR, FAR]]);
                sweep::<WANTED, 2>(groups, [[OWN, FAR, FAR], [NEAR, FAR, FAR]]);
                sweep::<WANTED, 1>(groups, [[FAR; 3]]);
                for (index, group) in (first..).zip(&*groups) {
                    found.push(group.measure::<WANTED>(seeded, &points.group(index)));
                    let doubts = group.doubts::<WANTED>(exact);
                    if doubts.iter().fold(0, |any, doubt| any | doubt) != 0 {
                        let lanes = (0..LANES).filter(|&lane| doubts[lane] != 0);
                        doubtful.extend(lanes.map(|lane| index * LANES + lane));
                    }
                }
            }
        },
    );
}

/// Has a batch of cells visited by the groups that it could matter to, judging by its first cell,
/// which must be its nearest. A batch in no far slab nearly always matters, and is not tested.
#[inline(always)]
fn sweep<const WANTED: usize, const N: usize>(groups: &mut [Group], batch: [Place; N]) {
    for group in groups {
        if batch[0].iter().all(|&slab| slab != FAR) || group.may_reach::<WANTED>(batch[0]) {
            group.visit::<WANTED, N>(batch);
        }
    }
}

impl Group {
    #[inline(always)]
    fn locate(&mut self, seeded: u32, points: &Points, index: usize) {
        self.best = [[Candidate::NONE; LANES]; 3];
        self.remote = [0; LANES];
        for (axis, slabs) in self.axes.iter_mut().enumerate() {
            let mut to_middle = [0.0; LANES];
            for (lane, coordinate) in points.coordinates(index, axis).into_iter().enumerate() {
                let cell = Cell::of(coordinate);
                slabs.own_cell[lane] = cell.index();
                to_middle[lane] = (0.5 - (coordinate - cell.floor)) as f32 * SIDE;
                self.remote[lane] |= if coordinate.abs() < MAX_COORDINATE { 0 } else { 1 };
            }
            for (lane, to_middle) in to_middle.into_iter().enumerate() {
                let toward = if to_middle < 0.0 { 1 } else { -1 };
                slabs.toward[lane] = toward;
                for (slab, step) in [(OWN, 0), (NEAR, toward), (FAR, -toward)] {
                    slabs.middle[slab][lane] = to_middle + step as f32 * SIDE;
                    slabs.scrambled[slab][lane] =
                        scramble(slabs.own_cell[lane].wrapping_add_signed(step));
                }
            }
        }
        // The x slabs go one step further, since the seed is all that comes before them.
        for scrambled in self.axes[0].scrambled.as_flattened_mut() {
            *scrambled = absorb(seeded, *scrambled);
        }
    }

    /// Whether the cell could hold one of any lane's nearest feature points.
    #[inline(always)]
    fn may_reach<const WANTED: usize>(&self, cell: Place) -> bool {
        let mut any = false;
        for lane in 0..LANES {
            let mut bound = -0.0;
            for (slabs, slab) in self.axes.iter().zip(cell) {
                let gap = slabs.middle[slab][lane].abs() - 0.5 * SIDE;
                bound += if slab == OWN { -0.0 } else { gap * gap };
            }
            any |= bound <= with_slack(self.best[WANTED - 1][lane].estimate());
        }
        any
    }

    /// Takes a step at a time for the whole batch, so that the processor always has work that need
    /// not wait.
    #[inline(always)]
    fn visit<const WANTED: usize, const N: usize>(&mut self, batch: [Place; N]) {
        let [x, y, z] = &self.axes;
        for lane in 0..LANES {
            let mut states = [0; N];
            for cell in 0..N {
                let [a, b, c] = batch[cell];
                let column = absorb(x.scrambled[a][lane], y.scrambled[b][lane]);
                states[cell] = absorb(column, z.scrambled[c][lane]);
            }
            let mut hashes = [states; 3];
            for channel in 0..3 {
                for cell in 0..N {
                    hashes[channel][cell] = absorb(hashes[channel][cell], scramble(channel as u32));
                }
            }
            for channel in 0..3 {
                for cell in 0..N {
                    hashes[channel][cell] = signed_top(hashes[channel][cell]) as u32;
                }
            }
            let mut estimates = [-0.0; N];
            for axis in 0..3 {
                for cell in 0..N {
                    let middle = self.axes[axis].middle[batch[cell][axis]][lane];
                    let delta = middle + hashes[axis][cell] as i32 as f32;
                    estimates[cell] += delta * delta;
                }
            }
            for cell in 0..N {
                let mut candidate = Candidate::new(estimates[cell], batch[cell]).0;
                // One more than is wanted is kept, to see how close a thing it was.
                for rank in 0..WANTED + 1 {
                    let best = &mut self.best[rank][lane].0;
                    (*best, candidate) = (candidate.min(*best), candidate.max(*best));
                }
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
            let (mut steps, mut hashes) = ([[0; LANES]; 3], [[0; LANES]; 3]);
            for lane in 0..LANES {
                let mut state = seeded;
                for (axis, slabs) in self.axes.iter().enumerate() {
                    let (slab, toward) = (chosen[lane].slab(axis), slabs.toward[lane]);
                    let step = ((slab & 1) - (slab >> 1)) * toward;
                    steps[axis][lane] = step;
                    state = absorb(state, scramble(slabs.own_cell[lane].wrapping_add_signed(step)));
                }
                nearest.state[lane] = state;
                for (axis, hashes) in hashes.iter_mut().enumerate() {
                    hashes[lane] = channel_hash(state, axis);
                }
            }
            for lane in 0..LANES {
                let mut square = -0.0;
                for (axis, points) in points.iter().enumerate() {
                    let floor = points[lane].floor() + f64::from(steps[axis][lane]);
                    let feature = floor + unit(hashes[axis][lane]);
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
