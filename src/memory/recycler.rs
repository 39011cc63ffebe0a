//! Used buffers waiting for their next use: fresh pages cost more than anything done with them.

use std::sync::Mutex;

use super::Buffer;
use crate::parallel::lock;

pub struct Recycler {
    spare: Mutex<Vec<Buffer>>,
    largest: usize,
}

impl Recycler {
    /// Buffers that have grown past `largest` are not kept.
    pub fn new(largest: usize) -> Self {
        Self { spare: Mutex::default(), largest }
    }

    pub fn take(&self) -> Option<Buffer> {
        lock(&self.spare).pop()
    }

    pub fn give(&self, mut buffer: Buffer) {
        if buffer.capacity() <= self.largest {
            buffer.clear();
            lock(&self.spare).push(buffer);
        }
    }

    /// Frees all but `count` of the spare buffers.
    pub fn keep(&self, count: usize) {
        lock(&self.spare).truncate(count);
    }
}
