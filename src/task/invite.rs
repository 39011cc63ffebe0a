//! `NAME TITLE` becomes `NAME sensei` or `NAME san`, in two tiers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::roster::typed::{Word, is_plain_edge, is_separator, unquoted};
use super::roster::{Complaint, Entry};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::text::{trim_by, trim_end_by};
use crate::memory::Buffer;
use crate::record::{Harvest, Tiering, items};
use crate::report::{Report, Tally, TierCounts};

/// Each title with its tier.
const TITLES: [(&str, usize); 4] = [("teacher", 0), ("doctor", 0), ("student", 1), ("other", 1)];
const HONORIFICS: [&str; 2] = ["sensei", "san"];
/// What follows a name in each tier, padded, and its length.
const ENDINGS: [([u8; 8], usize); 2] = [(*b" sensei\n", 8), (*b" san\n\0\0\0", 5)];

/// The fast path sees this much of a line, and the eight bytes before it.
const SIGHT: usize = 64;
const BEFORE: usize = 8;

/// A perfect hash of the titles, from their last four letters.
#[inline(always)]
const fn slot(last_bytes: u64) -> usize {
    (((last_bytes >> 32) ^ (last_bytes >> 40)) & 15) as usize
}

/// What the fast path needs to know of a title.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Candidate {
    word: Word,
    ending: [u8; 8],
    ending_len: u8,
    /// With the separator before it.
    len: u8,
    is_san: bool,
}

/// The only title that a line can end with, by [`slot`].
static CANDIDATES: [Candidate; 16] = {
    const fn candidate((title, tier): (&str, usize)) -> Candidate {
        let (word, (ending, ending_len)) = (Word::new(title.as_bytes()), ENDINGS[tier]);
        Candidate {
            word,
            ending,
            ending_len: ending_len as u8,
            len: title.len() as u8 + 1,
            is_san: tier == 1,
        }
    }
    let (mut table, mut at) = ([candidate(TITLES[0]); 16], 0);
    while at < TITLES.len() {
        table[slot(candidate(TITLES[at]).word.bytes)] = candidate(TITLES[at]);
        at += 1;
    }
    table
};

#[derive(Default)]
pub struct Invite {
    sensei: AtomicU64,
}

impl Entry for Invite {
    const TIERING: Option<Tiering> = Some(Tiering { count: 2, decides: true });
    const PASTES: bool = true;

    #[inline(always)]
    fn parse_clean(
        &self,
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        harvest: &mut Harvest,
        _: impl Vectors,
    ) -> usize {
        let Some(lanes) = harvest.lanes.first_chunk_mut() else { return 0 };
        // Most files have one kind of line end, and checking for the other would slow every line.
        if line_feeds.iter().take(4).any(|&line_feed| chunk[..line_feed as usize].ends_with(b"\r"))
        {
            append_clean_lines::<true>(chunk, at, line_feeds, lanes)
        } else {
            append_clean_lines::<false>(chunk, at, line_feeds, lanes)
        }
    }

    fn parse(&self, text: &[u8], origin: usize, harvest: &mut Harvest) -> Result<(), Complaint> {
        // Only a quoted title can have spaces beside it that do not part it from the name.
        let opening_quote = text.strip_suffix(b"\"").and_then(|it| memchr::memrchr(b'"', it));
        let before_title = &text[..opening_quote.unwrap_or(text.len())];
        let name = trim_end_by(before_title, |byte| !is_separator(byte));
        let title = unquoted(&text[name.len()..]);
        let name = unquoted(trim_by(name, is_separator));
        match TITLES.iter().find(|(known, _)| title.eq_ignore_ascii_case(known.as_bytes())) {
            Some(&(_, tier)) if !name.is_empty() => write(&name, tier, origin, harvest),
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

    fn tally(&self, harvest: &Harvest) {
        let sensei = match harvest.lanes.first() {
            Some(lane) => memchr::memchr_iter(b'\n', lane).count(),
            None => items(&harvest.items.bytes).filter(|(_, it)| it.key() == [0]).count(),
        };
        self.sensei.fetch_add(sensei as u64, Relaxed);
    }

    fn report(&self, report: &mut Report) {
        let sensei = self.sensei.load(Relaxed);
        report.tiers = TierCounts::new(Arc::new(Guests([sensei, report.records - sensei])));
    }
}

struct Guests([u64; 2]);

impl Tally for Guests {
    fn len(&self) -> usize {
        HONORIFICS.len()
    }

    fn label(&self, rank: usize) -> String {
        HONORIFICS[rank].into()
    }

    fn count(&self, rank: usize) -> u64 {
        self.0[rank]
    }
}

#[inline(never)]
fn append_clean_lines<const CRLF: bool>(
    chunk: &[u8],
    mut at: usize,
    line_feeds: &[u32],
    lanes: &mut [Buffer; 2],
) -> usize {
    let mut rest = line_feeds.iter();
    while let Some(&line_feed) = rest.next() {
        let sight = chunk.get(at.wrapping_sub(BEFORE)..).and_then(<[u8]>::first_chunk);
        if sight
            .and_then(|sight| append_clean::<CRLF>(sight, line_feed as usize - at, lanes))
            .is_none()
        {
            return line_feeds.len() - rest.len() - 1;
        }
        at = line_feed as usize + 1;
    }
    line_feeds.len()
}

/// Appends to its lane the line that starts at `sight[BEFORE]` and has `len` bytes before its LF.
#[inline(always)]
fn append_clean<const CRLF: bool>(
    sight: &[u8; BEFORE + SIGHT],
    len: usize,
    lanes: &mut [Buffer; 2],
) -> Option<()> {
    if !(1..SIGHT).contains(&len) {
        return None;
    }
    let line = &sight[BEFORE..];
    let text_len = len - usize::from(CRLF && line[len - 1] == b'\r');
    let last_bytes = u64::from_le_bytes(*sight[text_len..].first_chunk()?);
    let title = &CANDIDATES[slot(last_bytes)];
    let name_len = text_len.wrapping_sub(title.len.into());
    let is_clean = title.word.mismatch(last_bytes) == 0
        && (1..SIGHT).contains(&name_len)
        && is_plain_edge(line[0])
        && is_plain_edge(line[name_len - 1])
        && is_separator(line[name_len]);
    if !is_clean {
        return None;
    }
    let lane = &mut lanes[usize::from(title.is_san)];
    let room = lane.window::<{ SIGHT + 8 }>()?;
    room[..SIGHT / 2].copy_from_slice(&line[..SIGHT / 2]);
    if name_len > SIGHT / 2 {
        room[SIGHT / 2..SIGHT].copy_from_slice(&line[SIGHT / 2..]);
    }
    room[name_len..][..8].copy_from_slice(&title.ending);
    lane.advance(name_len + usize::from(title.ending_len));
    Some(())
}

fn write(name: &[u8], tier: usize, origin: usize, harvest: &mut Harvest) {
    let (ending, ending_len) = ENDINGS[tier];
    if let Some(lane) = harvest.lanes.get_mut(tier) {
        lane.extend(name);
        // This also keeps the room there that the fast path needs.
        lane.room(2 * SIGHT);
        lane.extend_first(ending, ending_len);
    } else {
        let body = harvest.items.begin();
        harvest.items.bytes.push(tier as u8);
        harvest.items.bytes.extend(name);
        harvest.items.bytes.extend_first(ending, ending_len);
        harvest.items.finish(body, 1, 1, origin);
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
        None => error.note(FORM).note("a heading above the list can be dropped with --skip; for other columns, use tiersort sort"),
    }
}
