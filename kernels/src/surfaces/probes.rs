//! Normals of whatever a function makes of a surface, from where it takes the places beside each point.

use glam::DVec3;

use super::smooth_normals;
use crate::geometry::{Column, Geometry, NORMAL, POLY, Shape, Vectors};
use crate::{Exec, Result, ensure};

/// The most points or faces that are looked at to judge a result.
const SAMPLES: usize = 256;

/// Steps to both sides of each point of a surface, along two tangents.
pub struct Probes<'a> {
    surface: &'a Geometry,
    /// `None` for level ground.
    normals: Option<Column>,
    step: f64,
}

impl<'a> Probes<'a> {
    /// The surface faces along its `normal`, or else as its polygons do, or else up.
    pub fn around(exec: &Exec, surface: &'a Geometry, step: f64) -> Result<Self> {
        let points = surface.points();
        points.check_slot(NORMAL, Shape::f32(3))?;
        let places = points.require_shaped("P", Shape::f32(3))?.vectors();
        let farthest = sampled(points.len()).map(|it| places.get(it).abs().max_element());
        let least = 4.0
            * f64::from(f32::EPSILON)
            * farthest.filter(|it| it.is_finite()).fold(0.0, f64::max);
        ensure!(
            step >= least,
            "\"normalStep\" is lost in rounding this far from the origin; raise it above {}",
            least as f32
        );
        let heights = places.0[1];
        let is_level = || (1..points.len()).all(|point| heights.get(point) == heights.get(0));
        let polygons = 0..surface.topology().starts.len();
        let has_faces =
            || polygons.clone().any(|it| surface.kind_test(POLY).is_none_or(|is| is(it)));
        let normals = match points.get(NORMAL) {
            Some(given) => Some(given.clone()),
            None if is_level() || !has_faces() => None,
            None => Some(smooth_normals(exec, surface, 180.0, 0.0)?),
        };
        Ok(Self { surface, normals, step })
    }

    /// The surface with every point moved one step: back and forth along one tangent for `probe` 0
    /// and 1, and along the other for 2 and 3. On level ground those are X and Z.
    pub fn moved(&self, exec: &Exec, probe: usize) -> Result<Geometry> {
        let (mut moved, step) = (self.surface.clone(), [-self.step, self.step][probe % 2]);
        let position = self.surface.points().require("P")?;
        let places = position.vectors();
        let normals = self.normals.as_ref().map_or(Vectors::constant(DVec3::Y), Column::vectors);
        let planes = exec.planes(moved.points().len(), |point| {
            let tangent = match self.normals {
                Some(_) => tangents(normals.get(point))[probe / 2],
                None => [DVec3::X, DVec3::Z][probe / 2],
            };
            (places.get(point) + tangent * step).as_vec3().to_array()
        })?;
        moved.points_mut().set(position.with_planes(planes));
        Ok(moved)
    }

    /// Whether many of its faces were tilted on their way to `places`, though their probed `normals`
    /// are as they were. What moved them then does not depend on position.
    pub fn missed_tilt(&self, places: Vectors, normals: Vectors) -> bool {
        let Some(before) = self.surface.points().get("P").map(Column::vectors) else {
            return false;
        };
        let old = self.normals.as_ref().map_or(Vectors::constant(DVec3::Y), Column::vectors);
        let is_missed = |&face: &usize| {
            let Some(&corner) = self.surface.topology().points(face).first() else { return false };
            let normal = normals.get(corner as usize);
            let tilt =
                |places| Some(self.surface.face_normal(face, places)?.cross(normal).length());
            normal.cross(old.get(corner as usize).normalize_or(DVec3::Y)).length() < 1e-4
                && tilt(places).zip(tilt(before)).is_some_and(|(now, then)| now - then > 0.1)
        };
        let faces = sampled(self.surface.topology().starts.len());
        faces.len() >= 16 && faces.clone().filter(is_missed).count() * 2 > faces.len()
    }
}

fn sampled(len: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    (0..len).step_by(len.div_ceil(SAMPLES).max(1))
}

/// Two unit tangents, the second of which crossed with the first is the normal.
fn tangents(normal: DVec3) -> [DVec3; 2] {
    let normal = normal.normalize_or(DVec3::Y);
    let first = normal.cross(if normal.z.abs() < 0.9 { DVec3::Z } else { DVec3::X }).normalize();
    [first, first.cross(normal)]
}

/// The `normal` of `len` points, from where their four [probes](Probes::moved) ended up. Where those
/// span no area it is up.
pub fn probed_normals(exec: &Exec, len: usize, probes: [Vectors; 4]) -> Result<Column> {
    Column::from_fn(exec, NORMAL, len, |point| {
        let [west, east, north, south] = probes.each_ref().map(|probe| probe.get(point));
        (south - north).cross(east - west).normalize_or(DVec3::Y).as_vec3().to_array()
    })
}

/// Whether a good share of the points lie far from midway between their probes, as no smooth surface does.
pub fn is_rough(len: usize, places: Vectors, [west, east, ..]: [Vectors; 4]) -> bool {
    let sampled = sampled(len);
    let is_off = |&point: &usize| {
        let (west, east) = (west.get(point), east.get(point));
        (west + east - 2.0 * places.get(point)).length_squared() > (east - west).length_squared()
    };
    sampled.len() >= 16 && sampled.clone().filter(is_off).count() * 4 > sampled.len()
}
