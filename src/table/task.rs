//! A table as the engine's task.

use std::sync::Arc;

use super::count;
use super::emit::Payload;
use super::planner::Table;
use super::sample;
use super::scan::TableScanner;
use super::source::KeySource;
use crate::error::{Error, Result};
use crate::input::{LineEnds, Source};
use crate::key::Encoder;
use crate::record::{Preamble, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};

impl Table {
    /// For each key of the group, the labels of the tiers that it lists.
    pub fn group_labels(&self) -> Vec<Option<Arc<dyn TierLabels>>> {
        (0..self.keys.order.group_keys()).map(|key| self.keys.tier_labels(key)).collect()
    }

    fn ordering_encoders(&self) -> &[Encoder] {
        &self.encoders.as_deref().unwrap_or(&self.keys.encoders)[..self.keys.ordering]
    }

    fn keys_tell_values(&self) -> bool {
        let mut shown = self.ordering_encoders();
        if self.emit.payload == Payload::NamedRecord {
            shown = &shown[..self.emit.group_keys];
        }
        !self.context.cpu.plain && count::keys_tell_values(shown)
    }

    /// The columns of the keys that order, with the header's name for one that is given by number.
    fn key_names(&self) -> Vec<Vec<u8>> {
        let header = self.first.as_ref().and_then(|first| first.header.as_ref());
        let name = |key: usize| match (self.keys.numbered_source(key), header) {
            (Some(KeySource::Record), _) => b"record",
            (Some(KeySource::Cell(column)), Some(header)) => header.get(column),
            _ => self.keys.columns[key].name.as_bytes(),
        };
        (0..self.keys.ordering).map(|key| name(key).to_vec()).collect()
    }
}

impl Task for Table {
    fn tiering(&self) -> Option<Tiering> {
        self.keys.tiering()
    }

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        self.keys.tier_labels(0)
    }

    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        sample::line_ends(&self.keys.order, head, is_complete)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let (mut plan, ()) = self.plan(source, |_, _, _| ())?;
        match plan.emit.payload {
            Payload::Values if self.keys_tell_values() => plan.emit.payload = Payload::Nothing,
            Payload::NamedRecord if self.keys_tell_values() => plan.emit.payload = Payload::Record,
            _ => {}
        }
        Ok(Arc::new(TableScanner::open(source, plan, self.context.cpu)))
    }

    fn preamble(&self) -> Option<Preamble> {
        let extension = self.first.as_ref()?.syntax.format().extension();
        let written = self.top.as_ref()?.written(self.emit.reorders, &self.directives.lines());
        Some(Preamble { extension, ..written })
    }

    fn is_settled(&self) -> bool {
        self.encoders.is_some()
    }

    fn explain_disorder(&self, error: Error) -> Error {
        let keys = self.keys.columns.iter().zip(self.ordering_encoders());
        error.notes(keys.filter_map(|(column, encoder)| {
            let found = encoder.found_type()?;
            let other_way =
                if found == "text" { "" } else { "; for byte order, add :text to its key" };
            Some(format!("{column} is compared as {found}{other_way}"))
        }))
    }

    fn stop_early(&mut self) {
        self.has_stopped_early = true;
    }

    /// In a shard, a column that no record has may be in another.
    fn finish(&mut self, report: &mut Report) -> Result<()> {
        self.counted.settle(self.key_names(), self.ordering_encoders(), self.keys_tell_values());
        let Self { keys, seen, context, .. } = self;
        let is_log = self.first.as_ref().is_some_and(|first| first.syntax.is_log());
        if self.has_stopped_early {
            // What no record has had so far may be in those that were not read.
            return seen.times.check(keys, is_log, true);
        }
        match &self.first {
            Some(first) if context.is_shard => {
                report.facts = seen.times.names();
                report.absent_columns.extend(seen.absent(keys, first).map(String::from));
            }
            Some(first) => seen.check(keys, first)?,
            None => {}
        }
        seen.check_file_count()?;
        seen.times.check(keys, is_log, context.is_shard)?;
        self.checks.in_all_files(keys, context.is_shard, seen, report, &context.doubts)
    }
}
