//! Dropping repeats in input order.

use super::Job;
use crate::doubt::Doubt;
use crate::engine::{self, Keep};
use crate::error::{Error, Result};
use crate::output::Output;
use crate::report::Report;
use crate::table::{Emit, Order};

impl Job<'_, '_> {
    pub fn dedupe(mut self, order: &Order, keep: Keep, output: Output) -> Result<Report> {
        let flags = [
            (order.reverse, "--reverse"),
            (order.unique, "--unique"),
            (order.limit_per_tier.is_some(), "--limit-per-tier"),
            (self.options.keyed, "--keyed"),
        ];
        if let Some((_, flag)) = flags.iter().find(|(is_given, _)| *is_given) {
            let cause = format!("dedupe keeps the input's order, so it takes no {flag}");
            return Err(Error::usage(cause).note("drop that flag, or use tiersort sort --unique"));
        }
        // These are about the order, or about rows that were moved.
        for doubt in [
            Doubt::TotalRow,
            Doubt::ExtraHeader,
            Doubt::DatesAsText,
            Doubt::NumbersAsText,
            Doubt::HeaderAsRecord,
        ] {
            self.doubts.allow(doubt);
        }
        let emit = Emit { drops_repeats: keep != Keep::Duplicates, ..Emit::default() };
        let table = self.any_table(order, emit)?;
        self.write(table, output, move |engine, feed, records| {
            engine::dedupe(engine, feed, records, keep)
        })
    }
}
