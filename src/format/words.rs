//! Cells parted by runs of spaces and tabs, and records that span lines.

use std::ops::Range;

use regex::bytes::Regex;

use super::lines::Line;
use crate::input::LineEnds;

/// The words of `bytes[text]`.
#[inline]
pub fn words(bytes: &[u8], text: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
    let mut at = text.start;
    std::iter::from_fn(move || {
        let start = at + bytes[at..text.end].iter().position(|byte| !is_gap(byte))?;
        at = bytes[start..text.end].iter().position(is_gap).map_or(text.end, |len| start + len);
        Some(start..at)
    })
}

/// Where the record that begins with `first` ends: at the next line that matches `record_start`.
pub fn record_end(bytes: &[u8], first: Line, record_start: &Regex, ends: LineEnds) -> usize {
    let lines = ends.lines(&bytes[first.end..]);
    let attached = lines.take_while(|line| !record_start.is_match(ends.text(line)));
    first.end + attached.map(<[u8]>::len).sum::<usize>()
}

/// Where the last record that is known to be whole ends: before the last line that starts one.
pub fn last_end(bytes: &[u8], record_start: &Regex, ends: LineEnds) -> Option<usize> {
    let mut end = ends.last_end(bytes)?;
    loop {
        let text = ends.text(&bytes[..end]);
        let start = text.iter().rposition(|&byte| ends.is_end(byte))? + 1;
        if record_start.is_match(&text[start..]) {
            return Some(start);
        }
        end = start;
    }
}
