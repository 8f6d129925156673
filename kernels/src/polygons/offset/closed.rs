//! The offset of a polygon: all that its raw offset winds round.

use glam::{DVec2, DVec3, IVec2, Vec2};

use super::Run;
use super::side::{Join, Knot, Sources, side};
use crate::paths::Blend;
use crate::polygons::arrangement::{Arrangement, Crossings};
use crate::polygons::canonical::{Piece, Ring, Tidy};
use crate::polygons::overlay::bounds;
use crate::polygons::plan::tolerance;
use crate::polygons::{pieces, ring};
use crate::{Exec, Result, ensure};

/// A lobe that winds the wrong way is put down to rounding, up to this share of its ring's box.
const STRAY_LOBE: f64 = 1e-4;

/// The rings of an outline with its holes, which come after it, once they are offset.
pub(super) fn offset(
    exec: &Exec,
    mut rings: Vec<Vec<Knot>>,
    join: Join,
    primitive: u32,
) -> Result<Vec<Run>> {
    let mut segments = Vec::new();
    let mut sides = Vec::new();
    let shallowest =
        rings.iter().flatten().map(|knot| -knot.distance).fold(f64::INFINITY, f64::min);
    for (number, knots) in rings.iter_mut().enumerate() {
        let corners: Vec<DVec2> = knots.iter().map(|knot| knot.position).collect();
        let size = bounds(&corners).max - bounds(&corners).min;
        let inward = match number {
            0 => shallowest,
            _ => knots.iter().map(|knot| knot.distance).fold(f64::INFINITY, f64::min),
        };
        // A ring that is sure to close up is spared its raw offset, which would cross itself most.
        if corners.len() < 2 || size.truncate().min_element() < 2.0 * inward {
            if number == 0 {
                return Ok(Vec::new());
            }
            continue;
        }
        let area = ring::area(&corners);
        ensure!(
            stray_area(exec, &corners, area)? <= STRAY_LOBE * size.x * size.y,
            "a ring of primitive {primitive} crosses itself, so it has no one inside; untangle it \
             with polygonBoolean, or leave it open to move it sideways"
        );
        if (area < 0.0) == (number == 0) {
            knots.reverse();
        }
        let marks = side(knots, true, join, 1.0);
        segments.extend(ring::sides(&marks).map(<[_; 2]>::from));
        sides.push(marks.iter().map(|mark| mark.position).collect::<Vec<_>>());
    }
    let sources = Sources::new(exec, segments)?;
    let mut runs = Vec::new();
    for piece in wound(exec, &sides, sources.tolerance, 1)? {
        for (after_outline, ring) in piece.rings().enumerate() {
            runs.push(Run {
                corners: corners(&sources, ring),
                primitive,
                is_closed: true,
                after_outline,
            });
        }
    }
    Ok(runs)
}

/// The pieces that the rings wind round, counter-clockwise for a `sign` of 1.
fn wound(exec: &Exec, rings: &[Vec<DVec2>], tolerance: f64, sign: i32) -> Result<Vec<Piece>> {
    let mut arrangement = Arrangement::new(exec, tolerance, rings.iter().map(Vec::len).sum())?;
    rings.iter().for_each(|ring| arrangement.add_outline(ring.iter().copied(), IVec2::X));
    let subdivision = arrangement.subdivide(exec, Crossings::Split)?;
    // A corner that is straight in plan may still bend in height.
    let tidy = Tidy { straight: -1.0, speck: tolerance * tolerance };
    let mut pieces = pieces::trace(exec, &subdivision, |layers| layers.x * sign > 0, &tidy)?;
    Piece::sort(&mut pieces);
    Ok(pieces)
}

/// The area that a ring winds round against the sign of its own `area`.
fn stray_area(exec: &Exec, corners: &[DVec2], area: f64) -> Result<f64> {
    if area != 0.0 && ring::is_convex(corners) {
        return Ok(0.0);
    }
    let (tolerance, sign) = (tolerance(ring::magnitude(corners)), if area < 0.0 { 1 } else { -1 });
    let lobes = wound(exec, &[corners.to_vec()], tolerance, sign)?;
    Ok(lobes.iter().map(|lobe| ring::area(&widened(&lobe.outline))).sum())
}

fn widened(ring: &Ring) -> Vec<DVec2> {
    ring.iter().map(|&corner| Vec2::from(corner).as_dvec2()).collect()
}

/// A ring's corners with their sources, less those that are straight in height as well as in plan.
fn corners(sources: &Sources, ring: &Ring) -> Vec<(DVec2, Blend)> {
    let place = |position: DVec2| {
        let segment = sources.find(position);
        let (blend, [from, to]) = (sources.blend(segment, position), sources.segments[segment]);
        (
            position
                .extend(from.knot.height + (to.knot.height - from.knot.height) * blend.fraction),
            blend,
        )
    };
    let all: Vec<_> = widened(ring).into_iter().map(place).collect();
    let at = |corner: usize| -> DVec3 { all[corner % all.len()].0 };
    let is_straight = |from: usize, corner: usize, to: usize| {
        let (chord, arm) = (at(to) - at(from), at(corner) - at(from));
        let is_between = 0.0 < arm.dot(chord) && arm.dot(chord) < chord.length_squared();
        is_between && arm.cross(chord).length() <= sources.tolerance * chord.length()
    };
    // The middle of what is dropped is looked at too, lest a gentle curve go bit by bit.
    let is_spare =
        |from, corner, to| is_straight(from, corner, to) && is_straight(from, (from + to) / 2, to);
    let mut kept = vec![0];
    for corner in 1..all.len() {
        if !is_spare(kept[kept.len() - 1], corner, corner + 1) {
            kept.push(corner);
        }
    }
    match kept[..] {
        [] | [_] | [_, _] => kept = (0..all.len()).collect(),
        [_, second, _, .., last] if is_spare(last, all.len(), all.len() + second) => {
            kept.remove(0);
        }
        _ => {}
    }
    kept.into_iter().map(|corner| (all[corner].0.truncate(), all[corner].1)).collect()
}
