//! Two stages of threads with a bounded queue between them.

use std::thread;

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;
use pcg_scheduler::{Cancelled, contain};

use crate::{Cancel, Engine, Error, ErrorKind, Result};

/// Writing a cell takes a fraction of the time that making it does.
const MAKERS_PER_WRITER: usize = 2;

/// Passes `tasks`, in order, to `make` on as many threads as the engine has, and what they make to
/// `write` on others.
///
/// After a failure no task starts, and the error is that of the earliest task that failed.
pub(super) fn run<Task, Made: Send>(
    engine: &Engine,
    cancel: &Cancel,
    tasks: impl Iterator<Item = Task> + Send,
    make: impl Fn(Task) -> Result<Option<Made>> + Sync,
    write: impl Fn(Made) -> Result<()> + Sync,
) -> Result<()> {
    let (_entry, gate, makers) = (engine.enter()?, engine.pool.gate(), engine.threads());
    let (tasks, failure) = (Mutex::new(tasks.enumerate()), EarliestFailure::default());
    let (queue, arrivals) = bounded::<(usize, Made)>(2 * makers);
    let writer = || {
        let _inside = gate.inside();
        for (rank, made) in &arrivals {
            failure.watch(rank, || write(made));
        }
    };
    let maker = |queue: Sender<_>| {
        let _inside = gate.inside();
        let next = || failure.is_none().then(|| tasks.lock().next()).flatten();
        for (rank, task) in std::iter::from_fn(next) {
            failure.watch(rank, || match cancel.is_cancelled() || gate.is_closed() {
                true => Err(Cancelled.into()),
                false => make(task)
                    .map(|made| made.into_iter().for_each(|it| _ = queue.send((rank, it)))),
            });
        }
    };
    let started = thread::scope(|scope| {
        let builder = || pcg_scheduler::cooking_thread("pcg-bake");
        for _ in 0..makers.div_ceil(MAKERS_PER_WRITER) {
            builder().spawn_scoped(scope, writer)?;
        }
        std::iter::repeat_n(queue, makers)
            .try_for_each(|queue| builder().spawn_scoped(scope, move || maker(queue)).map(drop))
    });
    started
        .map_err(|it| Error::new(ErrorKind::OutOfMemory, format!("cannot start a thread: {it}")))?;
    failure.0.into_inner().map_or(Ok(()), |(_, error)| Err(error))
}

#[derive(Default)]
struct EarliestFailure(Mutex<Option<(usize, Error)>>);

impl EarliestFailure {
    fn is_none(&self) -> bool {
        self.0.lock().is_none()
    }

    fn watch(&self, rank: usize, step: impl FnOnce() -> Result<()>) {
        if let Err(error) = contain(step).unwrap_or_else(|panic| Err(panic.into())) {
            let mut failure = self.0.lock();
            if failure.as_ref().is_none_or(|&(earliest, _)| rank < earliest) {
                *failure = Some((rank, error));
            }
        }
    }
}
