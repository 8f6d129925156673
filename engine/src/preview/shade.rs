//! Lighting: a warm sun with soft shadows, a cool sky that corners block, and a plain backdrop.

use glam::{Vec2, Vec3A, Vec3Swizzles, vec2, vec3a};
use pcg_kernels::math::sin_cos;
use pcg_scheduler::Workers;

use super::View;
use super::framebuffer::{Framebuffer, Surface, filled};
use crate::{Error, Result, srgb};

const SUNLIGHT: Vec3A = vec3a(1.42, 1.24, 1.0);
const SKYLIGHT: Vec3A = vec3a(0.42, 0.5, 0.64);
const BOUNCED: Vec3A = vec3a(0.27, 0.24, 0.2);
/// The backdrop at the top and at the bottom of the picture.
const BACKDROP: [Vec3A; 2] = [vec3a(0.6, 0.7, 0.83), vec3a(0.9, 0.87, 0.82)];
const SHADOW_ON_BACKDROP: Vec3A = vec3a(0.6, 0.63, 0.7);
/// The probes that one sample makes. The samples of a pixel each take different ones.
const PROBES: usize = 4;
const GAMMA_STEPS: usize = 4096;

struct Lighting<'a> {
    framebuffer: &'a Framebuffer,
    /// How far to look for what blocks the sky, in samples.
    sky_reach: f32,
}

pub(super) fn pixels(framebuffer: &Framebuffer, view: &View, workers: Workers) -> Result<Vec<u8>> {
    let ([width, height], across) = (view.size.map(|side| side as usize), view.supersampling());
    let samples = across * across;
    let lighting = Lighting { framebuffer, sky_reach: (width.min(height) * across) as f32 * 0.028 };
    let (probes, gamma) = (probes(samples), gamma_table());
    let mut pixels = filled([width, height], || [u8::MAX; 4])?;
    workers.chunks(&mut pixels, width * 8, |first, rows| {
        for (index, pixel) in (first..).zip(rows) {
            let (column, row) = (index % width, index / width);
            let backdrop = BACKDROP[0].lerp(BACKDROP[1], (row as f32 + 0.5) / height as f32);
            let mut light = Vec3A::ZERO;
            for (sample, probes) in probes.iter().enumerate() {
                let (x, y) = (column * across + sample % across, row * across + sample / across);
                light += lighting.sample(vec2(x as f32, y as f32) + 0.5, probes, backdrop);
            }
            let steps = light * (GAMMA_STEPS as f32 / samples as f32);
            for (byte, step) in pixel.iter_mut().zip(steps.to_array()) {
                *byte = gamma[(step as usize).min(GAMMA_STEPS)];
            }
        }
        Ok::<_, Error>(())
    })?;
    Ok(pixels.into_flattened())
}

impl Lighting<'_> {
    fn sample(&self, at: Vec2, probes: &[Vec2; PROBES], backdrop: Vec3A) -> Vec3A {
        let projections = &self.framebuffer.projections;
        let (eye, ray) = (projections.camera.eye, projections.camera.ray(at));
        if let Some((depth, surface)) = self.framebuffer.seen(at) {
            return self
                .lit(at, depth, surface, probes)
                .lerp(backdrop, depth / (depth + projections.haze));
        }
        let depth = (projections.floor - eye.y) / ray.y;
        if !(ray.y < 0.0 && depth > 0.0) {
            return backdrop;
        }
        let sunlit = self.sunlit(eye + ray * depth, Vec3A::Y, probes);
        backdrop * SHADOW_ON_BACKDROP.lerp(Vec3A::ONE, sunlit)
    }

    fn lit(&self, at: Vec2, depth: f32, surface: Surface, probes: &[Vec2; PROBES]) -> Vec3A {
        let projections = &self.framebuffer.projections;
        let (place, normal) =
            (projections.camera.eye + projections.camera.ray(at) * depth, surface.normal());
        let facing = normal.dot(projections.sun.toward);
        let sun = if facing > 0.0 { facing * self.sunlit(place, normal, probes) } else { 0.0 };
        let open = self.open_sky(at, place, normal, probes);
        let ambient = BOUNCED.lerp(SKYLIGHT, normal.y * 0.5 + 0.5) * open;
        let light = surface.color() * (SUNLIGHT * sun * (0.7 + 0.3 * open) + ambient);
        // Highlights roll off instead of clipping, so that white things keep their form.
        let excess = (light - 0.6).max(Vec3A::ZERO);
        light - excess + excess / (1.0 + excess * 2.0)
    }

    /// The share of the sun that reaches a place.
    fn sunlit(&self, place: Vec3A, normal: Vec3A, probes: &[Vec2; PROBES]) -> f32 {
        const BLUR: f32 = 2.2;
        let sun = &self.framebuffer.projections.sun;
        // Stepping off the surface by more than the blur keeps it from shadowing itself.
        let lit = sun.project(place + normal * ((BLUR + 1.0) / sun.scale));
        let is_clear = |probe: &&Vec2| self.framebuffer.blocker(lit.xy() + **probe * BLUR) > lit.z;
        probes.iter().filter(is_clear).count() as f32 / PROBES as f32
    }

    /// The share of the sky that the surfaces nearby on screen leave open.
    fn open_sky(&self, at: Vec2, place: Vec3A, normal: Vec3A, probes: &[Vec2; PROBES]) -> f32 {
        let camera = &self.framebuffer.projections.camera;
        let reach = self.sky_reach / camera.scale(camera.depth(place).recip()) * 1.5;
        let mut blocked = 0.0;
        for probe in probes {
            let beside = (at + *probe * (probe.length() * self.sky_reach)).floor() + 0.5;
            let Some((depth, _)) = self.framebuffer.seen(beside) else { continue };
            let offset = camera.eye + camera.ray(beside) * depth - place;
            let distance = offset.length().max(reach * 0.05);
            let rise = (offset.dot(normal) / distance - 0.1).max(0.0);
            blocked += rise / (1.0 + (distance / reach) * (distance / reach));
        }
        (1.0 - blocked * (2.2 / PROBES as f32)).max(0.15)
    }
}

/// A sunflower spiral over the unit disc, dealt out among the samples of a pixel.
fn probes(samples: usize) -> Vec<[Vec2; PROBES]> {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let probe = |index: usize| {
        let (sin, cos) = sin_cos(index as f64 * GOLDEN_ANGLE);
        vec2(cos as f32, sin as f32) * ((index as f32 + 0.5) / (samples * PROBES) as f32).sqrt()
    };
    (0..samples).map(|sample| std::array::from_fn(|turn| probe(turn * samples + sample))).collect()
}

/// The sRGB byte for each step of linear light.
fn gamma_table() -> Vec<u8> {
    (0..=GAMMA_STEPS)
        .map(|step| (srgb::encode(step as f64 / GAMMA_STEPS as f64) * 255.0 + 0.5) as u8)
        .collect()
}
