//! The pairs that never meet, wherever they are.

use super::Contact;
use crate::geometry::{Attributes, Column, EntryMap, Numbers};
use crate::{Exec, Result, ensure, refuse};

pub(super) struct Exclusion<'a> {
    by_index: bool,
    /// The queries' and the targets' values, which are NaN without an attribute.
    values: [Numbers<'a>; 2],
    /// For a string attribute, the number that each of the queries' strings has among the targets'.
    translation: Option<EntryMap>,
}

impl<'a> Exclusion<'a> {
    pub fn new(
        exec: &Exec,
        contact: &Contact,
        queries: &'a Attributes,
        targets: &'a Attributes,
    ) -> Result<Self> {
        let (name, by_index) = (contact.exclude_attr, contact.exclude_self);
        ensure!(
            !by_index || queries.len() == targets.len(),
            "param \"excludeSelf\" is for one cloud on both inputs, but \"in\" has {} points and \
             \"targets\" {}; use \"excludeAttr\" instead",
            queries.len(),
            targets.len()
        );
        if name.is_empty() {
            return Ok(Self {
                by_index,
                values: [Numbers::Constant(f64::NAN); 2],
                translation: None,
            });
        }
        let column = |points: &'a Attributes, pin| -> Result<&'a Column> {
            let column = points.require_where(name, "of tuple size 1", |shape| shape.width == 1);
            column.map_err(|fault| fault.on_input(pin))
        };
        let (own, other) = (column(queries, "in")?, column(targets, "targets")?);
        let translation = match (own.strings(), other.strings()) {
            (None, None) => None,
            (Some(from), Some(to)) => {
                let number = |text| to.find(text).unwrap_or(u32::MAX);
                Some(from.map(exec, own.words(queries.len()), number)?)
            }
            _ => refuse!(
                "attribute {name:?} is a string on one input and a number on the other, so param \
                 \"excludeAttr\" could exclude nothing"
            ),
        };
        Ok(Self { by_index, values: [own.numbers(0), other.numbers(0)], translation })
    }

    /// Says whether a query passes over a target.
    #[inline]
    pub fn of(&self, query: usize) -> impl Fn(usize) -> bool {
        let value = self.values[0].get(query);
        let value =
            self.translation.as_ref().map_or(value, |map| map.reader()(value as u32).into());
        move |target| (self.by_index && target == query) || self.values[1].get(target) == value
    }

    /// Queries with the same key pass over the same targets.
    pub fn key(&self, query: usize) -> (Option<usize>, u64) {
        (self.by_index.then_some(query), self.values[0].get(query).to_bits())
    }
}
