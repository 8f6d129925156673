//! Moving words between the host and the device, through reused staging that all threads copy.

use std::collections::VecDeque;
use std::sync::Arc;

use pcg_kernels::memory::Buffer;
use pcg_kernels::{Exec, Fault};
use wgpu::{MapMode, WriteOnly};

use crate::device::{Mapping, guarded};
use crate::pool::{Lease, Purpose};
use crate::resident::{GAP, Packing, WORD};
use crate::{Error, Gpu, Resident, Result, Traffic};

/// The words of one download: enough to keep every thread copying, and a short submission.
const BATCH: usize = 8 << 20;
/// The device fills the next batches while the host empties one.
const BATCHES_IN_FLIGHT: usize = 3;
/// The words that one thread copies at a time.
const SHARE: usize = 64 << 10;

/// A download on its way, and the places that its words go to.
struct Batch<'a> {
    staging: Mapping,
    /// Each with its start in the staging.
    targets: Vec<(usize, &'a mut [u32])>,
}

impl Gpu {
    /// Reads words back.
    pub fn download(
        &self,
        exec: &Exec,
        sources: &[&Resident],
        traffic: &mut Traffic,
    ) -> Result<Vec<Buffer<u32>>> {
        let buffers = exec.workers.morsels(sources.len(), 256, |places| {
            let buffers = sources[places].iter().map(|source| Buffer::new(source.words()));
            buffers.collect::<Result<Vec<Buffer<u32>>, Fault>>()
        })?;
        let mut buffers = Vec::from_iter(buffers.into_iter().flatten());
        let room = BATCH.min((self.limits.max_buffer_size / WORD) as usize);
        let capacity = room - GAP;
        let mut parts = Vec::new();
        for (&source, buffer) in sources.iter().zip(&mut buffers) {
            traffic.downloaded += buffer.len() as u64 * WORD;
            let starts = (0..).step_by(capacity);
            parts.extend(buffer.chunks_mut(capacity).zip(starts).map(|(to, at)| (source, at, to)));
        }
        guarded(&self.device, || {
            let (mut parts, mut flying) = (parts.into_iter().peekable(), VecDeque::new());
            while parts.peek().is_some() {
                let (mut batch, mut words) = (Vec::new(), 0);
                while let Some(part) = parts.next_if(|part| words + part.2.len() <= capacity) {
                    words += part.2.len() + GAP;
                    batch.push(part);
                }
                flying.push_back(self.request(batch)?);
                if let Some(oldest) = pop_beyond(&mut flying, BATCHES_IN_FLIGHT - 1) {
                    self.receive(exec, oldest)?;
                }
            }
            flying.into_iter().try_for_each(|batch| self.receive(exec, batch))
        })?;
        Ok(buffers)
    }

    fn request<'a>(&self, parts: Vec<(&Resident, usize, &'a mut [u32])>) -> Result<Batch<'a>> {
        let packing = Packing::of(parts.iter().map(|(from, at, to)| (*from, *at..at + to.len())));
        let (bytes, mut encoder) = (packing.words as u64 * WORD, self.encoder());
        let staging = self.pool.take(Purpose::Download, bytes)?;
        packing.record(&mut encoder, &staging);
        self.submit(encoder)?;
        let targets =
            packing.starts.iter().copied().zip(parts.into_iter().map(|it| it.2)).collect();
        Ok(Batch { staging: Mapping::start(staging, MapMode::Read, bytes), targets })
    }

    fn receive(&self, exec: &Exec, Batch { staging, targets }: Batch) -> Result<()> {
        let view = staging.finish(self, exec)?.get_mapped_range().map_err(Error::device)?;
        let bytes: &[u8] = &view;
        let shares = targets
            .into_iter()
            .flat_map(|(start, target)| (start..).step_by(SHARE).zip(target.chunks_mut(SHARE)));
        let mut shares = Vec::from_iter(shares);
        // A cell's planes are short, so a thread takes several.
        let each = (shares.len() * SHARE).div_ceil(bytes.len() / WORD as usize);
        exec.workers.chunks(&mut shares, each, |_, shares| {
            for (start, share) in shares {
                let source = &bytes[*start * WORD as usize..][..size_of_val(*share)];
                bytemuck::cast_slice_mut(share).copy_from_slice(source);
            }
            Ok::<_, Fault>(())
        })?;
        Ok(())
    }

    /// A staging buffer that holds these words end to end.
    pub(crate) fn stage(&self, exec: &Exec, sources: &[&[u32]]) -> Result<Arc<Lease>> {
        let bytes = sources.iter().map(|source| size_of_val(*source) as u64).sum();
        let staging = self.pool.take(Purpose::Upload, bytes)?;
        let mapping = Mapping::start(Arc::clone(&staging), MapMode::Write, bytes);
        let mut view = mapping.finish(self, exec)?.get_mapped_range_mut().map_err(Error::device)?;
        let (mut rest, mut shares) = (view.slice(..), Vec::new());
        for source in sources {
            let source: &[u8] = bytemuck::cast_slice(source);
            let target;
            (target, rest) = rest.split_at(source.len());
            // wgpu lets only mapped memory of a fixed size go to another thread.
            let (whole, mut tail) = target.into_chunks::<{ SHARE * WORD as usize }>();
            tail.copy_from_slice(&source[source.len() - tail.len()..]);
            shares.extend(source.chunks(SHARE * WORD as usize).zip(whole));
        }
        exec.workers.map(shares, |(share, target)| {
            WriteOnly::<[u8]>::from(target).copy_from_slice(share);
            Ok::<_, Fault>(())
        })?;
        Ok(staging)
    }
}

/// The oldest entry, if there are more than `most`.
pub(crate) fn pop_beyond<T>(queue: &mut VecDeque<T>, most: usize) -> Option<T> {
    if queue.len() > most { queue.pop_front() } else { None }
}
