//! Where in its lines a log has its time.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::tokens::{ESCAPE, LINE_START, REACH, Start, is_indented, priority, starts};
use crate::time::{Found, ParsedTime, Spelling};

/// So many plain words may stand before a time in another spelling than the file's own.
const MAX_BARE_WORDS: usize = 2;

/// A time's text in its line, and the time if it is known.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeCell {
    pub text: Range<usize>,
    pub time: Option<ParsedTime>,
}

impl TimeCell {
    #[inline(always)]
    pub fn new(at: usize, found: Found) -> Self {
        Self { text: at..at + found.len, time: found.time }
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub spelling: Arc<Spelling>,
    /// The word at which most times stand. A time there may have any spelling.
    pub word: usize,
    /// The words at which a time in the file's own spelling may stand.
    pub words: RangeInclusive<usize>,
    /// The byte before most times.
    pub opener: u8,
    pub may_be_indented: bool,
    /// Whether the file's first time cannot be read. Any such time then starts a record.
    pub starts_unread: bool,
}

impl Place {
    pub const ANY_WORD: RangeInclusive<usize> = 0..=usize::MAX;

    pub fn find(&self, line: &[u8]) -> Option<TimeCell> {
        self.find_fast(line).or_else(|| self.find_plain(line, false))
    }

    #[inline(always)]
    pub fn find_fast(&self, line: &[u8]) -> Option<TimeCell> {
        let at = self.first_start(line).filter(|_| self.may_be_indented || !is_indented(line))?;
        Some(TimeCell::new(at, self.spelling.read_fast(&line[at..])?))
    }

    /// The first start that is in this place, where that takes no counting of words.
    #[inline(always)]
    fn first_start(&self, line: &[u8]) -> Option<usize> {
        let at = match (self.opener, *self.words.start(), *self.words.end()) {
            (LINE_START, 0, _) => 0,
            (b'[', 0, _) if line.first() == Some(&b'[') => 1,
            (b'[', 0, usize::MAX) => {
                let at = memchr::memchr2(b'[', ESCAPE, &line[..line.len().min(REACH - 1)])?;
                (line[at] == b'[').then_some(at + 1)?
            }
            _ => return None,
        };
        line.get(at)?.is_ascii_alphanumeric().then_some(at)
    }

    /// Finds the place by counting words. With `plain`, no fast path reads the time either.
    pub fn find_plain(&self, line: &[u8], plain: bool) -> Option<TimeCell> {
        if !self.may_be_indented && is_indented(line) {
            return None;
        }
        for start in starts(line) {
            if start.opener == self.opener
                && self.words.contains(&start.word)
                && let Some(found) = self.spelling.read(&line[start.at..], plain)
            {
                return Some(TimeCell::new(start.at, found));
            }
            if start.word > *self.words.end() || self.opener == LINE_START {
                break;
            }
        }
        (self.find_other(line).filter(|cell| cell.time.is_some() || self.starts_unread))
            .or_else(|| self.after_priority(line))
    }

    /// The first time of a line that starts with `<PRI>`, since each sender has a header of its own.
    pub fn after_priority(&self, line: &[u8]) -> Option<TimeCell> {
        let (len, _) = priority(line)?;
        // RFC 5424 writes a dash where the sender knows no time.
        let spelling = Some(&self.spelling).filter(|_| !line[len..].starts_with(b"1 - "))?;
        first(line, |text| {
            (spelling.read(text, true))
                .or_else(|| spelling.read_other(text))
                .or_else(|| spelling.read_dated(text))
        })
    }

    /// A time at the usual word, however it is spelled. It may be unreadable.
    pub fn find_other(&self, line: &[u8]) -> Option<TimeCell> {
        if !self.may_be_indented && is_indented(line) {
            return None;
        }
        // A time that is a word by itself may as well be in brackets.
        let is_word =
            matches!(self.opener, LINE_START | b' ') || (self.opener, self.word) == (b'[', 0);
        let in_word = starts(line).skip_while(|start| start.word < self.word);
        let mut candidates = in_word.take_while(|start| start.word == self.word).enumerate();
        candidates.find_map(|(number, Start { at, opener, .. })| {
            let leads = number == 0
                || (number == 1
                    && opener == b'['
                    && line[..at - 1].last().is_none_or(|byte| !byte.is_ascii_alphanumeric()));
            // Far into a line and after a word, it is more likely part of a sentence.
            let is_in_prose = self.word > MAX_BARE_WORDS
                && line[..at].trim_ascii_end().last().is_some_and(u8::is_ascii_alphabetic);
            let is_in_place = if is_word { leads && !is_in_prose } else { opener == self.opener };
            Some(TimeCell::new(at, self.spelling.read_other(is_in_place.then(|| &line[at..])?)?))
        })
    }

    /// For a line that `--record-start` has made a record: its first time, wherever that is.
    pub fn find_anywhere(&self, line: &[u8]) -> Option<TimeCell> {
        (first(line, |text| self.spelling.read(text, true)))
            .or_else(|| first(line, |text| self.spelling.read_other(text)))
            .or_else(|| first(line, |text| self.spelling.read_dated(text)))
    }
}

fn first(line: &[u8], read: impl Fn(&[u8]) -> Option<Found>) -> Option<TimeCell> {
    starts(line).find_map(|start| Some(TimeCell::new(start.at, read(&line[start.at..])?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{Style, TimeSettings};

    #[test]
    fn the_fast_path_agrees() {
        let long = "x".repeat(REACH - 2);
        let parts =
            ["2024-03-05 10:00:00", "2024-03-06T11:00", "[", "]", " ", "a", "\x1b[1m", &long];
        let mut rng = fastrand::Rng::with_seed(17);
        let spelling = Spelling::settle(Some(Style::YearFirst), &[], &[], &TimeSettings::default());
        let mut found = 0;
        for _ in 0..6000 {
            let line: String = (0..rng.usize(..6)).map(|_| rng.choice(parts).unwrap()).collect();
            let place = Place {
                spelling: spelling.clone().into(),
                word: 0,
                starts_unread: false,
                words: rng.choice([0..=0, 1..=2, Place::ANY_WORD]).unwrap(),
                opener: rng.choice(*b"\n[[ ").unwrap(),
                may_be_indented: rng.bool(),
            };
            let fast = place.find(line.as_bytes());
            assert_eq!(fast, place.find_plain(line.as_bytes(), true), "{line:?} {place:?}");
            found += usize::from(fast.is_some());
        }
        assert!(found > 200, "{found}");
    }
}
