//! Sorting by comparison, and by a small whole number.

use std::cmp::Ordering;

use crate::{Exec, Result};

/// The most elements that are sorted without a look at cancellation.
const UNINTERRUPTED: usize = 1 << 20;

/// Sorts by an order that must be total, so that the result cannot depend on the threads.
pub(crate) fn sort_by<T: Send>(
    exec: &Exec,
    data: &mut [T],
    order: impl Fn(&T, &T) -> Ordering + Copy + Sync,
) -> Result<()> {
    if data.len() <= UNINTERRUPTED {
        exec.workers.sort_by(data, order);
        return Ok(());
    }
    if data.is_sorted_by(|a, b| order(a, b).is_le()) {
        return Ok(());
    }
    let (low, _, high) = data.select_nth_unstable_by(data.len() / 2, order);
    exec.workers.map([low, high], |half| sort_by(exec, half, order)).map(drop)
}

/// Fills `sorted` with the items of all `groups` by ascending `bin`, keeping their order within
/// each. Returns where each of the `bins` starts and the last one ends.
#[inline]
pub(crate) fn counting_sort<'a, T: Copy + 'a>(
    groups: impl Iterator<Item = &'a [T]> + Clone,
    bins: usize,
    bin: impl Fn(&T) -> usize,
    sorted: &mut [T],
) -> Vec<usize> {
    let mut bounds = vec![0; bins + 1];
    let cursors = &mut bounds[1..];
    groups.clone().flatten().for_each(|item| cursors[bin(item)] += 1);
    cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    groups.flatten().for_each(|item| {
        let cursor = &mut cursors[bin(item)];
        sorted[*cursor] = *item;
        *cursor += 1;
    });
    bounds
}
