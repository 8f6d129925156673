//! Text files as editors and spreadsheets save them.

use std::borrow::Cow;

use crate::{Error, Result};

/// UTF-8, or UTF-16 with a byte order mark. Every line ends in a line feed.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    let text = with_line_feeds(&decode_exactly(bytes)?).into_owned();
    match text.find('\0') {
        Some(offset) => Err(not_utf8(&text, offset)),
        None => Ok(text),
    }
}

/// [`decode`], but with every character as it is.
pub(super) fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Without its mark, UTF-16 is well-formed UTF-8 with a zero in its first character.
    let zero = text.bytes().take(2).position(|byte| byte == 0);
    match zero.or_else(|| is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER))?) {
        Some(offset) => Err(not_utf8(&text, offset)),
        None => Ok(text),
    }
}

pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// Gives an error the line and column of an offset, whatever ends the lines.
pub(super) fn blame(error: Error, text: &str, offset: usize) -> Error {
    let before = with_line_feeds(&text[..text.floor_char_boundary(offset)]);
    error.at_offset(&before, before.len())
}

fn not_utf8(text: &str, offset: usize) -> Error {
    blame(Error::invalid("this is not UTF-8; save the file as UTF-8"), text, offset)
}
