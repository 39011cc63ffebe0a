//! `NAME TITLE` becomes `NAME sensei` or `NAME san`, in two tiers.
//!
//! [`Invite`] parses a line of any form, and `usual_lines` the tidy ones. Both append to one of two
//! buffers, so nothing is sorted.

mod usual_lines;

use std::borrow::Cow;

use self::usual_lines::{ENDINGS, TITLES};
use super::rules::{ListRules, unknown_word};
use super::separators::is_separator;
use crate::cpu::Vectors;
use crate::error::{Error, LazyError, quoted};
use crate::format::csv::unquoted;
use crate::format::text::{trim_by, trim_end_by};
use crate::input::Encoding;
use crate::record::{ScanOutput, Target};

pub struct Invite;

impl ListRules for Invite {
    /// The group that the title belongs to.
    type Tier<'a> = usize;

    const COMMAND: &str = "invite";
    const TIER: &str = "title";
    const TIER_FLAG: &str = "--title";
    const GROUPS: &[&str] = &["sensei", "san"];
    const MAY_BE_PASTED: bool = true;

    #[inline(always)]
    fn scan_fast(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        output: &mut ScanOutput,
        _: impl Vectors,
    ) -> usize {
        usual_lines::append_lines(chunk, at, line_feeds, output)
    }

    #[inline]
    fn parse_line(text: &[u8]) -> Result<(Cow<'_, [u8]>, usize), LazyError> {
        // Only a quoted title can have spaces beside it that do not part it from the name.
        let opening_quote = text.strip_suffix(b"\"").and_then(|rest| memchr::memrchr(b'"', rest));
        let before_title = &text[..opening_quote.unwrap_or(text.len())];
        let name = trim_end_by(before_title, |byte| !is_separator(byte));
        let title = unquoted(&text[name.len()..]);
        let name = unquoted(trim_by(name, is_separator));
        match tier_of(&title) {
            Some(tier) if !name.is_empty() => Ok((name, tier)),
            Some(_) => Err(Box::new(|| Error::bad_input("a title with no name").note(FORM))),
            None if name.is_empty() => {
                let word = title.into_owned();
                Err(Box::new(move || {
                    Error::bad_input(format!("{} has no title", quoted(word))).note(FORM)
                }))
            }
            None => Err(unknown_title(&title, FORM)),
        }
    }

    fn parse_cell(value: &[u8]) -> Result<usize, LazyError> {
        tier_of(value).ok_or_else(|| unknown_title(value, CHOICES))
    }

    #[inline]
    fn write(name: &[u8], _: Encoding, tier: usize, output: &mut ScanOutput) -> usize {
        let (ending, ending_len) = ENDINGS[tier];
        match &mut output.target {
            Target::Tiers(tiers) => {
                tiers.buffers[tier].extend(name);
                tiers.buffers[tier].extend_first(ending, ending_len);
            }
            Target::Items(items) => {
                let body = items.begin();
                items.bytes.push(tier as u8);
                items.bytes.extend(name);
                items.bytes.extend_first(ending, ending_len);
                items.finish(body, 1, 1);
            }
        }
        tier
    }
}

#[inline(always)]
fn tier_of(title: &[u8]) -> Option<usize> {
    let known = TITLES.iter().find(|(known, _)| title.eq_ignore_ascii_case(known.as_bytes()));
    known.map(|&(_, tier)| tier)
}

const FORM: &str = "write NAME TITLE, where the title is teacher, doctor, student or other";
const CHOICES: &str = "a title is teacher, doctor, student or other";

fn unknown_title(title: &[u8], remedy: &'static str) -> LazyError {
    unknown_word("title", title, TITLES.map(|(known, _)| known), remedy)
}
