//! The words of a list and what parts them, as people type and export them.

use crate::format::text::{is_space, trim_by};
use crate::input::Encoding;

/// What may stand between a name and the rest, and around both.
#[inline(always)]
pub const fn is_separator(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b',' | b';')
}

/// Whether a name that starts or ends with `byte` surely needs no trimming or unquoting there. To
/// be quick, it says no to a few harmless bytes too.
#[inline(always)]
pub const fn is_plain_edge(byte: u8) -> bool {
    byte > b',' && byte != b';'
}

/// `text` without the spaces and empty cells around it.
pub fn content(mut text: &[u8]) -> &[u8] {
    loop {
        text = trim_by(text, is_separator);
        match text {
            [rest @ .., before, b'"', b'"'] if is_separator(*before) => text = rest,
            b"\"\"" => return b"",
            _ => return text,
        }
    }
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|&byte| is_separator(byte)).filter(|word| !word.is_empty())
}

/// A word at the end of eight bytes, matched in any letter case by one comparison.
#[derive(Clone, Copy)]
pub struct PackedWord {
    pub bytes: u64,
    /// The bits to compare. It leaves out the bytes before the word, and the case of each letter.
    pub mask: u64,
}

impl PackedWord {
    pub const fn new(word: &[u8]) -> Self {
        let mut this = Self { bytes: 0, mask: 0 };
        let mut at = 0;
        while at < word.len() {
            this = this.then(word[at]);
            at += 1;
        }
        this
    }

    /// The word with `byte` after it.
    pub const fn then(self, byte: u8) -> Self {
        let mask = if byte.is_ascii_alphabetic() { !0x20 } else { 0xff };
        Self {
            bytes: self.bytes >> 8 | ((byte & mask) as u64) << 56,
            mask: self.mask >> 8 | (mask as u64) << 56,
        }
    }

    /// Zero if `bytes`, read little-endian, end with the word.
    #[inline(always)]
    pub fn mismatch(self, bytes: u64) -> u64 {
        bytes & self.mask ^ self.bytes
    }
}

/// `text` with plain spaces, byte for byte, in place of no-break and other unusual ones. `None` if
/// it has none of those.
pub fn with_plain_spaces(text: &[u8], encoding: Encoding) -> Option<Vec<u8>> {
    if text.is_ascii() {
        return None;
    }
    let mut spaced = text.to_vec();
    let mut start = 0;
    for chunk in encoding.decode(text).utf8_chunks() {
        for character in chunk.valid().chars() {
            let len = encoding.encode(character.encode_utf8(&mut [0; 4]))?.len();
            if character.is_whitespace() && !character.is_ascii() {
                spaced.get_mut(start..start + len)?.fill(b' ');
            }
            start += len;
        }
        start += chunk.invalid().len();
    }
    (spaced != text).then_some(spaced)
}
