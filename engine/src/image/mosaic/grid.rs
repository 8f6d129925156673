//! Which column and row each tile of a set takes: by its georeference, or else by its name.

use std::collections::BTreeMap;

use glam::{DAffine2, DVec2};

use super::TileFile;
use crate::file::Numbers;
use crate::image::{Decoding, Georeference, TileBorders, TileRows};
use crate::{Error, Result};

/// In pixels: how far a georeferenced tile may lie from its place in the set.
const TOLERANCE: f64 = 0.01;

/// A column and a row of tiles, counted from any one. Rows go down.
pub(super) type Place = [i64; 2];

pub(super) struct Grid {
    /// That of each tile, in the order of their numbers.
    pub places: Vec<Place>,
    /// Nothing if the numbers in the names do not count columns and rows.
    pub naming: Option<Naming>,
    pub is_shared: bool,
}

/// How the two numbers in a tile's name follow from its place.
#[derive(Clone, Copy)]
pub(super) struct Naming {
    /// The axis that each number counts along.
    axes: [usize; 2],
    /// The numbers at the place 0, 0.
    origin: [i64; 2],
    /// What each grows by from one tile to the next. Neither is 0.
    steps: [i64; 2],
}

type Tiles = BTreeMap<Numbers, TileFile>;

impl Naming {
    pub fn numbers(self, place: Place) -> Numbers {
        [0, 1].map(|it| {
            self.steps[it].saturating_mul(place[self.axes[it]]).saturating_add(self.origin[it])
                as i32
        })
    }

    /// Numbers between two places give the one nearer to 0.
    pub fn place(self, numbers: Numbers) -> Place {
        self.axes.map(|it| (i64::from(numbers[it]) - self.origin[it]) / self.steps[it])
    }

    /// The same, for places that are counted from this one.
    pub fn counted_from(self, place: Place) -> Self {
        Self { origin: self.numbers(place).map(i64::from), ..self }
    }

    /// `{x}` counts columns, and `{y}` rows.
    fn plain(origin: Numbers, rows: TileRows) -> Self {
        let steps = [1, if rows == TileRows::FromBottom { -1 } else { 1 }];
        Self { axes: [0, 1], origin: origin.map(i64::from), steps }
    }

    /// The one that gives every tile its numbers, if any does. The first tile is at 0, 0.
    fn fitting(tiles: &Tiles, places: &[Place], rows: TileRows) -> Option<Self> {
        let (plain, pairs) =
            (Self::plain(*tiles.keys().next()?, rows), || tiles.keys().zip(places));
        let along = |axes: [usize; 2]| {
            let steps = [0, 1].map(|it| match pairs().find(|(_, place)| place[axes[it]] != 0) {
                Some((own, place)) => (i64::from(own[it]) - plain.origin[it]) / place[axes[it]],
                None => plain.steps[axes[it]],
            });
            Self { axes, steps, ..plain }
        };
        [[0, 1], [1, 0]].map(along).into_iter().find(|naming| {
            !naming.steps.contains(&0) && pairs().all(|(&own, &place)| naming.numbers(place) == own)
        })
    }
}

impl Grid {
    /// By what the params say, or else by the tiles' size.
    pub fn by_name(tiles: &Tiles, [first, last]: [Numbers; 2], decoding: Decoding) -> Result<Self> {
        let size =
            [0, 1].map(|it| tiles.values().map(|tile| tile.header.size[it]).fold(0, Ord::max));
        let mut odd =
            (0..2).filter(|&it| first[it] != last[it]).map(|it| size[it] % 2 == 1 && size[it] > 1);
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
        let naming = Naming::plain(first, decoding.tile_rows);
        let places = tiles.keys().map(|&numbers| naming.place(numbers)).collect();
        Ok(Self { places, naming: Some(naming), is_shared })
    }

    /// By the tiles' georeferences, or why those make no mosaic. Nothing if no tile has a place.
    pub fn by_place(tiles: &Tiles, rows: TileRows) -> Option<Result<Self, String>> {
        tiles.values().find(|tile| situation(tile).is_ok())?;
        let lead = tiles.values().next()?;
        let grid = || {
            let starts = tiles.values().map(|tile| Ok((tile, start(tile, lead)?)));
            let starts = starts.collect::<Result<Vec<_>, String>>()?;
            let (places, is_shared) = match (places(&starts, false), places(&starts, true)) {
                (Ok(places), _) => (places, false),
                (_, Ok(places)) => (places, true),
                // The way that gets furthest has the most to say.
                (Err(one), Err(other)) => return Err(one.max(other).1),
            };
            Ok(Self { naming: Naming::fitting(tiles, &places, rows), places, is_shared })
        };
        Some(grid())
    }
}

/// A tile's georeference, and the way from its pixels to the map.
pub(super) fn situation(tile: &TileFile) -> Result<(&Georeference, DAffine2), String> {
    let georeference = tile.header.specimen.declared.georeference.as_deref();
    match georeference.and_then(|it| Some((it, it.to_map.as_ref()?))) {
        Some((georeference, Ok(to_map))) => Ok((georeference, *to_map)),
        Some((_, Err(cause))) => Err(format!("{tile} cannot be placed: {cause}")),
        None => Err(format!("{tile} has no georeference, though other tiles have")),
    }
}

/// Where a tile's first pixel lies among those of another.
fn start(tile: &TileFile, lead: &TileFile) -> Result<[i64; 2], String> {
    let ((own, to_map), (other, lead_to_map)) = (situation(tile)?, situation(lead)?);
    if let Some([own, other]) = own.difference(other) {
        return Err(format!("{tile} {own}, but {lead} {other}"));
    }
    let to_pixels = lead_to_map.matrix2.inverse();
    let among = |pixel| to_pixels * (to_map.transform_point2(pixel) - lead_to_map.translation);
    let (start, [width, height]) = (among(DVec2::ZERO), tile.header.size.map(|it| it as f64));
    let is_near = |a: DVec2, b: DVec2| a.abs_diff_eq(b, TOLERANCE);
    if ![DVec2::X * width, DVec2::Y * height].iter().all(|&it| is_near(among(it), start + it)) {
        return Err(format!("{tile} has pixels of another size or direction than {lead}"));
    }
    if !is_near(start, start.round()) {
        return Err(format!("{tile} lies a fraction of a pixel off the grid of {lead}"));
    }
    // A set that reaches further is over the limit anyway.
    Ok(start.round().to_array().map(|it| i64::from(it as i32)))
}

/// The places of tiles that start at these pixels, with the first at 0, 0. Or how many fit, and why
/// the next does not.
fn places(
    starts: &[(&TileFile, [i64; 2])],
    is_shared: bool,
) -> Result<Vec<Place>, (usize, String)> {
    let largest = [0, 1].map(|axis| {
        starts.iter().rev().max_by_key(|(tile, _)| tile.header.size[axis]).unwrap_or(&starts[0])
    });
    let (mut places, mut taken) = (Vec::new(), BTreeMap::new());
    for (fitted, &(tile, start)) in starts.iter().enumerate() {
        let mut place = [0; 2];
        for (axis, &(model, anchor)) in largest.into_iter().enumerate() {
            let [len, full] = [tile, model].map(|it| it.header.size[axis] as i64);
            let (apart, step) = (start[axis] - anchor[axis], (full - i64::from(is_shared)).max(1));
            // A first tile is cut short at its start, and a last one at its end.
            let offset = if apart < 0 { apart + len - full } else { apart };
            if offset % step != 0 {
                let (apart, lines) = (apart.abs(), ["columns", "rows"][axis]);
                let cause = format!(
                    "{tile} starts {apart} {lines} from {model}, which has {full}, so they overlap \
                     by more than a border or leave a gap"
                );
                return Err((fitted, cause));
            }
            place[axis] = offset / step;
        }
        if let Some(other) = taken.insert(place, tile) {
            return Err((fitted, format!("{tile} lies in the same place as {other}")));
        }
        places.push(place);
    }
    Ok(places.iter().map(|place| [0, 1].map(|it| place[it] - places[0][it])).collect())
}
