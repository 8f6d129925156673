//! Buffers that fail instead of aborting, and are reused.
//!
//! The first touch of fresh pages can cost more than the work done in them, and the system
//! allocator hands large blocks straight back. So while any [`BufferCacheGuard`] is alive, large buffers
//! return to a cache.

use std::cmp::Reverse;
use std::collections::BTreeMap;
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
    block: Block,
    len: usize,
    element: PhantomData<T>,
}

/// A buffer's memory. It has no element type, so its code is compiled once.
#[derive(Default)]
struct Block {
    units: Allocation,
    /// Units skipped so that a large buffer starts on a cache line.
    skip: usize,
    charge: Charge,
}

impl Block {
    #[inline(never)]
    fn allocate(bytes: usize, exec: Option<&Exec>) -> Result<Self> {
        let exec = exec.filter(|_| bytes >= LARGE_BYTES);
        let charge = exec.map(|exec| exec.charge(bytes)).transpose()?.unwrap_or_default();
        let fresh =
            |units| bytemuck::try_zeroed_slice_box(units).or(Err(Fault::OutOfMemory(bytes)));
        if !(LARGE_BYTES..usize::MAX / 4).contains(&bytes) {
            return Ok(Self { units: fresh(bytes.div_ceil(UNIT))?, skip: 0, charge });
        }
        let padded = (bytes + CACHE_LINE).next_multiple_of(UNIT);
        let may_idle = |idle: usize| {
            exec.is_none_or(|it| it.limits.has_memory_for(it.held().saturating_add(idle as u64)))
        };
        // What the cache evicts is freed here, after its lock is released.
        let (cached, _) = CACHE.lock().take(padded, &may_idle);
        let units: Allocation = match cached {
            Some(units) => units,
            None => fresh(padded / UNIT).inspect(|_| CACHE.lock().lend(padded))?,
        };
        let skip = units.as_ptr().addr().wrapping_neg() % CACHE_LINE / UNIT;
        Ok(Self { units, skip, charge })
    }
}

impl Drop for Block {
    #[inline(never)]
    fn drop(&mut self) {
        if size_of_val(&*self.units) > LARGE_BYTES {
            let _unwanted = CACHE.lock().put(std::mem::take(&mut self.units));
        }
    }
}

impl<T: Pod> Buffer<T> {
    /// A buffer whose contents are arbitrary, to be overwritten whole. Kernels get one from
    /// [`Exec::buffer`], which applies the limits and the budget.
    pub fn new(len: usize) -> Result<Self> {
        Self::allocate(len, None)
    }

    /// [`new`](Self::new), on the budget of `exec`. A small one is charged only if a result keeps it.
    pub(crate) fn within(exec: &Exec, len: usize) -> Result<Self> {
        Self::allocate(len, Some(exec))
    }

    fn allocate(len: usize, exec: Option<&Exec>) -> Result<Self> {
        const { assert!(align_of::<T>() <= align_of::<Unit>()) };
        let block = Block::allocate(len.saturating_mul(size_of::<T>()), exec)?;
        Ok(Self { block, len, element: PhantomData })
    }

    /// Puts it on the budget of `exec`. One too small to be worth that returns its bytes instead.
    pub(crate) fn charge(&self, exec: &Exec) -> Result<usize> {
        match size_of_val(&*self.block.units) {
            bytes @ ..CHARGED_BYTES => Ok(bytes),
            bytes => self.block.charge.set(exec, || Ok(bytes)).map(|()| 0),
        }
    }

    /// A buffer that holds a copy of `values`.
    pub fn copy_of(values: &[T]) -> Result<Self> {
        let mut buffer = Self::new(values.len())?;
        buffer.copy_from_slice(values);
        Ok(buffer)
    }

    /// The same bytes as another type whose size divides them.
    pub fn cast<U: Pod>(self) -> Buffer<U> {
        let len = bytemuck::cast_slice::<T, U>(&self).len();
        Buffer { block: self.block, len, element: PhantomData }
    }

    /// Drops the elements from `len` on. The memory stays.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { block: Block::default(), len: 0, element: PhantomData }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let bytes: &[u8] = bytemuck::cast_slice(&self.block.units[self.block.skip..]);
        bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.block.units[self.block.skip..]);
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer({} elements)", self.len)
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

static CACHE: Mutex<BufferCache> = Mutex::new(BufferCache::new());

struct BufferCache {
    /// By size, and then the newest first. A world's cells can leave tens of thousands.
    idle: BTreeMap<(usize, Reverse<u64>), Allocation>,
    /// The size of each, by when it was put back.
    ages: BTreeMap<u64, usize>,
    clock: u64,
    idle_bytes: usize,
    lent: usize,
    most_lent: usize,
    holders: usize,
}

impl BufferCache {
    const fn new() -> Self {
        Self {
            idle: BTreeMap::new(),
            ages: BTreeMap::new(),
            clock: 0,
            idle_bytes: 0,
            lent: 0,
            most_lent: 0,
            holders: 0,
        }
    }

    /// Lends the idle buffer that fits best, if it is at most an eighth too large. Or else gives the
    /// oldest to free: with them gone, all buffers together stay within a quarter above the most that
    /// were ever in use at once, and the idle ones within what `may_idle` allows.
    fn take(
        &mut self,
        bytes: usize,
        may_idle: &dyn Fn(usize) -> bool,
    ) -> (Option<Allocation>, Vec<Allocation>) {
        let fitting = (bytes, Reverse(u64::MAX))..=(bytes + bytes / 8, Reverse(0));
        if let Some((&(size, Reverse(age)), _)) = self.idle.range(fitting).next() {
            self.lend(size);
            return (self.remove(age, size), Vec::new());
        }
        let lent = self.lent.saturating_add(bytes);
        let most = self.most_lent.max(lent);
        let room = most - lent + most / 4;
        let mut evicted = Vec::new();
        while let Some((&age, &size)) = self.ages.first_key_value()
            && (self.idle_bytes > room || !may_idle(self.idle_bytes))
        {
            evicted.extend(self.remove(age, size));
        }
        (None, evicted)
    }

    fn remove(&mut self, age: u64, size: usize) -> Option<Allocation> {
        self.ages.remove(&age);
        self.idle_bytes -= size;
        self.idle.remove(&(size, Reverse(age)))
    }

    fn lend(&mut self, bytes: usize) {
        self.lent += bytes;
        self.most_lent = self.most_lent.max(self.lent);
    }

    /// Keeps a buffer, or hands it back to be freed.
    fn put(&mut self, units: Allocation) -> Option<Allocation> {
        let size = size_of_val(&*units);
        self.lent -= size;
        if self.holders == 0 {
            return Some(units);
        }
        self.clock += 1;
        self.idle_bytes += size;
        self.ages.insert(self.clock, size);
        self.idle.insert((size, Reverse(self.clock)), units);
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
        let (lent, holders) = (cache.lent, cache.holders);
        *cache = BufferCache { lent, most_lent: lent, holders, ..BufferCache::new() };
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
        let mut cache = BufferCache { holders: 1, ..BufferCache::new() };
        let cycle = |cache: &mut BufferCache, units: usize| {
            let (found, evicted) = cache.take(units * UNIT, &|_| true);
            let reused = found.is_some();
            let buffer = found.unwrap_or_else(|| {
                cache.lend(units * UNIT);
                vec![0; units].into()
            });
            cache.put(buffer);
            (reused, evicted.len())
        };
        assert_eq!(cycle(&mut cache, 100), (false, 0));
        assert_eq!(cycle(&mut cache, 95), (true, 0));
        assert_eq!(cycle(&mut cache, 20), (false, 0));
        assert_eq!(cycle(&mut cache, 80), (false, 1));
    }
}
