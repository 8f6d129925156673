//! What the camera and the sun see.
//!
//! Each sample is one word with the depth on top, and drawing keeps the least. So any number of
//! threads may draw at once, and the picture does not depend on the order of drawing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles, vec2, vec3a};
use smallvec::SmallVec;

use super::projections::Projections;
use super::raster;
use crate::{Error, ErrorKind, Result};

/// The nearness of the nearest thing that can be drawn is 1, and there are this many steps to it.
const DEPTH_STEPS: f32 = 16_777_214.0;

pub(super) struct Framebuffer {
    pub projections: Projections,
    /// 24 bits of depth, 16 of normal and 24 of colour.
    samples: Vec<AtomicU64>,
    /// The bits of the depth from the sun.
    shadows: Vec<AtomicU32>,
}

/// The colour and normal of a sample, packed.
#[derive(Clone, Copy)]
pub(super) struct Surface(u64);

/// A triangle's corner, in unit space.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub place: Vec3A,
    pub normal: Vec3A,
    pub color: Vec3A,
}

impl Framebuffer {
    pub fn new(projections: Projections) -> Result<Self> {
        let samples = filled(projections.camera.size, || AtomicU64::new(u64::MAX))?;
        let shadows = filled(projections.sun.size, || AtomicU32::new(f32::INFINITY.to_bits()))?;
        Ok(Self { projections, samples, shadows })
    }

    /// A triangle whose normal and colour vary between its corners.
    pub fn smooth(&self, [a, b, c]: [Corner; 3]) {
        let normals = Mat3A::from_cols(a.normal, b.normal, c.normal);
        let colors = Mat3A::from_cols(a.color, b.color, c.color);
        let surface = |weights| Surface::new(normals * weights, colors * weights);
        self.triangle([a.place, b.place, c.place], surface);
    }

    /// A triangle as the camera sees it. `surface` is given the weights of the corners.
    #[inline]
    pub fn triangle(&self, places: [Vec3A; 3], surface: impl Fn(Vec3A) -> Surface) {
        let depths = Vec3A::from_array(places.map(|place| self.projections.camera.depth(place)));
        if depths.min_element() >= 1.0 {
            self.in_front(places, surface);
        } else if depths.max_element() > 1.0 {
            self.clipped(places, depths, &surface);
        }
    }

    #[inline]
    fn in_front(&self, places: [Vec3A; 3], surface: impl Fn(Vec3A) -> Surface) {
        let seen = places.map(|place| self.projections.camera.project(place));
        let nearness = vec3a(seen[0].z, seen[1].z, seen[2].z);
        raster::triangle(self.projections.camera.size, seen, |sample, weights| {
            let here = weights.dot(nearness);
            self.write_sample(sample, here, || surface(weights * nearness / here));
        });
    }

    /// The part of a triangle that is far enough in front of the eye.
    fn clipped(&self, [a, b, c]: [Vec3A; 3], depths: Vec3A, surface: &dyn Fn(Vec3A) -> Surface) {
        let mut outline = SmallVec::<[Vec3A; 4]>::new();
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            outline.extend((depths[from] >= 1.0).then_some(Vec3A::AXES[from]));
            if (depths[from] >= 1.0) != (depths[to] >= 1.0) {
                let share = (1.0 - depths[from]) / (depths[to] - depths[from]);
                outline.push(Vec3A::AXES[from].lerp(Vec3A::AXES[to], share));
            }
        }
        for last in 2..outline.len() {
            let part = [outline[0], outline[last - 1], outline[last]];
            let to_whole = Mat3A::from_cols(part[0], part[1], part[2]);
            let places = part.map(|weights| Mat3A::from_cols(a, b, c) * weights);
            self.in_front(places, |weights| surface(to_whole * weights));
        }
    }

    /// A triangle's shadow.
    pub fn shadow(&self, places: [Vec3A; 3]) {
        let lit = places.map(|place| self.projections.sun.project(place));
        let depths = vec3a(lit[0].z, lit[1].z, lit[2].z);
        raster::triangle(self.projections.sun.size, lit, |texel, weights| {
            self.write_shadow(texel, weights.dot(depths));
        });
    }

    /// A sphere and its shadow.
    pub fn sphere(&self, place: Vec3A, radius: f32, color: Vec3A) {
        let Projections { camera, sun, .. } = &self.projections;
        let (seen, lit) = (camera.project(place), sun.project(place));
        if !seen.is_finite() || seen.z <= 0.0 || seen.z > 1.0 {
            return;
        }
        // Anything smaller could fall between the samples.
        let reach = (radius * camera.scale(seen.z)).max(0.71);
        let depth = seen.z.recip();
        raster::disc(camera.size, seen.xy(), reach, |sample, normal| {
            let nearness = (depth + normal.z * radius).recip();
            self.write_sample(sample, nearness, || Surface::new(camera.axes * normal, color));
        });
        raster::disc(sun.size, lit.xy(), radius * sun.scale, |texel, _| {
            self.write_shadow(texel, lit.z)
        });
    }

    /// A thin tube and its shadow, each drawn as ribbons that face whoever looks.
    pub fn tube(&self, ends: [Vec3A; 2], radius: f32, colors: [Vec3A; 2]) {
        let along = ends[1] - ends[0];
        let to_eye = (self.projections.camera.eye - ends[0]).normalize_or_zero();
        let side = along.cross(to_eye).normalize_or_zero();
        let front = side.cross(along).normalize_or_zero();
        let corner = |end: usize, normal| Corner {
            place: ends[end] + (normal + to_eye) * radius,
            normal,
            color: colors[end],
        };
        for edge in [side, -side] {
            self.smooth([corner(0, front), corner(0, edge), corner(1, edge)]);
            self.smooth([corner(0, front), corner(1, edge), corner(1, front)]);
        }
        let toward = self.projections.sun.toward;
        let side = along.cross(toward).normalize_or_zero() * radius;
        let [from, to] = ends.map(|end| end - toward * radius);
        self.shadow([from - side, from + side, to + side]);
        self.shadow([from - side, to + side, to - side]);
    }

    /// The depth and surface that the camera sees at a sample, if it sees anything.
    #[inline]
    pub fn seen(&self, at: Vec2) -> Option<(f32, Surface)> {
        let word = self.samples[index(self.projections.camera.size, at)?].load(Relaxed);
        let depth = || DEPTH_STEPS / (DEPTH_STEPS - (word >> 40) as u32 as f32);
        (word != u64::MAX).then(|| (depth(), Surface(word)))
    }

    /// The depth of whatever stops the sun at a texel, or infinity.
    #[inline]
    pub fn blocker(&self, at: Vec2) -> f32 {
        let depth = |texel: usize| f32::from_bits(self.shadows[texel].load(Relaxed));
        index(self.projections.sun.size, at).map_or(f32::INFINITY, depth)
    }

    #[inline]
    fn write_sample(&self, sample: usize, nearness: f32, surface: impl FnOnce() -> Surface) {
        let depth = u64::from((DEPTH_STEPS - nearness.max(1e-6) * DEPTH_STEPS) as u32) << 40;
        if depth <= self.samples[sample].load(Relaxed) {
            self.samples[sample].fetch_min(depth | surface().0, Relaxed);
        }
    }

    #[inline]
    fn write_shadow(&self, texel: usize, depth: f32) {
        if depth.to_bits() < self.shadows[texel].load(Relaxed) {
            self.shadows[texel].fetch_min(depth.to_bits(), Relaxed);
        }
    }
}

impl Surface {
    /// The normal need not be a unit: it is folded onto an octahedron. Colour keeps its square root.
    #[inline]
    pub fn new(normal: Vec3A, color: Vec3A) -> Self {
        let normal = normal / normal.abs().element_sum().max(f32::MIN_POSITIVE);
        let flat = if normal.y < 0.0 { fold(normal.xz()) } else { normal.xz() };
        let [u, v] = (flat * 127.0 + 127.5).to_array().map(|x| x as u8);
        let [red, green, blue] = color.to_array().map(|x| (x.sqrt() * 255.0 + 0.5) as u8);
        Self(u64::from_le_bytes([red, green, blue, u, v, 0, 0, 0]))
    }

    #[inline]
    pub fn normal(self) -> Vec3A {
        let [_, _, _, u, v, ..] = self.0.to_le_bytes();
        let flat = (vec2(u.into(), v.into()) - 127.0) / 127.0;
        let up = 1.0 - flat.abs().element_sum();
        let flat = if up < 0.0 { fold(flat) } else { flat };
        vec3a(flat.x, up, flat.y).normalize()
    }

    #[inline]
    pub fn color(self) -> Vec3A {
        let [red, green, blue, ..] = self.0.to_le_bytes();
        let root = vec3a(red.into(), green.into(), blue.into()) / 255.0;
        root * root
    }
}

fn fold(flat: Vec2) -> Vec2 {
    (1.0 - vec2(flat.y, flat.x).abs()).copysign(flat)
}

#[inline]
fn index([width, height]: [usize; 2], at: Vec2) -> Option<usize> {
    let inside = at.x >= 0.0 && at.y >= 0.0 && at.x < width as f32 && at.y < height as f32;
    inside.then(|| at.y as u32 as usize * width + at.x as u32 as usize)
}

pub(super) fn filled<T>([width, height]: [usize; 2], value: impl FnMut() -> T) -> Result<Vec<T>> {
    let mut grid = Vec::new();
    grid.try_reserve_exact(width * height)
        .map_err(|_| Error::new(ErrorKind::OutOfMemory, "no memory for a picture this large"))?;
    grid.resize_with(width * height, value);
    Ok(grid)
}
