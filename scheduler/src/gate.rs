//! Counting the work that is under way, so that it can be ended for good.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

thread_local! {
    /// The addresses of the gates whose work this thread is in the middle of.
    static INSIDE: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Admits work until it is closed.
#[derive(Debug, Default)]
pub struct Gate {
    is_closed: AtomicBool,
    tickets: Mutex<usize>,
    emptied: Condvar,
}

/// Work that was admitted. It counts as under way until this is dropped.
#[derive(Debug)]
pub(crate) struct Ticket(Arc<Gate>);

/// Says that the calling thread is doing a gate's work, and so cannot wait for that to end.
#[derive(Debug)]
#[must_use]
pub struct Inside(PhantomData<*const ()>);

/// Work that was admitted, and the thread that does it.
#[derive(Debug)]
#[must_use]
pub struct Entry {
    _inside: Inside,
    _ticket: Ticket,
}

impl Gate {
    /// Admits work on the calling thread, unless it is closed.
    pub fn enter(self: &Arc<Self>) -> Option<Entry> {
        self.ticket().map(|ticket| Entry { _inside: self.inside(), _ticket: ticket })
    }

    /// Marks a thread that helps with work which another has [entered](Self::enter).
    pub fn inside(&self) -> Inside {
        // It fails only while the thread ends, when the mark is not taken off either.
        let _ = INSIDE.try_with(|gates| gates.borrow_mut().push(self.address()));
        Inside(PhantomData)
    }

    /// Whether it admits no more.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    pub(crate) fn ticket(self: &Arc<Self>) -> Option<Ticket> {
        // The lock orders this against `wait`: either that sees the ticket, or this sees it closed.
        let mut tickets = self.tickets.lock();
        (!self.is_closed()).then(|| {
            *tickets += 1;
            Ticket(Arc::clone(self))
        })
    }

    pub(crate) fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_inside(&self) -> bool {
        INSIDE.try_with(|gates| gates.borrow().contains(&self.address())).unwrap_or(false)
    }

    /// Waits until no work is under way.
    pub(crate) fn wait(&self) {
        loop {
            // A worker of the host's pool may be the only one that can get to the queued jobs.
            if *self.tickets.lock() > 0 && rayon::yield_now() == Some(rayon::Yield::Executed) {
                continue;
            }
            let mut tickets = self.tickets.lock();
            if *tickets == 0 {
                return;
            }
            self.emptied.wait_for(&mut tickets, Duration::from_millis(1));
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Ticket {
    pub fn gate(&self) -> &Gate {
        &self.0
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut tickets = self.0.tickets.lock();
        *tickets -= 1;
        if *tickets == 0 {
            self.0.emptied.notify_all();
        }
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        let _ = INSIDE.try_with(|gates| gates.borrow_mut().pop());
    }
}
