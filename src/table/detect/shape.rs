//! The layouts that a file's shape rules out, however well the keys fit them.

use super::header;
use super::layout::Layout;
use super::quoted_cells::{cuts_through, is_enclosed, quoted_cells};
use crate::table::sample::{Sample, is_nearly_all};

/// No rule removes the last layout.
pub fn rule_out(sample: &Sample, layouts: &mut Vec<Layout>) {
    if sample.format.is_none() && sample.given_separator().is_none() {
        remove(layouts, |layout| is_enclosed(sample, layout) || only_ends_lines(sample, layout));
    }

    let quoted: Vec<_> = layouts
        .iter()
        .map(|layout| (layout.syntax.dialect(), quoted_cells(sample, layout)))
        .collect();
    remove(layouts, |layout| {
        // No dialect cuts through its own cells.
        let mut others = quoted.iter().filter(|(dialect, _)| *dialect != layout.syntax.dialect());
        others.any(|(_, cells)| cuts_through(sample, layout, cells))
    });

    // A last row that mentions the columns is no header, with a whole table for its titles.
    if layouts.iter().any(has_rows_under_header) {
        remove(layouts, |layout| layout.header.is_some() && !layout.has_records());
    }

    let is_words = |layout: &Layout| layout.syntax.is_words();
    if let Some(words) = layouts.iter().find(|layout| is_words(layout))
        && layouts.iter().any(|layout| beats_words(sample, layout, words))
    {
        remove(layouts, is_words);
    }

    if sample.keys.has_names() {
        remove(layouts, |layout| header::pinned(sample, &layout.syntax).is_none());
    }
}

/// Keeps all if it would leave none.
fn remove(layouts: &mut Vec<Layout>, is_out: impl Fn(&Layout) -> bool) {
    let verdicts: Vec<_> = layouts.iter().map(is_out).collect();
    if verdicts.contains(&false) {
        let mut verdicts = verdicts.into_iter();
        layouts.retain(|_| verdicts.next() == Some(false));
    }
}

/// Whether the separator stands only at the ends of lines, as a semicolon does in code, and so
/// leaves a key nothing.
fn only_ends_lines(sample: &Sample, layout: &Layout) -> bool {
    !sample.keys.has_names()
        && layout.last_key_column() > Some(0)
        && layout.divides_rows()
        && layout.header.as_ref().is_none_or(|header| header.names.filled_len() < 2)
        && layout.profile.all(|width| width.filled < 2 && width.cells < 3)
}

fn has_rows_under_header(layout: &Layout) -> bool {
    layout.header.is_some()
        && layout.profile.widths.len() > 2
        && (layout.profile.recognised > 0 || layout.is_mostly_regular())
}

/// Words would shift the columns past an empty cell, and cut cells at their spaces.
fn beats_words(sample: &Sample, table: &Layout, words: &Layout) -> bool {
    let is_by_name = sample.keys.has_names();
    if is_by_name && table.is_table() && table.has_columns {
        return true;
    }
    if table.separator() != Some(b'\t') || pads_with_tabs(sample, table) {
        return false;
    }
    if table.is_table() {
        // A header such as `PID RSS<tab>CMD` names more columns than its tabs part.
        return table.is_wide_enough() || (is_by_name && !words.is_uniform());
    }
    // Some rows lack their last cells.
    table.divides_rows()
        && table.is_wide_enough()
        && table.error.is_none()
        && table.profile.recognised >= words.profile.recognised
}

/// Whether runs of tabs line the columns up, as in /etc/services: the second value stands at one
/// place on the screen, in whichever cell that takes.
pub fn pads_with_tabs(sample: &Sample, layout: &Layout) -> bool {
    if layout.separator() != Some(b'\t') || !layout.divides_rows() || layout.is_uniform() {
        return false;
    }
    // The tab stop of each row's second value, and the tabs before it.
    let mut places = Vec::new();
    for row in layout.records(sample) {
        let line = row.line();
        let Some(first_len) = memchr::memchr(b'\t', line) else { continue };
        let tabs = line[first_len..].iter().take_while(|&&byte| byte == b'\t').count();
        places.push((first_len / 8 + tabs, tabs));
    }
    places.sort_unstable();
    places.chunk_by(|a, b| a.0 == b.0).any(|lined_up| {
        is_nearly_all(lined_up.len(), places.len()) && lined_up.first() != lined_up.last()
    })
}
