//! Measuring a list of edges.

use crate::geometry::Vectors;
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The two points that an edge joins.
pub type Edge = [u32; 2];

/// How many edges touch each of `points` points.
pub fn degrees(exec: &Exec, edges: &[Edge], points: usize) -> Result<Buffer<u32>> {
    let mut degrees = exec.filled(points, 0)?;
    let counts = &mut *degrees;
    edges.as_flattened().iter().for_each(|&point| counts[point as usize] += 1);
    Ok(degrees)
}

/// The length of each edge.
pub fn lengths(exec: &Exec, edges: &[Edge], positions: Vectors) -> Result<Buffer<f32>> {
    exec.collect(edges.len(), |edge| {
        let [from, to] = edges[edge].map(|point| positions.get(point as usize));
        (to - from).length() as f32
    })
}
