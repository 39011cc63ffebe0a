//! The settings of an order that cannot go together.

use super::Order;
use crate::error::{Error, Result, quoted};
use crate::format::{Format, csv};

const MAX_KEYS: usize = 1024;
const MAX_EXTRACTS: usize = 16;

impl Order {
    pub(super) fn validate(&self) -> Result<()> {
        if self.keys.len() + self.only.len() > MAX_KEYS {
            return Err(Error::usage(format!("there are more than {MAX_KEYS} keys"))
                .note("give fewer, or none to order by the whole record"));
        }
        if let Some(group) = self.group.filter(|group| !(1..=self.keys.len()).contains(group)) {
            let cause = format!("--group {group} has to be from 1 to the number of keys");
            return Err(
                Error::usage(cause).note("give each a -k, as in -k day -k region --group 2")
            );
        }
        if self.extracts.len() > MAX_EXTRACTS {
            return Err(Error::usage(format!("--extract is given more than {MAX_EXTRACTS} times"))
                .note("one pattern may have many named groups"));
        }
        let mut lists = self.only.iter().filter(|it| it.comparison().is_none()).map(|it| &it.key);
        if let Some(key) = lists.find(|key| !key.lists_some_values()) {
            let cause = format!("--only {} has to list values, and not *", quoted(key.to_string()));
            return Err(
                Error::usage(cause).note("list those to keep, as in --only level=fatal,error")
            );
        }
        match self.contradiction() {
            Some((cause, remedy)) => Err(Error::usage(cause).note(remedy)),
            None => Ok(()),
        }
    }

    /// A cause and its remedy.
    fn contradiction(&self) -> Option<(&'static str, &'static str)> {
        let format_is_among =
            |formats: &[Format]| self.format.is_none_or(|format| formats.contains(&format));
        let is_separated = format_is_among(&[Format::Csv, Format::Tsv]);
        let has_marks = self.delimiter.or(self.quote).or(self.escape).is_some();
        let is_by_lines = format_is_among(&[Format::Words, Format::Log]);
        let mut marks = self.quote.iter().chain(&self.escape);

        Some(if self.delimiter.is_some_and(|byte| !csv::can_separate(byte)) {
            (
                "the delimiter cannot be used",
                "it is one ASCII character, and not a quote or a line end",
            )
        } else if !marks.clone().all(u8::is_ascii_punctuation) {
            ("the quote or escape cannot be used", "each is one ASCII punctuation mark")
        } else if marks.any(|&mark| Some(mark) == self.delimiter) {
            ("the delimiter is also the quote or the escape", "change one of them")
        } else if self.delimiter == Some(0) && self.zero_terminated {
            ("the delimiter is also what ends a record", "drop -z, or change -d")
        } else if self.delimiter.is_some() && !is_separated {
            ("a delimiter goes with csv and tsv only", "drop -d or --format")
        } else if self.quote.is_some() && !format_is_among(&[Format::Csv]) {
            ("--quote goes with csv only", "drop it, or give --format csv")
        } else if self.escape.is_some() && !is_separated {
            ("--escape goes with csv and tsv only", "drop it or --format")
        } else if self.record_start.is_some() && (has_marks || !is_by_lines) {
            (
                "--record-start goes with words and logs only",
                "drop --format, -d, --quote and --escape",
            )
        } else if self.header == Some(true) && self.format == Some(Format::Jsonl) {
            ("JSON Lines has no header", "drop --header")
        } else if self.header == Some(true) && self.format == Some(Format::Log) {
            ("a log has no header", "to keep its first line on top: --header-lines 1")
        } else if self.header.is_some() && self.header_lines.is_some() {
            ("--header-lines goes without --header and --no-header", "drop one")
        } else if self.comments.iter().any(String::is_empty) {
            ("--comment is empty", "give what the comment lines start with")
        } else {
            return None;
        })
    }
}
