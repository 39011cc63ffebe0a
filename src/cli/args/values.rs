//! Parsing the values of flags.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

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
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or \"tab\""),
    }
}
