//! End-to-end tests, in one binary: the public API and the `pcg` command, as users see them.

mod cli;
mod command;
mod custom_nodes;
mod extremes;
mod reference;
mod round_trip;
mod worlds;
