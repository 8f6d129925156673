//! JSON as JavaScript reads and prints it: ordered keys, f64 numbers, and −0 kept.

mod access;
mod locate;
mod print;
mod read;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use access::Object;
pub(crate) use print::{Layout, number_text, quoted, utf16_order};
pub(crate) use read::{Source, is_comment, read, read_file};
pub(crate) use tree::{Json, Shape, array_index};

pub(crate) use crate::mark::Mark;
