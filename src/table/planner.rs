//! From each file's sample to its plan, and what the files before it have settled.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::decimal::with_decimal_marks;
use super::detect::{self, Detection, FirstFile, Layout, LayoutError, MAX_CELLS, Sample};
use super::doubts::{self, Finding, MidnightWatch, RowChecks, TextDates};
use super::keys::Keys;
use super::labels::Labels;
use super::plan::{Emit, FilePlan, Payload};
use super::preamble::{FilePreamble, KeptPreamble};
use super::seen_columns::SeenColumns;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::csv::Dialect;
use crate::format::{Format, Lines, Syntax, Words};
use crate::input::{LineEnds, Origin, Source};
use crate::key::Encoder;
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
    /// By key, a doubt that holds only if no record turns out to be in a listed tier.
    unmatched_tiers: BTreeMap<usize, (Location, Finding)>,
    /// One for each text key that orders records.
    text_dates: Vec<TextDates>,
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
        // The first key of a split only names the files.
        let given = keys.order.keys.iter().enumerate();
        let ordering = given.skip(usize::from(emit.payload == Payload::NamedRecord));
        let text_keys = ordering.filter(|(_, key)| key.compares_characters());
        Self {
            text_dates: text_keys.map(|(number, _)| TextDates::new(number)).collect(),
            seen: Arc::new(SeenColumns::new(keys.len())),
            keys,
            emit,
            budget: budget.clone(),
            doubts: doubts.clone(),
            first: None,
            encoders: None,
            ends: None,
            unmatched_tiers: BTreeMap::new(),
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
        Ok((self.file_plan(&file, detection.layout, prefix)?, seen))
    }

    fn detect(&self, sample: &Sample) -> Result<Detection, LayoutError> {
        if is_empty(sample) {
            // It says nothing about the format. Any reader will drop its blank lines.
            let syntax = match sample.settings.format {
                Some(Format::Lines) => Syntax::Lines(Lines),
                _ => Syntax::Words(Words { record_start: None }),
            };
            return Ok(Detection::settled(Layout::new(
                sample,
                syntax,
                self.keys.named_by_records(),
                0,
            )));
        }
        let mut detection = match &self.first {
            Some((first, _)) if first.header.is_some() || self.is_settled() => {
                Detection::settled(first.lay_out_later(sample)?)
            }
            _ => detect::detect(sample)?,
        };
        detect::join_date_and_time(sample, &mut detection.layout);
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
        let lines =
            FilePreamble { file: name, text, has_bom: file.has_bom, ends: sample.ends, prefix };
        let is_settled = self.is_settled();
        let Some((first, kept)) = &mut self.first else {
            let kept = KeptPreamble::new(&lines, sample.line_end(), &self.budget)?;
            self.first = Some((FirstFile::new(name, sample, layout), kept));
            return Ok(());
        };
        if let Some(why) = kept.compare(&lines) {
            self.doubts.raise(Doubt::DifferentPreambles, Some(&file.locate(0)), why)?;
        }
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
        if self.doubts.wants(Doubt::DatesAsText, file.origin.number) {
            findings.extend(self.text_dates.iter_mut().find_map(|key| key.check(sample, layout)));
        }
        findings.sort_by_key(|finding| finding.start);
        for Finding { doubt, start, why } in findings {
            self.doubts.raise(doubt, Some(&file.locate(start)), why)?;
        }
        for key in [0].into_iter().chain(self.keys.ordering..self.keys.len()) {
            if !self.unmatched_tiers.contains_key(&key)
                && let Some(finding) = doubts::unmatched_tiers(sample, layout, key)
            {
                self.unmatched_tiers.insert(key, (file.locate(finding.start), finding));
            }
        }
        Ok(())
    }

    fn file_plan(&self, file: &File, layout: Layout, prefix: Option<Vec<u8>>) -> Result<FilePlan> {
        let sample = &file.sample;
        let order = &self.keys.order;
        let labels = match (&order.labels, layout.sources[0].column()) {
            (Some(texts), Some(column)) if !is_empty(sample) => {
                Some(Labels::new(texts, &layout.syntax, sample.ends, column)?)
            }
            _ => None,
        };
        let width = layout.width().filter(|&width| width < MAX_CELLS);
        let is_guessed_tsv = layout.syntax.dialect().is_some_and(Dialect::is_tsv)
            && sample.settings.format.is_none();
        let is_later = self.first.as_ref().is_some_and(|(first, _)| first.name != file.origin.name);
        let log_remedy = detect::log_remedy(&self.keys, &layout.syntax).filter(|_| is_later);
        Ok(FilePlan {
            keys: self.keys.clone(),
            encoders: self.encoders().to_vec(),
            seen: self.seen.clone(),
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(sample.line_end(), |(first, _)| first.line_end),
            max_cells: width.filter(|_| self.keys.numbered().is_none()).unwrap_or(usize::MAX),
            min_cells: width.filter(|_| is_guessed_tsv).unwrap_or(0),
            checks: RowChecks::new(sample, &layout),
            midnight: MidnightWatch::new(sample, &layout),
            footer_start: sample.settings.footer_start.clone(),
            emit: self.emit,
            mean_len: (sample.bytes.len() - layout.records_start)
                / layout.evidence.widths.len().max(1),
            labels,
            list: None,
            prefix,
            max_item: self.budget.plan.record / 2 * 7,
            remedy: log_remedy.or_else(|| doubts::level_remedy(sample, &layout)),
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

    /// The checks that need all the records. In a shard, a column that none has may be in another.
    pub fn finish(&mut self, is_shard: bool, report: &mut Report) -> Result<()> {
        if let Some((first, _)) = &self.first {
            if is_shard {
                let absent = self.seen.absent(&self.keys, first);
                report.absent_columns.extend(absent.into_iter().map(String::from));
            } else {
                self.seen.check(&self.keys, first)?;
            }
        }
        let is_log =
            self.first.as_ref().is_some_and(|(first, _)| first.syntax.format() == Format::Log);
        doubts::check_times(&self.keys, is_log, &self.doubts)?;
        let first_key = &self.keys.encoders[0];
        let rest = first_key.tiers().and_then(|tiers| Some(first_key.rank(tiers, tiers.rest()?)));
        let chosen = report.written;
        let is_all_rest = chosen > 0 && rest.is_some_and(|rank| report.tiers.count(rank) == chosen);
        for (key, (location, Finding { doubt, why, .. })) in
            std::mem::take(&mut self.unmatched_tiers)
        {
            let is_unmatched = if key == 0 { is_all_rest } else { !self.seen.has_listed(key) };
            if is_unmatched {
                self.doubts.raise(doubt, Some(&location), why)?;
            }
        }
        if let count @ 2.. = self.seen.empty_keys.load(Relaxed) {
            let why = Error::bad_input(format!(
                "{count} records have only empty keys, and count as repeats of each other"
            ));
            self.doubts.raise(
                Doubt::EmptyKeys,
                None,
                why.note("to tell them apart, add another key"),
            )?;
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
