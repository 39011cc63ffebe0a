//! Trimming text, and comparing it as people would.

mod fast_fold;
mod fold;

use std::borrow::Cow;
use std::sync::LazyLock;

pub use fast_fold::{FAST_FOLD_ROOM, fold_fast};
pub use fold::{are_alike, fold, fold_within, folded_chars};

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

/// Bytes that are not UTF-8 are most often Windows-1252.
pub fn decode(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0,
    }
}

/// The characters of [`decode`], without a copy of the text.
pub fn chars(text: &[u8]) -> impl Iterator<Item = char> {
    static WINDOWS_1252: LazyLock<Vec<char>> =
        LazyLock::new(|| decode(&Vec::from_iter(0..=u8::MAX)).chars().collect());
    let (utf8, other) = match str::from_utf8(text) {
        Ok(utf8) => (utf8, &[][..]),
        Err(_) => ("", text),
    };
    utf8.chars().chain(other.iter().map(|&byte| WINDOWS_1252[usize::from(byte)]))
}
