//! The jobs that treat each tier by itself.

use std::path::Path;

use super::Job;
use crate::engine::{self, TierKey};
use crate::error::{Error, Result};
use crate::output::Folder;
use crate::record::Task;
use crate::report::Report;
use crate::table::{Order, Table};

impl Job<'_, '_> {
    pub fn split(mut self, order: &Order, path: &Path) -> Result<Report> {
        if self.options.keyed {
            return Err(Error::usage("split has no keyed form"));
        }
        let table = self.table(order, crate::table::Emit::records(order))?;
        let tiers = table.tiers_for("split")?;
        self.guard_paths(Some(&crate::Output::path(path)))?;
        let compressors = self.compressors(self.options.compression)?;
        let folder = Folder::create(path, Some(tiers), compressors, &self.monitor)?;
        self.deliver(table, Box::new(folder), engine::arrange)
    }

    pub fn count(self, _order: &Order, _output: crate::Output) -> Result<Report> {
        Err(Error::usage("count is not built yet"))
    }

    pub(super) fn select(&mut self, order: &Order, table: &Table) {
        self.selection.unique = order.unique;
        self.selection.per_tier =
            order.limit_per_tier.map(|limit| (TierKey::new(table.tiering()), limit));
    }
}
