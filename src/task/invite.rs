//! `NAME TITLE` becomes `NAME sensei` or `NAME san`, in two tiers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::roster::{Complaint, Entry, Word, bytes_before, is_plain_edge, is_separator, unquoted};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::lines::Line;
use crate::format::text::{trim_by, trim_end_by};
use crate::memory::Span;
use crate::record::{Harvest, Tiering, items};
use crate::report::{Report, Tally, TierCounts};

/// Each title with its tier.
const TITLES: [(&str, usize); 4] = [("teacher", 0), ("doctor", 0), ("student", 1), ("other", 1)];
const HONORIFICS: [&str; 2] = ["sensei", "san"];
/// What follows a name in each tier, padded, and its length.
const ENDINGS: [([u8; 8], usize); 2] = [(*b" sensei\n", 8), (*b" san\n\0\0\0", 5)];

/// A perfect hash of the titles, from their third and fourth letters from the end.
#[inline(always)]
const fn slot(last_bytes: u64) -> usize {
    (((last_bytes >> 32) ^ (last_bytes >> 40)) & 15) as usize
}

/// The only title that a line can end with, by [`slot`].
const CANDIDATES: [(Word, usize); 16] = {
    let mut table = [(Word::new(TITLES[0].0), TITLES[0].1); 16];
    let mut i = 0;
    while i < TITLES.len() {
        let word = Word::new(TITLES[i].0);
        table[slot(word.letters)] = (word, TITLES[i].1);
        i += 1;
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
        line: Line,
        harvest: &mut Harvest,
        _: impl Vectors,
    ) -> bool {
        let Some(last_bytes) = bytes_before(chunk, line.text_end) else { return false };
        let (title, tier) = CANDIDATES[slot(last_bytes)];
        let name_end = line.text_end - title.len - 1;
        let clean = title.ends(last_bytes)
            && name_end > line.start
            && is_separator(chunk[name_end])
            && is_plain_edge(chunk[line.start])
            && is_plain_edge(chunk[name_end - 1]);
        if clean {
            write(Span::new(chunk, line.start..name_end), tier, line.start, harvest);
        }
        clean
    }

    fn parse(&self, text: &[u8], origin: usize, harvest: &mut Harvest) -> Result<(), Complaint> {
        // Only a quoted title can have spaces beside it that do not part it from the name.
        let opening_quote = text.strip_suffix(b"\"").and_then(|it| memchr::memrchr(b'"', it));
        let before_title = &text[..opening_quote.unwrap_or(text.len())];
        let name = trim_end_by(before_title, |byte| !is_separator(byte));
        let title = unquoted(&text[name.len()..]);
        let name = unquoted(trim_by(name, is_separator));
        match TITLES.iter().find(|(known, _)| title.eq_ignore_ascii_case(known.as_bytes())) {
            Some(&(_, tier)) if !name.is_empty() => {
                write(Span::from(&*name), tier, origin, harvest)
            }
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

#[inline(always)]
fn write(name: Span, tier: usize, origin: usize, harvest: &mut Harvest) {
    let (ending, ending_len) = ENDINGS[tier & 1];
    if let Some(lane) = harvest.lanes.get_mut(tier) {
        let room = lane.room(name.len() + ending.len());
        name.copy_to::<32>(room);
        room[name.len()..][..ending.len()].copy_from_slice(&ending);
        lane.advance(name.len() + ending_len);
    } else {
        let body = harvest.items.begin();
        harvest.items.bytes.push(tier as u8);
        harvest.items.bytes.extend_span::<32>(name);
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
        None => error.note(FORM).note("a heading above the list can be dropped with --skip 1"),
    }
}
