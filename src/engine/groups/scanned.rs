//! A chunk beside its items, and where each item's record stands in it.

use std::ops::Range;

use crate::input::Chunk;
use crate::record::{Item, Items, referenced};

#[derive(Clone, Copy)]
pub struct Scanned<'a> {
    pub chunk: &'a Chunk,
    pub items: &'a Items,
}

impl<'a> Scanned<'a> {
    /// How many records it has.
    pub fn len(self) -> u32 {
        self.items.starts.len() as u32
    }

    #[inline(always)]
    pub fn item(self, number: u32) -> Item<'a> {
        Item::first(&self.items.bytes.padded()[self.items.starts[number as usize] as usize..])
    }

    /// The bytes to write for the record with this `number`, in two parts.
    #[inline(always)]
    pub fn record(self, number: u32) -> [&'a [u8]; 2] {
        let payload = self.item(number).payload().bytes();
        match self.reference(payload) {
            Some(place) => [&self.items.prefix, &self.chunk[place]],
            None => [b"", payload],
        }
    }

    /// Where in the chunk those bytes stand, if they do.
    #[inline(always)]
    pub fn place(self, number: u32) -> Option<Range<usize>> {
        let item = self.item(number);
        let payload = item.payload().bytes();
        if let Some(place) = self.reference(payload) {
            return self.items.prefix.is_empty().then_some(place);
        }
        let origins = self
            .items
            .origins
            .as_ref()
            .filter(|origins| origins.len() == self.items.starts.len())?;
        let start = origins[number as usize] as usize;
        let there = self.chunk.get(start..start + payload.len())?;
        // A record that is its own key is never changed, but for a line end after the chunk's end.
        (item.is_own_key() || there == payload).then(|| start..start + payload.len())
    }

    #[inline(always)]
    fn reference(self, payload: &[u8]) -> Option<Range<usize>> {
        referenced(payload).filter(|_| self.items.refers).map(|(_, place)| place)
    }
}
