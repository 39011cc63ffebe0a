//! Reading a log's records: a line with a time, and the lines after it that have none.

use std::ops::Range;

use super::fields::{Field, Fields};
use super::level_source::LevelSource;
use super::levels::{Level, android_letter};
use super::place::TimeCell;
use super::time_source::TimeSource;
use super::{Log, doubts, is_level, is_time};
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
    Level,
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
    /// `None` if the level is not wanted.
    level_names: Option<Range<usize>>,
    level: Option<(Field, Option<&'a Level>)>,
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
            let first = names.len();
            if let LevelSource::Field(fields) = &log.level {
                names.extend(fields.iter().map(|name| name.as_bytes()));
            }
            level_names = Some(first..names.len());
        }
        let mut sources = Vec::new();
        for column in wanted.columns {
            sources.push(match column.index {
                Some(index) => Source::Word(index),
                None if is_time(column) && log.has_times() => Source::Time,
                None if is_level(column) => Source::Level,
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

    /// Where the next line with a time starts.
    #[inline(always)]
    fn end_by_time(&mut self, bytes: &[u8]) -> usize {
        let mut end = self.head.line.end;
        while end < bytes.len() {
            let next = self.read_head(bytes, end);
            if next.time.is_some() {
                self.ahead = Some((next, bytes));
                break;
            }
            self.doubts.continuation(&bytes[next.line.text()], end == self.head.line.end);
            end = next.line.end;
        }
        end
    }

    fn find_level(&self, line: &[u8], names: Range<usize>) -> Option<(Field, Option<&'a Level>)> {
        let levels = &*self.log.levels;
        let time = self.head.time.as_ref().map(|time| time.text.clone());
        let letter = |at: usize| Field::pair(at..at + 1);
        let field = match self.log.level {
            LevelSource::Words => None,
            LevelSource::Field(_) => self.fields.first_of(names).cloned(),
            LevelSource::FirstLetter => time.clone().map(|time| letter(time.start)),
            LevelSource::LetterAfterTime => {
                time.clone().and_then(|time| android_letter(line, time.end)).map(letter)
            }
        };
        if let Some(field) = field {
            let level = levels.get(trim(&line[field.inner(line)]));
            return Some((field, level));
        }
        let time = time.unwrap_or_default();
        let before = levels.first_word(line, 0..time.start);
        let (word, level) = before.or_else(|| levels.first_word(line, time.end..line.len()))?;
        Some((Field::pair(word), Some(level)))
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
        let text = &bytes[line.text()];
        if self.head.time.is_none() && trim(text).is_empty() {
            return Ok(Next::Blank { end: line.end });
        }
        if let Some(TimeSource::Field(_)) = self.log.time {
            std::mem::swap(&mut self.fields, &mut self.fields_ahead);
        } else if !self.fields.is_empty() {
            self.fields.search(text);
        }
        let end = match (&self.log.record_start, &self.log.time) {
            (None, Some(_)) => self.end_by_time(bytes),
            (None, None) => line.end,
            (Some(pattern), time) => {
                if let (None, Some(TimeSource::Text(place))) = (&self.head.time, time) {
                    self.head.time = place.find_anywhere(text);
                }
                line.next_start(bytes, self.wanted.ends, |next| pattern.is_match(next))
            }
        };
        if let Some(time) = &self.head.time {
            self.doubts.time(text, time);
        } else if self.lacks_times && !self.has_time_field() {
            self.doubts.no_times(self.log);
        }
        if let Some(names) = self.level_names.clone() {
            self.level = self.find_level(text, names);
            if let Some((field, Some(Level { is_buried: true, .. }))) = &self.level {
                self.doubts.buried_level(&text[field.inner(text)]);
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
            Source::Level => &self.level.as_ref()?.0.text,
            Source::Word(index) => return self.words.get(index).cloned(),
            Source::Field(name) => &self.fields.found[name].as_ref()?.text,
        };
        Some(self.in_bytes(in_line))
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let line = &bytes[self.head.line.start..];
        let field = match (self.sources[column], &self.head.time, &self.level) {
            (Source::Time, Some(TimeCell { text, time: Some(time) }), _) => {
                return Value { text: Span::new(line, text.clone()), kind: ValueKind::Time(*time) };
            }
            (Source::Time, Some(cell), _) => match &self.log.time {
                Some(TimeSource::Field(field)) => self.fields.first_of(0..field.names.len()),
                _ => return Value::text(Span::new(line, cell.text.clone())),
            },
            (Source::Level, _, Some((_, Some(Level { synonym: Some(tier), .. })))) => {
                return Value::text(&tier[..]);
            }
            (Source::Level, _, level) => level.as_ref().map(|(field, _)| field),
            (Source::Time, None, _) => {
                let kind = self.log.banner_time.map_or(ValueKind::Text, ValueKind::Time);
                return Value { text: Span::new(line, 0..0), kind };
            }
            (Source::Word(_), ..) => {
                return Dialect::TSV.value(bytes, self.cell(column).unwrap_or_default(), scratch);
            }
            (Source::Field(name), ..) => self.fields.found[name].as_ref(),
        };
        match field {
            Some(field) => field.value(line, scratch),
            None => Value::text(&[][..]),
        }
    }
}
