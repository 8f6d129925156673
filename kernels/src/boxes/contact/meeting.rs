//! Whether two boxes meet.

use glam::DVec3;

use super::body::{Extent, Placed, Query, Stored};

/// The tolerance of a test of turned boxes, as a share of the coordinates in it.
const TOLERANCE: f64 = 1e-12;
/// Two axes are parallel if the square of the sine between them is less than this.
const PARALLEL: f64 = 1e-12;

/// When a query meets a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContactMode {
    /// They share more than a boundary.
    Overlap,
    /// They share a point.
    Touch,
    /// The target lies within the query.
    Contain,
    /// The query lies within the target.
    Inside,
}

impl ContactMode {
    #[inline]
    pub(super) fn meets(self, query: &Query, target: &Stored) -> bool {
        if query.stored.shares_frame(target) {
            return self.holds_axis_by_axis(query.own, target.own());
        }
        let target = target.place(target.own());
        match query.placed.is_aligned && target.is_aligned {
            true => self.holds_axis_by_axis(query.placed.extent, target.extent),
            false => self.holds_turned(&query.placed, &target),
        }
    }

    #[inline]
    fn holds_axis_by_axis(self, query: Extent, target: Extent) -> bool {
        let apart = (target.centre - query.centre).abs();
        let holds = match self {
            Self::Overlap => apart.cmplt(query.half + target.half),
            Self::Touch => apart.cmple(query.half + target.half),
            Self::Contain => (apart + target.half).cmple(query.half),
            Self::Inside => (apart + query.half).cmple(target.half),
        };
        holds.all()
    }

    /// The separating-axis test: each box's axes, and the cross product of each two.
    fn holds_turned(self, query: &Placed, target: &Placed) -> bool {
        let (own, other) = (query.extent.half.to_array(), target.extent.half.to_array());
        let offset = target.extent.centre - query.extent.centre;
        let cosines = query.axes.map(|a| target.axes.map(|b| a.dot(b)));
        let spread = cosines.map(|row| row.map(f64::abs));
        let along = |axes: [DVec3; 3]| axes.map(|axis| offset.dot(axis));
        let (on_query, on_target) = (along(query.axes), along(target.axes));
        let largest = query.extent.centre.abs().max(target.extent.centre.abs()).max_element();
        let tolerance = TOLERANCE * own.iter().chain(&other).fold(largest, |sum, half| sum + half);

        // `start` plus how far the target reaches along an axis of the query, and the other way round.
        let plus_target =
            |start, a: usize| (0..3).fold(start, |sum, b| sum + other[b] * spread[a][b]);
        let plus_query = |start, b: usize| (0..3).fold(start, |sum, a| sum + own[a] * spread[a][b]);
        let separates = match self {
            Self::Contain => {
                return (0..3).all(|a| plus_target(on_query[a].abs(), a) <= own[a] + tolerance);
            }
            Self::Inside => {
                return (0..3).all(|b| plus_query(on_target[b].abs(), b) <= other[b] + tolerance);
            }
            _ => |apart: f64, reach: f64, tolerance: f64| match self {
                Self::Overlap => apart >= reach - tolerance,
                _ => apart > reach + tolerance,
            },
        };
        let by_faces = |k: usize| {
            separates(on_query[k].abs(), plus_target(own[k], k), tolerance)
                || separates(on_target[k].abs(), plus_query(0.0, k) + other[k], tolerance)
        };
        let by_edges = |a: usize, b: usize| {
            let (a1, a2, b1, b2) = ((a + 1) % 3, (a + 2) % 3, (b + 1) % 3, (b + 2) % 3);
            let sine_squared = 1.0 - cosines[a][b] * cosines[a][b];
            let apart = (on_query[a2] * cosines[a1][b] - on_query[a1] * cosines[a2][b]).abs();
            let reach = own[a1] * spread[a2][b]
                + own[a2] * spread[a1][b]
                + other[b1] * spread[a][b2]
                + other[b2] * spread[a][b1];
            sine_squared >= PARALLEL && separates(apart, reach, tolerance * sine_squared.sqrt())
        };
        !(0..3).any(by_faces) && !(0..3).any(|a| (0..3).any(|b| by_edges(a, b)))
    }
}
