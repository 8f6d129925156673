//! The tape: scalar SSA that runs over blocks of elements.
//!
//! Fields and per-point nodes write to a [`Trace`] through typed [values](F64), which shares equal
//! values as it goes. Finishing it gives a [`Program`], which is only structure, and [`Bindings`],
//! which are the numbers and planes of this one cook. A [`TapeCache`] turns each distinct program
//! into a [`Tape`] once: `schedule` drops dead values and moves each live one behind as many
//! filters as it can, and `alloc` gives out registers, with no step for most `conversions`. `run`
//! then feeds morsels through it block by block, with `eval` doing each instruction and `compact`
//! each filter, and joins the `survivors`. A `lookup` asks an image or an index about a block, and
//! a `tally` sums up a stage.

mod alloc;
mod cache;
mod compact;
mod conversions;
mod eval;
mod formulas;
mod hashing;
mod lookup;
mod matrices;
mod op;
mod registers;
mod run;
mod schedule;
mod sink;
mod survivors;
mod table;
mod tally;
mod trace;
mod value;

pub use cache::{Tape, TapeCache};
pub use lookup::{Asked, LOOKUP_STEPS, Lookup, Question, Serial, WordList};
pub use op::{Arithmetic, Class, Comparison, Instruction, Op, Table, Transcendental, ValueId};
pub use run::Results;
pub use schedule::Scheduled;
pub use tally::{Fold, Tally};
pub use trace::{Bindings, Program, Trace};
pub use value::{F32, F64, Mask, U32};
