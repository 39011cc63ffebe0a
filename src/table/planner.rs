//! From each file's sample to its plan, and what the files before it have settled.

use std::sync::Arc;

use super::choice::{Requirement, requirements};
use super::detect::{self, Detection, FirstFile, Layout, LayoutError};
use super::directives::{Directives, Gathered};
use super::doubts::{self, Checks, LastRows, MidnightWatch, RowChecks};
use super::keys::Keys;
use super::labels::Labels;
use super::plan::{Emit, FilePlan, Payload};
use super::preamble::{KeptPreamble, without_sam_order};
use super::sample::{Purpose, Sample};
use super::seen_columns::SeenColumns;
use super::settle::{settled_encoders, settled_window, settled_years};
use super::source::KeySource;
use super::widths::Widths;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::csv::Dialect;
use crate::input::Source;
use crate::key::{Encoder, Spelling};
use crate::memory::Budget;
use crate::message::Level;
use crate::record::{Doubts, Preamble};
use crate::report::Report;

const AS_LINES: &str = "to take each line as it stands, add --format lines";

pub struct Planner {
    keys: Arc<Keys>,
    pub emit: Emit,
    pub has_stopped_early: bool,
    budget: Budget,
    doubts: Doubts,
    seen: Arc<SeenColumns>,
    first: Option<(FirstFile, KeptPreamble)>,
    /// Settled by the first file that has records.
    encoders: Option<Vec<Encoder>>,
    checks: Checks,
    directives: Gathered,
}

impl Planner {
    pub fn new(keys: Arc<Keys>, mut emit: Emit, budget: &Budget, doubts: &Doubts) -> Self {
        if keys.tiering().is_some() && emit.group_keys == 1 {
            emit.group_keys = 0;
            if emit.payload == Payload::NamedRecord {
                emit.payload = Payload::Record;
            }
        }
        Self {
            checks: Checks::new(doubts),
            directives: Gathered::new(budget),
            seen: Arc::new(SeenColumns::new(&keys, doubts)),
            keys,
            emit,
            budget: budget.clone(),
            doubts: doubts.clone(),
            first: None,
            has_stopped_early: false,
            encoders: None,
        }
    }

    /// Moves `source` past its preamble.
    pub fn plan(&mut self, source: &mut Source) -> Result<FilePlan> {
        let (plan, records_start) = self.plan_with(source, |_, layout, _| layout.records_start)?;
        source.consume(records_start);
        source.shrink();
        Ok(plan)
    }

    /// Gives the plan, and what `look` makes of the file. It leaves `source` where it was.
    pub fn plan_with<T>(
        &mut self,
        source: &mut Source,
        look: impl FnOnce(&Sample, &Layout, &[Encoder]) -> T,
    ) -> Result<(FilePlan, T)> {
        for settled in [settled_years, settled_window] {
            if self.first.is_none()
                && let Some(keys) = settled(&self.keys, source, &self.budget)?
            {
                self.keys = Arc::new(keys);
            }
        }
        let keys = self.keys.clone();
        let mut sample = Sample::take(source, &keys, &self.budget)?;
        sample.settings.purpose = self.emit.purpose;
        let mut detection = self.detect(&mut sample).map_err(|error| error.located(&sample))?;
        let sample = &sample;
        doubts::take_in_rule(sample, &mut detection.layout, &self.doubts)?;
        let origin = &sample.origin;
        let marks = detection.layout.syntax.marks();
        origin.encoding.check_marks(marks).map_err(|error| error.in_file(&origin.name))?;
        let prefix = self.prefix(sample, &detection.layout)?;
        if !sample.is_empty() {
            self.keep_preamble(sample, &detection.layout, prefix.as_deref().unwrap_or_default())?;
        }
        if self.encoders.is_none() && detection.layout.has_records() {
            let shows_values = self.emit.payload == Payload::Values;
            let spelling = if shows_values { Spelling::Whole } else { Spelling::Compact };
            self.encoders = Some(settled_encoders(sample, &detection.layout, spelling)?);
        }
        let (encoders, requirements) = self.encoders_for(sample, &detection.layout)?;
        self.checks.in_sample(sample, &detection, &encoders)?;
        let seen = look(sample, &detection.layout, self.encoders());
        Ok((self.file_plan(sample, detection.layout, encoders, requirements, prefix)?, seen))
    }

    fn detect(&self, sample: &mut Sample) -> Result<Detection, LayoutError> {
        let first = self.first.as_ref().map(|(first, _)| first);
        // A file of nothing but comments leaves the format to a later one.
        let first = first.filter(|first| first.header.is_some() || self.is_settled());
        let detection = detect::detect(sample, first, self.takes_other_columns())?;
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

    /// A count writes no records, so any table will do whose header has the keys' names.
    fn takes_other_columns(&self) -> bool {
        let is_by_name = |key| {
            !matches!(self.keys.numbered_source(key), Some(KeySource::Cell(_) | KeySource::Record))
        };
        self.emit.payload == Payload::Values
            && self.first.as_ref().is_some_and(|(first, _)| first.header.is_some())
            && (0..self.keys.len()).all(is_by_name)
    }

    /// What `--with-filename` puts before each line.
    fn prefix(&self, sample: &Sample, layout: &Layout) -> Result<Option<Vec<u8>>> {
        if !self.keys.order.with_filename {
            return Ok(None);
        }
        let format = layout.syntax.format();
        if !format.takes_prefix() {
            let cause = format!("--with-filename would break the records of this {format} file");
            let remedy = "it goes with logs, words and lines; to read the file so, add --format log or --format lines";
            return Err(Error::usage(cause).note(remedy).in_file(&sample.origin.name));
        }
        Ok(Some(format!("{}:", sample.origin.name).into()))
    }

    /// Keeps the first preamble, and compares later ones with it.
    fn keep_preamble(&mut self, sample: &Sample, layout: &Layout, prefix: &[u8]) -> Result<()> {
        let end = layout.records_start;
        if self.takes_other_columns() {
            return Ok(());
        }
        let is_settled = self.is_settled();
        let Some((first, kept)) = &mut self.first else {
            let kept = KeptPreamble::new(sample, layout, prefix, &self.budget)?;
            self.first = Some((FirstFile::new(sample, layout), kept));
            return Ok(());
        };
        if let Some((start, why)) = kept.compare(sample, end, self.emit.payload != Payload::Values)
        {
            let level = if start.is_some() { Level::Error } else { Level::Note };
            let location = sample.locate(start.unwrap_or(0));
            self.doubts.raise_as(level, Doubt::DifferentPreambles, Some(&location), why)?;
        }
        if first.header.is_none() && !is_settled {
            first.adopt_syntax(layout);
        }
        Ok(())
    }

    fn file_plan(
        &self,
        sample: &Sample,
        layout: Layout,
        encoders: Vec<Encoder>,
        requirements: Vec<Requirement>,
        prefix: Option<Vec<u8>>,
    ) -> Result<FilePlan> {
        let order = &self.keys.order;
        let labels = match (&order.labels, layout.sources[0].column()) {
            (Some(texts), Some(column)) if !sample.is_empty() => {
                Some(Labels::new(texts, &layout.syntax, &sample.origin, column)?)
            }
            _ => None,
        };
        let is_later =
            self.first.as_ref().is_some_and(|(first, _)| first.name != sample.origin.name);
        let log_remedy = detect::log_remedy(&self.keys, &layout.syntax).filter(|_| is_later);
        Ok(FilePlan {
            keys: self.keys.clone(),
            requirements,
            encoders,
            seen: self.seen.clone(),
            file_number: sample.origin.number,
            encoding: sample.origin.encoding,
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(sample.line_end(), |(first, _)| first.line_end),
            widths: Widths::new(sample, &layout, &self.doubts),
            checks: RowChecks::new(
                sample,
                &layout,
                !matches!(self.emit.payload, Payload::Values | Payload::Nothing),
                &self.doubts,
            ),
            clock_column: MidnightWatch::column(sample, &layout)
                .filter(|_| self.doubts.wants(Doubt::Midnight)),
            last_rows: LastRows::new(sample, &layout, self.emit.footer_use(), &self.doubts),
            footer_start: sample.settings.footer_start.clone(),
            emit: self.emit,
            mean_len: (sample.bytes.len() - layout.records_start)
                / layout.profile.widths.len().max(1),
            labels,
            consumer: None,
            directives: self.directives(sample, &layout),
            prefix,
            // A merge holds two items at once, and `count` a third while it adds them up.
            max_item: self.budget.plan.record / 4
                * if self.emit.payload == Payload::Values { 9 } else { 14 },
            remedy: sample.goes_by_shape().then_some(AS_LINES).or(log_remedy),
            sources: layout.sources,
            syntax: layout.syntax,
        })
    }

    fn directives(&self, sample: &Sample, layout: &Layout) -> Option<Directives> {
        let has_directives = sample.settings.known?.has_directives;
        let is_by_lines = layout.syntax.dialect() == Some(Dialect::TSV);
        // Parts that keep the input's order keep these lines in place too.
        if !has_directives || !is_by_lines || self.emit.purpose == Purpose::Cut {
            return None;
        }
        Some(match self.emit {
            Emit { is_sorted: true, .. } => Directives::OutOfOrder,
            Emit { payload: Payload::Values, .. } | Emit { is_filter: true, .. } => {
                Directives::Ignored
            }
            Emit { shows_keys: true, .. } if sample.origin.number > 0 => Directives::Refused,
            _ => Directives::Gathered(self.directives.clone()),
        })
    }

    /// The encoders, with what the conditions and this file's format say of times.
    fn encoders_for(
        &self,
        sample: &Sample,
        layout: &Layout,
    ) -> Result<(Vec<Encoder>, Vec<Requirement>)> {
        // Until there are records, a comparison's value alone gives the type.
        let mut encoders = match &self.encoders {
            None if !self.keys.order.only.is_empty() => {
                settled_encoders(sample, layout, Spelling::Compact)?
            }
            _ => self.encoders().to_vec(),
        };
        let requirements = requirements(&self.keys, &mut encoders)?;
        detect::assume_utc(sample, layout, &mut encoders);
        if self.keys.window.is_some()
            && doubts::first_offset(sample, layout, &encoders, 0).is_some()
            && let Some(times) = encoders[0].times_mut()
        {
            times.has_offsets = true;
        }
        Ok((encoders, requirements))
    }

    fn encoders(&self) -> &[Encoder] {
        self.encoders.as_deref().unwrap_or(&self.keys.encoders)
    }

    pub fn ordering_encoders(&self) -> &[Encoder] {
        &self.encoders()[..self.keys.ordering]
    }

    /// The columns of the keys that order, with the header's name for one that is given by number.
    pub fn key_names(&self) -> Vec<Vec<u8>> {
        let header = self.first.as_ref().and_then(|(first, _)| first.header.as_ref());
        let name = |key: usize| match (self.keys.numbered_source(key), header) {
            (Some(KeySource::Record), _) => b"record",
            (Some(KeySource::Cell(column)), Some(header)) => header.get(column),
            _ => self.keys.columns[key].name.as_bytes(),
        };
        (0..self.keys.ordering).map(|key| name(key).to_vec()).collect()
    }

    pub fn preamble(&self) -> Option<Preamble> {
        let (first, kept) = self.first.as_ref()?;
        let mut preamble =
            Preamble { extension: first.syntax.format().extension(), ..kept.preamble.clone() };
        if self.emit.reorders
            && let Some(bytes) = without_sam_order(&preamble.bytes)
        {
            preamble.bytes = bytes.into();
        }
        let directives = self.directives.lines();
        if !directives.is_empty() {
            let missing_end = std::mem::take(&mut preamble.missing_end);
            preamble.bytes = [&preamble.bytes, missing_end, &directives].concat().into();
        }
        Some(preamble)
    }

    pub fn is_settled(&self) -> bool {
        self.encoders.is_some()
    }

    /// The checks that need all the records. In a shard, a column that none has may be in another.
    pub fn finish(&mut self, is_shard: bool, report: &mut Report) -> Result<()> {
        let is_log = self.first.as_ref().is_some_and(|(first, _)| first.syntax.is_log());
        if self.has_stopped_early {
            // What no record has had so far may be in those that were not read.
            return self.seen.times.check(&self.keys, is_log, true);
        }
        if let Some((first, _)) = &self.first {
            if is_shard {
                let absent = self.seen.absent(&self.keys, first);
                report.facts = self.seen.times.names();
                report.absent_columns.extend(absent.into_iter().map(String::from));
            } else {
                self.seen.check(&self.keys, first)?;
            }
        }
        self.seen.check_file_count()?;
        self.seen.times.check(&self.keys, is_log, is_shard)?;
        self.checks.in_all_files(&self.keys, is_shard, &self.seen, report)
    }
}
