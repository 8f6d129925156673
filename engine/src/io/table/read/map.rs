//! Telling map coordinates, whose y points north, from positions in a scene, whose y points up.

use glam::DVec3;
use pcg_kernels::spatial::Aabb;

use super::names::{axis, is_exported};
use crate::error::shortened;
use crate::io::placing::{FAR, origin_flag};
use crate::{Error, Result, Warning};

pub(super) const GEOPARQUET: &str = "its GeoParquet geometry";

const EASTS: [&str; 8] =
    ["lon", "lng", "long", "longitude", "decimallongitude", "easting", "east", "e"];
const NORTHS: [&str; 6] = ["lat", "latitude", "decimallatitude", "northing", "north", "n"];
const SHAPES: [&str; 6] = ["wkt", "wkb", "geom", "geometry", "geojson", "ewkt"];

/// In metres or feet: no ground is this far above or below the sea.
const MOST_HEIGHT: f64 = 30_000.0;

/// The columns that hold a place on a map, going by their names.
pub(super) fn named_columns(headers: &[impl AsRef<str>]) -> Option<String> {
    let find = |names: &[&str]| {
        let is_it = |header: &&str| {
            let mut words = header.split(|letter: char| !letter.is_alphabetic());
            words.any(|word| {
                names.iter().any(|name| {
                    name.eq_ignore_ascii_case(if name.len() == 1 { header } else { word })
                })
            })
        };
        headers.iter().map(AsRef::as_ref).find(is_it).map(shortened)
    };
    match (find(&EASTS).zip(find(&NORTHS)), find(&SHAPES)) {
        (Some((east, north)), _) => Some(format!("columns {east:?} and {north:?}")),
        (None, shape) => shape.map(|shape| format!("column {shape:?}")),
    }
}

/// The columns that a table without x and z has for its places, if it seems to be from a map.
pub(super) fn in_place_of_position(headers: &[impl AsRef<str>]) -> Option<String> {
    let has = |wanted: usize, letter: &str| {
        headers.iter().map(AsRef::as_ref).any(|header| {
            let header = header.to_ascii_lowercase();
            let stem = header.replace("coord", "");
            axis(&header) == Some(wanted) || stem.split(['_', '.', ' ']).any(|word| word == letter)
        })
    };
    named_columns(headers).or_else(|| {
        (has(0, "x") && has(1, "y") && !has(2, "z")).then(|| "x and y without z".to_owned())
    })
}

/// `ranges` are those of x, y and z.
pub(super) fn warning(
    headers: &[&str],
    ranges: [Option<[f64; 2]>; 3],
    is_geographic: bool,
) -> Option<Warning> {
    let [Some(x), y, Some(z)] = ranges.map(|range| range.map(Span)) else { return None };
    let mut on_map = None;
    let message = match y {
        _ if is_exported(headers) => return None,
        Some(y) if y.is_northing(x, z) => {
            on_map = Some(x.by(y));
            format!("a y of {} is read as a height, but x and y look like map coordinates", y.0[1])
        }
        Some(y) if y.is_latitude(x, z) => {
            on_map = Some(x.by(y));
            "y is read as a height, but x and y look like map coordinates in degrees".to_owned()
        }
        _ if let Some(warning) = far_warning(headers, ranges) => return Some(warning),
        _ if is_geographic => format!("the map coordinates in {GEOPARQUET} are not read"),
        Some(y) if y.len() >= z.len() => format!(
            "y is read as a height, and the map coordinates in {} are not read",
            named_columns(headers)?
        ),
        _ => return None,
    };
    let fix = match y {
        Some(_) => format!("pass {} to read them", origin_flag(on_map)),
        None => format!("rename x or z, and pass {} to read them", origin_flag(None)),
    };
    Some(Warning::new("map-coordinates", message, fix))
}

/// For a table in the world's own axes that lies as far out as a map's.
pub(super) fn far_warning(headers: &[&str], ranges: [Option<[f64; 2]>; 3]) -> Option<Warning> {
    let [Some(x), _, Some(z)] = ranges.map(|range| range.map(Span)) else { return None };
    (!is_exported(headers) && x.nearest() >= FAR && z.nearest() >= FAR).then(|| {
        let message = format!(
            "x and z look like map coordinates, and positions as far out as {} lose their fine detail",
            x.farthest().max(z.farthest())
        );
        let fix = "save east as x, north as y and height as z, and pass --map-origin EASTING,NORTHING";
        Warning::new("map-coordinates", message, fix).about_rounding(true)
    })
}

/// Refuses a table of edits that is meant to lie on the map, as none does.
pub(super) fn check_edits(headers: &[&str], ranges: [Option<[f64; 2]>; 3]) -> Result<()> {
    let is_northing = ranges[1].is_some_and(|y| Span(y).farthest() > MOST_HEIGHT);
    match is_northing || (ranges[0].is_none() && named_columns(headers).is_some()) {
        true => Err(Error::invalid(
            "a table of edits takes no map coordinates; give x, y and z in the world's own axes",
        )),
        false => Ok(()),
    }
}

/// The least and the greatest of a coordinate.
#[derive(Clone, Copy)]
struct Span([f64; 2]);

impl Span {
    /// The box that it spans as eastings, with these northings.
    fn by(self, north: Self) -> Aabb {
        let [min, max] = [0, 1].map(|end| DVec3::new(self.0[end], north.0[end], 0.0));
        Aabb { min, max }
    }

    fn len(self) -> f64 {
        self.0[1] - self.0[0]
    }

    /// The least distance from 0.
    fn nearest(self) -> f64 {
        0_f64.clamp(self.0[0], self.0[1]).abs()
    }

    fn farthest(self) -> f64 {
        self.0[0].abs().max(self.0[1].abs())
    }

    /// Whether a y is too great for a height, beside an x that is great too and a z that is not.
    fn is_northing(self, x: Self, z: Self) -> bool {
        let is_far = self.nearest() >= MOST_HEIGHT / 3.0 || self.farthest() >= FAR;
        is_far && x.farthest() >= 1000.0 && z.farthest() <= MOST_HEIGHT.min(self.farthest() / 3.0)
    }

    /// Whether an x and a y keep to a small part of the globe, while z varies as heights in metres do.
    fn is_latitude(self, x: Self, z: Self) -> bool {
        let spread = x.len().max(self.len());
        (x.farthest() <= 180.0 && self.farthest() <= 90.0 && self.nearest() > 1.0)
            && (x.len() > 0.0 && self.len() > 0.0 && spread < 0.5)
            && z.len() > 100.0 * spread
    }
}
