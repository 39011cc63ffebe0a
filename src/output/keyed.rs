//! The `--keyed` form: `KEY <tab> POSITION <tab> RECORD`, one line each.
//!
//! The key is hexadecimal and the position has a fixed width, so the lines sort as bytes in the
//! records' order, ties included. The preamble has an empty key. The record is escaped so
//! that `printf '%b\n'` gives back its exact bytes.

use crate::error::Result;
use crate::memory::{Buffer, KIB};

const PIECE: usize = 64 * KIB;
const HEX: &[u8; 16] = b"0123456789abcdef";

#[derive(Default)]
pub struct Keyed {
    position: u64,
}

impl Keyed {
    /// `flush` is called now and then within a long line, and may empty `out`.
    pub fn write_line(
        &mut self,
        key: &[u8],
        record: &[u8],
        out: &mut Buffer,
        mut flush: impl FnMut(&mut Buffer) -> Result<()>,
    ) -> Result<()> {
        for piece in key.chunks(PIECE) {
            write_hex(piece, out);
            flush(out)?;
        }
        out.push(b'\t');
        write_hex(&self.position.to_be_bytes()[2..], out);
        out.push(b'\t');
        self.position += 1;
        let text = record.strip_suffix(b"\n");
        for piece in text.unwrap_or(record).chunks(PIECE) {
            write_escaped(piece, out);
            flush(out)?;
        }
        // To printf, `\c` means that no line feed follows.
        out.extend(if text.is_some() { b"\n" } else { b"\\c\n" });
        Ok(())
    }
}

fn write_escaped(mut text: &[u8], out: &mut Buffer) {
    while let Some(at) = text.iter().position(|byte| matches!(byte, b'\\' | b'\n' | b'\r' | 0)) {
        out.extend(&text[..at]);
        out.extend(match text[at] {
            b'\\' => br"\\",
            b'\n' => br"\n",
            b'\r' => br"\r",
            _ => br"\0000",
        });
        text = &text[at + 1..];
    }
    out.extend(text);
}

fn write_hex(bytes: &[u8], out: &mut Buffer) {
    for &byte in bytes {
        out.extend(&[HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_becomes_one_line() {
        let mut keyed = Keyed::default();
        let mut out = Buffer::new();
        keyed.write_line(b"", b"top\r", &mut out, |_| Ok(())).unwrap();
        keyed.write_line(b"\x01\xab", b"a\\\n\0\xff\r\n", &mut out, |_| Ok(())).unwrap();
        let expected = b"\t000000000000\ttop\\r\\c\n01ab\t000000000001\ta\\\\\\n\\0000\xff\\r\n";
        assert_eq!(*out, *expected);
    }
}
