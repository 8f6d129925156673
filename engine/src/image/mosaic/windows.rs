//! Rectangles of a mosaic: their digests, and copies of them.

use std::sync::Arc;

use bytemuck::Pod;
use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;
use pcg_kernels::raster::Rectangle;

use super::{BlockId, Mosaic, relative};
use crate::image::digest::{PixelHasher, window_of};
use crate::image::raster::{MOST_BYTES, Samples, Window, room};
use crate::image::shared::Shared;
use crate::image::{Decoding, Raster};
use crate::{Digest, Error, Result};

impl Mosaic {
    /// Each block that some of a window may be read from, in order, with that part of the window.
    fn blocks_in(&self, window: &Window) -> Vec<(BlockId, Window)> {
        let mut blocks = Vec::new();
        for down in self.axes[1].tiles_in(&window[1]) {
            let tiles = self.axes[0].tiles_in(&window[0]).map(|across| [across, down]);
            for tile in tiles.filter(|&tile| self.tile(tile).is_some()) {
                let [columns, rows] = [0, 1].map(|it| {
                    let (span, side) = (&self.axes[it].spans[tile[it]], self.axes[it].side);
                    let skipped = window[it].start.saturating_sub(span.start) / side * side;
                    (span.start + skipped..span.end.min(window[it].end)).step_by(side)
                });
                for pixel in rows.flat_map(|row| columns.clone().map(move |column| [column, row])) {
                    let id = self.block_in(tile, pixel);
                    blocks.extend(common(&self.part(id), window).map(|part| (id, part)));
                }
            }
        }
        blocks
    }

    /// Covers all that decides the values in some rectangles.
    pub(in crate::image) fn digest_of(
        &self,
        rectangles: &[Rectangle],
        exec: &Exec,
    ) -> Result<Digest> {
        let whole = self.size().map(|len| 0..len);
        let windows =
            Vec::from_iter(rectangles.iter().filter_map(|&it| common(&window_of(it), &whole)));
        let mut hasher = PixelHasher::new(&self.specimen, self.size());
        if !self.is_set && self.specimen.bytes_at(self.size()) <= MOST_BYTES {
            self.hash_rows(&windows, &mut hasher, exec)?;
        } else {
            self.hash_blocks(&windows, &mut hasher, exec)?;
        }
        Ok(hasher.finish())
    }

    /// A file that could be decoded whole has the digests that it would have then. Bakes store them.
    fn hash_rows(&self, windows: &[Window], hasher: &mut PixelHasher, exec: &Exec) -> Result<()> {
        let side = self.axes[1].side;
        for [columns, rows] in windows {
            hasher.start([columns.start, rows.start, columns.end, rows.end]);
            for band in rows.start / side..rows.end.div_ceil(side) {
                let rows = rows.start.max(band * side)..rows.end.min((band + 1) * side);
                let origin = [columns.start, rows.start];
                let raster = self.copy(&[columns.clone(), rows], exec)?;
                hasher.add(&raster, raster.size().map(|len| 0..len), origin);
            }
        }
        Ok(())
    }

    /// Each block is decoded at most once, and not at all if only its own digest is needed and known.
    fn hash_blocks(&self, windows: &[Window], hasher: &mut PixelHasher, exec: &Exec) -> Result<()> {
        let mut parts = Vec::from_iter(windows.iter().flat_map(|window| self.blocks_in(window)));
        parts.sort_by_key(|part| part.0);
        let digests = |parts: &[(BlockId, Window)]| {
            let (id, whole) = (parts[0].0, self.part(parts[0].0));
            let known = self.digests.lock().get(&id).copied();
            if let (Some(digest), [(_, part)]) = (known, parts)
                && *part == whole
            {
                return Ok(digest);
            }
            let (block, origin) = self.block(id, exec)?;
            let windows = parts.iter().map(|(_, part)| relative(part, origin));
            Ok::<_, Error>(block.raster.digest_within(windows))
        };
        let blocks = Vec::from_iter(parts.chunk_by(|a, b| a.0 == b.0));
        for wave in blocks.chunks(self.most_blocks(exec)) {
            for (parts, digest) in wave.iter().zip(exec.workers.map(wave.iter().copied(), digests)?)
            {
                let [columns, rows] = self.locate(parts[0].0).1;
                hasher.start([columns.start, rows.start, columns.end, rows.end]);
                hasher.add_digest(digest);
            }
        }
        Ok(())
    }

    /// All its pixels. Graphs that read the same files share them.
    pub(in crate::image) fn whole(&self, exec: &Exec) -> Result<Arc<Raster>> {
        static WHOLE: Shared<(Digest, Decoding), Raster> = Shared::new();
        let copy = || {
            Ok(WHOLE.share(self.identity, self.copy(&self.size().map(|len| 0..len), exec)?.into()))
        };
        WHOLE.get(&self.identity).map_or_else(copy, Ok)
    }

    /// A window as one raster, whose mask hides the tiles that are missing.
    fn copy(&self, window: &Window, exec: &Exec) -> Result<Raster> {
        match self.specimen.samples {
            Samples::U8(_) => self.copy_as(window, exec, |all| Samples::U8(Arc::new(all))),
            Samples::U16(_) => self.copy_as(window, exec, |all| Samples::U16(Arc::new(all))),
            Samples::F32(_) => self.copy_as(window, exec, |all| Samples::F32(Arc::new(all))),
        }
    }

    fn copy_as<T: Pod>(
        &self,
        window: &Window,
        exec: &Exec,
        wrap: impl FnOnce(Buffer<T>) -> Samples,
    ) -> Result<Raster> {
        let (size, corner) = (window.clone().map(|it| it.len()), window.clone().map(|it| it.start));
        let (mut samples, each) =
            (room::<T>(exec, size, self.specimen.bands)?, self.specimen.pixel_bytes());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        let new_mask = |mark| exec.filled::<u8>(size[0] * size[1], mark);
        let mut mask = self.tiles.iter().any(Option::is_none).then(|| new_mask(0)).transpose()?;
        if mask.is_some() {
            bytes.fill(0);
        }
        let mut extremes = None;
        for (id, part) in self.blocks_in(window) {
            let (block, origin) = self.block(id, exec)?;
            let (raster, [from, rows], [to, to_rows]) =
                (&block.raster, relative(&part, origin), relative(&part, corner));
            if raster.declared.frame.is_some() {
                return Err(Error::invalid(
                    "EXR tiles with data windows cannot be joined into one image",
                ));
            }
            if mask.is_none() && raster.declared.mask.is_some() {
                mask = Some(new_mask(1)?);
            }
            for (row, to_row) in rows.zip(to_rows) {
                let start = to_row * size[0] + to.start;
                bytes[start * each..][..to.len() * each]
                    .copy_from_slice(raster.unpatched(from.clone(), row));
                let Some(marks) = mask.as_mut().map(|mask| &mut mask[start..][..to.len()]) else {
                    continue;
                };
                match &raster.declared.mask {
                    Some(own) => marks.copy_from_slice(&own[row * raster.size[0]..][from.clone()]),
                    None => marks.fill(1),
                }
            }
            extremes = Raster::wider(extremes, raster.extremes);
        }
        let mut raster = Raster { size, samples: wrap(samples), extremes, ..self.specimen.clone() };
        raster.declared.mask = mask.map(|mask| Arc::new(mask) as _);
        Ok(raster)
    }
}

/// The pixels that two windows share, if any.
fn common(a: &Window, b: &Window) -> Option<Window> {
    let both = [0, 1].map(|it| a[it].start.max(b[it].start)..a[it].end.min(b[it].end));
    both.iter().all(|pixels| !pixels.is_empty()).then_some(both)
}
