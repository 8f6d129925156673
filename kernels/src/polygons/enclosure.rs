//! Whether points lie within an outline.

use glam::DVec2;

use super::ring::{are_opposed, magnitude, sides, turn};
use super::strokes::{FEW, Stroke, StrokeIndex};
use crate::meter::Meter;
use crate::spatial::{Aabb, Bvh};
use crate::{Exec, Result};

/// The first of the `points` that is outside the finite `outline`, by the even-odd rule, and more
/// than `slack` from it. The slack must allow for rounding. Points that are not finite are passed over.
pub(crate) fn first_outside(
    exec: &Exec,
    outline: &[DVec2],
    points: &[DVec2],
    slack: f64,
) -> Result<Option<usize>> {
    let edges = sides(outline).map(|(from, to)| Stroke { from, to, radius: 0.0 });
    let index = StrokeIndex::new(exec, edges.collect())?;
    // A walk from point to point counts the edges that it crosses. Short steps meet few.
    let spot = |point: usize| Some(Aabb::at(points[point].extend(0.0)));
    let is_large = outline.len().min(points.len()) > FEW;
    let tree = is_large.then(|| Bvh::new(exec, points.len(), spot)).transpose()?;
    let walk =
        (0..points.len()).map(|step| tree.as_ref().map_or(step, |it| it.items()[step] as usize));

    let beyond = 2.0 * magnitude(outline) + slack;
    let (mut from, mut is_inside, mut first) = (DVec2::splat(beyond), false, None::<usize>);
    Meter::work(exec, "comparisons of holes with their outline").run(|work| {
        for point in walk.filter(|&point| points[point].is_finite()) {
            let to = points[point];
            if to.abs().max_element() < beyond {
                let (mut is_on_edge, mut has_crossed) = (false, false);
                work.add(index.near(&Stroke { from, to, radius: slack }, |edge| {
                    let edge = index.strokes()[edge];
                    is_on_edge |= edge.distance_squared(to) <= slack * slack;
                    has_crossed ^= (turn(from, to, edge.from) > 0.0)
                        != (turn(from, to, edge.to) > 0.0)
                        && are_opposed(
                            turn(edge.from, edge.to, from),
                            turn(edge.from, edge.to, to),
                        );
                }))?;
                if is_on_edge {
                    continue;
                }
                (from, is_inside) = (to, is_inside != has_crossed);
                if is_inside {
                    continue;
                }
            }
            first = Some(first.map_or(point, |first| first.min(point)));
        }
        Ok(first)
    })
}
