//! What every kernel runs with: threads, limits and an instruction set.

use std::ops::Range;

use bytemuck::Pod;
use glam::DVec3;
use pcg_scheduler::Workers;

use crate::geometry::{Frame, Plane, Word};
use crate::isa::Isa;
use crate::limits::within;
use crate::memory::Buffer;
use crate::{Budget, Fault, Limits, Result};

/// Elements in a morsel of a loop that does a few nanoseconds of work on each.
pub const MORSEL: usize = 1 << 14;

/// What every kernel runs with. Only the frame changes a result, though the limits may refuse one.
#[derive(Clone, Copy, Debug)]
pub struct Exec<'a> {
    /// The threads, and cancellation.
    pub workers: Workers<'a>,
    /// The size ceilings.
    pub limits: Limits,
    /// What memory is charged to. Without one, only each request by itself is held to the limits.
    pub budget: Option<&'a Budget>,
    /// The vector instructions to use.
    pub isa: Isa,
    /// What `P` is measured from, in cell space.
    pub frame: Option<&'a Frame>,
}

impl Exec<'_> {
    /// The calling thread, with the default limits.
    pub fn inline() -> Self {
        Self {
            workers: Workers::inline(),
            limits: Limits::default(),
            budget: None,
            isa: Isa::best(),
            frame: None,
        }
    }

    /// The place in the world that `P` is measured from. Subtracting it in world space changes no bit.
    pub fn origin(&self) -> DVec3 {
        self.frame.map_or(DVec3::ZERO, |frame| frame.origin)
    }

    /// Checks a count of `what` (a plural noun) against the limits, before anything is allocated.
    /// It is a float so that a product of sizes cannot overflow on its way here.
    pub fn admit(&self, count: f64, bytes_each: usize, what: &str) -> Result<usize> {
        within(count, what, self.limits.elements(), "elements")?;
        self.admit_result(count * bytes_each as f64)?;
        Ok(count as usize)
    }

    /// Checks a count of `what` that are numbered but never stored.
    pub fn admit_indices(&self, count: f64, what: &str) -> Result<usize> {
        Self { limits: self.limits.with_elements(u64::MAX), ..*self }.admit(count, 0, what)
    }

    /// Checks a number of steps of `what` (a plural noun) against the limits.
    pub fn admit_work(&self, steps: f64, what: &str) -> Result<()> {
        within(steps, what, self.limits.work(), "work")
    }

    /// Checks the size of a result against the limits of one node. It may be an overestimate, as the
    /// budget is only charged for the buffers that are then made.
    pub fn admit_result(&self, bytes: f64) -> Result<()> {
        within(bytes, "bytes", self.limits.bytes(), "bytes")
    }

    /// Checks memory that is about to be allocated against the limits and the room in the budget.
    pub fn admit_bytes(&self, bytes: f64) -> Result<()> {
        self.admit_result(bytes)?;
        self.check_room(bytes)
    }

    /// Fails once the result is no longer wanted. Long sequential loops call this now and then.
    pub fn check(&self) -> Result<()> {
        Ok(self.workers.check()?)
    }

    /// A buffer whose contents are arbitrary, to be overwritten whole.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.admit_result(len as f64 * size_of::<T>() as f64)?;
        Buffer::within(self, len)
    }

    /// A buffer of one repeated value.
    pub fn filled<T: Pod + Send + Sync>(&self, len: usize, value: T) -> Result<Buffer<T>> {
        self.collect(len, |_| value)
    }

    /// A buffer of `element(index)`, computed in parallel.
    pub fn collect<T: Pod + Send>(
        &self,
        len: usize,
        element: impl Fn(usize) -> T + Sync,
    ) -> Result<Buffer<T>> {
        let mut buffer = self.buffer(len)?;
        self.workers.chunks(&mut buffer, MORSEL, |start, part| {
            part.iter_mut().zip(start..).for_each(|(slot, index)| *slot = element(index));
            Ok::<_, Fault>(())
        })?;
        Ok(buffer)
    }

    /// `N` buffers, of which `write` fills a morsel of `size` at a time, given its first index. It is
    /// compiled once for all the loops that share its types.
    #[inline(never)]
    pub(crate) fn written<T: Pod + Send, const N: usize>(
        &self,
        len: usize,
        size: usize,
        write: &(dyn Fn(usize, [&mut [T]; N]) + Sync),
    ) -> Result<[Buffer<T>; N]> {
        let mut buffers: [Buffer<T>; N] = self.buffers(len)?;
        let mut parts = buffers.each_mut().map(|buffer| buffer.chunks_mut(size));
        let starts = (0..len).step_by(size);
        let morsels =
            starts.map(|start| (start, parts.each_mut().map(|p| p.next().unwrap_or(&mut []))));
        self.workers.map(morsels, |(start, parts)| {
            write(start, parts);
            Ok::<_, Fault>(())
        })?;
        Ok(buffers)
    }

    /// One plane for each component of `element(index)`, computed in parallel.
    pub fn planes<T: Word, const N: usize>(
        &self,
        len: usize,
        element: impl Fn(usize) -> [T; N] + Sync,
    ) -> Result<[Plane; N]> {
        let buffers = self.written(len, MORSEL, &|start, mut parts: [&mut [T]; N]| {
            for offset in 0..MORSEL.min(len - start) {
                for (part, value) in parts.iter_mut().zip(element(start + offset)) {
                    part[offset] = value;
                }
            }
        })?;
        Ok(buffers.map(Plane::from))
    }

    /// `N` buffers whose contents are arbitrary, one for each component of a column.
    pub fn buffers<T: Pod, const N: usize>(&self, len: usize) -> Result<[Buffer<T>; N]> {
        let mut buffers = std::array::from_fn(|_| Buffer::default());
        for buffer in &mut buffers {
            *buffer = self.buffer(len)?;
        }
        Ok(buffers)
    }

    /// The indices below `len` that pass `keep`, ascending.
    pub fn select(&self, len: usize, keep: impl Fn(usize) -> bool + Sync) -> Result<Buffer<u32>> {
        self.selected(len, &|range, kept| {
            let mut count = 0;
            for index in range {
                kept[count] = index as u32;
                count += usize::from(keep(index));
            }
            count
        })
    }

    /// `sift` lists those of a range that pass, and returns how many do.
    fn selected(
        &self,
        len: usize,
        sift: &(dyn Fn(Range<usize>, &mut [u32]) -> usize + Sync),
    ) -> Result<Buffer<u32>> {
        let parts = self.workers.morsels(len, MORSEL, |range| {
            let mut kept = vec![0; range.len()];
            let count = sift(range, &mut kept);
            kept.truncate(count);
            Ok::<_, Fault>(kept)
        })?;
        self.concat(&parts)
    }

    /// The parts end to end, copied in parallel.
    pub fn concat<T: Pod + Send + Sync>(
        &self,
        parts: &[impl std::ops::Deref<Target = [T]> + Sync],
    ) -> Result<Buffer<T>> {
        let mut joined = self.buffer(parts.iter().map(|part| part.len()).sum())?;
        self.concat_into(&mut joined, parts)?;
        Ok(joined)
    }

    /// [`concat`](Self::concat), into room for all the parts.
    pub fn concat_into<T: Pod + Send + Sync>(
        &self,
        joined: &mut [T],
        parts: &[impl std::ops::Deref<Target = [T]> + Sync],
    ) -> Result<()> {
        let workers = if joined.len() > MORSEL { self.workers } else { Workers::inline() };
        let targets = split_by(joined, parts.iter().map(|part| part.len()));
        workers.map(targets.zip(parts), |(target, part)| {
            target.copy_from_slice(part);
            Ok::<_, Fault>(())
        })?;
        Ok(())
    }
}

/// Splits the front of `data` into consecutive parts of the given lengths, so that each can be
/// written by another thread.
pub fn split_by<T>(
    mut data: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.into_iter().map(move |len| {
        let (part, rest) = std::mem::take(&mut data).split_at_mut(len);
        data = rest;
        part
    })
}
