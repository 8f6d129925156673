//! Detached jobs, run by priority.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::gate::Ticket;
use crate::{Pool, contain};

type Task = Box<dyn FnOnce() + Send>;

/// Jobs that run on a pool while their caller goes on. The lowest key goes first, and equal keys go
/// in the order they came.
pub struct Queue<K> {
    pool: Arc<Pool>,
    waiting: Arc<Mutex<BTreeMap<(K, u64), Task>>>,
    /// Never locked: the mutex only makes the queue `Sync`, which a task is not.
    held: Mutex<Vec<((K, u64), Task)>>,
    submitted: u64,
}

impl<K: Ord + Send + 'static> Queue<K> {
    /// An empty queue on `pool`.
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, waiting: Arc::default(), held: Mutex::default(), submitted: 0 }
    }

    /// Adds a job, which waits for [`release`](Self::release). A job reports its own panic, with
    /// [`contain`]; one that escapes is dropped here, so that it cannot take the pool with it.
    pub fn submit(&mut self, key: K, job: impl FnOnce() + Send + 'static) {
        self.submitted += 1;
        self.held.get_mut().push(((key, self.submitted), Box::new(job)));
    }

    /// Lets the submitted jobs run, and returns at once. The caller wakes one thread, which wakes
    /// the rest: waking is slow, and a woken thread may take the caller's core.
    pub fn release(&mut self) {
        let (held, waiting) = (std::mem::take(self.held.get_mut()), Arc::clone(&self.waiting));
        if held.is_empty() {
            return;
        }
        let Some(ticket) = self.pool.gate().ticket().map(Arc::new) else { return };
        let Some(pool) = self.pool.start_in_background() else {
            return BTreeMap::from_iter(held).into_values().for_each(|job| run(&ticket, job));
        };
        let count = held.len();
        waiting.lock().extend(held);
        pool.spawn(move || {
            for (waiting, ticket) in std::iter::repeat_n((waiting, ticket), count) {
                rayon::spawn(move || {
                    let best = waiting.lock().pop_first();
                    best.into_iter().for_each(|(_, job)| run(&ticket, job));
                });
            }
        });
    }
}

/// Once the pool has been shut down, a job is only dropped.
fn run(ticket: &Ticket, job: Task) {
    let _inside = ticket.gate().inside();
    drop(contain(|| (!ticket.gate().is_closed()).then(job)));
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
        queue.release();
        for key in [3, 1, 2] {
            let report = report.clone();
            queue.submit(key, move || report.send(key).unwrap());
            queue.release();
        }
        open.send(()).unwrap();
        assert_eq!(order.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
    }
}
