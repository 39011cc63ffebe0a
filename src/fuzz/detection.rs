//! Finding the format and the header of any bytes. The first byte chooses the keys and a flag.

use super::{order_by, permutation};
use crate::format::csv;
use crate::twins::{outcome, plain};
use crate::{Format, Input};

const KEYS: [&[&str]; 16] = [
    &[],
    &["k=hi,lo,*"],
    &["n:num"],
    &["k", "n:num:desc"],
    &["1"],
    &["2:num"],
    &["1:natural", "3"],
    &["2=hi,lo"],
    &["time:date"],
    &["level=error,warn,*", "time:date"],
    &["1:date"],
    &["n:size", "k:alpha"],
    &["n:duration"],
    &["k:ip", "n:version"],
    &["a.k:nocase"],
    &["CHROM:natural", "POS:num"],
];

pub fn detection(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let order = order_by(KEYS[usize::from(choice % 16)]);
    let order = match choice / 16 {
        8 => order.header(true),
        9 => order.header(false),
        10 => order.header_lines(2),
        11 => order.comment("//").footer_start("^Total"),
        12 => order.record_start("^[0-9]"),
        13 => order.format(Format::Csv),
        14 => order.extract("#(?<n>[0-9]+)"),
        _ => order,
    };
    // A table drops its blank rows.
    let declared = data.windows(5).find_map(csv::declared_separator);
    let is_blank = |byte: &u8| b" \t,;|".contains(byte) || Some(*byte) == declared;
    permutation::check(&order, data, |line| line.iter().all(is_blank));

    let inspected =
        outcome(|out| crate::inspect(&order, [Input::reader("in", data)], out, &plain()));
    if let Ok((text, ..)) = inspected {
        let is_safe = |c: char| c == '\n' || !c.is_control();
        assert!(str::from_utf8(&text).unwrap().chars().all(is_safe), "{}", text.escape_ascii());
    }
}
