//! The items that a scan makes of one chunk.

use super::item::{Item, LONG_HEADER, LONG_MARK, SHORT_HEADER, short_header};
use super::reference::Referrer;
use crate::memory::{Buffer, Span};

const LONG_KEY: usize = 4096;

/// Items being written: [`Self::begin`], append the body to `bytes`, [`Self::finish`].
#[derive(Default)]
pub struct Items {
    pub bytes: Buffer,
    pub starts: Vec<u32>,
    pub outliers: Outliers,
    /// Present if the order of the items will be verified: where each one's record starts.
    pub origins: Option<Vec<u32>>,
    /// Present if the engine can keep the chunk that is being scanned.
    pub referrer: Option<Referrer>,
    /// Whether the scanner writes references for this chunk.
    pub refers: bool,
    /// What goes before each record that is referred to.
    pub prefix: Vec<u8>,
}

/// The few items that are large enough to matter to the budget by themselves.
#[derive(Clone, Copy, Default)]
pub struct Outliers {
    pub largest_item: usize,
    pub long_key_bytes: usize,
}

impl Outliers {
    #[inline(always)]
    fn note(&mut self, key_len: usize, size: usize) {
        self.largest_item = self.largest_item.max(size);
        if key_len > LONG_KEY {
            self.long_key_bytes += key_len;
        }
    }
}

impl Items {
    pub fn with_origins() -> Self {
        Self { origins: Some(Vec::new()), ..Self::default() }
    }

    /// For whoever keeps no payloads, and only needs to know where the records stand.
    pub fn with_places() -> Self {
        Self { referrer: Referrer::new(0), ..Self::with_origins() }
    }

    /// For a scanner that wants to write references in place of records. Call it once a chunk.
    pub fn start_referring(&mut self, prefix: &[u8]) -> Option<Referrer> {
        prefix.clone_into(&mut self.prefix);
        self.refers = self.referrer.is_some();
        self.referrer
    }

    /// Notes where the record of the last item starts in its chunk.
    #[inline(always)]
    pub fn note_origin(&mut self, start: usize) {
        if let Some(origins) = &mut self.origins {
            origins.push(start as u32);
        }
    }

    /// Empties the list, and gives its memory back if it holds more than `keep` bytes.
    pub fn reset(&mut self, keep: usize) {
        self.bytes.reset(keep);
        self.starts.clear();
        self.origins.iter_mut().for_each(Vec::clear);
        self.outliers = Outliers::default();
        self.refers = false;
    }

    /// Copies an item from another list.
    pub fn push(&mut self, item: Item) {
        self.starts.push(self.bytes.len() as u32);
        self.bytes.extend_span::<64>(item.whole());
        self.outliers.note(item.key_len(), item.size());
    }

    /// Appends a record whose first `key_len` bytes are its key.
    #[inline(always)]
    pub fn push_own_key(&mut self, record: Span, key_len: usize) {
        const WIDTH: usize = 128;
        if let Some(from) = record.within::<WIDTH>()
            && let Some(to) = self.bytes.spare_array::<{ SHORT_HEADER + WIDTH }>()
        {
            to[..SHORT_HEADER].copy_from_slice(&short_header(key_len, 0, record.len()));
            to[SHORT_HEADER..].copy_from_slice(from);
            return self.advance(SHORT_HEADER + record.len());
        }
        let body = self.begin();
        self.bytes.extend(record.bytes());
        self.finish(body, key_len, 0);
    }

    /// Has each key in turn start with what `next` gives. None may be shorter than that.
    #[inline(always)]
    pub fn overwrite_keys<const LEN: usize>(&mut self, mut next: impl FnMut() -> [u8; LEN]) {
        for &start in &self.starts {
            let item = &mut self.bytes[start as usize..];
            let header = if item.starts_with(&LONG_MARK) { LONG_HEADER } else { SHORT_HEADER };
            item[header..][..LEN].copy_from_slice(&next());
        }
    }

    /// Returns where the body starts.
    #[inline(always)]
    pub fn begin(&mut self) -> usize {
        self.bytes.extend_first([0; SHORT_HEADER], SHORT_HEADER);
        self.bytes.len()
    }

    #[inline(always)]
    pub fn abandon(&mut self, body: usize) {
        self.bytes.truncate(body - SHORT_HEADER);
    }

    /// Takes in a short item of `size` bytes that was written straight into the spare capacity.
    #[inline(always)]
    pub fn advance(&mut self, size: usize) {
        self.starts.push(self.bytes.len() as u32);
        self.bytes.advance(size);
    }

    /// `payload_start` counts from `body`, and is at most `key_len`.
    #[inline(always)]
    pub fn finish(&mut self, body: usize, key_len: usize, payload_start: usize) {
        let body_len = self.bytes.len() - body;
        self.starts.push((body - SHORT_HEADER) as u32);
        if key_len <= 0xff && body_len < 0xffff {
            let header = short_header(key_len, payload_start, body_len);
            self.bytes[body - SHORT_HEADER..body].copy_from_slice(&header);
        } else {
            self.finish_long(body, [key_len, payload_start, body_len]);
        }
    }

    #[inline(never)]
    fn finish_long(&mut self, body: usize, fields: [usize; 3]) {
        self.outliers.note(fields[0], LONG_HEADER + fields[2]);
        let fields = fields.map(|field| (field as u32).to_le_bytes());
        self.bytes.extend(fields.as_flattened());
        self.bytes[body..].rotate_right(LONG_HEADER - SHORT_HEADER);
        self.bytes[body - SHORT_HEADER..body].copy_from_slice(&LONG_MARK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{ItemHeader, items};

    #[test]
    fn items_of_every_size_read_back() {
        let sizes = [(0, 0), (3, 5), (255, 1), (256, 1), (255, 0xffff - 256), (255, 0xffff - 255)];
        let mut written = Items::default();
        for (key, payload) in sizes {
            let body = written.begin();
            written.bytes.extend(&[vec![b'k'; key], vec![b'p'; payload]].concat());
            written.finish(body, key, key);
        }
        let read: Vec<_> = items(&written.bytes).map(|(_, item)| item).collect();
        assert_eq!(read.len(), sizes.len());
        for (item, (key, payload)) in read.iter().zip(sizes) {
            assert_eq!(item.key(), vec![b'k'; key]);
            assert_eq!(item.payload().bytes(), vec![b'p'; payload]);
        }
        assert_eq!(read[1].key_word(1).to_be_bytes(), *b"kk\0\0\0\0\0\0");
        assert_eq!(read[1].key_word(9), 0);
        for (offset, item) in items(&written.bytes) {
            let ItemHeader { first_word, key_len, payload_start, size } =
                ItemHeader::at(&written.bytes, offset);
            assert_eq!(
                (first_word, key_len, size),
                (item.key_word(0), item.key_len(), item.size())
            );
            assert_eq!(payload_start, item.size() - item.payload().len());
        }
    }
}
