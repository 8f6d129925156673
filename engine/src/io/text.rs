//! Text files as editors and spreadsheets save them.

use crate::{Error, Result};

/// UTF-8, or UTF-16 with a byte order mark. Every line ends in a line feed.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    };
    match text
        .find('\0')
        .or_else(|| text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed))
    {
        Some(offset) => {
            Err(Error::invalid("this is not UTF-8; save the file as UTF-8")
                .at_offset(&text, offset))
        }
        None => Ok(text),
    }
}
