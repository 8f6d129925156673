//! End-to-end tests, in one binary: the public API and the `pcg` command, as users see them.

#[cfg(feature = "io")]
mod bake;
mod cli;
mod command;
mod custom_nodes;
mod extremes;
#[cfg(feature = "io")]
mod files;
mod gpu;
mod reference;
mod round_trip;
mod sample_image;
mod shipped_graphs;
mod tutorial;
mod worlds;
