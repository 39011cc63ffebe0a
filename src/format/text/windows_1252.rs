//! Bytes that are not UTF-8 are most often Windows-1252, so that is how they are read.

use std::borrow::Cow;
use std::sync::LazyLock;

/// The character of each byte.
pub static WINDOWS_1252: LazyLock<Vec<char>> =
    LazyLock::new(|| decode(&Vec::from_iter(0..=u8::MAX)).chars().collect());

pub fn decode(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0,
    }
}

/// The characters of [`decode`], without a copy of the text.
pub fn chars(text: &[u8]) -> impl Iterator<Item = char> {
    let (utf8, other) = match str::from_utf8(text) {
        Ok(utf8) => (utf8, &[][..]),
        Err(_) => ("", text),
    };
    utf8.chars().chain(other.iter().map(|&byte| WINDOWS_1252[usize::from(byte)]))
}
