//! Telling a table's last row for a total or a note.

use crate::format::Cells;
use crate::format::text::fold;

/// What spreadsheets, `wc` and `du` call a total, in some widely used languages.
const WORDS: &str = "total|totals|grand total|subtotal|sum|summe|gesamt|gesamtergebnis|insgesamt|\
    totaal|totale|total général|total general|итого|合計|合计";

/// Only so many cells, and so much of each, are looked at.
pub const MOST_CELLS: usize = 64;
const LONGEST_VALUE: usize = 64;

/// The text by which a row is a total, a note, or the `(N rows)` that psql ends a table with.
/// `has_columns` says whether a separator gives the table more than one.
pub fn footer_text(
    bytes: &[u8],
    cells: &(impl Cells + ?Sized),
    has_columns: bool,
) -> Option<Vec<u8>> {
    let mut scratch = Vec::new();
    let mut values = Vec::new();
    for column in 0..cells.width().min(MOST_CELLS) {
        let value = cells.value(bytes, column, &mut scratch).text.bytes();
        values.push(value[..value.len().min(LONGEST_VALUE)].to_vec());
    }
    let first = values.first()?;
    if first.starts_with(b"(")
        && [&b"rows)"[..], b"row)"].iter().any(|end| values[values.len() - 1].ends_with(end))
    {
        return Some(b"(".into());
    }
    if has_columns && is_note(&values) {
        return first.split(|&byte| byte == b' ').next().map(<[u8]>::to_vec);
    }
    // The label is the first cell that is not empty or an amount.
    let is_label = |value: &&Vec<u8>| {
        value.first().is_some_and(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    };
    let label = values.iter().find(is_label)?;
    let folded = fold(label);
    let folded = folded.strip_suffix(b":").unwrap_or(&folded);
    let has_gaps = values.iter().any(Vec::is_empty);
    let is_total = WORDS.split('|').any(|word| folded == word.as_bytes())
        || (has_gaps && folded.starts_with(b"total "));
    is_total.then(|| label.clone())
}

/// Some words in the first cell, and nothing else. A name with no other values has fewer.
fn is_note(values: &[Vec<u8>]) -> bool {
    let spaces = values[0].iter().filter(|&&byte| byte == b' ').count();
    let is_prose = spaces >= 3 || (spaces > 0 && (values.len() == 1 || values[0].contains(&b':')));
    is_prose && values.len() != 2 && values[1..].iter().all(Vec::is_empty)
}
