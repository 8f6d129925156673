//! The `pcg` command. It parses arguments and prints reports, and leaves cooking to `pcg-engine`.

mod commands;
mod cooking;

use std::process::ExitCode;

use clap::Parser;

/// First-touch page faults can cost more than a cook, and this allocator has far fewer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Cooks seeded node graphs into the same bytes on every machine.
#[derive(Parser)]
#[command(name = "pcg", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print the report as JSON.
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(cli.json) {
        Ok(report) => {
            print!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
