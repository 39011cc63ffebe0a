//! Doubts that another format, separator or quoting is the right one.

use super::Finding;
use crate::doubt::Doubt;
use crate::format::{Format, Syntax, Value};
use crate::memory::Buffer;
use crate::table::detect::{
    Detection, Layout, MAJORITY, NEARLY_ALL, Row, Sample, Shape, has_stray_quotes, pads_with_tabs,
};

/// Another format or separator fits about as well, and would order the sampled records differently.
pub fn rival_format(sample: &Sample, detection: &Detection) -> Option<Finding> {
    let chosen = &detection.layout;
    let (rival, _) = detection.rivals.iter().find(|(rival, shape)| {
        fits_as_well(sample, detection, rival, *shape) && orders_differently(sample, rival, chosen)
    })?;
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
    if !sample.has(b'\'') && !sample.has(b'\\') {
        return None;
    }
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
        Shape::Table => shape == Shape::Table || may_cut_numbers(sample, chosen, rival),
        Shape::RaggedTable => shape >= Shape::RaggedTable,
        Shape::Text | Shape::Doubtful => {
            rival.is_regular(MAJORITY) || (rival.divides_rows() && rival.width() > Some(1))
        }
    };
    // A plain table is a rival even with no recognised values: they may all belong to `*`.
    let has_the_values = 100 * rival.evidence.recognised >= NEARLY_ALL * chosen.evidence.recognised
        || (shape == Shape::Table && detection.shape < Shape::Table);
    is_same_shape
        && has_the_values
        && !is_punctuation(sample, rival)
        && !has_stray_quotes(sample, rival)
        && !pads_with_tabs(sample, rival)
}

/// Whether the commas of `table` could all be inside the numbers of `words`: `1,5 kg`, or `1,500`.
fn may_cut_numbers(sample: &Sample, table: &Layout, words: &Layout) -> bool {
    if words.syntax.format() != Format::Words
        || table.header.is_some()
        || table.evidence.recognised == 0
    {
        return false;
    }
    let is_grouped =
        |line: &[u8]| line.split(|&byte| byte == b',').skip(1).all(|group| group.len() == 3);
    let has_numbers_only = |row: Row| {
        let line = row.line();
        memchr::memchr_iter(b',', line).all(|comma| is_in_number(line, comma))
            && (words.width() > Some(1) || is_grouped(line))
    };
    table.separator() == Some(b',')
        && words.evidence.mostly(100, |row| row.cells == words.evidence.widths[0].cells)
        && table.records(sample).all(has_numbers_only)
}

/// Whether the separator only ever stands as it does in text: before a space, or in a number.
pub fn is_punctuation(sample: &Sample, layout: &Layout) -> bool {
    let Some(separator @ (b',' | b';' | b'|')) = layout.separator() else { return false };
    let is_in_text = |row: &Row| {
        let text = row.text();
        memchr::memchr_iter(separator, text)
            .all(|at| text.get(at + 1) == Some(&b' ') || is_in_number(text, at))
    };
    let in_text = layout.records(sample).filter(is_in_text).count();
    100 * in_text >= NEARLY_ALL * layout.evidence.widths.len()
}

/// Whether the byte `at` is a decimal comma, or one between thousands.
fn is_in_number(text: &[u8], at: usize) -> bool {
    let [.., b'0'..=b'9', b','] = text[..=at] else { return false };
    let digits = text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    // `1,2,3` is a list.
    let goes_on = text.get(at + 1 + digits) == Some(&b',') && digits != 3;
    digits > 0 && !goes_on
}

/// Where the sampled records start, in the order of their keys. `None` if one is invalid.
fn sampled_order(sample: &Sample, layout: &Layout) -> Option<Vec<usize>> {
    let mut encoders = sample.keys.encoders.iter().take(8).cloned().collect::<Vec<_>>();
    let mut keyed = Vec::new();
    let mut key = Buffer::new();
    for row in layout.records(sample).take(1000) {
        key.clear();
        for (encoder, &source) in encoders.iter_mut().zip(&layout.sources) {
            let value = row.start_of_value(source);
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
