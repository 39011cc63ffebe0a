//! Taking the spaces off a value.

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
