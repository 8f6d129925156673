//! The surface where a sampled field crosses a level, by marching tetrahedra.

use glam::DVec3;

use super::lattice::Lattice;
use super::mesh::{self, careful_length, split_planes};
use crate::geometry::{Attributes, Column, Domain, Geometry, Numbers, Plane, Type};
use crate::hash::{combine, wrap};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// A cube's corners are numbered `dx + 2 dy + 4 dz`, and its tetrahedra share the diagonal 0–7.
const TETRAHEDRA: [[u8; 4]; 6] =
    [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]];

/// Crossed cubes that one task triangulates.
const CUBES_PER_TASK: usize = 512;

/// Two corners of a tetrahedron.
type Edge = [usize; 2];

/// The triangles of a tetrahedron, given a bit for each solid corner.
const fn cuts(solid: u8) -> &'static [[Edge; 3]] {
    const AB: Edge = [0, 1];
    const AC: Edge = [0, 2];
    const AD: Edge = [0, 3];
    const BC: Edge = [1, 2];
    const BD: Edge = [1, 3];
    const CD: Edge = [2, 3];
    match solid {
        0b0001 | 0b1110 => &[[AB, AC, AD]],
        0b0010 | 0b1101 => &[[AB, BC, BD]],
        0b0100 | 0b1011 => &[[AC, BC, CD]],
        0b1000 | 0b0111 => &[[AD, BD, CD]],
        0b0011 | 0b1100 => &[[AC, AD, BD], [AC, BD, BC]],
        0b0101 | 0b1010 => &[[AB, AD, CD], [AB, CD, BC]],
        0b1001 | 0b0110 => &[[AB, AC, CD], [AB, CD, BD]],
        _ => &[],
    }
}

/// What one pattern of solid corners gives in a whole cube.
#[derive(Clone, Copy)]
struct Case {
    /// The crossed edges, each once, lower corner first.
    edges: [[u8; 2]; 19],
    edge_count: u8,
    /// Places in `edges`.
    triangles: [[u8; 3]; 12],
    triangle_count: u8,
}

impl Case {
    const EMPTY: Self =
        Self { edges: [[0; 2]; 19], edge_count: 0, triangles: [[0; 3]; 12], triangle_count: 0 };

    fn new(solid: u8) -> Self {
        let mut case = Self::EMPTY;
        for corners in TETRAHEDRA {
            let pattern = (0..4).map(|k| (solid >> corners[k] & 1) << k).sum();
            for cut in cuts(pattern) {
                let triangle = cut.map(|[from, to]| case.edge(corners[from], corners[to]));
                case.triangles[usize::from(case.triangle_count)] = triangle;
                case.triangle_count += 1;
            }
        }
        case
    }

    fn edge(&mut self, from: u8, to: u8) -> u8 {
        let (edge, count) = ([from.min(to), from.max(to)], usize::from(self.edge_count));
        self.edges[..count].iter().position(|&known| known == edge).unwrap_or_else(|| {
            self.edges[count] = edge;
            self.edge_count += 1;
            count
        }) as u8
    }
}

static CASES: std::sync::LazyLock<[Case; 256]> =
    std::sync::LazyLock::new(|| std::array::from_fn(|solid| Case::new(solid as u8)));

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
        Ok(Some(Self { lattice, origin: first - 1.0, cell_size }))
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
        let points = |&[_, solid]: &Cube| 3 * usize::from(cases[solid as usize].triangle_count);
        let room: Vec<usize> =
            cubes.chunks(CUBES_PER_TASK).map(|cubes| cubes.iter().map(points).sum()).collect();
        let most = room.iter().sum::<usize>() as f64;
        let [most, _] = mesh::admit(exec, most, 6, most / 3.0)?;

        let mut planes = exec.buffers::<f32, 6>(most)?;
        let parts = split_planes(&mut planes, &room).zip(cubes.chunks(CUBES_PER_TASK));
        let written = exec.workers.map(parts, |(planes, cubes)| {
            let (mut next, mut crossings) = (0, [Crossing::default(); 19]);
            for &[node, solid] in cubes {
                let case = &cases[solid as usize];
                self.cross(node, case, values, (level, inside), &mut crossings);
                for edges in &case.triangles[..case.triangle_count.into()] {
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
        ((self.origin[axis] + f64::from(step)) * self.cell_size) as f32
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
        crossings: &mut [Crossing; 19],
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
        for (crossing, edge) in crossings.iter_mut().zip(&case.edges[..case.edge_count.into()]) {
            let [(from, from_value, from_gradient), (to, to_value, to_gradient)] =
                edge.map(|corner| corners[usize::from(corner)]);
            let t = (level - from_value) / (to_value - from_value);
            let gradient = from_gradient + (to_gradient - from_gradient) * t;
            let length = careful_length(gradient);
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
    if normals == DVec3::ZERO && careful_length(face) > 0.0 {
        let normal = face / careful_length(face);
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
