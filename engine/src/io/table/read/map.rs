//! Telling map coordinates, whose y points north, from positions in a scene, whose y points up.

use super::names::{axis, is_exported};
use crate::Warning;
use crate::error::shortened;

pub(super) const GEOPARQUET: &str = "its GeoParquet geometry";

const FIX: &str = "project them to metres, subtract an origin near the site, and save east as x, \
                   height as y and south as z";

const EASTS: [&str; 8] =
    ["lon", "lng", "long", "longitude", "decimallongitude", "easting", "east", "e"];
const NORTHS: [&str; 6] = ["lat", "latitude", "decimallatitude", "northing", "north", "n"];
const SHAPES: [&str; 6] = ["wkt", "wkb", "geom", "geometry", "geojson", "ewkt"];

/// In metres or feet: no ground is this far above or below the sea.
const MOST_HEIGHT: f64 = 30_000.0;
/// Where projections put the ground that they are for, and f32 no longer holds millimetres.
const FAR: f64 = 100_000.0;

pub(super) fn refusal(what: &str) -> String {
    format!("map coordinates, as in {what}, are not read; {FIX}")
}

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
    let message = match y {
        _ if is_exported(headers) => return None,
        Some(y) if y.is_northing(x, z) => {
            format!("a y of {} is read as a height, but x and y look like map coordinates", y.0[1])
        }
        Some(y) if y.is_latitude(x, z) => {
            "y is read as a height, but x and y look like map coordinates in degrees".to_owned()
        }
        _ if x.nearest() >= FAR && z.nearest() >= FAR => {
            let message = format!(
                "x and z look like map coordinates, and positions as far out as {} lose their fine detail",
                x.farthest().max(z.farthest())
            );
            return Some(Warning::new("map-coordinates", message, FIX).about_rounding(true));
        }
        _ if is_geographic => format!("the map coordinates in {GEOPARQUET} are not read"),
        Some(y) if y.len() >= z.len() => format!(
            "y is read as a height, and the map coordinates in {} are not read",
            named_columns(headers)?
        ),
        _ => return None,
    };
    Some(Warning::new("map-coordinates", message, FIX))
}

/// The least and the greatest of a coordinate.
#[derive(Clone, Copy)]
struct Span([f64; 2]);

impl Span {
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
