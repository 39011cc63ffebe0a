//! Any table or log, by the user's own keys.
//!
//! The first file settles the format, the columns and the decimal marks for all. Each file's
//! preamble is then found in that format, and its columns have to agree with the first's.

mod choice;
mod count;
mod detect;
mod directives;
mod doubts;
mod inspect;
mod keys;
mod labels;
mod order;
mod plan;
mod planner;
mod preamble;
mod ranks;
mod rows;
mod sample;
mod scan;
mod seen_columns;
mod seen_times;
mod set;
mod settle;
mod source;
mod validate;
mod widths;
mod window;

use std::sync::Arc;

use count::CountedKeys;
pub use detect::Layout;
pub use inspect::Description;
use keys::Keys;
pub use order::Order;
pub use plan::{Emit, Payload, RowConsumer};
use planner::Planner;
pub use rows::Rows;
pub use sample::{MAX_CELLS, Names, Purpose, Row, Sample, missing_column};
pub use scan::TableScanner;
pub use set::SetTable;

use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::input::{LineEnds, Opener, Source};
use crate::record::{Doubts, Preamble, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};

pub struct Table {
    keys: Arc<Keys>,
    planner: Planner,
    cpu: Cpu,
    /// Whether other processes read the rest of the input.
    is_shard: bool,
    pub counted: CountedKeys,
}

impl Table {
    /// `opener` is for tier files.
    pub fn new(
        order: &Order,
        emit: Emit,
        opener: &Opener,
        doubts: &Doubts,
        cpu: Cpu,
        is_shard: bool,
    ) -> Result<Self> {
        let keys = Arc::new(Keys::new(order, opener)?);
        let planner = Planner::new(keys.clone(), emit, &opener.budget, doubts);
        Ok(Self { keys, planner, cpu, is_shard, counted: CountedKeys::default() })
    }

    fn keys_tell_values(&self) -> bool {
        let mut shown = self.planner.ordering_encoders();
        if self.planner.emit.payload == Payload::NamedRecord {
            shown = &shown[..self.planner.emit.group_keys];
        }
        !self.cpu.plain && count::keys_tell_values(shown)
    }

    /// For each key of the group, the labels of the tiers that it lists.
    pub fn group_labels(&self) -> Vec<Option<Arc<dyn TierLabels>>> {
        (0..self.keys.order.group_keys()).map(|key| self.keys.tier_labels(key)).collect()
    }

    /// Raises a doubt if a flag could have no effect.
    pub fn check_flags(&self, doubts: &Doubts) -> Result<()> {
        doubts::check_flags(&self.keys, self.planner.emit, doubts)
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
        let mut plan = self.planner.plan(source)?;
        match plan.emit.payload {
            Payload::Values if self.keys_tell_values() => plan.emit.payload = Payload::Nothing,
            Payload::NamedRecord if self.keys_tell_values() => plan.emit.payload = Payload::Record,
            _ => {}
        }
        Ok(Arc::new(TableScanner::new(plan, self.cpu)))
    }

    fn preamble(&self) -> Option<Preamble> {
        self.planner.preamble()
    }

    fn is_settled(&self) -> bool {
        self.planner.is_settled()
    }

    fn explain_disorder(&self, error: Error) -> Error {
        let keys = self.keys.columns.iter().zip(self.planner.ordering_encoders());
        error.notes(keys.filter_map(|(column, encoder)| {
            let found = encoder.found_type()?;
            let other_way =
                if found == "text" { "" } else { "; for byte order, add :text to its key" };
            Some(format!("{column} is compared as {found}{other_way}"))
        }))
    }

    fn stop_early(&mut self) {
        self.planner.has_stopped_early = true;
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        let (names, encoders) = (self.planner.key_names(), self.planner.ordering_encoders());
        self.counted.settle(names, encoders, self.keys_tell_values());
        self.planner.finish(self.is_shard, report)
    }
}
