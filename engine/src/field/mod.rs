//! Field expressions: one value for each element of a domain.

mod expr;
mod value;

pub(crate) use expr::{Expr, Function, NoiseKind, NoiseSeed, NoiseTerm, Octaves, Term, TermId};
pub(crate) use value::Binding;
pub use value::Field;
