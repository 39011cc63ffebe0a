//! Counting the records of each key.

use super::{Job, refuse};
use crate::doubt::Doubt;
use crate::engine::{self, CountFormat, Footers, Lines, Selection};
use crate::error::Result;
use crate::key::Key;
use crate::output::Output;
use crate::report::Report;
use crate::table::{Emit, Order, Payload};

impl Job<'_, '_> {
    pub fn count(mut self, order: &Order, output: Output) -> Result<Report> {
        refuse(
            "count writes no records",
            &[
                (self.options.keyed, "--keyed"),
                (order.labels.is_some(), "--relabel"),
                (order.unique, "--unique"),
                (order.limit_per_tier.is_some(), "--limit-per-tier"),
                (order.with_filename, "--with-filename"),
            ],
            "drop it",
        )?;
        self.footers = Some(Footers::Ignored);
        if order.keys.iter().all(Key::is_text) && order.since.is_none() && order.until.is_none() {
            // A log's lines are well counted by their first word, the day.
            self.doubts.allow(Doubt::PartialDate);
        }
        let all_keys = Order { top: None, ..order.clone() };
        let table = self.table(&all_keys, Emit { payload: Payload::Values, ..Emit::default() })?;
        let limit = [self.options.limit, order.top].into_iter().flatten().min();
        self.selection = Selection { limit, ..Selection::default() };
        let format = if output.is_named_csv() { CountFormat::Csv } else { CountFormat::Tabs };
        let columns = table.counted.clone();
        self.write(table, output, &|engine, feed, records| {
            engine::count(
                engine,
                feed,
                &mut Lines::new(records, &columns, format),
                order.top.is_some(),
            )
        })
    }
}
