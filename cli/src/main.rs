//! The `pcg` command. It parses arguments and prints reports, and leaves cooking to `pcg-engine`.
//!
//! `line` reads the command line into one of the `commands`, which returns its whole report, put
//! together from the pieces in `report`. `exit` turns that, or the error, into output and a code.

mod allocator;
mod commands;
mod cooking;
mod drawing;
mod exit;
#[cfg(feature = "io")]
mod exporting;
mod files;
mod gpu;
mod line;
mod number;
#[cfg(feature = "io")]
mod region;
mod report;
mod route;
mod subject;
mod target;
mod trace;
mod warnings;
#[cfg(feature = "io")]
mod watching;

use std::process::ExitCode;

fn main() -> ExitCode {
    let cli = line::read(std::env::args_os()).unwrap_or_else(|stop| stop.exit());
    let (outcome, traced) = (cli.command.run(cli.json), trace::finish());
    exit::with(outcome.and_then(|report| traced.map(|()| report)))
}
