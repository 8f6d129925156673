//! Spellings from earlier versions of pcg-ts, which are refused with what to write instead.

use super::ParamSchema;
use crate::{Error, Result};

/// A param, its former choice, and the one that took its place.
const CHOICES: [(&str, &str, &str); 2] =
    [("frame", "world", "box"), ("pivotIn", "world", "origin")];

impl ParamSchema {
    pub(super) fn refuse_former_choice(&self, text: &str) -> Result<()> {
        let is_offered = |now: &str| self.choices.iter().any(|choice| choice == now);
        match CHOICES.iter().find(|it| it.0 == self.name && it.1 == text && is_offered(it.2)) {
            Some((_, _, now)) => Err(Error::invalid(format!("{text:?} is now spelled {now:?}"))),
            None => Ok(()),
        }
    }
}

pub(crate) fn refuse_former_param(type_name: &str, name: &str) -> Result<()> {
    match (type_name, name) {
        ("boxContact", "queryFrame" | "targetFrame") => Err(Error::invalid(format!(
            "param {name:?} was removed, as a box is always in its point's frame; leave it out"
        ))),
        _ => Ok(()),
    }
}
