//! The host's own node types: declaring one, and what it cooks with.

mod builder;
mod context;

pub use builder::NodeTypeBuilder;
pub use context::{NodeContext, NodeResult};
