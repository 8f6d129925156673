//! A pad as its rings and their edges, under one plane.

use glam::{DMat2, DVec2, DVec3, Vec3Swizzles};

use super::pieces::{Incline, Piece, Shape};
use crate::polygons::ring::sides;
use crate::proximity::source::{Source, SourceOutlines};
use crate::{Exec, Result};

/// A face with more rise than this for each unit in plan is a wall, and presses nothing.
const STEEPEST: f64 = 2.0;

/// Adds the pieces and the rings of the `listed` outlines.
pub(super) fn add<'a>(
    exec: &Exec,
    source: &Source,
    (outlines, listed): (&'a SourceOutlines, &[u32]),
    rings: &mut Vec<&'a [DVec2]>,
    pieces: &mut Vec<Piece>,
) -> Result<()> {
    let members = |outline: u32| {
        let holes = outlines.holes_in(outline as usize).iter().copied();
        [outline].into_iter().chain(holes).map(|ring| ring as usize)
    };
    let count = listed.iter().flat_map(|&it| members(it)).map(|it| outlines.corners(it).len() + 1);
    exec.admit_bytes(count.sum::<usize>() as f64 * size_of::<Piece>() as f64)?;
    for &outline in listed {
        exec.check()?;
        let corners = members(outline).flat_map(|ring| {
            let vertices = source.topology.vertices(outlines.primitives[ring] as usize);
            vertices.take(outlines.corners(ring).len()).map(|vertex| source.corner(vertex))
        });
        let Some(incline) = plane_under(corners) else { continue };
        let first = rings.len();
        for corners in members(outline).map(|ring| outlines.corners(ring)) {
            let shape = Shape::Ring { ring: rings.len(), outline: first };
            pieces.push(Piece { shape, incline });
            rings.push(corners);
            pieces.extend(sides(corners).filter(|(from, to)| from != to).map(|(from, to)| {
                let length = from.distance(to);
                let heading = (to - from) / length;
                Piece { shape: Shape::Strip { from, heading, length, radii: [0.0; 2] }, incline }
            }));
        }
    }
    Ok(())
}

/// The plane that fits the corners by least squares, lowered until none is under it. It then lies
/// under the pad however that is cut into triangles.
fn plane_under(corners: impl Iterator<Item = DVec3> + Clone) -> Option<Incline> {
    let (origin, count) = (corners.clone().next()?, corners.clone().count() as f64);
    let mean = corners.clone().map(|corner| corner - origin).sum::<DVec3>() / count;
    let (mut spread, mut rise) = (DMat2::ZERO, DVec2::ZERO);
    for offset in corners.clone().map(|corner| corner - origin - mean) {
        spread += DMat2::from_cols(offset.xz() * offset.x, offset.xz() * offset.z);
        rise += offset.xz() * offset.y;
    }
    let size = spread.x_axis.x + spread.y_axis.y;
    if spread.determinant() <= 1e-14 * size * size {
        return None;
    }
    let slope = spread.inverse() * rise;
    let above = |corner: &DVec3| corner.y - slope.dot((*corner - origin).xz());
    let through = corners.min_by(|a, b| above(a).total_cmp(&above(b)))?;
    (slope.length() <= STEEPEST).then_some(Incline { through, slope })
}
