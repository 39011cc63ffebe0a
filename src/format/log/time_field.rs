//! A time that is a field of a JSON or logfmt line.

use std::ops::Range;

use super::fields::{self, Fields, Listing};
use super::members::leaves_object_open;
use super::place::{Place, TimeCell};
use super::words::{is_indented, starts};
use crate::time::{Detail, Spelling, Style, TimeSettings};

/// The fields that hold a time. `t.$date` is how extended JSON writes a date.
const FIELDS: [&str; 9] = [
    "time",
    "ts",
    "t",
    "timestamp",
    "@timestamp",
    "t.$date",
    "@t",
    "_time",
    "__REALTIME_TIMESTAMP",
];

#[derive(Clone, Debug)]
pub struct TimeField {
    /// Those that held times in the sample.
    pub names: Vec<String>,
    /// Where the fields start. A line that has a time there instead starts a record too.
    pub place: Place,
    /// Whether the sample has values that a date key would not read by itself.
    reads_values: bool,
    /// Whether an object that is indented may be a part of another.
    may_be_nested: bool,
}

/// A field of the sample that holds a time.
pub struct SeenField<'a> {
    pub line: &'a [u8],
    name: String,
    pub text: Range<usize>,
    /// Where the line's fields start.
    start: usize,
}

impl<'a> SeenField<'a> {
    /// The first of a known name that holds a time, as `time=35ms` does not.
    pub fn known(
        listing: &Listing<'a>,
        settings: &TimeSettings,
        with_epochs: bool,
    ) -> Option<Self> {
        let grammar = settings.grammar_for_lines();
        FIELDS.iter().filter_map(|name| Self::named(listing, name)).find(|field| {
            let value = field.value();
            let is_time = settings.parse(value).is_some()
                || settings.awaits_order(value)
                || grammar.longest(Style::WITH_CLOCK, value).is_some();
            is_time && (with_epochs || grammar.read(Style::Epoch, value).is_none())
        })
    }

    /// Those of the first field whose whole value is a date with a clock or, failing that, any time.
    pub fn by_value(
        listings: &[Listing<'a>],
        settings: &TimeSettings,
        with_epochs: bool,
    ) -> Vec<Self> {
        let grammar = settings.grammar_for_lines();
        let detail = |value: &[u8]| {
            let by_pattern =
                settings.by_pattern(value, &grammar).filter(|found| found.len == value.len());
            by_pattern.map(|found| (true, found.detail)).or_else(|| {
                let (style, found) = grammar.longest(&Style::ALL, value)?;
                let is_whole = found.len == value.len() || settings.parse(value).is_some();
                let counts = style != Style::BareDate && (with_epochs || style != Style::Epoch);
                (is_whole && counts).then_some((style != Style::Epoch, found.detail))
            })
        };
        let is_dated = |_: &str, value: &[u8]| {
            matches!(detail(value), Some((true, Detail::Full | Detail::NoYear)))
        };
        let first = fields::first_that(listings, is_dated)
            .or_else(|| fields::first_that(listings, |_, value| detail(value).is_some()));
        let Some((name, _)) = first else { return Vec::new() };
        let fields = listings.iter().filter_map(|listing| Self::named(listing, &name));
        fields.filter(|field| detail(field.value()).is_some()).collect()
    }

    fn named(listing: &Listing<'a>, wanted: &str) -> Option<Self> {
        let (_, text) =
            listing.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(Self {
            line: listing.line,
            name: wanted.into(),
            text: text.clone(),
            start: listing.start?,
        })
    }

    fn value(&self) -> &'a [u8] {
        &self.line[self.text.clone()]
    }
}

impl TimeField {
    /// `lines` are all those of the sample.
    pub fn settle(seen: &[SeenField], lines: &[&[u8]], settings: &TimeSettings) -> Option<Self> {
        let first = seen.first()?;
        let values: Vec<_> = seen.iter().map(SeenField::value).collect();
        let unread = values.iter().find(|value| settings.parse(value).is_none());
        let found = settings.grammar_for_lines().longest(&Style::ALL, unread.unwrap_or(&values[0]));
        let mut names: Vec<_> = seen.iter().map(|field| field.name.clone()).collect();
        names.sort_by_key(|name| FIELDS.iter().position(|known| known == name));
        names.dedup();
        let word =
            starts(first.line).find(|start| start.at >= first.start).map_or(0, |start| start.word);
        let place = Place {
            spelling: Spelling::settle(found.map(|(style, _)| style), &values, &values, settings)
                .into(),
            word,
            words: word..=word,
            opener: b' ',
            may_be_indented: 2 * seen.iter().filter(|field| is_indented(field.line)).count()
                > seen.len(),
            starts_unread: false,
        };
        let may_be_nested =
            lines.iter().any(|line| line.contains(&b'\n') || leaves_object_open(line));
        Some(Self { names, place, reads_values: unread.is_some(), may_be_nested })
    }

    /// Searches `line` with `fields`, whose first names are this one's.
    #[inline]
    pub fn find(&self, line: &[u8], fields: &mut Fields) -> Option<TimeCell> {
        let start = fields.search(line).unwrap_or(line.len());
        let Some(field) = fields.first_of(0..self.names.len()) else {
            return self
                .place
                .find_other(line)
                .filter(|cell| cell.time.is_some() && cell.text.start <= start);
        };
        if is_indented(line) && !self.place.may_be_indented {
            let is_whole_object = field.is_json && line[..start].trim_ascii().is_empty();
            if !is_whole_object || self.may_be_nested {
                return None;
            }
        }
        self.found(line, fields)
    }

    /// The time among the `fields` that were found in `text`.
    #[inline]
    pub fn found(&self, text: &[u8], fields: &Fields) -> Option<TimeCell> {
        let place = fields.first_of(0..self.names.len())?.inner(text);
        let time = if self.reads_values {
            self.place.spelling.read_field(&text[place.clone()])
        } else {
            None
        };
        Some(TimeCell { text: place, time })
    }
}
