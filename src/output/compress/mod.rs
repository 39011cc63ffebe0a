//! Parallel compression in batches of a fixed size, so that the bytes do not depend on the threads.

mod bgzf;
mod format;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, mpsc};

pub use format::Compression;

use crate::error::Result;
use crate::memory::{Budget, MIB, Reservation};
use crate::parallel;

/// For each thread: a batch, its result, and one of either that is waiting.
const BATCHES_MEMORY: usize = 3 * MIB;

/// Threads for compressing. They are apart from the job's, which wait on the output.
pub struct Compressors {
    pub format: Compression,
    level: i32,
    pool: rayon::ThreadPool,
    _memory: Reservation,
}

impl Compressors {
    pub fn new(format: Compression, level: Option<i32>, budget: &Budget) -> Result<Arc<Self>> {
        let level = level.unwrap_or(format.default_level());
        format.check_level(level)?;
        let thread_memory = BATCHES_MEMORY + format.table_memory(level);
        let threads = (budget.plan.budget / 6 / thread_memory).clamp(1, budget.plan.threads);
        let mut memory = budget.reserve("compression at this level");
        memory.grow_to(threads * thread_memory)?;
        Ok(Arc::new(Self { format, level, pool: parallel::pool(threads)?, _memory: memory }))
    }
}

pub struct CompressedStream {
    compressors: Arc<Compressors>,
    batch: Vec<u8>,
    in_flight: VecDeque<mpsc::Receiver<io::Result<Vec<u8>>>>,
    started: bool,
}

impl CompressedStream {
    pub fn new(compressors: Arc<Compressors>) -> Self {
        Self { compressors, batch: Vec::new(), in_flight: VecDeque::new(), started: false }
    }

    pub fn write(&mut self, mut bytes: &[u8], out: &mut impl Write) -> io::Result<()> {
        let size = self.compressors.format.batch_size();
        while !bytes.is_empty() {
            let (head, rest) = bytes.split_at(bytes.len().min(size - self.batch.len()));
            self.batch.extend_from_slice(head);
            bytes = rest;
            if self.batch.len() == size {
                self.submit();
                self.batch.reserve_exact(size);
                self.drain_to(2 * self.compressors.pool.current_num_threads() - 1, out)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        // Even no bytes need a valid stream.
        if !self.batch.is_empty() || !self.started {
            self.submit();
        }
        self.drain_to(0, out)?;
        out.write_all(self.compressors.format.end_mark())
    }

    fn submit(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        let Compressors { format, level, .. } = *self.compressors;
        let (sender, receiver) = mpsc::channel();
        // The send fails only when the job has failed already.
        self.compressors.pool.spawn(move || _ = sender.send(format.compress(&batch, level)));
        self.in_flight.push_back(receiver);
        self.started = true;
    }

    /// Writes the oldest results, until only `left` batches are in flight.
    fn drain_to(&mut self, left: usize, out: &mut impl Write) -> io::Result<()> {
        let due = self.in_flight.len().saturating_sub(left);
        for result in self.in_flight.drain(..due) {
            out.write_all(&result.recv().map_err(io::Error::other)??)?;
        }
        Ok(())
    }
}
