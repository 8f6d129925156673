//! The graph document: loading, editing and saving. It cooks nothing.

mod address;
mod edit;
mod load;
mod meta;
mod model;
mod named;
mod payload;
mod wiring;
mod wrapper;

pub(crate) use load::Loader;
pub use meta::Meta;
pub use model::Graph;
pub(crate) use model::{Connection, ExposedPin, Kind, Node, Output, Payload, Port, Slot, Wrapper};
