//! The one form in which an overlay gives its rings.

use std::cmp::Ordering;

use glam::DVec2;

use super::ring::{area, turn};

/// A ring as it is stored, from its least corner.
pub(super) type Ring = Vec<[f32; 2]>;

/// A corner of a traced ring.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: DVec2,
    /// Whether another ring of its piece has it too.
    pub is_shared: bool,
}

/// What is too small to keep.
pub(super) struct Tidy {
    /// A corner this near the line between its neighbours is straight.
    pub straight: f64,
    /// A ring must have more area than this.
    pub speck: f64,
}

impl Tidy {
    /// A ring without its straight corners, if anything is left of it once it is stored.
    fn ring(&self, corners: &[Corner], is_outline: bool) -> Option<Ring> {
        let kept = self.bends(corners);
        let mut positions = Vec::with_capacity(kept.len());
        for (from, to) in super::ring::sides(&kept) {
            let (mut last, end) = (corners[from].position, corners[to].position);
            positions.push(last);
            // A straight corner stays if losing it would leave a hole sticking out of its outline.
            let lost = (from + 1..from + corners.len()).map(|corner| corner % corners.len());
            for corner in lost.take_while(|&corner| corner != to).map(|corner| corners[corner]) {
                let Corner { position, is_shared } = corner;
                let rounding = position.abs().max_element() * f64::from(f32::EPSILON);
                if is_outline
                    && is_shared
                    && turn(last, position, end) > rounding * last.distance(end)
                {
                    positions.push(position);
                    last = position;
                }
            }
        }
        let sign = if is_outline { 1.0 } else { -1.0 };
        if sign * area(&positions) <= self.speck {
            return None;
        }
        // Adding 0 makes one of the two zeros.
        positions.iter_mut().for_each(|position| *position = position.as_vec2().as_dvec2() + 0.0);
        positions.dedup();
        if positions.first() == positions.last() {
            positions.pop();
        }
        let mut ring: Ring = positions.iter().map(|position| position.as_vec2().into()).collect();
        let least = (0..ring.len()).min_by(|&a, &b| compare(&ring[a..=a], &ring[b..=b]))?;
        ring.rotate_left(least);
        (sign * area(&positions) > 0.0).then_some(ring)
    }

    /// The corners that are not straight.
    fn bends(&self, corners: &[Corner]) -> Vec<usize> {
        let is_straight = |a: usize, b: usize, c: usize| {
            let [a, b, c] = [a, b, c].map(|corner| corners[corner].position);
            let length = a.distance(c);
            length > 0.0
                && (b - a).perp_dot(c - a).abs() <= self.straight * length
                && (b - a).dot(c - b) > 0.0
        };
        let mut kept = Vec::with_capacity(corners.len());
        for corner in 0..corners.len() {
            while matches!(kept[..], [.., a, b] if is_straight(a, b, corner)) {
                kept.pop();
            }
            kept.push(corner);
        }
        let mut rest = &kept[..];
        loop {
            rest = match *rest {
                [first, .., a, b] if is_straight(a, b, first) => &rest[..rest.len() - 1],
                [a, b, .., last] if is_straight(last, a, b) => &rest[1..],
                _ => return rest.to_vec(),
            };
        }
    }
}

/// A connected part of a region. Its outline runs counter-clockwise, and its holes clockwise.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub outline: Ring,
    pub holes: Vec<Ring>,
}

impl Piece {
    pub fn add(&mut self, tidy: &Tidy, corners: &[Corner], is_outline: bool) {
        match tidy.ring(corners, is_outline) {
            Some(ring) if is_outline => self.outline = ring,
            ring => self.holes.extend(ring),
        }
    }

    /// The piece with its holes in order, unless its outline was too small to keep.
    pub fn finished(mut self) -> Option<Self> {
        self.holes.sort_by(|a, b| compare(a, b));
        (!self.outline.is_empty()).then_some(self)
    }

    pub fn sort(pieces: &mut [Self]) {
        pieces.sort_by(|a, b| compare(&a.outline, &b.outline));
    }

    pub fn rings(&self) -> impl Iterator<Item = &Ring> {
        [&self.outline].into_iter().chain(&self.holes)
    }
}

/// Corner by corner, by u and then v. Comparing what is stored keeps rounding from breaking ties.
fn compare(one: &[[f32; 2]], other: &[[f32; 2]]) -> Ordering {
    one.partial_cmp(other).unwrap_or(Ordering::Equal)
}
