//! The pieces that every mesh maker assembles its output from.

use crate::geometry::{Attributes, Geometry, POLY, Topology};
use crate::memory::Buffer;
use crate::{Exec, Result, split_by};

/// Three point indices.
pub(super) type Triangle = [u32; 3];

/// The bytes that a triangle's topology takes: three vertices, a start and a count.
const TRIANGLE_BYTES: usize = 5 * size_of::<u32>();

/// Checks a mesh of `points` points, with `planes` dense planes, against the limits.
pub(crate) fn admit(exec: &Exec, points: f64, planes: usize, triangles: f64) -> Result<[usize; 2]> {
    let point_bytes = planes * size_of::<u32>();
    let admitted = exec.admit(points, point_bytes, "mesh points")?;
    exec.admit(3.0 * triangles, size_of::<u32>(), "mesh vertices")?;
    exec.admit_bytes(points * point_bytes as f64 + triangles * TRIANGLE_BYTES as f64)?;
    Ok([admitted, triangles as usize])
}

/// Triangles over `points`, three vertices each.
pub(crate) fn assemble(exec: &Exec, points: Attributes, vertices: Buffer<u32>) -> Result<Geometry> {
    let mut mesh = Geometry::cloud(points);
    mesh.set_primitives(Topology::regular(exec, vertices, 3)?, POLY);
    Ok(mesh)
}

/// Splits the planes of a column alike into consecutive parts, one for each task.
pub(super) fn split_planes<'a, const N: usize>(
    planes: &'a mut [Buffer<f32>; N],
    lengths: &'a [usize],
) -> impl Iterator<Item = [&'a mut [f32]; N]> {
    let mut parts = planes.each_mut().map(|plane| split_by(plane, lengths.iter().copied()));
    lengths.iter().map(move |_| parts.each_mut().map(|part| part.next().unwrap_or_default()))
}
