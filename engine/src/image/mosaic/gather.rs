//! Sampling a mosaic, with each block decoded at most once and only one held by a thread.
//!
//! The points are sorted by the block that holds all that they read, and sampled while it is in
//! memory. Those on a seam are sampled last, from single pixels that were copied out meanwhile.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use glam::DVec2;
use pcg_kernels::memory::Buffer;
use pcg_kernels::{Exec, Fault, MORSEL};
use rustc_hash::FxHashSet;

use super::resident::Resident;
use super::{BlockId, Mosaic};
use crate::image::{Probe, Raster, Sampled};
use crate::{Error, Result};

/// In place of a block, for a point that reads from several or from none.
const SEAM: BlockId = BlockId::MAX;
/// In place of a column, for a point that reads no hole.
const NO_HOLE: u32 = u32::MAX;

/// A block, and a point that reads only that.
type Home = [u32; 2];
/// A block, and a row and a column of the picture that it holds.
type SeamPixel = [u32; 3];

/// What a probe found.
struct Gathered {
    /// For each point its values, its slope if it has one, and the bits of its hole.
    records: Buffer<f64>,
    stride: usize,
    /// The place of each point's record.
    ranks: Buffer<u32>,
    extremes: Option<[f32; 2]>,
}

/// The work on one block.
struct Visit<'a> {
    block: BlockId,
    homes: &'a [Home],
    records: &'a mut [f64],
    pixels: &'a [SeamPixel],
    /// Each channel of those pixels.
    values: &'a mut [f64],
}

impl Mosaic {
    pub(in crate::image) fn sample<'a>(
        &'a self,
        probe: &'a Probe,
        exec: &Exec,
    ) -> Result<Box<dyn Sampled + 'a>> {
        let (homes, needed) = self.homes(probe, exec)?;
        // Few points are cheap to sort, and then leave the blocks free for other cells' cooks.
        let sorting =
            probe.len as u64 * (size_of::<f64>() * stride(probe) + size_of::<Home>()) as u64;
        let holding = self.block_bytes().saturating_mul(needed.len() as u64);
        Ok(match holding <= 2 * sorting && needed.len() <= self.most_blocks(exec) {
            true => Box::new(Resident::new(self, probe, homes, needed, exec)?),
            false => Box::new(self.gather(probe, homes, exec)?),
        })
    }

    /// The block of each point, and in order all the blocks that any reads.
    fn homes(&self, probe: &Probe, exec: &Exec) -> Result<(Buffer<BlockId>, Vec<BlockId>)> {
        let mut homes = exec.buffer(probe.len)?;
        let parts = exec.workers.map(homes.chunks_mut(MORSEL).enumerate(), |(morsel, homes)| {
            let (needed, mut last) = (RefCell::new(FxHashSet::default()), (SEAM, [0..0, 0..0]));
            for (home, point) in homes.iter_mut().zip(morsel * MORSEL..) {
                let (under, [columns, rows]) = (pixels_under(probe, point), &last.1);
                // A point is often in the block of the one before. A block's end may be a shared border.
                let is_within = |[left, top, right, bottom]: [usize; 4]| {
                    (columns.start <= left && right + 1 < columns.end)
                        && (rows.start <= top && bottom + 1 < rows.end)
                };
                *home = match under {
                    Some(under) if is_within(under) => last.0,
                    Some(under) => self.home(probe, point, under),
                    None => SEAM,
                };
                if *home == SEAM {
                    each_pixel(probe, point, |it| needed.borrow_mut().extend(self.block_at(it)));
                } else if *home != last.0 {
                    needed.borrow_mut().insert(*home);
                    last = (*home, self.locate(*home).1);
                }
            }
            Ok::<_, Fault>(needed.into_inner())
        })?;
        Ok((homes, Vec::from_iter(BTreeSet::from_iter(parts.into_iter().flatten()))))
    }

    fn gather(&self, probe: &Probe, blocks: Buffer<BlockId>, exec: &Exec) -> Result<Gathered> {
        let (channels, stride) = (probe.channels.len(), stride(probe));
        let mut homes = exec.collect(probe.len, |point| [blocks[point], point as u32])?;
        exec.workers.sort_by(&mut homes, Ord::cmp);
        let (inner, seams) = homes.split_at(homes.partition_point(|home| home[0] != SEAM));
        let pixels = self.seam_pixels(probe, seams, exec)?;
        let mut records = exec.buffer(probe.len * stride)?;
        let mut values = exec.buffer(pixels.len() * channels)?;
        let mut ranks = blocks;
        homes.iter().zip(0..).for_each(|(home, rank)| ranks[home[1] as usize] = rank);

        let (inner_records, seam_records) = records.split_at_mut(inner.len() * stride);
        let mut rest = Visit {
            block: SEAM,
            homes: inner,
            records: inner_records,
            pixels: &pixels,
            values: &mut values,
        };
        let mut visits = std::iter::from_fn(|| rest.split_off(stride, channels)).peekable();
        let mut extremes = Vec::new();
        while visits.peek().is_some() {
            let wave = visits.by_ref().take(self.most_blocks(exec));
            extremes.extend(exec.workers.map(wave, |visit| self.visit(probe, visit, exec))?);
        }
        record(probe, seams, seam_records, exec, |channel, column, row| {
            let pixel = self.block_at([column, row]).map(|it| [it, row as u32, column as u32]);
            let place = pixel.and_then(|pixel| pixels.binary_search(&pixel).ok());
            place.map_or(probe.reading.lacking(), |place| values[place * channels + channel])
        })?;
        let extremes = extremes.into_iter().fold(None, Raster::wider);
        Ok(Gathered { records, stride, ranks, extremes })
    }

    fn home(&self, probe: &Probe, point: usize, [left, top, right, bottom]: [usize; 4]) -> BlockId {
        let first = self.block_at([left, top]);
        // On a tile's first row or column, the corners do not tell who gives the pixels between.
        let is_clear =
            || [[right, top], [left, bottom]].iter().all(|&it| self.block_at(it) == first);
        match first {
            Some(block) if self.block_at([right, bottom]) == first && is_clear() => block,
            // The rectangle is too large for a point on a pixel's centre, or in a repeated copy.
            _ => {
                let found = Cell::new(None);
                each_pixel(probe, point, |pixel| {
                    let block = self.block_at(pixel).unwrap_or(SEAM);
                    found.set(Some(if found.get().is_none_or(|it| it == block) {
                        block
                    } else {
                        SEAM
                    }));
                });
                found.get().unwrap_or(SEAM)
            }
        }
    }

    /// All that these points read, in order. A pixel may be there more than once.
    fn seam_pixels(&self, probe: &Probe, seams: &[Home], exec: &Exec) -> Result<Buffer<SeamPixel>> {
        let parts = exec.workers.morsels(seams.len(), MORSEL / 16, |range| {
            let found = RefCell::new(Vec::new());
            for &[_, point] in &seams[range] {
                each_pixel(probe, point as usize, |pixel @ [column, row]| {
                    let block = self.block_at(pixel);
                    found.borrow_mut().extend(block.map(|it| [it, row as u32, column as u32]));
                });
            }
            let mut found = found.into_inner();
            found.sort_unstable();
            found.dedup();
            let mut part = exec.buffer(found.len())?;
            part.copy_from_slice(&found);
            Ok::<_, Fault>(part)
        })?;
        let mut pixels = exec.concat(&parts)?;
        exec.workers.sort_by(&mut pixels, Ord::cmp);
        Ok(pixels)
    }

    /// Returns the block's extremes.
    fn visit(&self, probe: &Probe, visit: Visit, exec: &Exec) -> Result<Option<[f32; 2]>> {
        let (block, [left, top]) = self.block(visit.block, exec)?;
        let bands = probe.bands(&block.raster);
        let pixel = |channel: usize, column, row| bands[channel].at(column - left, row - top);
        for (&[_, row, column], values) in
            visit.pixels.iter().zip(visit.values.chunks_mut(bands.len()))
        {
            for (channel, value) in values.iter_mut().enumerate() {
                *value = pixel(channel, column as usize, row as usize);
            }
        }
        record(probe, visit.homes, visit.records, exec, pixel)?;
        Ok(block.raster.extremes)
    }
}

impl Visit<'_> {
    /// Takes the work on the first block from the work on many.
    fn split_off(&mut self, stride: usize, channels: usize) -> Option<Self> {
        let firsts = [self.homes.first().map(|it| it[0]), self.pixels.first().map(|it| it[0])];
        let block = firsts.into_iter().flatten().min()?;
        let homes = self.homes.split_off(..self.homes.partition_point(|it| it[0] == block))?;
        let pixels = self.pixels.split_off(..self.pixels.partition_point(|it| it[0] == block))?;
        let records = self.records.split_off_mut(..homes.len() * stride)?;
        let values = self.values.split_off_mut(..pixels.len() * channels)?;
        Some(Self { block, homes, records, pixels, values })
    }
}

/// The first and last column and row around all that a point reads, if it is anywhere.
#[inline]
fn pixels_under(probe: &Probe, point: usize) -> Option<[usize; 4]> {
    let place = probe.place(point).with_y(0.0);
    let under = || probe.sampler.pixels_under(place, place, probe.has_slopes);
    place.is_finite().then(|| under().map(|it| it as usize))
}

/// Visits every pixel that a point may read. Holes make the sampler try all its ways.
fn each_pixel(probe: &Probe, point: usize, visit: impl Fn([usize; 2])) {
    let pixel = |column, row| {
        visit([column, row]);
        f64::NAN
    };
    probe.sampler.value(probe.place(point), &pixel);
    probe.has_slopes.then(|| probe.sampler.slope(probe.place(point), &pixel));
}

fn stride(probe: &Probe) -> usize {
    probe.channels.len() + 2 * usize::from(probe.has_slopes) + 1
}

/// Samples some points, given the value of a channel at a column and a row.
fn record(
    probe: &Probe,
    homes: &[Home],
    records: &mut [f64],
    exec: &Exec,
    pixel: impl Fn(usize, usize, usize) -> f64 + Sync,
) -> Result<()> {
    let (channels, stride) = (probe.channels.len(), stride(probe));
    exec.workers.chunks(records, MORSEL * stride, |start, records| {
        for (record, &[_, point]) in records.chunks_mut(stride).zip(&homes[start / stride..]) {
            let (place, (found, hole)) =
                (probe.place(point as usize), record.split_at_mut(stride - 1));
            for (channel, value) in found[..channels].iter_mut().enumerate() {
                *value = probe.sampler.value(place, &|column, row| pixel(channel, column, row));
            }
            if probe.has_slopes {
                let slope = probe.sampler.slope(place, &|column, row| pixel(0, column, row));
                slope.write_to_slice(&mut found[channels..]);
            }
            let is_whole = found.iter().all(|it| it.is_finite());
            let at = if is_whole { None } else { probe.hole(point as usize, &pixel) };
            let at = at.map_or([NO_HOLE; 2], |at| at.map(|it| it as u32));
            bytemuck::cast_slice_mut(hole).copy_from_slice(&at);
        }
        Ok::<_, Error>(())
    })
}

impl Gathered {
    fn record(&self, point: usize) -> &[f64] {
        &self.records[self.ranks[point] as usize * self.stride..][..self.stride]
    }
}

impl Sampled for Gathered {
    fn value(&self, point: usize, channel: usize) -> f64 {
        self.record(point)[channel]
    }

    fn slope(&self, point: usize) -> DVec2 {
        DVec2::from_slice(&self.record(point)[self.stride - 3..])
    }

    fn hole(&self, point: usize) -> Option<[usize; 2]> {
        let at: &[u32] = bytemuck::cast_slice(&self.record(point)[self.stride - 1..]);
        (at[0] != NO_HOLE).then(|| [at[0] as usize, at[1] as usize])
    }

    fn extremes(&self) -> Option<[f32; 2]> {
        self.extremes
    }
}
