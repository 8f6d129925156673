//! Keeping text as text in a CSV file, for a spreadsheet and for our own reader.
//!
//! Text that either would take for something else is written after an apostrophe. Any other
//! apostrophe, as in `'Gala'`, is part of the text.

use super::cell::Value;

const MARK: char = '\'';

/// What starts a formula, in narrow and wide forms.
const OPERATORS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Appends the cell that stands for `text`. `is_forced` marks even an empty one.
pub(super) fn push_guarded(cell: &mut String, text: &str, is_forced: bool) {
    let is_marked = needs_mark(text) && (is_forced || !text.is_empty());
    cell.extend(is_marked.then_some(MARK));
    cell.push_str(text);
}

/// The text that a cell stands for, if it is guarded.
pub(super) fn unguarded(cell: &str) -> Option<&str> {
    cell.strip_prefix(MARK).filter(|text| needs_mark(text))
}

/// Apostrophes in front make no difference, so that a mark is never mistaken for text's own.
fn needs_mark(text: &str) -> bool {
    let core = text.trim_start_matches(|it: char| it == MARK || it.is_whitespace()).trim_end();
    core.starts_with(OPERATORS)
        || text.contains(|letter: char| letter.is_control() && letter != '\n')
        || (core.starts_with('#') && core.ends_with(['!', '?']))
        || Value::of(core, '.') != Value::Text
        || is_quantity(core)
}

/// Whether a spreadsheet in some locale could make a number or a date of it: `1,5`, `10%`, `3/4`,
/// `1,5e3`, `9:30 am`, `SEPT2`.
fn is_quantity(text: &str) -> bool {
    let is_notation = |word: &str| {
        let word = word.to_lowercase();
        matches!(&*word, "" | "e" | "t" | "am" | "pm")
            || (word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word)))
    };
    text.contains(|letter: char| letter.is_ascii_digit())
        && !(text.starts_with(['e', 'E', 't', 'T']) || text.ends_with(MARK))
        && text.split(|letter: char| !letter.is_alphabetic()).all(is_notation)
}
