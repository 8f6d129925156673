//! Sorting by a small whole number.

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
