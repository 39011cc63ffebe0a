//! Putting records in a random order.

use super::{Job, ordering_flags, refuse};
use crate::engine;
use crate::error::{Error, Result, quoted};
use crate::output::Output;
use crate::record::Shuffle;
use crate::report::Report;
use crate::table::{Emit, Order};

impl Job<'_, '_> {
    pub fn shuffle(mut self, order: &Order, seed: u64, output: Output) -> Result<Report> {
        let others = [(self.options.keyed, "--keyed"), (order.labels.is_some(), "--relabel")];
        let flags = [&ordering_flags(order)[..], &others].concat();
        refuse("shuffle makes a random order", &flags, "drop it")?;
        let by =
            if order.keys.is_empty() { Shuffle::ByPosition(seed) } else { Shuffle::ByKeys(seed) };
        let mut order = order.grouping_by(order.keys.len());
        if let Some(key) = order.keys.iter().find(|key| !key.has_stable_values(&order.values)) {
            let cause = format!("shuffle cannot group by the type of {}", quoted(key.to_string()));
            return Err(
                Error::usage(cause).note("drop the key's options, to keep equal text together")
            );
        }
        // A direction orders nothing here, so it must not change the result.
        for key in order.keys.iter_mut().filter(|key| key.descending) {
            *key = key.reversed();
        }
        let table = self.table(&order, Emit { shuffle: Some(by), ..Emit::records(&order) })?;
        self.write(table, output, &|engine, feed, records| {
            engine::shuffle(engine, feed, records, by)
        })
    }
}
