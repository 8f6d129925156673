//! The offset of an open polyline: one side of the border of the band about it.

use glam::IVec2;

use super::Run;
use super::side::{Join, Knot, Sources, cap, side};
use crate::polygons::arrangement::{Arrangement, Crossings};
use crate::{Exec, Result};

/// A part of the raw offset that nothing covers.
struct Part {
    segment: usize,
    /// Its vertices, and how far along the segment the first is.
    ends: [u32; 2],
    fraction: f64,
}

/// The runs of the raw offset that are no nearer to any part of the polyline than its distance.
pub(super) fn offset(exec: &Exec, knots: &[Knot], join: Join, primitive: u32) -> Result<Vec<Run>> {
    if knots.len() < 2 {
        return Ok(Vec::new());
    }
    let [own, other] = [1.0, -1.0].map(|sign| side(knots, false, join, sign));
    let sources = Sources::new(exec, own.windows(2).map(|pair| [pair[0], pair[1]]).collect())?;
    let band = (own.iter().map(|mark| mark.position).chain(cap(own[own.len() - 1])))
        .chain(other.iter().rev().map(|mark| mark.position).chain(cap(other[0])));
    let mut arrangement = Arrangement::new(exec, sources.tolerance, 2 * own.len() + other.len())?;
    arrangement.add_outline(band, IVec2::X);
    sources.segments.iter().for_each(|ends| arrangement.add_cut(ends.map(|end| end.position)));
    let subdivision = arrangement.subdivide(exec, Crossings::Split)?;

    let blend = |segment, vertex| sources.blend(segment, subdivision.position(vertex));
    let mut parts = Vec::new();
    for (edge, above) in subdivision.edges.iter().zip(&subdivision.layers) {
        if edge.is_cut && (above.x == 0 || above.x == edge.layers.x) {
            let [from, to] = [edge.from, edge.to].map(|end| subdivision.position(end));
            let segment = sources.find(from.midpoint(to));
            let [start, end] = sources.segments[segment].map(|mark| mark.position);
            let is_forward = (to - from).dot(end - start) > 0.0;
            let ends = if is_forward { [edge.from, edge.to] } else { [edge.to, edge.from] };
            parts.push(Part { segment, ends, fraction: blend(segment, ends[0]).fraction });
        }
    }
    parts.sort_by(|a, b| a.segment.cmp(&b.segment).then(a.fraction.total_cmp(&b.fraction)));

    // The way to a pivot may bridge a gap in a run, but is no part of the offset at its ends.
    let is_true = |part: &Part| !sources.segments[part.segment].iter().any(|mark| mark.is_pivot);
    let run = |chain: &[Part]| {
        let chain = &chain[chain.iter().position(is_true)?..=chain.iter().rposition(is_true)?];
        let corners = chain.iter().map(|part| (part, 0)).chain(chain.last().map(|part| (part, 1)));
        let corners = corners.map(|(part, end)| {
            (subdivision.position(part.ends[end]), blend(part.segment, part.ends[end]))
        });
        Some(Run { corners: corners.collect(), primitive, is_closed: false, after_outline: 0 })
    };
    Ok(parts.chunk_by(|a, b| a.ends[1] == b.ends[0]).filter_map(run).collect())
}
