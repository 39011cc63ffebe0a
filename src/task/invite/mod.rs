//! `NAME TITLE` becomes `NAME sensei` or `NAME san`, in two tiers.

mod clean;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::roster::typed::{is_separator, unquoted};
use super::roster::{Complaint, Entry, NOT_A_LIST};
use crate::cpu::Vectors;
use crate::error::{Error, nearest, quoted};
use crate::format::text::{trim_by, trim_end_by};
use crate::record::{Harvest, Tiering};
use crate::report::{Report, Tally, TierCounts};

/// Each title with its tier.
const TITLES: [(&str, usize); 4] = [("teacher", 0), ("doctor", 0), ("student", 1), ("other", 1)];
const HONORIFICS: [&str; 2] = ["sensei", "san"];
/// What follows a name in each tier, padded, and its length.
const ENDINGS: [([u8; 8], usize); 2] = [(*b" sensei\n", 8), (*b" san\n\0\0\0", 5)];

#[derive(Default)]
pub struct Invite {
    sensei: AtomicU64,
}

impl Entry for Invite {
    const TIERING: Option<Tiering> = Some(Tiering { count: 2, decides: true });
    const PASTES: bool = true;

    #[inline(always)]
    fn parse_clean(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        harvest: &mut Harvest,
        _: impl Vectors,
    ) -> usize {
        clean::append_lines(chunk, at, line_feeds, harvest)
    }

    fn parse(text: &[u8], harvest: &mut Harvest) -> Result<(), Complaint> {
        // Only a quoted title can have spaces beside it that do not part it from the name.
        let opening_quote = text.strip_suffix(b"\"").and_then(|it| memchr::memrchr(b'"', it));
        let before_title = &text[..opening_quote.unwrap_or(text.len())];
        let name = trim_end_by(before_title, |byte| !is_separator(byte));
        let title = unquoted(&text[name.len()..]);
        let name = unquoted(trim_by(name, is_separator));
        match TITLES.iter().find(|(known, _)| title.eq_ignore_ascii_case(known.as_bytes())) {
            Some(&(_, tier)) if !name.is_empty() => write(&name, tier, harvest),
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
        self.sensei.fetch_add(harvest.findings.first_tier, Relaxed);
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

fn write(name: &[u8], tier: usize, harvest: &mut Harvest) {
    let (ending, ending_len) = ENDINGS[tier];
    harvest.findings.first_tier += u64::from(tier == 0);
    if let Some(lane) = harvest.lanes.get_mut(tier) {
        lane.extend(name);
        lane.extend_first(ending, ending_len);
    } else {
        let body = harvest.items.begin();
        harvest.items.bytes.push(tier as u8);
        harvest.items.bytes.extend(name);
        harvest.items.bytes.extend_first(ending, ending_len);
        harvest.items.finish(body, 1, 1);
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
