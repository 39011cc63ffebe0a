//! The searches that are too slow for every record, and the shares by which a sample is judged.

use std::ops::Range;

use super::tokens::{Start, starts};
use crate::time::{Detail, Found, Grammar, Style, TimeSettings};

pub fn is_most(count: usize, all: usize) -> bool {
    2 * count > all
}

/// Whether at most a tenth are left over.
pub fn is_nearly_all(count: usize, all: usize) -> bool {
    10 * count >= 9 * all
}

/// A time in a line, in any style.
#[derive(Clone, Copy)]
pub struct Match {
    /// `None` for `--date-format`.
    pub style: Option<Style>,
    pub start: Start,
    pub found: Found,
}

impl Match {
    pub fn text(&self) -> Range<usize> {
        self.start.at..self.start.at + self.found.len
    }
}

pub fn first(line: &[u8], grammar: &Grammar, styles: &[Style]) -> Option<Match> {
    starts(line).find_map(|start| {
        let (style, found) = grammar.longest(styles, &line[start.at..])?;
        Some(Match { style: Some(style), start, found })
    })
}

/// `standard` is the line's first time in a known style. A pattern that fits only a part of it is
/// meant for another file.
pub fn by_pattern(line: &[u8], settings: &TimeSettings, standard: Option<Match>) -> Option<Match> {
    settings.pattern()?;
    let grammar = settings.grammar_for_lines();
    let hit = starts(line).find_map(|start| {
        Some(Match { style: None, start, found: settings.by_pattern(&line[start.at..], &grammar)? })
    })?;
    let is_part = standard.is_some_and(|standard| {
        standard.found.time.is_some()
            && (standard.start.at + 1..standard.text().end).contains(&hit.start.at)
    });
    (!is_part).then_some(hit)
}

/// The first time that has both a date and a time of day.
pub fn first_dated(line: &[u8]) -> Option<Match> {
    let is_in_clock = |at: usize| {
        at > 0 && matches!(line[at - 1..], [b'0'..=b'9', b':', _, b'0'..=b'9', b':', ..])
    };
    memchr::memchr_iter(b':', line).find(|&at| is_in_clock(at))?;
    let grammar = TimeSettings::default().grammar_for_lines();
    first(line, &grammar, Style::WITH_CLOCK).filter(|first| first.found.detail != Detail::Clock)
}
