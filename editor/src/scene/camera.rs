//! An eye that orbits a point or flies.

use pcg_engine::glam::{DVec3, Mat3, Mat4, Vec2, Vec3, vec2, vec3, vec4};

use super::Bounds;

const STEEPEST: f32 = 1.55;
const RADIANS_PER_PIXEL: f32 = 0.006;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// Radians round Y, from looking along −Z.
    pub yaw: f32,
    /// Radians below the horizon.
    pub pitch: f32,
    /// How far ahead the point is that it orbits.
    pub distance: f32,
}

/// How a view is cut from what the eye sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The tangents of half the view's width and height.
    pub spread: Vec2,
    /// Where straight ahead is in the view, from −1 to 1 with Y up.
    pub centre: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: DVec3::ZERO, yaw: 0.5, pitch: 0.46, distance: 0.0 }.about(DVec3::ZERO, 30.0)
    }
}

impl Camera {
    pub fn looking(eye: DVec3, target: DVec3) -> Self {
        let to = (target - eye).as_vec3();
        let (yaw, pitch) = ((-to.x).atan2(-to.z), (-to.y).atan2(to.x.hypot(to.z)));
        Self { eye, yaw, pitch: pitch.clamp(-STEEPEST, STEEPEST), distance: to.length().max(1e-3) }
    }

    /// Its columns point right, up and forward.
    pub fn axes(&self) -> Mat3 {
        let ((sin_yaw, cos_yaw), (sin, cos)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        let (right, forward) =
            (vec3(cos_yaw, 0.0, -sin_yaw), -vec3(sin_yaw * cos, sin, cos_yaw * cos));
        Mat3::from_cols(right, right.cross(forward), forward)
    }

    pub fn target(&self) -> DVec3 {
        self.ahead(self.distance)
    }

    pub fn ahead(&self, distance: f32) -> DVec3 {
        self.eye + (self.axes().z_axis * distance).as_dvec3()
    }

    /// A place as an offset from the eye, which f32 holds well however far out the two are.
    pub fn offset_to(&self, place: DVec3) -> Vec3 {
        (place - self.eye).as_vec3()
    }

    fn about(self, target: DVec3, distance: f32) -> Self {
        let distance = distance.clamp(1e-4, 1e12);
        Self { eye: target - (self.axes().z_axis * distance).as_dvec3(), distance, ..self }
    }

    pub fn turn(&mut self, pixels: Vec2) {
        self.yaw -= pixels.x * RADIANS_PER_PIXEL;
        self.pitch = (self.pitch + pixels.y * RADIANS_PER_PIXEL).clamp(-STEEPEST, STEEPEST);
    }

    pub fn orbit(&mut self, pixels: Vec2) {
        let target = self.target();
        self.turn(pixels);
        *self = self.about(target, self.distance);
    }

    /// Drags the target by this share of the view's width and height.
    pub fn pan(&mut self, share: Vec2, lens: Lens) {
        let step = share * lens.spread * 2.0 * self.distance;
        self.eye += (self.axes() * vec3(-step.x, step.y, 0.0)).as_dvec3();
    }

    pub fn zoom(&mut self, factor: f32) {
        *self = self.about(self.target(), self.distance / factor);
    }

    /// Moves, without turning, to where the box fills these tangents of straight ahead.
    pub fn frame(&mut self, bounds: Bounds, room: Vec2) {
        if bounds.is_empty() {
            return;
        }
        // How far the box reaches past each side of a view whose eye is at its centre.
        let seen = bounds.corners().map(|it| self.axes().transpose() * (it - bounds.centre()));
        let [high, low] = [1.0, -1.0].map(|side| {
            seen.map(|it| it.truncate() * side - room * it.z).into_iter().fold(Vec2::MIN, Vec2::max)
        });
        let distance = ((high + low) / (2.0 * room)).max_element();
        let target = bounds.centre() + self.axes() * ((high - low) / 2.0).extend(0.0);
        *self = self.about(target.as_dvec3(), if distance > 0.0 { distance } else { 10.0 });
    }

    pub fn near(&self) -> f32 {
        self.distance * 0.002
    }

    /// It takes positions relative to the eye, which stay precise far from the origin. Depth runs
    /// from 1 at the near plane to 0 at infinity, which suits floats.
    pub fn to_clip(self, lens: Lens) -> Mat4 {
        let zoom = lens.spread.recip();
        let projection = Mat4::from_cols(
            vec4(zoom.x, 0.0, 0.0, 0.0),
            vec4(0.0, zoom.y, 0.0, 0.0),
            vec4(lens.centre.x, lens.centre.y, 0.0, 1.0),
            vec4(0.0, 0.0, self.near(), 0.0),
        );
        projection * Mat4::from_mat3(self.axes().transpose())
    }
}

impl Lens {
    /// `spread` is the tangent of half the height.
    pub fn new(aspect: f32, spread: f32) -> Self {
        Self { spread: vec2(aspect, 1.0) * spread, centre: Vec2::ZERO }
    }
}
