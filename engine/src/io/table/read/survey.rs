//! What the cells of one column are, taken together.

use pcg_kernels::geometry::Type;

use super::{Cell, Sheet, Stated, Value};
use crate::Result;
use crate::error::shortened;
use crate::io::Importer;

/// The cells of one sort.
#[derive(Clone, Default)]
pub(super) struct CellCount {
    pub count: usize,
    /// The row and the text of the first.
    pub first: Option<(usize, String)>,
}

impl CellCount {
    fn add(&mut self, cell: &Cell) {
        self.count += 1;
        self.first.get_or_insert_with(|| match (cell.text, cell.value) {
            ("", Value::Whole(whole, _)) => (cell.row, whole.to_string()),
            ("", Value::Float(number)) => (cell.row, format!("{number:?}")),
            ("", Value::Flag(flag)) => (cell.row, flag.to_string()),
            (text, _) => (cell.row, shortened(text)),
        });
    }
}

#[derive(Clone, Default)]
pub(super) struct Survey {
    pub numbers: usize,
    pub flags: CellCount,
    pub texts: CellCount,
    /// Numbers that no 32-bit integer holds, signed or not.
    pub unfit_for_seeds: CellCount,
    /// The first row that has no number within the range of f32, and what it has.
    gap: Option<(usize, String)>,
    /// How many rows from the top have one.
    finite_rows: usize,
    /// The least and the greatest number.
    pub range: Option<[f64; 2]>,
    /// Whether f32 would round any of its numbers.
    pub needs_doubles: bool,
    has_words_for_missing: bool,
    has_floats: bool,
    has_codes: bool,
    pub has_guarded: bool,
}

/// What a column is when its name gives it no meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inferred {
    /// It has no value but words for missing ones, or none at all.
    Blank(Type),
    Numbers(Type),
    /// Whole numbers that no 32-bit type holds, or codes. They are kept as text.
    Identifiers,
    Text,
}

impl Survey {
    /// One for each column of a sheet that is within the limits.
    pub fn all(sheet: &dyn Sheet, importer: &Importer) -> Result<Vec<Self>> {
        importer.admit(sheet.len() as f64, sheet.headers().len() * size_of::<u32>(), "rows")?;
        let mut surveys = vec![Self::default(); sheet.headers().len()];
        sheet.each_cell(&mut |cell| {
            surveys[cell.column].add(&cell);
            Ok(())
        })?;
        Ok(surveys)
    }

    fn add(&mut self, cell: &Cell) {
        match cell.value {
            Value::Missing => self.has_words_for_missing = true,
            Value::Flag(_) => self.flags.add(cell),
            Value::Text | Value::Guarded => {
                self.has_guarded |= cell.value == Value::Guarded;
                self.texts.add(cell);
            }
            Value::Whole(_, number) | Value::Code(number) | Value::Float(number) => {
                self.numbers += 1;
                self.needs_doubles |= number.is_finite() && f64::from(number as f32) != number;
                self.has_codes |= matches!(cell.value, Value::Code(_));
                self.has_floats |= matches!(cell.value, Value::Float(_));
                let [least, greatest] = self.range.unwrap_or([number; 2]);
                self.range = Some([least.min(number), greatest.max(number)]);
                let is_seed = number as i64 as f64 == number
                    && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
                if !is_seed && !number.is_nan() {
                    self.unfit_for_seeds.add(cell);
                }
            }
        }
        if cell.row == self.finite_rows && self.gap.is_none() {
            match cell.value.number().filter(|_| !matches!(cell.value, Value::Flag(_))) {
                Some(number) if (number as f32).is_finite() => self.finite_rows += 1,
                _ => {
                    let mut gap = CellCount::default();
                    gap.add(cell);
                    self.gap = gap.first;
                }
            }
        }
    }

    /// How many cells are not missing.
    pub fn values(&self) -> usize {
        self.numbers + self.flags.count + self.texts.count
    }

    /// The first of `len` rows that could not be a coordinate, and its text.
    pub fn first_gap(&self, len: usize) -> Option<(usize, &str)> {
        let text = self.gap.as_ref().map_or("", |(_, text)| text);
        (self.finite_rows < len).then_some((self.finite_rows, text))
    }

    /// The first cell that is not what the column's values are, if those are numbers or flags.
    pub fn first_stray(&self) -> Option<&(usize, String)> {
        let flag = self.flags.first.as_ref().filter(|_| self.numbers > 0);
        self.texts.first.iter().chain(flag).min()
    }

    /// Whether its numbers, or else its flags, are `times` as many as its other values.
    pub fn is_mostly_values(&self, times: usize) -> bool {
        let values = self.numbers.max(self.flags.count);
        values > 0
            && values >= times * (self.numbers + self.flags.count + self.texts.count - values)
    }

    pub fn infer(&self, stated: Stated) -> Inferred {
        let has_values = self.numbers + self.flags.count > 0;
        let [least, greatest] = self.range.unwrap_or_default();
        let within = |low: f64, high: f64| low <= least && greatest <= high;
        match stated {
            _ if self.first_stray().is_some() => Inferred::Text,
            Stated::Text if has_values => Inferred::Text,
            // `NA` alone is as likely Namibia.
            _ if !has_values && self.has_words_for_missing => Inferred::Blank(Type::String),
            Stated::Nothing if !has_values => Inferred::Blank(Type::I32),
            _ if !has_values => Inferred::Blank(Type::F32),
            _ if self.has_codes => Inferred::Identifiers,
            _ if self.flags.count > 0 => Inferred::Numbers(Type::Bool),
            _ if self.has_floats => Inferred::Numbers(Type::F32),
            Stated::Nothing | Stated::Other if within(i32::MIN.into(), i32::MAX.into()) => {
                Inferred::Numbers(Type::I32)
            }
            _ if within(0.0, u32::MAX.into()) => Inferred::Numbers(Type::U32),
            _ => Inferred::Identifiers,
        }
    }
}
