//! The table behind a string column.
//!
//! A part cut from a column shares the whole column's table. So whatever goes through a table is
//! told which entries are in use, and takes time in proportion to those.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::memory::Buffer;
use crate::{Charge, Exec, MORSEL, Result};

/// A table is gone through whole unless it has this many entries more than twice its uses.
const SPARE_ENTRIES: usize = 64;
/// An entry's places in the list and the map, with their room to grow.
const ENTRY_BYTES: usize = 96;

/// Distinct strings, numbered as they were added. Entry 0 is the column's default.
#[derive(Clone, Debug)]
pub struct Strings {
    entries: Vec<SmolStr>,
    numbers: FxHashMap<SmolStr, u32>,
    /// The length of all the entries together.
    text_bytes: usize,
    charge: Charge,
}

impl Strings {
    /// A table of the default alone.
    pub fn new(default: &str) -> Self {
        let mut table = Self {
            entries: Vec::new(),
            numbers: FxHashMap::default(),
            text_bytes: 0,
            charge: Charge::default(),
        };
        table.intern(default);
        table
    }

    /// The number of `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let number = self.entries.len() as u32;
            self.entries.push(text.into());
            self.text_bytes += text.len();
            self.numbers.insert(text.into(), number);
            number
        })
    }

    /// Adds the `used` entries of `other` in its order, and returns the number that each has here.
    pub fn absorb(
        &mut self,
        exec: &Exec,
        other: &Self,
        used: impl Iterator<Item = u32>,
    ) -> Result<EntryMap> {
        let numbers = other.map(exec, used, |text| self.intern(text))?;
        exec.admit_bytes(self.entries.len() as f64 * ENTRY_BYTES as f64)?;
        Ok(numbers)
    }

    /// `value(text)` for each `used` entry, once and in the table's order. Unless the table is
    /// larger than its uses, the other entries get one too.
    pub fn map<'a>(
        &'a self,
        exec: &Exec,
        used: impl Iterator<Item = u32>,
        mut value: impl FnMut(&'a str) -> u32,
    ) -> Result<EntryMap> {
        let listed = used.size_hint().1.is_some_and(|uses| self.outnumbers(uses)).then(|| {
            let mut listed: Vec<u32> = used.collect();
            listed.sort_unstable();
            listed.dedup();
            listed
        });
        let mut values = exec.buffer(listed.as_ref().map_or(self.entries.len(), Vec::len))?;
        for (place, slot) in values.iter_mut().enumerate() {
            if place % MORSEL == 0 {
                exec.check()?;
            }
            *slot = value(self.get(listed.as_ref().map_or(place as u32, |listed| listed[place])));
        }
        Ok(EntryMap { listed, values })
    }

    /// Whether going through the table would cost much more than going through so many uses of it.
    pub(super) fn outnumbers(&self, uses: usize) -> bool {
        self.entries.len().saturating_sub(SPARE_ENTRIES) / 2 > uses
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
        self.charge.set(exec, || Ok(self.bytes()))
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        self.entries.len() * ENTRY_BYTES + 2 * self.text_bytes
    }

    /// Every entry, in order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(SmolStr::as_str)
    }
}

/// A number for each entry of a table that is in use.
#[derive(Debug)]
pub struct EntryMap {
    /// The entries that have a value, ascending, unless all have.
    listed: Option<Vec<u32>>,
    values: Buffer<u32>,
}

impl EntryMap {
    /// Gives the value of an entry, which must be one of those in use.
    #[inline]
    pub fn reader(&self) -> impl Fn(u32) -> u32 + Copy + Sync {
        let (listed, values) = (self.listed.as_deref(), &*self.values);
        move |entry| match listed {
            None => values[entry as usize],
            Some(listed) => values[listed.partition_point(|&other| other < entry)],
        }
    }
}
