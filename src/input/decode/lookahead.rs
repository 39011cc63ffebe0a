//! A buffered reader that, unlike std's, can be asked for so many bytes at once.

use std::io::{self, BufRead, Read};

use crate::input::Reader;
use crate::memory::KIB;

/// It holds the largest BGZF block.
pub const READ_BUFFER: usize = 64 * KIB;

/// The default one is empty.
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
