//! The columns in which a plain table has its places on a map.

use glam::DVec3;

use super::features::ShapeSource;
use super::names::axis;
use super::shapes::Shapes;
use super::{Cell, Sheet, Value};
use crate::error::shortened;
use crate::io::placing::Units;
use crate::{Error, MapOrigin, Result};

const HEIGHTS: [&str; 5] = ["elevation", "elev", "ele", "altitude", "alt"];
const SHAPES: [&str; 5] = ["wkt", "ewkt", "geom", "geometry", "shape"];
const WKT_STARTS: [&str; 6] = ["POINT", "LINESTRING", "POLYGON", "MULTI", "GEOMETRYCOLL", "SRID="];
/// Words that say nothing of what a column holds.
const FILLERS: [&str; 12] = [
    "m",
    "ft",
    "deg",
    "dd",
    "degrees",
    "decimal",
    "metres",
    "meters",
    "feet",
    "coord",
    "coordinate",
    "point",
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

    /// The columns that could be a coordinate: those with just its name, or else those with it in theirs.
    fn candidates(self, coordinate: usize, headers: &[impl AsRef<str>]) -> Vec<usize> {
        let [anywhere, alone] = self.names(coordinate);
        let is_axis = |header: &str| self == Self::Letters && axis(header) == Some(coordinate);
        let exact =
            matching(headers, |it| is_axis(it) || is_named(it, anywhere) || is_named(it, alone));
        if exact.is_empty() { matching(headers, |it| has_word(it, anywhere)) } else { exact }
    }

    fn is_in(self, headers: &[impl AsRef<str>]) -> bool {
        let [easts, norths] = [0, 1].map(|coordinate| self.candidates(coordinate, headers));
        !easts.is_empty() && !norths.is_empty() && easts != norths
    }
}

fn words(header: &str) -> impl Iterator<Item = String> {
    let words = header.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && !FILLERS.contains(&word.as_str()))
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

pub(super) struct MapColumns<'a> {
    sheet: &'a dyn Sheet,
    /// Without a pair, the one column holds WKT.
    pair: Option<Pair>,
    /// East, north, and perhaps height.
    columns: Vec<usize>,
}

impl<'a> MapColumns<'a> {
    /// Where a table has its places twice, those that suit the origin are taken.
    pub fn find(sheet: &'a dyn Sheet, map: Option<&MapOrigin>) -> Result<Option<Self>> {
        let headers = sheet.names();
        if let Some(column) = wkt_column(sheet, &headers)? {
            return Ok(Some(Self { sheet, pair: None, columns: vec![column] }));
        }
        let order = match map.is_some_and(MapOrigin::seems_in_degrees) {
            true => [Pair::Degrees, Pair::Letters, Pair::Grid],
            false => [Pair::Grid, Pair::Letters, Pair::Degrees],
        };
        let Some(pair) = order.into_iter().find(|pair| pair.is_in(&headers)) else {
            return Ok(None);
        };
        let mut heights =
            matching(&headers, |it| axis(it) == Some(2) || is_named(it, &["z", "zcoord"]));
        if heights.is_empty() {
            heights = matching(&headers, |it| is_named(it, &HEIGHTS));
        }
        let mut columns = Vec::new();
        for candidates in [pair.candidates(0, &headers), pair.candidates(1, &headers), heights] {
            if let [first, second, ..] = candidates[..] {
                let [first, second] = [first, second].map(|column| shortened(headers[column]));
                return Err(Error::invalid(format!(
                    "columns {first:?} and {second:?} are the same one of the map coordinates; rename one"
                )));
            }
            columns.extend(candidates);
        }
        Ok(Some(Self { sheet, pair: Some(pair), columns }))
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
            match (shapes.wkt(row, text.trim()).map_err(blame)?, &stated) {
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
        for (row, position) in positions.into_iter().enumerate() {
            let gap = (0..self.columns.len()).find(|&axis| position[axis].is_nan());
            match gap {
                Some(axis) if !position.truncate().is_nan_mask().all() => {
                    return Err(refusal(row, self.columns[axis], ""));
                }
                _ => shapes.point(row, position)?,
            }
        }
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

    fn read(&self, shapes: &mut Shapes) -> Result<Units> {
        let units = match self.pair {
            None => return self.read_wkt(shapes),
            Some(Pair::Letters) => Units::Unstated,
            Some(Pair::Grid) => Units::Grid,
            Some(Pair::Degrees) => Units::Degrees,
        };
        self.read_points(shapes).map(|()| units)
    }
}

/// The first column whose name and first cell are those of WKT. With no rows, the name decides.
fn wkt_column(sheet: &dyn Sheet, headers: &[&str]) -> Result<Option<usize>> {
    let named = matching(headers, is_shape);
    let mut is_wkt = vec![None; headers.len()];
    if !named.is_empty() {
        sheet.each_cell(&mut |Cell { column, value, text, .. }| {
            if is_wkt[column].is_none() && value != Value::Missing {
                let upper = text.trim().to_ascii_uppercase();
                let has_coordinates = upper.contains('(') || upper.ends_with("EMPTY");
                is_wkt[column] =
                    Some(has_coordinates && WKT_STARTS.iter().any(|it| upper.starts_with(it)));
            }
            Ok(())
        })?;
    }
    Ok(named.into_iter().find(|&column| is_wkt[column].unwrap_or(sheet.len() == 0)))
}
