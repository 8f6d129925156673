//! A table as comma-separated text.

use std::fmt::Write as _;
use std::io::Write;

use pcg_kernels::geometry::{Column, Type};

use super::{Flat, Table};
use crate::Result;
use crate::file::cannot_write;

impl Table<'_> {
    /// Writes it as CSV with a header row. Every number reads back to the same bits.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        write(&self.flatten()?, &mut { out }).map_err(|cause| cannot_write(cause.into()))
    }
}

fn write(table: &Flat, out: &mut dyn Write) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(table.fields.iter().map(|field| &field.name))?;
    let mut text = String::new();
    for (section, &len) in table.lens.iter().enumerate() {
        for row in 0..len {
            for field in &table.fields {
                text.clear();
                if let Some(column) = &field.sources[section] {
                    cell(&mut text, column, row, field.component);
                }
                out.write_field(&text)?;
            }
            out.write_record(None::<&[u8]>)?;
        }
    }
    Ok(out.flush()?)
}

/// A whole float keeps its `.0`, so that readers do not take its column for integers.
fn cell(text: &mut String, column: &Column, row: usize, component: usize) {
    let word = column.planes()[component].words().get(row);
    _ = match column.ty() {
        Type::F32 => write!(text, "{:?}", f32::from_bits(word)),
        Type::I32 => write!(text, "{}", word.cast_signed()),
        Type::U32 => write!(text, "{word}"),
        Type::Bool => write!(text, "{}", word != 0),
        _ => text.write_str(column.text(row, component)),
    };
}
