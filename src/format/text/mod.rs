//! Trimming text, and comparing it as people would.
//!
//! [`trim`] takes the spaces off a value. [`fold`] evens out letter case, Unicode composition and
//! no-break spaces, so that texts which [`are_alike`] become equal bytes. It rests on `fold_table`,
//! which folds a character at a time; that table is filled by Unicode's own steps, which are also
//! its plain twin. All text here has been decoded.

mod fold;
mod fold_table;

pub use fold::{are_alike, fold, fold_within};
pub use fold_table::{FOLD_BUFFER_LEN, fold_each, fold_fast};

/// What is trimmed from around a value.
#[inline(always)]
pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

pub fn trim_by(mut text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    while let [first, rest @ ..] = text
        && unwanted(*first)
    {
        text = rest;
    }
    trim_end_by(text, unwanted)
}

pub fn trim_end_by(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !unwanted(byte)).map_or(0, |last| last + 1)]
}

pub fn trim(text: &[u8]) -> &[u8] {
    trim_by(text, is_space)
}
