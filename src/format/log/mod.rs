//! A log as it is written: the columns `time` and `level`, its own fields, and traces kept whole.
//!
//! What is particular to a file is settled once, from its sample, in `time_source` and
//! `level_source`. A reader then looks in that place, for that spelling.

mod beginning;
mod colour;
mod doubts;
mod fields;
mod level_source;
mod levels;
mod pairs;
mod place;
mod reader;
mod search;
mod time_field;
mod time_source;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use fields::Fields;
use level_source::LevelSource;
pub use levels::{Levels, is_level_name};
use reader::Reader;
use time_source::TimeSource;

use super::line::Line;
use super::text::{are_alike, trim};
use super::{Cells, Column, Format, Label, Next, Pattern, RecordFormat, RecordReader, Wanted};
use crate::cpu::Cpu;
use crate::error::quoted;
use crate::input::LineEnds;
use crate::time::{ParsedTime, TimeSettings};

#[derive(Clone)]
pub struct Log {
    record_start: Option<Pattern>,
    /// `None` in a file without times.
    time: Option<TimeSource>,
    level: LevelSource,
    levels: Arc<Levels>,
    /// Whether the sample has JSON.
    has_objects: bool,
    /// For messages.
    date_format: Option<String>,
    /// That of the first record.
    first_time: Option<ParsedTime>,
    /// That of the lines above it, where they are a record.
    banner_time: Option<ParsedTime>,
}

impl Log {
    /// Settles what the file does, from the lines of its sample, without their line ends.
    pub fn new<'a>(
        lines: impl Iterator<Item = &'a [u8]>,
        settings: &TimeSettings,
        levels: Arc<Levels>,
        record_start: Option<Pattern>,
    ) -> Self {
        let may_start = |line: &&[u8]| {
            !trim(line).is_empty() && record_start.as_ref().is_none_or(|start| start.is_match(line))
        };
        let mut lines: Vec<_> = lines.filter(may_start).take(MAX_LINES).collect();
        let time = TimeSource::settle(&lines, settings);
        let date_format = settings.pattern().map(|pattern| pattern.text().into());
        let first_time = lines.iter().find_map(|line| {
            let cell = time.as_ref()?.find(line)?;
            cell.time.or_else(|| settings.parse(&line[cell.text]))
        });
        let has_objects = lines.iter().any(|line| fields::object(line).is_some());
        let level = LevelSource::Words;
        let mut log = Self {
            record_start,
            time,
            level,
            levels,
            has_objects,
            date_format,
            first_time,
            banner_time: None,
        };
        lines = lines.into_iter().filter(|line| log.starts_record(line)).take(200).collect();
        log.level = LevelSource::settle(&lines, log.time.as_ref(), &log.levels);
        log
    }

    /// A later file's banner is a record without a time, which sorts last. Where the file has to be
    /// in order already, this gives it the time of the record below it instead.
    pub fn keep_banner_in_order(&mut self) {
        self.banner_time = self.first_time.filter(|_| self.record_start.is_none());
    }

    pub fn has_times(&self) -> bool {
        self.time.is_some()
    }

    /// The text of the time in `line`, if it has one where this file's lines have it.
    pub fn time_in(&self, line: &[u8]) -> Option<Range<usize>> {
        Some(self.time.as_ref()?.find(line)?.text)
    }

    pub fn has_time(&self, line: &[u8]) -> bool {
        self.time_in(line).is_some()
    }
}

/// Of a sample's lines, so many are enough to settle a file.
const MAX_LINES: usize = 2000;

pub fn is_time(column: &Column) -> bool {
    are_alike(column.name.as_bytes(), b"time")
}

pub fn is_level(column: &Column) -> bool {
    are_alike(column.name.as_bytes(), b"level")
}

/// Whether `line` has a JSON object or a `NAME=value` pair.
pub fn has_fields(line: &[u8]) -> bool {
    Fields::new(Vec::new(), Cpu::default()).search(line).is_some()
}

/// The cause and the remedy for a file in which no times were found.
pub fn no_times(date_format: Option<&str>) -> (String, &'static str) {
    let Some(pattern) = date_format else {
        let remedy = "say how the times are written with --date-format, such as '%d/%m/%Y %T'";
        return ("no time was found at the start of the file".into(), remedy);
    };
    let cause = format!("nothing at the start of the file fits --date-format {}", quoted(pattern));
    (cause, "a time has to start a word, or follow a bracket, a quote or =")
}

impl RecordFormat for Log {
    fn format(&self) -> Format {
        Format::Log
    }

    fn extension(&self) -> &'static str {
        "log"
    }

    fn names_its_cells(&self) -> bool {
        true
    }

    fn last_end(&self, bytes: &[u8], ends: LineEnds) -> Option<usize> {
        if self.record_start.is_none() && self.time.is_none() {
            return ends.last_end(bytes);
        }
        Line::last_start(bytes, ends, |line| self.starts_record(line))
    }

    fn starts_record(&self, line: &[u8]) -> bool {
        match &self.record_start {
            Some(pattern) => pattern.is_match(line),
            None => self.time.is_none() || self.has_time(line),
        }
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        Reader::new(self, wanted)
    }

    /// A level may be a word, a pair's value or JSON, so a label must suit all three.
    fn label(&self, text: &str) -> Option<Label> {
        let is_in_time = matches!(self.level, LevelSource::FirstLetter);
        let label =
            Label::unprotected(text, b" \t\"\\").filter(|_| !text.is_empty() && !is_in_time)?;
        Some(if self.has_objects { Label { bare: label.quoted.clone(), ..label } } else { label })
    }

    fn cell_names(&self, record: &[u8]) -> Vec<String> {
        let ends = LineEnds::Cr;
        let line = ends.text(ends.first_line(record));
        let columns = ["time", "level"].map(|name| Column { name: name.into(), index: None });
        let mut reader =
            Reader::new(self, Wanted { ends, columns: &columns, cells: 0, cpu: Cpu::PLAIN });
        let mut names = fields::names(line);
        if let Ok(Next::Record { .. }) = reader.read(line, 0) {
            for (number, Column { name, .. }) in columns.iter().enumerate().rev() {
                if reader.cell(number).is_some() && !names.contains(name) {
                    names.insert(0, name.clone());
                }
            }
        }
        names
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.time {
            None => f.write_str("a log without times"),
            Some(TimeSource::Field(field)) => {
                write!(f, "a log with its time in the field {}", field.names.join(" or "))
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

/// A table that says which bytes are among `bytes`.
const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}
