//! The last step: from sorted items to the bytes that the destination takes.

use super::buckets::Consumer;
use super::select::Selection;
use crate::error::Result;
use crate::memory::{Buffer, MIB};
use crate::output::{Destination, Keyed};
use crate::record::{Tiering, Top, items};

pub struct Delivery<'a> {
    destination: Box<dyn Destination + 'a>,
    keyed: Option<Keyed>,
    /// Present if the destination keeps tiers apart.
    tiering: Option<Tiering>,
    selecting: bool,
    pending: Buffer,
}

impl<'a> Delivery<'a> {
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

    pub fn begin(&mut self, top: Top) -> Result<()> {
        let Some(keyed) = &mut self.keyed else { return self.destination.begin(top) };
        self.destination.begin(Top::default())?;
        if !top.bytes.is_empty() {
            keyed.write_line(b"", &[&top.bytes, top.missing_end].concat(), &mut self.pending);
        }
        self.flush(0)
    }

    pub fn write_tier(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()> {
        self.destination.write(rank, parts)
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(self) -> Result<u64> {
        self.destination.finish()
    }

    fn flush(&mut self, rank: usize) -> Result<()> {
        if !self.pending.is_empty() {
            self.destination.write(rank, &[&self.pending])?;
            self.pending.reset(4 * MIB);
        }
        Ok(())
    }
}

impl Consumer for Delivery<'_> {
    fn takes_items(&self) -> bool {
        self.selecting || self.keyed.is_some() || self.tiering.is_some()
    }

    fn take(&mut self, sorted: &[u8]) -> Result<()> {
        if !self.takes_items() {
            return self.destination.write(0, &[sorted]);
        }
        let mut pending_rank = 0;
        for (_, item) in items(sorted) {
            let rank = self.tiering.map_or(0, |tiering| tiering.rank(item.key()));
            if rank != pending_rank || self.pending.len() > MIB {
                self.flush(std::mem::replace(&mut pending_rank, rank))?;
            }
            match &mut self.keyed {
                Some(keyed) => {
                    keyed.write_line(item.key(), item.payload().bytes(), &mut self.pending)
                }
                None => self.pending.extend_span::<64>(item.payload()),
            }
        }
        self.flush(pending_rank)
    }
}
