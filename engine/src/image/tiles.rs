//! The tiles of a raster that have been patched. Versions of an image share those that they have in common.

use std::ops::Range;
use std::sync::Arc;

use super::Raster;

const SIDE: usize = 64;

/// Samples row by row, as words so that they are aligned for every type.
type Tile = Arc<[u32]>;
type Page = Arc<[Option<Tile>]>;

/// A table in two levels, so that a patch copies about the square root of its entries.
#[derive(Clone)]
pub(super) struct Tiles {
    pages: Vec<Option<Page>>,
    page_bits: u32,
    across: usize,
    /// The width and height of every tile. Those at the far edges are padded to it.
    size: [usize; 2],
}

impl Tiles {
    fn new(size: [usize; 2]) -> Self {
        let [across, down] = size.map(|it| it.div_ceil(SIDE));
        let page_bits = (across * down).ilog2().div_ceil(2);
        let pages = vec![None; (across * down).div_ceil(1 << page_bits)];
        Self { pages, page_bits, across, size: size.map(|it| it.min(SIDE)) }
    }

    /// The page of a pixel's tile, and the tile's place in it.
    #[inline(always)]
    fn place(&self, column: usize, row: usize) -> (usize, usize) {
        let tile = row / SIDE * self.across + column / SIDE;
        (tile >> self.page_bits, tile & ((1 << self.page_bits) - 1))
    }

    /// The tile that holds a pixel, if it has been patched, and the pixel's place in it.
    #[inline(always)]
    pub fn find(&self, column: usize, row: usize) -> Option<(&[u32], usize)> {
        let (page, slot) = self.place(column, row);
        let tile = self.pages[page].as_ref()?[slot].as_ref()?;
        Some((tile, row % SIDE * self.size[0] + column % SIDE))
    }

    /// The bytes of a pixel's tile, shared with no other version. It starts as a copy of `base`.
    fn own(&mut self, column: usize, row: usize, base: &Raster) -> &mut [u8] {
        let ((page, slot), len) = (self.place(column, row), 1 << self.page_bits);
        let page = self.pages[page].get_or_insert_with(|| vec![None; len].into());
        let (stride, height) = (self.size[0] * base.pixel_bytes(), self.size[1]);
        let tile = Arc::make_mut(page)[slot].get_or_insert_with(|| {
            let mut words = vec![0; (stride * height).div_ceil(size_of::<u32>())];
            let [columns, rows] = [(column, base.size[0]), (row, base.size[1])]
                .map(|(at, end)| at / SIDE * SIDE..end.min((at / SIDE + 1) * SIDE));
            for (row, to) in rows.zip(bytemuck::cast_slice_mut(&mut words).chunks_mut(stride)) {
                let from = base.unpatched(columns.clone(), row);
                to[..from.len()].copy_from_slice(from);
            }
            words.into()
        });
        bytemuck::cast_slice_mut(Arc::make_mut(tile))
    }
}

/// A range of columns or rows, cut where tiles meet.
fn by_tile(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let parts = (range.start / SIDE..range.end.div_ceil(SIDE))
        .map(move |tile| range.start.max(tile * SIDE)..range.end.min((tile + 1) * SIDE));
    parts.filter(|part| !part.is_empty())
}

/// Columns and rows are those of the stored pixels, and must lie among them.
impl Raster {
    pub(super) fn pixel_bytes(&self) -> usize {
        self.bands * self.samples.bytes_each()
    }

    pub(super) fn unpatched(&self, columns: Range<usize>, row: usize) -> &[u8] {
        let [start, end] =
            [columns.start, columns.end].map(|it| (row * self.size[0] + it) * self.pixel_bytes());
        &self.samples.bytes()[start..end]
    }

    /// Visits the bytes of a rectangle's samples in order, in runs of whole pixels.
    pub(super) fn each_run(
        &self,
        [columns, rows]: [Range<usize>; 2],
        mut visit: impl FnMut(&[u8]),
    ) {
        let Some(tiles) = &self.tiles else {
            return rows.for_each(|row| visit(self.unpatched(columns.clone(), row)));
        };
        let each = self.pixel_bytes();
        for row in rows {
            let mut start = columns.start;
            for part in by_tile(columns.clone()) {
                if let Some((tile, pixel)) = tiles.find(part.start, row) {
                    visit(self.unpatched(start..part.start, row));
                    visit(&bytemuck::cast_slice(tile)[pixel * each..][..part.len() * each]);
                    start = part.end;
                }
            }
            visit(self.unpatched(start..columns.end, row));
        }
    }

    /// The same with all the pixels of `patch`, which has its bands and its type, in a rectangle.
    pub(super) fn overwritten(&self, [columns, rows]: [Range<usize>; 2], patch: &Self) -> Self {
        let mut raster = self.clone();
        let (tiles, each) =
            (raster.tiles.get_or_insert_with(|| Tiles::new(self.size)), self.pixel_bytes());
        let width = tiles.size[0];
        for down in by_tile(rows.clone()) {
            for across in by_tile(columns.clone()) {
                let tile = tiles.own(across.start, down.start, self);
                let from = across.start - columns.start..across.end - columns.start;
                for row in down.clone() {
                    let mut to = (row % SIDE * width + across.start % SIDE) * each;
                    let row = row - rows.start;
                    patch.each_run([from.clone(), row..row + 1], |run| {
                        tile[to..][..run.len()].copy_from_slice(run);
                        to += run.len();
                    });
                }
            }
        }
        raster
    }
}
