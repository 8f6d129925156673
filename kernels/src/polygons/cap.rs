//! Filling an outline with triangles on its own corners.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::arrangement::{Arrangement, Crossings};
use super::subdivision::Subdivision;
use super::{monotone, ring};
use crate::{Exec, Result};

/// Rings whose edges cross more often than this, for each corner, outline nothing worth finding.
const MOST_CROSSINGS: usize = 4;

/// Counter-clockwise triangles of `corners` that cover the outline once, whichever way it runs.
/// A convex outline gets the fan from its first corner.
pub fn cap_triangles(exec: &Exec, corners: &[[f64; 2]]) -> Result<Vec<[u32; 3]>> {
    let outline: &[DVec2] = bytemuck::cast_slice(corners);
    match ring::is_convex(outline) {
        true => Ok(fan(outline)),
        false => triangulate(exec, outline, std::slice::from_ref(&(0..outline.len()))),
    }
}

fn fan(outline: &[DVec2]) -> Vec<[u32; 3]> {
    let is_clockwise = ring::area(outline) < 0.0;
    let blade = |last| if is_clockwise { [0, last, last - 1] } else { [0, last - 1, last] };
    (2..outline.len() as u32).map(blade).collect()
}

/// Counter-clockwise triangles of `corners`, none of no area, that cover the first of the `rings`
/// less the others. Rings may touch. Where rounding has pushed a corner across an edge, the edge is
/// led round it. What is not finite or is hopelessly tangled gets the outline's fan.
pub(crate) fn triangulate(
    exec: &Exec,
    corners: &[DVec2],
    rings: &[Range<usize>],
) -> Result<Vec<[u32; 3]>> {
    let give_up = || Ok(fan(&corners[rings[0].clone()]));
    if !corners.iter().all(|corner| corner.is_finite()) {
        return give_up();
    }
    // Flattening leaves noise in the last bits, which would make slivers of corners in a line.
    let resolution = ring::resolution(corners);
    let step = f64::from_bits((16.0 * resolution).to_bits() & f64::INFINITY.to_bits());
    let mut arrangement = Arrangement::new(exec, resolution, corners.len())?;
    let (mut owners, mut vertices) = (Vec::with_capacity(corners.len()), Vec::new());
    for (number, ring) in rings.iter().enumerate() {
        exec.check()?;
        vertices.clear();
        for corner in ring.clone() {
            let vertex = arrangement.vertices.weld((corners[corner] / step).round() * step);
            owners.extend((vertex as usize == owners.len()).then_some(corner as u32));
            vertices.push(vertex);
        }
        let is_forward = (ring::area(&corners[ring.clone()]) > 0.0) == (number == 0);
        arrangement.add_ring(&vertices, if is_forward { IVec2::X } else { IVec2::NEG_X });
    }
    let crossings = Crossings::Avoid { most: MOST_CROSSINGS * corners.len() };
    if !arrangement.resolve(exec, crossings, resolution)? {
        return give_up();
    }
    let Some(subdivision) = Subdivision::of(exec, &arrangement)? else { return give_up() };
    // A crossing that could not be avoided is no corner, and its triangles are left out.
    let owner = |vertex: u32| owners.get(subdivision.vertices[vertex as usize].1 as usize).copied();
    let triangles = monotone::fill(exec, &subdivision)?.into_iter();
    Ok(triangles.filter_map(|[a, b, c]| Some([owner(a)?, owner(b)?, owner(c)?])).collect())
}
