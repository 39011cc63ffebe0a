//! Choosing a reading by what the sample has in it.

pub mod first_file;
pub mod header;
pub mod layout;
pub mod sample;

use crate::format::csv::{self, Dialect};
use crate::key::Decimal;
use crate::table::Format;
use crate::table::detect::header::by_name;
use crate::table::detect::layout::{Layout, by_position};
use crate::table::detect::sample::{Sample, SampleRow};
use crate::table::syntax::Syntax;

/// The share of rows that must agree for a separator to be steady. Titles and notes do not.
const STEADY_PERCENT: usize = 90;

/// The separator that the first line declares, and where that line ends.
pub fn declaration(sample: &Sample) -> Option<(u8, usize)> {
    let line = sample.ends.first_line(sample.bytes);
    csv::declared_separator(sample.ends.text(line)).map(|separator| (separator, line.len()))
}

/// The layout under one reading, looking from `from` on. `header` says, for columns by number,
/// whether the first record is one.
pub fn lay_out(sample: &Sample, reading: Syntax, from: usize, header: Option<bool>) -> Layout {
    match sample.keys.numbered() {
        _ if reading == Syntax::Jsonl => by_position(
            sample,
            reading,
            from,
            (0..sample.keys.encoders.len()).collect(),
            Some(false),
        ),
        Some(columns) => by_position(sample, reading, from, columns, header),
        None => by_name(sample, reading, from),
    }
}

pub fn detect(sample: &Sample) -> Layout {
    let order = &sample.keys.order;
    let (declared, from) =
        declaration(sample).map_or((None, 0), |(separator, end)| (Some(separator), end));
    let layout = |reading| lay_out(sample, reading, from, order.header);
    let tabs = || {
        let (raw, quoted) = (layout(Syntax::TSV), layout(Syntax::csv(b'\t')));
        let agrees = |layout: &Layout| layout.is_resolved && layout.is_steady(100);
        if agrees(&quoted) && !agrees(&raw) { quoted } else { raw }
    };
    let format = order.format.or(order.record_start.as_ref().map(|_| Format::Words));
    let mut layouts = match (format, order.delimiter.or(declared)) {
        (Some(Format::Jsonl), _) => return layout(Syntax::Jsonl),
        (Some(Format::Words), _) => return layout(Syntax::Words),
        (Some(Format::Tsv), _) => {
            return layout(Syntax::Separated(Dialect {
                separator: order.delimiter.unwrap_or(b'\t'),
                quoting: false,
            }));
        }
        (None, Some(b'\t')) => return tabs(),
        (_, Some(separator)) => return layout(Syntax::csv(separator)),
        (Some(_), None) => b",;|\t".map(|separator| layout(Syntax::csv(separator))).into(),
        (None, None) => {
            let json = (order.header != Some(true) && looks_like_json(sample))
                .then(|| layout(Syntax::Jsonl));
            let separated = b",;|".map(|separator| layout(Syntax::csv(separator)));
            json.into_iter()
                .chain(separated)
                .chain([tabs(), layout(Syntax::Words)])
                .collect::<Vec<_>>()
        }
    };
    // Words would shift the columns past an empty cell and cut cells at their spaces, and could
    // score more hits for it.
    if layouts.iter().any(|it| is_plainly_a_table(it, sample.keys.numbered().is_none())) {
        layouts.retain(|layout| layout.reading != Syntax::Words);
    }
    let steady: Vec<_> =
        layouts.iter().filter(|it| is_steady(it)).map(|it| (it.reading, it.width())).collect();
    let ranked = layouts.into_iter().map(|layout| (merit(&layout, sample, &steady), layout));
    let best = ranked.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.expect("there is always a reading").1
}

/// Broken or pretty-printed JSON counts too, so that it gets an error and not a misreading.
fn looks_like_json(sample: &Sample) -> bool {
    let rows: Vec<_> = sample.records(Syntax::Jsonl, sample.comments_end).collect();
    let opens_like_json = |text: &[u8]| {
        let mut signs = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!(
            (signs.next(), signs.next()),
            (Some(b'{'), None | Some(b'"')) | (Some(b'['), None | Some(b'{'))
        )
    };
    2 * rows.iter().filter(|row| row.width() > 0).count() > rows.len()
        || rows.first().is_some_and(|row| opens_like_json(row.text()))
}

fn is_steady(layout: &Layout) -> bool {
    matches!(layout.reading, Syntax::Separated(_)) && layout.is_steady(STEADY_PERCENT)
}

/// A steady separator, with the named columns in its header, or tabs with a hit between them.
fn is_plainly_a_table(layout: &Layout, by_name: bool) -> bool {
    let has_tabs = matches!(layout.reading, Syntax::Separated(Dialect { separator: b'\t', .. }));
    is_steady(layout) && ((by_name && layout.is_resolved) || (has_tabs && layout.evidence.hits > 0))
}

/// Whether the commas of a file with no header are more likely inside its numbers or times.
fn has_decimal_commas(layout: &Layout, sample: &Sample) -> bool {
    // As Python and log4j write it: `09:00:07,923 INFO`.
    let is_in_a_time = |row: SampleRow| {
        let (before, after) = row.text().split_at(memchr::memchr(b',', row.text())?);
        let (seconds, fraction) = (before.last_chunk::<3>()?, after.first_chunk::<5>()?);
        let are_digits = seconds[1..].iter().chain(&fraction[1..4]).all(u8::is_ascii_digit);
        Some(seconds[0] == b':' && are_digits && matches!(fraction[4], b' ' | b'\t' | b']'))
    };
    let rows = || sample.records(layout.reading, layout.top_end);
    let timed = || rows().filter_map(is_in_a_time).filter(|&it| it).count();
    layout.header.is_none()
        && (sample.keys.order.values.decimal == Some(Decimal::Comma)
            || 100 * timed() > STEADY_PERCENT * rows().count())
}

/// Higher is better: hits, then having the columns, then the order in which ties are settled.
fn merit(
    layout: &Layout,
    sample: &Sample,
    steady: &[(Syntax, Option<usize>)],
) -> impl PartialOrd + use<> {
    let separator =
        if let Syntax::Separated(dialect) = layout.reading { dialect.separator } else { 0 };
    let precedence = match layout.reading {
        Syntax::Jsonl => 4,
        _ if separator == b',' && has_decimal_commas(layout, sample) => 0,
        _ if is_steady(layout) => 3,
        // With a header, the separator has shown itself there.
        Syntax::Separated(_) if layout.header.is_some() && layout.width() > Some(1) => 2,
        Syntax::Words => 1,
        _ if layout.header.is_some() => 1,
        _ => 0,
    };
    // In `id,first name` or `Findings by name` over a steady table, `name` is a word by accident.
    let is_accident = layout.header.as_ref().is_some_and(|header| {
        let line_is_divided = |&(reading, width): &(Syntax, Option<usize>)| {
            Some(sample.row(reading, header.start, &mut Vec::new()).width()) == width
        };
        let is_ragged = !layout.is_steady(STEADY_PERCENT);
        layout.reading == Syntax::Words && steady.iter().any(|it| is_ragged || line_is_divided(it))
    });
    // Tabs and semicolons turn up in text less often than commas do.
    let rarity = (separator == b'\t', layout.width().filter(|_| precedence > 1), separator == b';');
    (layout.evidence.hits, layout.is_resolved && !is_accident, precedence, rarity)
}
