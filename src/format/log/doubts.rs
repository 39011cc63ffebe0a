//! The checks that a log is not being misread: of its sample, and of each record.

use super::file::{self, Log, MAX_LINES};
use super::place::{Place, TimeCell};
use super::sample::{self, is_most, is_nearly_all};
use super::time_source::TimeSource;
use super::tokens::{first_word, is_indented, starts};
use crate::doubt::Doubt;
use crate::error::{Error, listed, quoted};
use crate::time::{self, Detail, Style, TimeSettings};

const OTHER_LOG_REMEDY: &str =
    r"if each line with a time is a record, add --record-start '\d:\d\d:\d\d'";
/// So many lines in a row with times of their own are another log, as after `cat`. Fewer are needed
/// if those times start their lines.
const OTHER_LOG_LINES: usize = 5;
const OTHER_LOG_LINES_AT_START: usize = 2;
/// A line above the first record is a record too, and no banner, with so many words after its time.
const MESSAGE_WORDS: usize = 2;

/// A line of the sample, and where it starts.
type SampleLine<'a> = (usize, &'a [u8]);

/// Each check gives the start of the line to show, and the error.
impl Log {
    /// Over a tenth of the unindented lines start no record, but have a time somewhere. Or the lines
    /// above the first record are another log's.
    pub fn swallowed_times<'a>(
        &self,
        lines: impl Iterator<Item = SampleLine<'a>>,
    ) -> Option<(usize, Error)> {
        let place = self.time.as_ref().filter(|_| self.record_start.is_none())?.place();
        let is_in_field = matches!(self.time, Some(TimeSource::Field(_)));
        let (mut all, mut swallowed, mut on_top) = (0, Vec::new(), 0);
        // How many words follow the time of a line that is taken for a record.
        let mut least_words = None;
        let words = |text: &[u8]| {
            let words = text.split(u8::is_ascii_whitespace);
            words.filter(|word| word.iter().any(u8::is_ascii_alphanumeric)).count()
        };
        for (start, line) in lines.filter(|(_, line)| !is_indented(line)).take(MAX_LINES) {
            all += 1;
            if self.is_head(line) {
                // Where records have a message, a time that ends its line is part of a trace.
                let message = &line[self.time_in(line).map_or(0, |time| time.end)..];
                least_words = Some(usize::from(is_in_field || words(message) > 0));
                continue;
            }
            // Members of an object may be times, and a time that cannot be read is another doubt.
            let is_member = self.is_of_objects && line.trim_ascii_start().starts_with(b"\"");
            if is_member || place.find_other(line).is_some() {
                continue;
            }
            let own = || Some(place.find_anywhere(line).filter(|it| it.time.is_some())?.text);
            let Some(time) = sample::first_dated(line).map(|hit| hit.text()).or_else(own) else {
                continue;
            };
            let is_comment = least_words.is_none() && b"#-=*/".contains(&line[0]);
            // A Unix time that ends its line starts no record, as in MySQL's `SET timestamp=`.
            let is_number = line[time.clone()].iter().all(u8::is_ascii_digit);
            let needed = least_words.unwrap_or(MESSAGE_WORDS).max(usize::from(is_number));
            if !is_comment && words(&line[time.end..]) >= needed {
                on_top += usize::from(least_words.is_none() && time.start <= "[".len());
                swallowed.push((start, &line[time]));
            }
        }
        let are_few =
            is_nearly_all(all - swallowed.len(), all) && on_top < OTHER_LOG_LINES_AT_START;
        let &(start, time) = swallowed.first().filter(|_| !are_few)?;
        let cause = format!(
            "this line would start no record, since its time {} is not where or as others have theirs",
            quoted(time)
        );
        Some((start, Error::bad_input(cause).note(OTHER_LOG_REMEDY)))
    }

    /// No field has a known name, and their values do not single one out as the time.
    pub fn unclear_time_field(&self) -> Option<Error> {
        let Some(TimeSource::Field(field)) = &self.time else { return None };
        let first = field.choices.first()?;
        let names = listed(field.choices.iter(), field.choices.len(), 40);
        let cause = format!("no field is plainly the records' time; there are times in {names}");
        let key = format!("{first}:date");
        Some(Error::bad_input(cause).note(format!("name the field, as in -k {}", quoted(&key))))
    }

    /// The time is a date alone, though most lines have a time of day somewhere else.
    pub fn date_apart_from_clock<'a>(
        &self,
        lines: impl Iterator<Item = SampleLine<'a>>,
    ) -> Option<(usize, Error)> {
        self.time.as_ref().filter(|time| time.place().spelling.detail == Detail::Day)?;
        let grammar = TimeSettings::default().grammar_for_lines();
        let heads: Vec<_> = lines.take(MAX_LINES).filter(|(_, line)| self.is_head(line)).collect();
        let clock = |&(start, line): &SampleLine<'a>| {
            Some((start, &line[sample::first(line, &grammar, &[Style::TimeOfDay])?.text()]))
        };
        let clocks: Vec<_> = heads.iter().filter_map(clock).collect();
        let &(start, clock) = clocks.first().filter(|_| is_most(clocks.len(), heads.len()))?;
        let cause = format!("this line's time is a date alone, which leaves out {}", quoted(clock));
        let remedy =
            r"order each day by --extract '(?<clock>\d\d:\d\d[:.\d]*)' -k time:day -k clock:text";
        Some((start, Error::bad_input(cause).note(remedy)))
    }
}

/// Watches the records of one reader, and gives each kind of doubt once.
pub struct Watch {
    pending: Vec<(Doubt, Error)>,
    given: Vec<Doubt>,
    /// Whether the time is a key, and is read by `--date-format`.
    uses_pattern: bool,
    /// The style and word of the time in the latest lines of a trace, and how many lines those are.
    run: Option<((Option<Style>, usize), usize)>,
}

impl Watch {
    pub fn new(log: &Log, wants_time: bool) -> Self {
        let has_pattern =
            matches!(&log.time, Some(TimeSource::Text(place)) if place.spelling.style.is_none());
        Self {
            pending: Vec::new(),
            given: Vec::new(),
            uses_pattern: wants_time && has_pattern,
            run: None,
        }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<(Doubt, Error)> {
        self.pending.pop()
    }

    fn raise(&mut self, doubt: Doubt, why: impl FnOnce() -> Error) {
        if !self.given.contains(&doubt) {
            self.given.push(doubt);
            self.pending.push((doubt, why()));
        }
    }

    pub fn buried_level(&mut self, name: &[u8]) {
        self.raise(Doubt::UnlistedLevel, || {
            let name = quoted(name);
            Error::bad_input(format!("the level {name} is more severe than any that is listed"))
                .note("it goes with the other values that are not listed; list it, if you want it")
        });
    }

    /// The records of a file without times would all come last, in a timeline that looks whole.
    pub fn no_times(&mut self, log: &Log) {
        self.raise(Doubt::AmbiguousFormat, || {
            let (cause, remedy) = file::no_times(log.date_format.as_deref());
            Error::bad_input(format!("{cause}, so its lines have none")).note(remedy)
        });
    }

    /// Checks that `--date-format` has not left out the end of a time.
    #[inline(always)]
    pub fn time(&mut self, line: &[u8], cell: &TimeCell) {
        if self.uses_pattern
            && let Some(parsed) = cell.time
            && let (text, following) = (&line[cell.text.clone()], &line[cell.text.end..])
            && let Some(rest) = time::continuation(parsed, text, following)
        {
            self.raise(Doubt::PartialDate, || {
                let rest = quoted(&following[rest]);
                Error::bad_input(format!("the time {} stops short of {rest}", quoted(text)))
                    .note("add it to --date-format: %T is a time of day, %f a fraction, %p is PM")
            });
        }
    }

    /// Takes a line that is kept with the record that starts with `head`.
    #[inline]
    pub fn continuation(&mut self, place: &Place, head: &[u8], line: &[u8], is_first: bool) {
        let earlier = self.run.take().filter(|_| !is_first);
        if let Some(TimeCell { text, time: None }) = place.find_other(line) {
            return self.unread_time(place, &line[text]);
        }
        if is_indented(line) || self.given.contains(&Doubt::AmbiguousFormat) {
            return;
        }
        let Some(hit) = sample::first_dated(line) else { return };
        let key = (hit.style, hit.start.word);
        let len = 1 + earlier.filter(|run| run.0 == key).map_or(0, |run| run.1);
        self.run = Some((key, len));
        let enough = if hit.start.word == 0 { OTHER_LOG_LINES_AT_START } else { OTHER_LOG_LINES };
        if len >= enough || has_other_source(place, head, line) {
            self.raise(Doubt::AmbiguousFormat, || {
                let time = quoted(&line[hit.text()]);
                Error::bad_input(format!(
                    "this record holds lines with times in another format or place, such as {time}"
                ))
                .note("give each program's log as a file of its own")
                .note(OTHER_LOG_REMEDY)
            });
        }
    }

    #[cold]
    fn unread_time(&mut self, place: &Place, text: &[u8]) {
        self.raise(Doubt::UnreadTime, || {
            let (why, remedy) = match place.spelling.has_dates() {
                true => ("cannot be read", time::how_to_read(text)),
                false => ("has a date, unlike the others", "sort such lines by themselves".into()),
            };
            let cause = format!("this record holds a line whose time {} {why}", quoted(text));
            Error::bad_input(cause).note(remedy)
        });
    }
}

/// Whether two lines start with different names before the same mark, as `web |` and `db |` do.
fn has_other_source(place: &Place, head: &[u8], line: &[u8]) -> bool {
    let mark = |line: &[u8]| {
        let start = starts(line).find(|start| start.word == 1)?;
        Some(first_word(&line[start.at..]).to_vec())
    };
    let is_mark = |word: &Vec<u8>| !word.iter().any(u8::is_ascii_alphanumeric);
    place.word > 1
        && first_word(head) != first_word(line)
        && mark(head).filter(is_mark).is_some_and(|own| Some(own) == mark(line))
}
