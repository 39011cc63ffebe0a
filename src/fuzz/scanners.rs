//! The record scanners. The first byte chooses the keys and the dialect.

use super::order_by;
use crate::format::csv::{self, Dialect};
use crate::input::LineEnds;
use crate::twins::compare;

pub fn scanners(data: &[u8]) {
    const KEYS: [&[&str]; 8] = [
        &["k=hi,lo,*"],
        &["k=hi,lo,", "n:num:desc"],
        &["n:num", "k:desc=hi,*"],
        &["k:natural:nocase"],
        &["2=hi,lo", "1:num"],
        &["1"],
        &["a.k:class", "n:date"],
        &["2=hi,*"],
    ];
    let Some((&choice, data)) = data.split_first() else { return };
    let choice = usize::from(choice);
    let dialect =
        Dialect { separator: b",\t ;"[choice / 8 % 4], quoting: choice < 224, ..Dialect::TSV };
    csv::twins::compare(
        &data[..data.len().min(300)],
        dialect,
        [LineEnds::Lf, LineEnds::Cr][choice / 32 % 2],
    );

    let order = order_by(KEYS[choice % 8]);
    let order = match choice % 16 {
        4 | 5 => order.header(choice > 127),
        7 => order.record_start("^[0-9]"),
        8 => order.relabel(["a", "b,\"", "c"]),
        _ => order,
    };
    compare(data, |input, out, options| crate::sort(&order, [input], out, options));
}
