//! The decoded blocks of all mosaics. Each engine's budget has a cache, which drops what was read
//! longest ago, when it is full or anything else needs the room.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::{Budget, Charge, Exec};

use crate::image::content::Content;
use crate::image::raster::Window;
use crate::image::{Decoding, Raster};
use crate::{Error, Result};

/// The most that a cache holds, however large the budget is. A row of cells on a seam reads two rows of
/// tiles, and those of 16 tiles of 4,097² are just over 1 GiB.
const MOST_BYTES: u64 = 5 << 28;
/// What a block takes besides its samples.
pub(super) const OVERHEAD_BYTES: u64 = 512;

static CACHES: Mutex<Vec<Cache>> = Mutex::new(Vec::new());

/// It stays on the budget while anything holds it, in a cache or not.
pub(super) struct Block {
    pub raster: Raster,
    _charge: Charge,
}

/// The address of a file's content, which removes its blocks when it is dropped; and the block's
/// corners and decoding.
type Key = (usize, [usize; 4], Decoding);

/// Decoding is serial, so a thread that waits on this lock never keeps the decoder from finishing.
type Slot = Arc<Mutex<Option<Arc<Block>>>>;

#[derive(Default)]
struct Cache {
    budget: Budget,
    entries: BTreeMap<Key, Entry>,
    /// The keys, by when each was last read.
    order: BTreeMap<u64, Key>,
    clock: u64,
    /// Those of the blocks that it holds.
    bytes: u64,
}

#[derive(Default)]
struct Entry {
    slot: Slot,
    read_at: u64,
    /// 0 until it is decoded.
    bytes: u64,
}

/// A window of a file, whose samples take `bytes`, from the cache or else from `decode`.
pub(super) fn block(
    content: &Content,
    decoding: Decoding,
    [columns, rows]: &Window,
    bytes: u64,
    exec: &Exec,
    decode: impl FnOnce(&Exec) -> Result<Raster>,
) -> Result<Arc<Block>> {
    let key = (address(content), [columns.start, rows.start, columns.end, rows.end], decoding);
    let slot = with_cache(exec, |cache| cache.read(key)).unwrap_or_default();
    let mut held = slot.lock();
    if let Some(block) = &*held {
        return Ok(Arc::clone(block));
    }
    let bytes = bytes.saturating_add(OVERHEAD_BYTES);
    // What is evicted is freed here, after the lock is released.
    drop(with_cache(exec, |cache| cache.shrink(cache.capacity(exec).saturating_sub(bytes))));
    let room = |bytes: u64| {
        exec.charge(bytes as usize).map_err(|fault| {
            Error::from(fault).because(format_args!(
                "each thread holds a block of {bytes} bytes, so fewer --threads need less"
            ))
        })
    };
    let charge = room(bytes)?;
    let raster = decode(&Exec { budget: None, ..*exec })?;
    let extra = raster.declared.mask.as_ref().map_or(0, |mask| mask.len() as u64)
        + size_of_val(&raster.declared.palette[..]) as u64;
    drop(charge);
    let block = Block { raster, _charge: room(bytes + extra)? };
    with_cache(exec, |cache| cache.count(key, &slot, bytes + extra));
    Ok(Arc::clone(held.insert(Arc::new(block))))
}

/// How many bytes of blocks may be held now.
pub(super) fn capacity(exec: &Exec) -> u64 {
    with_cache(exec, |cache| cache.capacity(exec)).unwrap_or(MOST_BYTES)
}

/// Drops the blocks of a file that no graph reads any more.
pub(in crate::image) fn forget(content: &Content) {
    let first = |address| (address, [0; 4], Decoding::default());
    let (mut caches, own) = (CACHES.lock(), first(address(content))..first(address(content) + 1));
    for cache in caches.iter_mut() {
        for key in Vec::from_iter(cache.entries.range(own.clone()).map(|(&key, _)| key)) {
            cache.remove(&key);
        }
    }
    caches.retain(|cache| !cache.entries.is_empty());
}

/// Gives way to whatever else needs the budget. Returns whether there was a block to drop.
fn reclaim(budget: &Budget, bytes: u64) -> bool {
    // They are freed under the lock, so a thread that finds none left also finds the room.
    let mut caches = CACHES.lock();
    let cache = caches.iter_mut().find(|cache| cache.budget.is(budget));
    cache.is_some_and(|cache| !cache.shrink(cache.bytes.saturating_sub(bytes)).is_empty())
}

fn address(content: &Content) -> usize {
    std::ptr::from_ref(content).addr()
}

/// Nothing is kept for work that has no budget.
fn with_cache<T>(exec: &Exec, work: impl FnOnce(&mut Cache) -> T) -> Option<T> {
    let budget = exec.budget?;
    let mut caches = CACHES.lock();
    let place = caches.iter().position(|cache| cache.budget.is(budget)).unwrap_or(caches.len());
    if place == caches.len() {
        budget.reclaim_with(reclaim);
        caches.push(Cache { budget: budget.clone(), ..Cache::default() });
    }
    Some(work(&mut caches[place]))
}

impl Cache {
    /// Two thirds of what everything else leaves of the budget, so that there is room for that to grow.
    fn capacity(&self, exec: &Exec) -> u64 {
        let others = exec.budget.map_or(0, |budget| budget.held().saturating_sub(self.bytes));
        (exec.limits.memory().saturating_sub(others) / 3 * 2).min(MOST_BYTES)
    }

    fn read(&mut self, key: Key) -> Slot {
        let entry = self.entries.entry(key).or_default();
        self.order.remove(&entry.read_at);
        self.clock += 1;
        entry.read_at = self.clock;
        self.order.insert(self.clock, key);
        Arc::clone(&entry.slot)
    }

    /// Counts a block that has been decoded, unless its slot was evicted meanwhile.
    fn count(&mut self, key: Key, slot: &Slot, bytes: u64) {
        if let Some(entry) = self.entries.get_mut(&key).filter(|it| Arc::ptr_eq(&it.slot, slot)) {
            entry.bytes = bytes;
            self.bytes += bytes;
        }
    }

    fn remove(&mut self, key: &Key) -> Option<Slot> {
        let entry = self.entries.remove(key)?;
        self.order.remove(&entry.read_at);
        self.bytes -= entry.bytes;
        Some(entry.slot)
    }

    /// Takes out blocks until the rest have at most this many bytes.
    fn shrink(&mut self, most: u64) -> Vec<Slot> {
        let mut evicted = Vec::new();
        while self.bytes > most
            && let Some((_, key)) = self.order.pop_first()
        {
            evicted.extend(self.remove(&key));
        }
        evicted
    }
}
