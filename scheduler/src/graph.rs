//! Jobs that wait on each other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use web_time::Instant;

use crate::workers::JobRank;
use crate::{Panic, Workers, contain};

/// How long a run that starts inline goes on before waking other threads would have paid.
const INLINE_TIME: Duration = Duration::from_micros(300);

/// One job of a [`JobGraph`].
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Earlier jobs that must finish first.
    pub after: Vec<usize>,
    /// Its place in the order of failures. No failure that it returns may rank lower.
    pub rank: usize,
    /// A guess at its time, in any unit. Jobs on the costliest path go first.
    pub cost: u64,
}

/// Why a [`JobGraph`] stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// A job returned this error.
    Job(E),
    /// The job with this index panicked.
    Panic(usize, Panic),
    /// The run was cancelled from outside.
    Cancelled,
}

/// Where a run begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// On the caller, moving to the pool only if it turns out long.
    Inline,
    /// On the pool.
    Pool,
}

/// An immutable set of dependent jobs, which any number of threads may run at once.
#[derive(Debug)]
pub struct JobGraph {
    jobs: Vec<Job>,
    dependents: Vec<Vec<usize>>,
    critical_path: Vec<u64>,
}

impl JobGraph {
    /// Links the jobs. Each may wait only on jobs before it in the list.
    pub fn new(jobs: Vec<Job>) -> Self {
        let mut dependents = vec![Vec::new(); jobs.len()];
        let mut critical_path = vec![0_u64; jobs.len()];
        for (index, job) in jobs.iter().enumerate().rev() {
            critical_path[index] = critical_path[index].saturating_add(job.cost);
            for &earlier in &job.after {
                assert!(earlier < index, "job {index} waits on the later job {earlier}");
                dependents[earlier].push(index);
                critical_path[earlier] = critical_path[earlier].max(critical_path[index]);
            }
        }
        Self { jobs, dependents, critical_path }
    }

    /// The jobs, as they were given.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// Runs `job` on the index of each job, once those before it have succeeded.
    ///
    /// A job fails with a rank and an error. That cancels only the jobs ranked later, so the
    /// failure of lowest rank is the one returned, at any thread count.
    pub fn run<E: Send>(
        &self,
        workers: Workers<'_>,
        start: Start,
        job: impl Fn(usize, Workers<'_>) -> Result<(), (usize, E)> + Sync,
    ) -> Result<(), Failure<E>> {
        let waiting: Vec<usize> = self.jobs.iter().map(|job| job.after.len()).collect();
        let ready = (0..waiting.len()).filter(|&i| waiting[i] == 0).map(|i| self.ready_key(i));
        let state = Mutex::new(State { ready: ready.collect(), waiting, failure: None });
        let earliest_failure = AtomicUsize::new(usize::MAX);
        let run = Run { graph: self, workers, job: &job, state, earliest_failure };

        let began = Instant::now();
        loop {
            let ready = run.state.lock().ready.len();
            let worth_sharing =
                ready > 1 && (start == Start::Pool || began.elapsed() > INLINE_TIME);
            match worth_sharing.then(|| workers.parallel_pool()).flatten() {
                Some(pool) => pool.scope(|scope| run.share(scope, ready)),
                None if ready > 0 => drop(run.run_best()),
                None => break,
            }
        }
        workers.check().map_err(|_| Failure::Cancelled)?;
        run.state.into_inner().failure.map_or(Ok(()), Err)
    }

    fn ready_key(&self, index: usize) -> ReadyKey {
        (self.critical_path[index], Reverse(index))
    }
}

/// Orders ready jobs: the longest remaining path, then the earliest.
type ReadyKey = (u64, Reverse<usize>);
type JobFn<'a, E> = dyn Fn(usize, Workers<'_>) -> Result<(), (usize, E)> + Sync + 'a;

struct State<E> {
    ready: BinaryHeap<ReadyKey>,
    waiting: Vec<usize>,
    failure: Option<Failure<E>>,
}

struct Run<'a, E> {
    graph: &'a JobGraph,
    workers: Workers<'a>,
    job: &'a JobFn<'a, E>,
    state: Mutex<State<E>>,
    earliest_failure: AtomicUsize,
}

impl<E: Send> Run<'_, E> {
    /// Spawns a task for each of `ready` jobs. rayon has no priorities, so a task is not tied to a
    /// job: it takes the best one when it runs.
    fn share<'s>(&'s self, scope: &rayon::Scope<'s>, ready: usize) {
        for _ in 0..ready {
            scope.spawn(|scope| {
                let _inside = self.workers.inside();
                while let released @ 1.. = self.run_best() {
                    self.share(scope, released - 1);
                }
            });
        }
    }

    /// Runs the best ready job and returns how many others that made ready.
    fn run_best(&self) -> usize {
        let Some((_, Reverse(index))) = self.state.lock().ready.pop() else { return 0 };
        let rank = self.graph.jobs[index].rank;
        let job_rank =
            JobRank { rank, earliest_failure: &self.earliest_failure, outer: self.workers };
        let workers = Workers::of(&job_rank);
        if workers.check().is_err() {
            return 0;
        }
        match contain(|| (self.job)(index, workers)) {
            Ok(Ok(())) => return self.release_dependents(index),
            Ok(Err((rank, error))) => self.fail(rank, Failure::Job(error)),
            Err(panic) => self.fail(rank, Failure::Panic(index, panic)),
        }
        0
    }

    fn release_dependents(&self, index: usize) -> usize {
        let mut state = self.state.lock();
        let before = state.ready.len();
        for &dependent in &self.graph.dependents[index] {
            state.waiting[dependent] -= 1;
            if state.waiting[dependent] == 0 {
                state.ready.push(self.graph.ready_key(dependent));
            }
        }
        state.ready.len() - before
    }

    fn fail(&self, rank: usize, failure: Failure<E>) {
        let mut state = self.state.lock();
        if rank < self.earliest_failure.fetch_min(rank, Ordering::Relaxed) {
            state.failure = Some(failure);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::{Cancel, Pool};

    fn graph(jobs: &[(&[usize], u64)]) -> JobGraph {
        let job = |(rank, &(after, cost)): (usize, &(&[usize], u64))| Job {
            after: after.to_vec(),
            rank,
            cost,
        };
        JobGraph::new(jobs.iter().enumerate().map(job).collect())
    }

    fn run<E: Send>(
        graph: &JobGraph,
        pool: &Pool,
        job: impl Fn(usize) -> Result<(), E> + Sync,
    ) -> Result<(), Failure<E>> {
        let cancel = Cancel::new();
        graph.run(Workers::new(pool, &cancel), Start::Pool, |i, _| job(i).map_err(|e| (i, e)))
    }

    fn pool(threads: usize) -> Pool {
        Pool::new(threads.try_into().unwrap())
    }

    #[test]
    fn the_critical_path_goes_first_and_dependencies_hold() {
        let graph = graph(&[(&[], 5), (&[], 1), (&[1], 9), (&[0, 2], 1)]);
        let order = Mutex::new(Vec::new());
        let record = |i| {
            order.lock().push(i);
            Ok::<_, ()>(())
        };
        run(&graph, &pool(1), record).unwrap();
        assert_eq!(order.into_inner(), [1, 2, 0, 3]);
    }

    #[test]
    fn independent_jobs_run_at_once() {
        let (both, threads) = (Barrier::new(2), Mutex::new(Vec::new()));
        let meet = |_| {
            both.wait();
            threads.lock().push(std::thread::current().id());
            Ok::<_, ()>(())
        };
        run(&graph(&[(&[], 1), (&[], 1)]), &pool(2), meet).unwrap();
        let threads = threads.into_inner();
        assert_ne!(threads[0], threads[1]);
    }

    #[test]
    fn the_earliest_failure_wins_even_when_it_happens_last() {
        let graph = graph(&[(&[], 1), (&[0], 1), (&[], 100)]);
        for threads in [1, 2, 7] {
            let result = run(&graph, &pool(threads), |i| if i == 0 { Ok(()) } else { Err(i) });
            assert_eq!(result, Err(Failure::Job(1)));
        }
    }

    #[test]
    fn a_panic_is_an_error_and_the_pool_lives_on() {
        let (graph, pool) = (graph(&[(&[], 1), (&[], 1)]), pool(2));
        let result =
            run(&graph, &pool, |i| if i == 1 { panic!("oh {i}") } else { Ok::<_, ()>(()) });
        assert_eq!(result, Err(Failure::Panic(1, Panic("oh 1".into()))));
        assert_eq!(run(&graph, &pool, |_| Ok::<_, ()>(())), Ok(()));
    }

    #[test]
    fn cancelling_starts_no_further_job() {
        let (pool, cancel, ran) = (pool(2), Cancel::new(), AtomicUsize::new(0));
        let chain = graph(&[(&[], 1), (&[0], 1)]);
        let result = chain.run(Workers::new(&pool, &cancel), Start::Inline, |_, _| {
            ran.fetch_add(1, Ordering::Relaxed);
            cancel.cancel();
            Ok::<_, (usize, ())>(())
        });
        assert_eq!((result, ran.into_inner()), (Err(Failure::Cancelled), 1));
    }
}
