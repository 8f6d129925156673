//! The graph document: loading, editing and saving. It cooks nothing.

mod address;
mod assets;
mod corrections;
mod edit;
mod files;
mod fingerprint;
mod images;
mod include;
mod inputs;
mod listing;
mod load;
mod map;
mod meta;
mod model;
mod named;
mod normals;
mod notes;
mod payload;
mod portable;
mod probe;
mod remove;
mod repath;
mod rules;
mod save;
mod short_reach;
mod space;
mod spawners;
mod stranded;
#[cfg(test)]
mod tests;
mod view;
mod wiring;
mod wrapper;

pub use listing::{Address, Scope};
pub(crate) use load::Loader;
pub use meta::Meta;
pub use model::Graph;
pub(crate) use model::{Connection, ExposedPin, Kind, Node, Output, Payload, Port, Slot, Wrapper};
pub(crate) use save::Purpose;
pub(crate) use short_reach::ShortReach;
pub(crate) use space::CellSpace;
pub use spawners::{Spawner, UnknownIds};
pub use stranded::Stranded;
pub use view::{NodePin, NodeView};
