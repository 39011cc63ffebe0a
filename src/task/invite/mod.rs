//! `NAME TITLE` becomes `NAME sensei` or `NAME san`, in two tiers.

mod fast;

use super::list::typed::is_separator;
use super::list::{Entry, LazyError, NOT_A_LIST};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::csv::unquoted;
use crate::format::text::{trim_by, trim_end_by};
use crate::record::{ScanOutput, Target};

/// Each title with its tier.
const TITLES: [(&str, usize); 4] = [("teacher", 0), ("doctor", 0), ("student", 1), ("other", 1)];
/// What follows a name in each tier, padded, and its length.
const ENDINGS: [([u8; 8], usize); 2] = [(*b" sensei\n", 8), (*b" san\n\0\0\0", 5)];

pub struct Invite;

impl Entry for Invite {
    const TIERS: &[&str] = &["sensei", "san"];
    const PASTES: bool = true;

    #[inline(always)]
    fn parse_fast(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        output: &mut ScanOutput,
        _: impl Vectors,
    ) -> usize {
        fast::append_lines(chunk, at, line_feeds, output)
    }

    fn parse(text: &[u8], output: &mut ScanOutput) -> Result<(), LazyError> {
        // Only a quoted title can have spaces beside it that do not part it from the name.
        let opening_quote = text.strip_suffix(b"\"").and_then(|it| memchr::memrchr(b'"', it));
        let before_title = &text[..opening_quote.unwrap_or(text.len())];
        let name = trim_end_by(before_title, |byte| !is_separator(byte));
        let title = unquoted(&text[name.len()..]);
        let name = unquoted(trim_by(name, is_separator));
        match TITLES.iter().find(|(known, _)| title.eq_ignore_ascii_case(known.as_bytes())) {
            Some(&(_, tier)) if !name.is_empty() => write(&name, tier, output),
            Some(_) => {
                return Err(Box::new(|| Error::bad_input("a title with no name").note(FORM)));
            }
            None => {
                let (title, nameless) = (title.into_owned(), name.is_empty());
                return Err(Box::new(move || unknown_title(&title, nameless)));
            }
        }
        Ok(())
    }
}

fn write(name: &[u8], tier: usize, output: &mut ScanOutput) {
    let (ending, ending_len) = ENDINGS[tier];
    output.counts.ranks.add(tier);
    match &mut output.target {
        Target::Tiers(buffers) => {
            buffers[tier].extend(name);
            buffers[tier].extend_first(ending, ending_len);
        }
        Target::Items(items) => {
            let body = items.begin();
            items.bytes.push(tier as u8);
            items.bytes.extend(name);
            items.bytes.extend_first(ending, ending_len);
            items.finish(body, 1, 1);
        }
    }
}

const FORM: &str = "write NAME TITLE, where the title is teacher, doctor, student or other";

fn unknown_title(title: &[u8], sole_word: bool) -> Error {
    let error = if sole_word {
        Error::bad_input(format!("{} has no title", quoted(title)))
    } else {
        Error::bad_input(format!("unknown title {}", quoted(title)))
    };
    match nearest(title, TITLES.iter().map(|(title, _)| title)).filter(|_| !sole_word) {
        Some(meant) => error.note(format!("did you mean {}?", quoted(meant))).note(FORM),
        None => error.note(FORM).note(NOT_A_LIST),
    }
}
