//! Trimming text, and comparing it as people would.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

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

/// `text` with letter case, Unicode composition and no-break spaces evened out.
pub fn fold(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.is_ascii() {
        let plain_space = |c| if c == '\u{a0}' { ' ' } else { c };
        let text = decode(text);
        let folded =
            text.trim_matches([' ', '\u{a0}']).nfd().default_case_fold().nfc().map(plain_space);
        folded.collect::<String>().into_bytes().into()
    } else if text.iter().any(u8::is_ascii_uppercase) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// Whether the two are equal once folded.
#[inline]
pub fn are_alike(a: &[u8], b: &[u8]) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

#[cfg(test)]
mod tests {
    use super::are_alike;

    #[test]
    fn case_composition_and_windows_1252_are_evened_out() {
        assert!(are_alike("Élevé".as_bytes(), "e\u{301}LEVE\u{301}".as_bytes()));
        assert!(are_alike("élevé".as_bytes(), b"\xc9lev\xe9"));
        assert!(are_alike("Straße".as_bytes(), b"STRASSE"));
        assert!(are_alike("very\u{a0}high\u{a0}".as_bytes(), b"Very High"));
        assert!(!are_alike("élevé".as_bytes(), b"eleve"));
    }
}
