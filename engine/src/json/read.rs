//! Text to tree.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pcg_scheduler::FloatMode;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::locate::offset_of;
use super::{Json, Mark};
use crate::ceilings::{JSON_DEPTH, TEXT_BYTES, deeper};
use crate::error::line_and_column;
use crate::file::{FileSource, cannot_read};
use crate::{Error, ErrorKind, Result};

/// Parses `text` and hands the tree to `interpret`. An error from either gets a line and column.
pub(crate) fn read<T>(text: &str, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
    let _mode = FloatMode::standard();
    TEXT_BYTES.check(text.len())?;
    let text = without_byte_order_mark(text);
    interpret(&parse(text)?).map_err(|error| error.located(text, |mark| offset_of(text, mark)))
}

/// [`read`] for a file, whose name an error also gets.
pub(crate) fn read_file<T>(path: &Path, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
    Source::open(&FileSource::default(), path)?.read(interpret)
}

/// A file's text, kept to find the place of a fault that shows only later.
pub(crate) struct Source {
    path: PathBuf,
    text: String,
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

impl Source {
    pub fn open(files: &FileSource, path: &Path) -> Result<Self> {
        let text = file_text(files, path).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), text })
    }

    /// As [`read_file`].
    pub fn read<T>(&self, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
        read(&self.text, interpret).map_err(|error| error.in_file(&self.path))
    }

    /// `file:line:column`.
    pub fn place(&self, mark: Mark) -> Option<String> {
        let text = without_byte_order_mark(&self.text);
        let [line, column] = line_and_column(text, offset_of(text, mark)?);
        Some(format!("{}:{line}:{column}", self.path.display()))
    }
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Whether a text starts with a comment, as JavaScript writes them.
pub(crate) fn is_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

fn file_text(files: &FileSource, path: &Path) -> Result<String> {
    // A document may come through a pipe.
    let file: Box<dyn Read> = match files.is_on_disk(path) {
        true => Box::new(File::open(path).map_err(cannot_read)?),
        false => Box::new(files.open(path)?),
    };
    let mut bytes = Vec::new();
    file.take(TEXT_BYTES.most as u64 + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
    TEXT_BYTES.check(bytes.len())?;
    String::from_utf8(bytes).map_err(|fault| match fault.as_bytes() {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            Error::invalid("the file is UTF-16; save it as UTF-8")
        }
        bytes => {
            let before = String::from_utf8_lossy(&bytes[..fault.utf8_error().valid_up_to()]);
            Error::invalid("this is not UTF-8; save the file as UTF-8")
                .at_offset(&before, before.len())
        }
    })
}

fn parse(text: &str) -> Result<Json> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let tokens = Cell::new(0);
    let tree = Reader { tokens: &tokens, depth: 0 }.deserialize(&mut parser);
    tree.and_then(|tree| parser.end().map(|()| tree)).map_err(|fault| {
        let message = fault.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let lines = text.split_inclusive('\n').take(fault.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + fault.column().saturating_sub(1);
        // The reader takes every shape of data, so depth is its only complaint.
        let error = match fault.is_data() {
            true => Error::new(ErrorKind::Limit, cause),
            false if text.get(offset..).is_some_and(is_comment) => Error::invalid(
                r#"not valid JSON: it has no comments; write a "note" on a node, a param or a level"#,
            ),
            false if fault.column() == 0 && cause.starts_with("control character") => {
                let end = offset.saturating_sub(1);
                let why = "not valid JSON: the string is not closed on its line; a long field may be an array of strings";
                return Error::invalid(why).at_offset(text, end);
            }
            false => Error::invalid(format!("not valid JSON: {cause}")),
        };
        error.at_offset(text, offset)
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    tokens: &'a Cell<usize>,
    depth: usize,
}

impl Reader<'_> {
    fn next_mark(self) -> Mark {
        Mark::at_token(self.tokens.replace(self.tokens.get() + 1))
    }

    fn nested<E: de::Error>(self) -> Result<Self, E> {
        JSON_DEPTH.check(self.depth + 1).map_err(E::custom)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Json;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Json, D::Error> {
        let mark = self.next_mark();
        Ok(parser.deserialize_any(self)?.marked(mark))
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok((value as f64).into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Json, A::Error> {
        let (inner, mut items) = (self.nested()?, Vec::new());
        deeper(|| {
            while let Some(item) = array.next_element_seed(inner)? {
                items.push(item);
            }
            Ok(Json::array(items))
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json, A::Error> {
        let (inner, mut members) = (self.nested()?, Vec::new());
        deeper(|| {
            while let Some(key) = object.next_key_seed(inner)? {
                let key = key.text().map_err(de::Error::custom)?.clone();
                members.push((key, object.next_value_seed(inner)?));
            }
            Ok(Json::object(members))
        })
    }
}
