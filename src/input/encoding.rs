//! What an input's bytes mean as characters. Nothing is guessed.
//!
//! Records stay in their encoding, and only what is looked at is decoded. A *stray* byte is one
//! that is part of no character: decoding leaves it as it is.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

use super::LineEnds;
use crate::error::{Error, Result, quoted};

/// The remedy wherever the meaning of a stray byte is needed.
pub const NAME_THE_ENCODING: &str =
    "name the file's encoding with --encoding, such as windows-1252, gbk or shift_jis";

/// The default is UTF-8.
#[derive(Clone, Copy, Default)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

impl Encoding {
    /// The one that `--encoding` calls `name`.
    pub fn named(name: &str) -> Result<Self> {
        let wrong = |why| Error::usage(format!("--encoding {} {why}", quoted(name)));
        let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
        else {
            let remedy = "give a name such as windows-1252, latin2, gbk, shift_jis or utf-16le";
            return Err(wrong("is not known").note(remedy));
        };
        let this = Self((encoding != UTF_8).then_some(encoding));
        if !encoding.is_ascii_compatible() && this.utf_16().is_none() {
            return Err(wrong("writes other characters with the bytes of ASCII").note(CONVERT));
        }
        Ok(this)
    }

    #[inline(always)]
    pub fn is_utf_8(self) -> bool {
        self.0.is_none()
    }

    /// UTF-16 is converted as a whole, since even its line ends are not those of ASCII.
    pub fn utf_16(self) -> Option<&'static encoding_rs::Encoding> {
        self.0.filter(|encoding| [UTF_16LE, UTF_16BE].contains(encoding))
    }

    pub fn name(self) -> &'static str {
        self.0.unwrap_or(UTF_8).name()
    }

    /// `text` in UTF-8, but for its stray bytes.
    #[inline]
    pub fn decode(self, text: &[u8]) -> Cow<'_, [u8]> {
        if self.is_utf_8() || text.is_ascii() {
            return text.into();
        }
        let mut decoded = Vec::new();
        self.decode_into(text, &mut decoded);
        decoded.into()
    }

    /// Like [`Self::decode`], in place of what `decoded` holds.
    pub fn decode_into(self, mut text: &[u8], decoded: &mut Vec<u8>) {
        decoded.clear();
        let new_decoder = || self.0.unwrap_or(UTF_8).new_decoder_without_bom_handling();
        let mut decoder = new_decoder();
        let mut block = [0; 256];
        loop {
            let (result, mut read, written) =
                decoder.decode_to_utf8_without_replacement(text, &mut block, true);
            decoded.extend(&block[..written]);
            match result {
                DecoderResult::InputEmpty => return,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(stray, read_past) => {
                    read -= usize::from(read_past);
                    decoded.extend(&text[read - usize::from(stray)..read]);
                    decoder = new_decoder();
                }
            }
            text = &text[read..];
        }
    }

    /// `None` if it lacks a character of `text`.
    pub fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        let (encoded, _, lacks_some) = self.0.unwrap_or(UTF_8).encode(text);
        (!lacks_some).then_some(encoded)
    }

    /// If every character is one byte: that of each byte, or NUL for a stray one.
    pub fn single_byte_table(self) -> Option<Box<[char; 256]>> {
        let encoding = self.0.filter(|encoding| encoding.is_single_byte())?;
        let bytes = Vec::from_iter(0..=u8::MAX);
        let text = encoding.decode_without_bom_handling(&bytes).0.replace('\u{fffd}', "\0");
        text.chars().collect::<Vec<_>>().try_into().ok()
    }

    /// Whether the ASCII `byte` can also be a later byte of a longer character.
    pub fn hides(self, byte: u8) -> bool {
        let Some(encoding) = self.0.filter(|encoding| !encoding.is_single_byte()) else {
            return false;
        };
        // The characters of four bytes in gb18030 look like two of these pairs.
        (0x81..=0xfe).any(|first| {
            let pairs = [first, byte, first, byte];
            let text = encoding.decode_without_bom_handling_and_without_replacement(&pairs);
            text.is_some_and(|text| !text.contains(char::from(byte)))
        })
    }

    /// Fails if one of `marks`, which part or escape cells, can be half a character.
    pub fn check_marks(self, marks: impl IntoIterator<Item = u8>) -> Result<()> {
        let Some(mark) = marks.into_iter().find(|&mark| self.hides(mark)) else { return Ok(()) };
        let (name, mark) = (self.name(), char::from(mark));
        let cause =
            format!("in {name}, {mark} can be half a character, so cells cannot be told apart");
        Err(Error::usage(cause).note(CONVERT))
    }
}

const CONVERT: &str = "convert the file to UTF-8 first, as iconv does";

/// Whether decoded `text` has a stray byte. Half a surrogate pair, as JSON can escape it, is none.
pub fn has_stray_bytes(mut text: &[u8]) -> bool {
    while let Err(error) = str::from_utf8(text) {
        let [0xed, 0xa0..=0xbf, 0x80..=0xbf, rest @ ..] = &text[error.valid_up_to()..] else {
            return true;
        };
        text = rest;
    }
    false
}

/// The first of `lines` that starts or ends as a line of UTF-16 does when it is read as bytes. Each
/// is judged alone, so that it does not matter where a chunk ends.
pub fn line_of_utf_16(lines: &[u8], ends: LineEnds) -> Option<Range<usize>> {
    memchr::memchr(0, lines)?;
    let mut end = 0;
    let line = ends.lines(lines).find(|line| {
        end += line.len();
        matches!(
            line,
            [0] | [0, 1..=255, 0, ..]
                | [1..=255, 0, 1..=255, 0, 1..=255, 0, 1..=255, 0, ..]
                | [.., 0, 1..=255, 0, b'\n']
                | [.., b'\r', 0, b'\n']
        )
    })?;
    Some(end - line.len()..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_changes_all_but_stray_bytes() {
        let mut rng = fastrand::Rng::with_seed(5);
        for name in ["gb18030", "shift_jis", "euc-jp", "euc-kr", "big5", "windows-1253"] {
            let encoding = Encoding::named(name).unwrap();
            for _ in 0..300 {
                let byte = |_| if rng.u8(..4) == 0 { b'0' } else { rng.u8(..) };
                let text: Vec<u8> = (0..400).map(byte).collect();
                let lossy = encoding.0.unwrap().decode_without_bom_handling(&text).0;
                let decoded = encoding.decode(&text);
                let mut bytes = decoded.iter();
                let mut wanted = lossy.split('\u{fffd}').flat_map(str::bytes);
                assert!(wanted.all(|wanted| bytes.any(|&byte| byte == wanted)), "{name}");
            }
        }
        let gbk = Encoding::named("gbk").unwrap();
        assert_eq!(*gbk.decode(b"\xff\xb1\xb1\x81,\x81"), *b"\xff\xe5\x8c\x97\x81,\x81");
    }

    #[test]
    fn second_bytes_that_look_like_ascii_are_known() {
        let hidden = |name| -> String {
            let encoding = Encoding::named(name).unwrap();
            ",;\t\"|\\a1".chars().filter(|&mark| encoding.hides(mark as u8)).collect()
        };
        let names = ["utf-8", "windows-1251", "euc-jp", "euc-kr", "shift_jis", "big5", "gbk"];
        assert_eq!(names.map(hidden), ["", "", "", "a", r"|\a", r"|\a", r"|\a1"]);
    }
}
