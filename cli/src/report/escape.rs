//! Users' text on a terminal, where a control character would be obeyed and not shown.

use std::borrow::Cow;
use std::fmt::Write;

/// A whole report, with every control character but line feeds and tabs escaped. JSON stays the same
/// JSON, since such a character can only be inside a string.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, |letter| is_control(letter) && !matches!(letter, '\n' | '\t'))
}

/// A name, with every control character escaped, so that it cannot start a line of its own.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escaped(text, is_control)
}

/// Those that part lines or reorder the text around them count too.
fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, is_hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            _ if !is_hidden(letter) => shown.push(letter),
            '\n' => shown += "\\n",
            '\r' => shown += "\\r",
            '\t' => shown += "\\t",
            _ => _ = write!(shown, "\\u{:04x}", u32::from(letter)),
        }
    }
    shown.into()
}
