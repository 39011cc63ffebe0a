//! Dropping repeats in input order.

use super::{Job, ordering_flags, refuse};
use crate::engine::{self, Keep};
use crate::error::Result;
use crate::output::Output;
use crate::report::Report;
use crate::table::{Emit, Order, Purpose};

impl Job<'_, '_> {
    pub fn dedupe(mut self, order: &Order, keep: Keep, output: Output) -> Result<Report> {
        let flags = [&ordering_flags(order)[..], &[(self.options.keyed, "--keyed")]].concat();
        refuse("dedupe keeps the input's order", &flags, "drop it, or use sort with --unique")?;
        if self.inputs.len() == 1 {
            self.keep_input_order();
        }
        let keeps_first_line = self.inputs.len() == 1 && keep == Keep::First && !order.chooses();
        let purpose = if keeps_first_line { Purpose::KeepFirst } else { Purpose::Arrange };
        let drops_repeats = keep != Keep::Duplicates;
        let emit = Emit { purpose, drops_repeats, keeps_empty_keys: true, ..Emit::default() };
        let table = self.table(&order.grouping_by(order.keys.len()), emit)?;
        self.write(table, output, &|engine, feed, records| {
            engine::dedupe(engine, feed, records, keep)
        })
    }
}
