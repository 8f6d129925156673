//! Whether the pixels along the seams bear out how a set was laid out by its names.

use pcg_kernels::Exec;

use super::{Mosaic, TileFile};
use crate::image::raster::Samples;
use crate::image::{Decoding, TileBorders, TileRows};
use crate::{Error, Result};

/// How many seams are looked at, in each direction, for one that is not flat.
const MOST_SEAMS: usize = 8;

/// A tile's column and row, and its file.
type Tile<'a> = ([usize; 2], &'a TileFile);

/// The ground where one tile's last row is put above another's first. Each is a sum along the row.
struct Join {
    /// How far the row is from level.
    relief: f64,
    /// The difference between the two rows.
    gap: f64,
    /// That between each and the row next to it in its own tile, on average.
    roughness: f64,
}

impl Mosaic {
    /// Refuses what the pixels rule out, so no edit to a tile can change the layout unseen. Returns
    /// whether they suggest, and cannot prove, that the rows are in the wrong order.
    pub(super) fn check_seams(
        &self,
        is_shared: bool,
        Decoding { tile_rows, tile_borders, .. }: Decoding,
        exec: &Exec,
    ) -> Result<bool> {
        let border = |axis| match tile_borders {
            TileBorders::Auto => self.border_fault(axis, is_shared, exec),
            _ => Ok(None),
        };
        let (across, down) = (border(0)?, border(1)?);
        let is_reversed = (tile_rows == TileRows::Auto || down.is_some())
            && self.fits_better_reversed(is_shared, exec)?;
        if is_reversed && is_shared {
            let order = if tile_rows == TileRows::FromBottom { "fromTop" } else { "fromBottom" };
            return Err(Error::invalid(format!(
                "its rows of tiles only match at their borders in the other order; set \"tileRows\" \
                 to \"{order}\""
            )));
        }
        across.or(down).map_or(Ok(is_reversed), Err)
    }

    /// Some pairs of neighbours. They start from the middle, since the rim of a terrain is often flat.
    fn seams(&self, axis: usize) -> Vec<[Tile<'_>; 2]> {
        let width = self.axes[0].spans.len();
        let pair = |place: usize| {
            let [before, mut after] = [[place % width, place / width]; 2];
            after[axis] += 1;
            Some([(before, self.tile(before)?), (after, self.tile(after)?)])
        };
        let pairs = Vec::from_iter((0..self.tiles.len()).filter_map(pair));
        let (len, count) = (pairs.len(), pairs.len().min(MOST_SEAMS));
        (0..count).map(|step| pairs[(len / 2 + step * len / count) % len]).collect()
    }

    /// For tiles whose pixels speak only against what their size suggests.
    fn border_fault(&self, axis: usize, is_shared: bool, exec: &Exec) -> Result<Option<Error>> {
        let mut against = None;
        for [before, after] in self.seams(axis) {
            let [edge, inner] = self.end(before.0, axis, exec)?;
            let is_repeated = edge == self.line(after.0, axis, 0, exec)?;
            match (is_repeated && edge == inner, is_repeated == is_shared) {
                (true, _) => {}
                (false, true) => return Ok(None),
                (false, false) => against = against.or(Some([before.1, after.1])),
            }
        }
        let line = ["column", "row"][axis];
        let (size, usually, is) =
            if is_shared { ("odd", "usually", "is not") } else { ("even", "seldom", "is") };
        Ok(against.map(|[before, after]| {
            Error::invalid(format!(
                "tiles of an {size} size {usually} share their borders, but the last {line} of \
                 {before} {is} the first of {after}; check that {{x}} counts columns, or set \
                 \"tileBorders\" to \"shared\" or \"separate\""
            ))
        }))
    }

    /// Whether relief runs on across no seam between rows, but would in the other order. Level ground
    /// counts for neither: the wrong order puts an island's sea against its sea.
    fn fits_better_reversed(&self, is_shared: bool, exec: &Exec) -> Result<bool> {
        let seams = self.seams(1);
        for [above, below] in &seams {
            let Join { relief, gap, roughness } = self.join(above.0, below.0, exec)?;
            if relief > 0.0 && gap <= if is_shared { 0.0 } else { 4.0 * roughness } {
                return Ok(false);
            }
        }
        for [above, below] in &seams {
            let Join { relief, gap, roughness } = self.join(below.0, above.0, exec)?;
            if relief > 4.0 * gap && gap <= if is_shared { 0.0 } else { 2.0 * roughness } {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn join(&self, above: [usize; 2], below: [usize; 2], exec: &Exec) -> Result<Join> {
        let [last, inner] = self.end(above, 1, exec)?.map(|it| self.samples(&it));
        let second = 1.min(self.axes[1].spans[below[1]].len() - 1);
        let first = self.samples(&self.line(below, 1, 0, exec)?);
        let second = self.samples(&self.line(below, 1, second, exec)?);
        let apart = |a: &[f64], b: &[f64]| -> f64 {
            a.iter().zip(b).map(|(a, b)| (a - b).abs()).filter(|it| it.is_finite()).sum()
        };
        let middle = |it: &[f64]| it.len() / self.specimen.bands / 2 * self.specimen.bands;
        let level = last[middle(&last)..].iter().take(self.specimen.bands).cycle().take(last.len());
        Ok(Join {
            relief: apart(&last, &Vec::from_iter(level.copied())),
            gap: apart(&last, &first),
            roughness: (apart(&last, &inner) + apart(&first, &second)) / 2.0,
        })
    }

    fn samples(&self, bytes: &[u8]) -> Vec<f64> {
        match self.specimen.samples {
            Samples::U8(_) => bytes.iter().map(|&it| it.into()).collect(),
            Samples::U16(_) => {
                bytes.as_chunks().0.iter().map(|&it| u16::from_ne_bytes(it).into()).collect()
            }
            Samples::F32(_) => {
                bytes.as_chunks().0.iter().map(|&it| f32::from_ne_bytes(it).into()).collect()
            }
        }
    }

    /// A tile's last column or row, and the one before it.
    fn end(&self, tile: [usize; 2], axis: usize, exec: &Exec) -> Result<[Vec<u8>; 2]> {
        let last = self.axes[axis].spans[tile[axis]].len() - 1;
        let line = |place| self.line(tile, axis, place, exec);
        Ok([line(last)?, line(last.saturating_sub(1))?])
    }

    /// The bytes of one column or row of a tile, as far as one block reaches along its middle.
    fn line(&self, tile: [usize; 2], axis: usize, place: usize, exec: &Exec) -> Result<Vec<u8>> {
        let spans = [0, 1].map(|it| &self.axes[it].spans[tile[it]]);
        let mut pixel = spans.map(|span| span.start + span.len() / 2);
        pixel[axis] = spans[axis].start + place;
        let (block, origin) = self.block(self.block_in(tile, pixel), exec)?;
        let (mut window, mut bytes) = (block.raster.size.map(|len| 0..len), Vec::new());
        window[axis] = pixel[axis] - origin[axis]..pixel[axis] - origin[axis] + 1;
        if block.raster.declared.frame.is_none() {
            block.raster.each_run(window, |run| bytes.extend_from_slice(run));
        }
        Ok(bytes)
    }
}
