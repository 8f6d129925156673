//! Loops split into morsels.

use std::cmp::Ordering as Order;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::{Cancel, Cancelled, FloatMode, Inside, Pool};

/// A sort shorter than this is over before another thread could help.
const PARALLEL_SORT: usize = 1 << 15;

type ChunkTask<'a, T, E> = dyn Fn(usize, &mut [T]) -> Result<(), E> + Sync + 'a;

/// A job's access to the pool and to its cancellation.
///
/// Morsel bounds depend on the data's size alone, and results join in morsel order. A loop of one
/// morsel runs on the caller without waking a thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Workers<'a> {
    pool: Option<&'a Pool>,
    cancel: Option<&'a Cancel>,
    job_rank: Option<&'a JobRank<'a>>,
}

/// Where a job stands against the earliest failure of its graph, and of the graphs around that.
#[derive(Debug)]
pub(crate) struct JobRank<'a> {
    pub rank: usize,
    pub earliest_failure: &'a AtomicUsize,
    pub outer: Workers<'a>,
}

impl<'a> Workers<'a> {
    /// Work on `pool` that stops when `cancel` is thrown.
    pub fn new(pool: &'a Pool, cancel: &'a Cancel) -> Self {
        Self { pool: Some(pool), cancel: Some(cancel), job_rank: None }
    }

    /// Work on the calling thread that is never cancelled.
    pub fn inline() -> Self {
        Self::default()
    }

    pub(crate) fn of(job_rank: &'a JobRank<'a>) -> Self {
        Self { pool: job_rank.outer.pool, cancel: None, job_rank: Some(job_rank) }
    }

    /// How many threads may run morsels. It may choose an algorithm, never a result.
    pub fn threads(&self) -> usize {
        self.pool.map_or(1, Pool::threads)
    }

    pub(crate) fn parallel_pool(&self) -> Option<Arc<ThreadPool>> {
        self.pool.filter(|pool| pool.threads() > 1)?.start()
    }

    /// Marks the calling thread as doing the pool's work.
    pub(crate) fn inside(&self) -> Option<Inside> {
        self.pool.map(|pool| pool.gate().inside())
    }

    /// Fails once the result is no longer wanted. Long sequential loops call this now and then.
    pub fn check(&self) -> Result<(), Cancelled> {
        match self.job_rank {
            Some(job) if job.earliest_failure.load(Ordering::Relaxed) < job.rank => Err(Cancelled),
            Some(job) => job.outer.check(),
            None if self.cancel.is_some_and(Cancel::is_cancelled) => Err(Cancelled),
            None if self.pool.is_some_and(|pool| pool.gate().is_closed()) => Err(Cancelled),
            None => Ok(()),
        }
    }

    /// Does one piece of the pool's other work, if this is a thread of the pool and there is any. It
    /// is for a job that waits on a device, and holds no lock or once-cell.
    pub fn help(&self) -> bool {
        let pool = self.pool.filter(|pool| pool.is_started()).and_then(Pool::start);
        pool.is_some_and(|pool| pool.yield_now() == Some(rayon::Yield::Executed))
    }

    /// Runs `task` on every piece and returns the results in order.
    ///
    /// If several fail, the error is that of the first piece, at any thread count.
    pub fn map<P: Send, T: Send, E: Send + From<Cancelled>>(
        &self,
        pieces: impl IntoIterator<Item = P>,
        task: impl Fn(P) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.map_dyn(&mut pieces.into_iter(), &task)
    }

    /// This is compiled once for all the loops that share its types.
    #[inline(never)]
    fn map_dyn<P: Send, T: Send, E: Send + From<Cancelled>>(
        &self,
        pieces: &mut dyn Iterator<Item = P>,
        task: &(dyn Fn(P) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let mut slots = Vec::with_capacity(pieces.size_hint().0);
        for piece in pieces {
            slots.push(Mutex::new((Some(piece), None)));
        }
        self.spread(slots.len(), &|index| {
            let piece = slots[index].lock().0.take();
            let result = piece.map(task);
            let succeeded = matches!(result, Some(Ok(_)));
            slots[index].lock().1 = result;
            succeeded
        });
        let mut results = Vec::with_capacity(slots.len());
        for slot in slots {
            // A piece was skipped either after a failure, which is met first, or on cancellation.
            results.push(slot.into_inner().1.ok_or(Cancelled)??);
        }
        Ok(results)
    }

    /// Calls `task` for every index, but for those after one where it returns false. It is not
    /// generic, so neither rayon's machinery nor a task is compiled more than once.
    fn spread(&self, len: usize, task: &(dyn Fn(usize) -> bool + Sync)) {
        let first_failure = AtomicUsize::new(usize::MAX);
        let run = |index| {
            let _span = (len > 1).then(|| tracing::trace_span!("morsel").entered());
            let _mode = FloatMode::standard();
            let wanted = index < first_failure.load(Ordering::Relaxed) && self.check().is_ok();
            if wanted && !task(index) {
                first_failure.fetch_min(index, Ordering::Relaxed);
            }
        };
        match (len > 1).then(|| self.parallel_pool()).flatten() {
            Some(pool) => pool.install(|| {
                (0..len).into_par_iter().with_max_len(1).for_each(|index| {
                    let _inside = self.inside();
                    run(index);
                });
            }),
            None => (0..len).for_each(run),
        }
    }

    /// Hands out the places below `len` in order, until one may not start or one fails. So the results
    /// are those of the first so many, though how many can depend on the threads.
    pub fn in_order<T: Send, E: Send>(
        &self,
        len: usize,
        may_start: impl Fn(usize) -> bool + Sync,
        task: impl Fn(usize) -> Result<T, E> + Sync,
    ) -> Result<Vec<Result<T, E>>, Cancelled> {
        let next = Mutex::new(Some(0));
        let take = || {
            let mut next = next.lock();
            let place = next.filter(|&it| it < len && self.check().is_ok() && may_start(it));
            *next = place.map(|place| place + 1);
            place
        };
        let results = Mutex::new(Vec::new());
        self.spread(self.threads().min(len), &|_| {
            while let Some(place) = take() {
                let result = task(place).inspect_err(|_| *next.lock() = None);
                let mut results = results.lock();
                let len = results.len().max(place + 1);
                results.resize_with(len, || None);
                results[place] = Some(result);
            }
            true
        });
        self.check()?;
        results.into_inner().into_iter().map(|result| result.ok_or(Cancelled)).collect()
    }

    /// Runs `task` on consecutive ranges of `size` that cover `0..len`, as [`map`](Self::map) does.
    pub fn morsels<T: Send, E: Send + From<Cancelled>>(
        &self,
        len: usize,
        size: usize,
        task: impl Fn(Range<usize>) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.map_dyn(&mut ranges(len, size), &task)
    }

    /// Runs `task` on consecutive parts of `data`, each with the index of its first element.
    pub fn chunks<T: Send, E: Send + From<Cancelled>>(
        &self,
        data: &mut [T],
        size: usize,
        task: impl Fn(usize, &mut [T]) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.chunks_dyn(data, size, &task)
    }

    #[inline(never)]
    fn chunks_dyn<T: Send, E: Send + From<Cancelled>>(
        &self,
        data: &mut [T],
        size: usize,
        task: &ChunkTask<T, E>,
    ) -> Result<(), E> {
        self.map(data.chunks_mut(size).enumerate(), |(i, part)| task(i * size, part)).map(drop)
    }

    /// Sorts by an order that must be total, so that the result cannot depend on the threads. It
    /// runs in each thread's own floating-point mode, so `order` must compare bits, as `total_cmp` does.
    pub fn sort_by<T: Send>(&self, data: &mut [T], order: impl Fn(&T, &T) -> Order + Sync) {
        match (data.len() >= PARALLEL_SORT).then(|| self.parallel_pool()).flatten() {
            Some(pool) => pool.install(|| data.par_sort_unstable_by(&order)),
            None => data.sort_unstable_by(order),
        }
    }
}

fn ranges(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pool(threads: usize) -> Pool {
        Pool::new(threads.try_into().unwrap())
    }

    #[test]
    fn morsels_join_in_order_with_the_same_bounds_on_any_pool() {
        for threads in [1, 2, 7] {
            let (pool, cancel) = (pool(threads), Cancel::new());
            let ranges = Workers::new(&pool, &cancel).morsels(10, 4, Ok::<_, Cancelled>);
            assert_eq!(ranges, Ok(vec![0..4, 4..8, 8..10]));
        }
    }

    #[test]
    fn one_morsel_starts_no_thread() {
        let (pool, cancel) = (pool(4), Cancel::new());
        Workers::new(&pool, &cancel).morsels(4, 4, Ok::<_, Cancelled>).unwrap();
        assert!(!pool.is_started());
    }

    #[test]
    fn the_first_failing_piece_is_reported() {
        #[derive(Debug, PartialEq)]
        struct At(usize);
        impl From<Cancelled> for At {
            fn from(_: Cancelled) -> Self {
                At(usize::MAX)
            }
        }
        let (pool, cancel) = (pool(7), Cancel::new());
        let fail = |i: usize| if i % 100 == 37 { Err(At(i)) } else { Ok(()) };
        assert_eq!(Workers::new(&pool, &cancel).map(0..1000, fail), Err(At(37)));
    }

    #[test]
    fn cancellation_is_seen_between_morsels() {
        let (pool, cancel, ran) = (pool(1), Cancel::new(), AtomicUsize::new(0));
        let result = Workers::new(&pool, &cancel).morsels(100, 1, |_| {
            ran.fetch_add(1, Ordering::Relaxed);
            cancel.cancel();
            Ok::<_, Cancelled>(())
        });
        assert_eq!((result, ran.into_inner()), (Err(Cancelled), 1));
    }
}
