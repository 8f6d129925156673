//! Buffers that are reused, since allocating and clearing one can cost more than filling it.
//!
//! The queue runs submissions in order, so a buffer may come back as soon as the last command that
//! uses it has been submitted.

use std::ops::Deref;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::{Buffer, BufferUsages as Usage};

use crate::Result;
use crate::device::guarded;

const SMALLEST: u64 = 256;

/// What a buffer is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Parameters,
    /// Read and written by shaders, and drawn from by hosts.
    Storage,
    Upload,
    Download,
}

impl Purpose {
    fn usage(self) -> Usage {
        match self {
            Self::Parameters => Usage::UNIFORM | Usage::COPY_DST,
            Self::Storage => Usage::STORAGE | Usage::VERTEX | Usage::COPY_SRC | Usage::COPY_DST,
            Self::Upload => Usage::MAP_WRITE | Usage::COPY_SRC,
            Self::Download => Usage::MAP_READ | Usage::COPY_DST,
        }
    }
}

#[derive(Debug)]
pub struct Pool {
    device: wgpu::Device,
    largest: u64,
    state: Mutex<PoolState>,
}

#[derive(Debug, Default)]
struct PoolState {
    /// Oldest first.
    idle: Vec<Buffer>,
    lent: u64,
    most_lent: u64,
}

/// A buffer that returns to its pool when dropped.
#[derive(Debug)]
pub struct Lease {
    buffer: Buffer,
    pool: Weak<Pool>,
}

impl Pool {
    pub fn new(device: wgpu::Device) -> Self {
        Self { largest: device.limits().max_buffer_size, device, state: Mutex::default() }
    }

    /// A buffer of at least this size, whose contents are arbitrary.
    pub fn take(self: &Arc<Self>, purpose: Purpose, bytes: u64) -> Result<Arc<Lease>> {
        // Rounding up by at most a quarter lets buffers of nearly equal size stand in for each other.
        let bytes = bytes.max(SMALLEST);
        let size = bytes.next_multiple_of(bytes.next_power_of_two() / 8);
        let (size, usage) = (size.min(self.largest.max(bytes)), purpose.usage());
        let found = self.state.lock().find(size, usage);
        let buffer = match found {
            Some(buffer) => buffer,
            None => self.allocate(purpose, size).inspect_err(|_| self.release())?,
        };
        let mut state = self.state.lock();
        state.lent += size;
        state.most_lent = state.most_lent.max(state.lent);
        Ok(Arc::new(Lease { buffer, pool: Arc::downgrade(self) }))
    }

    /// A buffer that is not lent, and never comes back.
    pub fn allocate(&self, purpose: Purpose, size: u64) -> Result<Buffer> {
        let usage = purpose.usage();
        let descriptor =
            wgpu::BufferDescriptor { label: Some("pcg"), size, usage, mapped_at_creation: false };
        guarded(&self.device, || Ok(self.device.create_buffer(&descriptor)))
    }

    pub fn bytes_lent(&self) -> u64 {
        self.state.lock().lent
    }

    pub fn release(&self) {
        let mut state = self.state.lock();
        (state.idle, state.most_lent) = (Vec::new(), state.lent);
    }
}

impl PoolState {
    /// An idle buffer of this kind. If there is none, it frees the oldest until all buffers together
    /// are within twice the most that were ever in use at once.
    fn find(&mut self, size: u64, usage: Usage) -> Option<Buffer> {
        let fits = |buffer: &Buffer| buffer.size() == size && buffer.usage() == usage;
        if let Some(place) = self.idle.iter().rposition(fits) {
            return Some(self.idle.remove(place));
        }
        let lent = self.lent + size;
        let room = 2 * self.most_lent.max(lent) - lent;
        let mut idle: u64 = self.idle.iter().map(Buffer::size).sum();
        while idle > room {
            idle -= self.idle.remove(0).size();
        }
        None
    }
}

impl Deref for Lease {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade() {
            let mut state = pool.state.lock();
            state.lent -= self.buffer.size();
            state.idle.push(self.buffer.clone());
        }
    }
}
