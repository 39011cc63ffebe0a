//! From the arguments to a command, or to the complaint about them.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{FromArgMatches, Parser};

use super::args::{Cli, Command, MessageFormat};
use super::messages::{self, Failure};
use super::{help, hints};

/// It also settles the format of messages. Help and the version end the process here.
pub fn command(arguments: &[OsString]) -> Result<Command, Failure> {
    let parsed = parse(arguments).or_else(|error| match keep_equals_signs(arguments) {
        Some(arguments) => parse(&arguments),
        None => Err(error),
    });
    let cli = parsed.map_err(|error| complaint(error, arguments))?;
    messages::use_json(cli.message_format == MessageFormat::Json);
    hints::refuse_merge(flags(arguments))?;
    Ok(cli.command)
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    if let Ok(cli) = Cli::try_parse_from(arguments) {
        return Ok(cli);
    }
    let wants_long_help = arguments.iter().any(|argument| argument == "--help")
        || arguments.get(1).is_some_and(|command| command == "help");
    let layout = if wants_long_help { help::compact } else { help::shorten };
    let definition = layout(Cli::definition()).mut_subcommands(layout);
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

fn complaint(mut error: clap::Error, arguments: &[OsString]) -> Failure {
    if !error.use_stderr() {
        error.exit();
    }
    messages::use_json(asks_for_json(arguments));
    escape_arguments(&mut error);
    match hint(&error, arguments) {
        None if !messages::is_json() => error.exit(),
        hint => Failure::of_clap(&error, hint),
    }
}

/// clap quotes arguments as they are, control characters and all.
fn escape_arguments(error: &mut clap::Error) {
    let context = Vec::from_iter(error.context().map(|(kind, value)| (kind, value.clone())));
    for (kind, value) in context {
        let ContextValue::String(text) = value else { continue };
        let shown = messages::shown(std::path::Path::new(&text));
        if shown != text {
            error.insert(kind, ContextValue::String(shown));
            // The tips quote the argument again.
            error.remove(ContextKind::Suggested);
        }
    }
}

fn hint(error: &clap::Error, arguments: &[OsString]) -> Option<&'static str> {
    let cli = Cli::definition();
    let command = arguments.iter().skip(1).find_map(|word| cli.find_subcommand(word))?;
    let flag = error.get(ContextKind::InvalidArg)?.to_string();
    // clap gives a flag of ours by its long name, however it was typed.
    let flag = match flag.split(' ').next()? {
        "--delimiter" => "-d",
        "--memory" => "-m",
        flag => return hints::for_flag(command.get_name(), flag),
    };
    let is_typed = arguments.iter().any(|word| word.to_string_lossy().starts_with(flag));
    hints::for_flag(command.get_name(), flag).filter(|_| is_typed)
}

/// The arguments before any `--`.
fn flags(arguments: &[OsString]) -> &[OsString] {
    arguments.split(|argument| argument == "--").next().unwrap_or_default()
}

/// clap stops at the first wrong argument, which may come before this flag.
fn asks_for_json(arguments: &[OsString]) -> bool {
    let flags = flags(arguments);
    flags.iter().any(|flag| flag == "--message-format=json")
        || flags.windows(2).any(|pair| pair == ["--message-format", "json"])
}
