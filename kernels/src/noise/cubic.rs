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

const NO_AXIS: usize = 3;

pub fn sample<C: Corners>(isa: Isa, points: &Points, out: &mut [f32]) {
    let remote = if points.is_flat(1) {
        blend_cubes::<C, 1>(isa, points, out)
    } else {
        blend_cubes::<C, NO_AXIS>(isa, points, out)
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

/// By x, y and z step.
#[repr(align(64))]
#[derive(Default)]
struct Codes([[[Lanes<u32>; 2]; 2]; 2]);

/// Along the axis `FLAT` every weight is zero, so the four far corners are left out.
/// Returns whether any point was remote.
fn blend_cubes<C: Corners, const FLAT: usize>(isa: Isa, points: &Points, out: &mut [f32]) -> bool {
    isa.run(
        #[inline(always)]
        || {
            let out = out.as_chunks_mut().0;
            let (mut cubes, mut codes) = (Groups::new(), Groups::new());
            let mut remoteness = Remoteness::default();
            for group in 0..out.len() {
                cubes.push(locate(points, group, &mut remoteness));
            }
            for cubes in &cubes {
                codes.push(hash_corners::<C, FLAT>(points.sampling.seed, cubes));
            }
            for ((cubes, codes), out) in cubes.iter().zip(&codes).zip(out) {
                blend::<C, FLAT>(cubes, codes, out);
            }
            remoteness.any()
        },
    )
}

#[inline(always)]
fn locate(points: &Points, group: usize, remoteness: &mut Remoteness) -> Cubes {
    let mut cubes = Cubes::default();
    for axis in 0..3 {
        let coordinates = points.coordinates(group, axis);
        for (lane, &coordinate) in coordinates.iter().enumerate() {
            let cell = Cell::of(coordinate);
            remoteness.note(lane, cell);
            cubes.cell[axis][lane] = cell.index();
            cubes.fraction[axis][lane] = coordinate - cell.floor;
        }
    }
    cubes
}

#[inline(always)]
fn hash_corners<C: Corners, const FLAT: usize>(seed: u32, cubes: &Cubes) -> Codes {
    let seeded = absorb(start(4), scramble(seed));
    let mut codes = Codes::default();
    for lane in 0..LANES {
        let take = |state, axis: usize, step: usize| {
            absorb(state, scramble(cubes.cell[axis][lane].wrapping_add(step as u32)))
        };
        for x in 0..2 {
            for y in 0..if FLAT == 1 { 1 } else { 2 } {
                for z in 0..2 {
                    let state = take(take(take(seeded, 0, x), 1, y), 2, z);
                    codes.0[x][y][z][lane] = C::encode(finish(state));
                }
            }
        }
    }
    codes
}

#[inline(always)]
fn blend<C: Corners, const FLAT: usize>(cubes: &Cubes, codes: &Codes, out: &mut Lanes<f32>) {
    for (lane, out) in out.iter_mut().enumerate() {
        let [x, y, z] = [cubes.fraction[0][lane], cubes.fraction[1][lane], cubes.fraction[2][lane]];
        let edge = |b: usize, c: usize| {
            let (y, z) = (y - b as f64, z - c as f64);
            let low = C::value(codes.0[0][b][c][lane], [x, y, z]);
            mix(low, C::value(codes.0[1][b][c][lane], [x - 1.0, y, z]), x)
        };
        let (near, far) = if FLAT == 1 {
            (edge(0, 0), edge(0, 1))
        } else {
            (mix(edge(0, 0), edge(1, 0), y), mix(edge(0, 1), edge(1, 1), y))
        };
        *out = C::finish(mix(near, far, z)) as f32;
    }
}

#[inline(always)]
fn mix(low: f64, high: f64, t: f64) -> f64 {
    low + (high - low) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}
