//! Value and Perlin noise, which blend the eight corners of a cube.
//!
//! Cells, hashes and the blend are separate passes, so that each fills its vectors with one width.

use super::Noise;
use super::gradient::Gradients;
use super::patch::Patch;
use super::points::{Groups, Lanes, Points, Remoteness, store};
use crate::hash::{absorb, finish, scramble, start, unit};
use crate::isa::{BLOCK, Isa, LANES, one_group_at_a_time};

/// 2 / √6, as f64 works it out.
pub const PERLIN_SCALE: f64 = 0.8164965809277261;

/// What a noise keeps of a group's corners, which count 1 for a step along x, 2 along z, 4 along y.
pub trait Corners: Default {
    const NOISE: Noise;

    fn set(&mut self, lane: usize, hashes: &[u32]);

    fn value<const FLAT: bool>(&self, lane: usize, corner: usize, offset: [f64; 3]) -> f64;

    fn finish(blend: f64) -> f64;

    #[inline(always)]
    fn blend_group<const FLAT: bool>(&self, cubes: &Cubes, out: &mut Lanes<f32>) {
        store(
            out,
            #[inline(always)]
            |lane| blend::<Self, FLAT>(cubes, self, lane),
        );
    }

    /// Finds every group's corners without hashing each, if that is possible and cheaper.
    #[inline(always)]
    fn share<const FLAT: bool>(_: Lattice, _: &[Cubes], _: &mut Groups<Self>) -> bool {
        false
    }
}

#[repr(align(64))]
#[derive(Default)]
pub struct Value([Lanes<u32>; 8]);

impl Corners for Value {
    const NOISE: Noise = Noise::Value;

    #[inline(always)]
    fn set(&mut self, lane: usize, hashes: &[u32]) {
        for (corner, &hash) in self.0.iter_mut().zip(hashes) {
            corner[lane] = hash;
        }
    }

    #[inline(always)]
    fn value<const FLAT: bool>(&self, lane: usize, corner: usize, _: [f64; 3]) -> f64 {
        unit(self.0[corner][lane])
    }

    #[inline(always)]
    fn finish(blend: f64) -> f64 {
        blend
    }
}

#[repr(align(64))]
#[derive(Default)]
pub struct Perlin(Lanes<u32>);

impl Corners for Perlin {
    const NOISE: Noise = Noise::Perlin;

    #[inline(always)]
    fn set(&mut self, lane: usize, hashes: &[u32]) {
        self.0[lane] = Gradients::of(hashes).0;
    }

    #[inline(always)]
    fn value<const FLAT: bool>(&self, lane: usize, corner: usize, offset: [f64; 3]) -> f64 {
        let gradients = Gradients(self.0[lane]);
        if FLAT { gradients.flat_dot(corner, offset) } else { gradients.dot(corner, offset) }
    }

    /// A blend is −0 only if its first corner is, which the full dot product never is: its zero
    /// term is +0. So adding +0 makes up for every zero term that was left out.
    #[inline(always)]
    fn finish(blend: f64) -> f64 {
        PERLIN_SCALE * (blend + 0.0)
    }

    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    fn blend_group<const FLAT: bool>(&self, cubes: &Cubes, out: &mut Lanes<f32>) {
        super::simd128::perlin::<FLAT>(&cubes.fraction, &self.0, out);
    }

    #[inline(always)]
    fn share<const FLAT: bool>(
        lattice: Lattice,
        cubes: &[Cubes],
        corners: &mut Groups<Self>,
    ) -> bool {
        let cells = cubes.iter().map(|cubes| &cubes.cell);
        let Some(patch) = Patch::around::<FLAT>(cells.clone(), lattice.level) else { return false };
        let gradients = patch.gradients::<FLAT>(lattice.seeded);
        for cells in cells {
            one_group_at_a_time();
            corners.push(Self(patch.number::<FLAT>(cells)));
        }
        for Self(numbers) in corners {
            one_group_at_a_time();
            for number in numbers {
                *number = gradients[*number as usize % BLOCK];
            }
        }
        true
    }
}

/// What a block's hashes have in common.
#[derive(Clone, Copy)]
pub struct Lattice {
    /// The state that has taken the seed.
    pub seeded: u32,
    /// The y cell of a flat block.
    pub level: u32,
}

pub fn sample<C: Corners>(isa: Isa, points: &Points, out: &mut [f32]) {
    let plane = points.plane(1);
    let seeded = absorb(start(4), scramble(points.sampling.seed));
    let remote = match plane {
        Some(level) => blend_cubes::<C, true>(isa, points, Lattice { seeded, level }, out),
        None => blend_cubes::<C, false>(isa, points, Lattice { seeded, level: 0 }, out),
    };
    if remote {
        points.redo_remote(C::NOISE, out);
    }
}

#[repr(align(64))]
#[derive(Default)]
pub struct Cubes {
    cell: [Lanes<u32>; 3],
    fraction: [Lanes<f64>; 3],
}

/// If `FLAT`, the points lie in a plane of the lattice, and the upper corners have no weight.
/// Returns whether any point was remote.
#[allow(unsafe_code)]
fn blend_cubes<C: Corners, const FLAT: bool>(
    isa: Isa,
    points: &Points,
    lattice: Lattice,
    out: &mut [f32],
) -> bool {
    #[cfg(target_arch = "x86_64")]
    if C::NOISE == Noise::Perlin && isa.level() == crate::isa::Level::Avx2 {
        // SAFETY: an `Isa` of this level exists only where its features have been detected.
        return unsafe { super::perlin_avx2::sample::<FLAT>(points, lattice, out) };
    }
    isa.run(
        #[inline(always)]
        || {
            let out = out.as_chunks_mut().0;
            let (mut cubes, mut corners) = (Groups::new(), Groups::new());
            let mut remoteness = Remoteness::default();
            for group in 0..out.len() {
                cubes.push(locate::<FLAT>(points, group, &mut remoteness));
            }
            if !C::share::<FLAT>(lattice, &cubes, &mut corners) {
                for cubes in &cubes {
                    corners.push(hash_corners::<C, FLAT>(lattice, cubes));
                }
            }
            for ((cubes, corners), out) in cubes.iter().zip(&corners).zip(out) {
                corners.blend_group::<FLAT>(cubes, out);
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
pub struct Span {
    pub cell: Lanes<u32>,
    pub fraction: Lanes<f64>,
}

impl Span {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    pub fn new(points: &Points, group: usize, axis: usize, remoteness: &mut Remoteness) -> Self {
        super::simd128::span(points, group, axis, remoteness)
    }

    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    #[inline(always)]
    pub fn new(points: &Points, group: usize, axis: usize, remoteness: &mut Remoteness) -> Self {
        let mut span = Self::default();
        for (lane, coordinate) in points.coordinates(group, axis).into_iter().enumerate() {
            let cell = super::points::Cell::of(coordinate);
            remoteness.note(lane, cell);
            span.cell[lane] = cell.index();
            span.fraction[lane] = coordinate - cell.floor;
        }
        span
    }
}

#[inline(always)]
fn hash_corners<C: Corners, const FLAT: bool>(
    Lattice { seeded, level }: Lattice,
    cubes: &Cubes,
) -> C {
    let mut found = C::default();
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
        found.set(lane, &states[..corners]);
    }
    found
}

#[inline(always)]
fn blend<C: Corners, const FLAT: bool>(cubes: &Cubes, corners: &C, lane: usize) -> f64 {
    let at @ [_, y, z] =
        [cubes.fraction[0][lane], cubes.fraction[1][lane], cubes.fraction[2][lane]];
    let mut near = edge::<C, FLAT>(corners, lane, at, 0);
    let mut far = edge::<C, FLAT>(corners, lane, at, 2);
    if !FLAT {
        near = mix(near, edge::<C, FLAT>(corners, lane, at, 4), y);
        far = mix(far, edge::<C, FLAT>(corners, lane, at, 6), y);
    }
    C::finish(mix(near, far, z))
}

/// The blend along x, from `corner` to the next.
#[inline(always)]
fn edge<C: Corners, const FLAT: bool>(
    corners: &C,
    lane: usize,
    [x, y, z]: [f64; 3],
    corner: usize,
) -> f64 {
    let (y, z) = (y - (corner >> 2) as f64, z - (corner >> 1 & 1) as f64);
    let low = corners.value::<FLAT>(lane, corner, [x, y, z]);
    mix(low, corners.value::<FLAT>(lane, corner + 1, [x - 1.0, y, z]), x)
}

#[inline(always)]
fn mix(low: f64, high: f64, t: f64) -> f64 {
    low + (high - low) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}
