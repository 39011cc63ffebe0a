//! Where in its lines a log has its time.

use std::ops::{Range, RangeInclusive};

use super::colour::{self, ESCAPE};
use crate::time::{Found, ParsedTime, Spelling};

/// A time starts within so many bytes of its line.
const REACH: usize = 512;

/// The opener of a line's first byte.
pub const LINE_START: u8 = b'\n';

/// A position at which a time may start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub at: usize,
    /// From 0. Text in brackets is one word, since a thread's name may have spaces.
    pub word: usize,
    /// The byte before it, colour codes aside. Any gap is a space.
    pub opener: u8,
}

/// The start of each word, and each position after a bracket, a quote or a separator.
pub fn starts(line: &[u8]) -> impl Iterator<Item = Start> {
    let end = line.len().min(REACH);
    let mut at = 0;
    let mut word = 0;
    let mut depth = 0usize;
    let mut previous = LINE_START;
    std::iter::from_fn(move || {
        while at < end {
            let byte = line[at];
            if byte == ESCAPE && colour::skip(line, at) > at {
                at = colour::skip(line, at);
                continue;
            }
            at += 1;
            match byte {
                b' ' | b'\t' if matches!(previous, b' ' | LINE_START) => continue,
                b' ' | b'\t' => {
                    word += usize::from(depth == 0);
                    previous = b' ';
                    continue;
                }
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            let opener = std::mem::replace(&mut previous, byte);
            if IS_OPENER[usize::from(opener)] {
                return Some(Start { at: at - 1, word, opener });
            }
        }
        None
    })
}

const IS_OPENER: [bool; 256] = super::byte_set(b"\n [](){}<>\"'=|:,;#@*+");

/// Whether a line is set in, as those of a trace are. One space may only be padding.
#[inline]
pub fn is_indented(line: &[u8]) -> bool {
    matches!(line, [b'\t', ..] | [b' ', b' ' | b'\t', ..] | [b' ', b'0'..=b'9', b'0'..=b'9', ..])
}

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
    pub spelling: Spelling,
    pub words: RangeInclusive<usize>,
    pub opener: u8,
    pub may_be_indented: bool,
}

impl Place {
    pub const ANY_WORD: RangeInclusive<usize> = 0..=usize::MAX;

    #[inline(always)]
    pub fn find(&self, line: &[u8], plain: bool) -> Option<TimeCell> {
        if !self.may_be_indented && is_indented(line) {
            return None;
        }
        if !plain
            && let Some(at) = self.first_start(line)
            && let Some(found) = self.spelling.read(&line[at..], false)
        {
            return Some(TimeCell::new(at, found));
        }
        self.find_plain(line, plain)
    }

    /// The fast path: the first start that is in this place, where that takes no counting of words.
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

    #[inline(never)]
    fn find_plain(&self, line: &[u8], plain: bool) -> Option<TimeCell> {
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
        None
    }

    /// For a line that `--record-start` has made a record: its first time, wherever that is.
    pub fn find_anywhere(&self, line: &[u8]) -> Option<TimeCell> {
        starts(line).find_map(|start| {
            Some(TimeCell::new(start.at, self.spelling.read(&line[start.at..], true)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Style;

    #[test]
    fn brackets_hold_a_word_together() {
        let line = b"INFO  [main pool] \x1b[2mx=1";
        let found: Vec<_> = starts(line).map(|start| (line[start.at], start.word)).collect();
        assert_eq!(found, [(b'I', 0), (b'[', 1), (b'm', 1), (b'p', 1), (b'x', 2), (b'1', 2)]);
    }

    #[test]
    fn the_fast_path_agrees() {
        let long = "x".repeat(REACH - 2);
        let parts =
            ["2024-03-05 10:00:00", "2024-03-06T11:00", "[", "]", " ", "a", "\x1b[1m", &long];
        let mut rng = fastrand::Rng::with_seed(17);
        let mut found = 0;
        for _ in 0..6000 {
            let line: String = (0..rng.usize(..6)).map(|_| rng.choice(parts).unwrap()).collect();
            let place = Place {
                spelling: Spelling::new(Style::YearFirst),
                words: rng.choice([0..=0, 1..=2, Place::ANY_WORD]).unwrap(),
                opener: rng.choice(*b"\n[[ ").unwrap(),
                may_be_indented: rng.bool(),
            };
            let fast = place.find(line.as_bytes(), false);
            assert_eq!(fast, place.find(line.as_bytes(), true), "{line:?} {place:?}");
            found += usize::from(fast.is_some());
        }
        assert!(found > 200, "{found}");
    }
}
