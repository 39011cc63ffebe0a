//! From each file's sample to its plan, and what the files before it have settled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::detect::{self, Detection, FirstFile, Layout, LayoutError, MOST_CELLS, Sample};
use super::doubts::{self, Finding, RowChecks};
use super::keys::Keys;
use super::labels::Labels;
use super::plan::{Emit, FilePlan, Payload, SeenColumns};
use super::preamble::{KeptPreamble, Lines};
use crate::error::{Error, Result};
use crate::format::csv::Dialect;
use crate::format::{self, Format, Syntax, ValueKind, Words};
use crate::input::{LineEnds, Origin, Source};
use crate::key::{Decimal, Encoder};
use crate::memory::Budget;
use crate::record::{Doubts, Location, Preamble};
use crate::report::Report;

pub struct Planner {
    keys: Arc<Keys>,
    emit: Emit,
    budget: Budget,
    doubts: Doubts,
    seen: Arc<SeenColumns>,
    first: Option<(FirstFile, KeptPreamble)>,
    /// Settled by the first file that has records.
    encoders: Option<Vec<Encoder>>,
    /// The line ends of that file.
    ends: Option<LineEnds>,
    /// A doubt that holds only if no record turns out to be in a listed tier.
    unmatched_tiers: Option<(Location, Finding)>,
}

/// A file that is being planned.
struct File<'a> {
    origin: Origin,
    first_line: u64,
    has_bom: bool,
    sample: Sample<'a>,
}

impl File<'_> {
    fn locate(&self, start: usize) -> Location {
        let Sample { bytes, ends, .. } = self.sample;
        let line = self.first_line + ends.count(&bytes[..start]);
        Location::new(&self.origin, line, ends.first_line(&bytes[start..]))
    }
}

impl Planner {
    pub fn new(keys: Arc<Keys>, mut emit: Emit, budget: &Budget, doubts: &Doubts) -> Self {
        if keys.tiering().is_some() {
            emit.first_key_len = false;
            if emit.payload == Payload::NamedRecord {
                emit.payload = Payload::Record;
            }
        }
        let by_key = (0..keys.len()).map(|_| AtomicBool::new(false)).collect();
        Self {
            keys,
            emit,
            budget: budget.clone(),
            doubts: doubts.clone(),
            seen: Arc::new(SeenColumns { by_key, any_record: AtomicBool::new(false) }),
            first: None,
            encoders: None,
            ends: None,
            unmatched_tiers: None,
        }
    }

    /// Moves `source` past its preamble.
    pub fn plan(&mut self, source: &mut Source) -> Result<FilePlan> {
        let (plan, records_start) = self.plan_with(source, |_, _, _| ())?.0;
        source.consume(records_start);
        source.shrink();
        Ok(plan)
    }

    /// Gives the plan, where the records start, and what `look` makes of the file.
    pub fn plan_with<T>(
        &mut self,
        source: &mut Source,
        look: impl FnOnce(&Sample, &Layout, &[Encoder]) -> T,
    ) -> Result<((FilePlan, usize), T)> {
        let keys = self.keys.clone();
        let file = File {
            origin: source.origin.clone(),
            first_line: source.line,
            has_bom: source.has_bom,
            sample: Sample::take(source, &keys, &self.budget)?,
        };
        let detection = self.detect(&file.sample);
        let detection =
            detection.map_err(|LayoutError { start, error }| file.locate(start).blame(error))?;
        let prefix = self.prefix(&file, &detection.layout)?;
        if !is_empty(&file.sample) {
            self.keep_preamble(&file, &detection.layout, prefix.as_deref().unwrap_or_default())?;
        }
        if self.encoders.is_none() && detection.layout.has_records() {
            self.encoders = Some(with_decimal_marks(&file.sample, &detection.layout));
        }
        self.raise_doubts(&file, &detection)?;
        let seen = look(&file.sample, &detection.layout, self.encoders());
        let records_start = detection.layout.records_start;
        Ok(((self.file_plan(&file, detection.layout, prefix)?, records_start), seen))
    }

    fn detect(&self, sample: &Sample) -> Result<Detection, LayoutError> {
        if is_empty(sample) {
            // It says nothing about the format. Any reader will drop its blank lines.
            let syntax = match sample.settings.format {
                Some(Format::Lines) => Syntax::Lines(format::Lines),
                _ => Syntax::Words(Words { record_start: None }),
            };
            return Ok(Detection::settled(Layout::new(
                sample,
                syntax,
                self.keys.named_by_records(),
                0,
            )));
        }
        let detection = match &self.first {
            Some((first, _)) if first.header.is_some() || self.is_settled() => {
                Detection::settled(first.lay_out_later(sample)?)
            }
            _ => detect::detect(sample)?,
        };
        let layout = &detection.layout;
        let is_all_preamble = layout.records_start == sample.bytes.len() && layout.header.is_none();
        if layout.records_start > self.budget.plan.record
            || (is_all_preamble && !sample.is_complete && layout.records_start > 0)
        {
            let error = self.budget.exceeded_by("this many lines above the records");
            return Err(LayoutError { start: 0, error });
        }
        Ok(detection)
    }

    /// What `--with-filename` puts before each line.
    fn prefix(&self, file: &File, layout: &Layout) -> Result<Option<Vec<u8>>> {
        if !self.keys.order.with_filename {
            return Ok(None);
        }
        let format = layout.syntax.format();
        if matches!(format, Format::Csv | Format::Tsv | Format::Jsonl) {
            let cause = format!("--with-filename would break the records of this {format} file");
            let remedy =
                "it goes with logs, words and lines; to read the file so, add --format log";
            return Err(Error::usage(cause).note(remedy).in_file(&file.origin.name));
        }
        Ok(Some(format!("{}:", file.origin.name).into()))
    }

    /// Keeps the first preamble, and compares later ones with it.
    fn keep_preamble(&mut self, file: &File, layout: &Layout, prefix: &[u8]) -> Result<()> {
        let sample = &file.sample;
        let name = &file.origin.name;
        let text = &sample.bytes[..layout.records_start];
        let lines = Lines { file: name, text, has_bom: file.has_bom, ends: sample.ends, prefix };
        let is_settled = self.is_settled();
        let Some((first, kept)) = &mut self.first else {
            let kept = KeptPreamble::new(&lines, sample.line_end(), &self.budget)?;
            self.first = Some((FirstFile::new(name, sample, layout), kept));
            return Ok(());
        };
        kept.compare(&lines);
        if first.header.is_none() && !is_settled {
            first.adopt_syntax(layout);
        }
        Ok(())
    }

    fn raise_doubts(&mut self, file: &File, detection: &Detection) -> Result<()> {
        let sample = &file.sample;
        let layout = &detection.layout;
        let encoders = self.encoders();
        let mut findings = doubts::in_sample(sample, detection, encoders, |doubt| {
            self.doubts.wants(doubt, file.origin.number)
        });
        if layout.has_records() {
            findings.extend(doubts::mixed_line_ends(sample, *self.ends.get_or_insert(sample.ends)));
        }
        findings.sort_by_key(|finding| finding.start);
        for Finding { doubt, start, why } in findings {
            self.doubts.raise(doubt, Some(&file.locate(start)), why)?;
        }
        if self.unmatched_tiers.is_none()
            && let Some(finding) = doubts::unmatched_tiers(sample, layout)
        {
            self.unmatched_tiers = Some((file.locate(finding.start), finding));
        }
        Ok(())
    }

    fn file_plan(
        &self,
        file: &File,
        mut layout: Layout,
        prefix: Option<Vec<u8>>,
    ) -> Result<FilePlan> {
        let sample = &file.sample;
        let order = &self.keys.order;
        let labels = match (&order.labels, layout.sources[0].column()) {
            (Some(texts), Some(column)) if !is_empty(sample) => {
                Some(Labels::new(texts, &layout.syntax, sample.ends, column)?)
            }
            _ => None,
        };
        if let (true, Syntax::Log(log)) = (self.emit.is_sorted, &mut layout.syntax) {
            log.keep_banner_in_order();
        }
        let width = layout.width().filter(|&width| width < MOST_CELLS);
        let is_guessed_tsv = layout.syntax.dialect().is_some_and(Dialect::is_tsv)
            && sample.settings.format.is_none();
        let is_later = self.first.as_ref().is_some_and(|(first, _)| first.name != file.origin.name);
        Ok(FilePlan {
            keys: self.keys.clone(),
            encoders: self.encoders().to_vec(),
            seen: self.seen.clone(),
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(sample.line_end(), |(first, _)| first.line_end),
            max_cells: width.filter(|_| self.keys.numbered().is_none()).unwrap_or(usize::MAX),
            min_cells: width.filter(|_| is_guessed_tsv).unwrap_or(0),
            checks: RowChecks::new(sample, &layout),
            footer_start: sample.settings.footer_start.clone(),
            emit: self.emit,
            labels,
            list: None,
            prefix,
            max_item: self.budget.plan.record / 2 * 7,
            remedy: detect::log_remedy(&self.keys, &layout.syntax).filter(|_| is_later),
            sources: layout.sources,
            syntax: layout.syntax,
        })
    }

    fn encoders(&self) -> &[Encoder] {
        self.encoders.as_deref().unwrap_or(&self.keys.encoders)
    }

    pub fn preamble(&self) -> Option<Preamble> {
        let (first, kept) = self.first.as_ref()?;
        Some(Preamble { extension: first.syntax.extension(), ..kept.preamble.clone() })
    }

    pub fn is_settled(&self) -> bool {
        self.encoders.is_some()
    }

    /// The key columns that no record has had.
    pub fn absent_columns(&self) -> impl Iterator<Item = &str> {
        let is_absent = |&key: &usize| {
            // A column that the header names exists, even if every row stops short of it.
            let is_in_header = self.first.as_ref().and_then(|(first, _)| first.header.as_ref());
            let is_in_header = is_in_header.is_some_and(|names| {
                self.keys.fixed_sources[key].is_none()
                    && self.keys.columns[key].index.is_none_or(|index| index < names.len())
            });
            self.first.is_some() && !is_in_header && !self.seen.by_key[key].load(Relaxed)
        };
        (0..self.keys.len()).filter(is_absent).map(|key| self.keys.columns[key].name.as_str())
    }

    /// A typo must not make all keys equal.
    pub fn check_columns(&self) -> Result<()> {
        let Some((first, _)) = &self.first else { return Ok(()) };
        let Some(name) = self.absent_columns().next() else { return Ok(()) };
        if !self.seen.any_record.load(Relaxed) {
            return Ok(());
        }
        let is_extracted = self.keys.extracts.iter().any(|pattern| pattern.group(name).is_some());
        let error = detect::missing_column(name, first.cell_names.iter());
        let error = if is_extracted {
            error.note("--extract finds it in no record, so all keys would be equal")
        } else {
            first.syntax.cited_in(error.note("no record has it, so all keys would be equal"))
        };
        Err(error.in_file(&first.name))
    }

    pub fn finish(&mut self, report: &mut Report) -> Result<()> {
        if let Some((_, kept)) = &self.first {
            report.warnings.extend(kept.warnings());
        }
        let first_key = &self.keys.encoders[0];
        let rest = first_key.tiers().and_then(|tiers| Some(first_key.rank(tiers, tiers.rest()?)));
        if let Some((location, Finding { doubt, why, .. })) = self.unmatched_tiers.take()
            && rest.is_some_and(|rank| report.tiers.count(rank) == report.records)
        {
            self.doubts.raise(doubt, Some(&location), why)?;
        }
        Ok(())
    }
}

/// Whether the file has nothing in it that any reader would keep.
fn is_empty(sample: &Sample) -> bool {
    match sample.settings.format {
        Some(Format::Lines) => sample.is_complete && sample.bytes.is_empty(),
        _ => sample.is_blank(),
    }
}

/// Each number key gets the mark of the first sampled value that shows one.
fn with_decimal_marks(sample: &Sample, layout: &Layout) -> Vec<Encoder> {
    let mut encoders = sample.keys.encoders.clone();
    if sample.keys.order.values.decimal.is_some() {
        return encoders;
    }
    let is_semicolons = layout.syntax.format() == Format::Csv && layout.separator() == Some(b';');
    for (encoder, &source) in encoders.iter_mut().zip(&layout.sources) {
        if encoder.decimal_mut().is_none() {
            continue;
        }
        let shown = layout.records(sample).find_map(|row| {
            row.with_value(source, |value| match value.kind {
                ValueKind::Text => encoder.decimal_shown_by(value.text.bytes()),
                ValueKind::JsonNumber | ValueKind::Time(_) => None,
            })?
        });
        if let Some(mark) = encoder.decimal_mut() {
            *mark = shown.unwrap_or(if is_semicolons { Decimal::Comma } else { Decimal::Point });
        }
    }
    encoders
}
