//! Flipping the inner edges of a triangulation until it is a constrained Delaunay one.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::meter::Tally;

/// The Delaunay triangles of the same corners and border, each from its least corner, in order.
/// Triangles are counter-clockwise.
pub(super) fn flipped(
    triangles: &[[u32; 3]],
    position: impl Fn(u32) -> DVec2,
    work: &mut Tally,
) -> Result<Vec<[u32; 3]>> {
    let turns = |[a, b, c]: [u32; 3]| [([a, b], c), ([b, c], a), ([c, a], b)];
    let edges = || triangles.iter().copied().flat_map(turns);
    let mut apexes: FxHashMap<[u32; 2], u32> = edges().collect();
    let mut doubtful: Vec<[u32; 2]> =
        edges().map(|(edge, _)| edge).filter(|[a, b]| a < b).collect();
    let coord = |corner| robust::Coord { x: position(corner).x, y: position(corner).y };
    while let Some([a, b]) = doubtful.pop() {
        work.add(1)?;
        let (Some(&c), Some(&d)) = (apexes.get(&[a, b]), apexes.get(&[b, a])) else { continue };
        if robust::incircle(coord(a), coord(b), coord(c), coord(d)) > 0.0 {
            apexes.remove(&[a, b]);
            apexes.remove(&[b, a]);
            apexes.extend([[a, d, c], [d, b, c]].into_iter().flat_map(turns));
            doubtful.extend([[a, d], [d, b], [b, c], [c, a]]);
        }
    }
    let all = apexes.into_iter().map(|([a, b], c)| [a, b, c]);
    let mut triangles: Vec<_> = all.filter(|[a, b, c]| a < b && a < c).collect();
    triangles.sort_unstable();
    Ok(triangles)
}
