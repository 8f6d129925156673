//! How large a document may be. [`Limits`](crate::Limits) bounds what cooking one may make.

pub(crate) use pcg_scheduler::deeper;

use crate::{Error, ErrorKind, Result};

/// The most of something that a document may have.
#[derive(Clone, Copy)]
pub(crate) struct Ceiling {
    pub most: usize,
    what: &'static str,
}

pub(crate) const TEXT_BYTES: Ceiling = Ceiling { most: 32 << 20, what: "bytes of text" };
pub(crate) const EXPRESSION_DEPTH: Ceiling =
    Ceiling { most: 256, what: "levels of nesting in an expression" };
/// Counted with the fields that wrappers pass down written out in each place that reads them.
pub(crate) const EXPRESSION_SIZE: Ceiling =
    Ceiling { most: 1 << 22, what: "values in an expression, once its named values are put in" };
pub(crate) const WRAPPER_DEPTH: Ceiling = Ceiling { most: 256, what: "levels of nested wrappers" };
pub(crate) const NODES: Ceiling =
    Ceiling { most: 1 << 18, what: "nodes, counting those in every wrapper's body" };
pub(crate) const EXPOSED: Ceiling =
    Ceiling { most: 1024, what: "exposed inputs, outputs or params on one wrapper" };
pub(crate) const WINDOW_CELLS: Ceiling = Ceiling {
    most: 1 << 22,
    what: "cells in the box around a level's window; lower its radius or raise its cellSize",
};
pub(crate) const WORLD_PARAMS: Ceiling = Ceiling { most: 1024, what: "params in one world" };
#[cfg(feature = "io")]
pub(crate) const BAKED_CELLS: Ceiling =
    Ceiling { most: 1 << 24, what: "cells in one bake; bake smaller regions into several folders" };
/// A wrapper takes four levels and an expression two, so the deepest of both still fit.
pub(crate) const JSON_DEPTH: Ceiling = Ceiling {
    most: 4 * WRAPPER_DEPTH.most + 2 * EXPRESSION_DEPTH.most + 32,
    what: "levels of nested arrays and objects",
};

impl Ceiling {
    pub fn check(self, amount: usize) -> Result<()> {
        if amount <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(self) -> Error {
        Error::new(ErrorKind::Limit, format!("over the limit of {} {}", self.most, self.what))
    }
}
