//! Dropping repeats in input order.

use super::{Job, ordering_flags, refuse};
use crate::doubt::Doubt;
use crate::engine::{self, Keep};
use crate::error::Result;
use crate::output::Output;
use crate::report::Report;
use crate::table::{Emit, Order};

impl Job<'_, '_> {
    pub fn dedupe(mut self, order: &Order, keep: Keep, output: Output) -> Result<Report> {
        let flags = [&ordering_flags(order)[..], &[(self.options.keyed, "--keyed")]].concat();
        refuse("dedupe keeps the input's order", &flags, "drop it, or use sort with --unique")?;
        if self.inputs.len() == 1 {
            self.keep_input_order();
        }
        // Equal dates are equal as text too.
        self.doubts.allow(Doubt::DatesAsText);
        let emit = Emit { drops_repeats: keep != Keep::Duplicates, ..Emit::default() };
        let table = self.any_table(order, emit)?;
        self.write(table, output, &|engine, feed, records| {
            engine::dedupe(engine, feed, records, keep)
        })
    }
}
