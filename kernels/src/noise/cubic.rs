//! Value and Perlin noise, which blend the eight corners of a cube.
//!
//! Cells, hashes and the blend are separate passes, so that each fills its vectors with one width.

use super::Noise;
use super::gradient::Gradient;
use super::points::{Cell, Groups, Lanes, Points, Remoteness};
use crate::hash::{absorb, finish, scramble, start, unit};
use crate::isa::{Isa, LANES};

/// What a noise keeps at each corner of the lattice.
pub trait Corners {
    const NOISE: Noise;
    fn encode(hash: u32) -> u32;
    fn value(code: u32, offset: [f64; 3]) -> f64;
    fn finish(blend: f64) -> f64;
}

pub struct Value;

impl Corners for Value {
    const NOISE: Noise = Noise::Value;

    #[inline(always)]
    fn encode(hash: u32) -> u32 {
        hash
    }

    #[inline(always)]
    fn value(hash: u32, _: [f64; 3]) -> f64 {
        unit(hash)
    }

    #[inline(always)]
    fn finish(blend: f64) -> f64 {
        blend
    }
}

pub struct Perlin;

impl Corners for Perlin {
    const NOISE: Noise = Noise::Perlin;

    #[inline(always)]
    fn encode(hash: u32) -> u32 {
        Gradient::pick(hash).0
    }

    #[inline(always)]
    fn value(code: u32, offset: [f64; 3]) -> f64 {
        Gradient(code).dot(offset)
    }

    /// A blend is −0 only if its first corner is, which the full dot product never is: its zero
    /// term is +0. So adding +0 makes up for every zero term that was left out.
    #[inline(always)]
    fn finish(blend: f64) -> f64 {
        2.0 / 6.0_f64.sqrt() * (blend + 0.0)
    }
}

pub fn sample<C: Corners>(isa: Isa, points: &Points, out: &mut [f32]) {
    let remote = match points.plane(1) {
        Some(level) => blend_cubes::<C, true>(isa, points, level, out),
        None => blend_cubes::<C, false>(isa, points, 0, out),
    };
    if remote {
        points.redo_remote(C::NOISE, out);
    }
}

#[repr(align(64))]
#[derive(Default)]
struct Cubes {
    cell: [Lanes<u32>; 3],
    fraction: [Lanes<f64>; 3],
}

/// By corner: 1 for a step along x, 2 along z and 4 along y.
#[repr(align(64))]
#[derive(Default)]
struct Codes([Lanes<u32>; 8]);

/// If `FLAT`, the points lie in the plane y = `level`, and the upper corners have no weight.
/// Returns whether any point was remote.
fn blend_cubes<C: Corners, const FLAT: bool>(
    isa: Isa,
    points: &Points,
    level: u32,
    out: &mut [f32],
) -> bool {
    isa.run(
        #[inline(always)]
        || {
            let out = out.as_chunks_mut().0;
            let (mut cubes, mut codes) = (Groups::new(), Groups::new());
            let mut remoteness = Remoteness::default();
            for group in 0..out.len() {
                cubes.push(locate::<FLAT>(points, group, &mut remoteness));
            }
            for cubes in &cubes {
                codes.push(hash_corners::<C, FLAT>(points.sampling.seed, level, cubes));
            }
            for ((cubes, codes), out) in cubes.iter().zip(&codes).zip(out) {
                *out = blend::<C, FLAT>(cubes, codes);
            }
            remoteness.any()
        },
    )
}

#[inline(always)]
fn locate<const FLAT: bool>(points: &Points, group: usize, remoteness: &mut Remoteness) -> Cubes {
    let (x, z) = (Span::new(points, group, 0, remoteness), Span::new(points, group, 2, remoteness));
    let y = if FLAT { Span::default() } else { Span::new(points, group, 1, remoteness) };
    Cubes { cell: [x.cell, y.cell, z.cell], fraction: [x.fraction, y.fraction, z.fraction] }
}

/// One axis of [`Cubes`].
#[derive(Default)]
struct Span {
    cell: Lanes<u32>,
    fraction: Lanes<f64>,
}

impl Span {
    #[inline(always)]
    fn new(points: &Points, group: usize, axis: usize, remoteness: &mut Remoteness) -> Self {
        let mut span = Self::default();
        for (lane, coordinate) in points.coordinates(group, axis).into_iter().enumerate() {
            let cell = Cell::of(coordinate);
            remoteness.note(lane, cell);
            span.cell[lane] = cell.index();
            span.fraction[lane] = coordinate - cell.floor;
        }
        span
    }
}

#[inline(always)]
fn hash_corners<C: Corners, const FLAT: bool>(seed: u32, level: u32, cubes: &Cubes) -> Codes {
    let seeded = absorb(start(4), scramble(seed));
    let mut codes = Codes::default();
    for lane in 0..LANES {
        let ends = |axis: usize| {
            let cell = if FLAT && axis == 1 { level } else { cubes.cell[axis][lane] };
            [scramble(cell), scramble(cell.wrapping_add(1))]
        };
        let (x, y, z) = (ends(0), ends(1), ends(2));
        let x = [absorb(seeded, x[0]), absorb(seeded, x[1])];
        let corners = if FLAT { 4 } else { 8 };
        // A step at a time for all corners, so that the processor finds work that need not wait.
        let mut states = [0; 8];
        for corner in 0..corners {
            states[corner] = absorb(x[corner & 1], y[corner >> 2]);
        }
        for corner in 0..corners {
            states[corner] = absorb(states[corner], z[corner >> 1 & 1]);
        }
        for corner in 0..corners {
            states[corner] = finish(states[corner]);
        }
        for corner in 0..corners {
            codes.0[corner][lane] = C::encode(states[corner]);
        }
    }
    codes
}

#[inline(always)]
fn blend<C: Corners, const FLAT: bool>(cubes: &Cubes, codes: &Codes) -> Lanes<f32> {
    let mut out = [0.0; LANES];
    for (lane, out) in out.iter_mut().enumerate() {
        let [x, y, z] = [cubes.fraction[0][lane], cubes.fraction[1][lane], cubes.fraction[2][lane]];
        let edge = |b: usize, c: usize| {
            let (y, z) = (if FLAT { 0.0 } else { y - b as f64 }, z - c as f64);
            let low = C::value(codes.0[4 * b + 2 * c][lane], [x, y, z]);
            mix(low, C::value(codes.0[4 * b + 2 * c + 1][lane], [x - 1.0, y, z]), x)
        };
        let (near, far) = if FLAT {
            (edge(0, 0), edge(0, 1))
        } else {
            (mix(edge(0, 0), edge(1, 0), y), mix(edge(0, 1), edge(1, 1), y))
        };
        *out = C::finish(mix(near, far, z)) as f32;
    }
    out
}

#[inline(always)]
fn mix(low: f64, high: f64, t: f64) -> f64 {
    low + (high - low) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}
