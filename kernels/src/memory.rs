//! Buffers that fail instead of aborting, and are reused.
//!
//! The first touch of fresh pages can cost more than the work done in them, and the system
//! allocator hands large blocks straight back. So while any [`BufferCacheGuard`] is alive, large buffers
//! return to a cache.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use parking_lot::Mutex;

use crate::{Charge, Exec, Fault, Result};

/// Allocators reuse smaller blocks well by themselves.
const LARGE_BYTES: usize = 64 << 10;
/// Smaller blocks are counted with each item that has them, so that threads seldom meet at the budget.
const CHARGED_BYTES: usize = 4 << 10;
const CACHE_LINE: usize = 64;

/// The widest alignment for which a zeroed allocation leaves its pages untouched.
type Unit = u128;
type Allocation = Box<[Unit]>;
const UNIT: usize = size_of::<Unit>();

/// A fixed-length array of plain data.
pub struct Buffer<T> {
    units: Allocation,
    /// Units skipped so that a large buffer starts on a cache line.
    skip: usize,
    len: usize,
    charge: Charge,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer whose contents are arbitrary, to be overwritten whole. Kernels get one from
    /// [`Exec::buffer`], which applies the limits and the budget.
    pub fn new(len: usize) -> Result<Self> {
        Self::allocate(len, Charge::default(), |_| true)
    }

    /// [`new`](Self::new), on the budget of `exec`. A small one is charged only if a result keeps it.
    pub(crate) fn within(exec: &Exec, len: usize) -> Result<Self> {
        match len.saturating_mul(size_of::<T>()) {
            ..LARGE_BYTES => Self::new(len),
            bytes => Self::allocate(len, exec.charge(bytes)?, |idle| {
                exec.limits.has_memory_for(exec.held().saturating_add(idle as u64))
            }),
        }
    }

    /// `may_idle` says whether so many bytes may stay in the cache beside it.
    fn allocate(len: usize, charge: Charge, may_idle: impl Fn(usize) -> bool) -> Result<Self> {
        const { assert!(align_of::<T>() <= align_of::<Unit>()) };
        let bytes = len.saturating_mul(size_of::<T>());
        let fresh =
            |units| bytemuck::try_zeroed_slice_box(units).or(Err(Fault::OutOfMemory(bytes)));
        if !(LARGE_BYTES..usize::MAX / 4).contains(&bytes) {
            let units = fresh(bytes.div_ceil(UNIT))?;
            return Ok(Self { units, skip: 0, len, charge, element: PhantomData });
        }
        let padded = (bytes + CACHE_LINE).next_multiple_of(UNIT);
        // What the cache evicts is freed here, after its lock is released.
        let (cached, _) = CACHE.lock().take(padded, may_idle);
        let units = cached.map_or_else(|| fresh(padded / UNIT), Ok)?;
        CACHE.lock().lend(size_of_val(&*units));
        let skip = units.as_ptr().addr().wrapping_neg() % CACHE_LINE / UNIT;
        Ok(Self { units, skip, len, charge, element: PhantomData })
    }

    /// Puts it on the budget of `exec`. One too small to be worth that returns its bytes instead.
    pub(crate) fn charge(&self, exec: &Exec) -> Result<usize> {
        match size_of_val(&*self.units) {
            bytes @ ..CHARGED_BYTES => Ok(bytes),
            bytes => self.charge.set(exec, || Ok(bytes)).map(|()| 0),
        }
    }

    /// A buffer that holds a copy of `values`.
    pub fn copy_of(values: &[T]) -> Result<Self> {
        let mut buffer = Self::new(values.len())?;
        buffer.copy_from_slice(values);
        Ok(buffer)
    }

    /// The same bytes as another type whose size divides them.
    pub fn cast<U: Pod>(mut self) -> Buffer<U> {
        let len = bytemuck::cast_slice::<T, U>(&self).len();
        Buffer {
            units: std::mem::take(&mut self.units),
            skip: self.skip,
            len,
            charge: std::mem::take(&mut self.charge),
            element: PhantomData,
        }
    }

    /// Drops the elements from `len` on. The memory stays.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self {
            units: Box::default(),
            skip: 0,
            len: 0,
            charge: Charge::default(),
            element: PhantomData,
        }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let bytes: &[u8] = bytemuck::cast_slice(&self.units[self.skip..]);
        bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.units[self.skip..]);
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer({} elements)", self.len)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if size_of_val(&*self.units) > LARGE_BYTES {
            let _unwanted = CACHE.lock().put(std::mem::take(&mut self.units));
        }
    }
}

/// Starts bringing a value's cache line near.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_value).cast());
    }
}

static CACHE: Mutex<BufferCache> =
    Mutex::new(BufferCache { idle: Vec::new(), idle_bytes: 0, lent: 0, most_lent: 0, holders: 0 });

struct BufferCache {
    /// Oldest first.
    idle: Vec<Allocation>,
    idle_bytes: usize,
    lent: usize,
    most_lent: usize,
    holders: usize,
}

impl BufferCache {
    /// The idle buffer that fits best, if it is at most an eighth too large. Or else the idle ones to
    /// free first: with them gone, all buffers together stay within a quarter above the most that
    /// were ever in use at once, and the idle ones within what `may_idle` allows.
    fn take(
        &mut self,
        bytes: usize,
        may_idle: impl Fn(usize) -> bool,
    ) -> (Option<Allocation>, Vec<Allocation>) {
        let sizes = self.idle.iter().map(|units| size_of_val(&**units)).enumerate().rev();
        let fitting = sizes.filter(|(_, size)| (bytes..=bytes + bytes / 8).contains(size));
        if let Some((found, size)) = fitting.min_by_key(|&(_, size)| size) {
            self.idle_bytes -= size;
            return (Some(self.idle.remove(found)), Vec::new());
        }
        let lent = self.lent.saturating_add(bytes);
        let most = self.most_lent.max(lent);
        let room = most - lent + most / 4;
        let mut evicted = 0;
        while self.idle_bytes > room || (self.idle_bytes > 0 && !may_idle(self.idle_bytes)) {
            self.idle_bytes -= size_of_val(&*self.idle[evicted]);
            evicted += 1;
        }
        (None, self.idle.drain(..evicted).collect())
    }

    fn lend(&mut self, bytes: usize) {
        self.lent += bytes;
        self.most_lent = self.most_lent.max(self.lent);
    }

    /// Keeps a buffer, or hands it back to be freed.
    fn put(&mut self, units: Allocation) -> Option<Allocation> {
        self.lent -= size_of_val(&*units);
        if self.holders == 0 {
            return Some(units);
        }
        self.idle_bytes += size_of_val(&*units);
        self.idle.push(units);
        None
    }
}

/// Keeps large buffers for reuse while it lives.
#[derive(Debug)]
pub struct BufferCacheGuard(());

impl BufferCacheGuard {
    /// Starts keeping buffers.
    pub fn start() -> Self {
        CACHE.lock().holders += 1;
        Self(())
    }

    /// Frees the buffers that are not in use.
    pub fn release(&self) {
        let mut cache = CACHE.lock();
        (cache.idle, cache.idle_bytes, cache.most_lent) = (Vec::new(), 0, cache.lent);
    }
}

impl Drop for BufferCacheGuard {
    fn drop(&mut self) {
        let mut cache = CACHE.lock();
        cache.holders -= 1;
        if cache.holders == 0 {
            drop(cache);
            self.release();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_allocation_is_an_error() {
        for len in [1 << 55, usize::MAX] {
            assert!(matches!(Buffer::<u32>::new(len), Err(Fault::OutOfMemory(_))));
        }
    }

    #[test]
    fn the_cache_reuses_by_size_and_stays_near_the_peak() {
        let mut cache =
            BufferCache { idle: vec![], idle_bytes: 0, lent: 0, most_lent: 0, holders: 1 };
        let cycle = |cache: &mut BufferCache, units: usize| {
            let (found, evicted) = cache.take(units * UNIT, |_| true);
            let reused = found.is_some();
            let buffer = found.unwrap_or_else(|| vec![0; units].into());
            cache.lend(size_of_val(&*buffer));
            cache.put(buffer);
            (reused, evicted.len())
        };
        assert_eq!(cycle(&mut cache, 100), (false, 0));
        assert_eq!(cycle(&mut cache, 95), (true, 0));
        assert_eq!(cycle(&mut cache, 20), (false, 0));
        assert_eq!(cycle(&mut cache, 80), (false, 1));
    }
}
