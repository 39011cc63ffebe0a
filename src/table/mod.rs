//! Any table or log, by the user's own keys.
//!
//! The first file settles the reading, the columns and the decimal marks for all. Each file's top
//! is then found under that reading, and has to agree with the first's.

mod detect;
mod keys;
mod order;
mod plan;
mod scan;
mod syntax;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::table::detect::first_file::FirstFile;
use crate::table::detect::header::missing_column;
use crate::table::detect::layout::{Layout, LayoutError};
use crate::table::detect::sample::Sample;
use crate::table::keys::Keys;
use crate::table::plan::FilePlan;
use crate::table::scan::TableScanner;
use crate::table::scan::relabel::Labels;
use crate::table::syntax::Syntax;
pub use order::{Format, Order};

use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::input::{Opener, Source};
use crate::key::{Decimal, Encoder};
use crate::memory::Budget;
use crate::record::{Preamble, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};

/// Past this many, files whose tops differ are only counted.
const MOST_WARNINGS: usize = 10;

pub struct Table {
    keys: Arc<Keys>,
    cpu: Cpu,
    budget: Budget,
    /// Whether other processes read the rest of the input.
    is_shard: bool,
    first: Option<FirstFile>,
    /// Settled by the first file that has records.
    encoders: Option<Vec<Encoder>>,
    /// Files whose top differed from the first's.
    differing: Vec<String>,
}

impl Table {
    pub fn new(order: &Order, opener: &Opener, cpu: Cpu, is_shard: bool) -> Result<Self> {
        let (keys, budget) = (Arc::new(Keys::new(order, opener)?), opener.budget.clone());
        Ok(Self { keys, cpu, budget, is_shard, first: None, encoders: None, differing: Vec::new() })
    }

    /// The tiers of the first key, which `feature` cannot do without.
    pub fn tiers_for(&self, feature: &str) -> Result<Arc<dyn TierLabels>> {
        Ok(self.keys.tiers_for(feature)?)
    }

    fn lay_out(&self, sample: &Sample) -> Result<Layout, LayoutError> {
        match self.first.as_ref().filter(|first| first.header.is_some() || self.encoders.is_some())
        {
            Some(first) => first.lay_out_later(sample),
            None => lay_out_first(sample),
        }
        .and_then(|layout| {
            let is_all_top =
                layout.top_end == sample.bytes.len() && !sample.complete && layout.header.is_none();
            if is_all_top {
                Err((0, self.budget.exceeded_by("this many lines above the records")))
            } else {
                Ok(layout)
            }
        })
    }

    /// Keeps the first top, and compares later ones with it.
    fn note_top(
        &mut self,
        name: &str,
        has_bom: bool,
        sample: &Sample,
        layout: &Layout,
    ) -> Result<()> {
        let Some(first) = &mut self.first else {
            self.first = Some(FirstFile::new(name, has_bom, sample, layout, &self.budget)?);
            return Ok(());
        };
        if first.top_differs_from(&sample.bytes[..layout.top_end]) {
            self.differing.push(name.into());
        }
        if first.header.is_none() && self.encoders.is_none() {
            first.adopt_reading(layout);
        }
        Ok(())
    }

    fn rules(&mut self, sample: &Sample, layout: Layout) -> Result<FilePlan> {
        if self.encoders.is_none() && !layout.evidence.widths.is_empty() {
            self.encoders = Some(with_decimal_marks(sample, &layout));
        }
        let order = &self.keys.order;
        let named_width = layout.width().filter(|_| self.keys.numbered().is_none());
        let is_guessed_tsv = layout.reading == Syntax::TSV && order.format.is_none();
        let header = layout
            .header
            .as_ref()
            .map(|header| sample.ends.text(&sample.bytes[header.start..layout.top_end]));
        Ok(FilePlan {
            keys: self.keys.clone(),
            encoders: self.encoders.as_ref().unwrap_or(&self.keys.encoders).clone(),
            reading: layout.reading,
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(b"\n", |first| first.line_end),
            widest: named_width.unwrap_or(usize::MAX),
            min_cells: layout.width().filter(|_| is_guessed_tsv).unwrap_or(0),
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

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        Some(self.keys.counts.clone()?)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let (name, has_bom, first_line) = (source.origin.name.clone(), source.has_bom, source.line);
        let keys = self.keys.clone();
        let sample = Sample::take(source, &keys)?;
        let layout = if sample.is_blank() {
            Layout::empty(&sample)
        } else {
            let layout = self.lay_out(&sample).map_err(|(at, error)| {
                let line = first_line + sample.ends.count(&sample.bytes[..at]);
                error.showing(sample.ends.first_line(&sample.bytes[at..])).at(&name, line)
            })?;
            self.note_top(&name, has_bom, &sample, &layout)?;
            layout
        };
        let top_end = layout.top_end;
        let rules = self.rules(&sample, layout)?;
        source.consume(top_end);
        Ok(Arc::new(TableScanner { rules, cpu: self.cpu }))
    }

    fn preamble(&self) -> Option<Preamble> {
        self.first.as_ref().map(|first| first.top.clone())
    }

    fn is_settled(&self) -> bool {
        self.encoders.is_some()
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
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
    let usual = if layout.reading == Syntax::csv(b';') { Decimal::Comma } else { Decimal::Point };
    for (encoder, &column) in encoders.iter_mut().zip(&layout.columns) {
        if let Some(mark) = encoder.decimal_mut() {
            let records = sample.records(layout.reading, layout.top_end);
            let mut texts =
                records.filter(|row| layout.reading != Syntax::Jsonl || row.is_quoted(column));
            let shown = || texts.find_map(|row| Decimal::shown_by(&row.value(column)?));
            *mark = sample.keys.order.values.decimal.or_else(shown).unwrap_or(usual);
        }
    }
    encoders
}

fn lay_out_first(sample: &Sample) -> Result<Layout, LayoutError> {
    let layout = detect::detect(sample).usable()?;
    let has_no_record = layout.header.is_none() && layout.evidence.widths.is_empty();
    if sample.keys.order.header == Some(false) && layout.header.is_some() {
        Err((
            0,
            Error::usage("--no-header needs columns by number")
                .note("drop it, or write keys like -k 2"),
        ))
    } else if sample.keys.record_start.is_some()
        && has_no_record
        && sample.comments_end < sample.bytes.len()
    {
        let error = Error::bad_input("no line at the start of the file matches --record-start");
        Err((
            sample.comments_end,
            error.note("the pattern has to match the first line of each record"),
        ))
    } else {
        Ok(layout)
    }
}
