//! The table behind a string column.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{Charge, Exec, Result};

/// Distinct strings, numbered as they were added. Entry 0 is the column's default.
#[derive(Clone, Debug)]
pub struct Strings {
    entries: Vec<SmolStr>,
    numbers: FxHashMap<SmolStr, u32>,
    charge: Charge,
}

impl Strings {
    /// A table of the default alone.
    pub fn new(default: &str) -> Self {
        let mut table =
            Self { entries: Vec::new(), numbers: FxHashMap::default(), charge: Charge::default() };
        table.intern(default);
        table
    }

    /// The number of `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let number = self.entries.len() as u32;
            self.entries.push(text.into());
            self.numbers.insert(text.into(), number);
            number
        })
    }

    /// Adds every entry of `other`, and returns the number that each has here.
    pub fn absorb(&mut self, other: &Self) -> Vec<u32> {
        other.entries().map(|text| self.intern(text)).collect()
    }

    /// The number of `text`, if it is in the table.
    pub fn find(&self, text: &str) -> Option<u32> {
        self.numbers.get(text).copied()
    }

    /// The string with this number, or `""` past the end.
    pub fn get(&self, number: u32) -> &str {
        self.entries.get(number as usize).map_or("", SmolStr::as_str)
    }

    /// Puts it on the budget of `exec`.
    pub(super) fn charge(&self, exec: &Exec) -> Result<()> {
        /// An entry's places in the list and the map, with their room to grow.
        const ENTRY_BYTES: usize = 96;
        self.charge.set(exec, || Ok(self.entries().map(|text| ENTRY_BYTES + 2 * text.len()).sum()))
    }

    /// Every entry, in order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(SmolStr::as_str)
    }
}
