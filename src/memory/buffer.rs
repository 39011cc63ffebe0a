//! Byte buffers made for copying short records, and their reuse.

use std::alloc::{Layout, handle_alloc_error};
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use memmap2::MmapMut;

use super::{HUGE_PAGE, KIB, Span};
use crate::parallel::lock;

/// A growable byte buffer on pages of its own.
///
/// Unlike a `Vec`'s, its spare capacity can be written safely and costs nothing until it is, and
/// dropping it lowers the resident size at once, which the memory promise relies on.
pub struct Buffer {
    pages: MmapMut,
    len: usize,
}

impl Buffer {
    pub fn new() -> Self {
        Self::or_abort(4 * KIB, false)
    }

    /// A buffer that will not grow. Huge pages are cheaper if it is going to be filled.
    pub fn slab(capacity: usize, huge_pages: bool) -> io::Result<Self> {
        let pages = MmapMut::map_anon(capacity)?;
        if huge_pages && capacity >= HUGE_PAGE {
            // Only advice: small pages work too.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { pages, len: 0 })
    }

    /// Aborts the process if there is no memory, as a `Vec` does.
    fn or_abort(capacity: usize, huge_pages: bool) -> Self {
        let layout = Layout::array::<u8>(capacity).unwrap_or(Layout::new::<u8>());
        Self::slab(capacity, huge_pages).unwrap_or_else(|_| handle_alloc_error(layout))
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.pages.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The spare capacity, at least `bytes` of it. Follow with [`Self::advance`].
    #[inline(always)]
    pub fn spare(&mut self, bytes: usize) -> &mut [u8] {
        if self.capacity() - self.len < bytes {
            self.grow(bytes);
        }
        &mut self.pages[self.len..]
    }

    /// Like [`Self::spare`], with a length that spares a hot loop its bounds checks.
    #[inline(always)]
    pub fn fixed_spare<const N: usize>(&mut self) -> &mut [u8; N] {
        self.spare(N).first_chunk_mut().expect("it has just grown")
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        // The margin keeps a line end after one huge record from copying the record again.
        let needed = self.len + bytes + 4 * KIB;
        let capacity = needed.max(2 * self.capacity());
        let mut larger = Self::or_abort(capacity, needed >= 2 * HUGE_PAGE);
        larger.extend(self);
        *self = larger;
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) {
        self.len += bytes;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Empties the buffer, and gives its pages back if it has grown past `keep` bytes.
    pub fn reset(&mut self, keep: usize) {
        if self.capacity() > keep.max(4 * KIB) {
            *self = Self::new();
        }
        self.clear();
    }

    /// Removes the first `bytes`.
    pub fn drop_front(&mut self, bytes: usize) {
        self.copy_within(bytes.., 0);
        self.len -= bytes;
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.extend_first([byte], 1);
    }

    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        self.spare(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Appends a span, fastest when it is at most `WIDTH` long.
    #[inline(always)]
    pub fn extend_span<const WIDTH: usize>(&mut self, span: Span) {
        match (span.within::<WIDTH>(), self.spare_array::<WIDTH>()) {
            (Some(from), Some(to)) => {
                *to = *from;
                self.len += span.len();
            }
            _ => self.extend_exactly(span.bytes()),
        }
    }

    #[inline(never)]
    fn extend_exactly(&mut self, bytes: &[u8]) {
        self.extend(bytes);
    }

    /// The next `N` bytes of spare capacity, if it has them. Hot loops write through this, since a
    /// fixed size spares them every other bounds check. Follow with [`Self::advance`].
    #[inline(always)]
    pub fn spare_array<const N: usize>(&mut self) -> Option<&mut [u8; N]> {
        self.pages.get_mut(self.len..)?.first_chunk_mut()
    }

    /// Appends the first `len` of `bytes`, without branching on `len`.
    #[inline(always)]
    pub fn extend_first<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        match self.spare_array() {
            Some(spare) => {
                *spare = bytes;
                self.len += len;
            }
            None => self.extend_exactly(&{ bytes }[..len]),
        }
    }

    /// The contents and the spare capacity, so that spans near the end need no exact copy.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.pages
    }
}

impl Default for Buffer {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.pages[..self.len]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.pages[..self.len]
    }
}

/// Used buffers waiting for their next use, since fresh pages cost more than anything done with them.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_copy_like_slices_at_every_offset() {
        let bytes: Vec<u8> = (0..100).collect();
        let mut buffer = Buffer::new();
        let mut expected = Vec::<u8>::new();
        for start in 0..=bytes.len() {
            for end in start..=bytes.len() {
                buffer.extend_span::<32>(Span::new(&bytes, start..end));
                expected.extend(&bytes[start..end]);
            }
        }
        assert_eq!(*buffer, expected);
    }
}
