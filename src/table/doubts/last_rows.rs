//! Finding the rows at the end of a table that are no records, and reporting them.

use std::ops::Range;

use super::remedies::{label_pattern, line_pattern};
use super::roles::{RecordShape, Role, has_caption, values};
use super::sums::Sums;
use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Next, Syntax, Wanted};
use crate::input::{FOOTER_REACH, LineEnds};
use crate::key::Decimal;
use crate::message::Level;
use crate::record::{Doubts, ScanOutput};
use crate::table::detect::Layout;
use crate::table::emit::Emit;
use crate::table::sample::{Kind, MAX_COLUMNS, Row, Sample};

/// One of the last lines of a file.
struct LastRow {
    start: usize,
    role: Role,
    values: Vec<Vec<u8>>,
}

/// Finds the footer of a table for which no `--footer-start` is given.
pub struct LastRows {
    syntax: Syntax,
    ends: LineEnds,
    has_columns: bool,
    /// Whether a last line of words that starts like `Source: us` would be a note.
    takes_caption: bool,
    shape: Option<RecordShape>,
    /// Few files end in a row that may be a total, so these are added up on demand.
    sampled_records: Vec<u8>,
    is_sampled_whole: bool,
    usual_mark: Decimal,
    emit: Emit,
    /// Whether a row that may be a total or a record stops the job. If not, it is a record.
    stops: bool,
}

impl LastRows {
    /// `None` if the file can have no such footer. `rows` are its first records.
    pub fn new(
        sample: &Sample,
        layout: &Layout,
        rows: &[Row],
        emit: Emit,
        doubts: &Doubts,
    ) -> Option<Self> {
        let is_separated = layout.separator().is_some();
        let is_table = layout.header.is_some()
            || layout.is_regular()
            || (is_separated && layout.is_mostly_regular());
        if !is_table || sample.footer_start.is_some() || doubts.allows(Doubt::TotalRow) {
            return None;
        }
        // A log's lines may start with a caption too.
        let is_numbered = rows.first()?.kinds().first() == Some(&Kind::Number);
        let mut this = Self {
            syntax: layout.syntax.clone(),
            ends: sample.ends,
            has_columns: is_separated && layout.width() > Some(1),
            takes_caption: layout.syntax.is_words()
                && (layout.header.is_some() || is_numbered)
                && !rows.iter().rev().skip(1).any(|row| has_caption(row.line())),
            shape: RecordShape::of(layout, rows),
            sampled_records: Vec::new(),
            is_sampled_whole: sample.is_complete,
            usual_mark: layout.usual_decimal_mark(),
            emit,
            stops: doubts.wants(Doubt::TotalRow),
        };
        let mut records = &sample.bytes[layout.records_start..];
        if sample.is_complete {
            records = &records[..this.candidates(records)?[0].start];
        }
        // Where such a row stands among the records, as in a census, the last is a record too.
        let role = |row: &Row| this.role(row.line(), values(sample.bytes, row.cells()));
        let above = rows.iter().filter(|row| row.span.start < layout.records_start + records.len());
        let mut from_last_record = above.rev().map(role).skip_while(|&role| role != Role::Record);
        from_last_record.next()?;
        if from_last_record.any(Role::starts_footer) {
            return None;
        }
        this.sampled_records = records.to_vec();
        Some(this)
    }

    /// The role of `line` by itself, whatever the rows above it are like.
    fn role(&self, line: &[u8], values: impl ExactSizeIterator<Item = Vec<u8>> + Clone) -> Role {
        let is_caption = self.takes_caption && has_caption(line);
        if is_caption { Role::Note } else { Role::of(line, values, self.has_columns) }
    }

    /// Where the footer starts in `records`, which end the file.
    pub fn start(&self, records: &[u8]) -> Option<usize> {
        let rows = self.candidates(records)?;
        let is_footer = match &rows[..] {
            [first, ..] if first.role.starts_footer() => self.stops || !self.is_doubtful(first),
            [last, above] => self.sums().are_in(&last.values, &above.values, self.is_sampled_whole),
            _ => false,
        };
        is_footer.then_some(rows[0].start)
    }

    /// Warns of the `footer` that [`Self::start`] has found, or stops the job.
    pub fn report(&self, footer: &[u8], output: &mut ScanOutput) {
        let Some(row) = self.read(footer, 0..self.ends.first_line(footer).len()) else { return };
        let line = self.ends.text(self.ends.first_line(footer));
        let pattern = match row.role {
            Role::Total(column) => label_pattern(line, &row.values[column]),
            _ => line_pattern(line),
        };
        let Emit { shows_keys, is_split, .. } = self.emit;
        let (level, cause) = if self.is_doubtful(&row) {
            (Level::Error, "is labelled as a total, but other rows have larger numbers")
        } else if shows_keys || is_split {
            (Level::Error, "is a total or a note, for which this output has no place")
        } else {
            (Level::Warning, "is a total or a note, and so no record")
        };
        let remedy = match (shows_keys, is_split) {
            (true, _) => "cut it off first".into(),
            (_, true) => format!("to leave it out, add --footer-start '{pattern}'"),
            _ => format!("if it is a total, add --footer-start '{pattern}'"),
        };
        let why = || Error::bad_input(format!("this row {cause}")).note(remedy);
        output.doubt_as(level, Doubt::TotalRow, 0..0, why);
    }

    fn sums(&self) -> Sums {
        let (mut sums, mut reader) =
            (Sums::new(self.usual_mark), self.syntax.boxed_reader(self.wanted()));
        let (bytes, mut start) = (&self.sampled_records[..], 0);
        while start < bytes.len() {
            start = match reader.read(bytes, start) {
                Ok(Next::Record { end }) => {
                    sums.add(values(bytes, &*reader));
                    end
                }
                Ok(Next::Blank { end } | Next::Invalid { end, .. }) => end,
                // The sample may end inside a quoted cell.
                Err(_) => break,
            };
        }
        sums
    }

    fn wanted(&self) -> Wanted<'static> {
        Wanted { ends: self.ends, columns: &[], cells: MAX_COLUMNS, cpu: Cpu::PLAIN }
    }

    /// A firm called Total may stand last.
    fn is_doubtful(&self, row: &LastRow) -> bool {
        matches!(row.role, Role::Total(_)) && self.sums().exceed(&row.values)
    }

    /// The topmost total or note below the last ordinary record. With none, the last row if it has
    /// an empty cell, and then the row above it.
    fn candidates(&self, records: &[u8]) -> Option<Vec<LastRow>> {
        let mut rows = Vec::new();
        let mut end = records.len();
        while let Some(span) = self.last_line(&records[..end])
            && records.len() - span.start <= FOOTER_REACH
            && self.is_outside_quotes(records, span.start)
            && let Some(row) = self.read(records, span)
        {
            end = row.start;
            rows.push(row);
            if rows.len() > 1 && rows.iter().any(|row| row.role == Role::Record) {
                break;
            }
        }
        let below_records = rows.iter().take_while(|row| row.role != Role::Record).count();
        if let Some(top) = rows[..below_records].iter().rposition(|row| row.role.starts_footer()) {
            return Some(vec![rows.swap_remove(top)]);
        }
        rows.truncate(2);
        rows.first()?.values.iter().any(Vec::is_empty).then_some(rows)
    }

    fn read(&self, bytes: &[u8], span: Range<usize>) -> Option<LastRow> {
        let mut reader = self.syntax.boxed_reader(self.wanted());
        let Ok(Next::Record { .. }) = reader.read(&bytes[..span.end], span.start) else {
            return None;
        };
        let line = self.ends.text(&bytes[span.clone()]);
        let values: Vec<_> = values(bytes, &*reader).collect();
        let mut role = self.role(line, values.iter().cloned());
        if let Some(shape) = self.shape.as_ref().filter(|_| !role.starts_footer()) {
            let above = self.last_line(&bytes[..span.start]);
            let is_set_apart = above.is_some_and(|above| above.end < span.start);
            role = shape.role_of(&values, is_set_apart).unwrap_or(role);
        }
        Some(LastRow { start: span.start, role, values })
    }

    fn is_outside_quotes(&self, records: &[u8], start: usize) -> bool {
        self.syntax.dialect().is_none_or(|dialect| dialect.starts_row(records, start, self.ends))
    }

    /// The last line that is not blank, with its line end.
    fn last_line(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let is_blank = |byte: u8| {
            byte.is_ascii_whitespace()
                || byte == 0
                || self.syntax.dialect().is_some_and(|dialect| dialect.is_blank(byte))
        };
        let last = bytes.iter().rposition(|&byte| !is_blank(byte))?;
        let end_above = bytes[..last].iter().rposition(|&byte| self.ends.is_end(byte));
        let start = end_above.map_or(0, |end| end + 1);
        Some(start..start + self.ends.first_line(&bytes[start..]).len())
    }
}
