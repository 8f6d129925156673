//! End-to-end tests, in one binary: the public API and the `pcg` command, as users see them.

mod asset_outputs;
#[cfg(feature = "io")]
mod bake;
mod box_mistakes;
mod cli;
mod command;
mod custom_nodes;
mod documents;
mod extremes;
#[cfg(feature = "io")]
mod files;
mod float_mode;
mod gpu;
mod growth;
mod layers;
mod memory;
mod reference;
#[cfg(feature = "io")]
mod released;
mod round_trip;
mod sample_image;
mod shipped_graphs;
mod split;
#[cfg(feature = "io")]
mod tutorial;
mod warnings;
mod worlds;
