//! Field expressions: one value for each element of a domain.
//!
//! The functions here build them in Rust, and `+ - * /` work on the result. A built field is the
//! same as one that is parsed or loaded, and saves like one.
//!
//! ```
//! use pcg_engine::field::{Base, Field, fbm, noise, position};
//!
//! let hills = fbm(Base::Perlin, noise().frequency(0.03));
//! let height = (position().y() * 0.5 + hills).build()?;
//! let text = "component(position(), 1) * 0.5 + fbm(perlinNoise, { frequency: 0.03 })";
//! assert_eq!(height.to_string(), text);
//! assert_eq!(height, text.parse::<Field>()?);
//! assert_eq!(height.to_text(), "@P.y * 0.5 + fbm(perlinNoise, { frequency: 0.03 })");
//! # Ok::<(), pcg_engine::Error>(())
//! ```

mod apart;
mod box_measure;
mod build;
mod build_noise;
mod compile;
mod expr;
mod functions;
mod intern;
mod linear;
mod noise_options;
mod parse;
mod print;
mod scope;
mod span;
#[cfg(test)]
mod tests;
mod tokens;
mod typed;
mod value;
mod widths;

pub(crate) use box_measure::BOX_NAMES;
pub use box_measure::BoxMeasure;
pub use build::*;
pub use build_noise::*;
pub(crate) use compile::value_name;
pub(crate) use expr::{
    Expr, Function, NoiseKind, NoiseSeed, NoiseTerm, Octaves, Reference, Term, TermId,
};
pub use functions::FieldFunction;
pub use functions::calls::*;
pub(crate) use linear::Linear;
pub(crate) use parse::{is_text, parse, parse_typed};
pub(crate) use span::Span;
pub(crate) use value::Binding;
pub use value::Field;
