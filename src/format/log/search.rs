//! The first time in a line, in any spelling. Too slow for every record, it serves the sample.

use super::place::{Start, starts};
use crate::time::{DatePattern, Found, Style, Suffixes};

#[derive(Clone, Copy)]
pub struct Sighting {
    /// `None` for `--date-format`.
    pub style: Option<Style>,
    pub start: Start,
    pub found: Found,
}

impl Sighting {
    pub fn end(&self) -> usize {
        self.start.at + self.found.len
    }
}

/// The style among `styles` that takes most of `text`.
pub fn longest(text: &[u8], styles: &[Style]) -> Option<(Style, Found)> {
    let mut best: Option<(Style, Found)> = None;
    for &style in styles {
        if let Some(found) = style.read(text, Suffixes::ALL)
            && best.is_none_or(|(_, best)| found.len > best.len)
        {
            best = Some((style, found));
        }
    }
    best
}

pub fn first(line: &[u8], styles: &[Style]) -> Option<Sighting> {
    // No time has more letters before its first digit than `Wednesday, September 5`.
    let has_digit = |start: &Start| line[start.at..].iter().take(24).any(u8::is_ascii_digit);
    starts(line).filter(has_digit).find_map(|start| {
        let (style, found) = longest(&line[start.at..], styles)?;
        Some(Sighting { style: Some(style), start, found })
    })
}

/// `standard` is the line's first time in a known style. A pattern that fits only a part of it is
/// meant for another file.
pub fn by_pattern(
    line: &[u8],
    pattern: &DatePattern,
    standard: Option<Sighting>,
) -> Option<Sighting> {
    let sighting = starts(line).find_map(|start| {
        Some(Sighting { style: None, start, found: pattern.find(&line[start.at..])? })
    })?;
    let is_part = standard.is_some_and(|standard| {
        standard.found.time.is_some()
            && (standard.start.at + 1..standard.end()).contains(&sighting.start.at)
    });
    (!is_part).then_some(sighting)
}

/// The first time that has both a date and a time of day.
pub fn first_dated(line: &[u8]) -> Option<Sighting> {
    let is_in_clock = |at: usize| {
        at > 0 && matches!(line[at - 1..], [b'0'..=b'9', b':', _, b'0'..=b'9', b':', ..])
    };
    memchr::memchr_iter(b':', line).find(|&at| is_in_clock(at))?;
    first(line, &Style::WITH_CLOCK).filter(|first| first.style != Some(Style::TimeOfDay))
}
