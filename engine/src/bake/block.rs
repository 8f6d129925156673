//! Boxes of cells.

use serde::{Deserialize, Serialize};

/// A cell's coordinate on X, Y and Z, with 0 on the axes that its level does not cut.
pub(super) type Place = [i64; 3];

pub(super) fn place(coord: &[i64]) -> Place {
    match *coord {
        [sector] => [sector, 0, 0],
        [x, z] => [x, 0, z],
        [x, y, z] => [x, y, z],
        _ => [0; 3],
    }
}

/// The reverse of [`place`], for a level whose coordinates have `len` numbers.
pub(super) fn coord([x, y, z]: Place, len: usize) -> crate::world::Coord {
    match len {
        1 => [x].into(),
        2 => [x, z].into(),
        _ => [x, y, z].into(),
    }
}

/// The cells from `first` to `last` on every axis, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Block {
    pub first: Place,
    pub last: Place,
}

impl Block {
    pub fn at(place: Place) -> Self {
        Self { first: place, last: place }
    }

    pub fn len(self) -> usize {
        let side = |axis: usize| match self.first[axis] <= self.last[axis] {
            true => (self.last[axis].abs_diff(self.first[axis]) as usize).saturating_add(1),
            false => 0,
        };
        (0..3).map(side).fold(1, usize::saturating_mul)
    }

    pub fn contains(self, place: Place) -> bool {
        self.meets(Self::at(place))
    }

    pub fn meets(self, other: Self) -> bool {
        (0..3).all(|it| self.first[it] <= other.last[it] && other.first[it] <= self.last[it])
    }

    /// The least block around both.
    pub fn union(self, other: Self) -> Self {
        Self {
            first: [0, 1, 2].map(|axis| self.first[axis].min(other.first[axis])),
            last: [0, 1, 2].map(|axis| self.last[axis].max(other.last[axis])),
        }
    }

    /// With X changing fastest, then Y.
    pub fn places(self) -> impl Iterator<Item = Place> + Send {
        let along = move |axis: usize| self.first[axis]..=self.last[axis];
        let rows = along(2).flat_map(move |z| along(1).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| along(0).map(move |x| [x, y, z]))
    }
}
