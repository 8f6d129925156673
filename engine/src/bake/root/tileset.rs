//! A bake as 3D Tiles 1.1.
//!
//! A cell holds the cells that replace it. The others of a level are gathered in twos along each axis,
//! again and again, so that a viewer can pass over whole districts.

use std::collections::BTreeMap;
use std::io::Write;

use glam::{DMat4, DVec3};
use serde::Serialize;

use super::scenes;
use crate::Result;
use crate::bake::block::Place;
use crate::bake::header::{Header, LevelHeader};
use crate::bake::record::Span;
use crate::bake::record_file::RecordFile;
use crate::file::cannot_write;

pub(super) const OPENING: &str = r#"{"asset":{"version":"1.1","extras":{"generator":"pcg bake"}},"#;

/// The geometric error that a viewer refines from one metre away, with the usual 16 pixels of error
/// allowed on a screen that is 1080 pixels and 60° high.
const ERROR_PER_METRE: f64 = 16.0 * 1.1547 / 1080.0;

/// A level with no radius shows from so many of its cells away.
const USUAL_CELLS: f64 = 4.0;

/// Compression moves vertices a little, and a flat box cannot be seen from its side.
const MARGIN: f64 = 0.01;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tile {
    #[serde(skip_serializing_if = "Option::is_none")]
    transform: Option<[f64; 16]>,
    #[serde(serialize_with = "volume")]
    bounding_volume: Span<[f64; 3]>,
    geometric_error: f64,
    refine: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Content>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Tile>,
}

#[derive(Serialize)]
struct Content {
    uri: String,
}

/// A tileset has Z up, and turns its GLB files to suit.
fn volume<S: serde::Serializer>(span: &Span<[f64; 3]>, serializer: S) -> Result<S::Ok, S::Error> {
    let [min, max] = [span.min, span.max].map(DVec3::from);
    let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0 + MARGIN);
    let numbers =
        [middle.x, 0.0 - middle.z, middle.y, half.x, 0.0, 0.0, 0.0, half.z, 0.0, 0.0, 0.0, half.y];
    serializer.collect_map([("box", numbers)])
}

impl Tile {
    /// One that shows `children` from where `error` matters, in place of any scene of its own.
    fn new(
        scene: Option<(String, Span<[f64; 3]>)>,
        children: Vec<Self>,
        error: f64,
    ) -> Option<Self> {
        let (uri, own) = scene.unzip();
        let bounding_volume =
            children.iter().map(|it| Some(it.bounding_volume)).fold(own, Span::union)?;
        Some(Self {
            transform: None,
            bounding_volume,
            geometric_error: children
                .iter()
                .map(|it| it.geometric_error.max(error))
                .fold(0.0, f64::max),
            refine: if uri.is_some() { "REPLACE" } else { "ADD" },
            content: uri.map(|uri| Content { uri }),
            children,
        })
    }

    fn width(&self) -> f64 {
        DVec3::from(self.bounding_volume.max).distance(self.bounding_volume.min.into())
    }
}

pub(super) fn write(header: &Header, done: &RecordFile, out: &mut dyn Write) -> Result<()> {
    let (mut trees, mut has_ground) = (Vec::new(), false);
    for level in header.levels.iter().filter(|level| header.replaced(level).is_none()) {
        let cells = tiles(header, level, done)?;
        let has_cells = level.cell_size.is_some() && !cells.is_empty();
        // There is something to see from afar: the unbounded levels, and the first of the others.
        let reach = (has_cells && has_ground).then(|| error(level));
        has_ground |= has_cells;
        trees.extend(gathered(cells, reach));
    }
    let nothing = || Tile {
        transform: None,
        bounding_volume: Span { min: [0.0; 3], max: [0.0; 3] },
        geometric_error: 0.0,
        refine: "ADD",
        content: None,
        children: Vec::new(),
    };
    let mut root = Tile::new(None, trees, 0.0).unwrap_or_else(nothing);
    root.transform = header.map.as_ref().and_then(|site| site.to_earth).map(with_z_up);
    root.geometric_error = root.geometric_error.max(root.width());
    write!(out, "{OPENING}\"geometricError\":{:?},\"root\":", root.geometric_error.max(1.0))
        .map_err(cannot_write)?;
    serde_json::to_writer(&mut *out, &root).map_err(|error| cannot_write(error.into()))?;
    out.write_all(b"}\n").map_err(cannot_write)
}

/// A matrix that takes the world's places, for a tileset's.
fn with_z_up(matrix: [f64; 16]) -> [f64; 16] {
    let DMat4 { x_axis, y_axis, z_axis, w_axis } = DMat4::from_cols_array(&matrix);
    DMat4::from_cols(x_axis, 0.0 - z_axis, y_axis, w_axis).to_cols_array()
}

/// The error that makes a level show from as far away as its world would cook it.
fn error(level: &LevelHeader) -> f64 {
    let usual = USUAL_CELLS * level.cell_size.unwrap_or(0.0);
    level.generation_radius.filter(|&radius| radius > 0.0).unwrap_or(usual) * ERROR_PER_METRE
}

/// A tile for each of a level's cells that has something to show, itself or in those that replace it.
fn tiles(header: &Header, level: &LevelHeader, done: &RecordFile) -> Result<BTreeMap<Place, Tile>> {
    let mut cells = BTreeMap::<Place, (Option<_>, Vec<_>)>::new();
    for scene in scenes(header, level, done) {
        let (place, path, record) = scene?;
        cells.entry(place).or_default().0 = record.drawn.map(|span| (path, span));
    }
    let finer = header.replacer(level);
    if let Some(finer) = finer {
        let across =
            level.cell_size.zip(finer.cell_size).map_or(1.0, |(wide, narrow)| wide / narrow);
        for (place, tile) in tiles(header, finer, done)? {
            let holder = place.map(|it| it.div_euclid((across.round() as i64).max(1)));
            cells.entry(holder).or_default().1.push(tile);
        }
    }
    let tile = |(place, (scene, children))| {
        Some((place, Tile::new(scene, children, finer.map_or(0.0, error))?))
    };
    Ok(cells.into_iter().filter_map(tile).collect())
}

/// One tile over all of a level's. Without an `error`, they show from any distance.
fn gathered(mut tiles: BTreeMap<Place, Tile>, error: Option<f64>) -> Option<Tile> {
    loop {
        let first = [0, 1, 2].map(|axis| tiles.keys().map(|place| place[axis]).min().unwrap_or(0));
        let mut groups = BTreeMap::<Place, Vec<_>>::new();
        for (place, tile) in tiles {
            groups
                .entry([0, 1, 2].map(|axis| (place[axis].abs_diff(first[axis]) / 2) as i64))
                .or_default()
                .push(tile);
        }
        let group =
            |(place, children)| Some((place, Tile::new(None, children, error.unwrap_or(0.0))?));
        tiles = groups.into_iter().filter_map(group).collect();
        if tiles.len() <= 1 {
            let mut top = tiles.into_values().next()?;
            if error.is_none() {
                let width = top.width();
                top.raise_groups(width);
            }
            return Some(top);
        }
    }
}

impl Tile {
    /// Gives at least this error to it and every tile below that only gathers others.
    fn raise_groups(&mut self, error: f64) {
        if self.content.is_none() {
            self.geometric_error = self.geometric_error.max(error);
            self.children.iter_mut().for_each(|child| child.raise_groups(error));
        }
    }
}
