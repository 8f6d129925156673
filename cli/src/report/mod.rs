//! The pieces that reports are made of, as JSON and as text.

pub mod addresses;
#[cfg(feature = "io")]
pub mod bake;
pub mod catalogue;
mod escape;
pub mod gpu;
pub mod item;
mod json;
pub mod origin;
pub mod param;
pub mod statistics;
mod text;
pub mod world;

pub use escape::{one_line, printable};
pub use json::{compact, milliseconds, pretty, quoted, sparse};
pub use text::{count, fixed, number_text, statistic, table, time};
