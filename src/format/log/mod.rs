//! A log as it is written: the columns `time` and `level`, its own fields, and traces kept whole.
//!
//! A [`Log`] is settled once for each file, from its sample. Its `TimeSource` says where lines have
//! their time: at a `Place` in their text, or in a `TimeField`. Its `LevelSource` says the same of
//! the level. The `Reader` then looks only there. A line that has a time starts a record, and any
//! other joins the record above it. `doubts` has the checks that this rule suits the file.

mod doubts;
mod fast_pairs;
mod field_value;
mod fields;
mod file;
mod level_source;
mod level_words;
mod members;
mod pairs;
mod place;
mod reader;
mod sample;
mod time_field;
mod time_source;
mod tokens;

pub use super::levels::{Levels, is_level_name, severity};
pub use file::{Log, has_fields, is_level, is_level_field, is_time, no_times};
use reader::Reader;
pub use sample::{is_most, is_nearly_all};

use super::line::Line;
use super::{Cells, Column, Format, Label, Next, RecordFormat, RecordReader, Wanted};
use crate::cpu::Cpu;
use crate::input::LineEnds;

impl RecordFormat for Log {
    fn format(&self) -> Format {
        Format::Log
    }

    fn last_end(&self, bytes: &[u8], ends: LineEnds) -> Option<usize> {
        if self.has_no_traces() {
            return ends.last_end(bytes);
        }
        Line::last_start(bytes, ends, |line| self.starts_record(line))
    }

    fn starts_record(&self, line: &[u8]) -> bool {
        match &self.record_start {
            Some(pattern) => pattern.is_match(line),
            None => self.has_no_traces() || self.is_head(line),
        }
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        Reader::new(self, wanted)
    }

    /// A level may be a word, a pair's value or JSON, so a label must suit all three.
    fn label(&self, text: &str) -> Option<Label> {
        let label = Label::unprotected(text, b" \t\"\\")
            .filter(|_| !text.is_empty() && !self.level.is_embedded)?;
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

    fn remedy(&self, record: &[u8]) -> Option<String> {
        let (order, _) = self.time_settings()?.settled()?;
        let line = LineEnds::Cr.text(LineEnds::Cr.first_line(record));
        let is_misfit = self.time.as_ref()?.find(line)?.time.is_none();
        is_misfit.then(|| format!("the first times of this file have the order {}", order.name()))
    }
}
