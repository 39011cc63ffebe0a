//! A file read as a log, beside its best layout as a table.

use std::ops::Range;

use crate::error::Error;
use crate::format::Column;
use crate::format::log::{self, Log};
use crate::table::detect::layout::Layout;
use crate::table::sample::{MAX_RECORDS, Row, Sample, is_most};
use crate::table::source::KeySource;

pub struct LogCandidate<'a> {
    pub log: Log,
    pub layout: Layout,
    pub sample: &'a Sample<'a>,
}

impl LogCandidate<'_> {
    fn is_log_line(&self, line: &[u8]) -> bool {
        if self.log.has_times() { self.log.is_head(line) } else { log::has_fields(line) }
    }

    fn first_line(&self) -> Option<(usize, &[u8])> {
        lines(self.sample).find(|(_, line)| !self.sample.is_comment(line))
    }

    pub fn carries_times_or_fields(&self) -> bool {
        let first_lines = lines(self.sample).take(10 * MAX_RECORDS);
        let carry: Vec<_> = first_lines.map(|(_, line)| self.is_log_line(line)).collect();
        let (all, carrying) = (carry.len(), carry.iter().filter(|&&carries| carries).count());
        let starts_so = self.first_line().is_some_and(|(_, line)| self.is_log_line(line));
        carrying > 0
            && (!is_most(all - carrying, all)
                || (self.log.has_times() && (carrying > 1 || starts_so)))
    }

    /// Whether some record has the column of each key that `is_needed`.
    fn has_keys(&self, is_needed: impl Fn(&Column) -> bool) -> bool {
        let keys = self.sample.keys;
        let mut needed = keys.named().filter(|&key| is_needed(&keys.columns[key]));
        needed.all(|key| has_key(&self.layout, self.sample, key))
    }

    /// A `time:date` key, on text that has neither a header nor times that can be read.
    pub fn without_times(self, best: &Layout) -> Option<Layout> {
        let keys = self.sample.keys;
        let wants_time =
            |key: usize| log::is_time(&keys.columns[key]) && keys.encoders[key].is_date();
        let (start, line) = self.first_line()?;
        let may_be_header = best.has_columns || !line.iter().any(u8::is_ascii_digit);
        if may_be_header || best.is_table() || !self.sample.keys.named().any(wants_time) {
            return None;
        }
        let (cause, remedy) = log::no_times(keys.order.values.date_format.as_deref());
        Some(self.layout.failing(self.sample.error_at(start, Error::bad_input(cause).note(remedy))))
    }

    /// Where no line names the keys' columns. A table under a header lacks one, and is told so.
    pub fn stands_in_for(&self, best: &Layout) -> bool {
        let Some(first) = self.layout.records(self.sample).find(|row| self.is_log_line(row.line()))
        else {
            return false;
        };
        let rows = self.sample.rows(&best.syntax, self.sample.start());
        let above: Vec<_> =
            rows.take_while(|row| row.span.start < first.span.start).take(MAX_RECORDS).collect();
        let header =
            above.iter().find(|row| Some(row.width()) == best.width() && !row.is_comment());
        // In `web-1 | starting`, the first cell is a prefix that other lines have too.
        let has_prefix = |header: &Row| {
            let others = best.records(self.sample).filter(|row| row.span != header.span);
            others.take(MAX_RECORDS).any(|row| row.value(0) == header.value(0))
        };
        if best.is_table()
            && header.is_some_and(|header| !has_prefix(header))
            && !self.is_cut_by(best, &first)
        {
            return false;
        }
        // A quiet stretch of a log may have no level.
        above.iter().all(Row::is_comment)
            || self.has_keys(|column| !(log::is_level(column) && self.log.has_times()))
    }

    /// Whether the table's separator is the comma inside the time of `record`.
    fn is_cut_by(&self, table: &Layout, record: &Row) -> bool {
        let time = self.log.time_in(record.line()).unwrap_or_default();
        let after_comma =
            record.line()[time].rsplit(|&byte| byte == b',').next().unwrap_or_default();
        table.separator() == Some(b',') && after_comma.len() == 3
    }

    /// Where some line has the keys' names: whether that is a line of the log, or its banner.
    pub fn refutes(&self, table: &Layout) -> bool {
        let Some(header) = table.header.as_ref().filter(|_| self.has_keys(|_| true)) else {
            return false;
        };
        if self.is_log_line(self.sample.line_at(header.span.start)) {
            return true;
        }
        if table.is_table() {
            return false;
        }
        let is_regular = table.is_regular();
        let starts = lines(self.sample).filter(|(_, line)| self.is_log_line(line));
        let (above, below): (Vec<_>, Vec<_>) =
            starts.take(MAX_RECORDS).partition(|(start, _)| *start < header.span.start);
        // Among records, it is a line of a trace. But a table's titles may have times too.
        let goes_on = !below.is_empty() || !table.has_records();
        if goes_on && (above.len() > 1 || (above.len() == 1 && !is_regular)) {
            return true;
        }
        self.sample.keys.named().any(|key| self.disagrees(table, key, is_regular))
    }

    /// Whether the table has something else where the log has the value of `key`.
    fn disagrees(&self, table: &Layout, key: usize, is_regular: bool) -> bool {
        let encoder = &self.sample.keys.encoders[key];
        let Some(column) = table.sources[key].column() else { return false };
        let mut in_log = 0;
        let mut in_table = 0;
        let mut elsewhere = 0;
        let mut cut_short = 0;
        let mut records = 0;
        for record in self.layout.records(self.sample).take(MAX_RECORDS) {
            let row = Row::read(self.sample, &table.syntax, record.span.start);
            records += 1;
            in_log += usize::from(record.is_recognised(key, KeySource::Cell(key)));
            in_table += usize::from(row.is_recognised(key, table.sources[key]));
            let Some(own) = record.cell(key) else { continue };
            let cell = row.cell(column).unwrap_or_default();
            // The `TIME` of `ps` is not the first time in its line.
            let is_number = self.sample.bytes[cell.clone()].first().is_some_and(u8::is_ascii_digit);
            let is_other_time = is_number && log::is_time(&self.sample.keys.columns[key]);
            elsewhere += usize::from(!overlap(&own, &cell) && !is_other_time);
            cut_short += usize::from(own.start == cell.start && own.end > cell.end);
        }
        if in_table == 0 && in_log > 0 {
            return true;
        }
        let is_other_cell = in_table == 0 && is_most(elsewhere, records);
        !is_regular && (is_other_cell || (encoder.is_date() && is_most(cut_short, records)))
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The lines that may be records, each with its start.
pub fn lines<'a>(sample: &'a Sample) -> impl Iterator<Item = (usize, &'a [u8])> {
    let is_counted = sample.order.header_lines.is_some();
    let mut end = if is_counted { sample.comments_end } else { 0 };
    let lines = sample.ends.lines(&sample.bytes[end..]).map(move |line| {
        end += line.len();
        (end - line.len(), sample.ends.text(line))
    });

    lines
        .take_while(|(_, line)| !sample.starts_footer(line))
        .filter(|(_, line)| !line.trim_ascii().is_empty() && !sample.is_named_comment(line))
}

pub fn has_key(layout: &Layout, sample: &Sample, key: usize) -> bool {
    layout.records(sample).any(|row| row.cell(key).is_some())
}
