//! The camera and the sun. Both work in unit space, where the scene fills the unit sphere.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, vec2, vec3a};
use pcg_kernels::math::sin_cos;

use super::View;

/// How far the camera is from the middle. Zooming narrows the lens, so nothing needs clipping.
const DISTANCE: f32 = 3.6;
/// The sun's degrees to the left of the camera and above the horizon, so that shadows are in view.
const SUN_ANGLES: [f32; 2] = [62.0, 41.0];
/// A flat scene hovers this far above the floor, so that its shadow shows.
const LEAST_DROP: f32 = 0.012;
/// The share of the picture that the scene spans.
const FILL: f32 = 0.92;

pub(super) struct Projections {
    pub from_world: Affine3A,
    pub camera: Camera,
    pub sun: Sun,
    /// The height of the plane that catches shadows.
    pub floor: f32,
}

pub(super) struct Camera {
    pub size: [usize; 2],
    /// Its columns point right, down and forward.
    pub axes: Mat3A,
    to_view: Mat3A,
    pub eye: Vec3A,
    /// Samples for each unit of tangent.
    focal: f32,
    centre: Vec2,
}

/// A parallel projection along the light.
pub(super) struct Sun {
    pub size: [usize; 2],
    pub toward: Vec3A,
    /// Texels for each unit of length.
    pub scale: f32,
    to_map: Affine3A,
}

/// Calls its argument with places that enclose the scene.
pub(super) type Outline<'a> = &'a dyn Fn(&mut dyn FnMut(Vec3A));

impl Projections {
    pub fn new(view: &View, outline: Outline) -> Self {
        let [min, max] = extent(outline, |place| place).unwrap_or([-Vec3A::ONE, Vec3A::ONE]);
        let (middle, half) = (min * 0.5 + max * 0.5, max * 0.5 - min * 0.5);
        let radius = Some(half.as_dvec3().length()).filter(|&it| it > 1e-30).unwrap_or(1.0);
        let from_world = Affine3A::from_scale(Vec3::splat(radius.recip() as f32))
            * Affine3A::from_translation((-middle).into());
        let scaled: Outline = &|visit| outline(&mut |at| visit(from_world.transform_point3a(at)));
        let focus = view.focus.map(|focus| from_world.transform_point3a(focus.into()));
        Self {
            from_world,
            camera: Camera::new(view, scaled, focus),
            sun: Sun::new(view, scaled),
            floor: from_world.transform_point3a(min).y.min(-LEAST_DROP),
        }
    }
}

impl Camera {
    fn new(view: &View, outline: Outline, focus: Option<Vec3A>) -> Self {
        let size = view.size.map(|side| side as usize * view.supersampling());
        let axes = looking(view.yaw, view.pitch);
        let (to_view, eye) = (axes.transpose(), -axes.z_axis * DISTANCE);
        let tangents = |place: Vec3A| {
            let seen = to_view * (place - eye);
            seen / seen.z
        };
        let [min, max] = extent(outline, tangents).unwrap_or_default().map(Vec3A::xy);
        let samples = vec2(size[0] as f32, size[1] as f32);
        let focal = (samples / (max - min).max(Vec2::splat(0.1))).min_element() * FILL * view.zoom;
        let middle = focus.map_or((min + max) * 0.5, |focus| tangents(focus).xy());
        Self { size, axes, to_view, eye, focal, centre: samples * 0.5 - middle * focal }
    }

    /// The sample coordinates, and the nearness: one over the depth, which is linear on screen.
    pub fn project(&self, place: Vec3A) -> Vec3A {
        let seen = self.to_view * (place - self.eye);
        let nearness = seen.z.recip();
        let at = seen.xy() * (self.focal * nearness) + self.centre;
        vec3a(at.x, at.y, nearness)
    }

    /// The step from the eye, through a sample, that gains one unit of depth.
    pub fn ray(&self, at: Vec2) -> Vec3A {
        let tangents = (at - self.centre) / self.focal;
        self.axes * vec3a(tangents.x, tangents.y, 1.0)
    }

    /// How many samples one unit of length spans at this nearness.
    pub fn scale(&self, nearness: f32) -> f32 {
        self.focal * nearness
    }

    /// The length that one sample spans in the middle of the scene.
    pub fn sample_length(&self) -> f32 {
        DISTANCE / self.focal
    }
}

impl Sun {
    fn new(view: &View, outline: Outline) -> Self {
        let axes = looking(view.yaw - SUN_ANGLES[0], SUN_ANGLES[1]);
        let to_light = axes.transpose();
        let [min, max] = extent(outline, |place| to_light * place).unwrap_or_default();
        let (corner, span) = (min.xy() - 0.05, (max - min).xy() + 0.1);
        let side = view.size[0].max(view.size[1]) as f32 * 2.0 * view.zoom;
        let scale = side.clamp(64.0, 4096.0) / span.max_element();
        // Depths start well before the scene, so that they are positive and order as their bits do.
        let to_map = Affine3A::from_scale(Vec3::new(scale, scale, 1.0))
            * Affine3A { matrix3: to_light, translation: vec3a(-corner.x, -corner.y, DISTANCE) };
        let size = (span * scale).to_array().map(|side| side as usize + 1);
        Self { size, toward: -axes.z_axis, scale, to_map }
    }

    /// The texel coordinates and the depth.
    pub fn project(&self, place: Vec3A) -> Vec3A {
        self.to_map.transform_point3a(place)
    }
}

/// Right, down and forward, for an eye that looks at the origin from these angles.
fn looking(yaw: f32, pitch: f32) -> Mat3A {
    let [(sin_yaw, cos_yaw), (sin_pitch, cos_pitch)] = [yaw, pitch].map(|degrees| {
        let (sin, cos) = sin_cos(f64::from(degrees).to_radians());
        (sin as f32, cos as f32)
    });
    let forward = -vec3a(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch);
    let right = vec3a(cos_yaw, 0.0, -sin_yaw);
    Mat3A::from_cols(right, forward.cross(right), forward)
}

fn extent(outline: Outline, map: impl Fn(Vec3A) -> Vec3A) -> Option<[Vec3A; 2]> {
    let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    outline(&mut |place| {
        let place = map(place);
        if place.is_finite() {
            (min, max) = (min.min(place), max.max(place));
        }
    });
    min.is_finite().then_some([min, max])
}

/// The eight corners of a box.
pub(super) fn corners([min, max]: [Vec3A; 2]) -> [Vec3A; 8] {
    let pick = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { min } else { max }[axis];
    std::array::from_fn(|corner| vec3a(pick(corner, 0), pick(corner, 1), pick(corner, 2)))
}
