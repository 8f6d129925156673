//! A table as Parquet.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type,
};
use parquet::errors::{ParquetError, Result as Written};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnPath, Type as Schema};
use pcg_kernels::geometry::{Column, Type};
use pcg_scheduler::FloatMode;

use super::{Field, Flat, Table};
use crate::Result;
use crate::data::canonical_bits;
use crate::file::cannot_write;

const GROUP_ROWS: usize = 1 << 20;

/// Some rows of one section.
type Run = (usize, Range<usize>);

impl Table<'_> {
    /// Writes it as Parquet, compressed with Snappy.
    pub fn write_parquet(&self, out: impl Write + Send) -> Result<()> {
        let _mode = FloatMode::standard();
        write(&self.flatten()?, &mut { out }).map_err(|cause| match cause {
            ParquetError::External(cause) => cannot_write(io::Error::other(cause)),
            cause => cannot_write(io::Error::other(cause)),
        })
    }
}

fn write(table: &Flat, out: &mut (dyn Write + Send)) -> Written<()> {
    let fields = table.fields.iter().map(|field| schema(field).map(Arc::new));
    let schema = Schema::group_type_builder("pcg").with_fields(fields.collect::<Written<_>>()?);
    // A dictionary only pays for strings that repeat. The writer's own name would tie the bytes to its version.
    let mut properties = WriterProperties::builder()
        .set_created_by("pcg".to_owned())
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false);
    for field in table.fields.iter().filter(|field| field.ty == Type::String && !field.has_ids()) {
        properties = properties.set_column_dictionary_enabled(ColumnPath::from(&*field.name), true);
    }
    let mut file =
        SerializedFileWriter::new(out, schema.build()?.into(), properties.build().into())?;
    for runs in row_groups(&table.lens) {
        let (mut group, mut fields) = (file.next_row_group()?, table.fields.iter());
        while let (Some(mut writer), Some(field)) = (group.next_column()?, fields.next()) {
            runs.iter().try_for_each(|run| write_run(&mut writer, field, run))?;
            writer.close()?;
        }
        group.close()?;
    }
    file.close().map(drop)
}

fn schema(field: &Field) -> Written<Schema> {
    let (physical, meaning) = match field.ty {
        _ if field.origin.is_some() => (Physical::DOUBLE, ConvertedType::NONE),
        Type::F32 => (Physical::FLOAT, ConvertedType::NONE),
        Type::I32 => (Physical::INT32, ConvertedType::NONE),
        Type::U32 => (Physical::INT32, ConvertedType::UINT_32),
        Type::Bool => (Physical::BOOLEAN, ConvertedType::NONE),
        _ => (Physical::BYTE_ARRAY, ConvertedType::UTF8),
    };
    let has_gaps = field.sources.iter().any(Option::is_none);
    Schema::primitive_type_builder(&field.name, physical)
        .with_converted_type(meaning)
        .with_repetition(if has_gaps { Repetition::OPTIONAL } else { Repetition::REQUIRED })
        .build()
}

fn row_groups(lens: &[usize]) -> Vec<Vec<Run>> {
    let (mut groups, mut room) = (Vec::<Vec<Run>>::new(), 0);
    for (section, &len) in lens.iter().enumerate() {
        let mut start = 0;
        while start < len {
            if room == 0 {
                groups.push(Vec::new());
                room = GROUP_ROWS;
            }
            let end = len.min(start + room);
            groups.last_mut().into_iter().for_each(|group| group.push((section, start..end)));
            (room, start) = (room - (end - start), end);
        }
    }
    groups
}

fn write_run(writer: &mut SerializedColumnWriter, field: &Field, run: &Run) -> Written<()> {
    match field.ty {
        ty if let Some(origin) = field.origin => {
            write_words::<DoubleType>(writer, field, run, |_, _, word| {
                f64::from_bits(canonical_bits(origin + ty.decode(word)))
            })
        }
        Type::F32 => write_words::<FloatType>(writer, field, run, |_, _, word| {
            let float = f32::from_bits(word);
            if float.is_nan() { f32::from_bits(0x7FC0_0000) } else { float }
        }),
        Type::I32 | Type::U32 => {
            write_words::<Int32Type>(writer, field, run, |_, _, it| it.cast_signed())
        }
        Type::Bool => write_words::<BoolType>(writer, field, run, |_, _, word| word != 0),
        _ if field.has_ids() => {
            write_words::<ByteArrayType>(writer, field, run, |column, row, _| {
                field.text(column, row).as_ref().into()
            })
        }
        _ => {
            let mut last: Option<(u32, ByteArray)> = None;
            write_words::<ByteArrayType>(writer, field, run, |column, _, word| {
                let text = || (word, column.strings().map_or("", |all| all.get(word)).into());
                let same = last.take().filter(|(number, _)| *number == word);
                last.insert(same.unwrap_or_else(text)).1.clone()
            })
        }
    }
}

fn write_words<T: DataType>(
    writer: &mut SerializedColumnWriter,
    field: &Field,
    (section, rows): &Run,
    mut value: impl FnMut(&Column, usize, u32) -> T::T,
) -> Written<()> {
    let source = field.sources[*section].as_ref();
    let values = source.map_or(Vec::new(), |column| {
        let words = column.planes()[field.component].words();
        rows.clone().map(|row| value(column, row, words.get(row))).collect()
    });
    let levels = vec![i16::from(source.is_some()); rows.len()];
    writer.typed::<T>().write_batch(&values, Some(&levels), None).map(drop)
}
