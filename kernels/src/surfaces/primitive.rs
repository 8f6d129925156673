//! Subdivided rectangles and boxes.

use glam::DVec3;

use super::lattice::fill_rows;
use super::mesh::{self, Triangle};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Type};
use crate::{Exec, Result, split_by};

/// The world plane that a rectangle lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    /// Facing +Y.
    Xz,
    /// Facing +Z.
    Xy,
    /// Facing +X.
    Yz,
}

/// An axis-aligned region, and how finely to mesh it.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    /// Its middle.
    pub center: DVec3,
    /// Its full extent.
    pub size: DVec3,
    /// Quads along each axis: whole numbers, at least 1.
    pub subdivisions: DVec3,
    /// Whether every winding is reversed.
    pub flip: bool,
    /// Whether the points get a `normal`.
    pub normals: bool,
}

/// A flat side.
pub(super) struct Face {
    /// The world axes that u and v run along.
    pub axes: [usize; 2],
    /// The coordinate on the third axis.
    pub level: f64,
    /// The way that it faces on the third axis: 1 or −1.
    pub facing: f64,
}

impl Face {
    /// Whether it faces against u × v.
    pub fn is_reversed(&self) -> bool {
        let [u, v] = self.axes;
        (v == (u + 1) % 3) != (self.facing > 0.0)
    }
}

impl Slab {
    /// The rectangle through the centre.
    pub fn rectangle(&self, exec: &Exec, orientation: Orientation) -> Result<Geometry> {
        self.mesh(exec, &[self.middle(orientation)])
    }

    /// The face through the centre.
    pub(super) fn middle(&self, orientation: Orientation) -> Face {
        let (axes, across) = match orientation {
            Orientation::Xz => ([0, 2], 1),
            Orientation::Xy => ([0, 1], 2),
            Orientation::Yz => ([1, 2], 0),
        };
        Face { axes, level: self.center[across], facing: 1.0 }
    }

    /// The six faces, which share no points.
    pub fn cuboid(&self, exec: &Exec) -> Result<Geometry> {
        let faces: [Face; 6] = std::array::from_fn(|face| {
            let (across, facing) = (face / 2, [1.0, -1.0][face % 2]);
            let axes = [(across + 1) % 3, (across + 2) % 3];
            Face { axes, level: self.center[across] + facing * self.size[across] / 2.0, facing }
        });
        self.mesh(exec, &faces)
    }

    /// How many planes its points have.
    pub(super) fn planes(&self) -> usize {
        if self.normals { 8 } else { 5 }
    }

    /// What turns an outward direction into a normal.
    pub(super) fn outward(&self) -> f64 {
        if self.flip { -1.0 } else { 1.0 }
    }

    pub(super) fn normal(&self, face: &Face) -> DVec3 {
        let mut normal = DVec3::ZERO;
        normal[3 - face.axes[0] - face.axes[1]] = face.facing * self.outward();
        normal
    }

    fn mesh(&self, exec: &Exec, faces: &[Face]) -> Result<Geometry> {
        let total = |extra: f64| {
            let area = |face: &Face| face.axes.map(|axis| self.subdivisions[axis] + extra);
            faces.iter().map(area).map(|[u, v]| u * v).sum::<f64>()
        };
        let [len, triangles] = mesh::admit(exec, total(1.0), self.planes(), 2.0 * total(0.0))?;
        let plane = |value: &dyn Fn(&Face) -> Ramp| self.plane(exec, faces, len, value);
        let position = |axis: usize| match faces {
            [only] if !only.axes.contains(&axis) => Ok(Plane::uniform(only.level as f32)),
            _ => plane(&|face| self.coordinate(face, axis)),
        };
        let uv = |along: usize| {
            plane(&|face| Ramp::Fraction { along, of: self.subdivisions[face.axes[along]] })
        };
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::new("P", Type::F32, [position(0)?, position(1)?, position(2)?]));
        points.set(Column::new("uv", Type::F32, [uv(0)?, uv(1)?]));
        if self.normals {
            let normal = |axis: usize| match faces {
                [only] => Ok(Plane::uniform(self.normal(only)[axis] as f32)),
                _ => plane(&|face| Ramp::Level(self.normal(face)[axis])),
            };
            points.set(Column::new("normal", Type::F32, [normal(0)?, normal(1)?, normal(2)?]));
        }

        let mut quads = exec.buffer::<[Triangle; 2]>(triangles / 2)?;
        let lengths = faces.iter().map(|face| self.quads(face).iter().product());
        let mut first_point = 0;
        for (face, part) in faces.iter().zip(split_by(&mut quads, lengths)) {
            let [columns, rows] = self.quads(face);
            fill_quads(exec, part, columns, first_point, face.is_reversed() != self.flip)?;
            first_point += (columns + 1) * (rows + 1);
        }
        mesh::assemble(exec, points, quads.cast())
    }

    fn quads(&self, face: &Face) -> [usize; 2] {
        face.axes.map(|axis| self.subdivisions[axis] as usize)
    }

    fn coordinate(&self, face: &Face, axis: usize) -> Ramp {
        let (size, quads) = (self.size[axis], self.subdivisions[axis]);
        match face.axes.iter().position(|&known| known == axis) {
            Some(along) => {
                Ramp::Steps { along, from: self.center[axis] - size / 2.0, step: size / quads }
            }
            None => Ramp::Level(face.level),
        }
    }

    fn plane(
        &self,
        exec: &Exec,
        faces: &[Face],
        len: usize,
        ramp: &dyn Fn(&Face) -> Ramp,
    ) -> Result<Plane> {
        let mut plane = exec.buffer::<f32>(len)?;
        let lengths = faces.iter().map(|face| self.quads(face).iter().map(|n| n + 1).product());
        for (face, part) in faces.iter().zip(split_by(&mut plane, lengths)) {
            let ramp = ramp(face);
            fill_rows(exec, part, self.quads(face)[0] + 1, |row, first, run| match ramp {
                Ramp::Steps { along: 0, .. } | Ramp::Fraction { along: 0, .. } => {
                    run.iter_mut().zip(first as u32..).for_each(|(slot, i)| *slot = ramp.at(i));
                }
                _ => run.fill(ramp.at(row as u32)),
            })?;
        }
        Ok(plane.into())
    }
}

/// Splits each quad of a grid that is `columns` quads wide, and whose points start at `first_point`.
pub(super) fn fill_quads(
    exec: &Exec,
    quads: &mut [[Triangle; 2]],
    columns: usize,
    first_point: usize,
    reversed: bool,
) -> Result<()> {
    fill_rows(exec, quads, columns, |row, first, run| {
        let corners = (first_point + row * (columns + 1) + first) as u32..;
        for (quad, a) in run.iter_mut().zip(corners) {
            let (b, c) = (a + 1, a + columns as u32 + 1);
            let d = c + 1;
            *quad = if reversed { [[a, c, b], [b, c, d]] } else { [[a, b, c], [b, d, c]] };
        }
    })
}

/// How a value changes across a face: `along` u (0), along v (1), or not at all.
#[derive(Clone, Copy)]
enum Ramp {
    Steps { along: usize, from: f64, step: f64 },
    Fraction { along: usize, of: f64 },
    Level(f64),
}

impl Ramp {
    #[inline(always)]
    fn at(self, index: u32) -> f32 {
        (match self {
            Self::Steps { from, step, .. } => from + f64::from(index) * step,
            Self::Fraction { of, .. } => f64::from(index) / of,
            Self::Level(level) => level,
        }) as f32
    }
}
