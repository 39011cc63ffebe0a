//! From each file's sample to its plan, and what the files before it have settled.

use std::sync::Arc;

use super::choice::{Requirement, requirements};
use super::count::CountedKeys;
use super::detect::{self, AS_LINES, FirstFile, Layout};
use super::directives::{Directives, Gathered};
use super::doubts::{self, Checks, LastRows, MidnightWatch, RowChecks};
use super::emit::{Emit, Payload};
use super::keys::Keys;
use super::labels::Labels;
use super::order::Order;
use super::plan::FilePlan;
use super::preamble::KeptPreamble;
use super::sample::{Purpose, Sample};
use super::seen_columns::SeenColumns;
use super::settle::{settled_encoders, settled_window, settled_years};
use super::source::KeySource;
use super::widths::Widths;
use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::csv::Dialect;
use crate::input::{Opener, Source};
use crate::key::{Encoder, Spelling};
use crate::record::Doubts;

/// What a task needs of its job.
#[derive(Clone)]
pub struct Context {
    /// For tier files.
    pub opener: Opener,
    pub doubts: Doubts,
    pub cpu: Cpu,
    /// Whether other processes read the rest of the input.
    pub is_shard: bool,
}

impl Context {
    /// The same, but the input is taken as it stands in these doubts.
    pub fn allowing(&self, is_allowed: impl Fn(Doubt) -> bool) -> Self {
        let mut this = self.clone();
        Doubt::ALL.iter().filter(|&&it| is_allowed(it)).for_each(|&it| this.doubts.allow(it));
        this
    }
}

pub struct Table {
    pub(super) keys: Arc<Keys>,
    pub(super) emit: Emit,
    pub(super) context: Context,
    pub(super) first: Option<FirstFile>,
    /// The lines above the first file's records.
    pub(super) top: Option<KeptPreamble>,
    pub(super) directives: Gathered,
    /// Settled by the first file that has records.
    pub(super) encoders: Option<Vec<Encoder>>,
    pub(super) seen: Arc<SeenColumns>,
    pub(super) checks: Checks,
    pub(super) has_stopped_early: bool,
    pub counted: CountedKeys,
}

impl Table {
    pub fn new(order: &Order, emit: Emit, context: Context) -> Result<Self> {
        Ok(Self::with_keys(Arc::new(Keys::new(order, &context.opener)?), emit, context))
    }

    pub(super) fn with_keys(keys: Arc<Keys>, mut emit: Emit, context: Context) -> Self {
        if keys.tiering().is_some() && emit.group_keys == 1 {
            emit.group_keys = 0;
            if emit.payload == Payload::NamedRecord {
                emit.payload = Payload::Record;
            }
        }
        Self {
            first: None,
            top: None,
            directives: Gathered::new(&keys.budget),
            encoders: None,
            seen: Arc::new(SeenColumns::new(&keys, &context.doubts)),
            checks: Checks::default(),
            has_stopped_early: false,
            counted: CountedKeys::default(),
            keys,
            emit,
            context,
        }
    }

    /// Raises a doubt if a flag could have no effect.
    pub fn check_flags(&self) -> Result<()> {
        doubts::check_flags(&self.keys, self.emit, &self.context.doubts)
    }

    pub fn sample<'a>(&'a self, source: &'a mut Source) -> Result<Sample<'a>> {
        Sample::take(source, &self.keys, self.emit.purpose)
    }

    /// Gives the plan, and what `look` makes of the file. It leaves `source` where it was.
    pub(super) fn plan<T>(
        &mut self,
        source: &mut Source,
        look: impl FnOnce(&Sample, &Layout, &[Encoder]) -> T,
    ) -> Result<(FilePlan, T)> {
        for settled in [settled_years, settled_window] {
            if self.first.is_none()
                && let Some(keys) = settled(&self.keys, source)?
            {
                self.keys = Arc::new(keys);
            }
        }
        let (keys, emit, doubts) = (self.keys.clone(), self.emit, &self.context.doubts.clone());
        let mut sample = Sample::take(source, &keys, emit.purpose)?;
        let layout = &self.detect(&mut sample)?;
        let (sample, origin) = (&sample, &sample.origin);
        let prefix = prefix(sample, layout)?;
        self.follow_first_file(sample, layout, prefix.as_deref().unwrap_or_default())?;
        if self.encoders.is_none() && layout.has_records() {
            let shows_values = emit.payload == Payload::Values;
            let spelling = if shows_values { Spelling::Whole } else { Spelling::Compact };
            self.encoders = Some(settled_encoders(sample, layout, spelling)?);
        }
        let (encoders, requirements) = self.encoders_for(sample, layout)?;
        let rows = &layout.first_rows(sample);
        self.checks.in_sample(sample, layout, rows, &encoders, doubts)?;
        let seen = look(sample, layout, self.encoders.as_deref().unwrap_or(&keys.encoders));

        let is_later = self.first.as_ref().is_some_and(|first| first.name != origin.name);
        let log_remedy = detect::log_remedy(&keys, &layout.syntax).filter(|_| is_later);
        let records_len = sample.bytes.len() - layout.records_start;
        let has_valid_record = layout
            .records(sample)
            .any(|row| row.fits(&encoders, &layout.sources, Encoder::accepts_as_settled));
        let plan = FilePlan {
            keys: keys.clone(),
            encoders,
            sources: layout.sources.clone(),
            requirements,
            seen: self.seen.clone(),
            file_number: origin.number,
            syntax: layout.syntax.clone(),
            encoding: origin.encoding,
            ends: sample.ends,
            line_end: self.first.as_ref().map_or(sample.line_end(), |first| first.line_end),
            records_start: layout.records_start,
            widths: Widths::new(sample, layout, doubts),
            checks: RowChecks::new(sample, layout, rows, emit, doubts),
            last_rows: LastRows::new(sample, layout, rows, emit, doubts),
            clock_column: MidnightWatch::column(sample, layout)
                .filter(|_| doubts.wants(Doubt::Midnight)),
            footer_start: sample.footer_start.clone(),
            emit,
            mean_len: records_len / layout.profile.widths.len().max(1),
            has_valid_record,
            labels: Labels::new(sample, layout)?,
            consumer: None,
            directives: self.directives(sample, layout),
            prefix,
            // A merge holds two items at once, and `count` a third while it adds them up.
            max_item: keys.budget.plan.record / 4
                * if emit.payload == Payload::Values { 9 } else { 14 },
            remedy: sample.goes_by_shape().then_some(AS_LINES).or(log_remedy),
        };
        Ok((plan, seen))
    }

    fn detect(&self, sample: &mut Sample) -> Result<Layout> {
        let mut layout = detect::detect(sample, self.settled_first(), self.takes_other_columns())?;
        let is_all_preamble = layout.records_start == sample.bytes.len() && layout.header.is_none();
        let Sample { keys, origin, .. } = &*sample;
        if layout.records_start > keys.budget.plan.record
            || (is_all_preamble && !sample.is_complete && layout.records_start > 0)
        {
            let error = keys.budget.exceeded_by("this many lines above the records");
            return Err(sample.error_at(0, error));
        }
        doubts::take_in_rule(sample, &mut layout, &self.context.doubts)?;
        let marks = layout.syntax.marks();
        origin.encoding.check_marks(marks).map_err(|error| error.in_file(&origin.name))?;
        Ok(layout)
    }

    /// A file of nothing but comments leaves the format to a later one.
    fn settled_first(&self) -> Option<&FirstFile> {
        self.first.as_ref().filter(|first| first.header.is_some() || self.encoders.is_some())
    }

    /// A count writes no records, so any table will do whose header has the keys' names.
    fn takes_other_columns(&self) -> bool {
        let is_by_name = |key| {
            !matches!(self.keys.numbered_source(key), Some(KeySource::Cell(_) | KeySource::Record))
        };
        self.emit.payload == Payload::Values
            && self.first.as_ref().is_some_and(|first| first.header.is_some())
            && (0..self.keys.len()).all(is_by_name)
    }

    /// Keeps what the first file settles, and compares the preambles of later ones with its own.
    fn follow_first_file(&mut self, sample: &Sample, layout: &Layout, prefix: &[u8]) -> Result<()> {
        if sample.is_empty() || self.takes_other_columns() {
            return Ok(());
        }
        let is_open = self.settled_first().is_none();
        let (Some(first), Some(top)) = (&mut self.first, &self.top) else {
            self.top = Some(KeptPreamble::new(sample, layout, prefix)?);
            self.first = Some(FirstFile::new(sample, layout));
            return Ok(());
        };
        if is_open {
            first.adopt_syntax(layout);
        }
        top.compare(sample, layout, self.emit.payload != Payload::Values, &self.context.doubts)
    }

    fn directives(&self, sample: &Sample, layout: &Layout) -> Option<Directives> {
        let has_directives = sample.known?.has_directives;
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
            Some(encoders) => encoders.clone(),
            None if self.keys.order.only.is_empty() => self.keys.encoders.clone(),
            None => settled_encoders(sample, layout, Spelling::Compact)?,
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
}

/// What `--with-filename` puts before each line.
fn prefix(sample: &Sample, layout: &Layout) -> Result<Option<Vec<u8>>> {
    let (format, name) = (layout.syntax.format(), &sample.origin.name);
    if sample.order.with_filename && !format.takes_prefix() {
        let cause = format!("--with-filename would break the records of this {format} file");
        let remedy = "it goes with logs, words and lines; to read the file so, add --format log or --format lines";
        return Err(Error::usage(cause).note(remedy).in_file(name));
    }
    Ok(sample.order.with_filename.then(|| format!("{name}:").into()))
}
