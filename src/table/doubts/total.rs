//! Telling a table's last row for a total.

use crate::format::{Cells, text::fold};

/// What spreadsheets, `wc` and `du` call it, in some widely used languages.
const WORDS: [&str; 16] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "insgesamt",
    "totaal",
    "totale",
    "total général",
    "total general",
    "итого",
    "合計",
    "合计",
];

/// Only the first cells are looked at.
const MOST_CELLS: usize = 64;

/// The word that makes a row a total, or `(N rows)` as psql ends a table.
pub fn total_word(bytes: &[u8], line: &[u8], cells: &(impl Cells + ?Sized)) -> Option<Vec<u8>> {
    if let Some(count) = line.strip_prefix(b"(")
        && (count.ends_with(b" rows)") || count.ends_with(b" row)"))
    {
        return Some(b"(".to_vec());
    }
    let mut scratch = Vec::new();
    let width = cells.width().min(MOST_CELLS);
    let values: Vec<_> = (0..width)
        .map(|column| {
            cells
                .value(bytes, column, &mut scratch)
                .text
                .bytes()
                .iter()
                .take(64)
                .copied()
                .collect::<Vec<_>>()
        })
        .collect();
    // The label is the one cell, or the first, that has letters and is not an amount.
    let is_label = |value: &&Vec<u8>| {
        value.first().is_some_and(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    };
    let label = values.iter().find(is_label)?;
    let folded = fold(label);
    let folded = folded.strip_suffix(b":").unwrap_or(&folded);
    let has_gaps = values.iter().any(Vec::is_empty);
    let is_total = WORDS.iter().any(|word| folded == word.as_bytes())
        || (has_gaps && folded.starts_with(b"total "));
    is_total.then(|| label.clone())
}
