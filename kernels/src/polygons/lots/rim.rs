//! A ring of a block, and its division into sides.
//!
//! Corners are judged at the scale of a lot, so a rounded or cut corner is one corner, and a notch
//! or a gentle bend is none.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::DVec2;

use crate::polygons::ring::sides;

/// The cosine of the least bend that is a corner: 35°.
const CORNER: f64 = 0.82;
/// The cosine of the least turn, at one point, that is a corner even close to another: 60°.
const SHARP: f64 = 0.5;
/// The cosine of the most that one side curves, so that it never faces itself: 75°.
const CURVE: f64 = 0.26;

/// What parts a side from the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joint {
    /// A corner that points out of the block.
    Convex,
    /// One that points into it.
    Reflex,
    /// The street ends, or only curves on.
    Smooth,
}

/// A ring with the block on its left. A *place* is a distance along it.
pub(super) struct Rim {
    pub corners: Vec<DVec2>,
    /// The place of each corner, and then the whole length.
    pub places: Vec<f64>,
    is_frontage: Vec<bool>,
}

/// A run of a rim's edges that is all frontage or has none.
pub(super) struct Side {
    pub edges: Range<usize>,
    pub is_frontage: bool,
    /// At its start and at its end.
    pub joints: [Joint; 2],
}

impl Rim {
    fn new(marked: &[(DVec2, bool)]) -> Self {
        let (corners, is_frontage): (Vec<_>, _) = marked.iter().copied().unzip();
        let mut places = vec![0.0];
        sides(&corners)
            .for_each(|(from, to)| places.push(places[places.len() - 1] + from.distance(to)));
        Self { corners, places, is_frontage }
    }

    /// The rim through some corners, each marked if the edge from it is frontage, and its sides
    /// for lots of a `width`. It begins where its first side does.
    pub fn with_sides(mut marked: Vec<(DVec2, bool)>, width: f64) -> (Self, Vec<Side>) {
        let rim = Self::new(&marked);
        let mut first = 0;
        for run in marked.chunk_by_mut(|a, b| a.1 == b.1) {
            let length = rim.places[first + run.len()] - rim.places[first];
            let is_between = |edge: usize| rim.is_frontage[edge % rim.corners.len()];
            if length < width / 4.0
                && is_between(first + rim.corners.len() - 1)
                && is_between(first + run.len())
            {
                run.iter_mut().for_each(|corner| corner.1 = true);
            }
            first += run.len();
        }
        let mut joints = Self::new(&marked).joints(width);
        let first = joints[0].0;
        marked.rotate_left(first);
        joints.iter_mut().for_each(|joint| joint.0 -= first);

        let (rim, mut found) = (Self::new(&marked), Vec::new());
        for ((mut start, mut joint), (end, last)) in sides(&joints) {
            let end = if end == 0 { marked.len() } else { end };
            let is_frontage = marked[rim.edge_at(rim.places[start].midpoint(rim.places[end]))].1;
            let heading = |place: f64| rim.heading(place - width / 2.0, place + width / 2.0);
            for corner in start + 1..end {
                let [from, place, to] = [start, corner, end].map(|corner| rim.places[corner]);
                if (place - from).min(to - place) >= width
                    && heading(from + width / 2.0).dot(heading(place)) < CURVE
                {
                    found.push(Side {
                        edges: start..corner,
                        is_frontage,
                        joints: [joint, Joint::Smooth],
                    });
                    (start, joint) = (corner, Joint::Smooth);
                }
            }
            found.push(Side { edges: start..end, is_frontage, joints: [joint, last] });
        }
        (rim, found)
    }

    /// The corners where frontage begins or ends or the rim turns, ascending. There is at least one.
    fn joints(&self, width: f64) -> Vec<(usize, Joint)> {
        let (len, reach) = (self.corners.len(), (width / 2.0).min(self.length() / 8.0));
        let bend = |corner: usize| {
            let place = self.places[corner];
            let (arriving, leaving) =
                (self.heading(place - reach, place), self.heading(place, place + reach));
            (arriving.dot(leaving), arriving.perp_dot(leaving))
        };
        let bends: Vec<_> = (0..len).map(bend).collect();
        let is_near = |chosen: &BTreeSet<usize>, corner: usize, distance: f64| {
            let earlier = chosen.range(..corner).next_back().or(chosen.last());
            let later = chosen.range(corner..).next().or(chosen.first());
            earlier.into_iter().chain(later).any(|&other| {
                let apart = (self.places[other] - self.places[corner]).abs();
                apart.min(self.length() - apart) < distance
            })
        };
        let mut corners: Vec<_> = (0..len).filter(|&corner| bends[corner].0 < CORNER).collect();
        corners.sort_by(|&a, &b| bends[a].0.total_cmp(&bends[b].0));
        let mut chosen = BTreeSet::new();
        for corner in corners {
            let [before, at, after] =
                [len - 1, 0, 1].map(|step| self.corners[(corner + step) % len]);
            let is_sharp = (at - before).normalize().dot((after - at).normalize()) < SHARP;
            if !is_near(&chosen, corner, if is_sharp { reach / 2.0 } else { reach }) {
                chosen.insert(corner);
            }
        }
        // Frontage that ends close to a corner ends at it.
        let changes = |&corner: &usize| {
            self.is_frontage[corner] != self.is_frontage[(corner + len - 1) % len]
                && !is_near(&chosen, corner, reach / 2.0)
        };
        let changes: Vec<_> = (0..len).filter(changes).collect();
        chosen.extend(changes);
        chosen.extend(chosen.is_empty().then_some(0));
        let joint = |corner: usize| match bends[corner] {
            (cos, _) if cos >= CORNER => (corner, Joint::Smooth),
            (_, sin) => (corner, if sin > 0.0 { Joint::Convex } else { Joint::Reflex }),
        };
        chosen.into_iter().map(joint).collect()
    }

    pub fn length(&self) -> f64 {
        self.places[self.corners.len()]
    }

    fn edge_at(&self, place: f64) -> usize {
        self.places[1..self.corners.len()].partition_point(|&start| start <= place)
    }

    /// The point at a place, which may be before the start or beyond the end.
    pub fn at(&self, place: f64) -> DVec2 {
        let (place, len) = (place.rem_euclid(self.length()), self.corners.len());
        let edge = self.edge_at(place);
        let (from, to) = (self.corners[edge], self.corners[(edge + 1) % len]);
        from + (to - from) * ((place - self.places[edge]) / from.distance(to))
    }

    /// The unit vector from one place to another.
    pub fn heading(&self, from: f64, to: f64) -> DVec2 {
        (self.at(to) - self.at(from)).normalize_or(DVec2::X)
    }

    /// The points from one place to a later one, both within its length.
    pub fn path(&self, from: f64, to: f64) -> impl Iterator<Item = DVec2> {
        let first = self.places.partition_point(|&place| place <= from);
        let between = (first..self.corners.len()).take_while(move |&it| self.places[it] < to);
        [self.at(from)].into_iter().chain(between.map(|it| self.corners[it])).chain([self.at(to)])
    }
}
