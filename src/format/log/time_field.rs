//! A time that is a field of a JSON or logfmt line.

use std::ops::Range;

use super::fields::{Field, Fields};
use super::place::{TimeCell, is_indented};
use super::search;
use crate::time::{Spelling, Style, TimeSettings};

/// The fields that hold a time. The last is how extended JSON writes a date.
pub const FIELDS: [&str; 6] = ["time", "ts", "t", "timestamp", "@timestamp", "t.$date"];

#[derive(Clone, Debug)]
pub struct TimeField {
    /// Those that held times in the sample.
    pub names: Vec<&'static str>,
    /// For values that a date key would not read by itself.
    spelling: Option<Spelling>,
    may_be_indented: bool,
}

/// A field of the sample that holds a time.
pub struct SeenField<'a> {
    line: &'a [u8],
    name: &'static str,
    pub text: Range<usize>,
}

impl<'a> SeenField<'a> {
    /// The first that holds a time, as `time=35ms` does not. `found` has a place for each of `FIELDS`.
    pub fn among(line: &'a [u8], found: &[Option<Field>], settings: &TimeSettings) -> Option<Self> {
        found.iter().zip(FIELDS).find_map(|(field, name)| {
            let text = field.as_ref()?.inner(line);
            let value = &line[text.clone()];
            let is_time = settings.parse(value).is_some()
                || search::longest(value, &Style::WITH_CLOCK).is_some();
            is_time.then_some(Self { line, name, text })
        })
    }
}

impl TimeField {
    pub fn settle(seen: &[SeenField], settings: &TimeSettings) -> Self {
        let mut values = seen.iter().map(|field| &field.line[field.text.clone()]);
        let unread = values.find(|value| settings.parse(value).is_none());
        let style = unread.and_then(|value| search::longest(value, &Style::WITH_CLOCK));
        let is_seen = |name: &&str| seen.iter().any(|field| field.name == *name);
        Self {
            names: FIELDS.into_iter().filter(is_seen).collect(),
            spelling: style.map(|(style, _)| Spelling::new(style)),
            may_be_indented: 2 * seen.iter().filter(|field| is_indented(field.line)).count()
                > seen.len(),
        }
    }

    /// Searches `line` with `fields`, whose first names are this one's.
    #[inline]
    pub fn find(&self, line: &[u8], fields: &mut Fields) -> Option<TimeCell> {
        let structure = fields.search(line)?;
        let field = fields.first_of(0..self.names.len())?;
        let is_whole_object = field.is_json && line[..structure].trim_ascii().is_empty();
        if is_indented(line) && !self.may_be_indented && !is_whole_object {
            return None;
        }
        let text = field.inner(line);
        let found =
            self.spelling.as_ref().and_then(|spelling| spelling.read(&line[text.clone()], true));
        // Go adds the zone's name after the offset.
        let is_whole = |len: usize| {
            let rest = &line[text.start + len..text.end];
            rest.is_empty() || (rest[0] == b' ' && found.is_some_and(|found| found.has_offset()))
        };
        let time = found.filter(|found| is_whole(found.len)).and_then(|found| found.time);
        Some(TimeCell { text, time })
    }
}
