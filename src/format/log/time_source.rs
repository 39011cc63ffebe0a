//! Settling, from a file's sample, how it spells its time and where it has it.

use std::collections::HashSet;

use super::fields::{Fields, Listing};
use super::pairs::pairs;
use super::place::{Place, TimeCell};
use super::sample::{self, Match, is_most, is_nearly_all};
use super::time_field::{Forms, SeenField, TimeField};
use super::tokens::{LINE_START, first_word, is_indented, skip_colours, starts};
use crate::cpu::Cpu;
use crate::format::levels::is_level_name;
use crate::time::{Detail, Grammar, Spelling, Style, TimeSettings};

/// More lines with a time would not change the outcome.
const ENOUGH: usize = 300;
/// A file has no traces if at most one line in so many lacks a time. It has no times of its own if
/// at most one in so many has one.
const HARDLY_ANY: usize = 50;
/// So many times at one word show that the others are behind a longer prefix, and not in a trace.
const MIN_FOR_PREFIXES: usize = 20;
/// How many times in other places one is worth, if it starts its line, or if that is not indented.
const SCORE_AT_START: usize = 8;
const SCORE_UNINDENTED: usize = 64;

#[derive(Clone, Debug)]
pub enum TimeSource {
    Text(Place),
    Field(TimeField),
}

/// A line, and a time in its text.
type Seen<'a> = (&'a [u8], Match);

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
        let mut forms = Forms { epochs: true, clocks: true };
        let mut source = Survey::of(lines, settings, forms).source(lines, settings, forms)?;
        let is_epoch = source.place().spelling.style == Some(Style::Epoch);
        if is_epoch && !source.is_throughout(lines) {
            forms.epochs = false;
            source = Survey::of(lines, settings, forms).source(lines, settings, forms)?;
        }
        if source.place().spelling.has_dates() {
            return Some(source);
        }
        // A time of day alone yields to a date that nearly all of its lines have.
        let timed = lines.iter().copied().filter(|line| source.find(line).is_some());
        let timed: Vec<_> = timed.take(ENOUGH).collect();
        let forms = Forms { epochs: true, clocks: false };
        let dated = Survey::of(&timed, settings, forms).dated_source(&timed, settings, forms);
        let is_in_all = |dated: &Self| {
            let count = timed.iter().filter(|line| dated.find(line).is_some()).count();
            is_nearly_all(count, timed.len())
        };
        Some(dated.filter(is_in_all).unwrap_or(source))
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
            Self::Field(field) => field
                .find(line.into(), &mut Fields::new(field.searched().collect(), Cpu::default())),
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
            || is_most(times.count(), unindented(lines))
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
        // Lines that begin in no special way may be a long trace.
        let allowance = if beginning == Beginning::Other { HARDLY_ANY } else { 1 };
        untimed.iter().filter(is_alike).count() > allowance * timed.len()
    }
}

fn unindented(lines: &[&[u8]]) -> usize {
    lines.iter().filter(|line| !is_indented(line)).count()
}

impl<'a> Survey<'a> {
    fn of(lines: &[&'a [u8]], settings: &TimeSettings, forms: Forms) -> Self {
        let mut survey = Self::default();
        let grammar = settings.grammar_for_lines();
        for line in lines {
            survey.add(line, settings, &grammar, forms);
            let counts = [&survey.by_pattern, &survey.with_clock, &survey.epochs].map(Vec::len);
            survey.lines += usize::from(counts != [0; 3]);
            if survey.in_fields.len() >= ENOUGH || counts.iter().any(|&count| count >= ENOUGH) {
                break;
            }
        }
        survey
    }

    fn add(&mut self, line: &'a [u8], settings: &TimeSettings, grammar: &Grammar, forms: Forms) {
        let with_clock = sample::first(line, grammar, Style::WITH_CLOCK);
        let by_pattern = sample::by_pattern(line, settings, with_clock);
        let counts = |hit: &Match| forms.clocks || hit.found.detail != Detail::Clock;
        let (with_clock, by_pattern) = (with_clock.filter(counts), by_pattern.filter(counts));
        let listing = Listing::of(line);
        let field = SeenField::known(&listing, settings, forms).zip(listing.start);
        self.listings.push(listing);
        if let Some((field, fields_start)) = field {
            let text = &field.text;
            // A time before the fields is the line's own, and `time=` may hold only a part of one.
            let overrules = |first: Match| {
                let first = first.text();
                let overlaps = first.start < text.end && text.start < first.end;
                let sticks_out = first.start < text.start || text.end < first.end;
                first.start < fields_start || (overlaps && sticks_out)
            };
            let in_text = with_clock.filter(|hit| field.parts == 0 || hit.start.at < fields_start);
            if !by_pattern.or(in_text).is_some_and(overrules) {
                return self.in_fields.push(field);
            }
        }
        // One walk through the line serves all three, and a bare date has to start it.
        let (mut date, mut epoch, mut bare_date) = (None, None, None);
        for start in starts(line) {
            let read = |style| {
                let found = grammar.read(style, &line[start.at..])?;
                Some(Match { style: Some(style), start, found })
            };
            date = date.or_else(|| read(Style::DateAlone));
            epoch = epoch.or_else(|| read(Style::Epoch));
            if start.at == 0 {
                bare_date = read(Style::BareDate);
            }
        }
        for (hit, list) in [
            (by_pattern, &mut self.by_pattern),
            (with_clock, &mut self.with_clock),
            (date, &mut self.dates),
            (epoch.filter(|_| forms.epochs), &mut self.epochs),
            (bare_date, &mut self.bare_dates),
        ] {
            list.extend(hit.map(|hit| (line, hit)));
        }
    }

    /// A field of a known name comes first, then any field that is a time, and then the text.
    fn source(&self, lines: &[&[u8]], settings: &TimeSettings, forms: Forms) -> Option<TimeSource> {
        let lines = &lines[..self.listings.len()];
        let is_own = |source: &TimeSource| !source.is_only_in_messages(lines);
        let text = |seen: &[Seen]| self.place(seen, lines, settings).map(TimeSource::Text);
        let best = self.best();
        if self.in_fields.len() > best.len() {
            let is_object = self.in_fields[0].line.starts_with(b"{");
            let field = TimeField::settle(&self.in_fields, lines, settings);
            return field.map(TimeSource::Field).filter(|source| is_object || is_own(source));
        }
        // Dates that might be ids have to start most lines, and few lines may have a better time.
        let bare_dates = self.bare_dates.len();
        if is_most(bare_dates, unindented(lines)) && 2 * best.len() < bare_dates {
            return text(&self.bare_dates);
        }
        let is_in_field = |(line, hit): &&Seen| {
            let listing = Listing::of(line);
            listing.start <= Some(hit.start.at) && listing.holds(&hit.text())
        };
        let are_in_fields =
            best.is_empty() || is_most(best.iter().filter(is_in_field).count(), best.len());
        let by_value = || {
            let among = |forms| TimeField::by_value(&self.listings, lines, settings, forms);
            among(Forms { clocks: false, ..forms }).or_else(|| among(forms))
        };
        (are_in_fields.then(by_value).flatten().map(TimeSource::Field).filter(is_own))
            .or_else(|| text(&best).filter(is_own))
    }

    /// Like [`Self::source`], but of the text it takes only a line's first word.
    fn dated_source(
        &self,
        lines: &[&[u8]],
        settings: &TimeSettings,
        forms: Forms,
    ) -> Option<TimeSource> {
        let mut lists = [&self.epochs, &self.dates, &self.bare_dates].into_iter();
        let leads =
            |(line, hit): &Seen| hit.start.word == 0 && !line[..hit.start.at].contains(&b'=');
        let in_first_word = lists.find_map(|seen| {
            let seen: Vec<_> = seen.iter().copied().filter(leads).collect();
            self.place(&seen, lines, settings).filter(|_| is_most(seen.len(), lines.len()))
        });
        let in_field = || {
            (TimeField::settle(&self.in_fields, lines, settings))
                .or_else(|| TimeField::by_value(&self.listings, lines, settings, forms))
        };
        in_first_word.map(TimeSource::Text).or_else(|| in_field().map(TimeSource::Field))
    }

    /// The times in the lines' text that are most likely the records' own. They are in one place.
    fn best(&self) -> Vec<Seen<'a>> {
        let mut best = most_common(&self.with_clock);
        // A number or a bare date is the time only where many of its lines have nothing better.
        let has_clock: HashSet<_> = self.with_clock.iter().map(|(line, _)| *line).collect();
        for weak in [&self.dates, &self.epochs].map(|seen| most_common(seen)) {
            let without_clock = weak.iter().filter(|(line, _)| !has_clock.contains(line)).count();
            if !is_nearly_all(weak.len() - without_clock, weak.len()) && score(&weak) > score(&best)
            {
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
        let seen = groups(at_place, |(_, hit)| hit.style).max_by_key(Vec::len)?;
        let (line, Match { style, start, found }) = seen[0];
        let lists =
            [&self.by_pattern, &self.with_clock, &self.dates, &self.epochs, &self.bare_dates];
        let at_word = lists.into_iter().flatten().filter(|(other, hit)| {
            let may_need_order =
                matches!(hit.style, Some(Style::Ambiguous | Style::ClockFirst | Style::BareDate));
            // A date alone may be only the start of a time.
            let is_whole = hit.found.detail != Detail::Day || found.detail == Detail::Day;
            may_need_order
                && is_whole
                && hit.start.word == start.word
                && is_indented(other) == is_indented(line)
        });
        let text = |(line, hit): &Seen<'a>| &line[hit.text()];
        let own: Vec<_> = seen.iter().map(text).collect();
        let spelling =
            Spelling::settle(style, &own, &at_word.map(text).collect::<Vec<_>>(), settings);
        let mut alike: Vec<_> = lists.into_iter().flatten().collect();
        alike.retain(|(other, hit)| {
            let is_alike = hit.style == style && hit.start.opener == start.opener;
            is_alike && is_indented(other) == is_indented(line)
        });
        // Where every line is a record, a time may stand at any word.
        let has_no_traces = HARDLY_ANY * alike.len() >= (HARDLY_ANY - 1) * self.lines.max(1);
        let is_marked = start.opener != b' ' && start.word > 0;
        let mut words = start.word..=start.word;
        if has_no_traces
            && (is_marked || (alike.len() > seen.len() && seen.len() >= MIN_FOR_PREFIXES))
        {
            words = Place::ANY_WORD;
        }
        // A line with the first word of a record is one, at whichever word it has its time.
        let first_words: HashSet<_> = seen.iter().map(|(line, _)| first_word(line)).collect();
        for (_, hit) in alike.iter().filter(|(line, _)| first_words.contains(first_word(line))) {
            let word = hit.start.word;
            words = word.min(*words.start())..=word.max(*words.end());
        }
        // A level or a number before the time may be padded on the left.
        let is_padded = |(other, hit): &Seen| {
            (hit.style, hit.start.word) == (style, start.word)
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

/// `seen` in groups of one `key` each, last first, so that `max_by_key` prefers the earliest.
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

/// The group of equally full times in one place that has the best score.
fn most_common<'a>(seen: &[Seen<'a>]) -> Vec<Seen<'a>> {
    let place = |(line, hit): &Seen| {
        (hit.found.detail, hit.start.word, hit.start.opener, is_indented(line))
    };
    groups(seen, place).max_by_key(|group| score(group)).unwrap_or_default()
}

/// A record may have several lines of trace with times in them. Those are seldom at the start of a
/// line, and often set in.
fn score(group: &[Seen]) -> usize {
    let Some((line, hit)) = group.first() else { return 0 };
    let at_start = hit.start.opener == LINE_START || hit.start.word == 0;
    let for_start =
        if at_start && hit.style != Some(Style::TimeOfDay) { SCORE_AT_START } else { 1 };
    let for_margin = if is_indented(line) { 1 } else { SCORE_UNINDENTED };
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
