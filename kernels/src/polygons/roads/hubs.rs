//! Filling the notch at a sharp corner, and between ends that meet.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::network::{Filler, Gate, NONE, Network};
use crate::meter::Meter;
use crate::polygons::clusters::Sets;
use crate::polygons::plan::{angle, arc};
use crate::polygons::ring::{sides, turn};
use crate::polygons::strokes::{Stroke, StrokeIndex};
use crate::{Exec, Result};

/// The hull of some gates, each with the end of its strip that it is at. Where the roads leave more
/// than half a turn empty, it goes round the outside in an arc.
pub(super) fn hub(ends: &[(Gate, usize)], anchor: u32) -> Filler {
    let mut corners: Vec<DVec2> = ends.iter().flat_map(|(gate, _)| gate.sides).collect();
    let heading = |&(gate, end): &(Gate, usize)| {
        let arm = gate.sides[end] - gate.sides[1 - end];
        (angle(DVec2::X, arm), gate, end)
    };
    let mut ends: Vec<_> = ends.iter().map(heading).collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (place, ((from, gate, end), (to, next, _))) in sides(&ends).enumerate() {
        let empty = to - from + if place + 1 == ends.len() { TAU } else { 0.0 };
        if empty > PI {
            // Between unlike widths the narrower is rounded, and the hull tapers to the wider.
            let centre = gate.centre.truncate();
            let arm = (gate.sides[end] - centre).normalize() * gate.half_width.min(next.half_width);
            corners.extend(arc(centre.midpoint(next.centre.truncate()), arm, empty - PI));
        }
    }
    Filler {
        outline: hull(corners),
        spine: [ends[0].1.centre, ends[ends.len() - 1].1.centre],
        anchor,
        is_fillet: false,
    }
}

/// The convex hull, counter-clockwise, by Andrew's monotone chain.
fn hull(mut corners: Vec<DVec2>) -> Vec<DVec2> {
    corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &corner in &corners {
            while matches!(hull[start..], [.., a, b] if turn(a, b, corner) <= 0.0) {
                hull.pop();
            }
            hull.push(corner);
        }
        hull.pop();
        corners.reverse();
    }
    hull
}

/// Adds a hub wherever the ends of roads are within half a width of each other.
pub(super) fn join_ends(exec: &Exec, network: &mut Network) -> Result<()> {
    let all = (0..network.strips.len() as u32).flat_map(|strip| [(strip, 0), (strip, 1)]);
    let ends: Vec<(u32, usize)> =
        all.filter(|&(strip, end)| network.strips[strip as usize].links[end] == NONE).collect();
    let gates: Vec<Gate> = ends.iter().map(|&(strip, end)| *network.gates_of(strip)[end]).collect();
    let dot = |gate: &Gate, radius| Stroke {
        from: gate.centre.truncate(),
        to: gate.centre.truncate(),
        radius,
    };
    let index = StrokeIndex::new(exec, gates.iter().map(|gate| dot(gate, 0.0)).collect())?;
    let mut sets = Sets::new(ends.len());
    Meter::work(exec, "comparisons of roads").run(|work| {
        gates.iter().enumerate().try_for_each(|(one, gate)| {
            // A road's own ends meet only if it goes somewhere between them.
            let length = |end: usize| network.strips[ends[end].0 as usize].arcs[ends[end].1];
            work.add(index.near(&dot(gate, gate.half_width), |other| {
                let apart = gates[other].centre - gate.centre;
                let is_stub = one / 2 == other / 2 && length(one | 1) < 2.0 * gate.half_width;
                if apart.truncate().length() < gate.half_width
                    && apart.z.abs() <= network.clearance
                    && !is_stub
                {
                    sets.join(one as u32, other as u32);
                }
            }))
        })
    })?;
    let mut groups: Vec<(u32, usize)> = sets.labels().into_iter().zip(0..).collect();
    groups.sort_unstable();
    for group in groups.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let anchor = ends[group[0].1].0;
        let met: Vec<_> = group.iter().map(|&(_, end)| (gates[end], ends[end].1)).collect();
        network.fillers.push(hub(&met, anchor));
        network.ties.extend(group[1..].iter().map(|&(_, end)| [anchor, ends[end].0]));
    }
    Ok(())
}
