//! A csv or tsv for a task that gives its rows a meaning of its own. They are planned and scanned
//! as those of any table are.

use super::detect::Layout;
use super::emit::Emit;
use super::order::Order;
use super::plan::RowConsumer;
use super::planner::{Context, Table};
use super::sample::Sample;
use super::scan::TableScanner;
use crate::doubt::Doubt::{OtherQuoting, RaggedRow, RepeatedHeader};
use crate::error::Result;
use crate::input::Source;

/// Moves `source` to its records, which will go to the consumer that `choose` gives. Without one,
/// it leaves `source` where it was. No row may be wider than `header_width`.
pub fn open_rows(
    order: &Order,
    context: &Context,
    source: &mut Source,
    header_width: Option<usize>,
    choose: impl FnOnce(&Sample, &Layout) -> Result<Option<Box<dyn RowConsumer>>>,
) -> Result<Option<TableScanner>> {
    // Any other misreading makes a row invalid to the consumer.
    let mut own =
        context.allowing(|doubt| !matches!(doubt, RaggedRow | RepeatedHeader | OtherQuoting));
    own.doubts.mute(OtherQuoting);
    let mut table = Table::new(order, Emit::default(), own)?;
    let (mut plan, consumer) = table.plan(source, |sample, layout, _| choose(sample, layout))?;
    plan.consumer = consumer?;
    plan.widths.limit_to(header_width);
    Ok(plan.consumer.is_some().then(|| TableScanner::open(source, plan, context.cpu)))
}
