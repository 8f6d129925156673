//! Laying out a set of tiles: whether they fit together, which row is the top, and whether they share
//! their borders.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use pcg_kernels::Exec;

use super::{Axis, Mosaic, TileFile};
use crate::file::Numbers;
use crate::image::decode::Header;
use crate::image::{Decoding, Georeference, Raster, TileBorders, TileRows};
use crate::{Digest, Error, Result};

/// A tile whose pixels take no more than this is one block.
const MOST_WHOLE_BYTES: u64 = 16 << 20;
/// In pixels: how far a georeferenced tile may lie from its place in the set.
const TOLERANCE: f64 = 0.01;
/// How many seams are looked at, in each direction, for one that is not flat.
const MOST_SEAMS: usize = 8;

/// The tiles by their numbers, and the width of each column and height of each row in that order.
struct Set {
    tiles: BTreeMap<Numbers, TileFile>,
    first: Numbers,
    lens: [Vec<usize>; 2],
    /// The side of a block.
    sides: [usize; 2],
}

#[derive(Clone, Copy)]
struct Layout {
    is_from_bottom: bool,
    is_shared: bool,
}

impl Mosaic {
    /// `tiles` has at least one, and their numbers lie from `first` to `last`.
    pub(in crate::image) fn of_set(
        tiles: BTreeMap<Numbers, TileFile>,
        [first, last]: [Numbers; 2],
        digest: Digest,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<Self> {
        let lead = tiles.values().next().ok_or_else(|| Error::invalid("the set has no tiles"))?;
        tiles.values().try_for_each(|tile| check_kind(tile, lead))?;
        let mut specimen = lead.header.specimen.clone();
        let lens = [lens(&tiles, first, last, 0)?, lens(&tiles, first, last, 1)?];
        let mut set = Set { sides: block_size(&tiles), tiles, first, lens };

        let placed = set.placement(decoding);
        let layout = match &placed {
            Some(Ok((layout, _))) => *layout,
            _ => set.unplaced_layout(decoding)?,
        };
        let misplaced = placed.clone().and_then(Result::err);
        let is_assumed =
            decoding.tile_borders == TileBorders::Auto && !matches!(placed, Some(Ok(_)));
        if let Some(placed) = placed {
            let georeference =
                Arc::make_mut(specimen.declared.georeference.get_or_insert_default());
            georeference.to_map = Some(placed.map(|(_, to_map)| to_map));
        }
        let (axes, [mut top_left, mut bottom_right]) = (set.axes(layout), [first, last]);
        let mut rows = Vec::from_iter(first[1]..=last[1]);
        if layout.is_from_bottom {
            rows.reverse();
            std::mem::swap(&mut top_left[1], &mut bottom_right[1]);
        }
        let numbers = rows.into_iter().flat_map(|y| (first[0]..=last[0]).map(move |x| [x, y]));
        let tiles = numbers.map(|numbers| set.tiles.remove(&numbers)).collect();
        let mosaic =
            Self::new(specimen, axes, (digest, decoding), tiles, Some([top_left, bottom_right]))?;
        for axis in (0..2).filter(|_| is_assumed) {
            mosaic.check_borders(axis, layout.is_shared, exec).map_err(
                |error| match &misplaced {
                    Some(cause) => error.because(cause),
                    None => error,
                },
            )?;
        }
        Ok(mosaic)
    }

    /// Refuses tiles whose pixels speak only against what their size suggests. So no edit to a tile
    /// can change the layout unseen.
    fn check_borders(&self, axis: usize, is_shared: bool, exec: &Exec) -> Result<()> {
        let width = self.axes[0].spans.len();
        let pair = |place: usize| {
            let (before, mut after) =
                ([place % width, place / width], [place % width, place / width]);
            after[axis] += 1;
            Some([(before, self.tile(before)?), (after, self.tile(after)?)])
        };
        let (pairs, mut against) = (Vec::from_iter((0..self.tiles.len()).filter_map(pair)), None);
        // From the middle, since the rim of a terrain is often flat.
        let count = pairs.len().min(MOST_SEAMS);
        for step in 0..count {
            let [before, after] =
                pairs[(pairs.len() / 2 + step * pairs.len() / count) % pairs.len()];
            let end = self.axes[axis].spans[before.0[axis]].len() - 1;
            let edge = self.line(before.0, axis, end, exec)?;
            let inner = self.line(before.0, axis, end.saturating_sub(1), exec)?;
            let is_repeated = edge == self.line(after.0, axis, 0, exec)?;
            match (is_repeated && edge == inner, is_repeated == is_shared) {
                (true, _) => {}
                (false, true) => return Ok(()),
                (false, false) => against = against.or(Some([before.1, after.1])),
            }
        }
        let Some([before, after]) = against.map(|it| it.map(name)) else { return Ok(()) };
        let (line, rows) =
            [("column", ""), ("row", ", or \"tileRows\" if the rows are out of order")][axis];
        Err(Error::invalid(match is_shared {
            true => format!(
                "tiles of an odd size usually share their borders, but the last {line} of {before} \
                 is not the first of {after}; set \"tileBorders\" to \"shared\" or \"separate\"{rows}"
            ),
            false => format!(
                "tiles of an even size seldom share their borders, but the last {line} of {before} \
                 is the first of {after}; set \"tileBorders\" to \"shared\" or \"separate\""
            ),
        }))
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

impl Set {
    fn axes(&self, layout: Layout) -> [Axis; 2] {
        let mut lens = self.lens.clone();
        if layout.is_from_bottom {
            lens[1].reverse();
        }
        [0, 1].map(|axis| Axis::new(&lens[axis], layout.is_shared, self.sides[axis]))
    }

    /// What the params say, or else the tiles' size.
    fn unplaced_layout(&self, decoding: Decoding) -> Result<Layout> {
        let size = self.lens.each_ref().map(|lens| lens.iter().copied().max().unwrap_or(0));
        let mut odd = (0..2)
            .filter(|&it| self.lens[it].len() > 1)
            .map(|it| size[it] % 2 == 1 && size[it] > 1);
        let is_shared = match (decoding.tile_borders, odd.next(), odd.next()) {
            (TileBorders::Auto, Some(across), Some(down)) if across != down => {
                return Err(Error::invalid(format!(
                    "tiles of {} × {} pixels may or may not share their borders; set \
                     \"tileBorders\" to \"shared\" or \"separate\"",
                    size[0], size[1]
                )));
            }
            (TileBorders::Auto, is_odd, _) => is_odd == Some(true),
            (stated, ..) => stated == TileBorders::Shared,
        };
        Ok(Layout { is_from_bottom: decoding.tile_rows == TileRows::FromBottom, is_shared })
    }

    /// The layout that the params allow and every tile's georeference agrees with, and where it puts
    /// the set; or why there is none. Nothing if no tile has a place.
    fn placement(&self, decoding: Decoding) -> Option<Result<(Layout, DAffine2), String>> {
        self.tiles
            .values()
            .find(|tile| georeference(tile).is_some_and(|it| it.to_map.is_some()))?;
        let rows: &[bool] = match decoding.tile_rows {
            TileRows::Auto => &[false, true],
            stated => &[stated == TileRows::FromBottom],
        };
        let borders: &[bool] = match decoding.tile_borders {
            TileBorders::Auto => &[false, true],
            stated => &[stated == TileBorders::Shared],
        };
        let layouts = rows.iter().flat_map(|&is_from_bottom| {
            borders.iter().map(move |&is_shared| Layout { is_from_bottom, is_shared })
        });
        // The layout that gets furthest has the most to say.
        let tried = layouts.map(|layout| self.to_map(layout).map(|to_map| (layout, to_map)));
        let best = tried.min_by_key(|it| it.as_ref().err().map(|(fitted, _)| usize::MAX - fitted));
        best.map(|it| it.map_err(|(_, cause)| cause))
    }

    /// From the set's pixels to the map. Or how many tiles fit this layout, and why the next does not.
    fn to_map(&self, layout: Layout) -> Result<DAffine2, (usize, String)> {
        let (axes, mut lead) = (self.axes(layout), None);
        for (fitted, (numbers, tile)) in self.tiles.iter().enumerate() {
            let refuse = |cause: String| Err((fitted, format!("{} {cause}", name(tile))));
            let (own, keys) = match georeference(tile)
                .map(|it| (&it.to_map, (&it.keys, it.heights)))
            {
                Some((Some(Ok(own)), keys)) => (*own, keys),
                Some((Some(Err(cause)), _)) => return refuse(format!("cannot be placed: {cause}")),
                _ => return refuse("has no georeference, though other tiles have".into()),
            };
            let mut place = [0, 1].map(|it| numbers[it].abs_diff(self.first[it]) as usize);
            if layout.is_from_bottom {
                place[1] = self.lens[1].len() - 1 - place[1];
            }
            let origin = DVec2::from([0, 1].map(|it| axes[it].spans[place[it]].start as f64));
            let &mut (other, to_map, system) =
                lead.get_or_insert((tile, own * DAffine2::from_translation(-origin), keys));
            if keys != system {
                return refuse(format!("states another reference system than {}", name(other)));
            }
            let ([width, height], to_pixels) =
                (tile.header.size.map(|it| it as f64), to_map.matrix2.inverse());
            let is_off = |corner: DVec2| {
                let gap = own.transform_point2(corner) - to_map.transform_point2(origin + corner);
                (to_pixels * gap).abs().max_element() > TOLERANCE
            };
            if [[0.0, 0.0], [width, 0.0], [0.0, height]].map(DVec2::from).into_iter().any(is_off) {
                return refuse(format!(
                    "does not lie where its name puts it beside {}; {{x}} counts columns and {{y}} rows",
                    name(other)
                ));
            }
        }
        lead.map(|(_, to_map, _)| to_map).ok_or((0, String::new()))
    }
}

fn georeference(tile: &TileFile) -> Option<&Georeference> {
    tile.header.specimen.declared.georeference.as_deref()
}

fn name(tile: &TileFile) -> String {
    tile.path.display().to_string()
}

fn check_kind(tile: &TileFile, lead: &TileFile) -> Result<()> {
    let kind = |it: &Raster| format!("{} × {}", it.bands, it.samples.type_name());
    let (own, other) = (&tile.header.specimen, &lead.header.specimen);
    let cause = match (kind(own), kind(other)) {
        (own, other) if own != other => {
            format!("has pixels of {own}, but {} has {other}", name(lead))
        }
        _ if own.meaning() != other.meaning() => {
            format!("declares another depth, palette, scale or no-data value than {}", name(lead))
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{} {cause}", name(tile))))
}

/// The width of each column of tiles, or the height of each row. All are the same, but that those at
/// either end may be cut short.
fn lens(
    tiles: &BTreeMap<Numbers, TileFile>,
    first: Numbers,
    last: Numbers,
    axis: usize,
) -> Result<Vec<usize>> {
    let len = |tile: &TileFile| tile.header.size[axis];
    let mut leads = vec![None; last[axis].abs_diff(first[axis]) as usize + 1];
    let largest = tiles.values().rev().max_by_key(|tile| len(tile));
    for (numbers, tile) in tiles {
        let is_at_end = [first[axis], last[axis]].contains(&numbers[axis]);
        let lead = *leads[numbers[axis].abs_diff(first[axis]) as usize].get_or_insert(tile);
        let model = largest.filter(|_| !is_at_end).unwrap_or(lead);
        if len(tile) != len(model) {
            let [own, other] = [tile, model].map(|it| {
                format!("{} has {} × {} pixels", name(it), it.header.size[0], it.header.size[1])
            });
            return Err(Error::invalid(format!("its tiles differ in size: {own}, but {other}")));
        }
    }
    Ok(leads.into_iter().map(|lead| lead.or(largest).map_or(1, len)).collect())
}

/// A block is no smaller than any tile's own, so a tile that can only be decoded whole is one.
fn block_size(tiles: &BTreeMap<Numbers, TileFile>) -> [usize; 2] {
    let headers = || tiles.values().map(|tile| &tile.header);
    let most = |of: &dyn Fn(&Header) -> [usize; 2]| {
        [0, 1].map(|axis| headers().map(|it| of(it)[axis]).max().unwrap_or(1))
    };
    let is_large = headers().any(|it| it.specimen.bytes_at(it.size) > MOST_WHOLE_BYTES);
    if is_large { most(&Header::block_size) } else { most(&|it| it.size) }
}
