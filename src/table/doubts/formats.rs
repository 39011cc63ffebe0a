//! Doubts that another format, separator, quoting or line end is the right one.

use crate::error::Error;
use crate::format::{Syntax, Value};
use crate::input::LineEnds;
use crate::memory::Buffer;
use crate::table::detect::{Layout, Shape, USE_JQ, has_stray_quotes, pads_with_tabs};
use crate::table::sample::{Row, Sample, is_nearly_all};

/// Another format or separator fits about as well, and would order the sampled records differently.
pub fn other_format(sample: &Sample, chosen: &Layout) -> Option<Error> {
    let shape = Shape::of(chosen, sample);
    let differs = |other: &&Layout| {
        fits_as_well(sample, chosen, shape, other)
            && sampled_order(sample, other)
                .is_some_and(|order| Some(order) != sampled_order(sample, chosen))
    };
    let other = chosen.alternatives.iter().find(differs)?;
    let cause = format!(
        "the file was read as {}, but it could be {}, which gives another order",
        &*chosen.syntax, &*other.syntax
    );
    // The other reading may leave its header open.
    let header = if other.error.is_some() { " --no-header" } else { "" };
    let [chosen_flags, other_flags] = [chosen, other].map(|layout| layout.syntax.flags());
    let remedy = format!("say which it is, with {chosen_flags} or with {other_flags}{header}");
    Some(sample.bad_line(chosen.records_start, cause, remedy))
}

/// The sample is a regular table under another quote or an escape, which cuts it into other cells.
pub fn other_marks(sample: &Sample, layout: &Layout) -> Option<Error> {
    let dialect = layout.syntax.dialect()?;
    // Such a row is invalid whatever is allowed, and its error has the same remedy.
    let has_wide_row =
        sample.keys.has_names() && !layout.profile.all(|row| Some(row.filled) <= layout.width());
    if has_wide_row || (!sample.has(b'\'') && !sample.has(b'\\')) {
        return None;
    }
    let suggestion = |row: Row| Some((row.span.start, dialect.suggest(row.text())?));
    let (start, suggestion) = layout.records(sample).find_map(suggestion)?;
    let syntax = Syntax::Separated(suggestion.dialect);
    let other = Layout::new(sample, syntax, layout.sources.clone(), layout.records_start);
    let has_header_width = layout.header.is_none() || other.width() == layout.width();
    let cells = |layout: &Layout| -> Vec<_> {
        let cut = |row: Row| {
            if sample.keys.are_whole_records() {
                vec![row.span]
            } else {
                row.cell_spans().collect()
            }
        };
        layout.records(sample).flat_map(cut).collect()
    };
    if !other.is_uniform() || !has_header_width || cells(&other) == cells(layout) {
        return None;
    }
    let cause = "this row seems to have other quotes or escapes, which would give other cells";
    Some(sample.bad_line(start, cause, suggestion.remedy))
}

fn fits_as_well(sample: &Sample, chosen: &Layout, chosen_shape: Shape, other: &Layout) -> bool {
    if !other.is_wide_enough() || !other.has_records() {
        return false;
    }
    let shape = Shape::of(other, sample);
    let is_same_shape = match chosen_shape {
        Shape::SelfDescribing => return false,
        // Tabs in every row are no accident.
        Shape::Table if chosen.separator() == Some(b'\t') => return false,
        Shape::Table => shape == Shape::Table || may_cut_numbers(sample, chosen, other),
        Shape::RaggedTable => shape >= Shape::RaggedTable,
        Shape::Text | Shape::Doubtful => {
            other.is_mostly_regular() || (other.divides_rows() && other.width() > Some(1))
        }
    };
    // A plain table competes even with no recognised values: they may all belong to `*`.
    let has_the_values = is_nearly_all(other.profile.recognised, chosen.profile.recognised)
        || (shape == Shape::Table && chosen_shape < Shape::Table);
    is_same_shape
        && has_the_values
        && !is_punctuation(sample, other)
        && !has_stray_quotes(sample, other)
        && !pads_with_tabs(sample, other)
}

/// Whether the commas of `table` could all be inside the numbers of `words`: `1,5 kg`, or `1,500`.
fn may_cut_numbers(sample: &Sample, table: &Layout, words: &Layout) -> bool {
    if !words.syntax.is_words() || table.header.is_some() || table.profile.recognised == 0 {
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
        && words.profile.all(|row| row.cells == words.profile.widths[0].cells)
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
    is_nearly_all(in_text, layout.profile.widths.len())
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

/// A JSON document is being read as a log: by `--format log`, or because the first file is one.
pub fn json_document(sample: &Sample, layout: &Layout) -> Option<Error> {
    let is_log = layout.syntax.is_log() && sample.keys.record_start.is_none();
    let cause = "this looks like JSON that does not have one object a line, but was read as a log";
    // One object after another is a log, however many lines each has.
    let ends_an_object =
        |next: Row| sample.bytes[..next.span.start].trim_ascii_end().ends_with(b"}");
    let is_objects = || layout.records(sample).nth(1).is_some_and(ends_an_object);
    (is_log && sample.is_json_document() && !is_objects())
        .then(|| sample.bad_line(0, cause, USE_JQ))
}

pub const NUL_REMEDY: &str = "if NUL bytes end its records, as from find -print0, add -z";

/// The file has NUL bytes and no line end.
pub fn nul_bytes(sample: &Sample) -> Option<Error> {
    let text = sample.ends.text(sample.bytes);
    let is_one_line = sample.is_complete && sample.ends.first_end(text).is_none();
    if sample.ends == LineEnds::Nul || !is_one_line || text.len() < sample.bytes.len() {
        return None;
    }
    memchr::memchr(0, text)?;
    let cause = "the file has NUL bytes and no line end, so it is one record";
    Some(sample.bad_line(0, cause, NUL_REMEDY))
}

pub const MIXED_ENDS: [&str; 2] = [
    "some lines end in CR alone and others in LF, and few programs read such a mix",
    r"convert one kind first, as with tr '\r' '\n'",
];

/// This file's lines end in CR alone and the `first` file's do not, or the other way round.
pub fn mixed_line_ends(sample: &Sample, first: LineEnds) -> Option<Error> {
    let has_line_end = sample.ends.first_end(sample.bytes).is_some();
    let [cause, remedy] = MIXED_ENDS;
    (sample.ends != first && has_line_end).then(|| sample.bad_line(0, cause, remedy))
}
