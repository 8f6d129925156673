//! What the text of a cell stands for.

/// How statistics programs, databases, spreadsheets and people write that a value is absent.
const MISSING: [&str; 24] = [
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "#na",
    "#n/a n/a",
    "<na>",
    "nan",
    "-nan",
    "+nan",
    "null",
    "(null)",
    "<null>",
    "nil",
    "none",
    "undefined",
    "missing",
    "\\n",
    "-",
    "--",
    "–",
    "—",
    ".",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    /// Nothing, or a word for nothing.
    Missing,
    Flag(bool),
    /// Written without a point. The float keeps the sign of a zero.
    Whole(i128, f64),
    /// Digits that start with a zero, such as `007`, and would not survive as a number.
    Code(f64),
    Float(f64),
    Text,
    /// Text that was marked as such.
    Guarded,
}

impl Value {
    /// Reads trimmed text, in which `decimal` marks decimals.
    pub fn of(text: &str, decimal: char) -> Self {
        match number(text, decimal) {
            Some(number) if number.is_nan() => Self::Missing,
            Some(number) => {
                let digits = text.trim_start_matches(['+', '-', '−']);
                let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
                match digits.parse::<i128>() {
                    _ if is_whole && text.len() > 1 && text.starts_with('0') => Self::Code(number),
                    Ok(size) => Self::Whole(if number < 0.0 { -size } else { size }, number),
                    Err(_) => Self::Float(number),
                }
            }
            None if text.eq_ignore_ascii_case("true") => Self::Flag(true),
            None if text.eq_ignore_ascii_case("false") => Self::Flag(false),
            None if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) => Self::Missing,
            None => Self::Text,
        }
    }

    pub fn whole(whole: impl Into<i128>) -> Self {
        let whole = whole.into();
        Self::Whole(whole, whole as f64)
    }

    /// A flag is 0 or 1.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Flag(flag) => Some(flag.into()),
            Self::Whole(_, number) | Self::Code(number) | Self::Float(number) => Some(number),
            Self::Missing | Self::Text | Self::Guarded => None,
        }
    }
}

pub(super) fn number(text: &str, decimal: char) -> Option<f64> {
    match decimal == '.' && text.is_ascii() {
        true => text.parse().ok(),
        false => text.replace(decimal, ".").replace('−', "-").parse().ok(),
    }
}
