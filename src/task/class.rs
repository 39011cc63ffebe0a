//! `NAME: LEVEL... class` becomes the name, keyed by its class and then itself.

use std::borrow::Cow;

use super::roster::{Complaint, Entry, Word, bytes_before, is_plain_edge, is_separator, unquoted};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::lines::Line;
use crate::format::text::{is_space, trim_by, trim_end_by};
use crate::key::class::{LEVELS, Scale, is_gap, words};
use crate::key::text;
use crate::memory::Span;
use crate::record::Harvest;

const SCALE: Scale = Scale::new(LEVELS.len());
const CLASS: Word = Word::new("class");

/// A perfect hash of the levels, from their third letter from the end: `p`, `d` or `w`.
#[inline(always)]
const fn slot(last_bytes: u64) -> usize {
    (last_bytes >> 40 & 7) as usize
}

/// The only level that some bytes can end with, by [`slot`].
const CANDIDATES: [(Word, u32); 8] = {
    let mut table = [(Word::new(LEVELS[0]), 0); 8];
    let mut level = 0;
    while level < LEVELS.len() {
        let word = Word::new(LEVELS[level]);
        table[slot(word.letters)] = (word, level as u32);
        level += 1;
    }
    table
};

pub struct Class;

impl Entry for Class {
    #[inline(always)]
    fn parse_clean(
        &self,
        chunk: &[u8],
        line: Line,
        harvest: &mut Harvest,
        _: impl Vectors,
    ) -> bool {
        // Bytes 0 and 1 in a name need escaping.
        let Some(name_len) = memchr::memchr3(b':', 0, 1, &chunk[line.text()]) else { return false };
        let colon = line.start + name_len;
        let framed = bytes_before(chunk, line.text_end).is_some_and(|bytes| CLASS.ends(bytes))
            && name_len > 0
            && chunk[colon] == b':'
            && is_plain_edge(chunk[line.start])
            && is_plain_edge(chunk[colon - 1])
            && line.text_end > colon + 2 + CLASS.len
            && chunk[colon + 1] == b' ';
        if !framed {
            return false;
        }
        let items = &mut harvest.items;
        let body = items.begin();
        // `gap` is where the byte after the next level is.
        let (mut gap, mut clean) = (line.text_end - CLASS.len - 1, true);
        let next_level = || {
            let bytes = bytes_before(chunk, gap).filter(|_| gap > colon + 1)?;
            let (word, level) = CANDIDATES[slot(bytes)];
            clean &= word.ends(bytes) & is_gap(chunk[gap]);
            gap -= word.len + 1;
            Some(level)
        };
        SCALE.encode(next_level, &mut items.bytes);
        if !clean || gap != colon + 1 {
            items.abandon(body);
            return false;
        }
        let class_len = items.bytes.len() - body;
        items.bytes.extend_span::<32>(Span::new(chunk, line.start..colon));
        items.bytes.push(b'\n');
        items.finish(body, class_len + name_len, class_len, line.start);
        true
    }

    fn parse(&self, text: &[u8], origin: usize, harvest: &mut Harvest) -> Result<(), Complaint> {
        let (name, class) = split(text)?;
        let mut levels = words(class).rev().skip(1).filter_map(level);
        let items = &mut harvest.items;
        let body = items.begin();
        SCALE.encode(|| levels.next(), &mut items.bytes);
        let mut payload_start = items.bytes.len() - body;
        text::escape(&name, &mut items.bytes);
        let key_len = items.bytes.len() - body;
        if key_len != payload_start + name.len() {
            payload_start = key_len;
            items.bytes.extend(&name);
        }
        items.bytes.push(b'\n');
        items.finish(body, key_len, payload_start, origin);
        Ok(())
    }
}

fn level(word: &[u8]) -> Option<u32> {
    LEVELS.iter().position(|level| word.eq_ignore_ascii_case(level.as_bytes())).map(|at| at as u32)
}

/// Parts a line into the name and a valid class. The name ends at the last colon, comma or
/// semicolon; failing that, at the first tab.
fn split(text: &[u8]) -> Result<(Cow<'_, [u8]>, &[u8]), Complaint> {
    let at_tab = || memchr::memchr(b'\t', text).map(|tab| split_at(text, tab));
    match memchr::memrchr3(b':', b',', b';', text).map(|mark| split_at(text, mark)) {
        // The mark may be part of a name that a tab ends.
        Some(Err(complaint)) => at_tab().and_then(Result::ok).ok_or(complaint),
        Some(parts) => parts,
        None => at_tab().unwrap_or_else(|| Err(complain("no colon parts the name from the class"))),
    }
}

fn split_at(text: &[u8], at: usize) -> Result<(Cow<'_, [u8]>, &[u8]), Complaint> {
    let class = match trim_by(&text[at + 1..], is_space) {
        [b'"', inner @ .., b'"'] => inner,
        bare => bare,
    };
    verify(class)?;
    let name = trim_end_by(&text[..at], is_separator);
    // A spreadsheet may keep the colon in the name's cell.
    let after_colon = text[at] == b':' || name.ends_with(b":");
    let name = if text[at] == b':' { name } else { name.strip_suffix(b":").unwrap_or(name) };
    let typed = trim_end_by(name, is_space);
    let name = unquoted(typed);
    if name.is_empty() {
        return Err(complain("a class with no name"));
    }
    if name.len() == typed.len() && swallows_levels(typed, after_colon) {
        return Err(complain("cannot tell where the name ends; put it in quotes"));
    }
    Ok((name, class))
}

/// Whether `name` looks as if it had taken in part of its class, or a whole record before it.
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

fn verify(class: &[u8]) -> Result<(), Complaint> {
    let mut words = words(class).rev().peekable();
    if !words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"class")) {
        return Err(complain("the line does not end in the word \"class\"; is it cut off?"));
    }
    if words.peek().is_none() {
        return Err(complain("no level stands before \"class\""));
    }
    let Some(unknown) = words.rfind(|word| level(word).is_none()).map(<[u8]>::to_vec) else {
        return Ok(());
    };
    Err(Box::new(move || {
        let error = Error::bad_input(format!("unknown level {}", quoted(&unknown)));
        match nearest(&unknown, LEVELS.iter()) {
            Some(meant) => error.note(format!("did you mean {}?", quoted(meant))).note(FORM),
            None => error.note(FORM),
        }
    }))
}

const FORM: &str = "write NAME: LEVEL... class, where each level is upper, middle or lower";

fn complain(cause: &'static str) -> Complaint {
    Box::new(move || Error::bad_input(cause).note(FORM))
}
