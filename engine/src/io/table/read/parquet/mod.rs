//! Points from Parquet. A struct or a list becomes a column for each of its members.

mod geo;
mod leaves;
mod pages;
mod values;

use std::path::Path;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type as Schema;
use rustc_hash::FxHashMap;

use self::geo::GeoParquet;
use self::leaves::{Leaf, Place};
use super::features::features;
use super::{COLUMN_BYTES, Cell, Header, Sheet, Stated, Value, Visit, is_in_scene, table};
use crate::file::{OpenFile, cannot_read};
use crate::io::Importer;
use crate::panics::silenced;
use crate::{Error, Geometry, Result};

/// The most members of a list, each of which costs a column.
const MOST_MEMBERS: usize = 1024;

pub(in crate::io) fn read_parquet(path: &Path, importer: &Importer) -> Result<Geometry> {
    // The reader panics on the few column types that it does not know, and on some damage.
    silenced(|| Parquet::open(path, importer)?.geometry()).unwrap_or_else(|_| {
        Err(Error::invalid("the Parquet file is damaged, or has a column of an unknown type"))
    })
}

struct Parquet<'a> {
    importer: &'a Importer,
    file: OpenFile,
    reader: SerializedFileReader<OpenFile>,
    len: usize,
    leaves: Vec<Leaf>,
    headers: Vec<Header>,
    /// For each leaf, the column that takes its values at each place in its lists.
    columns: Vec<FxHashMap<Place, usize>>,
    /// The fields that are maps, each with the column that takes it as text.
    maps: Vec<(usize, usize)>,
}

impl<'a> Parquet<'a> {
    fn open(path: &Path, importer: &'a Importer) -> Result<Self> {
        let file = importer.source.open(path)?;
        let reader = SerializedFileReader::new(file.at(0).map_err(cannot_read)?).map_err(fault)?;
        let metadata = reader.metadata();
        let leaves = leaves::all(metadata.file_metadata().schema());
        let rows =
            metadata.row_groups().iter().map(|group| group.num_rows().cast_unsigned() as f64);
        let len = importer.admit(rows.sum(), leaves.len() * size_of::<u32>(), "rows")?;
        let columns = leaves.iter().map(|_| FxHashMap::default()).collect();
        let (headers, maps) = (Vec::new(), Vec::new());
        Ok(Self { importer, file, reader, len, leaves, headers, columns, maps })
    }

    fn geometry(mut self) -> Result<Geometry> {
        if let Some(geometries) = self.geometries() {
            self.find_columns(&geometries.fields)?;
            if !is_in_scene(&self, self.importer, true)? {
                return features(&self, &GeoParquet(&self, &geometries), self.importer);
            }
        }
        self.find_columns(&[])?;
        table(&self, self.importer)
    }

    /// Plain fields come first, and then the members of others in the order that rows show them.
    fn find_columns(&mut self, left_out: &[String]) -> Result<()> {
        (self.headers, self.maps) = Default::default();
        self.columns.iter_mut().for_each(FxHashMap::clear);
        let mut found = Vec::new();
        for (number, leaf) in self.leaves.iter().enumerate() {
            if leaf.is_row_label() || left_out.contains(&self.descriptor(number).path().parts()[0])
            {
                continue;
            }
            let mut first_rows = FxHashMap::default();
            if leaf.is_plain() {
                first_rows.insert(Place::new(), None);
            } else {
                self.each_value(number, &mut |row, place, _, _| {
                    let place = if leaf.is_in_map { &[][..] } else { place };
                    if !first_rows.contains_key(place) {
                        first_rows.insert(Place::from_slice(place), Some(row));
                        let columns = (found.len() + first_rows.len()) as f64;
                        let each = COLUMN_BYTES + self.len * size_of::<u32>();
                        self.importer.admit_bytes(columns * each as f64)?;
                    }
                    Ok(())
                })?;
            }
            let width = first_rows.len();
            found.extend(first_rows.into_iter().map(|(place, row)| {
                (row, leaf.order(&place), number, leaf.name(&place, width), place)
            }));
        }
        found.sort_unstable();
        for (_, _, number, name, place) in found {
            let (leaf, column) = (&self.leaves[number], self.headers.len());
            if !leaf.is_in_map {
                self.columns[number].insert(place, column);
                self.headers.push(Header { name, stated: self.stated(number) });
            } else if self.maps.iter().all(|&(field, _)| field != leaf.field) {
                self.maps.push((leaf.field, column));
                self.headers.push(Header { name, stated: Stated::Text });
            }
        }
        Ok(())
    }

    /// Visits one field's maps, as text.
    fn each_map(&self, field: usize, column: usize, visit: &mut Visit) -> Result<()> {
        let schema = self.reader.metadata().file_metadata().schema();
        let only = vec![schema.get_fields()[field].clone()];
        let only = Schema::group_type_builder(schema.name()).with_fields(only).build();
        let rows = self.reader.get_row_iter(Some(only.map_err(fault)?)).map_err(fault)?;
        for (row, fields) in rows.take(self.len).enumerate() {
            for (_, map) in
                fields.map_err(fault)?.get_column_iter().filter(|it| it.1 != &Field::Null)
            {
                visit(Cell { row, column, value: Value::Text, text: &map.to_string() })?;
            }
        }
        Ok(())
    }
}

impl Sheet for Parquet<'_> {
    fn headers(&self) -> &[Header] {
        &self.headers
    }

    fn len(&self) -> usize {
        self.len
    }

    fn each_cell(&self, visit: &mut Visit) -> Result<()> {
        for (leaf, columns) in self.columns.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let only = columns.get(&[][..]);
            self.each_value(leaf, &mut |row, place, value, text| {
                let column = only.or_else(|| columns.get(place));
                column.map_or(Ok(()), |&column| visit(Cell { row, column, value, text }))
            })?;
        }
        self.maps.iter().try_for_each(|&(field, column)| self.each_map(field, column, visit))
    }

    fn blame(&self, row: usize, error: Error) -> Error {
        error.within(format_args!("row {}", row + 1))
    }

    fn members(&self) -> Vec<bool> {
        let mut members = vec![false; self.headers.len()];
        for (leaf, columns) in self.leaves.iter().zip(&self.columns) {
            columns.values().for_each(|&column| members[column] = !leaf.is_plain());
        }
        members
    }

    fn is_geographic(&self) -> bool {
        let metadata = self.reader.metadata().file_metadata();
        self.metadata("geo").is_some()
            || metadata.schema_descr().columns().iter().any(|it| values::is_geometry(it))
    }
}

fn fault(cause: ParquetError) -> Error {
    match &cause {
        ParquetError::External(inner) if let Some(ours) = inner.downcast_ref::<Error>() => {
            ours.clone()
        }
        _ => Error::invalid(format!("cannot read it as Parquet: {cause}")),
    }
}
