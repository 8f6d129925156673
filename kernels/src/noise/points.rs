//! A block's sample points, a group of lanes at a time.

use arrayvec::ArrayVec;

use super::{Axis, Noise, Sampling, reference};
use crate::isa::{BLOCK, LANES};

/// A value for each lane of a group.
pub type Lanes<T> = [T; LANES];

/// What one pass over a block leaves for the next. Unlike an array's, its spare room costs nothing.
pub type Groups<T> = ArrayVec<T, { BLOCK / LANES }>;

/// Rounds a group's results. They are made apart from `out`, which then cannot alias their inputs.
#[inline(always)]
pub fn store(out: &mut Lanes<f32>, value: impl Fn(usize) -> f64) {
    let mut values = [0.0; LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    for (out, value) in out.iter_mut().zip(values) {
        *out = value as f32;
    }
}

/// Positions, and the sampling that takes them to the lattice.
pub struct Points<'a> {
    /// An axis of one group stands for all groups.
    axes: [&'a [Lanes<f64>]; 3],
    pub sampling: Sampling,
}

impl Points<'_> {
    /// Calls `kernel` with the points of a block of `length`, unless there are none.
    pub fn with(
        position: [Axis; 3],
        sampling: &Sampling,
        length: usize,
        kernel: impl FnOnce(&Points),
    ) {
        debug_assert!(length.is_multiple_of(LANES) && length <= BLOCK);
        if length == 0 {
            return;
        }
        let repeated = position.map(|axis| [axis.at(0); LANES]);
        let axes = std::array::from_fn(|axis| match position[axis] {
            Axis::Uniform(_) => &repeated[axis..=axis],
            Axis::Varying(positions) => positions[..length].as_chunks().0,
        });
        kernel(&Points { axes, sampling: *sampling });
    }

    /// A group's positions along one axis of the world.
    #[inline(always)]
    pub fn positions(&self, group: usize, axis: usize) -> &Lanes<f64> {
        self.axes[axis].get(group).unwrap_or(&self.axes[axis][0])
    }

    fn position(&self, index: usize) -> [f64; 3] {
        std::array::from_fn(|axis| self.positions(index / LANES, axis)[index % LANES])
    }

    /// A group's coordinates along one axis of the lattice.
    #[inline(always)]
    pub fn coordinates(&self, group: usize, axis: usize) -> Lanes<f64> {
        let positions = self.positions(group, axis);
        let (frequency, offset) = (self.sampling.frequency, self.sampling.offset[axis]);
        let mut coordinates = [0.0; LANES];
        for lane in 0..LANES {
            coordinates[lane] = positions[lane] * frequency + offset;
        }
        coordinates
    }

    /// A group's coordinates along all three.
    #[inline(always)]
    pub fn group(&self, group: usize) -> [Lanes<f64>; 3] {
        [self.coordinates(group, 0), self.coordinates(group, 1), self.coordinates(group, 2)]
    }

    /// One point, in the lattice's space.
    #[inline(always)]
    pub fn at(&self, index: usize) -> [f64; 3] {
        self.sampling.to_lattice(self.position(index))
    }

    /// The cell along `axis`, if every point is known to lie on its lower face.
    pub fn plane(&self, axis: usize) -> Option<u32> {
        let [positions] = self.axes[axis] else { return None };
        let coordinate = positions[0] * self.sampling.frequency + self.sampling.offset[axis];
        let level = positions.iter().fold(true, |level, &other| level & (other == positions[0]));
        (level && coordinate == f64::from(coordinate as i32)).then_some(coordinate as i32 as u32)
    }

    /// Works out afresh the points whose cells [`Cell`] may not have reached.
    #[cold]
    pub fn redo_remote(&self, noise: Noise, out: &mut [f32]) {
        for (index, out) in out.iter_mut().enumerate() {
            // An eighth of the reach leaves room for simplex noise's skew.
            if !self.at(index).iter().all(|coordinate| coordinate.abs() < REACH / 8.0) {
                let position = self.position(index);
                *out = reference::sample(noise, position, &self.sampling);
            }
        }
    }
}

const REACH: f64 = (1_u64 << 51) as f64;

/// The cell that holds a coordinate, along one axis.
#[derive(Clone, Copy)]
pub struct Cell {
    pub floor: f64,
    /// Within 2^51 of zero, the floor is in the low bits of this sum and the exponent is fixed.
    biased: u64,
}

impl Cell {
    pub const BIAS: f64 = 3.0 * REACH;

    #[inline(always)]
    pub fn of(coordinate: f64) -> Self {
        let floor = coordinate.floor();
        Self { floor, biased: (floor + Self::BIAS).to_bits() }
    }

    /// The floor modulo 2^32, as hashes take it, unless the cell is remote.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.biased as u32
    }
}

/// Notes whether any cell was too far out for [`Cell::index`], or not finite.
#[derive(Default)]
pub struct Remoteness(Lanes<u64>);

impl Remoteness {
    #[inline(always)]
    pub fn note(&mut self, lane: usize, cell: Cell) {
        self.note_bits(lane, cell.biased ^ Cell::BIAS.to_bits());
    }

    /// Notes the bits in which a biased floor differs from the bias.
    #[inline(always)]
    pub fn note_bits(&mut self, lane: usize, bits: u64) {
        self.0[lane] |= bits;
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0.iter().fold(0, |all, bits| all | bits) >> 52 != 0
    }
}
