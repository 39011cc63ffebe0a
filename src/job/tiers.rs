//! The jobs that treat each tier by itself.

use std::path::Path;

use super::{Job, refuse_record_flags};
use crate::doubt::Doubt;
use crate::engine::{self, Footers, Selection, TierKey};
use crate::error::{Error, Result};
use crate::output::{Folder, Output};
use crate::record::Task;
use crate::report::Report;
use crate::table::{Emit, Order, Payload, Table};

impl Job<'_, '_> {
    pub fn split(mut self, order: &Order, path: &Path) -> Result<Report> {
        if self.options.keyed {
            return Err(Error::usage("split takes no --keyed").note("drop that flag"));
        }
        self.footers = Some(Footers::Refused("split"));
        let table = self.table(
            order,
            Emit { payload: Payload::NamedRecord, first_key_len: true, ..Emit::default() },
        )?;
        self.guard_paths(Some(&Output::path(path)))?;
        let compressors = self.compressors(self.options.compression)?;
        let folder = Folder::create(path, table.tier_labels(), compressors, &self.monitor)?;
        self.deliver(table, Box::new(folder), engine::arrange)
    }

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
