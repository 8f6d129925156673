//! From a mark back to its place in a document's text.

use super::Mark;

/// The offset of a mark in valid JSON. One inside an array of strings counts them as lines.
pub(super) fn offset_of(text: &str, mark: Mark) -> Option<usize> {
    let mut starts = tokens(text).skip(mark.token()?).peekable();
    let Some(mut offset) = mark.offset() else { return starts.next() };
    starts.next_if(|&start| text[start..].starts_with('['));
    for start in starts {
        let (written, spelled) = escaped_length(text[start..].strip_prefix('"')?, offset);
        if spelled >= offset {
            return Some(start + 1 + written);
        }
        offset -= spelled + 1;
    }
    None
}

/// Where each key and value starts.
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

/// How many bytes of a string, from after its opening quote, spell its first `length` bytes, and
/// how many those are if it is shorter.
fn escaped_length(string: &str, length: usize) -> (usize, usize) {
    let (mut written, mut spelled) = (0, 0);
    while spelled < length {
        let (step, bytes) = match string.as_bytes()[written..] {
            [] | [b'"', ..] => break,
            [b'\\', b'u', ..] => {
                let unit = u32::from_str_radix(&string[written + 2..written + 6], 16).ok();
                // Each half of a surrogate pair is half of four bytes.
                (6, unit.and_then(char::from_u32).map_or(2, char::len_utf8))
            }
            [b'\\', ..] => (2, 1),
            _ => (1, 1),
        };
        (written, spelled) = (written + step, spelled + bytes);
    }
    (written, spelled)
}
