//! Settling, from a file's sample, how it spells its time and where it has it.

use std::collections::HashSet;

use super::fields::{Fields, Listing};
use super::levels::is_level_name;
use super::pairs::pairs;
use super::place::{Place, TimeCell};
use super::search::{self, Sighting};
use super::time_field::{SeenField, TimeField};
use super::words::{LINE_START, first_word, is_indented, skip_colours, starts};
use crate::cpu::Cpu;
use crate::time::{Detail, Grammar, Spelling, Style, TimeSettings};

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
    /// One for each line that was looked at.
    listings: Vec<Listing<'a>>,
    by_pattern: Vec<Seen<'a>>,
    with_clock: Vec<Seen<'a>>,
    dates: Vec<Seen<'a>>,
    epochs: Vec<Seen<'a>>,
    bare_dates: Vec<Seen<'a>>,
    in_fields: Vec<SeenField<'a>>,
}

impl TimeSource {
    /// `lines` are not blank, and have no line ends.
    pub fn settle(lines: &[&[u8]], settings: &TimeSettings) -> Option<Self> {
        let source = Self::survey(lines, settings, true)?;
        let is_epoch = source.place().spelling.style == Some(Style::Epoch);
        if is_epoch && !source.is_throughout(lines) {
            return Self::survey(lines, settings, false);
        }
        Some(source)
    }

    fn survey(lines: &[&[u8]], settings: &TimeSettings, with_epochs: bool) -> Option<Self> {
        let survey = Survey::of(lines, settings, with_epochs);
        let lines = &lines[..survey.listings.len()];
        let is_own = |source: &Self| !source.is_only_in_messages(lines);
        let field = |seen: &[SeenField]| TimeField::settle(seen, lines, settings).map(Self::Field);
        let text = |seen: &[Seen]| survey.place(seen, lines, settings).map(Self::Text);
        let best = survey.best();
        if survey.in_fields.len() > best.len() {
            let is_object = survey.in_fields[0].line.starts_with(b"{");
            return field(&survey.in_fields).filter(|source| is_object || is_own(source));
        }
        let is_in_field = |(line, sighting): &&Seen| {
            let listing = Listing::of(line);
            listing.start <= Some(sighting.start.at) && listing.holds(&sighting.text())
        };
        let are_in_fields =
            best.is_empty() || 2 * best.iter().filter(is_in_field).count() > best.len();
        let by_value = || field(&SeenField::by_value(&survey.listings, settings, with_epochs));
        // Dates that might be ids have to start most lines, and few lines may have a better time.
        let bare_dates = survey.bare_dates.len();
        if 2 * bare_dates > unindented(lines) && 2 * best.len() < bare_dates {
            return text(&survey.bare_dates);
        }
        (are_in_fields.then(by_value).flatten().filter(is_own))
            .or_else(|| text(&best).filter(is_own))
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Text(place) | Self::Field(TimeField { place, .. }) => place,
        }
    }

    /// For single lines. A reader keeps its `Fields` from one to the next.
    pub fn find(&self, line: &[u8]) -> Option<TimeCell> {
        match self {
            Self::Text(place) => place.find(line),
            Self::Field(field) => {
                let names = field.names.iter().map(|name| name.as_bytes()).collect();
                field.find(line, &mut Fields::new(names, Cpu::default()))
            }
        }
    }

    /// For a line that `--record-start` has made a record, and whose `fields` have been searched.
    pub fn find_anywhere(&self, line: &[u8], fields: &Fields) -> Option<TimeCell> {
        match self {
            Self::Text(place) => place.find_anywhere(line),
            Self::Field(field) => {
                field.place.find_anywhere(&line[..fields.start.unwrap_or(line.len())])
            }
        }
    }

    /// Whether its times are the first word of their lines, or the first line or most have one.
    fn is_throughout(&self, lines: &[&[u8]]) -> bool {
        let lines = &lines[..lines.len().min(ENOUGH)];
        let times = lines.iter().filter_map(|line| Some((line, self.find(line)?.text.start)));
        let is_first_word = |(line, at): (&&[u8], usize)| {
            starts(line).take_while(|start| start.at <= at).all(|start| start.word == 0)
        };
        times.clone().all(is_first_word)
            || self.find(lines[0]).is_some()
            || 2 * times.count() > unindented(lines)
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

fn unindented(lines: &[&[u8]]) -> usize {
    lines.iter().filter(|line| !is_indented(line)).count()
}

impl<'a> Survey<'a> {
    fn of(lines: &[&'a [u8]], settings: &TimeSettings, with_epochs: bool) -> Self {
        let mut survey = Self::default();
        let grammar = settings.grammar_for_lines();
        for line in lines {
            survey.add(line, settings, &grammar, with_epochs);
            let counts = [&survey.by_pattern, &survey.with_clock, &survey.epochs].map(Vec::len);
            survey.lines += usize::from(counts != [0; 3]);
            if survey.in_fields.len() >= ENOUGH || counts.iter().any(|&count| count >= ENOUGH) {
                break;
            }
        }
        survey
    }

    fn add(
        &mut self,
        line: &'a [u8],
        settings: &TimeSettings,
        grammar: &Grammar,
        with_epochs: bool,
    ) {
        let with_clock = search::first(line, grammar, Style::WITH_CLOCK);
        let by_pattern = search::by_pattern(line, settings, with_clock);
        let listing = Listing::of(line);
        let field = SeenField::known(&listing, settings, with_epochs).zip(listing.start);
        self.listings.push(listing);
        if let Some((field, fields_start)) = field {
            let text = &field.text;
            // A time before the fields is the line's own, and `time=` may hold only a part of one.
            let overrules = |first: Sighting| {
                let first = first.text();
                let overlaps = first.start < text.end && text.start < first.end;
                let sticks_out = first.start < text.start || text.end < first.end;
                first.start < fields_start || (overlaps && sticks_out)
            };
            if !by_pattern.or(with_clock).is_some_and(overrules) {
                return self.in_fields.push(field);
            }
        }
        let first = |style| search::first(line, grammar, &[style]);
        for (sighting, list) in [
            (by_pattern, &mut self.by_pattern),
            (with_clock, &mut self.with_clock),
            (first(Style::DateAlone), &mut self.dates),
            (first(Style::Epoch).filter(|_| with_epochs), &mut self.epochs),
            (first(Style::BareDate).filter(|date| date.start.at == 0), &mut self.bare_dates),
        ] {
            list.extend(sighting.map(|sighting| (line, sighting)));
        }
    }

    /// The times in the text of the lines that are most likely theirs. They are all in one place.
    fn best(&self) -> Vec<Seen<'a>> {
        let mut best = most_common(&self.with_clock);
        // A number or a bare date is the time only where many of its lines have nothing better.
        let has_clock: HashSet<_> = self.with_clock.iter().map(|(line, _)| *line).collect();
        for weak in [&self.dates, &self.epochs].map(|seen| most_common(seen)) {
            let without_clock = weak.iter().filter(|(line, _)| !has_clock.contains(line)).count();
            if 10 * without_clock > weak.len() && weight(&weak) > weight(&best) {
                best = weak;
            }
        }
        let by_pattern = most_common(&self.by_pattern);
        if 2 * by_pattern.len() >= best.len() && !by_pattern.is_empty() { by_pattern } else { best }
    }

    /// `at_place` are times in one place, among `lines`.
    fn place(
        &self,
        at_place: &[Seen<'a>],
        lines: &[&[u8]],
        settings: &TimeSettings,
    ) -> Option<Place> {
        let seen = groups(at_place, |(_, sighting)| sighting.style).max_by_key(Vec::len)?;
        let (line, Sighting { style, start, found }) = seen[0];
        let lists =
            [&self.by_pattern, &self.with_clock, &self.dates, &self.epochs, &self.bare_dates];
        let at_word = lists.into_iter().flatten().filter(|(other, sighting)| {
            // A date alone may be only the start of a time.
            let is_whole = sighting.found.detail != Detail::Day || found.detail == Detail::Day;
            is_whole && sighting.start.word == start.word && is_indented(other) == is_indented(line)
        });
        let text = |(line, sighting): &Seen<'a>| &line[sighting.text()];
        let own: Vec<_> = seen.iter().map(text).collect();
        let spelling =
            Spelling::settle(style, &own, &at_word.map(text).collect::<Vec<_>>(), settings);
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
        let (word, opener) = (start.word, start.opener);
        let mut place = Place {
            spelling: spelling.into(),
            word,
            words,
            opener,
            may_be_indented,
            starts_unread: false,
        };
        let mut above = lines.iter().take_while(|line| place.find(line).is_none());
        place.starts_unread =
            place.spelling.has_dates() && above.any(|line| place.find_other(line).is_some());
        Some(place)
    }
}

/// The groups of `seen` that have one `key`, from the one that came last.
fn groups<'a, K: PartialEq>(
    seen: &[Seen<'a>],
    key: impl Fn(&Seen) -> K,
) -> impl Iterator<Item = Vec<Seen<'a>>> {
    let mut groups: Vec<Vec<Seen>> = Vec::new();
    for one in seen {
        match groups.iter_mut().find(|group| key(&group[0]) == key(one)) {
            Some(group) => group.push(*one),
            None => groups.push(vec![*one]),
        }
    }
    groups.into_iter().rev()
}

/// The weightiest group of times that are equally full and in one place. Of equals, the first.
fn most_common<'a>(seen: &[Seen<'a>]) -> Vec<Seen<'a>> {
    let place = |(line, sighting): &Seen| {
        (sighting.found.detail, sighting.start.word, sighting.start.opener, is_indented(line))
    };
    groups(seen, place).max_by_key(|group| weight(group)).unwrap_or_default()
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

/// What a line starts with. The records of a log tend to start alike, and unlike their traces.
#[derive(Clone, Copy, PartialEq)]
enum Beginning {
    Object,
    Pair,
    Level,
    Number,
    Other,
}

impl Beginning {
    fn of(line: &[u8]) -> Self {
        let word = first_word(line);
        let mut letters = word[skip_colours(word, 0)..].split(|byte| !byte.is_ascii_alphabetic());
        if word.starts_with(b"{") {
            Self::Object
        } else if pairs(word).next().is_some() {
            Self::Pair
        } else if letters.find(|run| !run.is_empty()).is_some_and(is_level_name) {
            Self::Level
        } else if word.iter().all(u8::is_ascii_digit) {
            Self::Number
        } else {
            Self::Other
        }
    }
}
