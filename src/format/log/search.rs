//! The first time in a line, in any spelling. Too slow for every record, it serves the sample.

use std::ops::Range;

use super::words::{Start, starts};
use crate::time::{Detail, Found, Grammar, Style, TimeSettings};

#[derive(Clone, Copy)]
pub struct Sighting {
    /// `None` for `--date-format`.
    pub style: Option<Style>,
    pub start: Start,
    pub found: Found,
}

impl Sighting {
    pub fn text(&self) -> Range<usize> {
        self.start.at..self.start.at + self.found.len
    }
}

pub fn first(line: &[u8], grammar: &Grammar, styles: &[Style]) -> Option<Sighting> {
    starts(line).find_map(|start| {
        let (style, found) = grammar.longest(styles, &line[start.at..])?;
        Some(Sighting { style: Some(style), start, found })
    })
}

/// `standard` is the line's first time in a known style. A pattern that fits only a part of it is
/// meant for another file.
pub fn by_pattern(
    line: &[u8],
    settings: &TimeSettings,
    standard: Option<Sighting>,
) -> Option<Sighting> {
    settings.pattern()?;
    let grammar = settings.grammar_for_lines();
    let sighting = starts(line).find_map(|start| {
        Some(Sighting {
            style: None,
            start,
            found: settings.by_pattern(&line[start.at..], &grammar)?,
        })
    })?;
    let is_part = standard.is_some_and(|standard| {
        standard.found.time.is_some()
            && (standard.start.at + 1..standard.text().end).contains(&sighting.start.at)
    });
    (!is_part).then_some(sighting)
}

/// The first time that has both a date and a time of day.
pub fn first_dated(line: &[u8]) -> Option<Sighting> {
    let is_in_clock = |at: usize| {
        at > 0 && matches!(line[at - 1..], [b'0'..=b'9', b':', _, b'0'..=b'9', b':', ..])
    };
    memchr::memchr_iter(b':', line).find(|&at| is_in_clock(at))?;
    let grammar = TimeSettings::default().grammar_for_lines();
    first(line, &grammar, Style::WITH_CLOCK).filter(|first| first.found.detail != Detail::Clock)
}
