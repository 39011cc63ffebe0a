//! The commands that need no more than a task and a strategy.

use super::{Job, flags};
use crate::doubt::Doubt;
use crate::engine::{self, CountFormat, Footers, Keep, Lines};
use crate::error::{Error, Result, quoted};
use crate::key::Key;
use crate::output::Output;
use crate::record::Shuffle;
use crate::report::Report;
use crate::table::{Emit, Order, Payload, Purpose};
use crate::task::{ListRules, ListTask};

impl Job<'_, '_> {
    pub fn list<R: ListRules>(self, output: Output) -> Result<Report> {
        flags::check(R::COMMAND, &Order::default(), self.options)?;
        let task = ListTask::<R>::new(&self.options.columns, self.context())?;
        self.found.check_values(false, &self.doubts)?;
        self.write(Box::new(task), output, &engine::arrange)
    }

    pub fn sort(mut self, order: &Order, output: Output) -> Result<Report> {
        let table = self.table("sort", order, Emit::records(order))?;
        self.write(table, output, &engine::arrange)
    }

    pub fn merge(mut self, order: &Order, output: Output) -> Result<Report> {
        // Each open mapping would keep megabytes resident.
        self.opener.map = false;
        let table = self.table("merge", order, Emit { is_sorted: true, ..Emit::records(order) })?;
        self.write(table, output, &engine::merge)
    }

    pub fn check(mut self, order: &Order) -> Result<Report> {
        self.footers = Some(Footers::Ignored);
        self.keep_input_order();
        let emit = Emit { payload: Payload::Nothing, is_sorted: true, ..Emit::default() };
        let table = self.table("check", order, emit)?;
        self.guard_paths(None)?;
        self.run(table, |engine, feed| {
            engine::check(engine, feed)?;
            feed.accounting.report.written = 0;
            Ok(0)
        })
    }

    pub fn count(mut self, order: &Order, output: Output) -> Result<Report> {
        self.footers = Some(Footers::Ignored);
        if order.keys.iter().all(Key::is_text) && !order.has_window() {
            // A log's lines are well counted by their first word, the day.
            self.doubts.allow(Doubt::PartialDate);
        }
        let table =
            self.table("count", order, Emit { payload: Payload::Values, ..Emit::default() })?;
        self.selection.limit = self.options.limit.into_iter().chain(order.top).min();
        let format = if output.is_named_csv() { CountFormat::Csv } else { CountFormat::Tabs };
        let columns = table.counted.clone();
        self.write(table, output, &|engine, feed, records| {
            let mut lines = Lines::new(records, &columns, format);
            engine::count(engine, feed, &mut lines, order.top.is_some())
        })
    }

    pub fn dedupe(mut self, order: &Order, keep: Keep, output: Output) -> Result<Report> {
        if self.inputs.len() == 1 {
            self.keep_input_order();
        }
        let keeps_first_line = self.inputs.len() == 1 && keep == Keep::First && !order.chooses();
        let purpose = if keeps_first_line { Purpose::KeepFirst } else { Purpose::Arrange };
        let drops_repeats = keep != Keep::Duplicates;
        let emit = Emit { purpose, drops_repeats, keeps_empty_keys: true, ..Emit::default() };
        let table = self.table("dedupe", &order.grouping_by(order.keys.len()), emit)?;
        self.write(table, output, &|engine, feed, records| {
            engine::dedupe(engine, feed, records, keep)
        })
    }

    pub fn shuffle(mut self, order: &Order, seed: u64, output: Output) -> Result<Report> {
        let by =
            if order.keys.is_empty() { Shuffle::ByPosition(seed) } else { Shuffle::ByKeys(seed) };
        let mut order = order.grouping_by(order.keys.len());
        if let Some(key) = order.keys.iter().find(|key| !key.has_stable_values(&order.values)) {
            let cause = format!("shuffle cannot group by the type of {}", quoted(key.to_string()));
            let remedy = "drop the key's options, to keep equal text together";
            return Err(Error::usage(cause).note(remedy));
        }
        // A direction orders nothing here, so it must not change the result.
        for key in order.keys.iter_mut().filter(|key| key.descending) {
            *key = key.reversed();
        }
        let emit = Emit { shuffle: Some(by), ..Emit::records(&order) };
        let table = self.table("shuffle", &order, emit)?;
        self.write(table, output, &|engine, feed, records| {
            engine::shuffle(engine, feed, records, by)
        })
    }

    /// Whether a row is a record matters little to a job that moves none.
    fn keep_input_order(&mut self) {
        self.doubts.mute(Doubt::TotalRow);
        self.doubts.mute(Doubt::ExtraHeader);
    }
}
