//! Where a house can stand on a lot.

use glam::DVec2;

use super::claims::Claim;
use super::strips::Strip;
use crate::polygons::canonical::Piece;
use crate::polygons::outlines::widened;
use crate::polygons::ring::{area, sides};
use crate::polygons::strokes::Stroke;

/// The share of a lot's frontage that the rectangle which measures its depth takes.
const HOUSE: f64 = 0.8;

/// Where a lot meets its street.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: DVec2,
    pub facing: DVec2,
    pub frontage: f64,
    pub area: f64,
    pub depth: f64,
    pub seed: u32,
}

impl Site {
    /// `width` is that which lots aim for.
    pub fn of(strip: &Strip, claim: &Claim, lot: &Piece, width: f64) -> Self {
        let [from, to] = claim.span;
        let (position, along) = (strip.rim.at(0.5 * (from + to)), strip.heading(claim.span, width));
        let half = 0.5 * HOUSE * (strip.rim.at(to) - strip.rim.at(from)).dot(along).abs();
        let local = |corner: DVec2| {
            DVec2::new(along.dot(corner - position), along.perp_dot(corner - position))
        };
        let mut depth = f64::INFINITY;
        for ring in lot.rings().map(widened) {
            // The edges that close the lot from behind run against the street.
            for (a, b) in sides(&ring).map(|(a, b)| (local(a), local(b))) {
                if a.x > b.x && a.x > -half && b.x < half {
                    let back = |x: f64| a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x));
                    let (one, other) = (back(a.x.min(half)), back(b.x.max(-half)));
                    depth = if one.max(other) > 0.0 { depth.min(one.min(other)) } else { depth };
                }
            }
        }
        let depth = if depth.is_finite() { depth.max(0.0) } else { 0.0 };
        Self {
            position,
            facing: -along.perp(),
            frontage: to - from,
            area: lot.rings().map(|ring| area(&widened(ring))).sum(),
            depth,
            seed: claim.seed,
        }
    }
}

/// Whether a lot's border passes within `slack` of both ends of a claim's frontage, and its middle.
pub(super) fn is_fronted(strip: &Strip, claim: &Claim, lot: &Piece, slack: f64) -> bool {
    let [from, to] = claim.span;
    [from, from.midpoint(to), to].map(|place| strip.rim.at(place)).into_iter().all(|point| {
        let is_near = |(from, to)| Stroke { from, to, radius: 0.0 }.is_within(slack, point);
        lot.rings().any(|ring| sides(&widened(ring)).any(is_near))
    })
}
