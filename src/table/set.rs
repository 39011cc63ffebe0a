//! The file of `--in` or `--not-in`: the job's keys, in a format and columns of its own.
//!
//! A line too many in a set matches nothing, but a line too few changes the result. So no line is
//! taken for a header, a comment or a total on a guess.

use std::sync::Arc;

use super::detect::{self, Layout};
use super::sample::{Purpose, Row, Sample, line_ends};
use super::{Context, Emit, Order, Payload, Table};
use crate::doubt::Doubt;
use crate::error::Result;
use crate::format::text::{fold, trim};
use crate::format::{Column, Format};
use crate::input::{LineEnds, Source};
use crate::key::number::is_any_number;
use crate::key::{ColumnType, Encoder};
use crate::record::{Preamble, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};

/// ASCII's unit separator, which leaves each line of a list one cell.
const NO_SEPARATOR: u8 = 0x1f;

pub struct SetTable {
    /// The job's order, less what chooses or changes records.
    given: Order,
    /// What stands on top of the job's own input.
    beside: Preamble,
    /// Until a file has had something in it, this only stands in.
    table: Table,
}

impl SetTable {
    pub fn new(order: &Order, emit: Emit, beside: Preamble, context: &Context) -> Result<Self> {
        let mut given = Order { since: None, until: None, with_filename: false, ..order.clone() };
        given.only.clear();
        given.greps.clear();
        let context =
            context.allowing(|doubt| matches!(doubt, Doubt::TotalRow | Doubt::ExtraHeader));
        let emit = Emit { payload: Payload::Nothing, purpose: Purpose::KeepFirst, ..emit };
        Ok(Self { table: Table::new(&given, emit, context)?, given, beside })
    }

    /// Whether the job's own input is lines or words.
    fn is_beside_text(&self) -> bool {
        self.beside.extension == "txt"
    }

    /// Whole records under other headers would never be equal.
    fn check_header(&self, sample: &Sample) -> Result<()> {
        let Ok(Some(Layout { header: Some(header), .. })) = detect::shape_of(sample) else {
            return Ok(());
        };
        let line = trim(sample.line_at(header.span.start));
        let top = &self.beside.bytes;
        if top.is_empty() || memchr::memmem::find(&fold(top), &fold(line)).is_some() {
            return Ok(());
        }
        let cause = "this header is not that of the records' file";
        Err(sample
            .bad_line(header.span.start, cause, "name the columns to compare, as in -k id")
            .note("to compare whole lines all the same, add --format lines"))
    }

    /// Gives `look` the start of the file, as `order` would have it read.
    fn sample<T>(
        &self,
        order: &Order,
        source: &mut Source,
        look: impl FnOnce(&Sample) -> T,
    ) -> Result<T> {
        let table = Table::new(order, self.table.emit, self.table.context.clone())?;
        Ok(look(&table.sample(source)?))
    }

    /// The order to read the file by. The job's flags about its input count where they fit.
    fn choose(&self, source: &mut Source) -> Result<Order> {
        let given = self.given.clone();
        let Order { keys, values, extracts, zero_terminated, .. } = given.clone();
        let mut own = Order { values, extracts, zero_terminated, ..Order::new(keys) };
        // Any line is a valid key of text, so a header that no key names can stay among them.
        if own.keys.iter().all(|key| key.is_text() && key.column.index.is_some()) {
            own.header = Some(false);
        }
        let is_beside_lines = self.is_beside_text() && own.keys.is_empty();
        if is_beside_lines || given.format == Some(Format::Lines) {
            return Ok(own.format(Format::Lines));
        }
        let occurs = |sample: &Sample| given.delimiter.filter(|&byte| sample.has(byte));
        let with_flags = Order {
            format: given.format.filter(|format| !matches!(format, Format::Jsonl | Format::Log)),
            delimiter: self.sample(&own, source, occurs)?,
            quote: given.quote,
            escape: given.escape,
            record_start: given.record_start.clone(),
            ..own.clone()
        };
        if own.keys.is_empty() {
            let headed = Order { header: None, ..with_flags.clone() };
            self.sample(&headed, source, |sample| self.check_header(sample))??;
            return Ok(with_flags);
        }
        let may_be_list = own.keys.len() == 1 && with_flags.delimiter.is_none();
        let (mut found, mut has_key, mut is_log) = (None, false, false);
        for order in [with_flags, own.clone(), given] {
            let look = |sample: &Sample| {
                let layout = detect::by_keys(sample).ok()?;
                Some((names_columns(&layout, sample), layout.syntax.is_log()))
            };
            if let Some(seen) = self.sample(&order, source, look)? {
                (found, (has_key, is_log)) = (Some(order), seen);
                break;
            }
        }
        let whole = Order { keys: Vec::new(), extracts: Vec::new(), header: None, ..own.clone() };
        let is_one_column = |sample: &Sample| self.is_one_column(sample, is_log);
        if may_be_list && !has_key && self.sample(&whole, source, is_one_column)? {
            let encoder = &self.table.keys.encoders[0];
            return self.sample(&whole, source, |sample| as_list(own, encoder, sample));
        }
        Ok(found.unwrap_or(own))
    }

    /// `is_log` says that the keys would have it read as a log.
    fn is_one_column(&self, sample: &Sample, is_log: bool) -> bool {
        let lines: Vec<_> = lines(sample).collect();
        let is_typed =
            || !matches!(ColumnType::of(&lines, &self.given.values), Ok(ColumnType::Text) | Err(_));
        match detect::shape_of(sample) {
            // A list of times has the shape of a log.
            Ok(Some(layout)) if layout.syntax.is_log() => is_typed(),
            Ok(None) if is_log && lines.iter().all(|line| line.contains(&b' ')) => is_typed(),
            Ok(Some(layout)) => layout.width() == Some(1),
            Ok(None) if has_fields(&lines) || has_cells(&lines) => false,
            // No word has a space in it, so such a line is several.
            Ok(None) => !self.is_beside_text() || !lines.iter().any(|line| line.contains(&b' ')),
            Err(_) => false,
        }
    }
}

/// Those that are not blank, trimmed.
fn lines<'s>(sample: &'s Sample) -> impl Iterator<Item = &'s [u8]> {
    let lines = sample.ends.lines(sample.bytes).map(|line| trim(sample.ends.text(line)));
    lines.filter(|line| !line.is_empty())
}

/// Whether the first line is a JSON object, or several pairs.
fn has_fields(lines: &[&[u8]]) -> bool {
    let Some(line) = lines.first() else { return false };
    let pairs = line.split(|&byte| byte == b' ').filter(|word| word.contains(&b'='));
    (line.starts_with(b"{") && line.contains(&b'"')) || pairs.count() > 1
}

/// Whether all lines have a separator with no space after it, or words with a heading over numbers.
fn has_cells(lines: &[&[u8]]) -> bool {
    let Some((first, below)) = lines.split_first() else { return false };
    let is_parted = |line: &[u8], separator| {
        !line.ends_with(b"\"")
            && line
                .split(|&byte| byte == separator)
                .nth(1)
                .is_some_and(|rest| !rest.starts_with(b" "))
    };
    let words = |line: &[u8]| -> Vec<bool> {
        let words = line.split(|byte| b" ,".contains(byte)).filter(|word| !word.is_empty());
        words.map(is_any_number).collect()
    };
    let headings = words(first);
    let is_headed = |line: &&[u8]| {
        let are_numbers = words(line);
        are_numbers.len() == headings.len() && are_numbers.contains(&true)
    };
    b",;\t|".iter().any(|&separator| lines.iter().all(|line| is_parted(line, separator)))
        || (headings.len() > 1
            && !headings.contains(&true)
            && !below.is_empty()
            && below.iter().all(is_headed))
}

/// Whether the file has the one key as a field, by a pattern, or as one of its header's columns.
fn names_columns(layout: &Layout, sample: &Sample) -> bool {
    if let Some(pattern) = sample.keys.extracts.first() {
        return lines(sample).any(|line| pattern.is_match(line));
    }
    let has_columns = layout.header.as_ref().is_some_and(|header| header.names.len() > 1);
    // A line of a list may have the name among its words.
    let is_table = !layout.syntax.is_words() || layout.is_mostly_regular();
    let has_field = |row: Row| row.with_value(layout.sources[0], |_| ()).is_some();
    (has_columns && is_table)
        || (layout.syntax.names_its_cells() && layout.records(sample).any(has_field))
}

/// The order in which each line is a value, but for a first line that is the key's name, or
/// a word that does not fit its `encoder`.
fn as_list(mut order: Order, encoder: &Encoder, sample: &Sample) -> Order {
    let column =
        std::mem::replace(&mut order.keys[0].column, Column { name: "1".into(), index: Some(0) });
    let first = trim(sample.line_at(0));
    let bare = first.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
    let first = sample.origin.encoding.decode(bare.unwrap_or(first));
    let is_named = column.index.is_none() && fold(&first) == fold(column.name.as_bytes());
    let is_heading = is_named
        || (first.first().is_some_and(u8::is_ascii_alphabetic) && !encoder.accepts(&first));
    let quotes_a_part = |line: &[u8]| matches!(line, [b'"', rest @ .., last] if *last != b'"' && rest.contains(&b'"'));
    let format = if lines(sample).any(quotes_a_part) { Format::Tsv } else { Format::Csv };
    let order = Order { header: None, extracts: Vec::new(), ..order };
    order.format(format).delimiter(NO_SEPARATOR).header_lines(is_heading.into())
}

impl Task for SetTable {
    fn tiering(&self) -> Option<Tiering> {
        self.table.tiering()
    }

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        None
    }

    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        line_ends(&self.given, head, is_complete)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        if self.table.preamble().is_none() {
            let order = self.choose(source)?;
            // A list is no table, so only its line ends can be in doubt.
            let is_list = order.delimiter == Some(NO_SEPARATOR);
            let context = self.table.context.allowing(|doubt| is_list && doubt != Doubt::LineEnds);
            self.table = Table::new(&order, self.table.emit, context)?;
        }
        self.table.open(source)
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        self.table.finish(report)
    }
}
