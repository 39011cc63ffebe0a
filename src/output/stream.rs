//! The preamble and then the records, in one sink.

use super::{Destination, Sink};
use crate::error::Result;
use crate::record::Preamble;

pub struct Stream<'a> {
    sink: Sink<'a>,
    missing_end: &'static [u8],
}

impl<'a> Stream<'a> {
    pub fn new(sink: Sink<'a>) -> Self {
        Self { sink, missing_end: b"" }
    }
}

impl Destination for Stream<'_> {
    fn begin(&mut self, preamble: Preamble) -> Result<()> {
        self.missing_end = preamble.missing_end;
        self.sink.write(&[&preamble.bytes])
    }

    fn write(&mut self, _rank: usize, parts: &[&[u8]]) -> Result<()> {
        if !self.missing_end.is_empty() && parts.iter().any(|part| !part.is_empty()) {
            self.sink.write(&[std::mem::take(&mut self.missing_end)])?;
        }
        self.sink.write(parts)
    }

    fn finish(self: Box<Self>) -> Result<u64> {
        self.sink.finish()
    }
}
