//! Cooking many cells in step, so that they share their dispatches.
//!
//! Each cell of a cohort is a future, which is taken as far as it can go: to where it leaves a request
//! in its mailbox. A *driver*, which is no thread of the pool, then serves all the requests at once,
//! waits for the device, and starts the next round. Several drivers each have a cohort, so that neither
//! the CPU nor the device stands idle. The `crew` says how many, and who takes the cells on.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::thread;

use parking_lot::Mutex;
use pcg_kernels::geometry::Plane;
use pcg_kernels::{Exec, Fault};
use pcg_scheduler::{Gate, contain};
use pcg_shaders::Error;

use super::crew::Crew;
use super::orders::{self, Order, Served};
use super::remote::DevicePlane;
use super::{Accelerator, GpuReport, Leg, Pausing};

/// What a cell is waiting for, or has been given.
#[derive(Default)]
pub(crate) struct Mailbox {
    mail: Mutex<Mail>,
    /// For the engine's log, which the driver adds them to, so that threads seldom meet there.
    pub(super) reports: Mutex<Vec<GpuReport>>,
}

#[derive(Default)]
enum Mail {
    #[default]
    Empty,
    Run(Vec<Order>),
    Fetch(Vec<Plane>),
    Ran(Vec<Served>),
    Fetched(Result<(), Error>),
}

impl Mailbox {
    async fn exchange(&self, request: Mail) -> Mail {
        let mut request = Some(request);
        let exchange = |_: &mut Context| match request.take() {
            Some(request) => {
                *self.mail.lock() = request;
                Poll::Pending
            }
            None => Poll::Ready(self.take()),
        };
        poll_fn(exchange).await
    }

    fn take(&self) -> Mail {
        std::mem::take(&mut self.mail.lock())
    }

    pub(super) async fn run(&self, orders: Vec<Order>) -> Vec<Served> {
        let Mail::Ran(served) = self.exchange(Mail::Run(orders)).await else {
            unreachable!("{ANSWERED}")
        };
        served
    }

    pub(super) async fn fetch(&self, planes: Vec<Plane>) -> Result<(), Error> {
        let Mail::Fetched(read) = self.exchange(Mail::Fetch(planes)).await else {
            unreachable!("{ANSWERED}")
        };
        read
    }
}

const ANSWERED: &str = "a driver answers every request before the next round";

struct Member<'a, T> {
    mailbox: Arc<Mailbox>,
    work: Option<Pausing<'a, T>>,
    result: Option<T>,
}

impl Accelerator {
    /// The results of a leg's first so many cells, up to one that may not start. It is `None` for a
    /// cell that panicked or was cancelled.
    pub fn in_cohorts<'a, T: Send>(
        &self,
        (exec, gate): (&Exec, &Gate),
        leg: &Leg,
        may_start: impl Fn(usize) -> bool + Sync,
        cell: impl Fn(usize, Arc<Mailbox>) -> Pausing<'a, T> + Sync,
    ) -> Vec<Option<T>> {
        // A thread of a pool must not wait for drivers, who need the pool.
        let is_worker = rayon::current_thread_index().is_some();
        let crew = Crew::new(leg.cells, exec.workers.threads(), is_worker);
        let (next, results) = (Mutex::new(Some(0)), Mutex::new(Vec::new()));
        let cook_some = || {
            let size = crew.cohort(self.paces.lock().elements(leg.level));
            let mut next = next.lock();
            let first = next.filter(|&it| it < leg.cells && may_start(it));
            *next = first.map(|first| leg.cells.min(first + size));
            let places = first?..(*next)?;
            drop(next);
            let members = places.clone().map(|place| {
                let mailbox = Arc::<Mailbox>::default();
                Member { work: Some(cell(place, Arc::clone(&mailbox))), mailbox, result: None }
            });
            let mut members = Vec::from_iter(members);
            let elements = self.drive(exec, &mut members, crew.pieces);
            let reports =
                members.iter().flat_map(|it| std::mem::take(&mut *it.mailbox.reports.lock()));
            self.log.add(self.opened().map(|gpu| gpu.name()), &Vec::from_iter(reports));
            self.paces.lock().note_elements(leg.level, elements / members.len());
            let mut results = results.lock();
            let len = results.len().max(places.end);
            results.resize_with(len, || None);
            places.zip(members).for_each(|(place, member)| results[place] = member.result);
            Some(())
        };
        let driver = || while cook_some().is_some() {};
        if self.paces.lock().elements(leg.level).is_none() {
            cook_some();
        }
        thread::scope(|scope| {
            for _ in 1..crew.drivers {
                let builder = pcg_scheduler::cooking_thread("pcg-gpu");
                // Without it, the others do its share.
                _ = builder.spawn_scoped(scope, || {
                    let _inside = gate.inside();
                    driver();
                });
            }
            driver();
        });
        results.into_inner()
    }

    /// Takes a cohort to its end, and returns the elements of its longest round.
    fn drive<T: Send>(&self, exec: &Exec, members: &mut [Member<T>], pieces: usize) -> usize {
        let (mut longest, share) = (0, members.len().div_ceil(pieces));
        loop {
            let polled = exec.workers.chunks(members, share, |_, members| {
                members.iter_mut().for_each(Member::advance);
                Ok::<_, Fault>(())
            });
            let (mut orders, mut planes, mut asking) = (Vec::new(), Vec::new(), Vec::new());
            for member in members.iter().filter(|it| it.work.is_some()) {
                match member.mailbox.take() {
                    Mail::Run(own) => {
                        asking.push((&member.mailbox, Some(own.len())));
                        orders.extend(own);
                    }
                    Mail::Fetch(own) => {
                        asking.push((&member.mailbox, None));
                        planes.extend(own);
                    }
                    _ => {}
                }
            }
            let Some(gpu) = self.opened().filter(|_| polled.is_ok() && !asking.is_empty()) else {
                return longest;
            };
            longest = longest.max(orders.iter().map(|it: &Order| it.task.elements()).sum());
            let mut served = orders::serve(gpu, exec, orders).into_iter();
            let read = DevicePlane::read_all(exec, &planes);
            for (mailbox, count) in asking {
                *mailbox.mail.lock() = match count {
                    Some(count) => Mail::Ran(served.by_ref().take(count).collect()),
                    None => Mail::Fetched(read.clone()),
                };
            }
        }
    }
}

impl<T> Member<'_, T> {
    fn advance(&mut self) {
        let Some(work) = &mut self.work else { return };
        match contain(|| work.as_mut().poll(&mut Context::from_waker(Waker::noop()))) {
            Ok(Poll::Pending) => {}
            Ok(Poll::Ready(result)) => (self.work, self.result) = (None, Some(result)),
            Err(_) => self.work = None,
        }
    }
}
