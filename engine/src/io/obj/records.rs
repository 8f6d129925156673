//! The lines of an OBJ or MTL file.

use std::str::{FromStr, SplitWhitespace};

use crate::error::shortened;
use crate::io::text;
use crate::{Error, Result};

/// A keyword and what follows it, with continued lines joined.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub keyword: &'a str,
    rest: &'a str,
}

/// Only comments and names can be in another encoding than UTF-8.
pub(super) fn decode(bytes: &[u8]) -> String {
    text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into())
}

/// Visits each record, and gives an error its line.
pub(super) fn each(text: &str, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let (mut joined, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let content = line.split('#').next().unwrap_or_default().trim_end();
        if content.ends_with('\\') {
            joined.extend([content.trim_end_matches('\\'), " "]);
        } else {
            joined.push_str(line);
            visit(Record::new(&joined)).map_err(|error| error.at_offset(text, offset))?;
            joined.clear();
        }
        offset += line.len();
    }
    visit(Record::new(&joined))
}

impl<'a> Record<'a> {
    fn new(line: &'a str) -> Self {
        let line = line.trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Self { keyword, rest }
    }

    /// The words before any comment.
    pub fn words(self) -> SplitWhitespace<'a> {
        self.rest.split('#').next().unwrap_or_default().split_whitespace()
    }

    /// All of it as a name, which may hold spaces, and a `#` that no space follows.
    pub fn name(self) -> &'a str {
        self.rest.split(" # ").next().unwrap_or_default().trim()
    }

    /// The length of its text.
    pub fn len(self) -> usize {
        self.rest.len()
    }

    /// Its words as finite numbers, of which there must be so many.
    pub fn numbers(self, least: usize) -> Result<Vec<f32>> {
        at_least(least, "numbers", self.words().map(number).collect::<Result<_>>()?)
    }
}

pub(super) fn number<T: FromStr + Copy + Into<f64>>(word: &str) -> Result<T> {
    word.parse().ok().filter(|&number: &T| number.into().is_finite()).ok_or_else(|| {
        Error::invalid(format!("expected a finite number such as 1.5, not {:?}", shortened(word)))
    })
}

pub(super) fn at_least<T>(least: usize, what: &str, found: Vec<T>) -> Result<Vec<T>> {
    match found.len() {
        len if len < least => {
            Err(Error::invalid(format!("expected at least {least} {what}, not {len}")))
        }
        _ => Ok(found),
    }
}
