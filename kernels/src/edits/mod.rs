//! Hand edits: a table of removals, moves, replacements and additions, keyed by id.
//!
//! `cell` reads the table's values, `table` folds its rows into one outcome for each id, `setting`
//! converts their values, and `apply` brings it all about, or `traced` on a tape. An outcome depends on the table alone, so
//! every cell of a world comes to the same one.

mod apply;
mod cell;
mod setting;
mod table;
mod traced;

pub use apply::{DistantMove, Edited, Window};
pub use setting::ASSET;
pub use table::{Edits, OP, Row, SOURCE_ROW, VERBS};
pub use traced::TracedEdits;
