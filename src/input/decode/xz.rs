//! xz, every stream of it, with its dictionary charged to the budget.

use std::io::{self, BufRead, Read};

use liblzma::stream::{Action, CONCATENATED, Error as XzError, Status, Stream};

use super::stream::{Lookahead, READ_BUFFER, damaged};
use crate::memory::{Budget, KIB, Reservation};

const LIMIT_STEP: usize = 256 * KIB;

pub struct XzReader<'a> {
    compressed: Lookahead<'a>,
    stream: Stream,
    ended: bool,
    /// What the decoder may allocate.
    limit: usize,
    memory: Reservation,
}

impl<'a> XzReader<'a> {
    pub fn new(compressed: Lookahead<'a>, budget: &Budget) -> io::Result<Self> {
        // Under so low a limit, the decoder stops to ask before it makes its first dictionary.
        let stream = Stream::new_stream_decoder(1, CONCATENATED)?;
        let memory = budget.reserve("this file's xz dictionary");
        Ok(Self { compressed, stream, ended: false, limit: 0, memory })
    }

    /// The decoder does not say how much it needs, but it refuses a limit that is too low.
    fn raise_limit(&mut self) -> io::Result<()> {
        loop {
            self.limit += LIMIT_STEP;
            self.memory.grow_to(self.limit + READ_BUFFER).map_err(io::Error::other)?;
            if self.stream.set_memlimit(self.limit as u64).is_ok() {
                return Ok(());
            }
        }
    }
}

impl Read for XzReader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 && !target.is_empty() && !self.ended {
            let input = self.compressed.fill_buf()?;
            let action = if input.is_empty() { Action::Finish } else { Action::Run };
            let in_before = self.stream.total_in();
            let out_before = self.stream.total_out();
            let outcome = self.stream.process(input, target, action);
            self.compressed.consume((self.stream.total_in() - in_before) as usize);
            written = (self.stream.total_out() - out_before) as usize;
            match outcome {
                Ok(Status::Ok | Status::GetCheck) => {}
                Ok(Status::StreamEnd) => self.ended = true,
                // The crate's name for a decoder that can get no further.
                Ok(Status::MemNeeded) => return Err(damaged("xz", "it ends inside a stream")),
                Err(XzError::MemLimit) => self.raise_limit()?,
                Err(XzError::Mem) => return Err(io::ErrorKind::OutOfMemory.into()),
                Err(error) => return Err(damaged("xz", error)),
            }
        }
        Ok(written)
    }
}
