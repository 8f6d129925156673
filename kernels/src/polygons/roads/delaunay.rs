//! Flipping the inner edges of a triangulation until it is a constrained Delaunay one.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::meter::Tally;
use crate::polygons::ring::{are_opposed, turn};
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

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

/// Delaunay edges from each corner after `first_inner` to its nearest within `reach` on either side
/// in u. A sweep by u fans out across a long road that runs along v, which would take a quadratic
/// number of flips to undo, unless these part it. None crosses another or the `border`.
pub(super) fn rungs(
    exec: &Exec,
    (corners, first_inner): (&[DVec2], usize),
    border: &StrokeIndex,
    reach: f64,
    work: &mut Tally,
) -> Result<Vec<[DVec2; 2]>> {
    let dot = |&at: &DVec2| Stroke { from: at, to: at, radius: 0.0 };
    let index = StrokeIndex::new(exec, corners.iter().map(dot).collect())?;
    let (mut rungs, mut near) = (Vec::new(), Vec::new());
    for &from in &corners[first_inner..] {
        near.clear();
        work.add(index.near(&Stroke { radius: reach, ..dot(&from) }, |it| near.push(corners[it])))?;
        for way in [-1.0, 1.0] {
            let is_ahead = |to: &DVec2| way * (to.x - from.x) > (to.y - from.y).abs();
            let rank = |to: &DVec2| (to.distance_squared(from), to.x, to.y);
            let nearer = |best: DVec2, to: DVec2| if rank(&to) < rank(&best) { to } else { best };
            let Some(to) = near.iter().copied().filter(is_ahead).reduce(nearer) else { continue };
            // An edge is a Delaunay one if the circle that it spans is empty.
            let slack = 1e-9 * from.distance_squared(to);
            let is_outside =
                |&it: &DVec2| it == from || it == to || (it - from).dot(it - to) > slack;
            let mut is_clear = from.distance(to) < reach && near.iter().all(is_outside);
            border.near(&Stroke { from, to, radius: 1e-6 * reach }, |edge| {
                let Stroke { from: start, to: end, .. } = border.strokes()[edge];
                is_clear &= !are_opposed(turn(from, to, start), turn(from, to, end))
                    || !are_opposed(turn(start, end, from), turn(start, end, to));
            });
            rungs.extend(is_clear.then_some([from, to]));
        }
    }
    Ok(rungs)
}
