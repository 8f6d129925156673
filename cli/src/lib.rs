//! The `pcg` command. It parses arguments and prints reports, and leaves cooking to `pcg-engine`.
//!
//! It is a library only so that the Python package can hold the command. It has no stable API.
//!
//! `line` reads the command line into one of the `commands`, which returns its whole report, put
//! together from the pieces in `report`. `exit` turns that, or the error, into output and a code.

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

use std::ffi::OsString;
use std::sync::OnceLock;

/// A command line, and the way to start this program again.
#[derive(Clone)]
pub struct Invocation {
    /// An executable, and any words that it needs to become `pcg`.
    pub program: Vec<OsString>,
    /// The words that follow `pcg`.
    pub arguments: Vec<OsString>,
}

static INVOCATION: OnceLock<Invocation> = OnceLock::new();

/// Runs the one command of this process, and returns its exit code, unless it ends the process itself.
pub fn run(invocation: Invocation) -> u8 {
    let arguments = INVOCATION.get_or_init(|| invocation).arguments.iter().cloned();
    let cli = line::read(["pcg".into()].into_iter().chain(arguments));
    let cli = cli.unwrap_or_else(|stop| stop.exit());
    let (outcome, traced) = (cli.command.run(cli.json), trace::finish());
    exit::with(outcome.and_then(|report| traced.map(|()| report)))
}
