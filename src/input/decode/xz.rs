//! xz, every stream of it, with its dictionary charged to the budget.
//!
//! Blocks that state their sizes, as those of `xz -T` do, are decoded on several threads if there is
//! memory to spare.

use std::io::{self, BufRead, Read};

use liblzma::stream::{Action, Error as XzError, MtStreamBuilder, Status, Stream};

use super::stream::{Lookahead, READ_BUFFER, damaged};
use crate::memory::{Budget, KIB, MIB, Reservation, Spare};

const LIMIT_STEP: usize = 256 * KIB;
/// One reader cannot take the text of more.
const MAX_THREADS: usize = 16;
/// Under the defaults of `xz`: a dictionary, a block, its text, and a text that waits to be read.
const THREAD_MEMORY: usize = 72 * MIB;
/// Where the first block's flags are, and those that say that it states both its sizes.
const BLOCK_FLAGS: usize = 13;
const HAS_SIZES: u8 = 0xc0;

pub struct XzReader<'a> {
    compressed: Lookahead<'a>,
    /// `None` after the last stream.
    stream: Option<Stream>,
    /// It waits until the text before it has been read, however far the threads had got.
    error: Option<io::Error>,
    threads: usize,
    /// What the decoder may allocate for its threads, and at most.
    thread_limit: usize,
    limit: usize,
    memory: Reservation,
    _spare: Option<Spare>,
}

impl<'a> XzReader<'a> {
    pub fn new(mut compressed: Lookahead<'a>, budget: &Budget) -> io::Result<Self> {
        let threads = budget.plan.threads.min(MAX_THREADS);
        let flags = compressed.peek(BLOCK_FLAGS + 1)?.get(BLOCK_FLAGS);
        let has_sizes = flags.is_some_and(|flags| flags & HAS_SIZES == HAS_SIZES);
        let wanted = (threads * THREAD_MEMORY).min(budget.plan.budget / 32);
        let spare = if has_sizes && threads > 1 { budget.borrow_spare(wanted) } else { None };
        // Under a limit of 1, the decoder stops to ask before it makes its first dictionary.
        let limit = if spare.is_some() { wanted } else { 1 };
        let mut reader = Self {
            compressed,
            stream: None,
            error: None,
            threads,
            thread_limit: limit,
            limit,
            memory: budget.reserve("this file's xz dictionary"),
            _spare: spare,
        };
        reader.start_stream()?;
        Ok(reader)
    }

    /// Moves past any padding, which comes in fours, to the next stream.
    fn start_stream(&mut self) -> io::Result<()> {
        self.stream = None;
        while self.compressed.peek(4)?.starts_with(&[0; 4]) {
            self.compressed.consume(4);
        }
        if !self.compressed.fill_buf()?.is_empty() {
            let mut builder = MtStreamBuilder::new();
            builder.threads(self.threads as u32).memlimit_threading(self.thread_limit as u64);
            self.stream = Some(builder.memlimit_stop(self.limit as u64).decoder()?);
        }
        Ok(())
    }

    /// The decoder does not say how much it needs, but it refuses a limit that is too low.
    fn raise_limit(&mut self) -> io::Result<()> {
        while let Some(stream) = &mut self.stream {
            self.limit += LIMIT_STEP;
            self.memory.grow_to(self.limit + READ_BUFFER).map_err(io::Error::other)?;
            if stream.set_memlimit(self.limit as u64).is_ok() {
                break;
            }
        }
        Ok(())
    }

    fn act_on(&mut self, outcome: Result<Status, XzError>) -> io::Result<()> {
        match outcome {
            Ok(Status::Ok | Status::GetCheck) => Ok(()),
            Ok(Status::StreamEnd) => self.start_stream(),
            // The crate's name for a decoder that can get no further.
            Ok(Status::MemNeeded) => Err(damaged("xz", "it ends inside a stream")),
            Err(XzError::MemLimit) => self.raise_limit(),
            Err(XzError::Mem) => Err(io::ErrorKind::OutOfMemory.into()),
            Err(XzError::Format) => Err(damaged("xz", XzError::Data)),
            Err(error) => Err(damaged("xz", error)),
        }
    }
}

impl Read for XzReader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 && !target.is_empty() {
            self.error.take().map_or(Ok(()), Err)?;
            let Some(stream) = &mut self.stream else { break };
            let input = self.compressed.fill_buf()?;
            let action = if input.is_empty() { Action::Finish } else { Action::Run };
            let (in_before, out_before) = (stream.total_in(), stream.total_out());
            let outcome = stream.process(input, target, action);
            self.compressed.consume((stream.total_in() - in_before) as usize);
            written = (stream.total_out() - out_before) as usize;
            self.error = self.act_on(outcome).err();
        }
        Ok(written)
    }
}
