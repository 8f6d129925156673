//! Which cell of a level.

use std::fmt;

/// A cell's place in its level: `[x, z]`, `[x, y, z]`, a path's `[sector]`, or `[0, 0]` for the one
/// cell of an unbounded level. It reads as a slice, and sorts by its first component first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord {
    components: [i64; 3],
    len: u8,
}

impl Coord {
    /// The cell this many further on every axis.
    pub(super) fn offset(mut self, cells: i64) -> Self {
        self.components[..self.len.into()].iter_mut().for_each(|place| *place += cells);
        self
    }
}

impl std::ops::Deref for Coord {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.components[..self.len.into()]
    }
}

impl From<[i64; 1]> for Coord {
    fn from([sector]: [i64; 1]) -> Self {
        Self { components: [sector, 0, 0], len: 1 }
    }
}

impl From<[i64; 2]> for Coord {
    fn from([x, z]: [i64; 2]) -> Self {
        Self { components: [x, z, 0], len: 2 }
    }
}

impl From<[i64; 3]> for Coord {
    fn from(components: [i64; 3]) -> Self {
        Self { components, len: 3 }
    }
}

impl fmt::Display for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &**self)
    }
}

impl fmt::Debug for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
