//! Sampling a mosaic straight from its blocks, while all that the points read are held in memory.

use std::sync::Arc;

use glam::DVec2;
use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;
use rustc_hash::FxHashMap;

use super::cache::Block;
use super::{BlockId, Mosaic};
use crate::Result;
use crate::image::{Band, Probe, Raster, Sampled};

pub(super) struct Resident<'a> {
    mosaic: &'a Mosaic,
    probe: Probe<'a>,
    /// For each point, the block that holds all that it reads, if one does.
    homes: Buffer<BlockId>,
    /// Each with the column and row of its first pixel.
    blocks: FxHashMap<BlockId, (Arc<Block>, [usize; 2])>,
    extremes: Option<[f32; 2]>,
}

impl<'a> Resident<'a> {
    /// `needed` has every block that the points read.
    pub fn new(
        mosaic: &'a Mosaic,
        probe: &Probe<'a>,
        homes: Buffer<BlockId>,
        needed: Vec<BlockId>,
        exec: &Exec,
    ) -> Result<Self> {
        let blocks = exec.workers.map(&needed, |&id| mosaic.block(id, exec))?;
        let extremes = blocks.iter().map(|it| it.0.raster.extremes).fold(None, Raster::wider);
        let blocks = needed.into_iter().zip(blocks).collect();
        Ok(Self { mosaic, probe: *probe, homes, blocks, extremes })
    }

    /// One channel of a block, and the column and row of its first pixel.
    #[inline(always)]
    fn band(&self, id: BlockId, channel: usize) -> Option<(Band<'_>, [usize; 2])> {
        let (block, origin) = self.blocks.get(&id)?;
        Some((Band::new(&block.raster, self.probe.channels[channel], self.probe.reading), *origin))
    }

    /// The slow way, which looks for the pixel's block.
    #[inline(never)]
    fn pixel(&self, channel: usize, column: usize, row: usize) -> f64 {
        match self.mosaic.block_at([column, row]).and_then(|id| self.band(id, channel)) {
            Some((band, [left, top])) => band.at(column - left, row - top),
            None => self.probe.reading.lacking(),
        }
    }
}

impl Sampled for Resident<'_> {
    fn value(&self, point: usize, channel: usize) -> f64 {
        let (sampler, place) = (&self.probe.sampler, self.probe.place(point));
        match self.band(self.homes[point], channel) {
            Some((band, origin)) => sampler.value(place, &band.pixels_from(origin)),
            None => sampler.value(place, &|column, row| self.pixel(channel, column, row)),
        }
    }

    fn slope(&self, point: usize) -> DVec2 {
        let (sampler, place) = (&self.probe.sampler, self.probe.place(point));
        match self.band(self.homes[point], 0) {
            Some((band, origin)) => sampler.slope(place, &band.pixels_from(origin)),
            None => sampler.slope(place, &|column, row| self.pixel(0, column, row)),
        }
    }

    fn hole(&self, point: usize) -> Option<[usize; 2]> {
        let is_whole = (0..self.probe.channels.len()).all(|it| self.value(point, it).is_finite())
            && (!self.probe.has_slopes || self.slope(point).is_finite());
        let pixel = |channel, column, row| self.pixel(channel, column, row);
        if is_whole { None } else { self.probe.hole(point, pixel) }
    }

    fn extremes(&self) -> Option<[f32; 2]> {
        self.extremes
    }
}
