//! Folding by Unicode's own steps. It needs little memory, however long the text is.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::trim::trim_by;
use super::windows_1252::chars;

pub fn folded_chars(text: &[u8]) -> impl Iterator<Item = char> {
    fold_chars(chars(trim_no_break(text)))
}

pub fn fold_chars(chars: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let plain_space = |c| if c == '\u{a0}' { ' ' } else { c };
    // Normalising holds a whole run of accents, so `stream_safe` ends a run after thirty.
    chars.stream_safe().nfd().default_case_fold().nfc().map(plain_space)
}

/// Values come trimmed of plain spaces, but a no-break space may have hidden some.
pub fn trim_no_break(text: &[u8]) -> &[u8] {
    if text.is_ascii() {
        return text;
    }
    if let Ok(utf8) = str::from_utf8(text) {
        return utf8.trim_matches([' ', '\u{a0}']).as_bytes();
    }
    let trimmed = trim_by(text, |byte| matches!(byte, b' ' | 0xa0));
    // Trimming must not turn the text into UTF-8, which reads differently.
    if trimmed.is_ascii() || str::from_utf8(trimmed).is_err() { trimmed } else { text }
}
