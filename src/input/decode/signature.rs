//! Telling from its first bytes what a stream is.

use std::io;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use flate2::bufread::ZlibDecoder;

/// Enough to see every signature; tar's is furthest in.
pub const SIGNATURE_BYTES: usize = 264;

pub enum Content {
    Text,
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Utf16(&'static Encoding),
    Foreign { what: &'static str, remedy: &'static str },
}

const EXPORT: &str = "export it as CSV, TSV or JSON Lines first";
const RECODE: &str = "save it as UTF-8, or convert it with iconv";
pub const UNPACK: &str = "unpack it into a pipe; tiersort itself reads gzip, zstd, xz and bzip2";

pub fn recognise(head: &[u8]) -> Content {
    let foreign = |what, remedy| Content::Foreign { what, remedy };
    let has = |at: usize, signature: &[u8]| head.get(at..at + signature.len()) == Some(signature);
    match head {
        [0x1f, 0x8b, ..] => Content::Gzip,
        // The second is a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Content::Zstd,
        _ if has(0, b"\xfd7zXZ\0") => Content::Xz,
        // A first block, or the end of an empty stream.
        _ if has(0, b"BZh") && (has(4, b"1AY&SY") || has(4, b"\x17\x72\x45\x38")) => Content::Bzip2,
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => foreign("UTF-32 text", RECODE),
        [0xff, 0xfe, ..] => Content::Utf16(UTF_16LE),
        [0xfe, 0xff, ..] => Content::Utf16(UTF_16BE),
        _ if has(0, b"PK\x03\x04") => foreign("a zip archive or an xlsx workbook", EXPORT),
        _ if has(0, b"\xd0\xcf\x11\xe0") => foreign("an xls workbook", EXPORT),
        _ if has(0, b"PAR1\x15") || has(0, b"PAR1\0") => foreign("a Parquet file", EXPORT),
        _ if has(0, b"PAR1") && head.ends_with(b"\0PAR1") => foreign("a Parquet file", EXPORT),
        _ if has(0, b"ARROW1\0") => foreign("an Arrow file", EXPORT),
        _ if has(0, b"Obj\x01") => foreign("an Avro file", EXPORT),
        _ if has(0, b"SQLite format 3\0") => foreign("an SQLite database", EXPORT),
        _ if has(0, b"%PDF-") => foreign("a PDF document", EXPORT),
        _ if has(0, b"BAM\x01") || has(0, b"BCF\x02") => foreign("a BAM or BCF file", EXPORT),
        // The second is the legacy frame, which the Linux kernel uses.
        _ if has(0, b"\x04\x22\x4d\x18") || has(0, b"\x02\x21\x4c\x18") => {
            foreign("lz4-compressed", UNPACK)
        }
        [0x1f, 0x9d, ..] => foreign("packed by compress", UNPACK),
        [b'L', b'Z', b'I', b'P', 0 | 1, ..] => foreign("lzip-compressed", UNPACK),
        _ if is_lzma(head) => foreign("lzma-compressed", UNPACK),
        _ if is_zlib(head) => foreign("zlib-compressed", UNPACK),
        _ if has(0, b"7z\xbc\xaf") => foreign("a 7z archive", UNPACK),
        _ if has(257, b"ustar\0") || has(257, b"ustar  \0") => foreign("a tar archive", UNPACK),
        _ => Content::Text,
    }
}

/// It has no signature, but its settings: a dictionary of 2 or 3 times a power of two, and a size
/// that is unknown or far below what 64 bits hold. The data then starts with a zero.
fn is_lzma(head: &[u8]) -> bool {
    let [0..225, a, b, c, d, ref size @ .., 0] = head[..head.len().min(14)] else { return false };
    let dictionary = u32::from_le_bytes([a, b, c, d]);
    dictionary >= 4096
        && matches!(dictionary >> dictionary.trailing_zeros(), 1 | 3)
        && (size == [0xff; 8] || matches!(size, [_, _, _, _, _, 0, 0, 0]))
}

/// Its two bytes of header also begin texts such as `x^2`. So it has to inflate to its checksum, or
/// else through all of a long `head` that has bytes which text has not.
fn is_zlib(head: &[u8]) -> bool {
    let [method, flags, ..] = *head else { return false };
    if method & 0x8f != 8 || !u16::from_be_bytes([method, flags]).is_multiple_of(31) {
        return false;
    }
    let Err(error) = io::copy(&mut ZlibDecoder::new(head), &mut io::sink()) else { return true };
    error.kind() == io::ErrorKind::UnexpectedEof
        && head.len() == SIGNATURE_BYTES
        && head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

pub fn is_text(bytes: &[u8]) -> bool {
    matches!(recognise(&bytes[..bytes.len().min(SIGNATURE_BYTES)]), Content::Text)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn zlib_is_told_from_text_that_starts_like_it() {
        for (level, count) in [0, 1, 6, 9].into_iter().flat_map(|n| [(n, 0), (n, 3), (n, 9000)]) {
            let text: String = (0..count).map(|n| format!("{},x\n", n * 7919 % 10_007)).collect();
            let mut packed = Vec::new();
            let level = flate2::Compression::new(level);
            flate2::read::ZlibEncoder::new(text.as_bytes(), level)
                .read_to_end(&mut packed)
                .unwrap();
            assert!(!is_text(&packed), "{level:?}, {count} lines");
            for start in ["x^", "HK", "HK\x01", "8O", "hb", "(S"] {
                assert!(is_text(format!("{start}{text}").as_bytes()), "{start:?}, {count} lines");
            }
        }
    }
}
