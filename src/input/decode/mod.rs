//! Unwrapping a stream down to text, whatever its first bytes say that it is.
//!
//! `signature` tells what the outermost layer is, and [`Decoders`] wraps the reader in its decoder, until
//! text is left. Each decoder reserves its memory from the budget.

mod bgzf;
mod gzip;
mod signature;
mod stream;
mod utf16;
mod xz;
mod zstd;

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use bzip2::bufread::MultiBzDecoder;

use self::bgzf::Workers;
use self::gzip::GzipReader;
pub use self::signature::is_text;
use self::signature::{Content, SIGNATURE_BYTES, UNPACK, recognise};
use self::stream::{Lookahead, from_decoder};
use self::utf16::Utf16Reader;
use self::xz::XzReader;
use self::zstd::ZstdReader;
use super::{Encoding, Reader};
use crate::error::Error;
use crate::memory::{Budget, MIB, Reservation};

const MAX_LAYERS: usize = 4;
pub const UTF_16: &str = "UTF-16";

/// Makes the decoders of one job. Clones share their threads.
#[derive(Clone)]
pub struct Decoders {
    budget: Budget,
    workers: Arc<Workers>,
}

impl Decoders {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), workers: Arc::new(Workers::new(budget)) }
    }

    /// Wraps `reader` in the decoders that its content calls for, and adds them to `layers`.
    pub fn to_text<'a>(
        &self,
        mut reader: Reader<'a>,
        given: Encoding,
        layers: &mut Vec<&'static str>,
    ) -> io::Result<Reader<'a>> {
        while layers.len() < MAX_LAYERS {
            let layer;
            (reader, layer) = self.undo_layer(reader, given)?;
            layers.extend(layer);
            if matches!(layer, None | Some(UTF_16)) {
                return Ok(reader);
            }
        }
        let error = Error::bad_input("this is compressed several times over").note(UNPACK);
        Err(io::Error::other(error))
    }

    /// Wraps `reader` in one decoder and names it, unless it holds text.
    pub fn undo_layer<'a>(
        &self,
        mut reader: Reader<'a>,
        given: Encoding,
    ) -> io::Result<(Reader<'a>, Option<&'static str>)> {
        let budget = &self.budget;
        let head = read_head(&mut reader)?;
        let content = match (recognise(&head), given.utf_16()) {
            (Content::Text, Some(encoding)) if !head.starts_with(super::BYTE_ORDER_MARK) => {
                Content::Utf16(encoding)
            }
            (content, _) => content,
        };
        // A terminal would wait for a second end of input.
        let rest = if head.len() < SIGNATURE_BYTES { Box::new(io::empty()) } else { reader };
        let whole = Box::new(Cursor::new(head).chain(rest));
        let (layer, decoder): (_, Reader) = match content {
            Content::Text => return Ok((whole, None)),
            Content::Utf16(encoding) => (UTF_16, Box::new(Utf16Reader::new(whole, encoding))),
            Content::Gzip => {
                let workers = Some(self.workers.clone());
                let decoder = GzipReader::new(Lookahead::new(whole), budget, workers)?;
                ("gzip", Box::new(Filling(decoder)))
            }
            Content::Zstd => ("zstd", Box::new(ZstdReader::new(Lookahead::new(whole), budget)?)),
            Content::Xz => ("xz", Box::new(XzReader::new(Lookahead::new(whole), budget)?)),
            Content::Bzip2 => {
                let decoder = Bzip2Reader::new(Lookahead::new(whole), budget)?;
                ("bzip2", Box::new(Filling(decoder)))
            }
            Content::Foreign { what, remedy } => {
                let cause = format!("this is {what}, which tiersort does not read");
                return Err(io::Error::other(Error::bad_input(cause).note(remedy)));
            }
        };
        Ok((decoder, Some(layer)))
    }
}

fn read_head(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(SIGNATURE_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// What the stream's decoder reserves, if that is fixed and it decodes on one thread. xz and zstd
/// may ask for more at any point, and BGZF has its own threads.
pub fn serial_decoder_memory(stream: impl Read) -> Option<usize> {
    let head = read_head(stream).ok()?;
    match recognise(&head) {
        Content::Gzip if bgzf::block_len(&head).is_none() => Some(gzip::MEMORY),
        Content::Bzip2 => Some(BZIP2_MEMORY),
        _ => None,
    }
}

/// Fills its target unless the stream ends. So the read that meets damage is the same one, however
/// much was decoded ahead.
pub struct Filling<R>(pub R);

impl<R: Read> Read for Filling<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < target.len() {
            match self.0.read(&mut target[filled..])? {
                0 => break,
                read => filled += read,
            }
        }
        Ok(filled)
    }
}

/// Four bytes for each of the 900,000 in the largest block, the tables and the read buffer.
const BZIP2_MEMORY: usize = 4 * MIB;

struct Bzip2Reader<'a> {
    decoder: MultiBzDecoder<Lookahead<'a>>,
    _memory: Reservation,
}

impl<'a> Bzip2Reader<'a> {
    fn new(compressed: Lookahead<'a>, budget: &Budget) -> io::Result<Self> {
        let mut memory = budget.reserve("the bzip2 decoder");
        memory.grow_to(BZIP2_MEMORY).map_err(io::Error::other)?;
        Ok(Self { decoder: MultiBzDecoder::new(compressed), _memory: memory })
    }
}

impl Read for Bzip2Reader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(target).map_err(|error| from_decoder("bzip2", error))
    }
}
