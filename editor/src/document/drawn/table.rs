//! A CSV file to edit. Rows that are left alone keep their text, and new ones follow its habits.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use csv::{ReaderBuilder, WriterBuilder};
use pcg_engine::glam::DVec3;

use crate::document::Files;
use crate::document::paths::name_of;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many lines of titles and notes may stand above the header.
const MOST_TITLES: usize = 50;

#[derive(Debug)]
pub struct Table {
    /// All that stands before the header.
    titles: String,
    header: Row,
    pub(super) rows: Vec<Row>,
    delimiter: u8,
    line_end: &'static str,
    has_decimal_comma: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    cells: Vec<String>,
    /// As the file has it, until it is changed.
    text: Option<String>,
}

impl Table {
    pub(in crate::document) fn read(files: &mut Files, file: &Path) -> Result<Self> {
        Self::parse(&files.require(file)?).with_context(|| name_of(file))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        ensure!(!is_damaged, "it is not UTF-8; save it as UTF-8");
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1));
        let mut tries = starts.take(MOST_TITLES).flat_map(|start| DELIMITERS.map(|it| (start, it)));
        let is_header = |&(start, delimiter): &(usize, u8)| {
            let first = rows(&text[start..], delimiter).next().unwrap_or_default();
            first.column("op").is_some() || first.column("x").and(first.column("z")).is_some()
        };
        let (start, delimiter) = tries.find(is_header).context("it has no columns x and z")?;
        let mut rows = rows(&text[start..], delimiter);
        let (header, rows) = (rows.next().unwrap_or_default(), Vec::from_iter(rows));
        let is_decimal = |cell: &String| cell.contains(',') && number(cell).is_some();
        // A spreadsheet takes text with no mark for another encoding.
        let mark = if encoding_rs::Encoding::for_bom(bytes).is_some() { "\u{feff}" } else { "" };
        Ok(Self {
            titles: format!("{mark}{}", &text[..start]),
            has_decimal_comma: delimiter != b','
                && rows.iter().flat_map(|it| &it.cells).any(is_decimal),
            line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
            header,
            rows,
            delimiter,
        })
    }

    pub(super) fn write(&self, files: &mut Files, file: &Path) -> Result<()> {
        let mut text = self.titles.clone();
        for row in [&self.header].into_iter().chain(&self.rows) {
            match &row.text {
                Some(kept) if row.cells.len() >= self.header.cells.len() => text += kept,
                _ => {
                    let mut writer =
                        WriterBuilder::new().delimiter(self.delimiter).from_writer(Vec::new());
                    let columns = 0..self.header.cells.len().max(row.cells.len());
                    writer.write_record(columns.map(|it| row.cell(it)))?;
                    text += str::from_utf8(&writer.into_inner()?)?.trim_end_matches('\n');
                }
            }
            text += self.line_end;
        }
        files.write(file, text.into_bytes())
    }

    /// The names of its columns, but for those of the position.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        let position = ["x", "y", "z"].map(|axis| self.header.column(axis));
        let others =
            self.header.cells.iter().zip(0..).filter(move |it| !position.contains(&Some(it.1)));
        others.map(|(name, _)| name.trim()).filter(|name| !name.is_empty())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn has(&self, column: &str) -> bool {
        self.header.column(column).is_some()
    }

    pub fn cell(&self, row: usize, column: &str) -> &str {
        let cell = self.rows.get(row).zip(self.header.column(column));
        cell.map_or("", |(row, column)| row.cell(column).trim())
    }

    pub(super) fn number(&self, row: usize, column: &str) -> Option<f64> {
        number(self.cell(row, column))
    }

    /// Its Y is 0 if it has none.
    pub(super) fn position(&self, row: usize) -> Option<DVec3> {
        let [x, y, z] = ["x", "y", "z"].map(|axis| self.number(row, axis));
        Some(DVec3::new(x?, y.unwrap_or(0.0), z?))
    }

    /// A column that it lacks is added.
    pub(super) fn set(&mut self, row: usize, column: &str, text: &str) {
        let column = self.header.column(column).unwrap_or_else(|| {
            self.header.set(self.header.cells.len(), column);
            self.header.cells.len() - 1
        });
        // A spreadsheet would run it. The engine reads it without the mark.
        let is_formula = text.starts_with(['=', '+', '-', '@']) && number(text).is_none();
        self.rows[row].set(column, &format!("{}{text}", if is_formula { "'" } else { "" }));
    }

    pub(super) fn set_number(&mut self, row: usize, column: &str, number: f64, decimals: i32) {
        let scale = 10_f64.powi(decimals);
        let text = ((number * scale).round() / scale + 0.0).to_string();
        self.set(row, column, &if self.has_decimal_comma { text.replace('.', ",") } else { text });
    }

    pub(super) fn set_position(&mut self, row: usize, at: DVec3, has_height: bool) {
        let axes = ["x", "y", "z"].into_iter().zip(at.to_array());
        axes.filter(|it| it.0 != "y" || has_height)
            .for_each(|it| self.set_number(row, it.0, it.1, 3));
    }
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |it| it)
    }

    fn set(&mut self, column: usize, text: &str) {
        if self.cell(column) != text {
            self.cells.resize(self.cells.len().max(column + 1), String::new());
            (self.cells[column], self.text) = (text.to_owned(), None);
        }
    }

    /// For a header, the place of a column. An axis has several names, as the engine reads them.
    fn column(&self, name: &str) -> Option<usize> {
        let is_axis = ["x", "y", "z"].contains(&name);
        self.cells.iter().position(|cell| {
            let cell = cell.trim().to_lowercase();
            let vector = cell.strip_suffix(name).filter(|_| is_axis);
            let vector = vector.map(|it| it.trim_end_matches(['_', '.', ' ']));
            cell == name.to_lowercase() || matches!(vector, Some("p" | "pos" | "position"))
        })
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let mut reader =
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, csv::StringRecord::new());
        reader.read_record(&mut record).ok().filter(|&is_read| is_read)?;
        let text = text.get(start..reader.position().byte() as usize)?.trim_matches(['\r', '\n']);
        Some(Row { cells: record.iter().map(str::to_owned).collect(), text: Some(text.to_owned()) })
    })
}

fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite())
}
