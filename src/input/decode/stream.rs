//! The stream under a decoder: reading ahead in it, and the error if it is damaged.

use std::fmt::Display;
use std::io::{self, BufRead, Read};

use crate::error::Error;
use crate::input::Reader;
use crate::memory::KIB;

/// Large enough for any BGZF block.
pub const READ_BUFFER: usize = 64 * KIB;

/// A buffered reader that, unlike std's, can be asked for so many bytes at once. The default one is empty.
#[derive(Default)]
pub struct Lookahead<'a> {
    /// `None` after the end.
    reader: Option<Reader<'a>>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl<'a> Lookahead<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader: Some(reader), buffer: vec![0; READ_BUFFER], start: 0, end: 0 }
    }

    /// At least `len` bytes, which is at most [`READ_BUFFER`], or all that are left.
    pub fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        while self.end - self.start < len
            && let Some(reader) = &mut self.reader
        {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
            match reader.read(&mut self.buffer[self.end..])? {
                0 => self.reader = None,
                read => self.end += read,
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    fn consume(&mut self, len: usize) {
        self.start += len;
    }
}

impl Read for Lookahead<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(target)?;
        self.consume(read);
        Ok(read)
    }
}

pub fn damaged(format: &str, detail: impl Display) -> io::Error {
    let error = Error::bad_input(format!("the {format} stream is cut off or corrupt: {detail}"));
    io::Error::other(error.note("fetch or make the file again"))
}

/// Failures of the reader underneath arrive as our own errors; the rest are the decoder's.
pub fn from_decoder(format: &str, error: io::Error) -> io::Error {
    match error.downcast::<Error>() {
        Ok(ours) => io::Error::other(ours),
        Err(theirs) => damaged(format, theirs),
    }
}
