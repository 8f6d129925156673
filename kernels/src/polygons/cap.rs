//! Filling an outline with triangles on its own corners.

use glam::DVec2;

use super::ring;
use crate::{Exec, Result};

/// Counter-clockwise triangles of `corners` that cover the outline once, whichever way it runs.
/// A convex outline gets the fan from its first corner.
pub fn cap_triangles(exec: &Exec, corners: &[[f64; 2]]) -> Result<Vec<[u32; 3]>> {
    exec.check()?;
    let outline: &[DVec2] = bytemuck::cast_slice(corners);
    if ring::is_convex(outline) {
        let is_clockwise = ring::area(outline) < 0.0;
        let blade = |last| if is_clockwise { [0, last, last - 1] } else { [0, last - 1, last] };
        return Ok((2..corners.len() as u32).map(blade).collect());
    }
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(corners.iter().copied(), &[], &mut indices);
    let upright = |&[a, b, c]: &[u32; 3]| {
        let area = ring::area(&[a, b, c].map(|corner| outline[corner as usize]));
        (area != 0.0).then_some(if area > 0.0 { [a, b, c] } else { [a, c, b] })
    };
    Ok(indices.as_chunks().0.iter().filter_map(upright).collect())
}
