//! Unwrapping a stream down to text, whatever its first bytes say that it is.

mod bgzf;
mod bzip2;
mod damage;
mod gzip;
mod lookahead;
mod signature;
mod utf16;
mod xz;
mod zstd;

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use self::bgzf::Workers;
use self::bzip2::Bzip2Reader;
use self::gzip::GzipReader;
use self::lookahead::Lookahead;
pub use self::signature::is_text;
use self::signature::{Content, SIGNATURE_BYTES, UNPACK, recognise};
use self::utf16::Utf16Reader;
use self::xz::XzReader;
use self::zstd::ZstdReader;
use super::Reader;
use crate::error::Error;
use crate::memory::Budget;

const MOST_LAYERS: usize = 4;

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

    /// Wraps `reader` in the decoders that its content calls for, and lists them in `layers`.
    pub fn to_text<'a>(
        &self,
        mut reader: Reader<'a>,
        layers: &mut Vec<&'static str>,
    ) -> io::Result<Reader<'a>> {
        let budget = &self.budget;
        for _ in 0..MOST_LAYERS {
            let mut head = Vec::new();
            reader.by_ref().take(SIGNATURE_BYTES as u64).read_to_end(&mut head)?;
            let content = recognise(&head);
            // A terminal would wait for a second end of input.
            let rest = if head.len() < SIGNATURE_BYTES { Box::new(io::empty()) } else { reader };
            let whole = Box::new(Cursor::new(head).chain(rest));
            layers.extend(match content {
                Content::Utf16(_) => Some("UTF-16"),
                Content::Gzip => Some("gzip"),
                Content::Zstd => Some("zstd"),
                Content::Xz => Some("xz"),
                Content::Bzip2 => Some("bzip2"),
                Content::Text | Content::Foreign { .. } => None,
            });
            reader = match content {
                Content::Text => return Ok(whole),
                Content::Utf16(encoding) => return Ok(Box::new(Utf16Reader::new(whole, encoding))),
                Content::Gzip => {
                    let workers = Some(self.workers.clone());
                    Box::new(GzipReader::new(Lookahead::new(whole), budget, workers)?)
                }
                Content::Zstd => Box::new(ZstdReader::new(Lookahead::new(whole), budget)?),
                Content::Xz => Box::new(XzReader::new(Lookahead::new(whole), budget)?),
                Content::Bzip2 => Box::new(Bzip2Reader::new(Lookahead::new(whole), budget)?),
                Content::Foreign { what, remedy } => {
                    let cause = format!("this is {what}, which tiersort does not read");
                    return Err(io::Error::other(Error::bad_input(cause).note(remedy)));
                }
            };
        }
        let error = Error::bad_input("this is compressed several times over").note(UNPACK);
        Err(io::Error::other(error))
    }
}
