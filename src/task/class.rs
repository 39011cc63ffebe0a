//! `NAME: LEVEL... class` becomes the name, keyed by its class and then itself.

use std::borrow::Cow;

use super::roster::typed::{Word, is_plain_edge, is_separator, unquoted};
use super::roster::{Complaint, Entry};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::lines::Line;
use crate::format::text::{is_space, trim_by, trim_end_by};
use crate::key::class::{GROUP_BYTES, LEVELS, Scale, words};
use crate::key::text;
use crate::memory::{Span, window};
use crate::record::{Harvest, Items, SHORT_HEADER, short_header};

const SCALE: Scale = Scale::new(LEVELS.len());
const SHORT_NAME: usize = 32;
const CLASS: Word = Word::new(b"class");

/// A perfect hash of a level and the gap after it, from the low bits of the gap and of the level's
/// third letter from the end: `p`, `d` or `w`.
#[inline(always)]
const fn slot(last_bytes: u64) -> usize {
    ((last_bytes & 0x0100_0007_0000_0000).wrapping_mul(1 << 28 | 1 << 7) >> 60) as usize
}

/// The only level and gap that some bytes can end with, by [`slot`]. The fields are apart so that
/// one index reaches them all.
struct Candidates {
    bytes: [u64; 16],
    masks: [u64; 16],
    levels: [u32; 16],
}

static CANDIDATES: Candidates = {
    let (mut table, mut at) = (Candidates { bytes: [1; 16], masks: [0; 16], levels: [0; 16] }, 0);
    while at < 2 * LEVELS.len() {
        let word = Word::new(LEVELS[at / 2].as_bytes()).then(b" -"[at % 2]);
        let slot = slot(word.bytes);
        (table.bytes[slot], table.masks[slot], table.levels[slot]) =
            (word.bytes, word.mask, at as u32 / 2);
        at += 1;
    }
    table
};

pub struct Class;

impl Entry for Class {
    #[inline(always)]
    fn parse_clean(
        &self,
        chunk: &[u8],
        mut at: usize,
        line_feeds: &[u32],
        harvest: &mut Harvest,
        vectors: impl Vectors,
    ) -> usize {
        for (count, &line_feed) in line_feeds.iter().enumerate() {
            let line = Line::to_line_feed(chunk, at, line_feed as usize);
            if append_clean(chunk, line, &mut harvest.items, vectors).is_none() {
                return count;
            }
            at = line.end;
        }
        line_feeds.len()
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

/// Takes `NAME: ` and then levels with one space or hyphen after each.
#[inline(always)]
fn append_clean(chunk: &[u8], line: Line, items: &mut Items, vectors: impl Vectors) -> Option<()> {
    // Bytes 0 and 1 in a name need escaping.
    let head = window(chunk, line.start)?;
    let name_len = match vectors.positions(head, b':')
        | vectors.positions(head, 0)
        | vectors.positions(head, 1)
    {
        0 => memchr::memchr3(b':', 0, 1, &chunk[line.text()])?,
        found => found.trailing_zeros() as usize,
    };
    let colon = line.start + name_len;
    // Eight bytes up to the first level, so that any level can be read as eight bytes.
    let framed = chunk.get(colon.wrapping_sub(6)..line.text_end)?;
    let &[.., last_of_name, b':', b' '] = framed.first_chunk::<8>()? else { return None };
    let mut levels = &framed[..framed.len() - "class".len()];
    if name_len == 0 || !is_plain_edge(head[0]) || !is_plain_edge(last_of_name) || levels.len() <= 8
    {
        return None;
    }

    let mut mismatch = CLASS.mismatch(u64::from_le_bytes(*framed.last_chunk()?));
    let mut next_level = || {
        let last_bytes = u64::from_le_bytes(*levels.last_chunk().filter(|_| levels.len() > 8)?);
        let slot = slot(last_bytes);
        let word = Word { bytes: CANDIDATES.bytes[slot], mask: CANDIDATES.masks[slot] };
        mismatch |= word.mismatch(last_bytes);
        // Only `middle` is longer, and only it ends in an odd byte. A table would be slower.
        levels = &levels[..levels.len() - 6 - (last_bytes >> 48 & 1) as usize];
        Some(CANDIDATES.levels[slot])
    };
    let (group, may_go_on) = SCALE.group(&mut next_level);
    if !may_go_on
        && name_len <= SHORT_NAME
        && let Some(room) = items.bytes.window::<{ SHORT_HEADER + GROUP_BYTES + SHORT_NAME + 1 }>()
    {
        let key_len = GROUP_BYTES + name_len;
        let (header, body) = room.split_at_mut(SHORT_HEADER);
        header.copy_from_slice(&short_header(key_len, GROUP_BYTES, key_len + 1));
        body[..group.len()].copy_from_slice(&group);
        body[GROUP_BYTES..][..SHORT_NAME].copy_from_slice(&head[..SHORT_NAME]);
        body[key_len] = b'\n';
        return (mismatch == 0 && levels.len() == 8)
            .then(|| items.advance(SHORT_HEADER + key_len + 1, line.start));
    }
    let body = items.begin();
    SCALE.encode_from((group, may_go_on), next_level, &mut items.bytes);
    if mismatch != 0 || levels.len() != 8 {
        items.abandon(body);
        return None;
    }
    let class_len = items.bytes.len() - body;
    items.bytes.extend_span::<SHORT_NAME>(Span::new(chunk, line.start..colon));
    items.bytes.push(b'\n');
    items.finish(body, class_len + name_len, class_len, line.start);
    Some(())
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
