//! Laying out a set of tiles, if they fit together.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use pcg_kernels::Exec;

use super::grid::{Grid, situation};
use super::{Axis, Mosaic, TileFile};
use crate::file::{Numbers, check_tile_count};
use crate::image::decode::Header;
use crate::image::{Decoding, Raster, TileBorders, TileRows};
use crate::{Digest, Error, Result};

/// A tile whose pixels take no more than this is one block.
const MOST_UNCUT_TILE_BYTES: u64 = 16 << 20;

/// By their column and row, from the top left.
type Tiles = BTreeMap<[usize; 2], TileFile>;

impl Mosaic {
    /// `tiles` has at least one, and their numbers lie within `range`.
    pub(in crate::image) fn of_set(
        tiles: BTreeMap<Numbers, TileFile>,
        range: [Numbers; 2],
        digest: Digest,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<Self> {
        let lead = tiles.values().next().ok_or_else(|| Error::invalid("the set has no tiles"))?;
        tiles.values().try_for_each(|tile| check_kind(tile, lead))?;
        let mut specimen = lead.header.specimen.clone();
        let is_stated =
            decoding.tile_rows != TileRows::Auto && decoding.tile_borders != TileBorders::Auto;
        let (grid, to_map) = match Grid::by_place(&tiles, decoding.tile_rows) {
            Some(Ok(grid)) => (grid, Some(situation(lead).map(|(_, to_map)| to_map))),
            Some(Err(cause)) if !is_stated => {
                return Err(Error::invalid(format!(
                    "its tiles make no mosaic: {cause}; merge them, as gdalwarp does, or set both \
                     \"tileRows\" and \"tileBorders\" to join them by their names"
                )));
            }
            misplaced => {
                (Grid::by_name(&tiles, range, decoding)?, misplaced.and_then(Result::err).map(Err))
            }
        };

        // A stated range keeps the set's size where tiles are missing.
        let ends = grid.naming.into_iter().flat_map(|naming| range.map(|it| naming.place(it)));
        let all = Vec::from_iter(ends.chain(grid.places.iter().copied()));
        let first = [0, 1].map(|axis| all.iter().map(|it| it[axis]).min().unwrap_or(0));
        let last = [0, 1].map(|axis| all.iter().map(|it| it[axis]).max().unwrap_or(0));
        check_tile_count([0, 1].map(|axis| last[axis].abs_diff(first[axis]) + 1))?;
        let from_first = |place: [i64; 2]| [0, 1].map(|it| (place[it] - first[it]) as usize);
        let count = from_first(last).map(|it| it + 1);
        let mut tiles: Tiles =
            grid.places.iter().map(|&place| from_first(place)).zip(tiles.into_values()).collect();
        let (lens, sides) =
            ([lens(&tiles, count, 0)?, lens(&tiles, count, 1)?], block_size(&tiles));
        let axes = [0, 1].map(|axis| Axis::new(&lens[axis], grid.is_shared, sides[axis]));

        let is_by_name = to_map.is_none();
        if let Some(to_map) = to_map {
            let lead = from_first(grid.places[0]);
            let start = DVec2::from([0, 1].map(|it| axes[it].spans[lead[it]].start as f64));
            Arc::make_mut(specimen.declared.georeference.get_or_insert_default()).to_map =
                Some(to_map.map(|it| it * DAffine2::from_translation(-start)));
        }
        let places = (0..count[1]).flat_map(|down| (0..count[0]).map(move |it| [it, down]));
        let tiles = places.map(|place| tiles.remove(&place)).collect();
        let mut mosaic = Self::new(specimen, axes, (digest, decoding), tiles)?;
        (mosaic.is_set, mosaic.naming) = (true, grid.naming.map(|it| it.counted_from(first)));
        mosaic.seems_reversed = is_by_name && mosaic.check_seams(grid.is_shared, decoding, exec)?;
        Ok(mosaic)
    }
}

fn check_kind(tile: &TileFile, lead: &TileFile) -> Result<()> {
    let kind = |it: &Raster| format!("{} × {}", it.bands, it.samples.type_name());
    let (own, other) = (&tile.header.specimen, &lead.header.specimen);
    let cause = match (kind(own), kind(other)) {
        (own, other) if own != other => {
            format!("has pixels of {own}, but {lead} has {other}")
        }
        _ if own.meaning() != other.meaning() => {
            format!("declares another depth, palette, scale or no-data value than {lead}")
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{tile} {cause}")))
}

/// The width of each column of tiles, or the height of each row. All are the same, but that those at
/// either end may be cut short.
fn lens(tiles: &Tiles, count: [usize; 2], axis: usize) -> Result<Vec<usize>> {
    let len = |tile: &TileFile| tile.header.size[axis];
    let mut leads = vec![None; count[axis]];
    let largest = tiles.values().rev().max_by_key(|tile| len(tile));
    for (place, tile) in tiles {
        let is_at_end = [0, count[axis] - 1].contains(&place[axis]);
        let lead = *leads[place[axis]].get_or_insert(tile);
        let model = largest.filter(|_| !is_at_end).unwrap_or(lead);
        if len(tile) != len(model) {
            let [own, other] = [tile, model]
                .map(|it| format!("{it} has {} × {} pixels", it.header.size[0], it.header.size[1]));
            return Err(Error::invalid(format!("its tiles differ in size: {own}, but {other}")));
        }
    }
    Ok(leads.into_iter().map(|lead| lead.or(largest).map_or(1, len)).collect())
}

/// A block is no smaller than any tile's own, so a tile that can only be decoded whole is one.
fn block_size(tiles: &Tiles) -> [usize; 2] {
    let headers = || tiles.values().map(|tile| &tile.header);
    let most = |of: &dyn Fn(&Header) -> [usize; 2]| {
        [0, 1].map(|axis| headers().map(|it| of(it)[axis]).max().unwrap_or(1))
    };
    let is_large = headers().any(|it| it.specimen.bytes_at(it.size) > MOST_UNCUT_TILE_BYTES);
    if is_large { most(&Header::block_size) } else { most(&|it| it.size) }
}
