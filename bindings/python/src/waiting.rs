//! Waiting for long work without the GIL, and stopping it for Ctrl-C.
//!
//! Python runs signal handlers only on its main thread, and only when asked. So the work goes to
//! another thread, while the caller's asks now and then, and makes the work's callbacks.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors::Result;

const PATIENCE: Duration = Duration::from_millis(20);

/// A flag that any thread may raise, to stop the calls that were given it. It stays raised.
#[pyclass(frozen, module = "pcg")]
#[derive(Default)]
pub struct Cancel(pcg_engine::Cancel);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Raises it. The calls soon raise `pcg.Cancelled`.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether it has been raised.
    #[getter]
    fn cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Runs `work`, which gets its own flag and a way to send news to `hear`. An exception from that
/// or from a signal handler cancels the work, and is raised once the work has stopped.
pub fn wait<T: Send, News: Send>(
    py: Python,
    hosts: Option<&Cancel>,
    hear: impl Fn(Python, News) -> PyResult<()> + Send,
    work: impl FnOnce(&pcg_engine::Cancel, &(dyn Fn(News) + Sync)) -> Result<T> + Send,
) -> Result<T> {
    let (cancel, (sender, receiver)) = (&pcg_engine::Cancel::new(), channel());
    let pass_on = || hosts.filter(|it| it.cancelled()).inspect(|_| cancel.cancel());
    pass_on();
    py.detach(move || {
        thread::scope(|scope| {
            let run = move || work(cancel, &|news| _ = sender.send(news));
            let worker = thread::Builder::new().spawn_scoped(scope, run).map_err(PyErr::from)?;
            let mut raised = None;
            loop {
                let news = match receiver.recv_timeout(PATIENCE) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    news => news.ok(),
                };
                if raised.is_none() {
                    let attend = |py: Python| {
                        py.check_signals()?;
                        news.map_or(Ok(()), |news| hear(py, news))
                    };
                    raised = Python::attach(attend).err().inspect(|_| cancel.cancel());
                }
                pass_on();
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            raised.map_or(outcome, |error| Err(error.into()))
        })
    })
}
