//! The flags of sort(1) that are no flags here, and what to write instead.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::args::{Cli, Command};

const TRANSLATIONS: [(&[&str], &str); 14] = [
    (&["-n", "--numeric-sort", "-g", "--general-numeric-sort"], "give the key a type: -k 1:num"),
    (&["--human-numeric-sort"], "give the key a type: -k 1:size"),
    (
        &["-V", "--version-sort"],
        "give the key a type: -k 1:version, or -k 1:natural for file names",
    ),
    (
        &["-f", "--ignore-case"],
        "give the key an option: -k 1:nocase, with --format lines for whole lines",
    ),
    (&["-M", "--month-sort"], "list the months as tiers: -k 1=jan,feb,mar,..., or use -k 1:date"),
    (&["-s", "--stable"], "drop it: records with equal keys always keep their order"),
    (&["-b", "--ignore-leading-blanks"], "drop it: the spaces around a cell never count"),
    (&["-c", "-C", "--check"], "use tiersort check"),
    (&["--merge"], "use tiersort merge"),
    (&["-R", "--random-sort"], "use shuf"),
    (&["--field-separator"], "write -d CHAR"),
    (&["--buffer-size"], "write -m SIZE"),
    (&["--temporary-directory"], "write -T DIR"),
    (&["--parallel"], "write -j N"),
];

/// The message for a call that failed on one of these flags.
pub fn translation(error: &clap::Error) -> Option<String> {
    let command = std::env::args_os().nth(1)?;
    let takes_keys =
        ["sort", "check", "merge", "split", "count"].iter().any(|name| command == *name);
    let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg) else { return None };
    if error.kind() != ErrorKind::UnknownArgument || !takes_keys {
        return None;
    }
    let (_, remedy) = TRANSLATIONS.iter().find(|(flags, _)| flags.contains(&flag.as_str()))?;
    Some(format!("{flag} is a flag of sort(1), not of tiersort\n  {remedy}"))
}

/// The message for `sort -m FILE...`, which parses, but with the first file as the memory limit.
pub fn merge_translation(cli: &Cli) -> Option<&'static str> {
    let Command::Sort(args) = &cli.command else { return None };
    let memory = args.run.input.memory.as_deref()?;
    let is_file = tiersort::parse_memory(memory).is_err() && Path::new(memory).is_file();
    is_file.then_some("-m is --memory here, and takes a size\n  to merge files, use tiersort merge")
}
