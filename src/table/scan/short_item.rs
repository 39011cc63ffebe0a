//! An item that a fast path writes straight into the spare capacity of a list.

use std::ops::Range;

use super::fast_key::FastKey;
use crate::key::SHORT_KEY_CAPACITY;
use crate::memory::array_at;
use crate::record::{Items, REFERENCE_LEN, Referrer, SHORT_HEADER, short_header};

/// The longest keys that a short header can tell.
const KEYS: usize = 255;
/// Room for a record that is written in one go.
const RECORD: usize = 384;
const CAPACITY: usize = SHORT_HEADER + KEYS + RECORD;

/// Add the keys, then a payload, and give the size that this returns to [`Items::advance`]. Until
/// then the list is as it was, so any step may decline.
pub struct ShortItem<'a> {
    space: &'a mut [u8; CAPACITY],
    key_len: usize,
}

impl<'a> ShortItem<'a> {
    /// `None` if the list has to grow first, which the plain path sees to.
    #[inline(always)]
    pub fn new(items: &'a mut Items) -> Option<Self> {
        Some(Self { space: items.bytes.spare_array()?, key_len: 0 })
    }

    /// `write` gives a key's length and rank. Returns the first key's rank.
    #[inline(always)]
    pub fn add_keys(
        &mut self,
        keys: &[FastKey],
        group_keys: usize,
        mut write: impl FnMut(&FastKey, &mut [u8; SHORT_KEY_CAPACITY]) -> Option<(usize, usize)>,
    ) -> Option<usize> {
        let body = &mut self.space[SHORT_HEADER..];
        let (first, later) = keys.split_first()?;
        let (mut group_len, rank) = write(first, body.first_chunk_mut()?)?;
        let mut len = group_len;
        for (key, count) in later.iter().zip(2..) {
            len += write(key, body.get_mut(len..)?.first_chunk_mut()?)?.0;
            if count == group_keys {
                group_len = len;
            }
        }
        if group_keys > 0 {
            *body.get_mut(len..)?.first_chunk_mut()? = (group_len as u32).to_be_bytes();
            len += size_of::<u32>();
        }
        self.key_len = len;
        (len <= KEYS).then_some(rank)
    }

    #[inline(always)]
    pub fn with_reference(mut self, referrer: Referrer, record: Range<usize>) -> Option<usize> {
        *self.payload().first_chunk_mut()? = referrer.to(record)?;
        self.finish(REFERENCE_LEN)
    }

    /// Copies the `len` bytes at `start`, in one move if they are at most `WIDTH`.
    #[inline(always)]
    pub fn with_copy<const WIDTH: usize>(
        mut self,
        chunk: &[u8],
        start: usize,
        len: usize,
    ) -> Option<usize> {
        match array_at::<WIDTH>(chunk, start) {
            Some(record) if len <= WIDTH => self.payload()[..WIDTH].copy_from_slice(record),
            _ => copy_long(&chunk[start..][..len], self.payload())?,
        }
        self.finish(len)
    }

    #[inline(always)]
    pub fn with_prefixed_copy(mut self, prefix: &[u8], record: &[u8]) -> Option<usize> {
        copy_long(prefix, self.payload())?;
        copy_long(record, &mut self.payload()[prefix.len()..])?;
        self.finish(prefix.len() + record.len())
    }

    #[inline(always)]
    fn payload(&mut self) -> &mut [u8] {
        &mut self.space[SHORT_HEADER + self.key_len..]
    }

    #[inline(always)]
    fn finish(self, payload_len: usize) -> Option<usize> {
        let len = self.key_len + payload_len;
        *self.space.first_chunk_mut()? = short_header(self.key_len, self.key_len, len);
        Some(SHORT_HEADER + len)
    }
}

#[inline(never)]
fn copy_long(record: &[u8], space: &mut [u8]) -> Option<()> {
    space.get_mut(..record.len())?.copy_from_slice(record);
    Some(())
}
