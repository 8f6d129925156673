//! Three-dimensional noise over blocks of points.
//!
//! [`sample`] gives one octave, rounded to f32. Callers build fBm and normalising from it.
//!
//! The kernels make several passes over a block, a group of lanes at a time. Each pass is plain
//! loops over one width of number, which the compiler vectorises for every instruction set.

// A lane or a corner indexes many arrays at once, and plain indexed loops vectorise most surely.
#![allow(clippy::needless_range_loop)]

mod cubic;
mod gradient;
mod patch;
#[cfg(target_arch = "x86_64")]
mod perlin_avx2;
mod points;
#[doc(hidden)]
pub mod reference;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;
mod simplex;
#[cfg(test)]
mod tests;
mod worley;

use self::points::Points;
use crate::isa::Isa;

/// One axis of a block's positions.
#[derive(Clone, Copy, Debug)]
pub enum Axis<'a> {
    /// The same coordinate for every point.
    Uniform(f64),
    /// A coordinate for each point.
    Varying(&'a [f64]),
}

impl Axis<'_> {
    fn at(self, index: usize) -> f64 {
        match self {
            Axis::Uniform(coordinate) => coordinate,
            Axis::Varying(coordinates) => coordinates[index],
        }
    }
}

/// Which lattice is sampled, and where: at `position × frequency + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// Lattice cells per unit of position.
    pub frequency: f64,
    /// Added after the frequency is applied.
    pub offset: [f64; 3],
    /// The lattice seed: the hash of [`Noise::salt`] and the noise's own seed.
    pub seed: u32,
}

impl Sampling {
    #[inline(always)]
    fn to_lattice(self, position: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|axis| position[axis] * self.frequency + self.offset[axis])
    }
}

/// What Worley noise reports about the feature points around a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorleyOutput {
    /// The distance to the nearest.
    F1,
    /// The distance to the second nearest.
    F2,
    /// The second distance less the first.
    Gap,
    /// A random number that belongs to the nearest.
    Cell,
}

/// A kind of noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noise {
    /// Random values at the corners of cubes, blended.
    Value,
    /// Random gradients at the corners of cubes, blended.
    Perlin,
    /// Random gradients at the corners of tetrahedra, summed.
    Simplex,
    /// Distances to feature points, one in each cube.
    Worley {
        /// What to report.
        output: WorleyOutput,
        /// Whether to search past the 27 nearest cells when they may not hold the answer.
        exact: bool,
    },
}

impl Noise {
    /// Hashed with a noise's seed, so that different kinds with one seed are unrelated.
    pub fn salt(self) -> u32 {
        u32::from_be_bytes(match self {
            Noise::Value => *b"valu",
            Noise::Perlin => *b"perl",
            Noise::Simplex => *b"simp",
            Noise::Worley { .. } => *b"worl",
        })
    }

    /// The raw values that normalising maps to 0 and 1.
    pub fn range(self) -> [f64; 2] {
        match self {
            Noise::Perlin | Noise::Simplex => [-1.0, 1.0],
            Noise::Value | Noise::Worley { output: WorleyOutput::Cell, .. } => [0.0, 1.0],
            Noise::Worley { output: WorleyOutput::F1, .. } => [0.0, 3.0_f64.sqrt()],
            Noise::Worley { .. } => [0.0, 6.0_f64.sqrt()],
        }
    }
}

/// Writes the raw noise at each position.
///
/// `out` holds a multiple of [`LANES`](crate::isa::LANES) elements, at most
/// [`BLOCK`](crate::isa::BLOCK), and each varying axis holds as many.
pub fn sample(isa: Isa, noise: Noise, position: [Axis; 3], sampling: &Sampling, out: &mut [f32]) {
    Points::with(position, sampling, out.len(), |points| match noise {
        Noise::Value => cubic::sample::<cubic::Value>(isa, points, out),
        Noise::Perlin => cubic::sample::<cubic::Perlin>(isa, points, out),
        Noise::Simplex => simplex::sample(isa, points, out),
        Noise::Worley { output, exact } => worley::sample(isa, output, exact, points, out),
    });
}

/// Writes the nearest Worley feature point to each position, in the positions' own space.
///
/// The lengths are as for [`sample`].
pub fn worley_feature(
    isa: Isa,
    exact: bool,
    position: [Axis; 3],
    sampling: &Sampling,
    out: [&mut [f32]; 3],
) {
    Points::with(position, sampling, out[0].len(), |points| {
        worley::feature(isa, exact, points, out)
    });
}
