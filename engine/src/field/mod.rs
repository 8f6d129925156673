//! Field expressions: one value for each element of a domain.

mod compile;
mod expr;
mod functions;
mod intern;
mod noise_options;
mod parse;
mod tokens;
mod value;
mod widths;

pub(crate) use compile::value_name;
pub(crate) use expr::{
    Expr, Function, NoiseKind, NoiseSeed, NoiseTerm, Octaves, Reference, Term, TermId,
};
pub use functions::FieldFunction;
pub(crate) use value::Binding;
pub use value::Field;
