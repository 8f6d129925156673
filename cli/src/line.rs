//! Reading the command line.
//!
//! clap does the parsing. A pass before it applies the rules that every flag shares, so that no
//! command states them: a value may start with `-` but not with `--`, and is never blank; a switch
//! may be written `=true` or `=false`; and help is given only for a line that is otherwise right.

use std::ffi::OsString;

use clap::error::{Error, ErrorKind};
use clap::{Arg, ArgAction, Command, CommandFactory, Parser};

use crate::commands;

/// Cooks seeded node graphs into the same bytes on every machine.
#[derive(Parser)]
#[command(name = "pcg", bin_name = "pcg", version, disable_version_flag = true)]
#[command(arg = Arg::new("version").short('v').long("version").action(ArgAction::Version).help("Print the version"))]
pub struct Cli {
    #[command(subcommand)]
    pub command: commands::Command,
    /// Print the report as JSON.
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
}

/// The error is also how help and the version come back.
pub fn read(words: impl IntoIterator<Item = OsString>) -> Result<Cli, Error> {
    let Line { mut words, command_end, wants_help } = Line::read(words)?;
    let parsed = Cli::try_parse_from(&words);
    let lacks_only_arguments = |error: &Error| {
        use ErrorKind::*;
        matches!(
            error.kind(),
            MissingRequiredArgument | MissingSubcommand | DisplayHelpOnMissingArgumentOrSubcommand
        )
    };
    if wants_help && parsed.as_ref().err().is_none_or(lacks_only_arguments) {
        words.truncate(command_end);
        words.push("--help".into());
        return Cli::try_parse_from(words);
    }
    parsed
}

/// The words, with each value joined to its flag, and without help or switches that are off.
struct Line {
    words: Vec<OsString>,
    /// How many words it takes to name the command.
    command_end: usize,
    wants_help: bool,
}

impl Line {
    fn read(words: impl IntoIterator<Item = OsString>) -> Result<Self, Error> {
        let mut command = Cli::command();
        command.build();
        let mut rest = words.into_iter().peekable();
        let mut line =
            Self { words: Vec::from_iter(rest.next()), command_end: 1, wants_help: false };
        let mut switches = Vec::new();
        while let Some(word) = rest.next_if(|word| word != "--") {
            let text = if word == "-h" { "--help".into() } else { word.to_string_lossy() };
            let (flag, given) = text.split_once('=').map_or((&*text, None), |(a, b)| (a, Some(b)));
            let Some(takes_value) = takes_value(&command, flag) else {
                if let Some(inner) = command.find_subcommand(&word) {
                    (command, line.command_end) = (inner.clone(), line.words.len() + 1);
                }
                line.words.push(word);
                continue;
            };
            let mut refuse =
                |fault| command.error(ErrorKind::InvalidValue, format!("{flag} {fault}"));
            match (takes_value, given) {
                (true, None) => {
                    let value = rest.next_if(|next| !next.as_encoded_bytes().starts_with(b"--"));
                    let value = value.filter(|value| !value.to_string_lossy().trim().is_empty());
                    let value = value.ok_or_else(|| refuse("needs a value"))?;
                    line.words.push([word, value].join("=".as_ref()));
                }
                (true, Some(value)) if value.trim().is_empty() => {
                    return Err(refuse("needs a value"));
                }
                (true, Some(_)) => line.words.push(word),
                (false, _) if switches.iter().any(|seen| seen == flag) => {
                    return Err(refuse("is given more than once"));
                }
                (false, None | Some("true" | "false")) => {
                    switches.push(flag.to_owned());
                    match (flag, given) {
                        (_, Some("false")) => {}
                        ("--help", _) => line.wants_help = true,
                        _ => line.words.push(flag.into()),
                    }
                }
                (false, Some(_)) => {
                    return Err(refuse("is a switch: it takes only =true or =false"));
                }
            }
        }
        line.words.extend(rest);
        Ok(line)
    }
}

/// `None` unless the command has this flag.
fn takes_value(command: &Command, flag: &str) -> Option<bool> {
    let name = flag.strip_prefix("--")?;
    let known = command.get_arguments().find(|known| known.get_long() == Some(name))?;
    Some(known.get_action().takes_values())
}
