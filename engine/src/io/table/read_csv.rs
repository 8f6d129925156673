//! Points from delimited text, as spreadsheets save it.

use csv::{ReaderBuilder, StringRecord, Trim};
use pcg_kernels::geometry::Type;

use super::points::{Cells, axis, no_position, points};
use crate::error::shortened;
use crate::{Error, Geometry, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many lines of titles and notes may stand above the header.
const MOST_TITLES: usize = 50;

/// The rows under a header, and where the text that they were read from starts in the file.
struct Sheet<'a> {
    text: &'a str,
    start: usize,
    delimiter: u8,
    header: StringRecord,
    rows: Vec<StringRecord>,
}

pub(in crate::io) fn read_csv(text: &str, _: &crate::io::Importer) -> Result<Geometry> {
    let sheet = Sheet::read(text)?;
    let decimal = sheet.decimal_mark()?;
    let mut columns = Vec::new();
    for (place, header) in sheet.header.iter().enumerate().filter(|(_, header)| !header.is_empty())
    {
        let cells = match axis(header) {
            Some(_) => sheet.coordinates(place, decimal)?,
            None => infer(sheet.column(place), decimal),
        };
        columns.push((attribute_name(header), cells));
    }
    points(&columns, sheet.rows.len(), |row, error| sheet.blame(row, error))
}

/// `Height` and `HEIGHT` are `height`. A name that starts small, such as `assetId`, is as it was meant.
fn attribute_name(header: &str) -> String {
    if header.starts_with(char::is_uppercase) { header.to_lowercase() } else { header.to_owned() }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Valid text from memory, in rows of any length, cannot fail to be read.
    reader.from_reader(text.as_bytes()).into_records().flatten()
}

impl<'a> Sheet<'a> {
    fn read(text: &'a str) -> Result<Self> {
        let (start, delimiter) = find_header(text)?;
        let mut rows = records(&text[start..], delimiter).filter(|row| !row.as_slice().is_empty());
        let header = rows.next().unwrap_or_default();
        let rows = rows.filter(|row| row != &header).collect();
        let sheet = Self { text, start, delimiter, header, rows };
        for (place, row) in sheet.rows.iter().enumerate() {
            if row.iter().skip(sheet.header.len()).any(|cell| !cell.is_empty()) {
                let (cells, columns) = (row.len(), sheet.header.len());
                let message = format!("this row has {cells} cells, but the header has {columns}");
                return Err(sheet.blame(place, Error::invalid(message)));
            }
        }
        Ok(sheet)
    }

    fn column(&self, place: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.get(place).unwrap_or_default())
    }

    /// Where commas do not part cells they may mark decimals, but then no point may.
    fn decimal_mark(&self) -> Result<char> {
        let numbers_with = |mark: char| {
            let rows = self.rows.iter().enumerate();
            let cells = rows.flat_map(|(place, row)| row.iter().map(move |cell| (place, cell)));
            cells.filter(move |(_, cell)| cell.contains(mark) && number(cell, mark).is_some())
        };
        let first = (self.delimiter != b',').then(|| numbers_with(',').next()).flatten();
        let Some((row, with_comma)) = first else { return Ok('.') };
        let could_group = |cell: &str| cell.rsplit(',').next().is_some_and(|it| it.len() == 3);
        let doubt = match numbers_with('.').next() {
            Some((_, other)) => {
                format!("{with_comma:?} and {other:?} disagree on the decimal mark")
            }
            // Spreadsheets choose semicolons because commas mark decimals, which settles it.
            None if self.delimiter != b';' && numbers_with(',').all(|(_, it)| could_group(it)) => {
                format!("the comma in {with_comma:?} could mark decimals or thousands")
            }
            None => return Ok(','),
        };
        let message = format!("{doubt}; use decimal points, and no thousands separators");
        Err(self.blame(row, Error::invalid(message)))
    }

    fn coordinates(&self, place: usize, decimal: char) -> Result<Cells> {
        let coordinate = |(row, cell): (usize, &str)| {
            number(cell, decimal).map(Some).ok_or_else(|| {
                let (header, cell) = (&self.header[place], shortened(cell));
                let message = format!(
                    "column {header:?} needs a number such as 1234{decimal}5, not {cell:?}"
                );
                self.blame(row, Error::invalid(message))
            })
        };
        let all = self.column(place).enumerate().map(coordinate);
        Ok(Cells::Numbers(Type::F32, all.collect::<Result<_>>()?))
    }

    fn blame(&self, row: usize, error: Error) -> Error {
        let after_last = self.rows[row].position().map_or(0, |position| position.byte() as usize);
        let rest = self.text.get(self.start + after_last..).unwrap_or_default();
        error.at_offset(self.text, self.text.len() - rest.trim_start_matches('\n').len())
    }
}

/// The start and the delimiter of the first line that names two coordinates.
fn find_header(text: &str) -> Result<(usize, u8)> {
    let mut start = 0;
    for line in text.split_inclusive('\n').take(MOST_TITLES + 1) {
        let axes = |delimiter| {
            let cells = records(line, delimiter).next().unwrap_or_default();
            cells.iter().filter_map(axis).count()
        };
        if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| axes(delimiter) >= 2) {
            return Ok((start, delimiter));
        }
        start += line.len();
    }
    let first = text.trim_start().lines().next().unwrap_or_default();
    Err(no_position(&first.split_terminator(DELIMITERS.map(char::from)).collect::<Vec<_>>()))
}

fn number(cell: &str, decimal: char) -> Option<f64> {
    match decimal == '.' && cell.is_ascii() {
        true => cell.parse().ok(),
        false => cell.replace(decimal, ".").replace('−', "-").parse().ok(),
    }
}

/// The first type that reads every cell: integers, floats, flags or text.
fn infer<'a>(cells: impl Iterator<Item = &'a str> + Clone, decimal: char) -> Cells {
    fn all<'a, T>(
        cells: impl Iterator<Item = &'a str>,
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<Vec<Option<T>>> {
        cells.map(|cell| if cell.is_empty() { Some(None) } else { read(cell).map(Some) }).collect()
    }
    let flag = |cell: &str| ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(cell));
    let texts = || Cells::Texts(cells.clone().map(str::to_owned).collect());
    // `007` is a code, and would not survive as a number.
    let is_code =
        |cell: &str| cell.len() > 1 && cell.starts_with('0') && cell.parse::<u128>().is_ok();
    if cells.clone().any(is_code) {
        texts()
    } else if let Some(integers) = all(cells.clone(), |cell| cell.replace('−', "-").parse().ok())
    {
        Cells::integers(integers, [Type::I32, Type::U32])
    } else if let Some(floats) = all(cells.clone(), |cell| number(cell, decimal)) {
        Cells::Numbers(Type::F32, floats)
    } else if let Some(flags) = all(cells.clone(), |cell| flag(cell).map(|it| it as f64)) {
        Cells::Numbers(Type::Bool, flags)
    } else {
        texts()
    }
}
