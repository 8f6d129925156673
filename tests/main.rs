//! End-to-end tests, in one binary: the public API and the `pcg` command, as users see them.

mod cli;
mod command;
mod reference;
mod round_trip;
