//! A time that is a field of a JSON or logfmt line.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::field_value::Field;
use super::fields::{self, Fields, Listing};
use super::members::leaves_object_open;
use super::place::{Place, TimeCell};
use super::sample::{is_most, is_nearly_all};
use super::tokens::{is_indented, starts};
use crate::memory::Span;
use crate::time::{Detail, Spelling, Style, TimeSettings};

/// The fields that hold a time, from the most trusted. `t.$date` is how extended JSON writes a
/// date.
const FIELDS: [&str; 15] = [
    "@t",
    "time",
    "ts",
    "t",
    "timestamp",
    "@timestamp",
    "t.$date",
    "_time",
    "__REALTIME_TIMESTAMP",
    "eventtime",
    "event_time",
    "datetime",
    "asctime",
    SPACED[0],
    SPACED[1],
];

/// The fields of CEF and LEEF, whose values have spaces and no quotes.
const SPACED: [&str; 2] = ["rt", "devTime"];

/// The fields that complete a time of day.
const PARTS: [&str; 2] = ["date", "tz"];

/// Which of the weaker forms of time a search takes.
#[derive(Clone, Copy)]
pub struct Forms {
    pub epochs: bool,
    /// Times of day without a date.
    pub clocks: bool,
}

#[derive(Clone, Debug)]
pub struct TimeField {
    /// The fields that held times in the sample, from the most used.
    pub names: Vec<String>,
    /// As many of [`PARTS`] as the sample had.
    pub parts: &'static [&'static str],
    /// The fields to choose from, if the sample does not show which one is the record's time.
    pub choices: Vec<String>,
    /// Where the fields start. A line that has a time there instead starts a record too.
    pub place: Place,
    /// Whether the sample has values that a date key would not read by itself.
    reads_values: bool,
    /// Whether a field is one of [`SPACED`].
    is_spaced: bool,
    /// Whether an object that is indented may be a part of another.
    may_be_nested: bool,
}

/// A field of the sample that holds a time.
pub struct SeenField<'a> {
    pub line: &'a [u8],
    name: String,
    pub text: Range<usize>,
    /// The field's text, joined with its parts.
    value: Cow<'a, [u8]>,
    /// How many of [`PARTS`] go with it.
    pub parts: usize,
    /// Where the line's fields start.
    start: usize,
}

impl<'a> SeenField<'a> {
    /// The first field of a known name that holds a time, as `time=35ms` does not.
    pub fn known(listing: &Listing<'a>, settings: &TimeSettings, forms: Forms) -> Option<Self> {
        let grammar = settings.grammar_for_lines();
        let is_time = |field: &Self| {
            let value = &*field.value;
            let is_time = settings.parse(value).is_some()
                || settings.awaits_order(value)
                || grammar.longest(Style::WITH_CLOCK, value).is_some();
            is_time && (forms.epochs || grammar.read(Style::Epoch, value).is_none())
        };
        let mut fields = FIELDS.iter().filter_map(|name| Self::named(listing, name));
        fields.find_map(|mut field| {
            let rest = &field.line[field.text.start..];
            if SPACED.contains(&&*field.name)
                && let Some((_, found)) = grammar.longest(Style::WITH_CLOCK, rest)
            {
                field.value = rest[..found.len].into();
                field.text.end = field.text.start + found.len;
            }
            let found = grammar.longest(Style::WITH_CLOCK, &field.value);
            let is_clock = found.is_some_and(|(_, found)| found.detail == Detail::Clock);
            let joined = is_clock.then(|| field.with_parts(listing)).flatten().filter(is_time);
            joined.or(Some(field).filter(is_time).filter(|_| forms.clocks || !is_clock))
        })
    }

    fn named(listing: &Listing<'a>, name: &str) -> Option<Self> {
        let (line, text) = (listing.line, listing.get(name)?);
        let value = line[text.clone()].into();
        Some(Self { line, name: name.into(), text, value, parts: 0, start: listing.start? })
    }

    fn with_parts(&self, listing: &Listing) -> Option<Self> {
        let [date, zone] = PARTS.map(|name| Some(&self.line[listing.get(name)?]));
        Some(Self {
            name: self.name.clone(),
            text: self.text.clone(),
            value: join(date?, &self.value, zone).into(),
            parts: 1 + usize::from(zone.is_some()),
            ..*self
        })
    }
}

/// A `zone` that is no offset is left out, since its name may have several meanings.
fn join(date: &[u8], clock: &[u8], zone: Option<&[u8]>) -> Vec<u8> {
    let offset = zone.filter(|zone| matches!(zone, [b'+' | b'-', ..]));
    [date, b" ", clock, offset.unwrap_or_default()].concat()
}

impl TimeField {
    /// For a file with no field of a known name: the field whose whole value is a time.
    pub fn by_value(
        listings: &[Listing],
        lines: &[&[u8]],
        settings: &TimeSettings,
        forms: Forms,
    ) -> Option<Self> {
        let grammar = settings.grammar_for_lines();
        // Whether the value is a date with a time of day, if it is a time at all.
        let is_full = |value: &[u8]| {
            let by_pattern =
                settings.by_pattern(value, &grammar).filter(|found| found.len == value.len());
            let (is_epoch, detail) =
                by_pattern.map(|found| (false, found.detail)).or_else(|| {
                    let (style, found) = grammar.longest(&Style::ALL, value)?;
                    let is_whole = found.len == value.len() || settings.parse(value).is_some();
                    (is_whole && style != Style::BareDate)
                        .then_some((style == Style::Epoch, found.detail))
                })?;
            let counts = (forms.epochs || !is_epoch) && (forms.clocks || detail != Detail::Clock);
            counts.then_some(!is_epoch && matches!(detail, Detail::Full | Detail::NoYear))
        };
        let all = fields::all_that(listings, |_, value| is_full(value).is_some());
        let records = listings.iter().filter(|it| it.start.is_some() && !is_indented(it.line));
        let records = records.count();
        let (steady, rare): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&(_, count)| is_nearly_all(count, records));
        let (name, _) = match &steady[..] {
            [only] => only.clone(),
            _ => fields::first_that(listings, |_, value| is_full(value) == Some(true))
                .or_else(|| fields::first_that(listings, |_, value| is_full(value).is_some()))?,
        };
        let seen = listings.iter().filter_map(|listing| SeenField::named(listing, &name));
        let seen: Vec<_> = seen.filter(|field| is_full(&field.value).is_some()).collect();
        let mut field = Self::settle(&seen, lines, settings)?;
        if steady.len() != 1 {
            field.choices = steady.into_iter().chain(rare).map(|(name, _)| name).collect();
        }
        Some(field)
    }

    /// `lines` are all those of the sample.
    pub fn settle(seen: &[SeenField], lines: &[&[u8]], settings: &TimeSettings) -> Option<Self> {
        let first = seen.first()?;
        let values: Vec<_> = seen.iter().map(|field| &*field.value).collect();
        let unread = values.iter().find(|value| settings.parse(value).is_none());
        let found = settings.grammar_for_lines().longest(&Style::ALL, unread.unwrap_or(&values[0]));
        let mut names: Vec<_> = seen.iter().map(|field| field.name.clone()).collect();
        names.sort_by_key(|name| FIELDS.iter().position(|known| known == name));
        names.dedup();
        // A stray `time=` in a message must not win over the `ts` of every line.
        names.sort_by_key(|name| Reverse(seen.iter().filter(|field| field.name == *name).count()));
        let word =
            starts(first.line).find(|start| start.at >= first.start).map_or(0, |start| start.word);
        let indented = seen.iter().filter(|field| is_indented(field.line)).count();
        let place = Place {
            spelling: Spelling::settle(found.map(|(style, _)| style), &values, &values, settings)
                .into(),
            word,
            words: word..=word,
            opener: b' ',
            may_be_indented: is_most(indented, seen.len()),
            starts_unread: false,
        };
        Some(Self {
            is_spaced: names.iter().any(|name| SPACED.contains(&&**name)),
            names,
            parts: &PARTS[..seen.iter().map(|field| field.parts).max()?],
            choices: Vec::new(),
            place,
            reads_values: unread.is_some(),
            may_be_nested: lines
                .iter()
                .any(|line| line.contains(&b'\n') || leaves_object_open(line)),
        })
    }

    /// The names that a search for this time has to start with.
    pub fn searched(&self) -> impl Iterator<Item = &[u8]> {
        self.names.iter().map(String::as_str).chain(self.parts.iter().copied()).map(str::as_bytes)
    }

    /// Searches `line` with `fields`, whose first names are [`Self::searched`].
    #[inline]
    pub fn find(&self, span: Span, fields: &mut Fields) -> Option<TimeCell> {
        let line = span.bytes();
        let start = fields.search(span).unwrap_or(line.len());
        let Some(field) = fields.first_of(0..self.names.len()) else {
            return (self.place.find_other(line))
                .filter(|cell| cell.time.is_some() && cell.text.start <= start)
                .or_else(|| self.place.after_priority(line));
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
        if self.is_spaced
            && let Some(found) = self.place.spelling.read_dated(&text[place.start..])
        {
            return Some(TimeCell::new(place.start, found));
        }
        let read = |value: &[u8]| self.place.spelling.read_field(value);
        let parts = &fields.found[self.names.len()..][..self.parts.len()];
        let part = |number: usize| parts.get(number)?.as_ref().map(|it: &Field| it.inner(text));
        let Some(date) = part(0) else {
            let time = if self.reads_values { read(&text[place.clone()]) } else { None };
            return Some(TimeCell { text: place, time });
        };
        let (clock, zone) = (&text[place.clone()], part(1).map(|zone| &text[zone]));
        let time = read(&join(&text[date.clone()], clock, zone)).or_else(|| read(clock));
        Some(TimeCell { text: date.start.min(place.start)..date.end.max(place.end), time })
    }
}
