//! From the arguments to a command, or to the complaint about them.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};

use super::args::{Cli, Command, MessageFormat};
use super::messages::{self, Failure};
use super::{from_sort, help};

/// It also settles the format of messages. Help and the version end the process here.
pub fn command(arguments: &[OsString]) -> Result<Command, Failure> {
    let parsed = parse(arguments).or_else(|error| match keep_equals_signs(arguments) {
        Some(arguments) => parse(&arguments),
        None => Err(error),
    });
    let cli = parsed.map_err(|error| complaint(&error, arguments))?;
    messages::use_json(cli.message_format == MessageFormat::Json);
    match from_sort::refuse_merge(arguments) {
        Some(refusal) => Err(refusal),
        None => Ok(cli.command),
    }
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let wants_long_help = arguments.iter().any(|argument| argument == "--help")
        || arguments.get(1).is_some_and(|command| command == "help");
    let layout = if wants_long_help { help::compact } else { help::shorten };
    let definition = layout(Cli::command()).mut_subcommands(layout);
    Cli::from_arg_matches(&definition.try_get_matches_from(arguments)?)
}

/// clap takes the `=` of `-t=` for the start of an empty value. `None` if there is no such flag.
fn keep_equals_signs(arguments: &[OsString]) -> Option<Vec<OsString>> {
    let is_separator_flag = |argument: &OsString| {
        let letters = argument.to_str().and_then(|text| text.strip_prefix('-')?.strip_suffix('='));
        letters
            .is_some_and(|letters| matches!(letters.trim_start_matches(['r', 'u', 'z']), "t" | "d"))
    };
    let at = arguments.iter().position(is_separator_flag)?;
    let mut arguments = arguments.to_vec();
    arguments[at].push("=");
    Some(arguments)
}

fn complaint(error: &clap::Error, arguments: &[OsString]) -> Failure {
    if !error.use_stderr() {
        error.exit();
    }
    messages::use_json(asks_for_json(arguments));
    match from_sort::refuse_flag(arguments) {
        Some(refusal) => refusal,
        None if messages::is_json() => Failure::of_clap(error),
        None => error.exit(),
    }
}

/// clap stops at the first wrong argument, which may come before this flag.
fn asks_for_json(arguments: &[OsString]) -> bool {
    let flags = arguments.split(|argument| argument == "--").next().unwrap_or_default();
    flags.iter().any(|flag| flag == "--message-format=json")
        || flags.windows(2).any(|pair| pair == ["--message-format", "json"])
}
