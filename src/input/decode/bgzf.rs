//! The fast path for gzip. A BGZF block states its size, so blocks can be cut from the stream
//! without decoding them, and decoded on other threads ahead of the reader.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use flate2::{Decompress, FlushDecompress, Status};

use super::stream::{Lookahead, damaged};
use crate::memory::{Budget, KIB};
use crate::parallel::{self, lock};

const HEADER: usize = 18;
/// The text's CRC and its length.
const TRAILER: usize = 8;
/// Neither a block nor its text is longer.
const MAX_BLOCK_LEN: usize = 64 * KIB;
/// Enough work to be worth handing to another thread.
const SHARED_BATCH: usize = 4 * MAX_BLOCK_LEN;
/// One reader cannot take the text of more.
const MAX_THREADS: usize = 8;

/// The next member, if it is a whole BGZF block with the usual header.
pub fn next_block<'s>(compressed: &'s mut Lookahead) -> io::Result<Option<&'s [u8]>> {
    let Some(len) = block_len(compressed.peek(HEADER)?) else { return Ok(None) };
    Ok(compressed.peek(len)?.get(..len).filter(|block| text_len(block) <= MAX_BLOCK_LEN))
}

pub fn block_len(bytes: &[u8]) -> Option<usize> {
    let [0x1f, 0x8b, 8, 4, _, _, _, _, _, _, 6, 0, b'B', b'C', 2, 0, low, high, ..] = *bytes else {
        return None;
    };
    let len = usize::from(u16::from_le_bytes([low, high])) + 1;
    (len >= HEADER + TRAILER).then_some(len)
}

fn text_len(block: &[u8]) -> usize {
    block.last_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

/// Blocks that are decoded together.
struct Batch {
    /// The most bytes of blocks, and of text.
    capacity: usize,
    blocks: Vec<u8>,
    text: Cursor<Vec<u8>>,
    /// Whether the text stops short, at a block that could not be decoded.
    is_corrupt: bool,
    decompressor: Decompress,
}

impl Batch {
    const fn memory(capacity: usize) -> usize {
        2 * capacity + 32 * KIB
    }

    fn new(capacity: usize) -> Self {
        Self {
            capacity,
            blocks: Vec::with_capacity(capacity),
            text: Cursor::new(Vec::with_capacity(capacity)),
            is_corrupt: false,
            decompressor: Decompress::new(false),
        }
    }

    /// Takes as many blocks as fit. Returns the length of the last one's text, if there were any.
    fn fill(&mut self, compressed: &mut Lookahead) -> io::Result<Option<usize>> {
        self.blocks.clear();
        let mut total = 0;
        let mut last_text_len = None;
        while let Some(block) = next_block(compressed)?
            && self.blocks.len() + block.len() <= self.capacity
            && total + text_len(block) <= self.capacity
        {
            self.blocks.extend_from_slice(block);
            total += text_len(block);
            last_text_len = Some(text_len(block));
            let len = block.len();
            compressed.consume(len);
        }
        self.text.get_mut().resize(total, 0);
        self.text.set_position(0);
        Ok(last_text_len)
    }

    fn decode(&mut self) {
        let mut blocks = &self.blocks[..];
        let mut decoded = 0;
        while let Some(len) = block_len(blocks) {
            let block = &blocks[..len];
            let (deflated, trailer) = block[HEADER..].split_at(len - HEADER - TRAILER);
            let text = &mut self.text.get_mut()[decoded..][..text_len(block)];
            self.decompressor.reset(false);
            let status = self.decompressor.decompress(deflated, text, FlushDecompress::Finish);
            if !matches!(status, Ok(Status::StreamEnd))
                || self.decompressor.total_out() != text.len() as u64
                || libdeflater::crc32(text).to_le_bytes() != trailer[..4]
            {
                break;
            }
            decoded += text.len();
            blocks = &blocks[len..];
        }
        self.text.get_mut().truncate(decoded);
        self.is_corrupt = !blocks.is_empty();
    }
}

/// The threads and batches that all the inputs of a job share, started when first needed.
pub struct Workers {
    budget: Budget,
    pool: OnceLock<Option<rayon::ThreadPool>>,
    idle: Mutex<Vec<Batch>>,
}

impl Workers {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), pool: OnceLock::new(), idle: Mutex::default() }
    }

    /// `None` where there is no thread or memory to spare.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        self.pool.get_or_init(|| self.start()).as_ref()
    }

    fn start(&self) -> Option<rayon::ThreadPool> {
        if self.budget.plan.threads == 1 {
            return None;
        }
        // Each thread has a batch to decode, and one that waits to be read.
        let mut threads = 0;
        while threads < self.budget.plan.threads.min(MAX_THREADS)
            && self.budget.try_spare(2 * Batch::memory(SHARED_BATCH))
        {
            lock(&self.idle).extend([Batch::new(SHARED_BATCH), Batch::new(SHARED_BATCH)]);
            threads += 1;
        }
        if threads == 0 { None } else { parallel::pool(threads).ok() }
    }
}

/// Reads the text of one stream's blocks: on the workers while they have batches, else by itself.
pub struct BlockReader {
    workers: Arc<Workers>,
    own: Batch,
    /// The workers' batch that is being read. Its text comes after that of `own`.
    borrowed: Option<Batch>,
    in_flight: VecDeque<mpsc::Receiver<Batch>>,
    /// A stream of one batch is not worth starting the workers for.
    is_long: bool,
    /// The length of the text in the last block that was taken from the stream.
    pub last_text_len: Option<usize>,
}

impl BlockReader {
    pub const MEMORY: usize = Batch::memory(MAX_BLOCK_LEN);

    pub fn new(workers: Arc<Workers>) -> Self {
        Self {
            workers,
            own: Batch::new(MAX_BLOCK_LEN),
            borrowed: None,
            in_flight: VecDeque::new(),
            is_long: false,
            last_text_len: None,
        }
    }

    /// Returns 0 when all the text has been read and what follows is not a block.
    pub fn read(&mut self, compressed: &mut Lookahead, target: &mut [u8]) -> io::Result<usize> {
        loop {
            let batch = self.borrowed.as_mut().unwrap_or(&mut self.own);
            let read = batch.text.read(target)?;
            if read > 0 {
                return Ok(read);
            }
            if batch.is_corrupt {
                return Err(damaged("gzip", "a block does not match its checksum"));
            }
            lock(&self.workers.idle).extend(self.borrowed.take());
            self.send_ahead(compressed)?;
            if let Some(oldest) = self.in_flight.pop_front() {
                self.borrowed = Some(oldest.recv().map_err(io::Error::other)?);
                continue;
            }
            let Some(len) = self.own.fill(compressed)? else { return Ok(0) };
            self.last_text_len = Some(len);
            self.own.decode();
            self.is_long = true;
        }
    }

    fn send_ahead(&mut self, compressed: &mut Lookahead) -> io::Result<()> {
        while self.is_long && next_block(compressed)?.is_some() {
            let Some(pool) = self.workers.pool() else { break };
            let Some(mut batch) = lock(&self.workers.idle).pop() else { break };
            self.last_text_len = batch.fill(compressed)?;
            let (sender, receiver) = mpsc::channel();
            pool.spawn(move || {
                batch.decode();
                // The send fails only when the stream has been dropped unread.
                let _ = sender.send(batch);
            });
            self.in_flight.push_back(receiver);
        }
        Ok(())
    }
}

/// A stream that was only sampled leaves the batches to the next.
impl Drop for BlockReader {
    fn drop(&mut self) {
        for batch in
            self.in_flight.iter().flat_map(mpsc::Receiver::recv).chain(self.borrowed.take())
        {
            lock(&self.workers.idle).push(batch);
        }
    }
}
