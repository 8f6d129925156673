//! One process's share of a bake.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::{Error, Result};

/// One of several equal parts of a bake, which may run at once on shared storage. It parses from
/// `I/N`, with `I` counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shard {
    pub(super) count: u32,
    pub(super) index: u32,
}

impl Shard {
    /// The only shard of one: the whole bake, which needs no merge.
    pub const WHOLE: Self = Self { count: 1, index: 0 };

    /// The shard at `index`, from 0, of `count`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        (index < count).then_some(Self { count, index }).ok_or_else(|| {
            Error::invalid(format!("there is no shard {index}/{count}; I counts from 0 to N - 1"))
        })
    }

    /// Its stretch of the walk. Neighbours stay together, so few parents are cooked twice.
    pub(super) fn share(self, cells: usize) -> Range<usize> {
        let edge = |index: u32| (cells as u64 * u64::from(index) / u64::from(self.count)) as usize;
        edge(self.index)..edge(self.index + 1)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => Err(Error::invalid("a shard is written I/N, as in 0/8")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
