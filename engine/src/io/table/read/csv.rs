//! Points from delimited text, as spreadsheets save it.

use csv::{ReaderBuilder, StringRecord};

use super::map_columns::is_map_header;
use super::names::{axis, is_exported, no_position};
use super::{COLUMN_BYTES, Cell, Header, Sheet, Stated, Value, Visit, edits, map, table};
use crate::io::table::cell::number;
use crate::io::table::guard::unguarded;
use crate::io::{Importer, text};
use crate::{Error, Geometry, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many lines of titles and notes may stand above the header.
const MOST_TITLES: usize = 50;

/// How many rows are counted between looks at the limits.
const ROWS_UNCHECKED: usize = 1 << 16;

pub(in crate::io) fn read_csv(bytes: &[u8], importer: &Importer) -> Result<Geometry> {
    table(&Csv::read(&text::decode_exactly(bytes)?, importer)?, importer)
}

struct Csv<'a> {
    text: &'a str,
    /// Where the header starts.
    start: usize,
    delimiter: u8,
    decimal: char,
    headers: Vec<Header>,
    /// For each cell of the header, its column. One without a name has none.
    columns: Vec<Option<usize>>,
    len: usize,
    /// In our own exports, `NaN` is that number, and white space within quotes is meant.
    is_exported: bool,
}

/// A number with a decimal mark, and its row.
type Example = Option<(usize, String)>;

/// The ways in which numbers are written.
#[derive(Default)]
struct Decimals {
    with_comma: Example,
    with_point: Example,
    /// Whether some comma is followed by other than three digits.
    has_plain_comma: bool,
}

impl<'a> Csv<'a> {
    fn read(text: &'a str, importer: &Importer) -> Result<Self> {
        let (start, delimiter) = find_header(text, importer)?;
        let header = first_record(&text[start..], delimiter);
        let is_exported = is_exported(&cells(&header).collect::<Vec<_>>());
        let (headers, columns) = (Vec::new(), Vec::new());
        let mut csv =
            Self { text, start, delimiter, decimal: '.', headers, columns, len: 0, is_exported };
        for cell in csv.exact_cells(&header) {
            csv.columns.push((!cell.is_empty()).then_some(csv.headers.len()));
            let header = || Header { name: attribute_name(cell), stated: Stated::Nothing };
            csv.headers.extend((!cell.is_empty()).then(header));
        }
        let (mut len, mut decimals, mut last) = (0, Decimals::default(), None);
        csv.each_row(|row, record| {
            if cells(record).skip(csv.columns.len()).any(|cell| !cell.is_empty()) {
                let (cells, columns) = (record.len(), csv.columns.len());
                let message = format!("this row has {cells} cells, but the header has {columns}");
                return Err(csv.blame(row, Error::invalid(message)));
            }
            if delimiter != b',' {
                cells(record).for_each(|cell| decimals.add(row, cell));
            }
            if row % ROWS_UNCHECKED == ROWS_UNCHECKED - 1 {
                importer.admit(row as f64, 0, "rows, with more to follow,")?;
            }
            (len, last) = (row + 1, spans_lines(record).then(|| csv.offset(record)));
            Ok(())
        })?;
        if last.is_some_and(|offset| text[offset..].matches('"').count() % 2 == 1) {
            let message = "a quote opens in this row and never closes, so it takes in all below";
            return Err(csv.blame(len - 1, Error::invalid(message)));
        }
        csv.len = len;
        csv.decimal = decimals.mark(delimiter).map_err(|(row, error)| csv.blame(row, error))?;
        Ok(csv)
    }

    /// Visits the rows under the header, but not those that are empty or repeat it.
    fn each_row(&self, mut visit: impl FnMut(usize, &StringRecord) -> Result<()>) -> Result<()> {
        let mut reader = reader(&self.text[self.start..], self.delimiter);
        let (mut header, mut record, mut row) = (StringRecord::new(), StringRecord::new(), 0);
        // Valid text from memory, in rows of any length, cannot fail to be read.
        _ = reader.read_record(&mut header);
        while let Ok(true) = reader.read_record(&mut record) {
            if !cells(&record).all(str::is_empty) && !cells(&record).eq(cells(&header)) {
                visit(row, &record)?;
                row += 1;
            }
        }
        Ok(())
    }

    /// A row's cells, trimmed unless their white space is meant.
    fn exact_cells<'r>(
        &self,
        record: &'r StringRecord,
    ) -> impl Iterator<Item = &'r str> + use<'a, 'r> {
        // The reader does not say which cells were quoted, so they are found again in the text.
        let mut rest = if self.is_exported { &self.text[self.offset(record)..] } else { "" };
        record.iter().map(move |cell| {
            let is_quoted = rest.starts_with('"');
            let quotes = if is_quoted { 2 + cell.matches('"').count() } else { 0 };
            rest = rest.get(cell.len() + quotes + 1..).unwrap_or_default();
            if is_quoted { cell } else { cell.trim() }
        })
    }

    /// Where a row starts in the text.
    fn offset(&self, record: &StringRecord) -> usize {
        let after_last = record.position().map_or(0, |position| position.byte() as usize);
        let rest = self.text.get(self.start + after_last..).unwrap_or_default();
        self.text.len() - rest.trim_start_matches(['\n', '\r']).len()
    }
}

impl Sheet for Csv<'_> {
    fn headers(&self) -> &[Header] {
        &self.headers
    }

    fn len(&self) -> usize {
        self.len
    }

    fn each_cell(&self, visit: &mut Visit) -> Result<()> {
        self.each_row(|row, record| {
            for (cell, &column) in self.exact_cells(record).zip(&self.columns) {
                let Some(column) = column.filter(|_| !cell.is_empty()) else { continue };
                let (value, text) = match unguarded(cell) {
                    Some(text) => (Value::Guarded, text.into()),
                    None if self.is_exported && cell == "NaN" => {
                        (Value::Float(f64::NAN), cell.into())
                    }
                    None => match Value::of(cell.trim(), self.decimal) {
                        Value::Text if cell.contains('\0') => {
                            let message =
                                "this row has a NUL character; save the file as UTF-8 text";
                            return Err(self.blame(row, Error::invalid(message)));
                        }
                        Value::Text => (Value::Text, text::with_line_feeds(cell)),
                        value => (value, cell.into()),
                    },
                };
                visit(Cell { row, column, value, text: &text })?;
            }
            Ok(())
        })
    }

    fn blame(&self, row: usize, error: Error) -> Error {
        let found = self.each_row(|place, record| match place == row {
            true => Err(text::blame(error.clone(), self.text, self.offset(record))),
            false => Ok(()),
        });
        found.err().unwrap_or(error)
    }

    /// Its lines.
    fn row_numbers(&self) -> Vec<u32> {
        let (mut numbers, mut line, mut counted) = (Vec::new(), 1, 0);
        _ = self.each_row(|_, record| {
            let start = self.offset(record);
            line += text::with_line_feeds(&self.text[counted..start]).matches('\n').count() as u32;
            counted = start;
            numbers.push(line);
            Ok(())
        });
        numbers
    }

    fn decimal_mark(&self) -> char {
        self.decimal
    }
}

impl Decimals {
    fn add(&mut self, row: usize, cell: &str) {
        let is_with = |mark| cell.contains(mark) && number(cell, mark).is_some();
        if !self.has_plain_comma && is_with(',') {
            self.with_comma.get_or_insert_with(|| (row, cell.to_owned()));
            self.has_plain_comma = cell.rsplit(',').next().is_some_and(|it| it.len() != 3);
        }
        if self.with_point.is_none() && is_with('.') {
            self.with_point = Some((row, cell.to_owned()));
        }
    }

    /// Where commas do not part cells they may mark decimals, but then no point may.
    fn mark(self, delimiter: u8) -> Result<char, (usize, Error)> {
        let Some((row, with_comma)) = self.with_comma else { return Ok('.') };
        let doubt = match self.with_point {
            Some((_, other)) => {
                format!("{with_comma:?} and {other:?} disagree on the decimal mark")
            }
            // Spreadsheets choose semicolons because commas mark decimals, which settles it.
            None if delimiter != b';' && !self.has_plain_comma => {
                format!("the comma in {with_comma:?} could mark decimals or thousands")
            }
            None => return Ok(','),
        };
        let message = format!("{doubt}; use decimal points, and no thousands separators");
        Err((row, Error::invalid(message)))
    }
}

/// `Height` and `HEIGHT` are `height`. A name that starts small, such as `assetId`, is as it was meant.
fn attribute_name(header: &str) -> String {
    match unguarded(header) {
        Some(name) => name.to_owned(),
        None if ["P_x", "P_y", "P_z"].contains(&header) => header.to_owned(),
        None if header.starts_with(char::is_uppercase) => {
            text::with_line_feeds(header).to_lowercase()
        }
        None => text::with_line_feeds(header).into_owned(),
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn first_record(text: &str, delimiter: u8) -> StringRecord {
    reader(text, delimiter).into_records().flatten().next().unwrap_or_default()
}

fn cells(record: &StringRecord) -> impl Iterator<Item = &str> {
    record.iter().map(str::trim)
}

fn spans_lines(record: &StringRecord) -> bool {
    cells(record).last().is_some_and(|cell| cell.contains(['\n', '\r']))
}

/// The start and the delimiter of the first line that names two coordinates or, if none does, the
/// columns of edits. Failing that it is the widest line that names places on a map.
fn find_header(text: &str, importer: &Importer) -> Result<(usize, u8)> {
    let (mut start, mut titles, mut of_edits) = (0, Vec::new(), None);
    let mut of_places: Option<(usize, (usize, u8))> = None;
    for line in text.split_inclusive(['\n', '\r']) {
        let delimiters = line.bytes().filter(|byte| DELIMITERS.contains(byte)).count();
        importer.admit_bytes(delimiters as f64 * COLUMN_BYTES as f64)?;
        for delimiter in DELIMITERS {
            let record = first_record(line, delimiter);
            let names: Vec<_> = cells(&record).collect();
            if names.iter().copied().filter_map(axis).count() >= 2 {
                return Ok((start, delimiter));
            }
            of_edits = of_edits.or(edits::has_columns(&names).then_some((start, delimiter)));
            if of_places.is_none_or(|(width, _)| names.len() > width) && is_map_header(&names) {
                of_places = Some((names.len(), (start, delimiter)));
            }
        }
        // The line feed after a carriage return is no line of its own.
        if line != "\n" || !text[..start].ends_with('\r') {
            titles.push(line.trim());
        }
        if titles.len() > MOST_TITLES {
            break;
        }
        start += line.len();
    }
    let split = |line: &'_ str| -> Vec<String> {
        let cells = line.split_terminator(DELIMITERS.map(char::from));
        cells.map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
    };
    let mut lines = titles.into_iter().filter(|line| !line.is_empty()).map(split);
    let of_map = lines.clone().find(|line| map::in_place_of_position(line).is_some());
    of_edits
        .or(of_places.map(|it| it.1))
        .ok_or_else(|| no_position(&of_map.or_else(|| lines.next()).unwrap_or_default()))
}
