//! Putting a job together: a task, the inputs, an output and one of the engine's strategies.
//!
//! Each public function makes a [`Job`] and calls its command's method, which picks the task and the
//! strategy. `flags` refuses what a command cannot honour, `folders` expands the inputs, `guards`
//! refuses paths that would lose records, and `outputs` opens what is written.

mod commands;
mod filter;
mod flags;
mod folders;
mod guards;
mod inspect;
mod outputs;
mod split;

use std::path::{Path, PathBuf};
use std::time::Instant;

use folders::FoundFiles;

use crate::doubt::Doubt;
use crate::engine::{
    Accounting, Engine, Feed, Footers, RecordWriter, Selection, SpillArea, TierKey,
};
use crate::error::{Error, ErrorKind, Result, path_name};
use crate::input::{Encoding, Input, Opener};
use crate::key::Test;
use crate::memory::{Budget, Plan};
use crate::monitor::{Monitor, Phase};
use crate::options::Options;
use crate::output::Destination;
use crate::parallel;
use crate::record::{Doubts, Task};
use crate::report::Report;
use crate::table::{Context, Emit, Order, Table};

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

    /// Set `self.footers` first, if the job does not keep them.
    fn table(&mut self, command: &str, order: &Order, emit: Emit) -> Result<Box<Table>> {
        flags::check(command, order, self.options)?;
        if let (Some(Footers::Refused(by)), Some(_)) = (&self.footers, &order.footer_start) {
            return Err(Footers::refusal(by));
        }
        if order.group.is_some_and(|count| count > 0) && emit.group_keys == 0 {
            let error = Error::usage("--group goes with --limit-per-tier, or with a split by keys");
            return Err(
                error.note("drop it, or add --limit-per-tier N to keep N records of each group")
            );
        }
        if order.only.iter().any(|condition| condition.test == Test::Unlisted) {
            // Such a list is not meant to have the worst levels.
            self.doubts.mute(Doubt::UnlistedLevel);
        }

        let keeps_empty_keys =
            (emit.keeps_empty_keys || order.unique) && !self.doubts.allows(Doubt::EmptyKeys);
        let emit = Emit { shows_keys: self.options.keyed, keeps_empty_keys, ..emit };
        let table = Table::new(order, emit, self.context())?;
        table.check_flags()?;
        self.found.check_values(emit.drops_repeats, &self.doubts)?;
        self.selection.unique = order.unique;
        let tier_key = TierKey::new(table.tiering().filter(|_| emit.group_keys == 1));
        self.selection.per_tier = order.limit_per_tier.map(|limit| (tier_key, limit));
        self.found.may_have_nul = order.zero_terminated || order.delimiter == Some(0);
        let keys = order.keys.iter().chain(order.only.iter().map(|condition| &condition.key));
        self.tier_files = keys.flat_map(|key| key.tier_files()).map(Path::to_owned).collect();
        Ok(Box::new(table))
    }

    fn context(&self) -> Context {
        let (opener, doubts) = (self.tier_file_opener(), self.doubts.clone());
        Context {
            opener,
            doubts,
            cpu: self.options.hooks.cpu,
            is_shard: self.options.shard.is_some(),
        }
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

    /// A thread takes about as long to start as a few chunks take to sort.
    fn useful_threads(&self) -> usize {
        let Plan { threads, chunk, .. } = self.opener.budget.plan;
        let useful = |len: u64| (1 + len / (2 * chunk) as u64).min(threads as u64) as usize;
        total_len(self.all_inputs()).map_or(threads, useful)
    }

    /// `work` returns the number of bytes written.
    fn run(
        self,
        task: Box<dyn Task>,
        work: impl FnOnce(&Engine, &mut Feed) -> Result<u64> + Send,
    ) -> Result<Report> {
        self.found.check_are_text(&self.inputs, &self.tier_file_opener(), &self.monitor)?;
        let rejects = self.open_side_file(&self.options.rejects)?;
        let stats = self.open_side_file(&self.options.stats_file)?;
        let threads = self.useful_threads();
        let Self { inputs, options, opener, monitor, selection, doubts, footers, .. } = self;
        monitor.begin(Phase::Reading, total_len(&inputs));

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

        let outcome = parallel::pool(threads)?.install(|| work(&engine, &mut feed));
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

/// `None` unless all are regular files.
fn total_len<'i, 'a: 'i>(inputs: impl IntoIterator<Item = &'i Input<'a>>) -> Option<u64> {
    inputs.into_iter().map(|input| Some(input.metadata()?.len())).sum()
}

fn set_aside(count: u64, rejects: &Path) -> Error {
    let noun = if count == 1 { "record" } else { "records" };
    let place = if rejects == "-" { "<stdout>".into() } else { path_name(rejects) };
    Error::bad_input(format!("{count} invalid {noun} set aside in {place}"))
}
