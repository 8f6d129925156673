//! The graph document: loading, editing and saving. It cooks nothing.

mod model;

pub use model::Graph;
pub(crate) use model::{Connection, ExposedPin, Kind, Node, Output, Payload, Port, Wrapper};
