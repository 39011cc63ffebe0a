//! Telling each chunk how many records went before it, while chunks are scanned side by side.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::input::Cut;
use crate::record::{Items, hash_positions};

/// For a shuffle by position. The count passes from each chunk's thread to the next one's.
pub struct Numbering {
    seed: u64,
    /// Where the last turn will put the count.
    so_far: Receiver<u64>,
}

/// One chunk's place in that chain. It waits only for scans that began before its own.
pub struct Turn {
    seed: u64,
    earlier: Receiver<u64>,
    so_far: SyncSender<u64>,
}

impl Numbering {
    pub fn new(seed: u64) -> Self {
        Self { seed, so_far: sync_channel(1).1 }
    }

    /// Call it in input order. Only a chunk of records has a turn.
    pub fn turn_of(&mut self, cut: &Cut) -> Option<Turn> {
        let Cut::Chunk(_) = cut else { return None };
        let (sender, receiver) = sync_channel(1);
        let earlier = std::mem::replace(&mut self.so_far, receiver);
        Some(Turn { seed: self.seed, earlier, so_far: sender })
    }
}

impl Turn {
    /// Gives the chunk's `items` their keys.
    pub fn number(self, items: &mut Items) {
        // No count comes to the first turn, nor to one after a panic, which ends the job.
        let earlier = self.earlier.recv().unwrap_or(0);
        let _ = self.so_far.send(earlier + items.starts.len() as u64);
        hash_positions(items, earlier, self.seed);
    }
}
