//! `NAME: LEVEL... class` becomes the name, keyed by its class and then itself.
//!
//! [`Class`] parses a line of any form, and `usual_lines` the tidy ones, with the vector code of
//! `levels`. Both pack the levels, last first, into groups of fixed length that compare as bytes.

mod levels;
mod usual_lines;

use std::borrow::Cow;

use self::levels::SCALE;
use super::rules::{ListRules, unknown_word};
use super::separators::is_separator;
use crate::cpu::Vectors;
use crate::error::{Error, LazyError, nearest};
use crate::format::csv::{between_quotes, unquoted};
use crate::format::text::{is_space, trim_by, trim_end_by};
use crate::input::Encoding;
use crate::key::class::{LEVELS, words};
use crate::key::text;
use crate::record::{Items, ScanOutput, Target};

pub struct Class;

impl ListRules for Class {
    /// The words of the levels, with or without "class" after them.
    type Tier<'a> = &'a [u8];

    const COMMAND: &str = "class";
    const TIER: &str = "class";
    const TIER_FLAG: &str = "--class";

    #[inline(always)]
    fn scan_fast(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        output: &mut ScanOutput,
        vectors: impl Vectors,
    ) -> usize {
        usual_lines::append_lines(chunk, at, line_feeds, items(output), vectors)
    }

    #[inline]
    fn parse_line(text: &[u8]) -> Result<(Cow<'_, [u8]>, &[u8]), LazyError> {
        split(text)
    }

    /// As for a `:class` key, the word "class" is optional.
    fn parse_cell(value: &[u8]) -> Result<&[u8], LazyError> {
        let mut words = words(value).rev().peekable();
        words.next_if(|word| word.eq_ignore_ascii_case(b"class"));
        if words.peek().is_none() {
            return Err(Box::new(|| Error::bad_input("the class has no level").note(CHOICES)));
        }
        verify_levels(words, CHOICES)?;
        Ok(value)
    }

    /// A spreadsheet may keep the colon in the name's cell.
    fn name_in_cell(value: &[u8]) -> &[u8] {
        trim_end_by(value.strip_suffix(b":").unwrap_or(value), is_space)
    }

    #[inline]
    fn write(name: &[u8], encoding: Encoding, class: &[u8], output: &mut ScanOutput) -> usize {
        let levels = words(class).rev().filter_map(level);
        let items = items(output);
        let body = items.begin();
        SCALE.encode(levels, &mut items.bytes);
        let mut payload_start = items.bytes.len() - body;
        text::escape(&encoding.decode(name), &mut items.bytes);
        let key_len = items.bytes.len() - body;
        // The end of the key serves as the payload, unless the name was changed for it.
        if items.bytes[body + payload_start..] != *name {
            payload_start = key_len;
            items.bytes.extend(name);
        }
        items.bytes.push(b'\n');
        items.finish(body, key_len, payload_start);
        0
    }
}

#[inline(always)]
fn items<'a>(output: &'a mut ScanOutput) -> &'a mut Items {
    match &mut output.target {
        Target::Items(items) => items,
        Target::Tiers(_) => unreachable!("only a task with tiers is partitioned"),
    }
}

fn level(word: &[u8]) -> Option<u32> {
    LEVELS.iter().position(|level| word.eq_ignore_ascii_case(level.as_bytes())).map(|at| at as u32)
}

/// Parts a line into the name and a valid class. The name ends at the last colon, comma or
/// semicolon; failing that, at the first tab.
fn split(text: &[u8]) -> Result<(Cow<'_, [u8]>, &[u8]), LazyError> {
    let at_tab = || memchr::memchr(b'\t', text).map(|tab| split_at(text, tab));
    match memchr::memrchr3(b':', b',', b';', text).map(|mark| split_at(text, mark)) {
        // The mark may be part of a name that a tab ends.
        Some(Err(why)) => at_tab().and_then(Result::ok).ok_or(why),
        Some(parts) => parts,
        None => at_tab()
            .unwrap_or_else(|| Err(invalid("there is no colon between the name and the class"))),
    }
}

fn split_at(text: &[u8], at: usize) -> Result<(Cow<'_, [u8]>, &[u8]), LazyError> {
    let class = trim_by(&text[at + 1..], is_space);
    let class = between_quotes(class).unwrap_or(class);
    verify(class)?;
    let name = trim_end_by(&text[..at], is_separator);
    // A spreadsheet may keep the colon in the name's cell.
    let after_colon = text[at] == b':' || name.ends_with(b":");
    let name = if text[at] == b':' { name } else { name.strip_suffix(b":").unwrap_or(name) };
    let typed = trim_end_by(name, is_space);
    let name = unquoted(typed);
    if name.is_empty() {
        return Err(invalid("a class with no name"));
    }
    if name.len() == typed.len() && swallows_levels(typed, after_colon) {
        return Err(invalid("cannot tell where the name ends; put it in quotes"));
    }
    Ok((name, class))
}

/// Whether `name` seems to hold levels of its own class, as in `a: upper, middle class`, or a whole
/// earlier record. `after_colon` says that a colon ended it.
fn swallows_levels(name: &[u8], after_colon: bool) -> bool {
    let is_mark = |byte: &u8| *byte == b':' || (!after_colon && matches!(byte, b',' | b';'));
    let Some(mark) = name.iter().rposition(is_mark) else { return false };
    let tail = || words(&name[mark + 1..]);
    let mut from_level = tail().skip_while(|word| level(word).is_none());
    if from_level.any(|word| word.eq_ignore_ascii_case(b"class")) {
        true
    } else if name[mark] == b':' {
        !after_colon && tail().any(|word| nearest(word, LEVELS.iter()).is_some())
    } else {
        tail().next().is_some() && tail().all(|word| level(word).is_some())
    }
}

fn verify(class: &[u8]) -> Result<(), LazyError> {
    let mut words = words(class).rev().peekable();
    if !words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"class")) {
        return Err(invalid("the line does not end in the word \"class\""));
    }
    if words.peek().is_none() {
        return Err(invalid("there is no level before \"class\""));
    }
    verify_levels(words, FORM)
}

/// `words` are in reverse order.
fn verify_levels<'a>(
    mut words: impl DoubleEndedIterator<Item = &'a [u8]>,
    remedy: &'static str,
) -> Result<(), LazyError> {
    match words.rfind(|word| level(word).is_none()) {
        Some(unknown) => Err(unknown_word("level", unknown, LEVELS, remedy)),
        None => Ok(()),
    }
}

const FORM: &str = "write NAME: LEVEL... class, where each level is upper, middle or lower";
const CHOICES: &str = "a class is one or more of upper, middle and lower";

fn invalid(cause: &'static str) -> LazyError {
    Box::new(move || Error::bad_input(cause).note(FORM))
}
