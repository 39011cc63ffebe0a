//! One open input: look at its start, then take it chunk by chunk.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytesize::ByteSize;

use super::chunk::{Backing, Chunk};
use super::decode::UTF_16;
use super::file::Mapping;
use super::opener::{Bytes, LINE_END_SAMPLE, Opener};
use super::plain_file::PlainFile;
use super::{BYTE_ORDER_MARK, Encoding, Input, LineEnds};
use crate::error::{Error, Result};
use crate::memory::{Buffer, KIB};

/// What the chunks of one input have in common.
#[derive(Clone)]
pub struct Origin {
    pub name: String,
    /// Its place among the job's inputs, from 0.
    pub number: usize,
    /// The codecs and encodings that are undone, outermost first.
    pub layers: Vec<&'static str>,
    /// The encoding of the bytes that come out of the layers.
    pub encoding: Encoding,
    pub line_ends: LineEnds,
    mapping: Option<Arc<Mapping>>,
}

impl Origin {
    pub fn was_utf_16(&self) -> bool {
        self.layers.contains(&UTF_16)
    }

    /// Fails if the file has shrunk or been rewritten, in which case nothing read from it can be trusted.
    pub fn check_not_truncated(&self) -> Result<()> {
        match &self.mapping {
            Some(mapping) => {
                mapping.check_not_truncated().map_err(|error| error.in_file(&self.name))
            }
            None => Ok(()),
        }
    }
}

pub struct Source<'a> {
    pub origin: Origin,
    /// Whether it began with a byte-order mark.
    pub has_bom: bool,
    /// The number of the next line. It stands still once chunks are being taken.
    pub line: u64,
    bytes: Bytes<'a>,
    /// Where the bytes not yet taken begin.
    start: usize,
    /// How many bytes have gone into chunks.
    taken: u64,
    pub(super) is_in_footer: bool,
    /// That of the rows that are a footer by their place, once the end is in sight.
    pub(super) last_rows_len: Option<usize>,
    /// Whether the last cut was made before the line after it had been seen.
    pub(super) is_end_assumed: bool,
    opener: Opener,
}

impl<'a> Source<'a> {
    /// Opens `input` and moves past its byte-order mark and the lines to skip.
    pub fn open(opener: &Opener, input: Input<'a>) -> Result<Self> {
        Self::open_with(opener, input, LineEnds::without_quotes)
    }

    /// `line_ends` gets the start of the file, and whether that is all of it.
    pub fn open_with(
        opener: &Opener,
        input: Input<'a>,
        line_ends: impl FnOnce(&[u8], bool) -> LineEnds,
    ) -> Result<Self> {
        let name = input.name();
        let mut layers = Vec::new();
        let bytes = opener
            .open_bytes(input, &name, &mut layers)
            .map_err(|error| Error::io("open", &name, error))?;
        let mapping = match &bytes {
            Bytes::Mapped(mapping) => Some(mapping.clone()),
            Bytes::Streamed { .. } => None,
        };
        let encoding = opener.encoding;
        let origin = Origin { name, number: 0, layers, encoding, line_ends: LineEnds::Lf, mapping };
        let mut source = Self {
            origin,
            has_bom: false,
            line: 1,
            bytes,
            start: 0,
            taken: 0,
            is_in_footer: false,
            last_rows_len: None,
            is_end_assumed: false,
            opener: opener.clone(),
        };
        let (head, complete) = source.peek(LINE_END_SAMPLE)?;
        source.has_bom = head.starts_with(BYTE_ORDER_MARK);
        if source.has_bom || source.origin.was_utf_16() {
            source.origin.encoding = Encoding::default();
        }
        let mark = if source.has_bom { BYTE_ORDER_MARK.len() } else { 0 };
        source.origin.line_ends = line_ends(&source.available(LINE_END_SAMPLE)[mark..], complete);
        source.consume(mark);
        for _ in 0..opener.skip {
            match source.peek_line()?.len() {
                0 => break,
                line => source.consume(line),
            }
        }
        Ok(source)
    }

    /// The next `len` bytes or all that are left, and whether they are known to be the last.
    /// The answer never depends on how a pipe delivered them.
    pub fn peek(&mut self, len: usize) -> Result<(&[u8], bool)> {
        // One byte more tells whether the input goes on.
        self.fill(len + 1)?;
        Ok((self.available(len), self.available(len + 1).len() <= len))
    }

    /// The next line with its line end; empty at the end of the input.
    pub fn peek_line(&mut self) -> Result<&[u8]> {
        let Some(len) = self.peek_line_at(0)?.map(<[u8]>::len) else {
            let error = self.too_long().showing(self.available(KIB));
            return Err(error.at(&self.origin.name, self.line));
        };
        Ok(self.available(len))
    }

    /// Like [`Self::peek_line`], for the line that starts `offset` bytes on. `None` if it is longer
    /// than a record may be.
    pub fn peek_line_at(&mut self, offset: usize) -> Result<Option<&[u8]>> {
        let ends = self.origin.line_ends;
        let mut len = 256;
        loop {
            let (bytes, is_complete) = self.peek(offset + len)?;
            let end = offset + ends.first_line(&bytes[offset..]).len();
            if end < bytes.len() || is_complete {
                return Ok(Some(&self.available(end)[offset..]));
            }
            if len > self.record_limit() {
                return Ok(None);
            }
            len = (2 * len).min(self.record_limit() + 2);
        }
    }

    /// Gives back the memory that a long preamble took.
    pub fn shrink(&mut self) {
        if let Bytes::Streamed { buffer, .. } = &mut self.bytes
            && self.start > LINE_END_SAMPLE
        {
            let mut rest = Buffer::new();
            rest.extend(&buffer[self.start..]);
            *buffer = rest;
            self.start = 0;
        }
    }

    /// The memory that its read buffer takes.
    pub fn buffer_size(&self) -> usize {
        match &self.bytes {
            Bytes::Mapped(_) => 0,
            Bytes::Streamed { buffer, .. } => buffer.capacity(),
        }
    }

    /// Moves past `len` bytes that have been peeked at.
    pub fn consume(&mut self, len: usize) {
        self.line += self.origin.line_ends.count(self.available(len));
        self.start += len;
        if let Bytes::Mapped(mapping) = &self.bytes {
            self.opener.meter.add(len);
            mapping.release_to(self.start);
        }
    }

    /// `None` unless the rest is still to be read, from a regular file that needs no decoding.
    pub fn plain_file(&self) -> Result<Option<PlainFile>> {
        let Bytes::Streamed { buffer, regular_file, .. } = &self.bytes else { return Ok(None) };
        let Some(file) = regular_file.upgrade().filter(|_| self.origin.layers.is_empty()) else {
            return Ok(None);
        };
        let name = self.origin.name.clone();
        let failure = |error| Error::io("read", &name, error);
        let read = (&*file).stream_position().map_err(failure)?;
        let rest =
            read - (buffer.len() - self.start) as u64..file.metadata().map_err(failure)?.len();
        Ok(Some(PlainFile { file, name, meter: self.opener.meter.clone(), rest }))
    }

    /// Goes on at `offset` of its [`Self::plain_file`].
    pub fn jump(&mut self, file: &PlainFile, offset: u64) -> Result<()> {
        self.start += self.available(usize::MAX).len();
        self.is_end_assumed = false;
        self.last_rows_len = None;
        let moved = (&*file.file).seek(SeekFrom::Start(offset));
        moved.map(drop).map_err(|error| Error::io("read", &self.origin.name, error))
    }

    pub fn record_limit(&self) -> usize {
        self.opener.budget.plan.record
    }

    pub(super) fn too_long(&self) -> Error {
        let limit = ByteSize(self.record_limit() as u64);
        Error::bad_input(format!("the record is longer than the limit of {limit}"))
            .note("the limit is an eighth of --memory, and 256 MiB at most")
    }

    pub(super) fn available(&self, len: usize) -> &[u8] {
        let rest = match &self.bytes {
            Bytes::Mapped(mapping) => &mapping.bytes()[self.start..],
            Bytes::Streamed { buffer, .. } => &buffer[self.start..],
        };
        &rest[..len.min(rest.len())]
    }

    fn fill(&mut self, len: usize) -> Result<()> {
        let Bytes::Streamed { reader, buffer, .. } = &mut self.bytes else { return Ok(()) };
        while buffer.len() - self.start < len
            && let Some(open) = reader
        {
            if self.start > 0 {
                buffer.drop_front(std::mem::take(&mut self.start));
            }
            let wanted = (len - buffer.len()).max(4 * KIB);
            match open.read(&mut buffer.spare(wanted)[..wanted]) {
                Ok(0) => *reader = None,
                Ok(read) => buffer.advance(read),
                Err(error) => return Err(Error::io("read", &self.origin.name, error)),
            }
        }
        Ok(())
    }

    pub(super) fn take(&mut self, len: usize) -> Chunk {
        let number = self.opener.chunks_taken.fetch_add(1, Relaxed);
        let offset = self.taken;
        self.taken += len as u64;
        let range = self.start..self.start + len;
        self.start = range.end;
        let buffer = match &mut self.bytes {
            Bytes::Streamed { buffer, .. } => buffer,
            Bytes::Mapped(mapping) => {
                self.opener.meter.add(len);
                return Chunk { number, offset, bytes: Backing::Mapped(mapping.clone()), range };
            }
        };
        // Copy whichever is shorter: the chunk, or what follows it.
        let mut other = self.opener.buffers.take().unwrap_or_default();
        let recycler = self.opener.buffers.clone();
        if buffer.len() - range.end > len {
            other.extend(&buffer[range]);
            return Chunk { number, offset, bytes: Backing::Read(other, recycler), range: 0..len };
        }
        other.extend(&buffer[range.end..]);
        self.start = 0;
        Chunk {
            number,
            offset,
            bytes: Backing::Read(std::mem::replace(buffer, other), recycler),
            range,
        }
    }
}
