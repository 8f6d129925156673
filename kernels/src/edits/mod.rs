//! Hand edits: a table of removals, moves, replacements and additions, keyed by id.
//!
//! `cell` reads the table's values, `table` folds its rows into one outcome for each id, and `apply`
//! brings those about. Nothing but `apply` sees the points, so every cell of a world reads the same.

mod apply;
mod cell;
mod table;

pub use apply::{DistantMove, Edited, Window};
pub use table::{Edits, OP, Row, SOURCE_ROW};
