//! Detached jobs, run by priority.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Pool, contain};

type Task = Box<dyn FnOnce() + Send>;

/// Jobs that run on a pool while their caller goes on. The lowest key goes first, and equal keys go
/// in the order they came.
pub struct Queue<K> {
    pool: Arc<Pool>,
    waiting: Arc<Mutex<BTreeMap<(K, u64), Task>>>,
    submitted: u64,
}

impl<K: Ord + Send + 'static> Queue<K> {
    /// An empty queue on `pool`.
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, waiting: Arc::default(), submitted: 0 }
    }

    /// Adds a job and returns at once. A job reports its own panic, with [`contain`]; one that
    /// escapes is dropped here, so that it cannot take the pool with it.
    pub fn submit(&mut self, key: K, job: impl FnOnce() + Send + 'static) {
        self.submitted += 1;
        self.waiting.lock().insert((key, self.submitted), Box::new(job));
        let waiting = Arc::clone(&self.waiting);
        let run_best = move || {
            let best = waiting.lock().pop_first();
            if let Some((_, job)) = best {
                drop(contain(job));
            }
        };
        match self.pool.start() {
            Some(pool) => pool.spawn(run_best),
            None => run_best(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn waiting_jobs_run_lowest_key_first() {
        let mut queue = Queue::new(Arc::new(Pool::new(1.try_into().unwrap())));
        let ((open, gate), (report, order)) = (channel(), channel());
        queue.submit(0, move || gate.recv().unwrap());
        for key in [3, 1, 2] {
            let report = report.clone();
            queue.submit(key, move || report.send(key).unwrap());
        }
        open.send(()).unwrap();
        assert_eq!(order.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
    }
}
