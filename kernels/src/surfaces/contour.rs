//! The surface where a sampled field crosses a level, by marching tetrahedra.

use glam::DVec3;

use super::lattice::Lattice;
use super::mesh::{self, split_planes};
use super::tetrahedra::{CASES, CUBE_EDGES, Case};
use crate::geometry::{Attributes, Column, Domain, Frame, Geometry, Numbers, Plane, Type};
use crate::hash::{combine, wrap};
use crate::math::hypot;
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// Crossed cubes that one task triangulates.
const CUBES_PER_TASK: usize = 512;

/// Which side of the level is solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inside {
    /// Lower values, as in a signed distance.
    Below,
    /// Higher values, as in a density.
    Above,
}

/// The nodes of the world-aligned cubes that cover a box, with one more all round for gradients.
#[derive(Clone, Copy, Debug)]
pub struct ContourLattice {
    lattice: Lattice,
    /// The world index of the first node.
    origin: DVec3,
    cell_size: f64,
    frame: Frame,
}

/// A cube's lowest node, and a bit for each solid corner.
type Cube = [u32; 2];

/// Where the surface crosses an edge.
#[derive(Clone, Copy, Default)]
struct Crossing {
    position: DVec3,
    normal: DVec3,
}

impl ContourLattice {
    /// The lattice over a box, unless the box holds no cube.
    pub fn cover(exec: &Exec, [low, high]: [DVec3; 2], cell_size: f64) -> Result<Option<Self>> {
        let first = (low / cell_size).floor();
        let cubes = (high / cell_size).ceil() - first;
        if cubes.cmple(DVec3::ZERO).any() {
            return Ok(None);
        }
        // A cell so small that both ends overflow leaves NaN.
        let nodes = (cubes + 3.0).map(|nodes| if nodes.is_nan() { f64::INFINITY } else { nodes });
        let lattice = Lattice::admit(exec, nodes.to_array(), "lattice nodes")?;
        Ok(Some(Self {
            lattice,
            origin: first - 1.0,
            cell_size,
            frame: *exec.frame.unwrap_or(&Frame::WORLD),
        }))
    }

    /// The standard cloud that the field is evaluated on.
    pub fn samples(&self, exec: &Exec, seed: u32) -> Result<Geometry> {
        let [i, j, k] = self.origin.to_array().map(wrap);
        let seeds = self.lattice.plane(exec, move |_, [x, y, z]| {
            combine(&[seed, i.wrapping_add(x), j.wrapping_add(y), k.wrapping_add(z)])
        })?;
        let points = self.lattice.cloud(exec, |axis, step| self.coordinate(axis, step), seeds)?;
        Ok(Geometry::cloud(points))
    }

    /// The mesh of no triangles.
    pub fn empty_mesh(exec: &Exec) -> Result<Geometry> {
        unwelded(exec, exec.buffers(0)?)
    }

    /// The surface where `values`, one for each of the [`samples`](Self::samples), cross `level`.
    pub fn contour(
        &self,
        exec: &Exec,
        values: Numbers,
        level: f64,
        inside: Inside,
    ) -> Result<Geometry> {
        let cubes = self.crossed_cubes(exec, values, level, inside)?;
        let cases = &*CASES;
        let points = |&[_, solid]: &Cube| 3 * cases[solid as usize].triangles().len();
        let room: Vec<usize> =
            cubes.chunks(CUBES_PER_TASK).map(|cubes| cubes.iter().map(points).sum()).collect();
        let most = room.iter().sum::<usize>() as f64;
        let [most, _] = mesh::admit(exec, most, 6, most / 3.0)?;

        let mut planes = exec.buffers::<f32, 6>(most)?;
        let parts = split_planes(&mut planes, &room).zip(cubes.chunks(CUBES_PER_TASK));
        let written = exec.workers.map(parts, |(planes, cubes)| {
            let (mut next, mut crossings) = (0, [Crossing::default(); CUBE_EDGES]);
            for &[node, solid] in cubes {
                let case = &cases[solid as usize];
                self.cross(node, case, values, (level, inside), &mut crossings);
                for edges in case.triangles() {
                    let Some(corners) = wind(edges.map(|edge| crossings[usize::from(edge)])) else {
                        continue;
                    };
                    for axis in 0..3 {
                        let positions = corners.map(|corner| corner.position[axis] as f32);
                        let normals = corners.map(|corner| corner.normal[axis] as f32);
                        planes[axis][next..next + 3].copy_from_slice(&positions);
                        planes[axis + 3][next..next + 3].copy_from_slice(&normals);
                    }
                    next += 3;
                }
            }
            Ok::<_, Fault>(next)
        })?;
        if written != room {
            exec.workers.map(&mut planes, |plane| {
                close_gaps(plane, &room, &written);
                Ok::<_, Fault>(())
            })?;
        }
        unwelded(exec, planes)
    }

    #[inline(always)]
    fn coordinate(&self, axis: usize, step: u32) -> f32 {
        self.frame.offset(axis, (self.origin[axis] + f64::from(step)) * self.cell_size)
    }

    fn strides(&self) -> [usize; 3] {
        let [columns, rows, _] = self.lattice.0;
        [1, columns, columns * rows]
    }

    /// How many nodes each corner of a cube is past the first.
    fn corner_offsets(&self) -> [usize; 8] {
        let [x, y, z] = self.strides();
        [0, x, y, x + y, z, z + x, z + y, z + y + x]
    }

    /// The cubes with corners on both sides of the level, in lattice order.
    fn crossed_cubes(
        &self,
        exec: &Exec,
        values: Numbers,
        level: f64,
        inside: Inside,
    ) -> Result<Buffer<Cube>> {
        let is_solid = move |value: f64| match inside {
            Inside::Below => u8::from(value < level),
            Inside::Above => u8::from(value > level),
        };
        let solid = exec.collect(self.lattice.len(), move |node| is_solid(values.get(node)))?;
        let (solid, offsets) = (&*solid, self.corner_offsets());
        let in_margin = |(step, nodes): (u32, usize)| step == 0 || step as usize + 3 > nodes;
        let parts = exec.workers.morsels(solid.len() - offsets[7], 4 * MORSEL, |nodes| {
            let mut patterns = vec![0_u8; nodes.len()];
            for (corner, offset) in offsets.into_iter().enumerate() {
                let corners = patterns.iter_mut().zip(&solid[nodes.start + offset..]);
                corners.for_each(|(pattern, solid)| *pattern |= solid << corner);
            }
            let crossed = (nodes.start as u32..).zip(patterns).filter(|&(node, pattern)| {
                !matches!(pattern, 0 | u8::MAX)
                    && !self.lattice.steps(node).into_iter().zip(self.lattice.0).any(in_margin)
            });
            Ok::<_, Fault>(
                crossed.map(|(node, pattern)| [node, pattern.into()]).collect::<Vec<_>>(),
            )
        })?;
        exec.concat(&parts)
    }

    /// Works out the crossing of each of the case's edges in the cube at `node`.
    #[inline]
    fn cross(
        &self,
        node: u32,
        case: &Case,
        values: Numbers,
        (level, inside): (f64, Inside),
        crossings: &mut [Crossing; CUBE_EDGES],
    ) {
        let (steps, strides, offsets) =
            (self.lattice.steps(node), self.strides(), self.corner_offsets());
        let ends = [0, 1, 2]
            .map(|axis| [0, 1].map(|end| f64::from(self.coordinate(axis, steps[axis] + end))));
        let corners: [_; 8] = std::array::from_fn(|corner| {
            let node = node as usize + offsets[corner];
            let position = DVec3::from([0, 1, 2].map(|axis| ends[axis][corner >> axis & 1]));
            let rise = strides.map(|stride| values.get(node + stride) - values.get(node - stride));
            let gradient = (DVec3::from(rise) / (2.0 * self.cell_size)).as_vec3().as_dvec3();
            (position, values.get(node), gradient)
        });
        let outward = if inside == Inside::Below { 1.0 } else { -1.0 };
        for (crossing, edge) in crossings.iter_mut().zip(case.edges()) {
            let [(from, from_value, from_gradient), (to, to_value, to_gradient)] =
                edge.map(|corner| corners[usize::from(corner)]);
            let t = (level - from_value) / (to_value - from_value);
            let gradient = from_gradient + (to_gradient - from_gradient) * t;
            let length = hypot(&gradient.to_array());
            let normal = gradient * if length > 0.0 { outward / length } else { 0.0 };
            *crossing = Crossing { position: from + (to - from) * t, normal };
        }
    }
}

/// A triangle wound to agree with its normals, unless two of its corners coincide.
#[inline(always)]
fn wind([a, b, c]: [Crossing; 3]) -> Option<[Crossing; 3]> {
    if a.position == b.position || b.position == c.position || a.position == c.position {
        return None;
    }
    let face = (b.position - a.position).cross(c.position - a.position);
    let normals = a.normal + b.normal + c.normal;
    if normals == DVec3::ZERO && hypot(&face.to_array()) > 0.0 {
        let normal = face / hypot(&face.to_array());
        return Some([a, b, c].map(|corner| Crossing { normal, ..corner }));
    }
    Some(if face.dot(normals) < 0.0 { [a, c, b] } else { [a, b, c] })
}

/// Moves parts that did not fill their room up against each other.
fn close_gaps(plane: &mut Buffer<f32>, room: &[usize], written: &[usize]) {
    let (mut from, mut to) = (0, 0);
    for (room, written) in room.iter().zip(written) {
        plane.copy_within(from..from + written, to);
        (from, to) = (from + room, to + written);
    }
    plane.truncate(to);
}

/// A mesh in which every three points, a position and a normal each, are a triangle.
fn unwelded(exec: &Exec, planes: [Buffer<f32>; 6]) -> Result<Geometry> {
    let len = planes[0].len();
    let [x, y, z, normal @ ..] = planes.map(Plane::from);
    let mut points = Attributes::new(Domain::Point, len);
    points.set(Column::new("P", Type::F32, [x, y, z]));
    points.set(Column::new("normal", Type::F32, normal));
    mesh::assemble(exec, points, exec.collect(len, |vertex| vertex as u32)?)
}
