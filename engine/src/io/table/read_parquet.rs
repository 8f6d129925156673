//! Points from Parquet. A struct or a list becomes a column for each of its members.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use indexmap::IndexMap;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use pcg_kernels::Exec;
use pcg_kernels::geometry::Type;

use super::points::{Cells, axis, points};
use crate::file::open_regular;
use crate::{Error, Geometry, Result};

/// The most members of a list, each of which costs a column.
const MOST_MEMBERS: usize = 1024;

/// What has been read of one column. Rows that have no value are left out.
type Values = Vec<(usize, Scalar)>;

enum Scalar {
    Flag(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(Box<str>),
}

pub(in crate::io) fn read_parquet(path: &Path, _: &crate::io::Importer) -> Result<Geometry> {
    // The row reader panics on the few column types that it does not know, and on some damage.
    let read = catch_unwind(AssertUnwindSafe(|| read(path)));
    read.unwrap_or_else(|_| {
        Err(Error::invalid("the Parquet file is damaged, or has a column of an unknown type"))
    })
}

fn read(path: &Path) -> Result<Geometry> {
    let damaged =
        |cause: ParquetError| Error::invalid(format!("cannot read it as Parquet: {cause}"));
    let file = SerializedFileReader::new(open_regular(path)?).map_err(damaged)?;
    let metadata = file.metadata().file_metadata();
    Exec::inline().admit(metadata.num_rows() as f64, 0, "rows")?;
    let flat = metadata.schema().get_fields().iter().filter(|field| field.is_primitive());
    let mut columns: IndexMap<String, Values> = flat.map(|it| (it.name().into(), vec![])).collect();
    let mut len = 0;
    for row in file.get_row_iter(None).map_err(damaged)? {
        for (name, field) in row.map_err(damaged)?.get_column_iter() {
            collect(&mut columns, name, field, len)?;
        }
        len += 1;
    }
    // pandas saves its row labels as a column.
    let columns = columns.into_iter().filter(|(name, _)| !name.starts_with("__index_level_"));
    let columns = columns.map(|(name, values)| {
        let cells = cells(values, len, axis(&name).is_some());
        (name, cells)
    });
    points(&columns.collect::<Vec<_>>(), len, |row, error| error.within(format_args!("row {row}")))
}

fn collect(
    columns: &mut IndexMap<String, Values>,
    name: &str,
    field: &Field,
    row: usize,
) -> Result<()> {
    let scalar = match *field {
        Field::Null => return Ok(()),
        Field::Group(ref members) => {
            let mut members = members.get_column_iter();
            return members
                .try_for_each(|(key, it)| collect(columns, &format!("{name}_{key}"), it, row));
        }
        Field::ListInternal(ref list) if list.len() > MOST_MEMBERS => {
            return Err(Error::invalid(format!(
                "column {name:?} has a list of over {MOST_MEMBERS} values"
            )));
        }
        Field::ListInternal(ref list) => {
            let is_position = list.len() == 3 && axis(&format!("{name}_x")).is_some();
            return list.elements().iter().enumerate().try_for_each(|(place, member)| {
                let key =
                    if is_position { ["x", "y", "z"][place].into() } else { place.to_string() };
                collect(columns, &format!("{name}_{key}"), member, row)
            });
        }
        Field::Bool(it) => Scalar::Flag(it),
        Field::Byte(it) => Scalar::Signed(it.into()),
        Field::Short(it) => Scalar::Signed(it.into()),
        Field::Int(it) => Scalar::Signed(it.into()),
        Field::Long(it) => Scalar::Signed(it),
        Field::UByte(it) => Scalar::Unsigned(it.into()),
        Field::UShort(it) => Scalar::Unsigned(it.into()),
        Field::UInt(it) => Scalar::Unsigned(it.into()),
        Field::ULong(it) => Scalar::Unsigned(it),
        Field::Float16(it) => Scalar::Float(it.into()),
        Field::Float(it) => Scalar::Float(it.into()),
        Field::Double(it) => Scalar::Float(it),
        Field::Decimal(_) => Scalar::Float(field.to_string().parse().unwrap_or(f64::NAN)),
        Field::Str(ref it) => Scalar::Text(it.as_str().into()),
        _ => Scalar::Text(field.to_string().into()),
    };
    let place =
        columns.get_index_of(name).unwrap_or_else(|| columns.insert_full(name.into(), vec![]).0);
    columns[place].push((row, scalar));
    Ok(())
}

/// A column's values are all of one kind, so the first decides.
fn cells(values: Values, len: usize, is_coordinate: bool) -> Cells {
    fn spread<T: Clone>(
        values: Values,
        len: usize,
        read: impl Fn(Scalar) -> Option<T>,
    ) -> Vec<Option<T>> {
        let mut cells = vec![None; len];
        values.into_iter().for_each(|(row, scalar)| cells[row] = read(scalar));
        cells
    }
    let integer = |scalar| match scalar {
        Scalar::Flag(it) => Some(it.into()),
        Scalar::Signed(it) => Some(it.into()),
        Scalar::Unsigned(it) => Some(i128::from(it)),
        Scalar::Float(_) | Scalar::Text(_) => None,
    };
    let float =
        |it| if let Scalar::Float(it) = it { Some(it) } else { integer(it).map(|it| it as f64) };
    match values.first().map(|(_, scalar)| scalar) {
        Some(Scalar::Text(_)) => {
            let texts =
                spread(values, len, |it| if let Scalar::Text(it) = it { Some(it) } else { None });
            Cells::Texts(texts.into_iter().map(|text| text.unwrap_or_default().into()).collect())
        }
        Some(Scalar::Flag(_)) => Cells::Numbers(Type::Bool, spread(values, len, float)),
        Some(Scalar::Signed(_)) if !is_coordinate => {
            Cells::integers(spread(values, len, integer), [Type::I32, Type::U32])
        }
        Some(Scalar::Unsigned(_)) if !is_coordinate => {
            Cells::integers(spread(values, len, integer), [Type::U32; 2])
        }
        _ => Cells::Numbers(Type::F32, spread(values, len, float)),
    }
}
