//! Writing results that are too large for the caches.
//!
//! An ordinary store first reads its cache line from memory. A streaming store does not, which
//! doubles the rate of writing, but it leaves nothing in the cache for the next job.

use bytemuck::Pod;
use glam::Vec4;

/// Results of this size would push each other out of the last cache anyway.
const STREAM_BYTES: usize = 16 << 20;

/// How one morsel writes its part of the results. Nothing may read or write that part again until
/// the sink is dropped, on the thread that used it.
pub(super) struct Sink {
    streams: bool,
}

impl Sink {
    /// A sink for a run whose results take this many bytes in all.
    pub fn new(bytes: usize) -> Self {
        Self { streams: bytes >= STREAM_BYTES }
    }

    pub fn streams(&self) -> bool {
        self.streams
    }

    /// Writes four words past the cache. A loop asks once whether the sink [`streams`](Self::streams).
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn stream(&self, target: &mut Vec4, value: Vec4) {
        debug_assert!(self.streams);
        #[cfg(target_arch = "x86_64")]
        if align_of::<Vec4>() == 16 {
            let target = std::ptr::from_mut(target).cast();
            // SAFETY: `target` is 16 writable bytes, aligned to 16. Each is written once, and the
            // fence that must come before any other access is in `drop`.
            return unsafe { std::arch::x86_64::_mm_stream_ps(target, bytemuck::cast(value)) };
        }
        *target = value;
    }

    /// Writes a run of values.
    #[inline(always)]
    pub fn copy<T: Pod>(&self, target: &mut [T], values: &[T]) {
        match (bytemuck::try_cast_slice_mut(target), bytemuck::try_cast_slice(values)) {
            (Ok(target), Ok(values)) if self.streams => {
                target
                    .iter_mut()
                    .zip(values)
                    .for_each(|(target, &value)| self.stream(target, value));
            }
            _ => target.copy_from_slice(values),
        }
    }
}

impl Drop for Sink {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if self.streams {
            // SAFETY: SSE is part of x86-64.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Buffer;

    #[test]
    fn streaming_writes_the_same_bits_at_any_alignment_and_length() {
        let values = Buffer::copy_of(&[0x7F80_0001, u32::MAX, 0, 1 << 31].repeat(4)).unwrap();
        for range in [0..16, 0..7, 1..9] {
            let mut target = Buffer::copy_of(&[7_u32; 16]).unwrap();
            Sink::new(STREAM_BYTES).copy(&mut target[range.clone()], &values[range.clone()]);
            assert_eq!(target[range.clone()], values[range]);
        }
    }
}
