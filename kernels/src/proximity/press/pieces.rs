//! The shapes that roads and pads are made of.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::proximity::index::{Index, Shapes, ZONE_STEPS};
use crate::proximity::rings::{Rings, lift};

/// A plane that is not upright.
#[derive(Clone, Copy, Debug)]
pub(super) struct Incline {
    pub through: DVec3,
    /// Its rise for each unit along X and along Z.
    pub slope: DVec2,
}

impl Incline {
    #[inline]
    pub fn height(&self, place: DVec2) -> f64 {
        self.through.y + self.slope.dot(place - self.through.xz())
    }
}

/// A shape in plan.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// A trapezoid about a segment, cut square at its ends.
    Strip { from: DVec2, heading: DVec2, length: f64, radii: [f64; 2] },
    /// The sector that fills the outside of a bend. The strips leave along `ways`, and the gap runs
    /// counter-clockwise from the first to the second.
    Wedge { apex: DVec2, ways: [DVec2; 2], radius: f64 },
    /// What a ring holds. It has no nearness of its own, as its edges are strips of no width.
    Ring { ring: usize, outline: usize },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub shape: Shape,
    pub incline: Incline,
}

impl Shape {
    /// The way to a place from the nearest part of a strip or a wedge.
    #[inline]
    pub fn offset(&self, place: DVec2) -> DVec2 {
        match *self {
            Self::Strip { from, heading, length, radii } => {
                let (along, across) = (heading.dot(place - from), heading.perp_dot(place - from));
                let offset = trapezoid_offset(DVec2::new(along, across.abs()), length, radii);
                heading * offset.x + heading.perp() * (offset.y * across.signum())
            }
            Self::Wedge { apex, ways: [first, second], radius } => {
                let place = place - apex;
                if place.dot(first) <= 0.0 && place.dot(second) <= 0.0 {
                    return place - place.clamp_length_max(radius);
                }
                let (one, other) = (first.perp(), -second.perp());
                let side = if place.dot(one) >= place.dot(other) { one } else { other };
                place - side * place.dot(side).clamp(0.0, radius)
            }
            Self::Ring { .. } => DVec2::INFINITY,
        }
    }
}

/// The same for half a strip that lies along X from the origin, and a place on that side.
#[inline]
fn trapezoid_offset(place: DVec2, length: f64, [near, far]: [f64; 2]) -> DVec2 {
    let (side, from_corner) = (DVec2::new(length, far - near), place - DVec2::new(0.0, near));
    if near == far {
        return DVec2::new(place.x - place.x.clamp(0.0, length), from_corner.y.max(0.0));
    }
    if (0.0..=length).contains(&place.x) && side.perp_dot(from_corner) <= 0.0 {
        return DVec2::ZERO;
    }
    let share = (from_corner.dot(side) / side.length_squared()).clamp(0.0, 1.0);
    let ends = [(0.0, near), (length, far)].map(|(x, top)| place - DVec2::new(x, place.y.min(top)));
    let shorter = |a: DVec2, b: DVec2| if b.length_squared() < a.length_squared() { b } else { a };
    ends.into_iter().fold(from_corner - side * share, shorter)
}

#[derive(Debug)]
pub(super) struct Pieces {
    pub all: Vec<Piece>,
    pub rings: Rings,
}

impl Shapes for Pieces {
    fn count(&self) -> usize {
        self.all.len()
    }

    fn hull(&self, piece: usize) -> impl Iterator<Item = DVec3> + Clone {
        let (mut corners, mut whole) = (ArrayVec::<DVec2, 5>::new(), &[][..]);
        match self.all[piece].shape {
            Shape::Strip { from, heading, length, radii: [near, far] } => {
                let (to, across) = (from + heading * length, heading.perp());
                corners.extend([from - across * near, from + across * near]);
                corners.extend([to - across * far, to + across * far]);
            }
            Shape::Wedge { apex, ways: [first, second], radius } => {
                // The tangents at the arc's ends, as far as where they meet.
                let mitre = ((first + second).length() / (first - second).length()).min(1.0);
                let (one, other) = (first.perp(), -second.perp());
                let ways = [DVec2::ZERO, one, one - first * mitre, other - second * mitre, other];
                corners.extend(ways.map(|way| apex + way * radius));
            }
            Shape::Ring { ring, .. } => whole = self.rings.corners(ring),
        }
        corners.into_iter().chain(whole.iter().copied()).map(lift)
    }
}

impl Index<Pieces> {
    /// Whether a disc is known to hold no part of a piece.
    pub(super) fn is_clear(&self, centre: DVec3, radius: f64) -> bool {
        let (Pieces { all, rings }, within) = (&*self.shapes, radius * radius * (1.0 + 1e-9));
        !self.any(centre, radius, &mut { ZONE_STEPS }, |piece, steps| match all[piece].shape {
            Shape::Ring { ring, .. } => rings.winding(ring, centre.xz(), steps) != 0,
            shape => shape.offset(centre.xz()).length_squared() <= within,
        })
    }
}
