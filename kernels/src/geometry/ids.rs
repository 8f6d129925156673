//! The 64-bit ids that points keep wherever they move.
//!
//! Ids are the point attribute [`ID`], as a low and a high u32, under a mark. Whatever makes new
//! planes of a column drops the mark, so a node that blends or repeats values cannot pass them off as
//! ids. Only what knows that each point is still one point keeps it, as [`Attributes::subset`] does.

use std::fmt;

use super::{Attributes, Column, Domain, Plane, Shape, Type, Words, identity};
use crate::hash::combine;
use crate::{Exec, Result};

/// The name of the attribute.
pub const ID: &str = "id";
/// Its shape.
pub const SHAPE: Shape = Shape { ty: Type::U32, width: 2 };

/// It keeps a spreadsheet from taking the digits for a number.
const PREFIX: &str = "id_";

/// An id's low and high word.
#[inline(always)]
pub fn words(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}

#[inline(always)]
fn from_words([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Two unrelated hashes of four words. For a point's [`Keys`](identity::Keys) the low one is its
/// identity, so getting an id changes none of its draws.
#[inline(always)]
pub fn hash_twice<T: Copy>([a, b, c, d]: [T; 4], hash: impl Fn([T; 4]) -> T) -> [T; 2] {
    [hash([a, b, c, d]), hash([d, c, b, a])]
}

/// The id of what is made from these two: a copy's source and target, or a parent and a number.
#[inline(always)]
pub fn derive(first: u64, second: u64) -> u64 {
    let ([a, b], [c, d]) = (words(first), words(second));
    from_words(hash_twice([a, b, c, d], |all| combine(&all)))
}

/// An id as text, such as `id_00c0ffee12345678`.
pub fn text(id: u64) -> impl fmt::Display {
    fmt::from_fn(move |f| write!(f, "{PREFIX}{id:016x}"))
}

/// Reads [`text`], in either case.
pub fn parse(text: &str) -> Option<u64> {
    let (prefix, digits) = text.split_at_checked(PREFIX.len())?;
    let is_id = prefix.eq_ignore_ascii_case(PREFIX)
        && digits.len() == 16
        && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u64::from_str_radix(digits, 16).ok().filter(|_| is_id)
}

/// A marked column of these low and high words.
pub fn column(planes: [impl Into<Plane>; 2]) -> Column {
    let mut column = Column::new(ID, Type::U32, planes);
    column.is_ids = true;
    column
}

/// The ids of `points` or, if they have none, those that they would be given now.
pub fn own_or_new(exec: &Exec, points: &Attributes) -> Result<Column> {
    if let Some(own) = points.get(ID).filter(|own| own.is_ids) {
        return Ok(own.clone());
    }
    let keys = identity::Keys::new(exec, points)?;
    let id = |point| hash_twice(keys.get(point), |all| combine(&all));
    Ok(column(exec.planes(points.len(), id)?))
}

/// [`own_or_new`], but ids that are written as text are taken up. `None` if that would overwrite values
/// of [`ID`] that never were ids.
pub(super) fn unless_foreign(exec: &Exec, points: &Attributes) -> Result<Option<Column>> {
    let new = own_or_new(exec, points)?;
    let Some(own) = points.get(ID).filter(|own| own.shape() != SHAPE && !points.is_empty()) else {
        return Ok(Some(new));
    };
    let is_foreign = |text: &str| !text.is_empty() && parse(text).is_none();
    if own.shape() != Shape::STRING || (0..points.len()).any(|it| is_foreign(own.text(it, 0))) {
        return Ok(None);
    }
    let new = Ids::of(&new);
    let id = |point| words(parse(own.text(point, 0)).unwrap_or(new.get(point)));
    Ok(Some(column(exec.planes(points.len(), id)?)))
}

/// Reads a column of ids.
#[derive(Clone, Copy, Debug)]
pub struct Ids<'a>([Words<'a>; 2]);

impl<'a> Ids<'a> {
    /// Reads a column of their [`SHAPE`], marked or not.
    pub fn of(column: &'a Column) -> Self {
        Self([0, 1].map(|word| column.planes()[word].words()))
    }

    /// The id of one point.
    #[inline(always)]
    pub fn get(self, point: usize) -> u64 {
        from_words([self.0[0].get(point), self.0[1].get(point)])
    }
}

impl Column {
    /// Whether it is marked as ids.
    pub fn is_ids(&self) -> bool {
        self.is_ids
    }

    /// Its values, if it is marked as ids.
    pub fn ids(&self) -> Option<Ids<'_>> {
        self.is_ids.then(|| Ids::of(self))
    }
}

impl Attributes {
    /// Whether these are points with ids.
    pub fn has_ids(&self) -> bool {
        self.domain() == Domain::Point && self.get(ID).is_some_and(Column::is_ids)
    }

    /// The points' ids, if they have any.
    pub fn ids(&self) -> Option<Ids<'_>> {
        self.get(ID).filter(|_| self.has_ids()).map(Ids::of)
    }

    /// Says whether the column [`ID`] holds ids. One of another shape never does.
    pub fn mark_ids(&mut self, are_ids: bool) {
        if let Some(column) = self.get_mut(ID) {
            column.is_ids = are_ids && column.shape() == SHAPE;
        }
    }

    /// [`gather`](Self::gather)s `members`, which lists no element twice, so points keep their ids.
    pub fn subset(&self, exec: &Exec, members: &[u32]) -> Result<Self> {
        let mut subset = self.gather(exec, members)?;
        subset.mark_ids(self.has_ids());
        Ok(subset)
    }
}
