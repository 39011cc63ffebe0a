//! Putting a job together: a task, the inputs, an output and one of the engine's strategies.

mod guards;
mod outputs;
mod tiers;

use std::path::{Path, PathBuf};

use crate::engine::{self, Accounting, Engine, Feed, RecordWriter, Selection, SpillArea};
use crate::error::{Error, Result};
use crate::input::{Input, Opener};
use crate::memory::Budget;
use crate::monitor::{Monitor, Phase};
use crate::options::Options;
use crate::output::{Destination, Output};
use crate::parallel;
use crate::record::Task;
use crate::report::Report;
use crate::table::{Order, Table};
use crate::task::{Entry, ListTask};

type Strategy = fn(&Engine, &mut Feed, &mut RecordWriter) -> Result<()>;

pub struct Job<'a, 'o> {
    inputs: Vec<Input<'a>>,
    options: &'o Options,
    opener: Opener,
    monitor: Monitor,
    selection: Selection,
    tier_files: Vec<PathBuf>,
}

impl<'a, 'o> Job<'a, 'o> {
    pub fn new(inputs: impl IntoIterator<Item = Input<'a>>, options: &'o Options) -> Result<Self> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        if options.shard.is_some_and(|index| index >= inputs.len() || !options.keyed) {
            return Err(Error::usage(
                "--shard goes with --keyed, and is the number of one of the inputs",
            ));
        }
        let monitor = options.monitor.clone().unwrap_or_default();
        let mut opener = Opener::new(Budget::new(options.plan()?), monitor.clone());
        (opener.map, opener.skip) = (options.map_files, options.skip);
        let selection = Selection { limit: options.limit, ..Selection::default() };
        Ok(Self { inputs, options, opener, monitor, selection, tier_files: Vec::new() })
    }

    pub fn list<E: Entry>(self, output: Output) -> Result<Report> {
        let task = ListTask::<E>::new(self.options.hooks.cpu);
        self.write(Box::new(task), output, engine::arrange)
    }

    pub fn sort(mut self, order: &Order, output: Output) -> Result<Report> {
        let table = self.table(order)?;
        self.write(table, output, engine::arrange)
    }

    pub fn merge(mut self, order: &Order, output: Output) -> Result<Report> {
        // Each open mapping would keep megabytes resident.
        self.opener.map = false;
        let table = self.table(order)?;
        self.write(table, output, engine::merge)
    }

    pub fn check(mut self, order: &Order) -> Result<Report> {
        let Options { limit, compression, keyed, .. } = self.options;
        if limit.is_some()
            || compression.is_some()
            || *keyed
            || order.labels.is_some()
            || order.limit_per_tier.is_some()
        {
            return Err(Error::usage(
                "check writes no records, so it takes no limit, labels, compression or keyed form",
            ));
        }
        let table = self.table(order)?;
        self.guard_rejects(None, None)?;
        self.run(table, |engine, feed| engine::check(engine, feed).map(|()| 0))
    }

    fn table(&mut self, order: &Order) -> Result<Box<Table>> {
        // Tier files are not input: they are not skipped into, mapped or counted.
        let opener = Opener::new(self.opener.budget.clone(), Monitor::new());
        let table =
            Table::new(order, &opener, self.options.hooks.cpu, self.options.shard.is_some())?;
        self.select(order, &table);
        self.tier_files =
            order.keys.iter().flat_map(|key| key.tier_files()).map(Path::to_owned).collect();
        Ok(Box::new(table))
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
            records.finish()
        })
    }

    /// `work` returns the number of bytes written.
    fn run(
        self,
        task: Box<dyn Task>,
        work: impl FnOnce(&Engine, &mut Feed) -> Result<u64> + Send,
    ) -> Result<Report> {
        let accounting = Accounting::new(task.tiering(), self.open_rejects()?);
        let Self { inputs, options, opener, monitor, selection, .. } = self;
        let total = inputs.iter().map(|input| input.metadata().map(|it| it.len())).sum();
        monitor.begin(Phase::Reading, total);
        let spill = SpillArea::new(
            options.temp_dir.clone().unwrap_or_else(std::env::temp_dir),
            options.map_files,
            options.hooks.spill_quota,
        );
        let engine = Engine { budget: opener.budget.clone(), monitor, spill, selection };
        let mut feed = Feed::new(task, inputs, opener, accounting);
        if let Some(index) = options.shard {
            feed.inputs.keep_shard(index)?;
        }
        let bytes_out =
            parallel::pool(engine.budget.plan.threads)?.install(|| work(&engine, &mut feed))?;
        Ok(Report { bytes_out, spilled_bytes: engine.spill.written(), ..feed.into_report() })
    }
}
