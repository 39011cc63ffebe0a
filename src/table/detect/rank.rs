//! The order of merit among the layouts that a file's shape allows.

use super::layout::Layout;
use super::shape::{pads_with_tabs, rule_out};
use crate::key::Decimal;
use crate::table::sample::{Row, Sample, is_nearly_all};

/// There has to be at least one of the `layouts`. Of equals, the earlier wins.
pub fn choose(sample: &Sample, mut layouts: Vec<Layout>) -> Layout {
    if layouts.len() > 1 {
        rule_out(sample, &mut layouts);
    }
    let ranks: Vec<_> = layouts.iter().map(|layout| Rank::of(layout, &layouts, sample)).collect();
    let best = (0..ranks.len()).rev().max_by_key(|&at| &ranks[at]).unwrap_or(0);
    let layout = layouts.remove(best);
    Layout { alternatives: layouts, ..layout }
}

/// Higher is better. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    recognised: usize,
    has_columns: bool,
    shape: Shape,
    /// Tabs and semicolons turn up in text less often than commas do.
    is_tabs: bool,
    width: Option<usize>,
    is_semicolons: bool,
}

/// How plainly the file is of this kind, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// The separator comes and goes, pads words, or stands inside numbers and times.
    Doubtful,
    /// Any text is words, or one column under a name.
    Text,
    /// The header has the separator, but the rows differ in width.
    RaggedTable,
    Table,
    SelfDescribing,
}

impl Rank {
    /// `all` are the layouts that `layout` competes with.
    fn of(layout: &Layout, all: &[Layout], sample: &Sample) -> Self {
        let shape = Shape::of(layout, sample);
        Self {
            recognised: layout.profile.recognised,
            has_columns: layout.has_columns && !names_by_accident(layout, all, sample),
            shape,
            is_tabs: layout.separator() == Some(b'\t'),
            width: layout.width().filter(|_| shape > Shape::Text),
            is_semicolons: layout.separator() == Some(b';'),
        }
    }
}

impl Shape {
    pub fn of(layout: &Layout, sample: &Sample) -> Self {
        if layout.syntax.names_its_cells() {
            Self::SelfDescribing
        } else if layout.separator().is_none() {
            Self::Text
        } else if has_decimal_commas(layout, sample) || pads_with_tabs(sample, layout) {
            Self::Doubtful
        } else if layout.is_table() {
            Self::Table
        } else if layout.header.is_none() {
            Self::Doubtful
        } else if layout.width() > Some(1) {
            Self::RaggedTable
        } else if layout.is_wide_enough() || layout.divides_rows() {
            Self::Text
        } else {
            // A key asks for a later column, and the separator is nowhere.
            Self::Doubtful
        }
    }
}

/// In `id,first name`, or in `Findings by name` above a table, `name` is a word by accident.
fn names_by_accident(layout: &Layout, all: &[Layout], sample: &Sample) -> bool {
    let Some(header) = layout.header.as_ref().filter(|_| layout.syntax.is_words()) else {
        return false;
    };
    let is_its_header = |table: &Layout| {
        Some(Row::read(sample, &table.syntax, header.span.start).width()) == table.width()
    };
    let mut tables = all.iter().filter(|other| other.is_table());
    tables.any(|table| !layout.is_regular() || is_its_header(table))
}

/// Whether the commas of a file with no header are more likely inside its numbers or times.
fn has_decimal_commas(layout: &Layout, sample: &Sample) -> bool {
    if layout.separator() != Some(b',') || layout.header.is_some() {
        return false;
    }
    let timed = layout.records(sample).filter(|row| has_comma_in_time(row.text())).count();
    sample.order.values.decimal == Some(Decimal::Comma)
        || (timed > 0 && is_nearly_all(timed, layout.profile.widths.len()))
}

/// Whether the first comma is as Python and log4j write it: `09:00:07,923 INFO`.
fn has_comma_in_time(line: &[u8]) -> bool {
    let Some(comma) = memchr::memchr(b',', line) else { return false };
    match (&line[..comma], &line[comma + 1..]) {
        ([.., b':', s1, s2], [f1, f2, f3, b' ' | b'\t' | b']', ..]) => {
            [s1, s2, f1, f2, f3].into_iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}
