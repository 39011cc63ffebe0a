//! Telling from its first bytes what a stream is, and unwrapping it down to text.

use std::io::{self, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use super::Reader;
use super::utf16::Utf16Reader;
use super::zstd::ZstdReader;
use crate::error::{Error, Result};
use crate::memory::{Budget, KIB, Reservation};

/// Enough to see every signature; tar's is furthest in.
const SIGNATURE_BYTES: usize = 264;
const MOST_LAYERS: usize = 4;
pub const READ_BUFFER: usize = 64 * KIB;

enum Content {
    Text,
    Gzip,
    Zstd,
    Utf16(&'static encoding_rs::Encoding),
    /// What it is, and what to do.
    Foreign(&'static str, &'static str),
}

const EXPORT: &str = "export it as CSV, TSV or JSON Lines first";
const UNPACK: &str = "unpack it into a pipe; tiersort itself reads gzip and zstd";
const RECODE: &str = "save it as UTF-8, or convert it with iconv";

fn recognise(head: &[u8]) -> Content {
    use Content::Foreign;
    let has =
        |at: usize, signature: &[u8]| head.get(at..).is_some_and(|it| it.starts_with(signature));
    match head {
        [0x1f, 0x8b, ..] => Content::Gzip,
        // The second is a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Content::Zstd,
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Foreign("UTF-32 text", RECODE),
        [0xff, 0xfe, ..] => Content::Utf16(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] => Content::Utf16(encoding_rs::UTF_16BE),
        _ if has(0, b"PK\x03\x04") => Foreign("a zip archive or an xlsx workbook", EXPORT),
        _ if has(0, b"\xd0\xcf\x11\xe0") => Foreign("an xls workbook", EXPORT),
        _ if has(0, b"PAR1\x15") || has(0, b"PAR1\0") => Foreign("a Parquet file", EXPORT),
        _ if has(0, b"PAR1") && head.ends_with(b"\0PAR1") => Foreign("a Parquet file", EXPORT),
        _ if has(0, b"ARROW1\0") => Foreign("an Arrow file", EXPORT),
        _ if has(0, b"Obj\x01") => Foreign("an Avro file", EXPORT),
        _ if has(0, b"SQLite format 3\0") => Foreign("an SQLite database", EXPORT),
        _ if has(0, b"%PDF-") => Foreign("a PDF document", EXPORT),
        _ if has(0, b"BAM\x01") || has(0, b"BCF\x02") => Foreign("a BAM or BCF file", EXPORT),
        _ if has(0, b"\xfd7zXZ\0") => Foreign("xz-compressed", UNPACK),
        _ if has(0, b"BZh") && (has(4, b"1AY&SY") || has(4, b"\x17\x72\x45\x38")) => {
            Foreign("bzip2-compressed", UNPACK)
        }
        _ if has(0, b"\x04\x22\x4d\x18") => Foreign("lz4-compressed", UNPACK),
        _ if has(0, b"7z\xbc\xaf") => Foreign("a 7z archive", UNPACK),
        _ if has(257, b"ustar\0") || has(257, b"ustar  \0") => Foreign("a tar archive", UNPACK),
        [1..=255, 0, 1..=255, 0, 1..=255, 0, 1..=255, 0, ..]
        | [0, 1..=255, 0, 1..=255, 0, 1..=255, 0, 1..=255, ..] => {
            Foreign("UTF-16 without a byte-order mark", RECODE)
        }
        _ => Content::Text,
    }
}

pub fn is_text(bytes: &[u8]) -> bool {
    matches!(recognise(&bytes[..bytes.len().min(SIGNATURE_BYTES)]), Content::Text)
}

/// Wraps `reader` in the decoders that its content calls for.
pub fn to_text<'a>(mut reader: Reader<'a>, budget: &Budget) -> io::Result<Reader<'a>> {
    for _ in 0..MOST_LAYERS {
        let mut head = Vec::new();
        reader.by_ref().take(SIGNATURE_BYTES as u64).read_to_end(&mut head)?;
        let content = recognise(&head);
        // A terminal would wait for a second end of input.
        let ended = head.len() < SIGNATURE_BYTES;
        let whole = Cursor::new(head).chain(reader.take(if ended { 0 } else { u64::MAX }));
        reader = match content {
            Content::Text => return Ok(Box::new(whole)),
            Content::Gzip => Box::new(GzipReader::new(whole, budget).map_err(io::Error::other)?),
            Content::Zstd => Box::new(ZstdReader::new(whole, budget)?),
            Content::Utf16(encoding) => return Ok(Box::new(Utf16Reader::new(whole, encoding))),
            Content::Foreign(what, remedy) => {
                let error =
                    Error::bad_input(format!("this is {what}, which tiersort does not read"));
                return Err(io::Error::other(error.note(remedy)));
            }
        };
    }
    Err(io::Error::other(Error::bad_input("this is compressed several times over").note(UNPACK)))
}

/// A stream that its decoder cannot follow.
pub fn damaged(format: &str, detail: &str) -> io::Error {
    let error = Error::bad_input(format!("the {format} stream is cut off or corrupt: {detail}"));
    io::Error::other(error.note("fetch or make the file again"))
}

struct GzipReader<R> {
    decoder: MultiGzDecoder<BufReader<R>>,
    _memory: Reservation,
}

impl<R: Read> GzipReader<R> {
    fn new(reader: R, budget: &Budget) -> Result<Self> {
        let mut memory = budget.reserve("the gzip decoder");
        memory.grow_to(2 * READ_BUFFER)?;
        let decoder = MultiGzDecoder::new(BufReader::with_capacity(READ_BUFFER, reader));
        Ok(Self { decoder, _memory: memory })
    }
}

impl<R: Read> Read for GzipReader<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        // Failures of the reader underneath arrive as our own errors; the rest are the decoder's.
        self.decoder.read(target).map_err(|error| match error.downcast::<Error>() {
            Ok(ours) => io::Error::other(ours),
            Err(theirs) => damaged("gzip", &theirs.to_string()),
        })
    }
}
