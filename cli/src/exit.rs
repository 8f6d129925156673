//! How a command ends: 0 for success, 1 for a failure, 2 for a wrong command line.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Context, Error, Result};

use crate::report::printable;

#[derive(Debug)]
struct Misuse(String);

#[derive(Debug)]
struct FailedCheck(String);

/// An error in the command line that shows only once the command runs. It exits 2.
pub fn misuse(message: impl fmt::Display) -> Error {
    Error::msg(Misuse(format!("{message:#}")))
}

pub fn is_misuse(error: &Error) -> bool {
    error.is::<Misuse>()
}

/// A report that is printed like any other, but exits 1.
pub fn failed_check(report: String) -> Error {
    Error::msg(FailedCheck(report))
}

/// Prints a command's report or its error, and gives the exit code.
pub fn with(outcome: Result<String>) -> u8 {
    let printed = match outcome {
        Ok(report) => print(&report).map(|()| 0),
        Err(error) => error.downcast().and_then(|FailedCheck(report)| {
            print(&report)?;
            Ok(1)
        }),
    };
    printed.unwrap_or_else(|error| {
        say(&format!("error: {error:#}"));
        if is_misuse(&error) { 2 } else { 1 }
    })
}

/// Writes a line to stderr. If that is closed, the exit code is all that is left to say.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{}", printable(line));
}

/// A reader that has seen enough, as `head` has, is not a failure.
pub fn print(report: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(printable(report).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the report"),
    }
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for FailedCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
