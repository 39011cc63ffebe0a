//! The signs, in a log's records, that it is being misread.

use super::file::{self, Log};
use super::place::{Place, TimeCell};
use super::search;
use super::time_source::TimeSource;
use super::words::{first_word, is_indented, starts};
use crate::doubt::Doubt;
use crate::error::{Error, quoted};
use crate::time::{self, Style};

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

    /// Its records would all come last, in a timeline that looks whole.
    pub fn no_times(&mut self, log: &Log) {
        self.raise(Doubt::AmbiguousFormat, || {
            let (cause, remedy) = file::no_times(log.date_format.as_deref());
            Error::bad_input(format!("{cause}, so its lines have none")).note(remedy)
        });
    }

    /// A pattern may leave out the end of a time.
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
        let Some(sighting) = search::first_dated(line) else { return };
        // Several lines in a row with times of their own look like another log, as after `cat`.
        let key = (sighting.style, sighting.start.word);
        let len = 1 + earlier.filter(|run| run.0 == key).map_or(0, |run| run.1);
        self.run = Some((key, len));
        if len >= if sighting.start.word == 0 { 2 } else { 5 }
            || has_other_source(place, head, line)
        {
            self.raise(Doubt::AmbiguousFormat, || {
                let time = quoted(&line[sighting.text()]);
                Error::bad_input(format!(
                    "this record holds lines with times in another format or place, such as {time}"
                ))
                .note(r"give each program's log as a file of its own, or add --record-start '\d:\d\d:\d\d'")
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
