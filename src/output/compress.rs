//! Parallel compression in fixed blocks, so that the bytes do not depend on the thread count.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, mpsc};

use crate::error::{Error, Result, quoted};
use crate::memory::{Budget, MIB, Reservation};
use crate::parallel;

/// Each block is a gzip member or a zstd frame of its own.
const BLOCK: usize = MIB;
/// Two blocks in flight with their results, and a codec's tables.
const THREAD_MEMORY: usize = 5 * MIB;

/// A format for compressed output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// gzip, as several members.
    Gzip,
    /// Zstandard, as several frames with checksums.
    Zstd,
}

impl FromStr for Compression {
    type Err = Error;

    /// Reads `gzip` or `zstd`.
    fn from_str(name: &str) -> Result<Self> {
        match name {
            "gzip" => Ok(Self::Gzip),
            "zstd" => Ok(Self::Zstd),
            _ => Err(Error::usage(format!("{} is not a compression format", quoted(name)))
                .note("tiersort writes gzip and zstd")),
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }
}

impl Compression {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Gzip => "gz",
            Self::Zstd => "zst",
        }
    }

    pub(crate) fn implied_by(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Gzip, Self::Zstd]
            .into_iter()
            .find(|it| extension.eq_ignore_ascii_case(it.extension()))
    }

    fn compress(self, block: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                encoder.write_all(block)?;
                encoder.finish()
            }
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                compressor.include_checksum(true)?;
                compressor.compress(block)
            }
        }
    }
}

/// Threads for compressing. They are apart from the job's, which wait on the output.
pub struct Compressors {
    pub format: Compression,
    pool: rayon::ThreadPool,
    _memory: Reservation,
}

impl Compressors {
    pub fn new(format: Compression, budget: &Budget) -> Result<Arc<Self>> {
        let threads = (budget.plan.budget / 6 / THREAD_MEMORY).clamp(1, budget.plan.threads);
        let mut memory = budget.reserve("compression");
        memory.grow_to(threads * THREAD_MEMORY)?;
        Ok(Arc::new(Self { format, pool: parallel::pool(threads)?, _memory: memory }))
    }
}

pub struct CompressedStream {
    compressors: Arc<Compressors>,
    block: Vec<u8>,
    in_flight: VecDeque<mpsc::Receiver<io::Result<Vec<u8>>>>,
    started: bool,
}

impl CompressedStream {
    pub fn new(compressors: Arc<Compressors>) -> Self {
        Self { compressors, block: Vec::new(), in_flight: VecDeque::new(), started: false }
    }

    pub fn write(&mut self, mut bytes: &[u8], out: &mut impl Write) -> io::Result<()> {
        while !bytes.is_empty() {
            let (head, rest) = bytes.split_at(bytes.len().min(BLOCK - self.block.len()));
            self.block.extend_from_slice(head);
            bytes = rest;
            if self.block.len() == BLOCK {
                self.submit();
                self.drain_to(2 * self.compressors.pool.current_num_threads() - 1, out)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        // Even no bytes need a valid stream.
        if !self.block.is_empty() || !self.started {
            self.submit();
        }
        self.drain_to(0, out)
    }

    fn submit(&mut self) {
        let block = std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK));
        let (format, (sender, receiver)) = (self.compressors.format, mpsc::channel());
        // The send fails only when the job has failed already.
        self.compressors.pool.spawn(move || _ = sender.send(format.compress(&block)));
        self.in_flight.push_back(receiver);
        self.started = true;
    }

    fn drain_to(&mut self, left: usize, out: &mut impl Write) -> io::Result<()> {
        let due = self.in_flight.len().saturating_sub(left);
        self.in_flight
            .drain(..due)
            .try_for_each(|it| out.write_all(&it.recv().map_err(io::Error::other)??))
    }
}
