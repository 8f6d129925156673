//! Text to tree, and from a fault in the tree back to its place in the text.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use pcg_scheduler::FloatMode;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Json, Mark};
use crate::ceilings::{JSON_DEPTH, TEXT_BYTES, deeper};
use crate::{Error, ErrorKind, Result};

/// Parses `text` and hands the tree to `interpret`. An error from either gets a line and column.
pub(crate) fn read<T>(text: &str, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
    let _mode = FloatMode::standard();
    TEXT_BYTES.check(text.len())?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    interpret(&parse(text)?).map_err(|error| error.located(text, |token| tokens(text).nth(token)))
}

/// [`read`] for a file, whose name an error also gets.
pub(crate) fn read_file<T>(path: &Path, interpret: impl FnOnce(&Json) -> Result<T>) -> Result<T> {
    file_text(path).and_then(|text| read(&text, interpret)).map_err(|error| error.in_file(path))
}

fn file_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(TEXT_BYTES.most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot read the file: {cause}")))?;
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
        // The reader takes every shape of data, so depth is its only complaint.
        let error = match fault.is_data() {
            true => Error::new(ErrorKind::Limit, cause),
            false => Error::invalid(format!("not valid JSON: {cause}")),
        };
        let lines = text.split_inclusive('\n').take(fault.line().saturating_sub(1));
        error.at_offset(text, lines.map(str::len).sum::<usize>() + fault.column().saturating_sub(1))
    })
}

/// Where each key and value of valid JSON starts.
fn tokens(text: &str) -> impl Iterator<Item = usize> {
    let (mut in_string, mut is_escaped, mut in_word) = (false, false, false);
    text.bytes().enumerate().filter_map(move |(offset, byte)| {
        if in_string {
            in_string = is_escaped || byte != b'"';
            is_escaped = !is_escaped && byte == b'\\';
            return None;
        }
        in_string = byte == b'"';
        let was_in_word = in_word;
        in_word = byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        (b"\"[{".contains(&byte) || in_word && !was_in_word).then_some(offset)
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    tokens: &'a Cell<usize>,
    depth: usize,
}

impl Reader<'_> {
    fn next_mark(self) -> Mark {
        Mark::token(self.tokens.replace(self.tokens.get() + 1))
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
