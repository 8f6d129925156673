//! Noticing that searches take too many steps, so that a kernel can turn to a better kind.
//!
//! Every decision here rests on the data alone, so the steps that a kernel is charged for, and with
//! them its refusals, do not depend on the threads.

use std::hash::{BuildHasher, Hash};

use bytemuck::Pod;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{MISS, Steps};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::sort::sort_by;
use crate::{Exec, MORSEL, Result, hash};

/// About what it costs, in steps for each item, to fit oriented boxes to a tree.
pub(crate) const FITTING_STEPS: usize = 32;
/// Searches that take no more steps than this would gain nothing from oriented boxes.
const EASY_STEPS: usize = 256;
/// Searches in one task.
const SEARCHES: usize = MORSEL / 16;
/// A sample is of at most this many elements, and of at most one in [`SPARSEST`].
const SAMPLES: usize = 256;
const SPARSEST: usize = 128;
/// Multiplying by this brings every bit of a hash into its high half.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// One element out of each `stride` of `len`, and how many it stands for.
pub(crate) fn sample(len: usize, stride: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len).step_by(stride).map(move |first| {
        let share = stride.min(len - first);
        (first + hash::combine(&[first as u32]) as usize % share, share)
    })
}

/// Whether the mean of `cost` over `len` elements is above `most`, judged by a fixed sample. A few
/// elements never are, as their work is linear whatever each takes.
pub(crate) fn mean_exceeds(
    len: usize,
    most: usize,
    mut cost: impl FnMut(usize) -> Result<usize>,
) -> Result<bool> {
    if len < SPARSEST {
        return Ok(false);
    }
    let mut total = 0.0;
    for (element, share) in sample(len, len.div_ceil(SAMPLES).max(SPARSEST)) {
        total += cost(element)? as f64 * share as f64;
        if total > most as f64 * len as f64 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// For each of `len` elements, the first that has the same key.
pub(crate) fn first_alike<K: Hash + Eq>(
    exec: &Exec,
    len: usize,
    key: impl Fn(usize) -> K + Sync,
) -> Result<Buffer<u32>> {
    // Sorting by a hash runs in parallel, and stays in the cache as one large table would not.
    let mut tagged = exec.collect(len, |element| {
        FxBuildHasher.hash_one(key(element)).wrapping_mul(SPREAD) >> 32 << 32 | element as u64
    })?;
    sort_by(exec, &mut tagged, Ord::cmp)?;
    let leaders = &mut *exec.collect(len, |element| element as u32)?;
    for run in tagged.chunk_by(|a, b| a >> 32 == b >> 32) {
        run[1..].iter().for_each(|&tag| leaders[tag as u32 as usize] = run[0] as u32);
    }
    drop(tagged);
    let mut firsts = exec.collect(len, |element| match leaders[element] as usize {
        leader if leader == element || key(leader) == key(element) => leader as u32,
        _ => MISS,
    })?;
    let mut collided = FxHashMap::default();
    for (element, first) in firsts.iter_mut().enumerate().filter(|(_, first)| **first == MISS) {
        exec.check()?;
        *first = *collided.entry(key(element)).or_insert(element as u32);
    }
    Ok(firsts)
}

/// Searches of one tree, which go by its own boxes for as long as that is cheaper than fitting
/// better ones.
pub(crate) trait Searches: Sync {
    /// What one search finds.
    type Answer: Pod + Send + Sync;
    /// What makes hard searches short.
    type Fitted: Sync;

    /// How many items the tree holds.
    fn items(&self) -> usize;

    fn fit(&self, exec: &Exec) -> Result<Self::Fitted>;

    /// Queries with the same key have the same answer.
    fn key(&self, query: usize) -> impl Hash + Eq;

    /// The answer, which is the same with and without `fitted`.
    fn find(&self, query: usize, fitted: Option<&Self::Fitted>, steps: &mut Steps) -> Self::Answer;

    /// The answer to each of `queries`, which should be in a coherent order.
    fn answer(&self, exec: &Exec, meter: &Meter, queries: &[u32]) -> Result<Buffer<Self::Answer>> {
        let allowance =
            EASY_STEPS + self.items().saturating_mul(FITTING_STEPS) / queries.len().max(1);
        let (mut answers, left) = attempt(self, exec, meter, queries, None, allowance)?;
        if left.is_empty() {
            return Ok(answers);
        }
        let left = &*left;
        let hard = exec.collect(left.len(), |place| queries[left[place] as usize])?;
        // Each of a few hard queries can be allowed more before fitting would pay.
        let later = match 2 * hard.len() <= queries.len() {
            true => self.answer(exec, meter, &hard)?,
            false => answer_fitted(self, exec, meter, &hard)?,
        };
        let slots = &mut *answers;
        left.iter().zip(later.iter()).for_each(|(&place, &answer)| slots[place as usize] = answer);
        Ok(answers)
    }
}

fn answer_fitted<S: Searches + ?Sized>(
    searches: &S,
    exec: &Exec,
    meter: &Meter,
    queries: &[u32],
) -> Result<Buffer<S::Answer>> {
    let firsts = &*first_alike(exec, queries.len(), |place| searches.key(queries[place] as usize))?;
    let places = &*exec.select(firsts.len(), |place| firsts[place] as usize == place)?;
    let distinct = exec.collect(places.len(), |k| queries[places[k] as usize])?;
    let fitted = searches.fit(exec)?;
    let (answers, _) = attempt(searches, exec, meter, &distinct, Some(&fitted), usize::MAX)?;
    let answers = &*answers;
    exec.collect(firsts.len(), |place| answers[places.partition_point(|&p| p < firsts[place])])
}

/// Each task answers queries until they have taken more than `allowance` steps apiece. Returns the
/// answers, and the places of the queries that are left without one.
fn attempt<S: Searches + ?Sized>(
    searches: &S,
    exec: &Exec,
    meter: &Meter,
    queries: &[u32],
    fitted: Option<&S::Fitted>,
    allowance: usize,
) -> Result<(Buffer<S::Answer>, Buffer<u32>)> {
    /// A task may spend the allowance of this many queries in advance.
    const ADVANCE: usize = 16;
    let mut answers = exec.buffer(queries.len())?;
    let tasks = answers.chunks_mut(SEARCHES).zip((0..).step_by(SEARCHES));
    let left = exec.workers.map(tasks, |(answers, first)| {
        meter.run(|tally| {
            let end = first + answers.len();
            let mut steps = Steps { taken: 0, allowed: allowance.saturating_mul(ADVANCE) };
            for (answer, place) in answers.iter_mut().zip(first..) {
                let before = steps.taken;
                *answer = searches.find(queries[place] as usize, fitted, &mut steps);
                tally.add(steps.taken - before)?;
                if steps.taken > steps.allowed {
                    return Ok(Vec::from_iter(place as u32..end as u32));
                }
                steps.allowed = steps.allowed.saturating_add(allowance);
            }
            Ok(Vec::new())
        })
    })?;
    Ok((answers, exec.concat(&left)?))
}
