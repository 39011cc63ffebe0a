//! The flags that leave nothing about a file to detection.

use crate::error::printable;
use crate::format::Syntax;
use crate::key::Encoder;
use crate::table::detect::Layout;
use crate::table::sample::Sample;

/// `encoders` have their decimal marks decided.
pub fn pin(sample: &Sample, layout: &Layout, encoders: &[Encoder]) -> Vec<String> {
    let order = sample.order;
    let mut flags = vec![layout.syntax.flags()];
    let character = |byte: u8| String::from(char::from(byte));
    let given = [
        ("--quote", order.quote.map(character)),
        ("--escape", order.escape.map(character)),
        ("--record-start", order.record_start.clone()),
        ("--footer-start", order.footer_start.clone()),
        ("--zone", order.values.zone.clone()),
        ("--year", order.values.year.clone()),
        ("--locale", order.values.locale.clone()),
    ];
    let lists = [
        ("--comment", &order.comments),
        ("--extract", &order.extracts),
        ("--missing", &order.values.missing),
    ];
    let repeated = lists
        .into_iter()
        .flat_map(|(flag, values)| values.iter().map(move |value| (flag, Some(value.clone()))));
    for (flag, value) in given.into_iter().chain(repeated) {
        flags.extend(value.map(|value| format!("{flag} {}", for_a_shell(&value))));
    }
    if !sample.origin.encoding.is_utf_8() {
        flags.push(format!("--encoding {}", sample.origin.encoding.name()));
    }
    if order.zero_terminated {
        flags.push("-z".into());
    }

    // A W3C or Zeek log marks its own header, on whichever line it is.
    let is_marked = sample.header_mark().is_some();
    if order.header_lines.is_some() || (layout.header.is_some() && !is_marked) {
        flags.push(format!("--header-lines {}", sample.lines_before(layout.records_start)));
    } else if layout.syntax.format().has_columns() && !is_marked && !sample.keys.has_names() {
        flags.push("--no-header".into());
    }

    let mut marks: Vec<_> =
        encoders.iter().filter_map(|encoder| encoder.clone().decimal_mut().copied()).collect();
    marks.dedup();
    if let [mark] = marks[..] {
        flags.push(format!("--decimal {mark}"));
    }

    let of_log = if let Syntax::Log(log) = &layout.syntax { log.time_settings() } else { None };
    let times = encoders.iter().filter_map(Encoder::times).chain(of_log);
    let mut patterns: Vec<_> = times.filter_map(|times| Some(times.settled()?.1)).collect();
    patterns.dedup();
    let settled = match patterns[..] {
        [pattern] if encoders.iter().any(Encoder::is_date) => pattern,
        _ => None,
    };
    let pattern = order.values.date_format.as_deref().or(settled);
    flags.extend(pattern.map(|pattern| format!("--date-format {}", for_a_shell(pattern))));
    flags
}

fn for_a_shell(text: &str) -> String {
    if printable(text.as_bytes(), usize::MAX / 8) == text {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    format!("$'{}'", text.as_bytes().escape_ascii())
}
