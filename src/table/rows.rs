//! A csv or tsv for a task that gives its rows a meaning of its own. The header is found, and the
//! rows are planned and scanned, as those of any table are.

use std::sync::Arc;

use super::detect::{self, Layout};
use super::keys::Keys;
use super::order::Order;
use super::plan::{Emit, RowConsumer};
use super::planner::Planner;
use super::sample::{Sample, line_ends};
use super::scan::TableScanner;
use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::error::Result;
use crate::format::Syntax;
use crate::input::{LineEnds, Opener, Source};
use crate::record::Doubts;

/// Reads files by an order that the task has made up, and that orders nothing.
pub struct Rows {
    keys: Arc<Keys>,
    opener: Opener,
}

impl Rows {
    pub fn new(order: &Order, opener: &Opener) -> Result<Self> {
        Ok(Self { keys: Arc::new(Keys::new(order, opener)?), opener: opener.clone() })
    }

    pub fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        line_ends(&self.keys.order, head, is_complete)
    }

    pub fn sample<'a>(&'a self, source: &'a mut Source) -> Result<Sample<'a>> {
        Sample::take(source, &self.keys, &self.opener.budget)
    }

    /// Where the header that has the keys' names is, and the records, under `syntax`.
    pub fn lay_out(sample: &Sample, syntax: Syntax) -> Layout {
        detect::lay_out(sample, syntax, None)
    }

    /// Moves `source` to its records, which will go to the consumer that `choose` gives. Without
    /// one, it leaves `source` where it was. No row may be wider than `header_width`.
    pub fn open(
        &self,
        source: &mut Source,
        header_width: Option<usize>,
        (doubts, cpu): (&Doubts, Cpu),
        choose: impl FnOnce(&Sample, &Layout) -> Result<Option<Box<dyn RowConsumer>>>,
    ) -> Result<Option<TableScanner>> {
        // Any other misreading makes a row invalid to the consumer.
        let mut doubts = doubts.clone();
        let is_about_rows = |doubt: &&Doubt| {
            matches!(doubt, Doubt::RaggedRow | Doubt::RepeatedHeader | Doubt::OtherQuoting)
        };
        doubts.mute(Doubt::OtherQuoting);
        for &doubt in Doubt::ALL.iter().filter(|doubt| !is_about_rows(doubt)) {
            doubts.allow(doubt);
        }
        let mut planner =
            Planner::new(self.keys.clone(), Emit::default(), &self.opener.budget, &doubts);
        let (mut plan, (consumer, records_start)) = planner
            .plan_with(source, |sample, layout, _| {
                (choose(sample, layout), layout.records_start)
            })?;
        plan.consumer = consumer?;
        if plan.consumer.is_none() {
            return Ok(None);
        }
        plan.widths.limit_to(header_width);
        source.consume(records_start);
        source.shrink();
        Ok(Some(TableScanner::new(plan, cpu)))
    }
}
