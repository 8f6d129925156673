//! Node params: the values that graphs hold, their schemas, and the types that nodes read them as.

mod check;
mod former;
mod schema;
mod typed;
mod value;
mod varying;

pub(crate) use check::Bounds;
pub(crate) use former::refuse_former_param;
pub(crate) use schema::Edition;
pub use schema::{ParamSchema, ParamType};
pub(crate) use typed::{Seed, Typed, choice};
pub use value::Param;
pub(crate) use varying::{List, Scalar, Source, Varying, Vector};
