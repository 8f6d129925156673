//! Discs and cylinders.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::lattice::fill_rows;
use super::mesh::{self, Triangle};
use super::primitive::{Face, Orientation, Slab, fill_quads};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Type};
use crate::paths::settle;
use crate::{Exec, Result, math};

/// A point's position, uv and normal.
type Row = [f32; 8];
/// The two places in a [`Row`] that change up a wall.
const HEIGHT: usize = 1;
const V: usize = 4;

fn row(position: DVec3, uv: DVec2, normal: DVec3) -> Row {
    // Adding zero drops the sign of −0.
    let (p, n) = (position + 0.0, normal + 0.0);
    [p.x, p.y, p.z, uv.x, uv.y, n.x, n.y, n.z].map(|value| value as f32)
}

/// The sine and cosine of so many of `sides` steps round a circle, exact at the quarter turns.
fn bearing(step: usize, sides: usize) -> DVec2 {
    let step = step % sides;
    match (4 * step).is_multiple_of(sides) {
        true => [DVec2::Y, DVec2::X, DVec2::NEG_Y, DVec2::NEG_X][4 * step / sides],
        false => math::sin_cos((TAU * step as f64) / sides as f64).into(),
    }
}

impl Slab {
    /// The ellipse through the centre, as a fan of `sides` corners.
    pub fn disc(&self, exec: &Exec, orientation: Orientation, sides: usize) -> Result<Geometry> {
        self.round(exec, sides, false, &[self.middle(orientation)])
    }

    /// An upright wall of `sides` flat sides, and whichever of its caps are wanted.
    pub fn cylinder(&self, exec: &Exec, sides: usize, top: bool, bottom: bool) -> Result<Geometry> {
        let cap = |facing| Face { axes: [0, 2], level: self.end(facing), facing };
        let caps: Vec<Face> =
            [top.then(|| cap(1.0)), bottom.then(|| cap(-1.0))].into_iter().flatten().collect();
        self.round(exec, sides, true, &caps)
    }

    /// The height of the top, or with a `facing` of −1 the bottom.
    fn end(&self, facing: f64) -> f64 {
        self.center.y + facing * (self.size.y / 2.0)
    }

    fn round(&self, exec: &Exec, sides: usize, has_wall: bool, faces: &[Face]) -> Result<Geometry> {
        let storeys = if has_wall { self.subdivisions.y } else { 0.0 };
        let wall_points = if has_wall { (storeys + 1.0) * (sides + 1) as f64 } else { 0.0 };
        let [len, triangles] = mesh::admit(
            exec,
            wall_points + (faces.len() * sides) as f64,
            self.planes(),
            storeys * (2 * sides) as f64 + (faces.len() * (sides - 2)) as f64,
        )?;
        let wall_points = wall_points as usize;

        let foot: Vec<Row> = (0..=sides).map(|step| self.wall_point(step, sides)).collect();
        let rim = |face| (0..sides).map(move |step| self.rim_point(face, bearing(step, sides)));
        let rims: Vec<Row> = faces.iter().flat_map(rim).collect();
        let plane = |place: usize| -> Result<Plane> {
            let mut plane = exec.buffer::<f32>(len)?;
            let (wall, rest) = plane.split_at_mut(wall_points);
            let around: Vec<f32> = foot.iter().map(|point| point[place]).collect();
            fill_rows(exec, wall, sides + 1, |storey, first, run| match place {
                HEIGHT => run.fill(self.height(storey as f64) as f32),
                V => run.fill((storey as f64 / storeys) as f32),
                _ => run.copy_from_slice(&around[first..first + run.len()]),
            })?;
            rest.iter_mut().zip(&rims).for_each(|(slot, point)| *slot = point[place]);
            Ok(settle(plane))
        };
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::new("P", Type::F32, [plane(0)?, plane(1)?, plane(2)?]));
        points.set(Column::new("uv", Type::F32, [plane(3)?, plane(4)?]));
        if self.normals {
            points.set(Column::new("normal", Type::F32, [plane(5)?, plane(6)?, plane(7)?]));
        }

        let mut triangles = exec.buffer::<Triangle>(triangles)?;
        let (wall, fans) = triangles.split_at_mut(storeys as usize * 2 * sides);
        fill_quads(exec, wall.as_chunks_mut().0, sides, 0, self.flip)?;
        for (place, (face, fan)) in faces.iter().zip(fans.chunks_mut(sides - 2)).enumerate() {
            let hub = (wall_points + place * sides) as u32;
            // A rim runs from v to u, against the way that a quad's corners do.
            let is_reversed = face.is_reversed() == self.flip;
            for (blade, this) in fan.iter_mut().zip(hub + 1..) {
                *blade = if is_reversed { [hub, this + 1, this] } else { [hub, this, this + 1] };
            }
        }
        mesh::assemble(exec, points, triangles.cast())
    }

    fn height(&self, storey: f64) -> f64 {
        let (bottom, top, storeys) = (self.end(-1.0), self.end(1.0), self.subdivisions.y);
        (if storey == storeys { top } else { bottom + storey * ((top - bottom) / storeys) }) + 0.0
    }

    /// A point of the wall, but for its height and v.
    fn wall_point(&self, step: usize, sides: usize) -> Row {
        let (bearing, radii) = (bearing(step, sides), self.size / 2.0);
        let position = self.center + radii * DVec3::new(bearing.x, 0.0, bearing.y);
        let outward = DVec2::new(radii.z, radii.x) * bearing;
        let length = math::hypot(&outward.to_array());
        let (outward, length) = if length == 0.0 { (bearing, 1.0) } else { (outward, length) };
        let normal = (self.outward() * outward) / length;
        let uv = DVec2::new(step as f64 / sides as f64, 0.0);
        row(position, uv, DVec3::new(normal.x, 0.0, normal.y))
    }

    fn rim_point(&self, face: &Face, bearing: DVec2) -> Row {
        let mut position = DVec3::splat(face.level);
        for (axis, share) in face.axes.into_iter().zip(bearing.to_array()) {
            position[axis] = self.center[axis] + (self.size[axis] / 2.0) * share;
        }
        row(position, (1.0 + bearing) / 2.0, self.normal(face))
    }
}
