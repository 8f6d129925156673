//! Between places in the scene and points on the screen, and lines drawn over the picture.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, vec2};
use pcg_engine::glam::{DVec3, Vec3, Vec4};

use crate::scene::{Camera, Lens, Ray};

#[derive(Clone, Copy)]
pub struct Sight {
    pub camera: Camera,
    pub lens: Lens,
    pub area: Rect,
}

impl Sight {
    pub fn ray(&self, through: Pos2) -> Ray {
        let share = (through - self.area.center()) / self.area.size() * 2.0;
        let tangents =
            (pcg_engine::glam::vec2(share.x, -share.y) - self.lens.centre) * self.lens.spread;
        Ray {
            origin: self.camera.eye,
            direction: (self.camera.axes() * tangents.extend(1.0)).normalize(),
        }
    }

    /// It is `None` behind the eye.
    pub fn point(&self, place: DVec3) -> Option<Pos2> {
        let clip = self.clip(self.camera.offset_to(place));
        (clip.w > self.camera.near()).then(|| self.on_screen(clip))
    }

    /// The part of a segment that is in front of the eye. Its ends are offsets from that.
    pub fn segment(&self, ends: [Vec3; 2]) -> Option<[Pos2; 2]> {
        let ([a, b], near) = (ends.map(|end| self.clip(end)), self.camera.near());
        let seen = |(end, other): (Vec4, Vec4)| match end.w < near {
            true => self.on_screen(end.lerp(other, (near - end.w) / (other.w - end.w))),
            false => self.on_screen(end),
        };
        (a.w.max(b.w) > near).then(|| [(a, b), (b, a)].map(seen))
    }

    /// Joins some places by a line with a dark edge, which shows over any scene.
    pub fn line(&self, painter: &Painter, places: &[DVec3], colour: Color32) {
        let segment =
            |ends: &[DVec3]| self.segment([ends[0], ends[1]].map(|it| self.camera.offset_to(it)));
        for stroke in [Stroke::new(3.5, Color32::from_black_alpha(130)), Stroke::new(1.5, colour)] {
            places
                .windows(2)
                .filter_map(segment)
                .for_each(|ends| _ = painter.line_segment(ends, stroke));
        }
    }

    /// Which way the world's axes point.
    pub fn axes(&self, painter: &Painter, centre: Pos2) {
        let colours = [[236, 92, 84], [130, 208, 96], [92, 148, 255]];
        let seen = self.camera.axes().transpose();
        let mut axes = [0, 1, 2].map(|axis| (seen.col(axis), ["X", "Y", "Z"][axis], colours[axis]));
        axes.sort_by(|a, b| b.0.z.total_cmp(&a.0.z));
        painter.circle_filled(centre, 32.0, Color32::from_black_alpha(70));
        for (direction, name, [red, green, blue]) in axes {
            let (tip, colour) = (
                centre + vec2(direction.x, -direction.y) * 22.0,
                Color32::from_rgb(red, green, blue),
            );
            painter.line_segment([centre, tip], Stroke::new(2.0, colour));
            painter.circle_filled(tip, 7.0, colour);
            painter.text(
                tip,
                Align2::CENTER_CENTER,
                name,
                FontId::proportional(10.0),
                Color32::BLACK,
            );
        }
    }

    fn clip(&self, offset: Vec3) -> Vec4 {
        self.camera.to_clip(self.lens) * offset.extend(1.0)
    }

    fn on_screen(&self, clip: Vec4) -> Pos2 {
        self.area.center() + vec2(clip.x, -clip.y) / clip.w * self.area.size() * 0.5
    }
}

/// The twelve edges of a box, as places among its [corners](crate::scene::Bounds::corners).
pub fn edges() -> impl Iterator<Item = [usize; 2]> {
    (0..8)
        .flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis]))
        .filter(|[from, to]| from != to)
}
