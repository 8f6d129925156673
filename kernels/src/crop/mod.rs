//! The part of a geometry that touches a box.
//!
//! An [`Index`] puts a geometry's loose points, segments and `areas` in a `tree`. It answers a box
//! with a [`Selection`] of points and `runs`, of which `part` makes a geometry. That depends on
//! nothing that was left out, so it stays the same when something far away is edited. The `rows`
//! of a table of edits are selected thing by thing.

mod areas;
mod index;
mod part;
mod rows;
mod runs;
mod shapes;
mod tree;

pub use index::{Index, Options, Selection};
pub use part::{RUN_ARC, RUN_OF, is_part, keep, line_of, start_arc};
pub use rows::set_columns;
pub use shapes::{Placement, Shapes};
