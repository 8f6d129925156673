//! What a column says of its values, for a stored one to keep.

use std::sync::Arc;

use super::{Column, Moves, Shape, Type, ids};
use crate::{Result, ensure};

/// The marks that nodes have left on a column.
#[derive(Clone, Debug)]
pub struct Marks {
    /// Its values are the points' [ids](super::ids).
    pub is_ids: bool,
    /// Its values are the numbers of elements.
    pub is_links: bool,
    /// It was made for an attribute whose type is unknown.
    pub is_untyped: bool,
    /// It holds normals, and these have moved its points.
    pub moves: Option<Arc<Moves>>,
}

impl Column {
    /// Its marks.
    pub fn marks(&self) -> Marks {
        let Self { is_ids, is_links, is_untyped, .. } = *self;
        Marks { is_ids, is_links, is_untyped, moves: self.moves.clone() }
    }

    /// A column from outside, with its marks. It is refused unless its values are what nodes take
    /// those marks and its string table to promise of `len` elements.
    pub fn with_marks(mut self, marks: Marks, len: usize) -> Result<Self> {
        let (name, shape) = (self.name(), self.shape());
        let needs = [
            (marks.is_ids, ids::SHAPE, "ids"),
            (marks.is_links, Shape::I32, "links"),
            (marks.is_untyped, Shape::f32(1), "a placeholder"),
            (marks.moves.is_some(), Shape::f32(3), "normals"),
        ];
        for (is_marked, needed, mark) in needs {
            ensure!(!is_marked || shape == needed, "{name:?} is {shape}, but marked as {mark}");
        }
        ensure!(!marks.is_ids || name == ids::ID, "{name:?} is marked as ids");
        let entries = self.strings().map(|table| table.entries().len());
        if let Some(end) = entries.or(marks.is_links.then_some(len)) {
            let highest = self.highest();
            ensure!(highest < end as i64, "{name:?} refers to number {highest} of {end}");
        }
        Marks {
            is_ids: self.is_ids,
            is_links: self.is_links,
            is_untyped: self.is_untyped,
            moves: self.moves,
        } = marks;
        Ok(self)
    }

    /// The highest of its whole numbers, or -1.
    fn highest(&self) -> i64 {
        let of_planes = self.planes().iter().filter_map(|plane| {
            let uniform = plane.as_uniform();
            let words = plane.words().dense().unwrap_or(uniform.as_slice()).iter().copied();
            match self.ty() {
                Type::I32 => words.map(u32::cast_signed).max().map(i64::from),
                _ => words.max().map(i64::from),
            }
        });
        of_planes.max().unwrap_or(-1)
    }
}
