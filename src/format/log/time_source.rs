//! Settling, from a file's sample, how it spells its time and where it has it.

use std::collections::HashSet;

use super::beginning::{Beginning, first_word};
use super::fields::Fields;
use super::place::{LINE_START, Place, TimeCell, is_indented};
use super::search::{self, Sighting};
use super::time_field::{FIELDS, SeenField, TimeField};
use crate::cpu::Cpu;
use crate::time::{Spelling, Style, Suffixes, TimeSettings};

/// More lines with a time would not change the outcome.
const ENOUGH: usize = 300;

#[derive(Clone, Debug)]
pub enum TimeSource {
    Text(Place),
    Field(TimeField),
}

/// A line, and a time in its text.
type Seen<'a> = (&'a [u8], Sighting);

/// The times in the sample.
#[derive(Default)]
struct Survey<'a> {
    /// How many lines were looked at, from the first with a time of day on.
    lines: usize,
    lines_read: usize,
    by_pattern: Vec<Seen<'a>>,
    with_clock: Vec<Seen<'a>>,
    dates: Vec<Seen<'a>>,
    epochs: Vec<Seen<'a>>,
    in_fields: Vec<SeenField<'a>>,
}

impl TimeSource {
    /// `lines` are not blank, and have no line ends.
    pub fn settle(lines: &[&[u8]], settings: &TimeSettings) -> Option<Self> {
        let survey = Survey::of(lines, settings);
        let mut best = most_common(&survey.with_clock);
        // A number or a bare date is the time only where many of its lines have nothing better.
        let has_clock: HashSet<_> = survey.with_clock.iter().map(|(line, _)| *line).collect();
        for weak in [&survey.dates, &survey.epochs].map(|seen| most_common(seen)) {
            let without_clock = weak.iter().filter(|(line, _)| !has_clock.contains(line)).count();
            if 10 * without_clock > weak.len() && weight(&weak) > weight(&best) {
                best = weak;
            }
        }
        let by_pattern = most_common(&survey.by_pattern);
        if 2 * by_pattern.len() >= best.len() && !by_pattern.is_empty() {
            best = by_pattern;
        }
        let source = if survey.in_fields.len() > best.len() {
            Self::Field(TimeField::settle(&survey.in_fields, settings))
        } else {
            Self::Text(survey.place(&best, settings)?)
        };
        (!source.is_only_in_messages(&lines[..survey.lines_read])).then_some(source)
    }

    /// For single lines. A reader keeps its `Fields` from one to the next.
    pub fn find(&self, line: &[u8]) -> Option<TimeCell> {
        match self {
            Self::Text(place) => place.find(line, false),
            Self::Field(field) => {
                let names = field.names.iter().map(|name| name.as_bytes()).collect();
                field.find(line, &mut Fields::new(names, Cpu::default()))
            }
        }
    }

    /// Whether these are a few times that messages mention, in a file whose records have none.
    fn is_only_in_messages(&self, lines: &[&[u8]]) -> bool {
        if matches!(self, Self::Text(place) if place.opener == LINE_START) {
            return false;
        }
        let (timed, untimed): (Vec<&[u8]>, Vec<&[u8]>) =
            lines.iter().partition(|line| self.find(line).is_some());
        let beginning = timed.first().map_or(Beginning::Other, |line| Beginning::of(line));
        let is_alike = |line: &&&[u8]| !is_indented(line) && Beginning::of(line) == beginning;
        // Any line of a trace begins in some other way.
        let allowance = if beginning == Beginning::Other { 50 } else { 1 };
        untimed.iter().filter(is_alike).count() > allowance * timed.len()
    }
}

impl<'a> Survey<'a> {
    fn of(lines: &[&'a [u8]], settings: &TimeSettings) -> Self {
        let mut survey = Self::default();
        let mut fields = Fields::new(FIELDS.map(str::as_bytes).to_vec(), Cpu::default());
        for line in lines {
            survey.add(line, &mut fields, settings);
            let counts = [&survey.by_pattern, &survey.with_clock, &survey.epochs].map(Vec::len);
            survey.lines_read += 1;
            survey.lines += usize::from(counts != [0; 3]);
            if survey.in_fields.len() >= ENOUGH || counts.iter().any(|&count| count >= ENOUGH) {
                break;
            }
        }
        survey
    }

    fn add(&mut self, line: &'a [u8], fields: &mut Fields, settings: &TimeSettings) {
        let with_clock = search::first(line, &Style::WITH_CLOCK);
        let by_pattern =
            settings.pattern().and_then(|pattern| search::by_pattern(line, pattern, with_clock));
        if let Some(structure) = fields.search(line)
            && let Some(field) = SeenField::among(line, &fields.found, settings)
        {
            let text = &field.text;
            // A time before the fields is the line's own, and `time=` may hold only a part of one.
            let overrules = |first: Sighting| {
                let overlaps = first.start.at < text.end && text.start < first.end();
                let sticks_out = first.start.at < text.start || text.end < first.end();
                first.start.at < structure || (overlaps && sticks_out)
            };
            if !by_pattern.or(with_clock).is_some_and(overrules) {
                return self.in_fields.push(field);
            }
        }
        for (sighting, list) in [
            (by_pattern, &mut self.by_pattern),
            (with_clock, &mut self.with_clock),
            (search::first(line, &[Style::DateAlone]), &mut self.dates),
            (search::first(line, &[Style::Epoch]), &mut self.epochs),
        ] {
            list.extend(sighting.map(|sighting| (line, sighting)));
        }
    }

    /// `seen` are all in one place.
    fn place(&self, seen: &[Seen], settings: &TimeSettings) -> Option<Place> {
        let &(line, Sighting { style, start, .. }) = seen.first()?;
        let spelling = match style {
            Some(style) => Spelling { suffixes: suffixes(style, seen), ..Spelling::new(style) },
            None => Spelling::from_pattern(settings.pattern()?.clone()),
        };
        let lists = [&self.by_pattern, &self.with_clock, &self.dates, &self.epochs];
        let mut alike: Vec<_> = lists.into_iter().flatten().collect();
        alike.retain(|(other, sighting)| {
            let is_alike = sighting.style == style && sighting.start.opener == start.opener;
            is_alike && is_indented(other) == is_indented(line)
        });
        // Where every line is a record, more words before the time are no sign of a trace.
        let has_no_traces = 50 * alike.len() >= 49 * self.lines.max(1);
        let is_marked = start.opener != b' ' && start.word > 0;
        let mut words = start.word..=start.word;
        if has_no_traces && (is_marked || (alike.len() > seen.len() && seen.len() >= 20)) {
            words = Place::ANY_WORD;
        }
        // Nor are they in a line that starts as the records do.
        let first_words: HashSet<_> = seen.iter().map(|(line, _)| first_word(line)).collect();
        for (_, sighting) in alike.iter().filter(|(line, _)| first_words.contains(first_word(line)))
        {
            let word = sighting.start.word;
            words = word.min(*words.start())..=word.max(*words.end());
        }
        // A level or a number before the time may be padded on the left.
        let is_padded = |(other, sighting): &Seen| {
            (sighting.style, sighting.start.word) == (style, start.word)
                && is_indented(other)
                && Beginning::of(other) == Beginning::of(line)
        };
        let may_be_padded =
            start.word > 0 && matches!(Beginning::of(line), Beginning::Level | Beginning::Number);
        let may_be_indented =
            is_indented(line) || (may_be_padded && lists.into_iter().flatten().any(is_padded));
        Some(Place { spelling, words, opener: start.opener, may_be_indented })
    }
}

/// The weightiest group of times with one style and place. Of equals, the one that came first.
fn most_common<'a>(seen: &[Seen<'a>]) -> Vec<Seen<'a>> {
    let place = |(line, sighting): &Seen| {
        (sighting.style, sighting.start.word, sighting.start.opener, is_indented(line))
    };
    let mut groups: Vec<Vec<Seen>> = Vec::new();
    for one in seen {
        match groups.iter_mut().find(|group| place(&group[0]) == place(one)) {
            Some(group) => group.push(*one),
            None => groups.push(vec![*one]),
        }
    }
    groups.into_iter().rev().max_by_key(|group| weight(group)).unwrap_or_default()
}

/// A record may have several lines of trace with times in them. Those are seldom at the start of a
/// line, and often set in.
fn weight(group: &[Seen]) -> usize {
    let Some((line, sighting)) = group.first() else { return 0 };
    let at_start = sighting.start.opener == LINE_START || sighting.start.word == 0;
    let for_start = if at_start && sighting.style != Some(Style::TimeOfDay) { 8 } else { 1 };
    let for_margin = if is_indented(line) { 1 } else { 64 };
    group.len() * for_start * for_margin
}

/// A word after the time belongs to it if it does so in many lines.
fn suffixes(style: Style, seen: &[Seen]) -> Suffixes {
    let needing = |without: Suffixes| {
        let is_cut = |(line, sighting): &&Seen| {
            style.read(&line[sighting.start.at..], without) != Some(sighting.found)
        };
        seen.iter().filter(is_cut).count()
    };
    let with_offsets = seen.iter().filter(|(_, sighting)| sighting.found.has_offset()).count();
    // A message may start with `-1000`, but hardly with these.
    let is_plainly_a_zone = |(line, sighting): &Seen| {
        let text = &line[sighting.start.at..sighting.end()];
        text.ends_with(b"UTC") || matches!(text, [.., b'+', _, _, b'0' | b'3', b'0'])
    };
    Suffixes {
        zone: 2 * with_offsets >= seen.len() || seen.iter().any(is_plainly_a_zone),
        meridiem: 2 * needing(Suffixes { meridiem: false, ..Suffixes::ALL }) > seen.len(),
    }
}
