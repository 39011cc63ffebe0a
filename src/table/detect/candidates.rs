//! The ways to read a file that its settings leave open.

use super::header::lay_out;
use super::layout::Layout;
use super::log;
use crate::format::csv::Dialect;
use crate::format::jsonl::JsonLines;
use crate::format::{Format, Lines, Syntax, Words};
use crate::table::sample::{Sample, is_most};

/// There is at least one. Of equals, the earlier is the better.
pub fn candidates(sample: &Sample) -> Vec<Layout> {
    let order = sample.order;
    let layout = |syntax| lay_out(sample, syntax, order.header);
    let csv = |separator| separated(sample, Dialect::csv(separator));
    let words = || layout(Syntax::Words(Words { record_start: sample.record_start() }));
    let is_free = |separator: &u8| {
        ![order.quote, order.escape].contains(&Some(*separator))
            && !sample.has_only_halves(*separator)
    };
    match (sample.format, sample.given_separator()) {
        (Some(Format::Jsonl), _) => vec![layout(log::json_lines(sample.keys))],
        (Some(Format::Words), _) => vec![words()],
        (Some(Format::Lines), _) => vec![layout(Syntax::Lines(Lines))],
        (Some(Format::Log), _) => vec![log::lay_out(sample)],
        (Some(Format::Tsv), _) => {
            vec![separated(sample, Dialect::tsv(order.delimiter.unwrap_or(b'\t')))]
        }
        (None, Some(b'\t')) => tabs(sample),
        (Some(Format::Csv) | None, Some(separator)) => vec![csv(separator)],
        (Some(Format::Csv), None) => b",;|\t".iter().copied().filter(is_free).map(csv).collect(),
        (None, None) => {
            let mut layouts = Vec::new();
            let is_plain = order.escape.is_none();
            if is_plain && order.header != Some(true) && looks_like_json(sample) {
                layouts.push(layout(log::json_lines(sample.keys)));
            }
            layouts.extend(b",;|".iter().copied().filter(is_free).map(csv));
            layouts.extend(tabs(sample));
            if is_plain {
                layouts.push(words());
            }
            layouts
        }
    }
}

pub fn separated(sample: &Sample, dialect: Dialect) -> Layout {
    lay_out(sample, Syntax::Separated(sample.with_marks(dialect)), sample.order.header)
}

/// The csv and tsv among them whose separator `is_used`.
pub fn tables(sample: &Sample, is_used: impl Fn(u8) -> bool) -> Vec<Layout> {
    let used = b",;|\t".iter().filter(|&&separator| is_used(separator));
    let layouts = used.flat_map(|&separator| match separator {
        b'\t' => tabs(sample),
        _ => vec![separated(sample, Dialect::csv(separator))],
    });
    layouts.collect()
}

/// Where the cell counts agree with quotes ignored, the file is tsv.
fn tabs(sample: &Sample) -> Vec<Layout> {
    let agrees = |layout: &Layout| layout.has_columns && layout.is_uniform();
    let unquoted = separated(sample, Dialect::TSV);
    let has_titles =
        unquoted.header.as_ref().is_some_and(|header| header.span.start > sample.comments_end);
    if agrees(&unquoted) && !has_titles {
        return vec![unquoted];
    }
    let quoted = separated(sample, Dialect::csv(b'\t'));
    // Counts that agree only below a later header say nothing of the rows above it.
    if agrees(&quoted) && (!agrees(&unquoted) || quoted.records_start < unquoted.records_start) {
        vec![quoted]
    } else if quoted.is_mostly_regular() && !unquoted.is_table() {
        vec![unquoted, quoted]
    } else {
        vec![unquoted]
    }
}

/// Broken or pretty-printed JSON counts too, so that it gets an error and not a misreading.
pub fn looks_like_json(sample: &Sample) -> bool {
    let syntax = Syntax::Jsonl(JsonLines::default());
    let mut rows = sample.records(&syntax, sample.comments_end).peekable();
    let Some(first) = rows.peek() else { return false };
    let mut marks = first.text().iter().filter(|byte| !byte.is_ascii_whitespace());
    if let (Some(b'{'), None | Some(b'"')) | (Some(b'['), None | Some(b'{')) =
        (marks.next(), marks.next())
    {
        return true;
    }
    // Parsing each line only to refuse it would be slow.
    let lines = sample.ends.lines(&sample.bytes[sample.comments_end..]);
    let starts = lines.filter_map(|line| line.trim_ascii_start().first());
    if starts.map(|&start| if start == b'{' { 1 } else { -1 }).sum::<i32>() <= 0 {
        return false;
    }
    let widths: Vec<_> = rows.map(|row| row.width()).collect();
    let objects = widths.iter().filter(|&&width| width > 0).count();
    is_most(objects, widths.len())
}
