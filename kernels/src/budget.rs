//! One account of all the memory that an engine holds.
//!
//! Whatever is large or numerous carries a [`Charge`], which stays on a [`Budget`] until its owner
//! is dropped. So the total is right however results are shared, cached or handed to the host.

use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::{Exec, Fault, Limits, Result};

/// The bytes that are charged to one engine. Cloning shares it.
#[derive(Clone, Debug, Default)]
pub struct Budget(Arc<Account>);

#[derive(Debug, Default)]
struct Account {
    held: AtomicU64,
    reclaim: OnceLock<fn(&Budget, u64) -> bool>,
}

impl Budget {
    /// The sum of its charges.
    pub fn held(&self) -> u64 {
        self.0.held.load(Ordering::Relaxed)
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Names the one cache that gives way before anything is refused. `reclaim` is to drop about so
    /// many bytes and charge none, and returns whether it had any.
    pub fn reclaim_with(&self, reclaim: fn(&Self, u64) -> bool) {
        self.0.reclaim.get_or_init(|| reclaim);
    }

    /// Adds to the sum, unless that would pass the limit.
    fn take(&self, bytes: u64, limits: Limits) -> Result<()> {
        let more = |held: u64| held.checked_add(bytes).filter(|&sum| limits.has_memory_for(sum));
        let take = || self.0.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, more).is_ok();
        self.make_room(bytes, limits, take)
    }

    /// Reclaims memory until so many bytes `fit`, or there is none left to reclaim.
    fn make_room(&self, bytes: u64, limits: Limits, fit: impl Fn() -> bool) -> Result<()> {
        let mut may_reclaim = limits.has_memory_for(bytes);
        // It tries once more after the last, since another thread may have emptied the cache.
        while !fit() {
            let reclaim = self.0.reclaim.get().filter(|_| may_reclaim);
            let lacking = self.held().saturating_add(bytes).saturating_sub(limits.memory());
            may_reclaim = reclaim.ok_or_else(|| refusal(limits))?(self, lacking.max(1));
        }
        Ok(())
    }
}

/// It does not say how much was held, since that depends on how far other threads had got.
fn refusal(limits: Limits) -> Fault {
    Fault::OverLimit(format!(
        "the memory in use would be over the budget of {} bytes; \
         raise it with --max-memory or Limits::with_memory",
        limits.memory()
    ))
}

/// Some bytes on a [`Budget`], or on none yet. Dropping it gives them back.
#[derive(Debug, Default)]
pub struct Charge(Mutex<Option<(Budget, u64)>>);

// Its value is only ever replaced whole, so a panic cannot leave it half changed.
impl RefUnwindSafe for Charge {}

impl Charge {
    /// Whether there is nothing for [`set`](Self::set) to do.
    pub fn is_on(&self, exec: &Exec) -> bool {
        let is_on = |budget: &Budget| self.0.lock().as_ref().is_some_and(|(own, _)| own.is(budget));
        exec.budget.is_none_or(is_on)
    }

    /// Puts its owner's `bytes` on the budget of `exec`, and off any other: what two engines share
    /// counts against the one that used it last.
    pub fn set(&self, exec: &Exec, bytes: impl FnOnce() -> Result<usize>) -> Result<()> {
        let Some(budget) = exec.budget.filter(|_| !self.is_on(exec)) else { return Ok(()) };
        let bytes = bytes()? as u64;
        budget.take(bytes, exec.limits)?;
        let earlier = self.0.lock().replace((budget.clone(), bytes));
        give_back(earlier);
        Ok(())
    }
}

/// A copy of the owner is charged by itself.
impl Clone for Charge {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Charge {
    #[inline]
    fn drop(&mut self) {
        give_back(self.0.get_mut().take());
    }
}

#[inline]
fn give_back(charged: Option<(Budget, u64)>) {
    if let Some((budget, bytes)) = charged {
        budget.0.held.fetch_sub(bytes, Ordering::Relaxed);
    }
}

impl Exec<'_> {
    /// Charges memory that is no buffer's, until the charge is dropped.
    pub fn charge(&self, bytes: usize) -> Result<Charge> {
        let charge = Charge::default();
        charge.set(self, || Ok(bytes)).map(|()| charge)
    }

    /// Refuses if the budget has no room for this much more.
    pub(crate) fn check_room(&self, bytes: f64) -> Result<()> {
        let fit = || self.limits.has_memory_for(self.held().saturating_add(bytes as u64));
        match self.budget {
            Some(budget) => budget.make_room(bytes as u64, self.limits, fit),
            None => fit().then_some(()).ok_or_else(|| refusal(self.limits)),
        }
    }

    pub(crate) fn held(&self) -> u64 {
        self.budget.map_or(0, Budget::held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn within(budget: &Budget, memory: u64) -> Exec<'_> {
        let limits = Limits::default().with_memory(memory);
        Exec { budget: Some(budget), limits, ..Exec::inline() }
    }

    #[test]
    fn buffers_add_up_until_they_are_dropped() {
        let budget = Budget::default();
        let exec = within(&budget, 250_000);
        let (first, _second) = (exec.buffer::<u8>(100_000), exec.buffer::<u8>(100_000).unwrap());
        assert_eq!(exec.buffer::<u8>(100_000).unwrap_err(), refusal(exec.limits));
        assert!(exec.admit_bytes(50_000.0).is_ok() && exec.admit_bytes(50_001.0).is_err());
        drop(first);
        assert_eq!(budget.held(), 100_000);
    }

    #[test]
    fn a_charge_moves_to_the_budget_that_used_it_last() {
        let [first, second] = [Budget::default(), Budget::default()];
        let charge = within(&first, 100).charge(70).unwrap();
        assert!(charge.set(&within(&second, 69), || Ok(70)).is_err());
        assert_eq!([first.held(), second.held()], [70, 0]);
        charge.set(&within(&second, 70), || Ok(70)).unwrap();
        assert_eq!([first.held(), second.held()], [0, 70]);
    }
}
