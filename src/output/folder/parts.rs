//! Where one part of a split ends and the next begins.

use crate::record::Preamble;

/// The most that a part holds.
#[derive(Clone, Copy, Debug)]
pub enum PartSize {
    Rows(u64),
    /// Before compression, and with the preamble.
    Bytes(u64),
}

pub struct PartCutter {
    size: PartSize,
    preamble_len: u64,
    /// The records in the present part, and their bytes.
    rows: u64,
    bytes: u64,
}

impl PartCutter {
    pub fn new(size: PartSize) -> Self {
        Self { size, preamble_len: 0, rows: 0, bytes: 0 }
    }

    pub fn begin(&mut self, preamble: &Preamble) {
        self.preamble_len = (preamble.bytes.len() + preamble.missing_end.len()) as u64;
    }

    /// Counts the next record, and tells whether it starts another part. No part stays empty.
    #[inline]
    pub fn starts_part(&mut self, record_len: usize) -> bool {
        let len = record_len as u64;
        let is_full = match self.size {
            PartSize::Rows(most) => self.rows == most,
            PartSize::Bytes(most) => self.rows > 0 && self.preamble_len + self.bytes + len > most,
        };
        if is_full {
            self.rows = 0;
            self.bytes = 0;
        }
        self.rows += 1;
        self.bytes += len;
        is_full
    }
}
