//! Text with bytes that are not UTF-8, made fit for a regex.
//!
//! To a regex, such a byte is no character: not even `.` matches it. So it is read as Windows-1252
//! here, as it is everywhere else. The UTF-8 around it stays as it is.

use std::sync::LazyLock;

use crate::format::text::WINDOWS_1252;

/// For each byte: its UTF-8, which has three bytes at most, and then how many it has.
static AS_UTF8: LazyLock<[[u8; 4]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let mut utf8 = [0; 4];
        utf8[3] = WINDOWS_1252[byte].encode_utf8(&mut utf8).len() as u8;
        utf8
    })
});

/// `None` if `text` is UTF-8 already.
#[inline]
pub fn to_utf8(text: &[u8]) -> Option<Vec<u8>> {
    if text.is_ascii() || str::from_utf8(text).is_ok() { None } else { Some(convert(text)) }
}

fn convert(mut text: &[u8]) -> Vec<u8> {
    let table = &*AS_UTF8;
    let mut utf8 = Vec::with_capacity(3 * text.len() + 1);
    while !text.is_empty() {
        let (bytes, valid) = first_stretch(text);
        // In parts, so that the room which a huge text does not need stays untouched.
        for part in bytes.chunks(1024) {
            let mut len = utf8.len();
            utf8.resize(len + 3 * part.len() + 1, 0);
            let room = &mut utf8[..];
            for &byte in part {
                let character = table[usize::from(byte)];
                room[len..len + 4].copy_from_slice(&character);
                len += usize::from(character[3]);
            }
            utf8.truncate(len);
        }
        utf8.extend_from_slice(valid);
        text = &text[bytes.len() + valid.len()..];
    }
    utf8
}

/// The leading bytes that are a character each, and the UTF-8 that follows them.
fn first_stretch(text: &[u8]) -> (&[u8], &[u8]) {
    // One test and not two, since in Cyrillic the first would be mispredicted.
    let may_start = |first: u8, second: u8| (first >= 0xc2) & (second & 0xc0 == 0x80);
    for (number, block) in text.chunks(32).enumerate() {
        let start = 32 * number;
        let pairs = block.iter().zip(&text[start + 1..]);
        if !pairs.clone().fold(false, |any, (&first, &second)| any | may_start(first, second)) {
            continue;
        }
        for (at, (&first, &second)) in (start..).zip(pairs) {
            if may_start(first, second)
                && let Some(chunk) = text[at..].utf8_chunks().next()
                && !chunk.valid().is_empty()
            {
                return (&text[..at], chunk.valid().as_bytes());
            }
        }
    }
    (text, &[])
}

/// Tells where the bytes of [`to_utf8`] came from, in ascending order.
pub struct Origins<'a> {
    text: &'a [u8],
    /// What is left of the present stretch.
    stretch: (&'a [u8], &'a [u8]),
    /// How far it has come in the text, and in its UTF-8.
    original: usize,
    converted: usize,
}

impl<'a> Origins<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, stretch: (&[], &[]), original: 0, converted: 0 }
    }

    /// An offset inside a stray byte's UTF-8 counts as after that byte.
    pub fn of(&mut self, offset: usize) -> usize {
        let table = &*AS_UTF8;
        let len_of = |&byte: &u8| usize::from(table[usize::from(byte)][3]);
        while self.converted < offset {
            let wanted = offset - self.converted;
            let (taken, converted) = match &mut self.stretch {
                ([], []) => {
                    self.stretch = first_stretch(&self.text[self.original..]);
                    continue;
                }
                ([], valid) => {
                    let len = wanted.min(valid.len());
                    *valid = &valid[len..];
                    (len, len)
                }
                (bytes, _) => {
                    // So many cannot go past the offset, unless they are one.
                    let taken;
                    (taken, *bytes) = bytes.split_at((wanted / 3).clamp(1, bytes.len()));
                    (taken.len(), taken.iter().map(len_of).sum())
                }
            };
            self.original += taken;
            self.converted += converted;
        }
        self.original
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The UTF-8, and where each of its bytes and its end came from.
    fn plainly(text: &[u8]) -> (Vec<u8>, Vec<usize>) {
        let (mut utf8, mut origins, mut at) = (Vec::new(), Vec::new(), 0);
        for chunk in text.utf8_chunks() {
            utf8.extend(chunk.valid().bytes());
            origins.extend(at..at + chunk.valid().len());
            at += chunk.valid().len();
            for byte in chunk.invalid().chunks(1) {
                utf8.extend(encoding_rs::WINDOWS_1252.decode_without_bom_handling(byte).0.bytes());
                origins.push(at);
                at += 1;
                origins.resize(utf8.len(), at);
            }
        }
        origins.push(at);
        (utf8, origins)
    }

    #[test]
    fn it_agrees_with_decoding_each_stray_byte() {
        let mut rng = fastrand::Rng::with_seed(30);
        for _ in 0..3000 {
            let mut text = Vec::new();
            for _ in 0..rng.usize(..60) {
                match rng.u8(..12) {
                    0 => text.extend(rng.choice(["é", "€", "😀"]).unwrap().bytes()),
                    1..6 => text.push(rng.u8(0x80..)),
                    _ => text.push(b'a'),
                }
            }
            let (utf8, expected) = plainly(&text);
            assert_eq!(to_utf8(&text).unwrap_or(text.clone()), utf8);
            let mut origins = Origins::new(&text);
            let step = rng.usize(1..50);
            for (offset, &origin) in expected.iter().enumerate().step_by(step) {
                assert_eq!(origins.of(offset), origin, "{}", text.escape_ascii());
            }
        }
    }
}
