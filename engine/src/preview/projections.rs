//! The camera and the sun. Both work in unit space, where the scene fills the unit sphere, or
//! for a camera that stands in the scene, where the nearest that it can see is one unit away.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, vec2, vec3a};
use pcg_kernels::math::{atan2, sin_cos};

use super::View;

/// How far the camera is from the middle. Zooming narrows the lens.
const DISTANCE: f32 = 3.6;
/// The sun's degrees to the left of the camera and above the horizon, so that shadows are in view.
const SUN_ANGLES: [f32; 2] = [62.0, 41.0];
/// A flat scene hovers this far above the floor, so that its shadow shows.
const LEAST_DROP: f32 = 0.012;
/// The share of the picture that the scene spans.
const FILL: f32 = 0.92;
/// For a camera in the scene: the scene's radius in unit space, which shares out the steps of depth.
const STANDING_RADIUS: f32 = 3000.0;
/// Its focal length, as a share of the picture's longer side. That is 67 degrees across.
const STANDING_LENS: f32 = 0.75;

pub(super) struct Projections {
    pub from_world: Affine3A,
    pub camera: Camera,
    pub sun: Sun,
    /// The height of the plane that catches shadows.
    pub floor: f32,
    /// The depth at which haze hides half of a thing.
    pub haze: f32,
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
    /// The depth of its subject.
    distance: f32,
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
        let about = |origin: Vec3A, scale: f32| {
            Affine3A::from_scale(Vec3::splat((f64::from(scale) / radius) as f32))
                * Affine3A::from_translation((-origin).into())
        };
        if let Some(eye) = view.eye {
            return Self::standing(view, about(eye.into(), STANDING_RADIUS), min);
        }
        let from_world = about(middle, 1.0);
        let scaled: Outline = &|visit| outline(&mut |at| visit(from_world.transform_point3a(at)));
        let focus = view.focus.map(|focus| from_world.transform_point3a(focus.into()));
        Self {
            from_world,
            camera: Camera::new(view, scaled, focus),
            sun: Sun::new(view, view.yaw, scaled, DISTANCE),
            floor: from_world.transform_point3a(min).y.min(-LEAST_DROP),
            haze: f32::INFINITY,
        }
    }

    /// For an eye at the origin of unit space. `min` is the scene's low corner in the world.
    fn standing(view: &View, from_world: Affine3A, min: Vec3A) -> Self {
        let focus = view.focus.map(|focus| from_world.transform_point3a(focus.into()));
        let angle = |rise: f32, run: f32| atan2(rise.into(), run.into()).to_degrees() as f32;
        let [yaw, pitch] = focus.map_or([view.yaw, view.pitch], |at| {
            [angle(-at.x, -at.z), angle(-at.y, at.xz().length())]
        });
        let (axes, distance) =
            (looking(yaw, pitch), focus.map_or(STANDING_RADIUS / 8.0, Vec3A::length));
        let size = view.samples();
        let samples = vec2(size[0] as f32, size[1] as f32);
        let camera = Camera {
            size,
            axes,
            to_view: axes.transpose(),
            eye: Vec3A::ZERO,
            focal: samples.max_element() * STANDING_LENS * view.zoom,
            centre: samples * 0.5,
            distance,
        };
        let shaded = [-1.0, 1.0].map(|side| (axes.z_axis + vec3a(1.2, 0.5, 1.2) * side) * distance);
        let shaded: Outline = &|visit| corners(shaded).into_iter().for_each(visit);
        let sun = Sun::new(&view.clone().with_zoom(f32::MAX), yaw, shaded, 8.0 * STANDING_RADIUS);
        let floor = from_world.transform_point3a(min).y;
        Self { from_world, camera, sun, floor, haze: 8.0 * STANDING_RADIUS }
    }
}

impl Camera {
    fn new(view: &View, outline: Outline, focus: Option<Vec3A>) -> Self {
        let size = view.samples();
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
        Self {
            size,
            axes,
            to_view,
            eye,
            focal,
            centre: samples * 0.5 - middle * focal,
            distance: DISTANCE,
        }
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

    /// How far in front of the eye a place is.
    pub fn depth(&self, place: Vec3A) -> f32 {
        self.axes.z_axis.dot(place - self.eye)
    }

    /// The length that one sample spans at its subject.
    pub fn sample_length(&self) -> f32 {
        self.distance / self.focal
    }
}

impl Sun {
    /// `yaw` is the camera's, and nothing is `farthest` from the origin.
    fn new(view: &View, yaw: f32, outline: Outline, farthest: f32) -> Self {
        let axes = looking(yaw - SUN_ANGLES[0], SUN_ANGLES[1]);
        let to_light = axes.transpose();
        let [min, max] = extent(outline, |place| to_light * place).unwrap_or_default();
        let (corner, span) = (min.xy() - 0.05, (max - min).xy() + 0.1);
        let side = view.size[0].max(view.size[1]) as f32 * 2.0 * view.zoom;
        let scale = side.clamp(64.0, 4096.0) / span.max_element();
        // Depths start well before the scene, so that they are positive and order as their bits do.
        let to_map = Affine3A::from_scale(Vec3::new(scale, scale, 1.0))
            * Affine3A { matrix3: to_light, translation: vec3a(-corner.x, -corner.y, farthest) };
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
