//! The example graphs and worlds in this folder, for programs that have them built in.
//!
//! This crate is internal to `pcg` and has no stable API.

use include_dir::include_dir;
pub use include_dir::{Dir, File};

/// The whole folder.
pub static GRAPHS: Dir = include_dir!("$CARGO_MANIFEST_DIR");
