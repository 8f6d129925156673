//! A table as comma-separated text.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

use pcg_kernels::geometry::{Column, Type};
use pcg_scheduler::FloatMode;

use super::guard::push_guarded;
use super::{Field, Flat, Rows, Table};
use crate::Result;
use crate::file::cannot_write;

/// A spreadsheet may part cells at any of the first four, whichever the file uses.
const QUOTED: [char; 7] = [',', ';', '\t', '|', '"', '\n', '\r'];

impl Table<'_> {
    /// Writes it as CSV with a header row. Every number reads back to the same bits. Text that a
    /// spreadsheet would run or change follows an apostrophe, and reads back without it.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let _mode = FloatMode::standard();
        // JSON text starts no formula, and its numbers are meant as numbers.
        write(&self.flatten()?, self.rows != Rows::Values, &mut { out }).map_err(cannot_write)
    }
}

fn write(table: &Flat, guards: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mut line = Line::default();
    table.fields.iter().for_each(|field| line.text(&field.name, guards, false));
    line.end(&mut out)?;
    // Nothing else would show that a column of empty strings is text.
    let mut is_unproven: Vec<_> = table.fields.iter().map(|it| is_blank(it, &table.lens)).collect();
    for (section, &len) in table.lens.iter().enumerate() {
        for row in 0..len {
            for (field, is_unproven) in table.fields.iter().zip(&mut is_unproven) {
                match &field.sources[section] {
                    Some(column) if field.ty == Type::String => {
                        line.text(&field.text(column, row), guards, std::mem::take(is_unproven));
                    }
                    Some(column) => line.number(column, row, field),
                    None => line.0.push(','),
                }
            }
            line.end(&mut out)?;
        }
    }
    out.flush()
}

fn is_blank(field: &Field, lens: &[usize]) -> bool {
    let sources = field.sources.iter().zip(lens).filter_map(|(it, &len)| Some((it.as_ref()?, len)));
    let mut texts = sources.flat_map(|(it, len)| (0..len).map(|row| it.text(row, field.component)));
    field.ty == Type::String && !field.has_ids() && texts.all(str::is_empty)
}

/// The cells of a row so far, each followed by a comma.
#[derive(Default)]
struct Line(String);

impl Line {
    fn text(&mut self, text: &str, guards: bool, is_forced: bool) {
        let start = self.0.len();
        if guards {
            push_guarded(&mut self.0, text, is_forced);
        } else {
            self.0.push_str(text);
        }
        if text.contains(QUOTED) || text.trim() != text {
            let cell = self.0.split_off(start);
            _ = write!(self.0, "\"{}\"", cell.replace('"', "\"\""));
        }
        self.0.push(',');
    }

    /// A whole float keeps its `.0`, so that readers do not take its column for integers.
    fn number(&mut self, column: &Column, row: usize, field: &Field) {
        let word = column.planes()[field.component].words().get(row);
        _ = match column.ty() {
            ty if let Some(origin) = field.origin => {
                write!(self.0, "{:?},", origin + ty.decode(word))
            }
            Type::F32 => write!(self.0, "{:?},", f32::from_bits(word)),
            Type::I32 => write!(self.0, "{},", word.cast_signed()),
            Type::Bool => write!(self.0, "{},", word != 0),
            _ => write!(self.0, "{word},"),
        };
    }

    fn end(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.0.pop();
        // Readers pass over an empty line.
        self.0.push_str(if self.0.is_empty() { "\"\"\n" } else { "\n" });
        out.write_all(self.0.as_bytes())?;
        self.0.clear();
        Ok(())
    }
}
