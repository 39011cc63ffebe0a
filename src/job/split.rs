//! Writing a folder: a file for each tier or value, or parts of one size.

use std::path::Path;

use super::Job;
use crate::doubt::Doubt;
use crate::engine::{self, Footers};
use crate::error::{Error, Result};
use crate::output::{Files, Folder, MAX_FILES, Output, PartSize};
use crate::report::Report;
use crate::table::{Emit, Order, Payload, Purpose};

impl Job<'_, '_> {
    pub fn split(mut self, order: &Order, path: &Path) -> Result<Report> {
        // A footer that only the kind of file implies, such as the sequences of GFF3, may be wanted.
        self.footers = Some(if order.footer_start.is_some() {
            Footers::Ignored
        } else {
            Footers::Refused("split")
        });
        if let Some(size) = self.options.part_size {
            return self.split_into_parts(order, size, path);
        }
        let emit = Emit {
            payload: Payload::NamedRecord,
            group_keys: order.group_keys(),
            is_split: true,
            limits_values: self.options.limit.is_none_or(|limit| limit > MAX_FILES as u64),
            ..Emit::records(order)
        };
        let table = self.table("split", &order.grouping_by(emit.group_keys), emit)?;
        let labels = table.group_labels();
        let files = match &labels[..] {
            [Some(tiers)] => Files::Listed(tiers.clone()),
            _ => Files::Groups(labels),
        };
        let folder = self.folder(path, files)?;
        let keys = table.counted.clone();
        self.deliver(table, folder, &|engine, feed, records| {
            let keys = keys.clone();
            records.namer = Some(Box::new(move |group, out| keys.write_group_names(group, out)));
            engine::arrange(engine, feed, records)
        })
    }

    fn split_into_parts(mut self, order: &Order, size: PartSize, path: &Path) -> Result<Report> {
        if let PartSize::Rows(0) | PartSize::Bytes(0) = size {
            let error = Error::usage("a part cannot be empty");
            return Err(error.note("give --rows or --bytes 1 or more"));
        }
        let keeps_order = order.keys.is_empty();
        if keeps_order && (order.reverse || order.unique || order.limit_per_tier.is_some()) {
            let cause = "split needs a key for --reverse, --unique and --limit-per-tier";
            return Err(Error::usage(cause).note("for whole lines, that is --format lines -k 1"));
        }
        if keeps_order {
            self.doubts.mute(Doubt::ExtraHeader);
        }
        let purpose = if keeps_order { Purpose::Cut } else { Purpose::Arrange };
        let emit = Emit { is_split: true, purpose, reorders: !keeps_order, ..Emit::records(order) };
        let table = self.table("split", order, emit)?;
        let folder = self.folder(path, Files::Parts(size))?;
        self.deliver(table, folder, if keeps_order { &engine::copy } else { &engine::arrange })
    }

    fn folder(&self, path: &Path, files: Files) -> Result<Box<Folder>> {
        self.guard_paths(Some(&Output::path(path)))?;
        let compressors = self.compressors(self.options.compression)?;
        Folder::create(path, files, compressors, &self.monitor).map(Box::new)
    }
}
