//! The last step: from sorted items to the bytes that the destination takes.

use crate::engine::select::Selection;
use crate::engine::sort::buckets::Consumer;
use crate::error::Result;
use crate::memory::{Buffer, KIB};
use crate::output::{Destination, Keyed};
use crate::record::{Preamble, Tiering, items};

/// How much is gathered for one write.
const BATCH: usize = 512 * KIB;

pub struct RecordWriter<'a> {
    destination: Box<dyn Destination + 'a>,
    keyed: Option<Keyed>,
    /// Present if the destination keeps tiers apart.
    tiering: Option<Tiering>,
    selecting: bool,
    pending: Buffer,
}

impl<'a> RecordWriter<'a> {
    pub fn new(
        destination: Box<dyn Destination + 'a>,
        tiering: Option<Tiering>,
        selection: &Selection,
        keyed: bool,
    ) -> Self {
        Self {
            tiering: tiering.filter(|_| destination.wants_ranks()),
            destination,
            keyed: keyed.then(Keyed::default),
            selecting: selection.is_active(),
            pending: Buffer::new(),
        }
    }

    pub fn is_keyed(&self) -> bool {
        self.keyed.is_some()
    }

    pub fn begin(&mut self, preamble: Preamble) -> Result<()> {
        let Some(keyed) = &mut self.keyed else { return self.destination.begin(preamble) };
        self.destination.begin(Preamble::default())?;
        if !preamble.bytes.is_empty() {
            let text = [&preamble.bytes, preamble.missing_end].concat();
            keyed.write_line(b"", &text, &mut self.pending, |it| {
                flush(&mut *self.destination, 0, it, BATCH)
            })?;
        }
        flush(&mut *self.destination, 0, &mut self.pending, 0)
    }

    pub fn write_tier(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()> {
        self.destination.write(rank, parts)
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(self) -> Result<u64> {
        self.destination.finish()
    }
}

/// Writes `pending` if it has more than `allowed` bytes.
#[inline]
fn flush(
    destination: &mut dyn Destination,
    rank: usize,
    pending: &mut Buffer,
    allowed: usize,
) -> Result<()> {
    if pending.len() > allowed {
        destination.write(rank, &[pending])?;
        pending.clear();
    }
    Ok(())
}

impl Consumer for RecordWriter<'_> {
    fn takes_items(&self) -> bool {
        self.selecting || self.keyed.is_some() || self.tiering.is_some()
    }

    fn take(&mut self, sorted: &[u8]) -> Result<()> {
        if !self.takes_items() {
            return self.destination.write(0, &[sorted]);
        }
        let (destination, pending, mut rank) = (&mut *self.destination, &mut self.pending, 0);
        for (_, item) in items(sorted) {
            let previous =
                std::mem::replace(&mut rank, self.tiering.map_or(0, |it| it.rank(item.key())));
            let (payload, is_long) = (item.payload(), item.size() > BATCH);
            flush(
                destination,
                previous,
                pending,
                if rank != previous || is_long { 0 } else { BATCH },
            )?;
            match &mut self.keyed {
                Some(keyed) => keyed.write_line(item.key(), payload.bytes(), pending, |it| {
                    flush(destination, rank, it, BATCH)
                })?,
                None if is_long => destination.write(rank, &[payload.bytes()])?,
                None => pending.extend_span::<64>(payload),
            }
        }
        flush(destination, rank, pending, 0)
    }
}
