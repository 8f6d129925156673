//! Spacing lots along a strip, and the land that each would have if nothing were in its way.

use glam::DVec2;

use super::cells::Cell;
use super::rim::Joint;
use super::strips::Strip;
use crate::hash::{combine, unit};

/// The land between two side lines and before a back line.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub strip: usize,
    /// The places that its frontage runs between.
    pub span: [f64; 2],
    pub seed: u32,
    /// Each side line, from the street back.
    sides: [[DVec2; 2]; 2],
    /// Whether it is the first and the last of its strip, and so takes in the corner beside it.
    is_end: [bool; 2],
}

impl Claim {
    /// The back line, unless the side lines meet before it.
    fn back(&self) -> Option<[DVec2; 2]> {
        let [[start, left], [end, right]] = self.sides;
        ((right - left).dot(end - start) > 0.0).then_some([left, right])
    }

    pub fn lines(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.sides.into_iter().chain(self.back())
    }

    pub fn holds(&self, cell: &Cell) -> bool {
        let is_right_of = |[from, to]: [DVec2; 2]| (to - from).perp_dot(cell.spot - from) < 0.0;
        let is_open =
            self.is_end.map(|is_end| is_end && cell.is_corner && cell.strip == self.strip);
        (is_open[0] || is_right_of(self.sides[0]))
            && (is_open[1] || !is_right_of(self.sides[1]))
            && self.back().is_none_or(is_right_of)
    }
}

/// How lots are spaced along one strip.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    pub width: f64,
    pub variation: f64,
    /// The length of the side lines.
    pub depth: f64,
    pub seed: u32,
}

impl Strip<'_> {
    /// The way that the street runs between two places. Next to a corner, which may be rounded or
    /// cut, it is the way that the street runs clear of that.
    pub fn heading(&self, [from, to]: [f64; 2], width: f64) -> DVec2 {
        let [start, end] =
            [self.side.edges.start, self.side.edges.end].map(|it| self.rim.places[it]);
        let clear = (width / 2.0).min((end - start) / 3.0);
        let margin =
            |end: usize| if self.side.joints[end] == Joint::Smooth { -width } else { clear };
        let (low, high, least) = (start + margin(0), end - margin(1), clear / 4.0);
        self.rim.heading(from.max(low).min(high - least), to.min(high).max(low + least))
    }

    /// Its lots in order, which share its span out. One of under half a width has none.
    pub fn claims(&self, strip: usize, spacing: Spacing) -> Vec<Claim> {
        let (Spacing { width, variation, depth, seed }, [start, end]) = (spacing, self.span);
        let count = ((end - start) / width).round() as usize;
        let seed = |lot: usize| combine(&[seed, strip as u32, lot as u32]);
        let mut shares = vec![0.0];
        for lot in 0..count {
            shares.push(shares[lot] + 1.0 + variation * (unit(combine(&[seed(lot)])) - 0.5));
        }
        let side = |line: usize| {
            let place = start + (end - start) * (shares[line] / shares[count]);
            let square = self.heading([place - width / 8.0, place + width / 8.0], width).perp();
            let border =
                [0, count].iter().position(|&it| it == line).and_then(|it| self.borders[it]);
            let foot = self.rim.at(place);
            (place, [foot, foot + border.unwrap_or(square) * depth])
        };
        let claim = |lot: usize| {
            let ((from, left), (to, right)) = (side(lot), side(lot + 1));
            let is_end = [lot == 0, lot + 1 == count];
            Claim { strip, span: [from, to], seed: seed(lot), sides: [left, right], is_end }
        };
        (0..count).map(claim).collect()
    }
}
