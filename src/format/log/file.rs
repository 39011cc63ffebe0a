//! What is particular to one log, settled once from its sample.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::fields::{self, Fields};
use super::level_source::LevelSource;
use super::members::{leaves_object_open, opens_object};
use super::sample;
use super::time_source::TimeSource;
use super::tokens::{is_indented, priority};
use crate::cpu::Cpu;
use crate::error::{printable, quoted};
use crate::format::levels::{FIELDS, Levels};
use crate::format::text::{are_alike, trim};
use crate::format::{Column, Pattern};
use crate::time::TimeSettings;

/// So many of a sample's lines settle a file's times.
pub(super) const MAX_LINES: usize = 2000;
/// So many records settle its levels.
const MAX_RECORDS: usize = 200;

#[derive(Clone)]
pub struct Log {
    pub(super) record_start: Option<Pattern>,
    /// `None` in a file without times.
    pub(super) time: Option<TimeSource>,
    pub(super) level: Arc<LevelSource>,
    /// One for each key on the level.
    pub(super) level_keys: Arc<[Levels]>,
    /// Whether its records are JSON objects, so that each `{` in the first column starts one.
    pub(super) is_of_objects: bool,
    /// Whether the sample has JSON anywhere.
    pub(super) has_objects: bool,
    /// For messages.
    pub(super) date_format: Option<String>,
}

impl Log {
    /// Settles what the file does, from the lines of its sample, without their line ends.
    pub fn new<'a>(
        lines: impl Iterator<Item = &'a [u8]>,
        settings: &TimeSettings,
        level_keys: Vec<Levels>,
        record_start: Option<Pattern>,
    ) -> Self {
        let may_start = |line: &&[u8]| {
            !trim(line).is_empty() && record_start.as_ref().is_none_or(|start| start.is_match(line))
        };
        let joined = join_objects(lines.filter(may_start).take(MAX_LINES).collect());
        let lines: Vec<&[u8]> = joined.iter().map(|line| &**line).collect();
        let time = TimeSource::settle(&lines, settings);
        let find = |line| time.as_ref().and_then(|time| time.find(line));
        let timed = lines.iter().filter(|line| find(line).is_some()).take(MAX_RECORDS);
        let is_of_objects = match time {
            Some(_) => timed.map(|line| if opens_object(line) { 1 } else { -1 }).sum::<i32>() >= 0,
            None => joined.iter().any(|line| matches!(line, Cow::Owned(_))),
        };
        let heads = lines.iter().filter_map(|&line| match find(line) {
            Some(cell) => Some((line, cell.text)),
            None if is_of_objects && record_start.is_none() => {
                opens_object(line).then_some((line, 0..0))
            }
            None => (time.is_none() || record_start.is_some()).then_some((line, 0..0)),
        });
        let heads: Vec<_> = heads.take(MAX_RECORDS).collect();
        Self {
            level: Arc::new(LevelSource::settle(&heads, Levels::union(&level_keys))),
            level_keys: level_keys.into(),
            is_of_objects,
            has_objects: lines.iter().any(|line| fields::object(line).is_some()),
            date_format: settings.pattern().map(|pattern| pattern.text().into()),
            record_start,
            time,
        }
    }

    pub fn has_times(&self) -> bool {
        self.time.is_some()
    }

    pub fn has_dates(&self) -> bool {
        self.time.as_ref().is_some_and(|time| time.place().spelling.has_dates())
    }

    /// The text of the time in `line`, if it has one where this file's lines have it.
    pub fn time_in(&self, line: &[u8]) -> Option<Range<usize>> {
        Some(self.time.as_ref()?.find(line)?.text)
    }

    /// Whether `line` starts a record by what it has: a time in its place, `<PRI>`, or an object's brace.
    pub fn is_head(&self, line: &[u8]) -> bool {
        self.is_marked_head(line) || self.time_in(line).is_some()
    }

    /// Whether `line` starts a record with or without a time.
    #[inline]
    pub(super) fn is_marked_head(&self, line: &[u8]) -> bool {
        (self.is_of_objects && opens_object(line)) || priority(line).is_some()
    }

    /// Whether each line is a record.
    pub(super) fn has_no_traces(&self) -> bool {
        self.record_start.is_none() && self.time.is_none() && !self.is_of_objects
    }

    /// Whether its levels come from a field of names, rather than from the field `level`.
    pub fn prefers_named_levels(&self) -> bool {
        !self.level.names.is_empty() && !self.level.names.iter().any(|name| name == FIELDS[0])
    }

    /// The settings for its times, with the order of day and month that the sample has settled.
    pub fn time_settings(&self) -> Option<&TimeSettings> {
        Some(&self.time.as_ref()?.place().spelling.settings)
    }
}

/// In a file that starts with objects, makes each one a line, however many it has.
fn join_objects(lines: Vec<&[u8]>) -> Vec<Cow<'_, [u8]>> {
    let first = lines.iter().find(|line| opens_object(line) || sample::first_dated(line).is_some());
    let starts_with_objects = first.is_some_and(|line| opens_object(line));
    let mut joined: Vec<Cow<[u8]>> = Vec::new();
    let mut is_open = false;
    for line in lines {
        let may_go_on = is_indented(line) || matches!(line, [b' ' | b'"' | b'}' | b']', ..]);
        match joined.last_mut() {
            Some(object) if is_open && may_go_on => object.to_mut().extend([b"\n", line].concat()),
            _ => {
                is_open = starts_with_objects && leaves_object_open(line);
                joined.push(line.into());
            }
        }
    }
    joined
}

pub fn is_time(column: &Column) -> bool {
    are_alike(column.name.as_bytes(), b"time")
}

pub fn is_level(column: &Column) -> bool {
    are_alike(column.name.as_bytes(), b"level")
}

/// Whether `column` has one of the names that logs give their level.
pub fn is_level_field(column: &Column) -> bool {
    FIELDS.iter().any(|name| are_alike(column.name.as_bytes(), name.as_bytes()))
}

/// Whether `line` has a JSON object or a `NAME=value` pair.
pub fn has_fields(line: &[u8]) -> bool {
    Fields::new(Vec::new(), Cpu::default()).search(line.into()).is_some()
}

/// The cause and the remedy for a file in which no times were found.
pub fn no_times(date_format: Option<&str>) -> (String, &'static str) {
    let Some(pattern) = date_format else {
        let remedy =
            "say how the times are written with --date-format, or pick them out with --extract";
        return ("no time was found at the start of the file".into(), remedy);
    };
    let cause = format!("nothing at the start of the file fits --date-format {}", quoted(pattern));
    (cause, "a time has to start a word, or follow a bracket, a quote or =")
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.time {
            None => f.write_str("a log without times"),
            Some(TimeSource::Field(field)) => {
                let names = printable(field.names.join(" or ").as_bytes(), 200);
                write!(f, "a log with its time in the field {names}")
            }
            Some(TimeSource::Text(place)) => match (*place.words.start(), *place.words.end()) {
                (first, last) if first == last => {
                    write!(f, "a log with its time at word {}", first + 1)
                }
                _ => f.write_str("a log with its time after a prefix"),
            },
        }
    }
}
