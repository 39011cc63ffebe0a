//! Counting, and keeping some records of each tier.

use super::{Job, refuse_record_flags};
use crate::doubt::Doubt;
use crate::engine::{self, Footers, Selection, TierKey};
use crate::error::Result;
use crate::output::Output;
use crate::record::Task;
use crate::report::Report;
use crate::table::{Emit, Order, Payload, Table};

impl Job<'_, '_> {
    pub fn count(mut self, order: &Order, output: Output) -> Result<Report> {
        refuse_record_flags(
            "count",
            &[
                (self.options.keyed, "--keyed"),
                (order.labels.is_some(), "--relabel"),
                (order.unique, "--unique"),
                (order.limit_per_tier.is_some(), "--limit-per-tier"),
                (order.with_filename, "--with-filename"),
            ],
        )?;
        self.footers = Some(Footers::Ignored);
        if order.top.is_some() {
            // The keys' order only breaks ties.
            self.doubts.allow(Doubt::DatesAsText);
        }
        let all_keys = Order { top: None, ..order.clone() };
        let table = self.table(&all_keys, Emit { payload: Payload::Values, ..Emit::default() })?;
        let limit = [self.options.limit, order.top].into_iter().flatten().min();
        self.selection = Selection { limit, ..Selection::default() };
        let strategy = if order.top.is_some() { engine::count_top } else { engine::count };
        self.write(table, output, strategy)
    }

    /// Takes from `order` which records are to be kept.
    pub(super) fn select(&mut self, order: &Order, table: &Table) {
        let tier_key = TierKey::new(table.tiering());
        self.selection.unique = order.unique;
        self.selection.per_tier = order.limit_per_tier.map(|limit| (tier_key, limit));
    }
}
