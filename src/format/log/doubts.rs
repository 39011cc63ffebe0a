//! The signs, in a log's records, that it is being misread.

use super::Log;
use super::place::{TimeCell, is_indented};
use super::search;
use super::time_source::TimeSource;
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
            matches!(&log.time, Some(TimeSource::Text(place)) if place.spelling.pattern.is_some());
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
                .note("it sorts with the other values that are not listed; list it to bring it up")
        });
    }

    /// Its records would all come last, in a timeline that looks whole.
    pub fn no_times(&mut self, log: &Log) {
        self.raise(Doubt::AmbiguousFormat, || {
            let (cause, remedy) = super::no_times(log.date_format.as_deref());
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

    /// Takes a line that is kept with the record above it. Several in a row that have times of their
    /// own look like another log, as after `cat a.log b.log`.
    #[inline]
    pub fn continuation(&mut self, line: &[u8], is_first: bool) {
        let earlier = self.run.take().filter(|_| !is_first);
        if is_indented(line) || self.given.contains(&Doubt::AmbiguousFormat) {
            return;
        }
        let Some(sighting) = search::first_dated(line) else { return };
        let place = (sighting.style, sighting.start.word);
        let len = 1 + earlier.filter(|run| run.0 == place).map_or(0, |run| run.1);
        self.run = Some((place, len));
        if len >= if sighting.start.word == 0 { 2 } else { 5 } {
            self.raise(Doubt::AmbiguousFormat, || {
                let time = quoted(&line[sighting.start.at..sighting.end()]);
                Error::bad_input(format!(
                    "this record holds lines with times in another format or place, such as {time}"
                ))
                .note("give each program's log as a file of its own, or add --record-start REGEX")
            });
        }
    }
}
