//! Reading a log's records: a line with a time, and the lines after it that have none.

use std::ops::Range;

use super::doubts;
use super::fields::Fields;
use super::file::{Log, is_level, is_time};
use super::level_source::LevelCell;
use super::place::{Place, TimeCell};
use super::time_source::TimeSource;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::csv::Dialect;
use crate::format::line::{Line, LineCursor};
use crate::format::text::trim;
use crate::format::word_cells::words;
use crate::format::{Cells, Next, Pattern, RecordReader, Value, ValueKind, Wanted};
use crate::input::Encoding;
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
struct Head<'a> {
    line: Line,
    time: Option<TimeCell>,
    /// The names are the time's, then the level's, then the columns'.
    fields: Fields<'a>,
}

pub struct Reader<'a> {
    log: &'a Log,
    wanted: Wanted<'a>,
    lines: LineCursor,
    sources: Vec<Source>,
    /// Finding a record's end reads the next one's first line. The two take turns at being the
    /// present one, since to copy what has just been written stalls the processor.
    heads: [Head<'a>; 2],
    turn: bool,
    /// The address of the bytes in which the other head starts a record, if it does.
    ahead: Option<*const [u8]>,
    /// Present if the fast path is to look there.
    fast_place: Option<&'a Place>,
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
            names.extend(field.searched());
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
            lines: LineCursor::new(wanted.ends, wanted.cpu),
            sources,
            heads: [names.clone(), names].map(|names| Head {
                line: Line { start: 0, text_end: 0, end: 0 },
                time: None,
                fields: Fields::new(names, wanted.cpu),
            }),
            turn: false,
            ahead: None,
            fast_place: match &log.time {
                Some(TimeSource::Text(place)) if !wanted.cpu.plain => Some(place),
                _ => None,
            },
            level_names,
            level: None,
            words_wanted: last_word.map_or(0, |last| last + 1),
            words: Vec::new(),
            lacks_times: wants_time && !log.has_times(),
            doubts: doubts::Watch::new(log, wants_time),
        }
    }

    #[inline(always)]
    fn head(&self) -> &Head<'a> {
        &self.heads[usize::from(self.turn)]
    }

    /// Reads the line at `start` into the other head. Gives whether it has a time.
    #[inline(always)]
    fn read_ahead(&mut self, bytes: &[u8], start: usize) -> bool {
        let next = &mut self.heads[usize::from(!self.turn)];
        let line = self.lines.line_at(bytes, start);
        next.line = line;
        if let Some(place) = self.fast_place
            && let Some(time) = place.find_fast(&bytes[line.text()])
        {
            next.time = Some(time);
            return true;
        }
        self.find_time_ahead(Span::new(bytes, line.text()))
    }

    #[inline(never)]
    fn find_time_ahead(&mut self, text: Span) -> bool {
        let next = &mut self.heads[usize::from(!self.turn)];
        next.time = match &self.log.time {
            Some(TimeSource::Text(place)) => place.find_plain(text.bytes(), self.wanted.cpu.plain),
            Some(TimeSource::Field(field)) => field.find(text, &mut next.fields),
            None => None,
        };
        next.time.is_some()
    }

    /// Where the next line starts that [`Log::is_head`] takes.
    #[inline(always)]
    fn end_by_time(&mut self, bytes: &[u8]) -> usize {
        let head = self.head().line;
        let mut end = head.end;
        while end < bytes.len() {
            let has_time = self.read_ahead(bytes, end);
            let next = self.heads[usize::from(!self.turn)].line;
            if has_time || self.log.is_marked_head(&bytes[next.text()]) {
                self.ahead = Some(bytes);
                break;
            }
            if let Some(time) = &self.log.time {
                let [head_text, text] = [head, next].map(|line| &bytes[line.text()]);
                self.doubts.continuation(time.place(), head_text, text, end == head.end);
            }
            end = next.end;
        }
        end
    }

    /// Where the next line starts that matches `--record-start`.
    #[inline(never)]
    fn end_by_pattern(&mut self, bytes: &[u8], pattern: &Pattern) -> usize {
        let head = &mut self.heads[usize::from(self.turn)];
        if let (None, Some(time)) = (&head.time, &self.log.time) {
            head.time = time.find_anywhere(&bytes[head.line.text()], &head.fields);
        }
        head.line.next_start(bytes, self.wanted.ends, |next| pattern.is_match(next))
    }

    /// Looks for the fields again, in all the lines of a `record` whose first leaves an object open.
    #[cold]
    fn read_on(&mut self, record: &[u8]) {
        let head = &mut self.heads[usize::from(self.turn)];
        head.fields.search_members(record);
        if let Some(TimeSource::Field(field)) = &self.log.time {
            head.time = field.found(record, &head.fields);
        }
    }

    #[inline(always)]
    fn find_level(&mut self, text: &[u8], first_name: usize) {
        let time = self.head().time.as_ref().map_or(0..0, |time| time.text.clone());
        match self.log.level.find_fast(text, &time).filter(|_| !self.wanted.cpu.plain) {
            Some(cell) => self.level = Some(cell),
            None => self.find_level_plainly(text, time, first_name),
        }
    }

    #[inline(never)]
    fn find_level_plainly(&mut self, text: &[u8], time: Range<usize>, first_name: usize) {
        self.level = self.log.level.find(text, &time, &self.head().fields, first_name);
        if let Some(LevelCell { field, severity, is_buried: true }) = &self.level {
            self.doubts.buried_level(severity.map_or(&text[field.inner(text)], str::as_bytes));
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
        let levels = self.log.level_keys.get(number);
        levels.and_then(|levels| levels.synonym(value.text.bytes())).map_or(value, Value::text)
    }

    /// Whether the record has a `time` that is a plain field, as `time=35ms` is.
    fn has_time_field(&self) -> bool {
        let mut columns = self.wanted.columns.iter().enumerate();
        columns.any(|(number, column)| is_time(column) && self.cell(number).is_some())
    }

    #[inline(always)]
    fn in_bytes(&self, range: &Range<usize>) -> Range<usize> {
        self.head().line.start + range.start..self.head().line.start + range.end
    }
}

impl RecordReader for Reader<'_> {
    #[inline(always)]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let is_ahead = self.ahead.take().is_some_and(|within| std::ptr::eq(within, bytes));
        if !is_ahead || self.heads[usize::from(!self.turn)].line.start != start {
            let line = self.lines.line_at(bytes, start);
            self.heads[usize::from(!self.turn)].line = line;
            self.find_time_ahead(Span::new(bytes, line.text()));
        }
        self.turn = !self.turn;
        let head = &mut self.heads[usize::from(self.turn)];
        let line = head.line;
        let mut text = &bytes[line.text()];
        if head.time.is_none() && trim(text).is_empty() {
            return Ok(Next::Blank { end: line.end });
        }
        if !head.fields.is_empty() && !matches!(self.log.time, Some(TimeSource::Field(_))) {
            head.fields.search(Span::new(bytes, line.text()));
        }
        let end = match &self.log.record_start {
            None if self.log.has_no_traces() => line.end,
            None => self.end_by_time(bytes),
            Some(pattern) => self.end_by_pattern(bytes, pattern),
        };
        if self.head().fields.is_cut && end > line.end {
            text = &bytes[start..end];
            self.read_on(text);
        }
        if let Some(time) = &self.heads[usize::from(self.turn)].time {
            self.doubts.time(text, time);
        } else if self.lacks_times && !self.has_time_field() {
            self.doubts.no_times(self.log);
        }
        if let Some(first_name) = self.level_names {
            self.find_level(text, first_name);
        }
        if self.words_wanted > 0 {
            self.words.clear();
            self.words.extend(words(bytes, line.text()).take(self.words_wanted));
        }
        Ok(Next::Record { end })
    }

    #[inline(always)]
    fn decode_names(&mut self, encoding: Encoding) {
        self.heads.iter_mut().for_each(|head| head.fields.decode_names(encoding));
    }

    fn is_one_line(&self, end: usize) -> bool {
        self.head().line.end == end
    }

    #[inline(always)]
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
            Source::Time => &self.head().time.as_ref()?.text,
            Source::Level(_) => &self.level.as_ref()?.field.text,
            Source::Word(index) => return self.words.get(index).cloned(),
            Source::Field(name) => &self.head().fields.found[name].as_ref()?.text,
        };
        Some(self.in_bytes(in_line))
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let line = &bytes[self.head().line.start..];
        let Head { time, fields, .. } = self.head();
        let field = match (self.sources[column], time, &self.log.time) {
            (Source::Time, Some(TimeCell { text, time: Some(time) }), _) => {
                return Value { text: Span::new(line, text.clone()), kind: ValueKind::Time(*time) };
            }
            (Source::Time, Some(_), Some(TimeSource::Field(field))) if field.parts.is_empty() => {
                fields.first_of(0..field.names.len())
            }
            (Source::Time, ..) => None,
            (Source::Level(number), ..) => return self.level_value(line, number, scratch),
            (Source::Word(_), ..) => {
                return Dialect::TSV.value(bytes, self.cell(column).unwrap_or_default(), scratch);
            }
            (Source::Field(name), ..) => fields.found[name].as_ref(),
        };
        match field {
            Some(field) => field.value(line, scratch),
            None => Value::text(Span::new(bytes, self.cell(column).unwrap_or_default())),
        }
    }
}
