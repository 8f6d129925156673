//! Images that are decoded as they are read: a set of tiles, or one large file.
//!
//! Each tile is a file, and is cut into blocks if it is large and its format allows. A block is
//! decoded to a [`Raster`] of its own, and kept in the [`cache`]. A node's points are
//! [gathered](gather) block by block, unless all their blocks can be [resident]. How the blocks lie depends on the files alone, so no result,
//! digest or error depends on what the cache holds.

mod arrange;
mod cache;
mod gather;
mod grid;
mod resident;
mod seams;
#[cfg(all(test, feature = "io"))]
mod tests;
mod tile_file;
mod windows;

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use pcg_kernels::Exec;
use rustc_hash::FxHashMap;

use self::cache::Block;
pub(super) use self::cache::forget;
use self::grid::Naming;
pub(super) use self::tile_file::TileFile;
use super::raster::Window;
use super::{Decoding, Raster};
use crate::file::Numbers;
use crate::{Digest, Error, ErrorKind, Result};

/// Blocks are numbered tile by tile, and row by row within each.
type BlockId = u32;

pub(crate) struct Mosaic {
    /// One blank pixel with the bands and type of every tile, and what they all declare.
    pub(super) specimen: Raster,
    axes: [Axis; 2],
    /// Row by row from the top.
    tiles: Vec<Option<TileFile>>,
    pub(super) is_set: bool,
    /// The numbers in the names of its tiles, counted from the top left one.
    naming: Option<Naming>,
    /// Whether its rows of tiles plainly fit better in the other order.
    pub(super) seems_reversed: bool,
    /// What decides its pixels.
    identity: (Digest, Decoding),
    /// The digest of the [part that is read](Self::part) of each block that has been decoded.
    digests: Mutex<FxHashMap<BlockId, Digest>>,
}

/// How the columns, or the rows, are shared out.
struct Axis {
    /// The pixels that each tile holds. Neighbours have one in common if they share their border.
    spans: Vec<Range<usize>>,
    /// The side of a block.
    side: usize,
    /// How many blocks the largest tile has.
    blocks: usize,
}

impl Axis {
    fn new(lens: &[usize], is_shared: bool, side: usize) -> Self {
        let mut start = 0;
        let spans = lens.iter().map(|len| {
            let span = start..start + len;
            start = span.end - usize::from(is_shared);
            span
        });
        let blocks = lens.iter().max().map_or(1, |most| most.div_ceil(side));
        Self { spans: spans.collect(), side, blocks }
    }

    fn len(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// The last tile that holds a pixel.
    #[inline]
    fn tile_at(&self, pixel: usize) -> usize {
        self.spans.partition_point(|span| span.start <= pixel) - 1
    }

    /// The tiles that hold any of these pixels.
    fn tiles_in(&self, pixels: &Range<usize>) -> Range<usize> {
        let first = self.spans.partition_point(|span| span.end <= pixels.start);
        first..self.spans.partition_point(|span| span.start < pixels.end)
    }
}

impl Mosaic {
    pub(super) fn of_file(file: TileFile) -> Result<Self> {
        let (size, sides) = (file.header.size, file.header.block_size());
        let axes = [0, 1].map(|axis| Axis::new(&[size[axis]], false, sides[axis]));
        Self::new(file.header.specimen.clone(), axes, file.identity(), vec![Some(file)])
    }

    fn new(
        specimen: Raster,
        axes: [Axis; 2],
        identity: (Digest, Decoding),
        tiles: Vec<Option<TileFile>>,
    ) -> Result<Self> {
        let size @ [width, height] = axes.each_ref().map(Axis::len);
        let blocks = axes.iter().fold(tiles.len(), |all, axis| all.saturating_mul(axis.blocks));
        if size.into_iter().chain([blocks]).any(|count| count > i32::MAX as usize) {
            let message = format!("{width} × {height} pixels are more than an image may have");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(Self {
            specimen,
            axes,
            tiles,
            is_set: false,
            naming: None,
            seems_reversed: false,
            identity,
            digests: Mutex::default(),
        })
    }

    pub(super) fn size(&self) -> [usize; 2] {
        self.axes.each_ref().map(Axis::len)
    }

    fn tile(&self, [across, down]: [usize; 2]) -> Option<&TileFile> {
        let width = self.axes[0].spans.len();
        self.tiles.get(down * width + across).filter(|_| across < width)?.as_ref()
    }

    pub(super) fn missing_tile(&self, pixel: [usize; 2]) -> Option<Numbers> {
        let naming = self.naming.filter(|_| self.block_at(pixel).is_none())?;
        Some(naming.numbers([0, 1].map(|axis| self.axes[axis].tile_at(pixel[axis]) as i64)))
    }

    /// The block that a pixel is read from: on a shared border, that of the last tile that is there.
    #[inline]
    fn block_at(&self, pixel @ [column, row]: [usize; 2]) -> Option<BlockId> {
        let [columns, rows] = &self.axes;
        let last = [columns.tile_at(column), rows.tile_at(row)];
        let holder = |[left, up]: [usize; 2]| {
            let tile = [last[0].checked_sub(left)?, last[1].checked_sub(up)?];
            let holds = column < columns.spans[tile[0]].end && row < rows.spans[tile[1]].end;
            self.tile(tile).filter(|_| holds).map(|_| tile)
        };
        let tile = [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().find_map(holder)?;
        Some(self.block_in(tile, pixel))
    }

    /// The block of a tile that holds a pixel of the picture.
    #[inline]
    fn block_in(&self, tile: [usize; 2], pixel: [usize; 2]) -> BlockId {
        let [columns, rows] = &self.axes;
        let [across, down] =
            [0, 1].map(|it| (pixel[it] - self.axes[it].spans[tile[it]].start) / self.axes[it].side);
        let tile = tile[1] * columns.spans.len() + tile[0];
        ((tile * rows.blocks + down) * columns.blocks + across) as BlockId
    }

    /// A block's tile, and its pixels in the picture.
    fn locate(&self, id: BlockId) -> ([usize; 2], Window) {
        let (id, [columns, rows]) = (id as usize, &self.axes);
        let within = [id % columns.blocks, id / columns.blocks % rows.blocks];
        let tile = id / columns.blocks / rows.blocks;
        let tile = [tile % columns.spans.len(), tile / columns.spans.len()];
        let window = [0, 1].map(|axis| {
            let (span, side) = (&self.axes[axis].spans[tile[axis]], self.axes[axis].side);
            let start = span.start + within[axis] * side;
            start..span.end.min(start + side)
        });
        (tile, window)
    }

    /// The pixels of a block that may be read from it: all but a border that the next tile gives.
    fn part(&self, id: BlockId) -> Window {
        let ([across, down], mut window) = self.locate(id);
        for (axis, next) in [[across + 1, down], [across, down + 1]].into_iter().enumerate() {
            if self.tile(next).is_some() {
                window[axis].end = window[axis].end.min(self.axes[axis].spans[next[axis]].start);
            }
        }
        window
    }

    /// A block's pixels, and the column and row in the picture of its first.
    fn block(&self, id: BlockId, exec: &Exec) -> Result<(Arc<Block>, [usize; 2])> {
        let (tile, window) = self.locate(id);
        let file = self.tile(tile).ok_or_else(|| Error::invalid("a block has no tile"))?;
        let corner = [0, 1].map(|axis| self.axes[axis].spans[tile[axis]].start);
        let block = file.block(relative(&window, corner), exec)?;
        let origin = window.map(|pixels| pixels.start);
        // Now, so that a footprint which takes in all of it need not decode it again.
        if !self.digests.lock().contains_key(&id) {
            let digest = block.raster.digest_within([relative(&self.part(id), origin)].into_iter());
            self.digests.lock().insert(id, digest);
        }
        Ok((block, origin))
    }

    /// What its largest block takes of the budget.
    fn block_bytes(&self) -> u64 {
        let samples = self.specimen.bytes_at(self.axes.each_ref().map(|axis| axis.side));
        samples.saturating_add(cache::OVERHEAD_BYTES)
    }

    /// How many blocks a node may hold at once.
    fn most_blocks(&self, exec: &Exec) -> usize {
        (cache::capacity(exec) / self.block_bytes()).max(1) as usize
    }
}

/// A window, counted from another pixel.
fn relative(window: &Window, origin: [usize; 2]) -> Window {
    [0, 1].map(|axis| window[axis].start - origin[axis]..window[axis].end - origin[axis])
}
