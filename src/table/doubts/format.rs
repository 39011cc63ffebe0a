//! Doubts about where records and cells end.

use super::Finding;
use crate::doubt::Doubt;
use crate::format::csv::Dialect;
use crate::format::{Format, Syntax, Value};
use crate::input::LineEnds;
use crate::memory::Buffer;
use crate::table::detect::{
    Detection, Layout, MANY_ROWS, MOST_ROWS, Row, Sample, Shape, has_stray_quotes,
};

/// Another reading fits about as well, and would order the sampled records differently.
pub fn rival_reading(sample: &Sample, detection: &Detection) -> Option<Finding> {
    let chosen = &detection.layout;
    let mut rivals = detection
        .rivals
        .iter()
        .filter(|(rival, shape)| fits_as_well(sample, detection, rival, *shape));
    let (rival, _) = rivals.find(|(rival, _)| orders_differently(sample, rival, chosen))?;
    let cause = format!(
        "the file was read as {}, but it could be {}, which gives another order",
        &*chosen.syntax, &*rival.syntax
    );
    let remedy =
        format!("say which it is, with {} or with {}", chosen.syntax.flags(), rival.syntax.flags());
    Some(Finding::new(Doubt::AmbiguousFormat, chosen.records_start, cause, remedy))
}

/// The sample is a regular table under another quote or an escape, and has another order then.
pub fn rival_marks(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let dialect = layout.syntax.dialect()?;
    let suggestion = |row: Row| Some((row.span.start, dialect.suggest(row.text())?));
    let (start, suggestion) = layout.records(sample).find_map(suggestion)?;
    let syntax = Syntax::Separated(suggestion.dialect);
    let rival = Layout::new(sample, syntax, layout.sources.clone(), layout.records_start);
    let has_header_width = layout.header.is_none() || rival.width() == layout.width();
    if !rival.is_regular(100) || !has_header_width || !orders_differently(sample, &rival, layout) {
        return None;
    }
    let cause = "this row seems to have other quotes or escapes, which would give another order";
    Some(Finding::new(Doubt::OtherQuoting, start, cause, suggestion.remedy))
}

fn orders_differently(sample: &Sample, rival: &Layout, chosen: &Layout) -> bool {
    let order = sampled_order(sample, rival);
    order.is_some() && order != sampled_order(sample, chosen)
}

fn fits_as_well(sample: &Sample, detection: &Detection, rival: &Layout, shape: Shape) -> bool {
    let chosen = &detection.layout;
    if !rival.is_wide_enough() || !rival.has_records() {
        return false;
    }
    let is_same_shape = match detection.shape {
        Shape::SelfDescribing => return false,
        // Tabs in every row are no accident.
        Shape::Table if chosen.separator() == Some(b'\t') => return false,
        Shape::Table => shape == Shape::Table,
        Shape::RaggedTable => shape >= Shape::RaggedTable,
        Shape::Text | Shape::Doubtful => {
            rival.is_regular(MANY_ROWS) || (rival.divides_rows() && rival.width() > Some(1))
        }
    };
    // A plain table is a rival even with no hits: its values may all belong to `*`.
    let has_the_hits = 100 * rival.evidence.hits >= MOST_ROWS * chosen.evidence.hits
        || (shape == Shape::Table && detection.shape < Shape::Table);
    is_same_shape
        && has_the_hits
        && !is_punctuation(sample, rival)
        && !has_stray_quotes(sample, rival)
}

/// Whether the separator only ever stands as it does in text: before a space, or in a number.
fn is_punctuation(sample: &Sample, layout: &Layout) -> bool {
    let Some(separator @ (b',' | b';' | b'|')) = layout.separator() else { return false };
    let is_in_text = |row: &Row| {
        let text = row.text();
        let byte_at = |at: usize| text.get(at).copied().unwrap_or(b'\n');
        let is_in_number = |at: usize| {
            let digits = text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            // `1,2,3` is a list.
            let goes_on = byte_at(at + 1 + digits) == b',' && digits != 3;
            separator == b','
                && byte_at(at.wrapping_sub(1)).is_ascii_digit()
                && digits > 0
                && !goes_on
        };
        let mut places = memchr::memchr_iter(separator, text);
        places.all(|at| byte_at(at + 1) == b' ' || is_in_number(at))
    };
    let in_text = layout.records(sample).filter(is_in_text).count();
    100 * in_text >= MOST_ROWS * layout.evidence.widths.len()
}

/// Where the sampled records start, in the order of their keys. `None` if one is invalid.
fn sampled_order(sample: &Sample, layout: &Layout) -> Option<Vec<usize>> {
    /// Enough of a key to tell two orders apart.
    const LONGEST_VALUE: usize = 256;
    let mut encoders = sample.keys.encoders.iter().take(8).cloned().collect::<Vec<_>>();
    let mut keyed = Vec::new();
    let mut key = Buffer::new();
    for row in layout.records(sample).take(1000) {
        key.clear();
        for (encoder, &source) in encoders.iter_mut().zip(&layout.sources) {
            let head =
                |value: Value| value.text.bytes()[..value.text.len().min(LONGEST_VALUE)].to_vec();
            let value = row.with_value(source, head).unwrap_or_default();
            let shown = encoder.decimal_shown_by(&value);
            if let Some((mark, shown)) = encoder.decimal_mut().zip(shown) {
                *mark = shown;
            }
            encoder.encode(Value::text(&value[..]), &mut key).ok()?;
        }
        keyed.push((key.to_vec(), row.span.start));
    }
    keyed.sort();
    Some(keyed.into_iter().map(|(_, start)| start).collect())
}

/// Whole lines are being sorted, but the file is a table with cells that span lines.
pub fn multiline_cells(sample: &Sample) -> Option<Finding> {
    let order = &sample.keys.order;
    if sample.settings.format != Some(Format::Lines) || order.format.is_some() || order.nul_ended {
        return None;
    }
    memchr::memchr(b'"', sample.bytes)?;
    let start = Dialect::USUAL.into_iter().find_map(|dialect| {
        let syntax = Syntax::Separated(dialect);
        let layout = Layout::new(sample, syntax, Vec::new(), 0);
        if !layout
            .evidence
            .mostly(75, |width| Some(width.cells) == layout.width() && width.cells > 1)
        {
            return None;
        }
        let spans_lines = |row: &Row| {
            let cells = (0..row.width()).filter_map(|column| row.cell(column));
            cells
                .map(|cell| &sample.bytes[cell])
                .any(|cell| sample.ends.first_end(cell).is_some() && dialect.is_quoted_cell(cell))
        };
        let found = layout.records(sample).find(|row| spans_lines(row) || row.open_quote.is_some());
        found.map(|row| row.span.start)
    })?;
    let cause = "a quoted cell of this row spans lines, which sorting whole lines tears apart";
    let remedy = "add --format csv to keep such rows whole, or --format lines to sort lines";
    Some(Finding::new(Doubt::MultilineCells, start, cause, remedy))
}

pub const NUL_REMEDY: &str = "if NUL bytes end its records, as from find -print0, add -z";

/// The file has NUL bytes and no line end.
pub fn nul_bytes(sample: &Sample) -> Option<Finding> {
    let text = sample.ends.text(sample.bytes);
    let is_one_line = sample.is_complete && sample.ends.first_end(text).is_none();
    if sample.ends == LineEnds::Nul || !is_one_line || text.len() < sample.bytes.len() {
        return None;
    }
    memchr::memchr(0, text)?;
    let cause = "the file has NUL bytes and no line end, so it is one record";
    Some(Finding::new(Doubt::LineEnds, 0, cause, NUL_REMEDY))
}

pub const MIXED_ENDS: [&str; 2] = [
    "some lines end in CR alone and others in LF, and few programs read such a mix",
    r"convert one kind first, as with tr '\r' '\n'",
];

/// This file's lines end in CR alone and the `first` file's do not, or the other way round.
pub fn mixed_line_ends(sample: &Sample, first: LineEnds) -> Option<Finding> {
    let has_line_end = sample.ends.first_end(sample.bytes).is_some();
    let [cause, remedy] = MIXED_ENDS;
    (sample.ends != first && has_line_end).then(|| Finding::new(Doubt::LineEnds, 0, cause, remedy))
}
