//! Sharing boxes out among tasks by how much each one makes.

use std::ops::Range;

use crate::{Exec, Fault, MORSEL, Result};

/// Boxes in a task of a loop that does some tens of nanoseconds of work on each.
pub(super) const BOXES_A_TASK: usize = MORSEL / 4;

/// Consecutive boxes, and the sums of their sizes. Those are floats until the limits admit them.
pub(super) struct Batch<const N: usize> {
    pub boxes: Range<usize>,
    pub sizes: [f64; N],
}

/// Cuts `len` boxes into batches whose sizes come to about a morsel, or to one box's if that is more.
pub(super) fn batches<const N: usize>(
    exec: &Exec,
    len: usize,
    sizes: impl Fn(usize) -> Result<[f64; N]> + Sync,
) -> Result<Vec<Batch<N>>> {
    let parts = exec.workers.morsels(len, BOXES_A_TASK, |range| {
        let (mut batches, mut start, mut sums) = (Vec::new(), range.start, [0.0; N]);
        for point in range.clone() {
            sums.iter_mut().zip(sizes(point)?).for_each(|(sum, size)| *sum += size);
            if point + 1 == range.end || sums.iter().any(|&sum| sum >= MORSEL as f64) {
                batches.push(Batch { boxes: start..point + 1, sizes: sums });
                (start, sums) = (point + 1, [0.0; N]);
            }
        }
        Ok::<_, Fault>(batches)
    })?;
    Ok(parts.into_iter().flatten().collect())
}

/// The sums of all the batches' sizes.
pub(super) fn totals<const N: usize>(batches: &[Batch<N>]) -> [f64; N] {
    std::array::from_fn(|which| batches.iter().fold(0.0, |sum, batch| sum + batch.sizes[which]))
}
