//! A mesh's triangles, with their normals and the angles at their corners.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::geometry::{Geometry, POLY, Vectors};
use crate::isa::LANES;
use crate::math::block::atan2;
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::surfaces::mesh::Triangle;
use crate::{Exec, Fault, MORSEL, Result, ensure};

/// A triangle. One without an area is all zeros, which change no sum that began at +0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Face {
    pub normal: DVec3,
    pub angles: [f64; 3],
}

/// The fans that fill a mesh's polygons. Their corners are numbered three to a triangle.
pub(super) struct Faces {
    triangles: Buffer<Triangle>,
    faces: Buffer<Face>,
}

impl Faces {
    /// Refuses a mesh that has points but no polygon.
    pub fn of(exec: &Exec, mesh: &Geometry, positions: Vectors) -> Result<Self> {
        let triangles = fans(exec, mesh)?;
        let (mut faces, listed) = (exec.buffer(triangles.len())?, &*triangles);
        exec.workers.chunks(&mut faces, MORSEL / 4, |start, part| {
            for (faces, triangles) in part.chunks_mut(LANES).zip(listed[start..].chunks(LANES)) {
                measure(exec, &positions, triangles, faces);
            }
            Ok::<_, Fault>(())
        })?;
        Ok(Self { triangles, faces })
    }

    pub fn all(&self) -> &[Face] {
        &self.faces
    }

    /// The corners of each point in ascending order, in the block that `places` gives the point.
    pub fn corners_by(&self, exec: &Exec, places: &[u32]) -> Result<(Blocks, Buffer<u32>)> {
        let points = self.triangles.as_flattened();
        let mut cursors = exec.filled(places.len(), 0_u32)?;
        let cursors = &mut *cursors;
        for part in points.chunks(16 * MORSEL) {
            exec.check()?;
            part.iter().for_each(|&point| cursors[places[point as usize] as usize] += 1);
        }
        cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let blocks = Blocks::starting_at(exec, cursors, points.len())?;

        let mut corners = exec.buffer(points.len())?;
        let sorted = &mut *corners;
        for (part, first) in points.chunks(16 * MORSEL).zip((0..).step_by(16 * MORSEL)) {
            exec.check()?;
            for (&point, corner) in part.iter().zip(first as u32..) {
                let cursor = &mut cursors[places[point as usize] as usize];
                sorted[*cursor as usize] = corner;
                *cursor += 1;
            }
        }
        Ok((blocks, corners))
    }
}

fn fans(exec: &Exec, mesh: &Geometry) -> Result<Buffer<Triangle>> {
    let (topology, is_poly) = (mesh.topology(), mesh.kind_test(POLY));
    let (counts, starts, points) = (&*topology.counts, &*topology.starts, &*topology.vertex_points);
    let size = |primitive: usize| {
        let is_polygon = is_poly.is_none_or(|is_poly| is_poly(primitive));
        Ok(if is_polygon { counts[primitive].saturating_sub(2).into() } else { 0.0 })
    };
    let fans = Blocks::new(exec, counts.len(), size_of::<Face>(), "triangles", size)?;
    ensure!(
        fans.total() > 0 || mesh.points().is_empty(),
        "the input has no polygon (a {POLY:?} of 3 or more vertices) among its {} points and {} \
         primitives; connect a mesh, and set topology to \"keep\" on any filter",
        mesh.points().len(),
        counts.len()
    );
    exec.admit_indices(3.0 * fans.total() as f64, "corners")?;
    let [triangles] = fans.fill(exec, |primitive| {
        let polygon = &points[starts[primitive] as usize..];
        move |rank| [[polygon[0], polygon[rank + 1], polygon[rank + 2]]]
    })?;
    Ok(triangles)
}

/// Measures up to [`LANES`] triangles, so that their angles can share vector lanes.
fn measure(exec: &Exec, positions: &Vectors, triangles: &[Triangle], faces: &mut [Face]) {
    let [mut sines, mut cosines, mut angles] = [[[0.0; 3]; LANES]; 3];
    for (lane, (triangle, face)) in triangles.iter().zip(&mut *faces).enumerate() {
        let at = |corner: usize| positions.get(triangle[corner] as usize);
        let (a, b, c) = (at(0), at(1), at(2));
        for (corner, (next, last)) in
            [(b - a, c - a), (c - b, a - b), (a - c, b - c)].iter().enumerate()
        {
            sines[lane][corner] = next.cross(*last).length();
            cosines[lane][corner] = next.dot(*last);
        }
        face.normal = (b - a).cross(c - a) / sines[lane][0];
    }
    atan2(exec.isa, sines.as_flattened(), cosines.as_flattened(), angles.as_flattened_mut());
    for ((face, angles), [doubled_area, ..]) in faces.iter_mut().zip(angles).zip(sines) {
        let has_area = doubled_area > 0.0 && doubled_area.is_finite();
        *face = if has_area { Face { angles, ..*face } } else { Face::zeroed() };
    }
}
