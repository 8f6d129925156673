//! Sorting elements into groups by the value of an attribute.

use crate::geometry::{Column, EntryMap, Numbers, Strings, Type, identity};
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::sort::sort_by;
use crate::{Exec, Result, refuse};

/// Elements gathered by key. Groups ascend by their key, and none is empty.
#[derive(Debug)]
pub struct Groups {
    blocks: Blocks,
    members: Buffer<u32>,
}

impl Groups {
    /// Groups `len` elements by a one-component column. Members keep their order.
    pub fn by(exec: &Exec, len: usize, column: &Column) -> Result<Self> {
        Self::ordered(exec, len, Some(column), None)
    }

    /// Groups by one column, or makes one group, and sorts the members by another, keeping ties in
    /// order. Numbers go by value and strings by UTF-16 code unit. A numeric group must be whole,
    /// and an order finite.
    pub fn ordered(
        exec: &Exec,
        len: usize,
        group: Option<&Column>,
        order: Option<&Column>,
    ) -> Result<Self> {
        order.map_or(Ok(()), |order| require_all(order, len, "finite", f64::is_finite))?;
        let Some(group) = group else {
            let entries = match order {
                Some(order) => sorted_by_key(exec, len, ascending_keys(exec, order, len)?)?,
                None => exec.collect(len, |element| element as u64)?,
            };
            return Self::of_sorted(exec, &entries, |_| 0);
        };
        require_whole(group, len)?;
        let mut groups = Self::by_key(exec, len, ascending_keys(exec, group, len)?)?;
        if let Some(order) = order {
            // Sorting each group alone keeps the work in the cache.
            let (key, members) = (ascending_keys(exec, order, len)?, &*groups.members);
            let mut entries = exec.collect(len, |i| entry(key(members[i] as usize), members[i]))?;
            groups
                .blocks
                .for_each(exec, &mut entries, |_, entries| sort_by(exec, entries, u64::cmp))?;
            let entries = &*entries;
            groups.members = exec.collect(len, |i| entries[i] as u32)?;
        }
        Ok(groups)
    }

    /// Groups `len` elements by any key.
    pub fn by_key(exec: &Exec, len: usize, key: impl Fn(usize) -> u32 + Sync) -> Result<Self> {
        Self::of_sorted(exec, &sorted_by_key(exec, len, key)?, |entry| entry >> 32)
    }

    fn of_sorted(exec: &Exec, entries: &[u64], key: impl Fn(u64) -> u64 + Sync) -> Result<Self> {
        let is_start = |i: usize| i == 0 || key(entries[i]) != key(entries[i - 1]);
        let starts = exec.select(entries.len(), is_start)?;
        let blocks = Blocks::starting_at(exec, &starts, entries.len())?;
        Ok(Self { blocks, members: exec.collect(entries.len(), |i| entries[i] as u32)? })
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// Whether there are no groups.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The elements of one group.
    #[inline]
    pub fn members(&self, group: usize) -> &[u32] {
        &self.members[self.blocks.range(group)]
    }

    /// The first element of each group.
    pub fn firsts(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(|group| self.members(group)[0] as usize)
    }

    /// The elements of each group in turn.
    pub fn all_members(&self) -> &[u32] {
        &self.members
    }

    /// Where each group lies in [`all_members`](Self::all_members).
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }
}

/// Refuses a float column unless the first component of all `len` points is a whole number.
pub fn require_whole(column: &Column, len: usize) -> Result<()> {
    require_all(column, len, "a whole number", |value| value - value.trunc() == 0.0)
}

/// Refuses a float column unless the first component of all `len` points `fits` what is `wanted`.
pub fn require_all(
    column: &Column,
    len: usize,
    wanted: &str,
    fits: impl Fn(f64) -> bool,
) -> Result<()> {
    let values = column.numbers(0);
    let checked = match values {
        _ if column.ty() != Type::F32 => 0,
        Numbers::Constant(_) => len.min(1),
        _ => len,
    };
    if let Some(point) = (0..checked).find(|&point| !fits(values.get(point))) {
        let (name, value) = (column.name(), values.get(point));
        refuse!("point attribute {name:?} is {value} at point {point}, but must be {wanted}");
    }
    Ok(())
}

/// Gives unsigned keys in the order of a column's values, with the two zeros as one.
fn ascending_keys(
    exec: &Exec,
    column: &Column,
    len: usize,
) -> Result<impl Fn(usize) -> u32 + Sync> {
    const SIGN: u32 = 1 << 31;
    let (words, ty) = (column.planes()[0].words(), column.ty());
    let rank = |table| text_ranks(exec, table, || (0..len).map(|element| words.get(element)));
    let ranks = column.strings().map(rank).transpose()?;
    Ok(move |element| match (&ranks, ty, words.get(element)) {
        (Some(ranks), _, number) => ranks.reader()(number),
        (_, Type::I32, word) => word ^ SIGN,
        (_, Type::F32, word) if word > SIGN => !word,
        (_, Type::F32, word) => word | SIGN,
        (_, _, word) => word,
    })
}

/// Numbers that ascend with the `used` entries of a table, by UTF-16 code unit.
fn text_ranks<I: Iterator<Item = u32>>(
    exec: &Exec,
    table: &Strings,
    used: impl Fn() -> I,
) -> Result<EntryMap> {
    let mut texts = Vec::new();
    table.map(exec, used(), |text| {
        texts.push(text);
        0
    })?;
    let mut sorted = exec.collect(texts.len(), |place| place as u32)?;
    let units = |place: &u32| texts[*place as usize].encode_utf16();
    sort_by(exec, &mut sorted, |a, b| units(a).cmp(units(b)))?;
    let ranks = identity::ranks(exec, &sorted)?;
    let mut ranks = ranks.iter();
    table.map(exec, used(), |_| ranks.next().copied().unwrap_or_default())
}

/// A number that sorts by key and then by element.
fn entry(key: u32, element: u32) -> u64 {
    u64::from(key) << 32 | u64::from(element)
}

/// The [`entry`] of each of `len` elements, ascending.
fn sorted_by_key(
    exec: &Exec,
    len: usize,
    key: impl Fn(usize) -> u32 + Sync,
) -> Result<Buffer<u64>> {
    const DIGIT_BITS: u32 = 11;
    const DIGITS: usize = 1 << DIGIT_BITS;
    let mut entries = exec.collect(len, |element| entry(key(element), element as u32))?;
    if len < DIGITS / 4 || entries.is_sorted() {
        entries.sort_unstable();
        return Ok(entries);
    }
    // A radix sort, over only the bits that differ.
    let first = entries[0];
    let mut differing = entries.iter().fold(0, |bits, entry| bits | (entry ^ first)) >> 32;
    let mut spare: Buffer<u64> = exec.buffer(entries.len())?;
    while differing != 0 {
        exec.check()?;
        let shift = differing.trailing_zeros();
        let digit = |entry: u64| (entry >> (32 + shift)) as usize % DIGITS;
        let (mut places, mut next, sorted) = ([0_u32; DIGITS], 0, &mut *spare);
        entries.iter().for_each(|&entry| places[digit(entry)] += 1);
        places.iter_mut().for_each(|place| next += std::mem::replace(place, next));
        for &entry in entries.iter() {
            let place = &mut places[digit(entry)];
            sorted[*place as usize] = entry;
            *place += 1;
        }
        std::mem::swap(&mut entries, &mut spare);
        differing &= u64::MAX << (shift + DIGIT_BITS);
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::combine;

    #[test]
    fn groups_and_members_come_out_as_a_stable_sort_gives_them() {
        let exec = Exec::inline();
        for len in [0, 7, 5000] {
            let group = |i: usize| (combine(&[1, i as u32]) % 9) as i32 * 300_000 - 1_000_000;
            let order = |i: usize| match combine(&[2, i as u32]) {
                draw if draw % 3 == 0 => [0.0, -0.0][i % 2],
                draw => draw.cast_signed() as f32 / 1e6,
            };
            let groups = Column::from_fn(&exec, "group", len, |i| [group(i)]).unwrap();
            let orders = Column::from_fn(&exec, "order", len, |i| [order(i)]).unwrap();
            let found = Groups::ordered(&exec, len, Some(&groups), Some(&orders)).unwrap();

            let mut sorted: Vec<u32> = (0..len as u32).collect();
            let key = |&i: &u32| (group(i as usize), order(i as usize));
            sorted.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
            let expected = sorted.chunk_by(|a, b| key(a).0 == key(b).0);
            assert!((0..found.len()).map(|group| found.members(group)).eq(expected));
        }
    }
}
