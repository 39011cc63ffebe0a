//! A file's layout in words.

use crate::cpu::Cpu;
use crate::error::{printable, quoted};
use crate::format::{Column, Next, Value, Wanted};
use crate::input::LineEnds;
use crate::key::{Encoder, Key};
use crate::table::detect::Layout;
use crate::table::sample::Sample;
use crate::table::source::KeySource;

const SHOWN_RECORDS: usize = 3;
const SHOWN_COLUMNS: usize = 100;
/// Of a long preamble, so many lines at the start and at the end.
const SHOWN_LINES: usize = 3;

const MISSING: &str = "(missing)";

type Lines = Vec<(&'static str, String)>;

pub fn describe(sample: &Sample, layout: &Layout) -> Lines {
    let mut lines = vec![("stored as", storage(sample))];
    let known = sample.settings.known.map_or(String::new(), |known| format!(" ({})", known.name));
    lines.push(("format", format!("{}{known}", &*layout.syntax)));
    lines.extend(preamble(sample, layout).into_iter().map(|line| ("on top", line)));
    if let Some(pattern) = &sample.settings.footer_start {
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

fn columns(sample: &Sample, layout: &Layout) -> Vec<String> {
    if layout.syntax.names_its_cells() {
        return named_columns(sample, layout);
    }
    let width = layout.width().unwrap_or(0);
    let name = |column| {
        layout
            .header
            .as_ref()
            .map_or(String::new(), |header| printable(header.names.get(column), 40))
    };
    let shown = 0..width.min(SHOWN_COLUMNS);
    let name_width = shown.clone().map(|column| name(column).chars().count()).max().unwrap_or(0);
    let digits = shown.end.to_string().len();
    let line = |column: usize| {
        let values = first_values(sample, layout, KeySource::Cell(column));
        let label = format!("{:<digits$} {:name_width$}", column + 1, name(column));
        format!("{}  {values}", if name_width == 0 { &label[..digits] } else { &label })
    };
    let mut lines: Vec<_> = shown.map(line).collect();
    if width > SHOWN_COLUMNS {
        lines.push(format!("and {} more", width - SHOWN_COLUMNS));
    }
    lines
}

/// Those that the first record names.
fn named_columns(sample: &Sample, layout: &Layout) -> Vec<String> {
    let starts: Vec<_> =
        layout.records(sample).take(SHOWN_RECORDS).map(|row| row.span.start).collect();
    let Some(&first) = starts.first() else { return Vec::new() };
    let mut names = layout.syntax.cell_names(sample.line_at(first));
    if layout.syntax.is_log() {
        names.retain(|name| name != "time" && name != "level");
        names.splice(0..0, ["time".into(), "level".into()]);
    }
    let columns: Vec<_> =
        names.into_iter().take(SHOWN_COLUMNS).map(|name| Column { name, index: None }).collect();
    let mut reader = layout.syntax.boxed_reader(Wanted {
        ends: sample.ends,
        columns: &columns,
        cells: 0,
        cpu: Cpu::default(),
    });
    let mut values = vec![Vec::new(); columns.len()];
    for start in starts {
        let is_record = matches!(reader.read(sample.bytes, start), Ok(Next::Record { .. }));
        for (column, values) in values.iter_mut().enumerate() {
            let value = reader.cell(column).filter(|_| is_record);
            values.push(value.map_or(MISSING.into(), |_| {
                shown(reader.value(sample.bytes, column, &mut Vec::new()))
            }));
        }
    }
    let names: Vec<_> =
        columns.iter().map(|column| printable(column.name.as_bytes(), 40)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    names
        .iter()
        .zip(values)
        .map(|(name, values)| format!("{name:width$}  {}", values.join(", ")))
        .collect()
}

fn shown(value: Value) -> String {
    format!("\"{}\"", printable(value.text.bytes(), 36))
}

/// Each key's values in the first records, after the type that it has taken from them.
pub fn key_values(sample: &Sample, layout: &Layout, encoders: &[Encoder]) -> Lines {
    let keys = sample.keys.order.keys.iter().zip(encoders).zip(&layout.sources);
    let line = |((key, encoder), &source): ((&Key, &Encoder), _)| {
        let found = encoder.found_type().map_or(String::new(), |found| format!("{found}: "));
        let key = printable(key.to_string().as_bytes(), 60);
        ("keys", format!("{key}  {found}{}", first_values(sample, layout, source)))
    };
    keys.map(line).collect()
}

fn first_values(sample: &Sample, layout: &Layout, source: KeySource) -> String {
    let rows = layout.records(sample).take(SHOWN_RECORDS);
    let values = rows.map(|row| row.with_value(source, shown).unwrap_or(MISSING.into()));
    values.collect::<Vec<_>>().join(", ")
}
