//! A file's layout in words.

use crate::error::{printable, quoted};
use crate::format::{Column, Value};
use crate::input::LineEnds;
use crate::key::{Encoder, Key};
use crate::table::detect::Layout;
use crate::table::sample::{Row, Sample};
use crate::table::source::KeySource;

const SHOWN_RECORDS: usize = 3;
const SHOWN_COLUMNS: usize = 100;
/// Of a long preamble, so many lines at the start and at the end.
const SHOWN_LINES: usize = 3;

type Lines = Vec<(&'static str, String)>;

pub fn describe(sample: &Sample, layout: &Layout) -> Lines {
    let mut lines = vec![("stored as", storage(sample))];
    let known = sample.known.map_or(String::new(), |known| format!(" ({})", known.name));
    lines.push(("format", format!("{}{known}", &*layout.syntax)));
    lines.extend(preamble(sample, layout).into_iter().map(|line| ("on top", line)));
    if let Some(pattern) = &sample.footer_start {
        lines.push((
            "footer",
            format!("from the first record that matches {}", quoted(pattern.as_str())),
        ));
    }
    lines.extend(columns(sample, layout).into_iter().map(|line| ("columns", line)));
    lines
}

fn storage(sample: &Sample) -> String {
    let mut parts = sample.origin.layers.clone();
    if !sample.origin.was_utf_16() {
        parts.push(match str::from_utf8(sample.bytes) {
            _ if !sample.origin.encoding.is_utf_8() => sample.origin.encoding.name(),
            Ok(_) if sample.has_bom => "UTF-8 with a byte-order mark",
            Ok(_) => "UTF-8",
            Err(_) => "not UTF-8 (--encoding can say what it is)",
        });
    }
    parts.push(match sample.ends {
        LineEnds::Nul => "records that end in NUL",
        LineEnds::Cr => "CR line ends",
        LineEnds::Lf if sample.ends.first_line(sample.bytes).ends_with(b"\r\n") => "CRLF line ends",
        LineEnds::Lf => "LF line ends",
    });
    parts.join(", ")
}

fn preamble(sample: &Sample, layout: &Layout) -> Vec<String> {
    let count = sample.lines_before(layout.records_start) as usize;
    let header_line =
        layout.header.as_ref().map(|header| sample.lines_before(header.span.start) + 1);
    let noun = if count == 1 { "line" } else { "lines" };
    let mut lines = vec![match (count, header_line) {
        (0, _) => "nothing".into(),
        (_, Some(line)) => format!("{count} {noun}; the header is line {line}"),
        (_, None) => format!("{count} {noun}, and no header"),
    }];
    for (index, line) in sample.ends.lines(&sample.bytes[..layout.records_start]).enumerate() {
        if index < SHOWN_LINES || index + SHOWN_LINES >= count {
            lines.push(format!("| {}", printable(sample.ends.text(line), 100)).trim_end().into());
        } else if index == SHOWN_LINES {
            lines.push("...".into());
        }
    }
    lines
}

/// Each column's number or name, with its first values.
fn columns(sample: &Sample, layout: &Layout) -> Vec<String> {
    let has_fields = layout.syntax.names_its_cells();
    let fields = if has_fields { fields(sample, layout) } else { Vec::new() };
    let width = if has_fields { fields.len() } else { layout.width().unwrap_or(0) };
    let shown = width.min(SHOWN_COLUMNS);
    let digits = shown.to_string().len();
    let label = |column: usize| match &layout.header {
        _ if has_fields => printable(fields[column].name.as_bytes(), 40),
        Some(header) => {
            format!("{:<digits$} {}", column + 1, printable(header.names.get(column), 40))
        }
        None => (column + 1).to_string(),
    };
    let label_width = (0..shown).map(|column| label(column).chars().count()).max().unwrap_or(0);
    let with_fields =
        |row: Row| Row::read_fields(sample, &layout.syntax, &fields, row.span.start, &mut None);
    let rows: Vec<_> = layout.records(sample).take(SHOWN_RECORDS).map(with_fields).collect();
    let line = |column| {
        format!("{:label_width$}  {}", label(column), values(&rows, KeySource::Cell(column)))
    };
    let more = (width > shown).then(|| format!("and {} more", width - shown));
    (0..shown).map(line).chain(more).collect()
}

/// Those that the first record names.
fn fields(sample: &Sample, layout: &Layout) -> Vec<Column> {
    let Some(first) = layout.records(sample).next() else { return Vec::new() };
    let mut names = layout.syntax.cell_names(first.line());
    if layout.syntax.is_log() {
        names.retain(|name| name != "time" && name != "level");
        names.splice(0..0, ["time".into(), "level".into()]);
    }
    names.into_iter().take(SHOWN_COLUMNS).map(|name| Column { name, index: None }).collect()
}

/// Each key's values in the first records, after the type that it has taken from them.
pub fn key_values(sample: &Sample, layout: &Layout, encoders: &[Encoder]) -> Lines {
    let rows: Vec<_> = layout.records(sample).take(SHOWN_RECORDS).collect();
    let keys = sample.order.keys.iter().zip(encoders).zip(&layout.sources);
    let line = |((key, encoder), &source): ((&Key, &Encoder), _)| {
        let found = encoder.found_type().map_or(String::new(), |found| format!("{found}: "));
        let key = printable(key.to_string().as_bytes(), 60);
        ("keys", format!("{key}  {found}{}", values(&rows, source)))
    };
    keys.map(line).collect()
}

fn values(rows: &[Row], source: KeySource) -> String {
    let shown = |value: Value| format!("\"{}\"", printable(value.text.bytes(), 36));
    let values = rows.iter().map(|row| row.with_value(source, shown).unwrap_or("(missing)".into()));
    values.collect::<Vec<_>>().join(", ")
}
