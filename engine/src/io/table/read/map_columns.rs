//! The columns in which a plain table has its places on a map.

use glam::DVec3;

use super::features::ShapeSource;
use super::names::axis;
use super::shapes::{Shapes, hex_wkb};
use super::{Cell, Sheet, Value};
use crate::error::shortened;
use crate::io::placing::Units;
use crate::map::{FOOT, US_FOOT};
use crate::{Error, MapOrigin, Result, Warning};

/// The first of these that a table has is taken.
const HEIGHTS: [&str; 6] = ["zcoord", "elevation", "elev", "ele", "altitude", "alt"];
const SHAPES: [&str; 5] = ["wkt", "ewkt", "geom", "geometry", "shape"];
const WKT_STARTS: [&str; 6] = ["POINT", "LINESTRING", "POLYGON", "MULTI", "GEOMETRYCOLL", "SRID="];
/// Words that say nothing of what a column holds.
const FILLERS: [&str; 7] = ["deg", "dd", "degrees", "decimal", "coord", "coordinate", "point"];
/// Beside a foot, words for the US survey foot.
const SURVEY: [&str; 2] = ["us", "survey"];
/// Words for units, with the metres in each.
const UNITS: [(&str, f64); 10] = [
    ("m", 1.0),
    ("metre", 1.0),
    ("metres", 1.0),
    ("meter", 1.0),
    ("meters", 1.0),
    ("ft", FOOT),
    ("foot", FOOT),
    ("feet", FOOT),
    ("usft", US_FOOT),
    ("ftus", US_FOOT),
];

/// Two columns that make a place.
#[derive(Clone, Copy, PartialEq)]
enum Pair {
    Letters,
    Grid,
    Degrees,
}

impl Pair {
    /// For one coordinate: names that count among other words, and names that count only alone.
    fn names(self, coordinate: usize) -> [&'static [&'static str]; 2] {
        match (self, coordinate) {
            (Self::Letters, 0) => [&[], &["x", "xcoord", "coordx"]],
            (Self::Letters, _) => [&[], &["y", "ycoord", "coordy"]],
            (Self::Grid, 0) => [&["easting", "eastings"], &["east", "e"]],
            (Self::Grid, _) => [&["northing", "northings"], &["north", "n"]],
            (Self::Degrees, 0) => [&["lon", "lng", "longitude", "decimallongitude"], &["long"]],
            (Self::Degrees, _) => [&["lat", "latitude", "decimallatitude"], &[]],
        }
    }

    /// The first columns that have just the names of its coordinates.
    fn exactly(self, headers: &[&str]) -> Option<[usize; 2]> {
        Some([self.exact(0, headers)?, self.exact(1, headers)?])
    }

    fn exact(self, coordinate: usize, headers: &[&str]) -> Option<usize> {
        let is_axis = |header: &str| self == Self::Letters && axis(header) == Some(coordinate);
        let names = self.names(coordinate).concat();
        let bare = headers.iter().position(|it| is_axis(it));
        bare.or_else(|| headers.iter().position(|it| is_named(it, &names)))
    }

    /// The columns that could be a coordinate: one with just its name, or else those with it in theirs.
    fn candidates(self, coordinate: usize, headers: &[&str]) -> Vec<usize> {
        let among_words = || matching(headers, |it| has_word(it, self.names(coordinate)[0]));
        self.exact(coordinate, headers).map_or_else(among_words, |column| vec![column])
    }

    fn is_in(self, headers: &[&str]) -> bool {
        let [easts, norths] = [0, 1].map(|coordinate| self.candidates(coordinate, headers));
        !easts.is_empty() && !norths.is_empty() && easts != norths
    }
}

fn all_words(header: &str) -> impl Iterator<Item = String> {
    header.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase)
}

fn words(header: &str) -> impl Iterator<Item = String> {
    let qualifiers = if unit(header).is_some() { &SURVEY[..] } else { &[] };
    let is_filler = move |word: &str| {
        FILLERS.contains(&word) || qualifiers.contains(&word) || UNITS.iter().any(|it| it.0 == word)
    };
    all_words(header).filter(move |word| !word.is_empty() && !is_filler(word))
}

/// The metres in the unit that a name such as `Elevation (ft)` gives.
fn unit(header: &str) -> Option<f64> {
    let (_, unit) = all_words(header).find_map(|word| UNITS.into_iter().find(|it| it.0 == word))?;
    let is_us = unit == FOOT && all_words(header).any(|word| SURVEY.contains(&&*word));
    Some(if is_us { US_FOOT } else { unit })
}

fn is_named(header: &str, names: &[&str]) -> bool {
    matches!(&Vec::from_iter(words(header))[..], [only] if names.contains(&only.as_str()))
}

fn has_word(header: &str, names: &[&str]) -> bool {
    words(header).any(|word| names.contains(&word.as_str()))
}

fn matching(headers: &[impl AsRef<str>], test: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..headers.len()).filter(|&column| test(headers[column].as_ref())).collect()
}

/// Whether a column of this name may hold WKT or WKB.
pub(super) fn is_shape(header: &str) -> bool {
    has_word(header, &SHAPES) || has_word(header, &["wkb"])
}

/// Whether a line of names could head a table of places on a map.
pub(super) fn is_map_header(names: &[&str]) -> bool {
    [Pair::Letters, Pair::Grid, Pair::Degrees].iter().any(|pair| pair.is_in(names))
        || names.iter().any(|name| is_shape(name))
}

/// Whether the columns that would be taken for its places can mean nothing else, as `x` or `N` can.
pub(super) fn is_declared(sheet: &dyn Sheet) -> Result<bool> {
    let headers = sheet.names();
    let is_spelt_out = |pair: Pair| {
        pair.exactly(&headers).is_some_and(|[_, north]| is_named(headers[north], pair.names(1)[0]))
    };
    let has_letters = Pair::Letters.exactly(&headers).is_some();
    Ok(!has_letters && (is_spelt_out(Pair::Grid) || is_spelt_out(Pair::Degrees))
        || wkt_column(sheet, &headers)?.is_some())
}

pub(super) struct MapColumns<'a> {
    sheet: &'a dyn Sheet,
    map: Option<&'a MapOrigin>,
    /// Without a pair, the one column holds WKT.
    pair: Option<Pair>,
    /// East, north, and perhaps height.
    columns: Vec<usize>,
}

impl<'a> MapColumns<'a> {
    /// Shapes come first, then `X` and `Y`, then other exact names, and then names among other words.
    /// Between degrees and a grid, those that suit the origin are taken.
    pub fn find(sheet: &'a dyn Sheet, map: Option<&'a MapOrigin>) -> Result<Option<Self>> {
        let headers = sheet.names();
        if let Some(column) = wkt_column(sheet, &headers)? {
            return Ok(Some(Self { sheet, map, pair: None, columns: vec![column] }));
        }
        let order = match map.is_some_and(MapOrigin::seems_in_degrees) {
            true => [Pair::Letters, Pair::Degrees, Pair::Grid],
            false => [Pair::Letters, Pair::Grid, Pair::Degrees],
        };
        let exact = order.into_iter().find(|pair| pair.exactly(&headers).is_some());
        let Some(pair) = exact.or_else(|| order.into_iter().find(|pair| pair.is_in(&headers)))
        else {
            return Ok(None);
        };
        let mut columns = Vec::new();
        for candidates in [pair.candidates(0, &headers), pair.candidates(1, &headers)] {
            if let [first, second, ..] = candidates[..] {
                let [first, second] = [first, second].map(|column| shortened(headers[column]));
                return Err(Error::invalid(format!(
                    "columns {first:?} and {second:?} are the same one of the map coordinates; rename one"
                )));
            }
            columns.extend(candidates);
        }
        let z = headers.iter().position(|it| axis(it) == Some(2) || is_named(it, &["z"]));
        let named = |name: &&str| headers.iter().position(|it| is_named(it, &[name]));
        columns.extend(z.or_else(|| HEIGHTS.iter().find_map(named)));
        Ok(Some(Self { sheet, map, pair: Some(pair), columns }))
    }

    fn unit(&self, axis: usize) -> Option<f64> {
        unit(&self.sheet.headers()[*self.columns.get(axis)?].name)
    }

    /// Refuses a column whose name gives another unit than the grid's, which the origin is in too.
    fn check_unit(&self, axis: usize) -> Result<()> {
        let system = self.map.and_then(MapOrigin::system);
        let of_grid = system.map_or(1.0, |crs| crs.unit());
        // Few names say which foot they mean.
        let Some(unit) = self.unit(axis).filter(|unit| (unit / of_grid - 1.0).abs() > 1e-5) else {
            return Ok(());
        };
        let (header, unit) =
            (self.header(self.columns[axis]), if unit < 1.0 { "feet" } else { "metres" });
        Err(Error::invalid(match system {
            Some(crs) => format!(
                "column {header:?} is in {unit}, but {crs} is not; change --map-crs, or convert the file"
            ),
            None => format!(
                "column {header:?} is in {unit}; name its grid with --map-crs, as in EPSG:2263 or \
                 LOCAL_CS[\"site\",UNIT[\"foot\",0.3048]]"
            ),
        }))
    }

    fn header(&self, column: usize) -> String {
        shortened(&self.sheet.headers()[column].name)
    }

    fn read_wkt(&self, shapes: &mut Shapes) -> Result<Units> {
        let mut stated = None;
        self.sheet.each_cell(&mut |Cell { row, column, value, text }| {
            if column != self.columns[0] || value == Value::Missing {
                return Ok(());
            }
            let blame = |error| self.sheet.blame(row, error);
            match (shapes.text(row, text.trim()).map_err(blame)?, &stated) {
                (Some(own), Some(first)) if own != *first => Err(blame(Error::invalid(format!(
                    "it is in {own}, but a row above is in {first}"
                )))),
                (own, _) => {
                    stated = own.or(stated.take());
                    Ok(())
                }
            }
        })?;
        Ok(stated.map_or(Units::Unstated, Units::from))
    }

    /// A row with neither east nor north has no place, as a feature without a geometry is written.
    fn read_points(&self, shapes: &mut Shapes) -> Result<()> {
        let refusal = |row, column, text: &str| {
            let (header, decimal) = (self.header(column), self.sheet.decimal_mark());
            let text = shortened(text);
            let message =
                format!("column {header:?} needs a number such as 1234{decimal}5, not {text:?}");
            self.sheet.blame(row, Error::invalid(message))
        };
        shapes.admit_more(self.sheet.len())?;
        let mut positions = vec![DVec3::NAN; self.sheet.len()];
        self.sheet.each_cell(&mut |Cell { row, column, value, text }| {
            let Some(axis) = self.columns.iter().position(|&it| it == column) else {
                return Ok(());
            };
            positions[row][axis] = match value {
                Value::Missing => f64::NAN,
                Value::Flag(_) => return Err(refusal(row, column, text)),
                _ => value.number().ok_or_else(|| refusal(row, column, text))?,
            };
            Ok(())
        })?;
        let mut without_height = Vec::new();
        for (row, position) in positions.into_iter().enumerate() {
            match (0..self.columns.len()).find(|&axis| position[axis].is_nan()) {
                _ if position.truncate().is_nan_mask().all() => continue,
                Some(2) => without_height.push(row),
                Some(axis) => return Err(refusal(row, self.columns[axis], "")),
                None => {}
            }
            shapes.point(row, position)?;
        }
        shapes.warnings.extend(without_height.split_first().map(|(&first, rest)| {
            let more =
                if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            let header = self.header(self.columns[2]);
            let message =
                format!("column {header:?} is empty in this row{more}, so the height is 0");
            let message = self.sheet.blame(first, Error::invalid(message)).to_string();
            Warning::new("missing-height", message, "fill it in, or set the heights in the graph")
        }));
        Ok(())
    }
}

impl ShapeSource for MapColumns<'_> {
    fn name(&self) -> String {
        match self.columns[..] {
            [east, north, ..] => {
                format!("columns {:?} and {:?}", self.header(east), self.header(north))
            }
            _ => format!("column {:?}", self.header(self.columns[0])),
        }
    }

    fn columns(&self) -> Vec<usize> {
        self.columns.clone()
    }

    fn height_unit(&self) -> Option<f64> {
        self.unit(2)
    }

    fn read(&self, shapes: &mut Shapes) -> Result<Units> {
        let units = match self.pair {
            None => return self.read_wkt(shapes),
            Some(Pair::Degrees) => Units::Degrees,
            Some(Pair::Letters) if self.unit(0).is_none() => Units::Unstated,
            Some(_) => Units::Grid,
        };
        self.read_points(shapes)?;
        (0..2).try_for_each(|axis| self.check_unit(axis)).map(|()| units)
    }
}

/// The first column whose name and first cell are those of WKT or of WKB in hex. With no rows, the name decides.
fn wkt_column(sheet: &dyn Sheet, headers: &[&str]) -> Result<Option<usize>> {
    let named = matching(headers, is_shape);
    let mut is_wkt = vec![None; headers.len()];
    if !named.is_empty() {
        sheet.each_cell(&mut |Cell { column, value, text, .. }| {
            if is_wkt[column].is_none() && value != Value::Missing {
                let upper = text.trim().to_ascii_uppercase();
                let has_coordinates = upper.contains('(') || upper.ends_with("EMPTY");
                let is_text = has_coordinates && WKT_STARTS.iter().any(|it| upper.starts_with(it));
                is_wkt[column] = Some(is_text || hex_wkb(text.trim()).is_some());
            }
            Ok(())
        })?;
    }
    Ok(named.into_iter().find(|&column| is_wkt[column].unwrap_or(sheet.len() == 0)))
}
