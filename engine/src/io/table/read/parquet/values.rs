//! The values of one stored column, with the row and the place in it of each.

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result as Parsed;
use parquet::file::reader::FileReader;
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::pages::{Pages, VALUE_BYTES};
use super::{MOST_MEMBERS, Parquet, Stated, Value, fault};
use crate::error::shortened;
use crate::{Error, Result};

/// Rows decoded at a time.
const BATCH: usize = 4096;

/// Takes a value's row, its place in the lists around it, the value and its text.
type VisitValue<'a> = dyn FnMut(usize, &[usize], Value, &str) -> Result<()> + 'a;
/// The same, for a value as it is stored.
type VisitField<'a> = dyn FnMut(usize, &[usize], Field) -> Result<()> + 'a;

impl Parquet<'_> {
    pub(super) fn descriptor(&self, leaf: usize) -> ColumnDescPtr {
        self.reader.metadata().file_metadata().schema_descr().column(leaf)
    }

    pub(super) fn stated(&self, leaf: usize) -> Stated {
        use ConvertedType::{UINT_8, UINT_16, UINT_32, UINT_64};
        let column = self.descriptor(leaf);
        match column.converted_type() {
            _ if is_string(&column) => Stated::Text,
            UINT_8 | UINT_16 | UINT_32 | UINT_64 => Stated::Unsigned,
            _ => Stated::Other,
        }
    }

    /// Visits those that are not null.
    pub(super) fn each_value(&self, leaf: usize, visit: &mut VisitValue) -> Result<()> {
        let mut text_bytes = 0.0;
        self.each_field(leaf, MOST_MEMBERS, &mut |row, place, field| {
            let (value, text) = cell(field);
            // A dictionary can repeat a long text in any number of rows.
            if text.len() > VALUE_BYTES {
                text_bytes += text.len() as f64;
                self.importer.exec().admit_result(text_bytes)?;
            }
            visit(row, place, value, &text)
        })
    }

    /// The same as they are stored. A list of over `most` is refused.
    pub(super) fn each_field(
        &self,
        leaf: usize,
        most: usize,
        visit: &mut VisitField,
    ) -> Result<()> {
        let (column, mut first_row) = (self.descriptor(leaf), 0);
        for group in self.reader.metadata().row_groups().iter().filter(|it| it.num_rows() > 0) {
            let (chunk, rows) = (group.column(leaf), group.num_rows() as usize);
            if column.max_rep_level() > 0 {
                self.importer.admit_bytes(chunk.num_values() as f64 * VALUE_BYTES as f64)?;
            }
            let pages = Pages::new(&self.file, chunk, rows, self.importer).map_err(fault)?;
            let it = Chunk { column: &column, first_row, rows, most, visit };
            match get_column_reader(column.clone(), Box::new(pages)) {
                ColumnReader::BoolColumnReader(all) => it.read(all, |&it| Ok(Field::Bool(it))),
                ColumnReader::Int32ColumnReader(all) => {
                    it.read(all, |&it| Ok(Field::convert_int32(&column, it)))
                }
                ColumnReader::Int64ColumnReader(all) => {
                    it.read(all, |&it| Ok(Field::convert_int64(&column, it)))
                }
                ColumnReader::Int96ColumnReader(all) => {
                    it.read(all, |&it| Ok(Field::convert_int96(&column, it)))
                }
                ColumnReader::FloatColumnReader(all) => it.read(all, |&it| Ok(Field::Float(it))),
                ColumnReader::DoubleColumnReader(all) => it.read(all, |&it| Ok(Field::Double(it))),
                ColumnReader::ByteArrayColumnReader(all) => it.read(all, |it| bytes(&column, it)),
                ColumnReader::FixedLenByteArrayColumnReader(all) => {
                    it.read(all, |it| bytes(&column, it))
                }
            }?;
            first_row += rows;
        }
        Ok(())
    }
}

pub(super) fn is_string(column: &ColumnDescriptor) -> bool {
    use ConvertedType::{ENUM, JSON, UTF8};
    column.physical_type() == Physical::BYTE_ARRAY
        && matches!(column.converted_type(), UTF8 | ENUM | JSON)
}

pub(super) fn is_geometry(column: &ColumnDescriptor) -> bool {
    matches!(
        column.logical_type_ref(),
        Some(LogicalType::Geometry { .. } | LogicalType::Geography { .. })
    )
}

fn bytes(column: &ColumnDescPtr, bytes: &ByteArray) -> Parsed<Field> {
    match is_string(column) {
        true => Ok(Field::Str(bytes.as_utf8()?.to_owned())),
        false => Field::convert_byte_array(column, bytes.clone()),
    }
}

/// One column's part of a group of rows.
struct Chunk<'a, 'v> {
    column: &'a ColumnDescriptor,
    first_row: usize,
    rows: usize,
    most: usize,
    visit: &'a mut VisitField<'v>,
}

impl Chunk<'_, '_> {
    fn read<T: DataType>(
        self,
        mut reader: ColumnReaderImpl<T>,
        field: impl Fn(&T::T) -> Parsed<Field>,
    ) -> Result<()> {
        let damaged =
            || Error::invalid("the Parquet file is damaged: a column does not fill its rows");
        let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (mut place, mut rows) = (vec![0; self.column.max_rep_level() as usize], 0);
        while rows < self.rows {
            definitions.clear();
            repetitions.clear();
            values.clear();
            let wanted = BATCH.min(self.rows - rows);
            let read = reader.read_records(
                wanted,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            );
            let (_, _, levels) = read.map_err(fault)?;
            if levels == 0 {
                return Err(damaged());
            }
            let mut values = values.iter();
            for level in 0..levels {
                // Level 0 starts a row, and level n the next element of the nth list inward.
                let depth = repetitions.get(level).map_or(0, |&it| it as usize);
                if depth == 0 {
                    rows += 1;
                } else {
                    *place.get_mut(depth - 1).ok_or_else(damaged)? += 1;
                }
                // A masked `memset` of nothing, at the address of an empty `Vec`, traps and is slow.
                if depth < place.len() {
                    place[depth..].fill(0);
                }
                if !(1..=self.rows).contains(&rows) {
                    return Err(damaged());
                }
                if depth > 0 && place[depth - 1] >= self.most {
                    let name = shortened(&self.column.path().parts()[0]);
                    let message =
                        format!("column {name:?} has a list of over {} values", self.most);
                    return Err(Error::invalid(message));
                }
                if definitions.get(level).is_none_or(|&it| it == self.column.max_def_level()) {
                    let field = field(values.next().ok_or_else(damaged)?).map_err(fault)?;
                    (self.visit)(self.first_row + rows - 1, &place, field)?;
                }
            }
        }
        Ok(())
    }
}

/// Text is read as a number too, for the attributes that must be one.
fn cell(field: Field) -> (Value, String) {
    let value = match field {
        Field::Bool(it) => Value::Flag(it),
        Field::Byte(it) => Value::whole(it),
        Field::Short(it) => Value::whole(it),
        Field::Int(it) => Value::whole(it),
        Field::Long(it) => Value::whole(it),
        Field::UByte(it) => Value::whole(it),
        Field::UShort(it) => Value::whole(it),
        Field::UInt(it) => Value::whole(it),
        Field::ULong(it) => Value::whole(it),
        Field::Float16(it) => Value::Float(it.into()),
        Field::Float(it) => Value::Float(it.into()),
        Field::Double(it) => Value::Float(it),
        Field::Decimal(_) => Value::Float(field.to_string().parse().unwrap_or(f64::NAN)),
        Field::Str(text) => return (Value::of(text.trim(), '.'), text),
        _ => return (Value::Text, field.to_string()),
    };
    (value, String::new())
}
