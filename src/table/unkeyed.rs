//! Whole records with no key to go by, in the format that the input's shape suggests.

use std::sync::Arc;

use super::detect::Layout;
use super::sample::Sample;
use super::{Emit, Order, Table, by_shape};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::input::{LineEnds, Opener, Source};
use crate::record::{Doubts, Preamble, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};

pub struct Unkeyed {
    /// Made anew by the first file that has anything in it.
    table: Table,
    has_shape: bool,
    opener: Opener,
}

impl Unkeyed {
    /// `table` has no keys.
    pub fn new(table: Table, opener: Opener) -> Self {
        Self { table, has_shape: false, opener }
    }

    fn table_for(&self, order: &Order, doubts: &Doubts) -> Result<Table> {
        Table::new(order, Emit::default(), &self.opener, doubts, self.table.cpu, false)
    }
}

impl Task for Unkeyed {
    fn tiering(&self) -> Option<Tiering> {
        None
    }

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        None
    }

    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        self.table.line_ends(head, is_complete)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        if !self.has_shape {
            let given = &self.table.keys.order;
            let shape = by_shape(given, source, &self.opener)?;
            let mut trial = self.table_for(&shape, &Doubts::new(false, Doubt::ALL.into()))?;
            let look = |sample: &Sample, layout: &Layout, _: &[_]| in_format(given, sample, layout);
            let Some(order) = trial.planner.plan_with(source, look)?.1 else {
                return trial.open(source);
            };
            require_header_flag(&order).map_err(|error| error.in_file(&source.origin.name))?;
            self.table = self.table_for(&order, &self.table.doubts)?;
            self.has_shape = true;
        }
        self.table.open(source)
    }

    fn preamble(&self) -> Option<Preamble> {
        self.table.preamble()
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        self.table.finish(report)
    }
}

/// The `given` order with the format of `layout`. `None` if the file is too empty to have one.
fn in_format(given: &Order, sample: &Sample, layout: &Layout) -> Option<Order> {
    if given.format == Some(Format::Lines) {
        return Some(given.clone());
    }
    let dialect = layout.syntax.dialect().filter(|dialect| !dialect.is_undivided());
    let is_guessed =
        given.format.is_none() && given.record_start.is_none() && sample.settings.known.is_none();
    let format = match layout.syntax.format() {
        // As words or as one column, plain text would lose its blank lines.
        Format::Words | Format::Csv if is_guessed && dialect.is_none() => Format::Lines,
        format => format,
    };
    let delimiter = dialect.map(|dialect| dialect.separator);
    (!sample.is_blank()).then(|| Order { format: Some(format), delimiter, ..given.clone() })
}

/// Every part repeats the header, so a wrong guess would repeat a record.
fn require_header_flag(order: &Order) -> Result<()> {
    let Some(format @ (Format::Csv | Format::Tsv)) = order.format else { return Ok(()) };
    if order.header.is_some() || order.header_lines.is_some() {
        return Ok(());
    }
    Err(Error::usage(format!("with no key, nothing tells whether this {format} file has a header"))
        .note("add --header to repeat its first row in each part, or else --no-header")
        .note("# lines on top are always repeated, so a VCF takes --no-header; plain text takes --format lines"))
}
