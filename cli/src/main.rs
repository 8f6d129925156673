//! The `pcg` command, as an executable with an allocator of its own.

mod allocator;

use std::env;
use std::process::ExitCode;

use pcg_cli::Invocation;

fn main() -> ExitCode {
    let program = Vec::from_iter(env::current_exe().map(Into::into));
    pcg_cli::run(Invocation { program, arguments: env::args_os().skip(1).collect() }).into()
}
