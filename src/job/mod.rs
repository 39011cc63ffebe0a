//! Putting a job together: a task, the inputs, an output and one of the engine's strategies.
//!
//! Each public function makes a [`Job`] and calls one method, which refuses the flags that it cannot
//! honour, and picks the task and the strategy. `folders` expands the inputs, `guards` refuses paths
//! that would lose records, and `outputs` opens what is written.

mod count;
mod dedupe;
mod filter;
mod folders;
mod guards;
mod inspect;
mod outputs;
mod shuffle;
mod split;

use std::path::{Path, PathBuf};
use std::time::Instant;

use folders::FoundFiles;

use crate::doubt::Doubt;
use crate::engine::{
    self, Accounting, Engine, Feed, Footers, RecordWriter, Selection, SpillArea, TierKey,
};
use crate::error::{Error, ErrorKind, Result, path_name};
use crate::input::{Encoding, Input, Opener};
use crate::key::Test;
use crate::memory::Budget;
use crate::monitor::{Monitor, Phase};
use crate::options::Options;
use crate::output::{Destination, Output};
use crate::parallel;
use crate::record::{Doubts, Task};
use crate::report::Report;
use crate::table::{Emit, Order, Payload, Table};
use crate::task::{ListRules, ListTask};

type Strategy<'s> = &'s (dyn Fn(&Engine, &mut Feed, &mut RecordWriter) -> Result<()> + Sync);

pub struct Job<'a, 'o> {
    inputs: Vec<Input<'a>>,
    /// The files of `--in` and `--not-in`.
    sets: Vec<Input<'a>>,
    found: FoundFiles,
    options: &'o Options,
    opener: Opener,
    monitor: Monitor,
    selection: Selection,
    tier_files: Vec<PathBuf>,
    doubts: Doubts,
    /// `None` where they are kept, and written after the records.
    footers: Option<Footers>,
    started: Instant,
}

impl<'a, 'o> Job<'a, 'o> {
    pub fn new(inputs: impl IntoIterator<Item = Input<'a>>, options: &'o Options) -> Result<Self> {
        let monitor = options.monitor.clone().unwrap_or_default();
        let mut opener = Opener::new(Budget::new(options.plan()?), monitor.clone());
        opener.map = options.map_files;
        opener.skip = options.skip;
        opener.encoding =
            options.encoding.as_deref().map_or(Ok(opener.encoding), Encoding::named)?;
        let doubts = Doubts::new(options.strict, options.allowed.clone());
        let mut found = FoundFiles::new(&opener.budget);
        let inputs = found.expand(inputs, &monitor)?;
        options.validate(inputs.len())?;
        Ok(Self {
            inputs,
            sets: Vec::new(),
            found,
            options,
            opener,
            monitor,
            selection: Selection { limit: options.limit, ..Selection::default() },
            tier_files: Vec::new(),
            doubts,
            footers: options.keyed.then_some(Footers::Refused("--keyed")),
            started: Instant::now(),
        })
    }

    pub fn list<R: ListRules>(self, output: Output) -> Result<Report> {
        let task = ListTask::<R>::new(
            &self.options.columns,
            &self.opener,
            &self.doubts,
            self.options.hooks.cpu,
        )?;
        self.found.check_values(false, &self.doubts)?;
        self.write(Box::new(task), output, &engine::arrange)
    }

    pub fn sort(mut self, order: &Order, output: Output) -> Result<Report> {
        let table = self.table(order, Emit::records(order))?;
        self.write(table, output, &engine::arrange)
    }

    pub fn merge(mut self, order: &Order, output: Output) -> Result<Report> {
        // Each open mapping would keep megabytes resident.
        self.opener.map = false;
        let table = self.table(order, Emit { is_sorted: true, ..Emit::records(order) })?;

        self.write(table, output, &engine::merge)
    }

    pub fn check(mut self, order: &Order) -> Result<Report> {
        let options = self.options;
        refuse(
            "check writes no records",
            &[
                (options.limit.is_some(), "--limit"),
                (order.limit_per_tier.is_some(), "--limit-per-tier"),
                (options.compression.is_some(), "--compress"),
                (options.compress_level.is_some(), "--compress-level"),
                (options.keyed, "--keyed"),
                (options.part_size.is_some(), "--rows or --bytes"),
                (order.labels.is_some(), "--relabel"),
                (order.with_filename, "--with-filename"),
                (order.assume_sorted, "--assume-sorted"),
                (order.chooses(), "--since, --until, --only or --grep"),
            ],
            "drop it",
        )?;
        self.footers = Some(Footers::Ignored);
        self.keep_input_order();
        let table = self
            .table(order, Emit { payload: Payload::Nothing, is_sorted: true, ..Emit::default() })?;
        self.guard_paths(None)?;

        self.run(table, |engine, feed| {
            engine::check(engine, feed)?;
            feed.accounting.report.written = 0;
            Ok(0)
        })
    }

    /// Whether a row is a record matters little to a job that moves none.
    fn keep_input_order(&mut self) {
        self.doubts.mute(Doubt::TotalRow);
        self.doubts.mute(Doubt::ExtraHeader);
    }

    /// Set `self.footers` first, if the job does not keep them.
    fn table(&mut self, order: &Order, emit: Emit) -> Result<Box<Table>> {
        if let (Some(Footers::Refused(by)), Some(_)) = (&self.footers, &order.footer_start) {
            return Err(Footers::refusal(by));
        }
        if self.options.columns.name.is_some() || self.options.columns.tier.is_some() {
            return Err(Error::usage(
                "the columns of names, titles and classes are for invite and class",
            )
            .note("name this job's columns in its keys"));
        }
        if order.top.is_some() {
            return Err(Error::usage("--top goes with count")
                .note("to keep the first records, use --limit"));
        }
        if order.group.is_some_and(|count| count > 0) && emit.group_keys == 0 {
            return Err(Error::usage(
                "--group goes with --limit-per-tier, or with a split by keys",
            )
            .note("drop it, or add --limit-per-tier N to keep N records of each group"));
        }
        if (order.included.is_some() || order.excluded.is_some()) && !emit.is_filter {
            return Err(Error::usage("--in and --not-in go with filter").note("filter first"));
        }
        if order.assume_sorted && !emit.is_sorted {
            return Err(Error::usage("--assume-sorted goes with merge").note("drop it"));
        }
        if order.only.iter().any(|condition| condition.test == Test::Unlisted) {
            // Such a list is not meant to have the worst levels.
            self.doubts.mute(Doubt::UnlistedLevel);
        }
        let Options { hooks, shard, keyed, .. } = self.options;
        let keeps_empty_keys =
            (emit.keeps_empty_keys || order.unique) && !self.doubts.allows(Doubt::EmptyKeys);
        let table = Table::new(
            order,
            Emit { shows_keys: *keyed, keeps_empty_keys, ..emit },
            &self.tier_file_opener(),
            &self.doubts,
            hooks.cpu,
            shard.is_some(),
        )?;
        table.check_flags(&self.doubts)?;
        self.found.check_values(emit.drops_repeats, &self.doubts)?;
        self.selection.unique = order.unique;
        let tier_key = TierKey::new(table.tiering().filter(|_| emit.group_keys == 1));
        self.selection.per_tier = order.limit_per_tier.map(|limit| (tier_key, limit));
        self.found.may_have_nul = order.zero_terminated || order.delimiter == Some(0);
        self.tier_files = order
            .keys
            .iter()
            .chain(order.only.iter().map(|condition| &condition.key))
            .flat_map(|key| key.tier_files())
            .map(Path::to_owned)
            .collect();
        Ok(Box::new(table))
    }

    /// Tier files are not input: they are not skipped into, mapped or counted.
    fn tier_file_opener(&self) -> Opener {
        let mut opener = Opener::new(self.opener.budget.clone(), Monitor::new());
        // UTF-16 is converted before anything can see whether the file is UTF-8.
        if self.opener.encoding.utf_16().is_none() {
            opener.encoding = self.opener.encoding;
        }
        opener
    }

    fn deliver(
        self,
        task: Box<dyn Task>,
        destination: Box<dyn Destination + '_>,
        strategy: Strategy,
    ) -> Result<Report> {
        let mut records =
            RecordWriter::new(destination, task.tiering(), &self.selection, self.options.keyed);
        self.run(task, move |engine, feed| {
            strategy(engine, feed, &mut records)?;
            if records.has_counted {
                feed.accounting.report.written = records.written;
            }
            feed.accounting.footers.write(|bytes| records.write_text(bytes))?;
            records.finish()
        })
    }

    /// `work` returns the number of bytes written.
    fn run(
        self,
        task: Box<dyn Task>,
        work: impl FnOnce(&Engine, &mut Feed) -> Result<u64> + Send,
    ) -> Result<Report> {
        self.found.check_are_text(&self.inputs, &self.tier_file_opener(), &self.monitor)?;
        let rejects = self.open_rejects()?;
        let stats = self.options.stats_file.as_deref().map(|path| self.open_side_file(path));
        let stats = stats.transpose()?;
        let Self { inputs, options, opener, monitor, selection, doubts, footers, .. } = self;
        let total = inputs.iter().map(|input| input.metadata().map(|file| file.len())).sum();
        monitor.begin(Phase::Reading, total);

        let temp_dir = options.temp_dir.clone().unwrap_or_else(crate::os::temp_dir);
        let spill = SpillArea::new(temp_dir, options.hooks.spill_quota);
        let engine = Engine { budget: opener.budget.clone(), monitor, spill, selection };
        let footers =
            footers.unwrap_or_else(|| Footers::kept(&engine.budget, engine.spill.writer()));
        let accounting =
            Accounting::new(task.tiering(), rejects, options.max_rejects, doubts.clone(), footers);
        let mut feed = Feed::new(task, inputs, opener, accounting);
        if let Some(index) = options.shard {
            feed.inputs.keep_shard(index)?;
        }

        let outcome =
            parallel::pool(engine.budget.plan.threads)?.install(|| work(&engine, &mut feed));
        let outcome = outcome.map_err(|error| match error.kind() {
            ErrorKind::OutOfOrder => feed.inputs.task.explain_disorder(error),
            _ => error,
        });
        let mut report = feed.into_report();
        if let Some(path) = options.rejects.as_deref().filter(|_| report.rejected > 0) {
            doubts.raise(Doubt::Rejects, None, set_aside(report.rejected, path))?;
        }
        report.bytes_out = outcome?;
        report.messages = doubts.messages();
        report.spilled_bytes = engine.spill.written();
        report.elapsed = self.started.elapsed();
        if let Some(stats) = stats {
            stats.write_with(|out| report.write_json(out))?;
        }
        Ok(report)
    }
}

fn set_aside(count: u64, rejects: &Path) -> Error {
    let noun = if count == 1 { "record" } else { "records" };
    let place = if rejects == "-" { "<stdout>".into() } else { path_name(rejects) };
    Error::bad_input(format!("{count} invalid {noun} set aside in {place}"))
}

/// Fails for the first of `flags` that was given to a job of which `reason` holds.
fn refuse(reason: &str, flags: &[(bool, &'static str)], remedy: &'static str) -> Result<()> {
    let Some(&(_, flag)) = flags.iter().find(|(is_given, _)| *is_given) else { return Ok(()) };
    Err(Error::usage(format!("{reason}, so it takes no {flag}")).note(remedy))
}

/// The flags that need the records in the order of their keys.
fn ordering_flags(order: &Order) -> [(bool, &'static str); 3] {
    [
        (order.reverse, "--reverse"),
        (order.unique, "--unique"),
        (order.limit_per_tier.is_some(), "--limit-per-tier"),
    ]
}
