//! Tables as standard point clouds, or as the features of a map.
//!
//! Each format offers its cells as a [`Sheet`], which is read twice: once to survey every column,
//! and once to fill the planes. So nothing is held for a cell but its word.

mod csv;
mod edits;
mod features;
mod geojson;
mod map;
mod map_columns;
mod names;
#[cfg_attr(not(feature = "io"), path = "without_parquet.rs")]
mod parquet;
mod points;
mod precise;
mod properties;
mod shapes;
mod survey;

pub(in crate::io) use self::csv::read_csv;
use self::features::features;
pub(in crate::io) use self::geojson::read_geojson;
use self::map_columns::MapColumns;
pub(in crate::io) use self::parquet::read_parquet;
use super::cell::Value;
use crate::io::Importer;
use crate::{Error, Geometry, Result};

/// What is held for each column while a table is read, at a guess.
const COLUMN_BYTES: usize = 512;

/// A sheet's points, or the features that its columns place on a map.
fn table(sheet: &dyn Sheet, importer: &Importer) -> Result<Geometry> {
    let is_declared = importer.map.is_some() && map_columns::is_declared(sheet)?;
    if !is_in_scene(sheet, importer, is_declared)?
        && let Some(columns) = MapColumns::find(sheet, importer.map.as_ref())?
    {
        return features(sheet, &columns, importer);
    }
    points::points(sheet, importer)
}

/// Whether its positions are in the world's own axes, whatever else it holds. A place on a map
/// `is_declared` by a column that can mean nothing else.
fn is_in_scene(sheet: &dyn Sheet, importer: &Importer, is_declared: bool) -> Result<bool> {
    let headers = sheet.names();
    let Some(map) = &importer.map else {
        return Ok(names::has_position(&headers) || edits::holds_edits(sheet, importer)?);
    };
    let is_declared = is_declared && !headers.contains(&"P_x");
    if names::has_position(&headers) && !names::could_be_on_map(&headers) && !is_declared {
        return Ok(true);
    }
    Ok(edits::holds_edits(sheet, importer)?
        && !edits::are_features(sheet, importer, map, is_declared)?)
}

/// The cells of a file.
trait Sheet {
    fn headers(&self) -> &[Header];

    fn names(&self) -> Vec<&str> {
        self.headers().iter().map(|header| &*header.name).collect()
    }

    /// The number of rows.
    fn len(&self) -> usize;

    /// Visits the cells that are not empty, each column's from the top.
    fn each_cell(&self, visit: &mut Visit) -> Result<()>;

    /// Says where in the file a row is.
    fn blame(&self, row: usize, error: Error) -> Error;

    /// The number that a person knows each row by.
    fn row_numbers(&self) -> Vec<u32> {
        (1..).take(self.len()).collect()
    }

    /// What marks decimals in its text.
    fn decimal_mark(&self) -> char {
        '.'
    }

    /// For each column, whether it is a member of one of the file's own lists or structs.
    fn members(&self) -> Vec<bool> {
        vec![false; self.headers().len()]
    }

    /// Whether it says that it holds features of a map.
    fn is_geographic(&self) -> bool {
        false
    }
}

type Visit<'a> = dyn FnMut(Cell) -> Result<()> + 'a;

struct Header {
    name: String,
    stated: Stated,
}

/// What a file says that a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stated {
    Nothing,
    Text,
    Unsigned,
    Other,
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    row: usize,
    column: usize,
    value: Value,
    /// Empty, where the file holds a number and no text.
    text: &'a str,
}
