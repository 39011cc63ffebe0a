//! Putting a job together: a task, the inputs, an output and one of the engine's strategies.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result, path_name};
use crate::input::{Input, Opener};
use crate::memory::Budget;
use crate::monitor::{Monitor, Phase};
use crate::options::Options;
use crate::order::{self, Delivery, Engine, Feed, Ledger, Selection, SpillArea};
use crate::output::{self, Compression, Compressors, Destination, Folder, Output, Sink, Stream};
use crate::record::Task;
use crate::report::Report;
use crate::task::{Entry, Order, Roster, Table};
use crate::{os, parallel};

type Strategy = fn(&Engine, &mut Feed, &mut Delivery) -> Result<()>;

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

    pub fn roster(self, entry: impl Entry, output: Output) -> Result<Report> {
        let task = Roster::new(entry, self.options.rig.cpu);
        self.write(Box::new(task), output, order::arrange)
    }

    pub fn sort(mut self, order: &Order, output: Output) -> Result<Report> {
        let table = self.table(order)?;
        self.write(table, output, order::arrange)
    }

    pub fn merge(mut self, order: &Order, output: Output) -> Result<Report> {
        // Each open mapping would keep megabytes resident.
        self.opener.map = false;
        let table = self.table(order)?;
        self.write(table, output, order::merge)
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
        self.run(table, |engine, feed| order::check(engine, feed).map(|()| 0))
    }

    pub fn split(mut self, order: &Order, path: &Path) -> Result<Report> {
        if self.options.keyed {
            return Err(Error::usage("split has no keyed form"));
        }
        let table = self.table(order)?;
        let tiers = table.tiers_for("split")?;
        self.guard_rejects(Some(path), None)?;
        let compressors = self.compressors(self.options.compression)?;
        let folder = Folder::create(path, tiers, compressors, &self.monitor)?;
        self.deliver(table, Box::new(folder), order::arrange)
    }

    fn table(&mut self, order: &Order) -> Result<Box<Table>> {
        // Tier files are not input: they are not skipped into, mapped or counted.
        let opener = Opener::new(self.opener.budget.clone(), Monitor::new());
        let table = Table::new(order, &opener, self.options.rig.cpu, self.options.shard.is_some())?;
        self.selection.unique = order.unique;
        self.selection.per_tier = table.tiering().zip(order.limit_per_tier);
        self.tier_files =
            order.keys.iter().flat_map(|key| key.tier_files()).map(Path::to_owned).collect();
        Ok(Box::new(table))
    }

    fn write(self, task: Box<dyn Task>, output: Output, strategy: Strategy) -> Result<Report> {
        self.guard_rejects(output.as_path(), output.metadata())?;
        self.guard_inputs(&output)?;
        let misnomer = output.misnomer();
        let sink = self.open(output, self.options.compression)?.mapping(self.options.map_files);
        let mut report = self.deliver(task, Box::new(Stream::new(sink)), strategy)?;
        report.warnings.extend(misnomer);
        Ok(report)
    }

    fn deliver(
        self,
        task: Box<dyn Task>,
        destination: Box<dyn Destination + '_>,
        strategy: Strategy,
    ) -> Result<Report> {
        let mut delivery =
            Delivery::new(destination, task.tiering(), &self.selection, self.options.keyed);
        self.run(task, move |engine, feed| {
            strategy(engine, feed, &mut delivery)?;
            delivery.finish()
        })
    }

    /// `work` returns the number of bytes written.
    fn run(
        self,
        task: Box<dyn Task>,
        work: impl FnOnce(&Engine, &mut Feed) -> Result<u64> + Send,
    ) -> Result<Report> {
        let rejects = self
            .options
            .rejects
            .as_ref()
            .map(|path| self.open(Output::path(path), None))
            .transpose()?;
        let Self { inputs, options, opener, monitor, selection, .. } = self;
        let total = inputs.iter().map(|input| input.metadata().map(|it| it.len())).sum();
        monitor.begin(Phase::Reading, total);
        let spill = SpillArea::new(
            options.temp_dir.clone().unwrap_or_else(std::env::temp_dir),
            options.map_files,
            options.rig.spill_quota,
        );
        let engine = Engine { budget: opener.budget.clone(), monitor, spill, selection };
        let mut feed = Feed::new(task, inputs, opener, Ledger::new(rejects));
        options.shard.map_or(Ok(()), |index| feed.keep_shard(index))?;
        let bytes_out =
            parallel::pool(engine.budget.plan.threads)?.install(|| work(&engine, &mut feed))?;
        Ok(Report { bytes_out, spilled_bytes: engine.spill.written(), ..feed.into_report() })
    }

    fn open<'s>(&self, output: Output<'s>, compression: Option<Compression>) -> Result<Sink<'s>> {
        let compressors =
            self.compressors(compression.or_else(|| Compression::implied_by(output.as_path()?)))?;
        Sink::open(output, compressors, &self.monitor)
    }

    fn compressors(&self, format: Option<Compression>) -> Result<Option<Arc<Compressors>>> {
        format.map(|format| Compressors::new(format, &self.opener.budget)).transpose()
    }

    /// Only a named output is replaced in one step, so only that may be an input.
    fn guard_inputs(&self, output: &Output) -> Result<()> {
        let redirected = output.metadata().filter(|it| it.is_file() && output.as_path().is_none());
        if redirected
            .is_some_and(|file| self.inputs.iter().any(|it| is_same_file(&file, it.metadata())))
        {
            return Err(Error::usage("standard output is also an input")
                .note("after >, the shell has emptied it; to order a file in place, use -o FILE"));
        }
        Ok(())
    }

    /// Rejects written over an input or the output would lose records.
    fn guard_rejects(&self, output_path: Option<&Path>, output: Option<Metadata>) -> Result<()> {
        let Some(rejects) = &self.options.rejects else { return Ok(()) };
        let metadata = rejects.metadata().ok();
        if metadata.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(());
        }
        let place = output::true_path(rejects);
        let is_same = |other| metadata.as_ref().is_some_and(|file| is_same_file(file, other));
        let holds = |other: &Path| place.starts_with(output::true_path(other));
        let clash = if self
            .inputs
            .iter()
            .any(|input| is_same(input.metadata()) || input.as_path().is_some_and(holds))
        {
            "an input"
        } else if self.tier_files.iter().any(|file| is_same(file.metadata().ok()) || holds(file)) {
            "a tier file"
        } else if is_same(output) || output_path.is_some_and(holds) {
            "part of the output"
        } else {
            return Ok(());
        };
        Err(Error::usage(format!("the --rejects file is also {clash}"))
            .in_file(&path_name(rejects))
            .note("give it another name"))
    }
}

fn is_same_file(file: &Metadata, other: Option<Metadata>) -> bool {
    os::identity(file).is_some_and(|it| other.as_ref().and_then(os::identity) == Some(it))
}
