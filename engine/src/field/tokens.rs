//! The tokens of the text syntax.

use crate::error::shortened;
use crate::json::{Mark, is_comment};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Text(String),
    /// One that starts with `$` is a named value, unless it is a key.
    Name(&'a str),
    /// `@name`, without the `@`.
    Attribute(&'a str),
    /// `.x`, `.y`, `.z` or `.w`, as the index.
    Component(usize),
    Symbol(&'static str),
    End,
}

pub(super) const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// A symbol comes before any that is its prefix.
const SYMBOLS: [&str; 20] = [
    "||", "&&", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "(", ")", "[", "]", "{", "}",
    ",", ":",
];

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$')
}

/// Whether this is one name token.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_letter)
}

/// How much of a text can follow `@` or `$`. Such a name is the user's own, in any script.
pub(super) fn own_name(text: &str) -> &str {
    let end = text.find(|letter: char| !is_name_letter(letter) && !letter.is_alphanumeric());
    &text[..end.unwrap_or(text.len())]
}

/// The first token at or after `from`, and the offsets of its start and end. `whole` marks the text.
pub(super) fn next(text: &str, from: usize, whole: Mark) -> Result<(Token<'_>, usize, usize)> {
    let rest = text[from..].trim_start_matches([' ', '\t', '\r', '\n']);
    let start = text.len() - rest.len();
    let (token, length) = first(rest).map_err(|error| error.at(whole.inside(start)))?;
    Ok((token, start, start + length))
}

fn first(text: &str) -> Result<(Token<'_>, usize)> {
    let Some(letter) = text.chars().next() else { return Ok((Token::End, 0)) };
    if text.strip_prefix('.').unwrap_or(text).starts_with(|it: char| it.is_ascii_digit()) {
        number(text)
    } else if matches!(letter, '"' | '\'') {
        string(text, letter)
    } else if matches!(letter, '@' | '$' | '.') {
        let name = own_name(&text[1..]);
        let token = match letter {
            '$' => Token::Name(&text[..=name.len()]),
            '@' if name.is_empty() => return Err(nameless('@', "attribute")),
            '@' => Token::Attribute(name),
            _ => Token::Component(component(name)?),
        };
        Ok((token, name.len() + 1))
    } else if is_comment(text) {
        Err(Error::invalid(r#"a field has no comments; write a "note" on its node"#))
    } else if is_name_letter(letter) {
        let length = text.find(|it| !is_name_letter(it)).unwrap_or(text.len());
        Ok((Token::Name(&text[..length]), length))
    } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        Ok((Token::Symbol(symbol), symbol.len()))
    } else {
        let hint = match letter {
            '%' => "; use mod(x, y) or rem(x, y)",
            '^' => "; use pow(a, b)",
            '?' => "; use select(condition, a, b)",
            '=' => "; use == to compare",
            '!' => "; use x == 0",
            _ => "",
        };
        Err(Error::invalid(format!("unexpected character {letter:?}{hint}")))
    }
}

pub(super) fn nameless(sign: char, function: &str) -> Error {
    Error::invalid(format!(
        r#"expected a name after `{sign}`; for one with other characters, write {function}("…")"#
    ))
}

fn component(name: &str) -> Result<usize> {
    COMPONENTS.iter().position(|it| *it == name).ok_or_else(|| {
        Error::invalid(format!(
            "`.{}` is not .x, .y, .z or .w; use vec(v.x, v.z) for several, or component(v, index)",
            shortened(name)
        ))
    })
}

fn number(text: &str) -> Result<(Token<'_>, usize)> {
    fn past_digits(text: &str) -> &str {
        text.trim_start_matches(|letter: char| letter.is_ascii_digit())
    }
    let rest = past_digits(text);
    let rest = rest.strip_prefix('.').map_or(rest, past_digits);
    let exponent =
        rest.strip_prefix(['e', 'E']).map(|it| it.strip_prefix(['+', '-']).unwrap_or(it));
    let length = text.len() - exponent.map_or(rest, past_digits).len();
    let x = text[..length].parse().map_err(|_| Error::invalid("the exponent has no digits"))?;
    Ok((Token::Number(x), length))
}

fn string(text: &str, quote: char) -> Result<(Token<'_>, usize)> {
    // In UTF-16, as two escapes may make up one character.
    let (mut units, mut letters) = (Vec::new(), text[1..].chars());
    loop {
        let letter = match letters.next() {
            None | Some('\n') => {
                return Err(Error::invalid("the string is not closed on its line"));
            }
            Some(letter) if letter == quote => break,
            Some('\\') => match letters.next() {
                Some(letter @ ('"' | '\'' | '\\' | '/')) => letter,
                Some('b') => '\u{8}',
                Some('f') => '\u{c}',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('u') => {
                    let unit =
                        (0..4).try_fold(0, |it, _| Some(it * 16 + letters.next()?.to_digit(16)?));
                    let unit = unit.ok_or_else(|| Error::invalid(r"\u needs four hex digits"))?;
                    units.push(unit as u16);
                    continue;
                }
                _ => {
                    let valid = r#"\" \' \\ \/ \b \f \n \r \t \uXXXX"#;
                    return Err(Error::invalid(format!("unknown escape; valid: {valid}")));
                }
            },
            Some(letter) => letter,
        };
        units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
    }
    let string = String::from_utf16(&units)
        .map_err(|_| Error::invalid("the string has half of a surrogate pair"))?;
    Ok((Token::Text(string), text.len() - letters.as_str().len()))
}
