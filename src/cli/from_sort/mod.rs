//! Refusing a command line that was written for sort(1), with the one that does the same here.

mod call;
mod keys;

use std::ffi::OsString;

use call::Call;
use tiersort::Message;

use super::messages::Failure;

/// The refusal of `arguments` that did not parse, if a flag of sort(1) is the reason.
pub fn refuse_flag(arguments: &[OsString]) -> Option<Failure> {
    let call = Call::parse(arguments).filter(|call| call.takes_keys)?;
    let flag = call.foreign_flag.as_ref()?;
    Some(refusal(format!("{flag} is a flag of sort(1), not of tiersort"), &call))
}

/// The refusal of `-m FILE...`, which parses, but with the first file as the memory limit.
pub fn refuse_merge(arguments: &[OsString]) -> Option<Failure> {
    let call = Call::parse(arguments).filter(|call| call.merges)?;
    let cause = "-m is --memory here, and takes a size; to merge files, use tiersort merge";
    Some(refusal(cause.into(), &call))
}

/// Rewords an `error` about a key such as `2,2n`. Only the job can tell that no column has that name.
pub fn reword_key(arguments: &[OsString], error: &mut Message) {
    let Some(call) = Call::parse(arguments) else { return };
    let is_missing = |key| error.message.contains(&format!("no column \"{key}\""));
    if call.keys.iter().any(|key| keys::is_foreign(key) && is_missing(key)) {
        error.message += "; that is a key as sort(1) writes it";
        error.help = translation(&call);
    }
}

fn refusal(cause: String, call: &Call) -> Failure {
    Failure::usage(cause, translation(call))
}

/// The lines of help: the whole command, and what to know about it.
fn translation(call: &Call) -> Vec<String> {
    if call.letters.contains('R')
        || call.keys.iter().any(|key| keys::is_foreign(key) && key.contains('R'))
    {
        return vec!["to shuffle, use shuf".into()];
    }
    let keys = keys::translate(call);
    let words = keys.flags.iter().chain(&call.other_flags).chain(&call.files);
    let words: Vec<_> = words.map(|word| shell_word(word)).collect();
    let command = format!("tiersort {} {}", call.command, words.join(" "));
    let mut help = vec!["here, write:".into(), command.trim_end().into()];
    if keys.breaks_ties {
        help.push(
            "the last key breaks ties as sort(1) does; without it they keep their order".into(),
        );
    }
    help
}

/// `word` as a shell would take it, and as a terminal can show it.
fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=+:,./%@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    if word.chars().all(|c| c.is_ascii_graphic() || c == ' ' || c.is_alphanumeric()) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    format!("$'{}'", word.as_bytes().escape_ascii())
}
