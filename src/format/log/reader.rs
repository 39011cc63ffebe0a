//! Reading a log's records: a line with a time, and the lines after it that have none.

use std::ops::Range;

use super::doubts;
use super::fields::Fields;
use super::file::{Log, is_level, is_time};
use super::level_source::LevelCell;
use super::members::opens_object;
use super::place::TimeCell;
use super::time_source::TimeSource;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::csv::Dialect;
use crate::format::line::Line;
use crate::format::text::trim;
use crate::format::words::words;
use crate::format::{Cells, Next, RecordReader, Value, ValueKind, Wanted};
use crate::memory::Span;
use crate::record::ChunkError;

/// Where a wanted column comes from.
#[derive(Clone, Copy)]
enum Source {
    Time,
    /// By its place among the keys on the level.
    Level(usize),
    Word(usize),
    /// By its place among the names of `Fields`.
    Field(usize),
}

/// The first line of a record.
#[derive(Clone)]
struct Head {
    line: Line,
    time: Option<TimeCell>,
}

pub struct Reader<'a> {
    log: &'a Log,
    wanted: Wanted<'a>,
    sources: Vec<Source>,
    head: Head,
    /// Finding a record's end reads the next one's first line. It is kept for the next call, with
    /// the address of the bytes that it is in.
    ahead: Option<(Head, *const [u8])>,
    /// The names are the time's, then the level's, then the columns'.
    fields: Fields<'a>,
    /// Those of `ahead`, where the time is a field.
    fields_ahead: Fields<'a>,
    /// Where the level's names start, if it is wanted.
    level_names: Option<usize>,
    level: Option<LevelCell>,
    words_wanted: usize,
    words: Vec<Range<usize>>,
    /// Whether the time is wanted from a file that has none.
    lacks_times: bool,
    doubts: doubts::Watch,
}

impl<'a> Reader<'a> {
    pub fn new(log: &'a Log, wanted: Wanted<'a>) -> Self {
        let mut names: Vec<&[u8]> = Vec::new();
        if let Some(TimeSource::Field(field)) = &log.time {
            names.extend(field.names.iter().map(|name| name.as_bytes()));
        }
        let mut level_names = None;
        if wanted.columns.iter().any(is_level) {
            level_names = Some(names.len());
            names.extend(log.level.names.iter().map(|name| name.as_bytes()));
        }
        let mut sources = Vec::new();
        for (number, column) in wanted.columns.iter().enumerate() {
            sources.push(match column.index {
                Some(index) => Source::Word(index),
                None if is_time(column) && log.has_times() => Source::Time,
                None if is_level(column) => Source::Level(
                    wanted.columns[..number].iter().filter(|column| is_level(column)).count(),
                ),
                None => {
                    names.push(column.name.as_bytes());
                    Source::Field(names.len() - 1)
                }
            });
        }
        let wants_time = wanted.columns.iter().any(is_time);
        let last_word = wanted.columns.iter().filter_map(|column| column.index).max();
        Self {
            log,
            wanted,
            sources,
            head: Head { line: Line { start: 0, text_end: 0, end: 0 }, time: None },
            ahead: None,
            fields: Fields::new(names.clone(), wanted.cpu),
            fields_ahead: Fields::new(names, wanted.cpu),
            level_names,
            level: None,
            words_wanted: last_word.map_or(0, |last| last + 1),
            words: Vec::new(),
            lacks_times: wants_time && !log.has_times(),
            doubts: doubts::Watch::new(log, wants_time),
        }
    }

    #[inline(always)]
    fn read_head(&mut self, bytes: &[u8], start: usize) -> Head {
        let line = Line::at(bytes, start, self.wanted.ends);
        let text = &bytes[line.text()];
        let time = match &self.log.time {
            Some(TimeSource::Text(place)) => place.find(text, self.wanted.cpu.plain),
            Some(TimeSource::Field(field)) => field.find(text, &mut self.fields_ahead),
            None => None,
        };
        Head { line, time }
    }

    /// Where the next line starts that has a time, or opens an object in a log of those.
    #[inline(always)]
    fn next_head(&mut self, bytes: &[u8]) -> usize {
        let mut end = self.head.line.end;
        while end < bytes.len() {
            let next = self.read_head(bytes, end);
            let text = &bytes[next.line.text()];
            if next.time.is_some() || (self.log.is_of_objects && opens_object(text)) {
                self.ahead = Some((next, bytes));
                break;
            }
            if let Some(time) = &self.log.time {
                let head = self.head.line;
                self.doubts.continuation(time.place(), &bytes[head.text()], text, end == head.end);
            }
            end = next.line.end;
        }
        end
    }

    /// Looks for the fields again, in all the lines of a `record` whose first leaves an object open.
    #[cold]
    fn read_on(&mut self, record: &[u8]) {
        self.fields.search_members(record);
        if let Some(TimeSource::Field(field)) = &self.log.time {
            self.head.time = field.found(record, &self.fields);
        }
    }

    /// What the key with this `number` makes of the level: the tier that means the same, or itself.
    fn level_value<'v>(
        &'v self,
        line: &'v [u8],
        number: usize,
        scratch: &'v mut Vec<u8>,
    ) -> Value<'v> {
        let value = match &self.level {
            None => Value::text(&[][..]),
            Some(LevelCell { severity: Some(name), .. }) => Value::text(name.as_bytes()),
            Some(cell) => cell.field.value(line, scratch),
        };
        let levels = self.log.level_keys.get(number).filter(|levels| levels.has_synonyms);
        let level = levels.and_then(|levels| levels.get(value.text.bytes()));
        level.and_then(|level| level.synonym.as_deref()).map_or(value, Value::text)
    }

    /// As in `time=35ms`.
    fn has_time_field(&self) -> bool {
        let mut columns = self.wanted.columns.iter().enumerate();
        columns.any(|(number, column)| is_time(column) && self.cell(number).is_some())
    }

    #[inline(always)]
    fn in_bytes(&self, range: &Range<usize>) -> Range<usize> {
        self.head.line.start + range.start..self.head.line.start + range.end
    }
}

impl RecordReader for Reader<'_> {
    #[inline]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        self.head = match self.ahead.take() {
            Some((head, within)) if head.line.start == start && std::ptr::eq(within, bytes) => head,
            _ => self.read_head(bytes, start),
        };
        let line = self.head.line;
        let mut text = &bytes[line.text()];
        if self.head.time.is_none() && trim(text).is_empty() {
            return Ok(Next::Blank { end: line.end });
        }
        if let Some(TimeSource::Field(_)) = self.log.time {
            std::mem::swap(&mut self.fields, &mut self.fields_ahead);
        } else if !self.fields.is_empty() {
            self.fields.search(text);
        }
        let end = match &self.log.record_start {
            None if self.log.has_no_traces() => line.end,
            None => self.next_head(bytes),
            Some(pattern) => {
                if let (None, Some(time)) = (&self.head.time, &self.log.time) {
                    self.head.time = time.find_anywhere(text, &self.fields);
                }
                line.next_start(bytes, self.wanted.ends, |next| pattern.is_match(next))
            }
        };
        if self.fields.is_cut && end > line.end {
            text = &bytes[start..end];
            self.read_on(text);
        }
        if let Some(time) = &self.head.time {
            self.doubts.time(text, time);
        } else if self.lacks_times && !self.has_time_field() {
            self.doubts.no_times(self.log);
        }
        if let Some(first_name) = self.level_names {
            let time = self.head.time.as_ref().map_or(0..0, |time| time.text.clone());
            self.level =
                self.log.level.find(text, &time, &self.fields, first_name, self.wanted.cpu.plain);
            if let Some(LevelCell { field, severity, is_buried: true }) = &self.level {
                self.doubts.buried_level(severity.map_or(&text[field.inner(text)], str::as_bytes));
            }
        }
        if self.words_wanted > 0 {
            self.words.clear();
            self.words.extend(words(bytes, line.text()).take(self.words_wanted));
        }
        Ok(Next::Record { end })
    }

    #[inline]
    fn take_doubt(&mut self) -> Option<(Doubt, Error)> {
        self.doubts.take()
    }
}

impl Cells for Reader<'_> {
    fn width(&self) -> usize {
        self.sources.len()
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        let in_line = match *self.sources.get(column)? {
            Source::Time => &self.head.time.as_ref()?.text,
            Source::Level(_) => &self.level.as_ref()?.field.text,
            Source::Word(index) => return self.words.get(index).cloned(),
            Source::Field(name) => &self.fields.found[name].as_ref()?.text,
        };
        Some(self.in_bytes(in_line))
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let line = &bytes[self.head.line.start..];
        let field = match (self.sources[column], &self.head.time) {
            (Source::Time, Some(TimeCell { text, time: Some(time) })) => {
                return Value { text: Span::new(line, text.clone()), kind: ValueKind::Time(*time) };
            }
            (Source::Time, Some(cell)) => {
                let field = match &self.log.time {
                    Some(TimeSource::Field(field)) => self.fields.first_of(0..field.names.len()),
                    _ => None,
                };
                let Some(field) = field else {
                    return Value::text(Span::new(line, cell.text.clone()));
                };
                Some(field)
            }
            (Source::Time, None) => None,
            (Source::Level(number), _) => return self.level_value(line, number, scratch),
            (Source::Word(_), _) => {
                return Dialect::TSV.value(bytes, self.cell(column).unwrap_or_default(), scratch);
            }
            (Source::Field(name), _) => self.fields.found[name].as_ref(),
        };
        match field {
            Some(field) => field.value(line, scratch),
            None => Value::text(&[][..]),
        }
    }
}
