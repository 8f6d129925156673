//! Lists of the sites near a few others, in canonical order, which those few share.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3Swizzles};

use crate::isa::LANES;
use crate::networks::ranks::RankedCloud;

/// Sites' X and then their Z. Infinities fill the last of a list.
pub(super) type Window = [[f32; LANES]; 2];

/// A box around some sites, and the largest of their radii.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    min: Vec2,
    max: Vec2,
    radius: f32,
}

impl Patch {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY, radius: 0.0 };

    pub fn with(self, site: Vec2, radius: f64) -> Self {
        // So much larger that a distance in f32 cannot round a neighbour out of it.
        let radius = radius as f32 * (1.0 + 16.0 * f32::EPSILON);
        Self { min: self.min.min(site), max: self.max.max(site), radius: self.radius.max(radius) }
    }

    /// Whether one search around all of it lists few sites that are near none of it.
    pub fn is_compact(self) -> bool {
        (self.max - self.min).max_element() <= 6.0 * self.radius
    }

    #[inline(always)]
    fn reaches(self, x: f32, z: f32) -> bool {
        let gap = |at: f32, min: f32, max: f32| larger(larger(min - at, at - max), 0.0);
        let (x, z) = (gap(x, self.min.x, self.max.x), gap(z, self.min.y, self.max.y));
        x * x + z * z < self.radius * self.radius
    }
}

/// The larger of two numbers in one step, whatever it does with NaN.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The sites that a patch reaches.
#[derive(Default)]
pub(super) struct Nearby {
    found: Vec<Vec2>,
    /// Each as its rank and then its place among those found.
    keys: Vec<u64>,
    sorted: Vec<Window>,
    kept: [Vec<f32>; 2],
}

impl Nearby {
    /// Lists them, and returns how many points it compared.
    #[inline(always)]
    pub fn search(&mut self, cloud: &RankedCloud, patch: Patch) -> usize {
        let (search, ranks) = (cloud.index.search(), &*cloud.ranks);
        let [min, max, centre] = [patch.min, patch.max, patch.min + (patch.max - patch.min) * 0.5]
            .map(|at| at.as_dvec2());
        let radius = (max - centre).max(centre - min).length() + f64::from(patch.radius);
        self.keys.clear();
        let centre = DVec3::new(centre.x, 0.0, centre.y);
        let compared = search.within(centre, radius, |slot, _| self.keys.push(slot as u64));
        self.found.resize(self.found.len().max(self.keys.len()), Vec2::ZERO);
        let (keys, found, mut len) = (&mut self.keys[..], &mut self.found[..], 0);
        for index in 0..keys.len() {
            let slot = keys[index] as usize;
            let site = search.position(slot).xz().as_vec2();
            (keys[len], found[len]) = (u64::from(ranks[slot]) << 32 | len as u64, site);
            len += usize::from(patch.reaches(site.x, site.y));
        }
        self.keys.truncate(len);
        self.sort();
        compared
    }

    fn sort(&mut self) {
        self.keys.sort_unstable();
        self.sorted.clear();
        self.sorted.resize(self.keys.len().div_ceil(LANES), [[f32::INFINITY; LANES]; 2]);
        for ([xs, zs], keys) in self.sorted.iter_mut().zip(self.keys.chunks(LANES)) {
            for ((x, z), &key) in xs.iter_mut().zip(zs).zip(keys) {
                (*x, *z) = self.found[key as u32 as usize].into();
            }
        }
    }

    /// Appends those that a part of the patch reaches, and returns where they are.
    #[inline(always)]
    pub fn narrow(&mut self, part: Patch, windows: &mut Vec<Window>) -> Range<usize> {
        let room = (self.sorted.len() + 1) * LANES;
        let [kept_xs, kept_zs] = self.kept.each_mut().map(|kept| {
            kept.resize(room.max(kept.len()), 0.0);
            &mut kept[..room]
        });
        let mut len = 0;
        for [xs, zs] in &self.sorted {
            let mut reached = [0_u32; LANES];
            for lane in 0..LANES {
                reached[lane] = part.reaches(xs[lane], zs[lane]).into();
            }
            // In memory, or the compiler takes the vector apart for each lane.
            let reached = std::hint::black_box(&reached);
            let (to_xs, to_zs) = (&mut kept_xs[len..len + LANES], &mut kept_zs[len..len + LANES]);
            let mut count = 0;
            for (lane, &reached) in reached.iter().enumerate() {
                (to_xs[count % LANES], to_zs[count % LANES]) = (xs[lane], zs[lane]);
                count += reached as usize;
            }
            len += count;
        }
        kept_xs[len..len + LANES].fill(f32::INFINITY);
        kept_zs[len..len + LANES].fill(f32::INFINITY);
        let start = windows.len();
        let kept = kept_xs.as_chunks().0.iter().zip(kept_zs.as_chunks().0);
        windows.extend(kept.take(len.div_ceil(LANES)).map(|(&xs, &zs)| [xs, zs]));
        start..windows.len()
    }
}
