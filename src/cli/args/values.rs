//! Parsing the values of flags.

use std::str::FromStr;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MessageFormat {
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub enum Share {
    Count(u64),
    Percent(f64),
}

pub fn parse_share(text: &str) -> Result<Share, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().ok().map(Share::Percent),
        None => text.parse().ok().map(Share::Count),
    };
    share.ok_or("give a number of records, or a share such as 0.5%")
}

/// Parses one of the library's enums, and lists its names in help and completions.
pub fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T>
where
    T: ToString + FromStr<Err = tiersort::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(T::to_string)).try_map(|name| name.parse())
}

pub fn parse_character(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character"),
    }
}

pub fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        br"\0" => Ok(0),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or \"tab\""),
    }
}

/// A whole number, or any number of thousands, millions or billions.
pub fn parse_rows(text: &str) -> Result<u64, String> {
    let scaled =
        [("k", "e3"), ("m", "e6"), ("g", "e9")].into_iter().find_map(|(unit, exponent)| {
            let number = text.to_ascii_lowercase().strip_suffix(unit)?.to_owned();
            let rows: f64 = (number + exponent).parse().ok()?;
            // Only a whole number that is in range prints as one that parses.
            rows.to_string().parse().ok()
        });
    text.parse().ok().or(scaled).ok_or_else(|| "write it like 500, 2k or 10M".into())
}

/// The forms of `--memory`, but for a share of the machine.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let size = tiersort::parse_memory(text).ok().filter(|_| !text.contains('%'));
    size.ok_or_else(|| "write it like 500MB or 1GiB".into())
}
