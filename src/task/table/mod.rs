//! Any table or log, by the user's own keys.
//!
//! The first file settles the reading, the columns and the decimal marks for all. Each file's top
//! is then found under that reading, and has to agree with the first's.

mod clean;
mod detect;
mod harvester;
mod keys;
mod layout;
mod memo;
mod order;
mod reading;
mod relabel;
mod rules;
mod sample;
mod scanner;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use keys::Keys;
use layout::{Layout, missing_column};
pub use order::{Format, Order};
use reading::Reading;
use relabel::Labels;
use rules::Rules;
use sample::Sample;
use scanner::TableScanner;

use crate::cpu::Cpu;
use crate::error::{Error, Result, listed};
use crate::format::jsonl;
use crate::format::text::are_alike;
use crate::input::{BYTE_ORDER_MARK, Opener, Source};
use crate::key::{Decimal, Encoder};
use crate::memory::{Budget, Reservation};
use crate::record::{Scanner, Task, Tiering, Top};
use crate::report::{Report, Tally, TierCounts};

/// Past this many, files whose tops differ are only counted.
const MOST_WARNINGS: usize = 10;

pub struct Table {
    keys: Arc<Keys>,
    cpu: Cpu,
    budget: Budget,
    /// Whether other processes read the rest of the input.
    is_shard: bool,
    first: Option<First>,
    /// Settled by the first file that has records.
    encoders: Option<Vec<Encoder>>,
    /// Files whose top differed from the first's.
    differing: Vec<String>,
}

/// The first file that had anything in it.
struct First {
    name: String,
    top: Top,
    line_end: &'static [u8],
    reading: Reading,
    header: Option<Vec<Vec<u8>>>,
    /// The fields of its first record, in JSON Lines.
    fields: Vec<String>,
    _memory: Reservation,
}

impl Table {
    pub fn new(order: &Order, opener: &Opener, cpu: Cpu, is_shard: bool) -> Result<Self> {
        let (keys, budget) = (Arc::new(Keys::new(order, opener)?), opener.budget.clone());
        Ok(Self { keys, cpu, budget, is_shard, first: None, encoders: None, differing: Vec::new() })
    }

    /// The tiers of the first key, which `feature` cannot do without.
    pub fn tiers_for(&self, feature: &str) -> Result<Arc<dyn Tally>> {
        Ok(self.keys.tiers_for(feature)?)
    }

    /// Finds the layout, or the error and the position of the line to blame.
    fn lay_out(&self, sample: &Sample) -> Result<Layout, (usize, Error)> {
        let settled =
            self.first.as_ref().filter(|first| first.header.is_some() || self.encoders.is_some());
        let mut layout = match settled {
            Some(first) => {
                let from = detect::declaration(sample).map_or(0, |(_, end)| end);
                Layout::find(sample, first.reading, from, Some(first.header.is_some()))
            }
            None => detect::detect(sample),
        };
        let reading = layout.reading;
        if let Some((at, error)) = layout.obstacle.take() {
            return Err((at, reading.cited_in(error)));
        }
        if self.keys.order.header == Some(false) && layout.header.is_some() {
            return Err((
                0,
                Error::usage("--no-header needs columns by number")
                    .note("drop it, or write keys like -k 2"),
            ));
        }
        if layout.top_end == sample.bytes.len()
            && !sample.complete
            && layout.header.is_none()
            && self.keys.record_start.is_none()
        {
            return Err((0, self.budget.exceeded_by("this many leading # lines")));
        }
        if self.keys.record_start.is_some()
            && layout.evidence.widths.is_empty()
            && layout.header.is_none()
            && settled.is_none()
            && sample.comments_end < sample.bytes.len()
        {
            let error = Error::bad_input("no line at the start of the file matches --record-start");
            return Err((
                sample.comments_end,
                error.note("the pattern has to match the first line of each record"),
            ));
        }
        if let (Some(First { name, header: Some(expected), .. }), Some(found)) =
            (settled, &layout.header)
            && !same_columns(expected, &found.names)
        {
            let error = Error::bad_input(format!("the columns are not those of {name}"))
                .note(format!("it has {}", listed(expected.iter(), expected.len(), 40)))
                .note("files that are read together need the same columns in the same order");
            return Err((found.start, error));
        }
        if settled.is_some() && self.keys.record_start.is_some() && layout.header.is_none() {
            // A later file's top is not written, so lines that belong to no record must not be in it.
            layout.top_end = layout.top_end.min(sample.comments_end);
        }
        Ok(layout)
    }

    /// Keeps the first top, and compares later ones with it.
    fn note_top(
        &mut self,
        name: &str,
        marked: bool,
        sample: &Sample,
        layout: &Layout,
    ) -> Result<()> {
        let text = &sample.bytes[..layout.top_end];
        let header = layout.header.as_ref().map(|header| header.names.clone());
        let first_record = || sample.records(layout.reading, layout.top_end).next();
        if let Some(first) = &mut self.first {
            let first_text =
                first.top.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&first.top.bytes);
            if !text.is_empty() && !filled_lines(text).eq(filled_lines(first_text)) {
                self.differing.push(name.into());
            }
            if first.header.is_none() && self.encoders.is_none() {
                (first.reading, first.top.extension) = (layout.reading, layout.reading.extension());
            }
            return Ok(());
        }
        let mut memory = self.budget.reserve("the lines above the header");
        memory.grow_to(text.len()).map_err(|error| error.in_file(name))?;
        let line_end = sample.line_end();
        let top = Top {
            bytes: [if marked { BYTE_ORDER_MARK } else { b"" }, text].concat().into(),
            missing_end: if text.is_empty() || !sample.ends.ending(text).is_empty() {
                b""
            } else {
                line_end
            },
            extension: layout.reading.extension(),
        };
        let fields = first_record()
            .filter(|_| layout.reading == Reading::Jsonl)
            .map(|row| jsonl::paths(row.text()));
        let (name, reading, fields) = (name.into(), layout.reading, fields.unwrap_or_default());
        self.first = Some(First { name, top, line_end, reading, header, fields, _memory: memory });
        Ok(())
    }

    fn rules(&mut self, sample: &Sample, layout: Layout) -> Result<Rules> {
        if self.encoders.is_none() && !layout.evidence.widths.is_empty() {
            self.encoders = Some(with_decimal_marks(sample, &layout));
        }
        let order = &self.keys.order;
        let named_width = layout.width().filter(|_| self.keys.numbered().is_none());
        let is_guessed_tsv = layout.reading == Reading::TSV && order.format.is_none();
        let header = layout
            .header
            .as_ref()
            .map(|header| sample.ends.text(&sample.bytes[header.start..layout.top_end]));
        Ok(Rules {
            keys: self.keys.clone(),
            encoders: self.encoders.as_ref().unwrap_or(&self.keys.encoders).clone(),
            reading: layout.reading,
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(b"\n", |first| first.line_end),
            widest: named_width.unwrap_or(usize::MAX),
            torn_below: layout.width().filter(|_| is_guessed_tsv).unwrap_or(0),
            header: header.unwrap_or_default().to_vec(),
            labels: order
                .labels
                .as_ref()
                .map(|labels| Labels::new(labels, layout.reading, sample.ends, layout.columns[0]))
                .transpose()?,
            columns: layout.columns,
        })
    }
}

impl Task for Table {
    fn tiering(&self) -> Option<Tiering> {
        self.keys.tiering()
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let (name, marked, first_line) = (source.origin.name.clone(), source.marked, source.line);
        let keys = self.keys.clone();
        let sample = Sample::take(source, &keys)?;
        let layout = if sample.is_blank() {
            Layout::empty(&sample)
        } else {
            let layout = self.lay_out(&sample).map_err(|(at, error)| {
                let line = first_line + sample.ends.count(&sample.bytes[..at]);
                error.showing(sample.ends.first_line(&sample.bytes[at..])).at(&name, line)
            })?;
            self.note_top(&name, marked, &sample, &layout)?;
            layout
        };
        let top_end = layout.top_end;
        let rules = self.rules(&sample, layout)?;
        source.consume(top_end);
        Ok(Arc::new(TableScanner { rules, cpu: self.cpu }))
    }

    fn top(&self) -> Option<Top> {
        self.first.as_ref().map(|first| first.top.clone())
    }

    fn is_settled(&self) -> bool {
        self.encoders.is_some()
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        report.tiers = self
            .keys
            .counts
            .clone()
            .map_or_else(TierCounts::default, |counts| TierCounts::new(counts));
        let Some(first) = &self.first else { return Ok(()) };
        let warning = |name| {
            format!("{name}: its top differs from that of {}, which alone is kept", first.name)
        };
        report.warnings.extend(self.differing.iter().take(MOST_WARNINGS).map(warning));
        if let Some(more @ 1..) = self.differing.len().checked_sub(MOST_WARNINGS) {
            report.warnings.push(format!("the tops of {more} more files differ too"));
        }

        // A column that the header names exists, even if every row stops short of it.
        let in_header = |key: usize| {
            let index = self.keys.order.keys[key].column.index;
            first.header.as_ref().is_some_and(|names| index.is_none_or(|index| index < names.len()))
        };
        let mut absent = (0..self.keys.seen.len())
            .filter(|&key| !self.keys.seen[key].load(Relaxed) && !in_header(key));
        let name = |key: usize| self.keys.order.keys[key].column.name.clone();
        if self.is_shard {
            report.absent_columns = absent.map(name).collect();
        } else if let Some(key) = absent.next().filter(|_| self.keys.met_a_record.load(Relaxed)) {
            let error = missing_column(&name(key), &first.fields)
                .note("no record has it, so all keys would be equal");
            return Err(first.reading.cited_in(error).in_file(&first.name));
        }
        Ok(())
    }
}

/// Each number key gets the mark of the first sampled value that shows one.
fn with_decimal_marks(sample: &Sample, layout: &Layout) -> Vec<Encoder> {
    let mut encoders = sample.keys.encoders.clone();
    let usual = if layout.reading == Reading::csv(b';') { Decimal::Comma } else { Decimal::Point };
    for (encoder, &column) in encoders.iter_mut().zip(&layout.columns) {
        if let Some(mark) = encoder.decimal_mut() {
            let records = sample.records(layout.reading, layout.top_end);
            let mut texts =
                records.filter(|row| layout.reading != Reading::Jsonl || row.is_quoted(column));
            let shown = || texts.find_map(|row| Decimal::shown_by(&row.value(column)?));
            *mark = sample.keys.order.decimal.or_else(shown).unwrap_or(usual);
        }
    }
    encoders
}

fn same_columns(a: &[Vec<u8>], b: &[Vec<u8>]) -> bool {
    let name = |names: &'_ [Vec<u8>], at: usize| names.get(at).cloned().unwrap_or_default();
    (0..a.len().max(b.len())).all(|at| are_alike(&name(a, at), &name(b, at)))
}

fn filled_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b'\r' | b'\n')).filter(|line| !line.is_empty())
}
